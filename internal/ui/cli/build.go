package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/focus"
)

func buildCommand() *cobra.Command {
	options := inheritedStreams()
	var profile string
	command := &cobra.Command{
		Use:   "build COMMAND...",
		Short: "Run a build so that its binaries carry their remarks",
		Long: `Run one compiler call or a whole build so that its binaries carry their remarks.

Code, data, diagnostics and exit status stay as they would be without whyopt. Line tables are
added where there is no -g. Everything from COMMAND on is passed as it is.`,
		Example: `  whyopt build clang -O2 app.c -o app
  whyopt build make -j8
  whyopt build --profile whyopt.pprof make -j8
  whyopt build cmake --build out
  whyopt build cargo build --release
  cmake -B out -DCMAKE_CXX_COMPILER_LAUNCHER=whyopt`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the build to run, as in: whyopt build make")
			}
			if profile != "" {
				setting, err := focus.OfFile(profile)
				if err != nil {
					return err
				}
				options.Env = append(options.Env, setting)
			}
			outcome, err := toolchain.Run(cmd.Context(), args, options)
			return passOn(outcome.Status, err)
		},
	}
	command.Flags().BoolVar(&options.StrictFlags, "strict-flags", false, "fail a link of modules with incompatible flags, such as -fshort-enums")
	command.Flags().StringVar(&profile, "profile", "", "in C and C++, record only for the functions that the profile in `FILE` names, and leave other files alone")
	command.Flags().SetInterspersed(false)
	return command
}

// calledBack runs a command line that a build or a trial made, which has no flags of whyopt's.
func calledBack(ctx context.Context, args []string) (bool, error) {
	if called, err := runner.CalledBack(ctx, args); called {
		return true, err
	}
	status, called, err := toolchain.CalledBack(ctx, args, inheritedStreams())
	return called, passOn(status, err)
}

func inheritedStreams() toolchain.Options {
	return toolchain.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
}

func passOn(status int, err error) error {
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}
