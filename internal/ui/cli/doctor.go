package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/doctor"
)

func pluginPathCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "plugin-path COMPILER",
		Short: "Print the path of the plugin for a compiler, for flags of your own",
		Long: `Print the path of the plugin for a compiler, and build it if this is its first use.

COMPILER is clang, rustc, another LLVM tool such as opt, llc or ld.lld, or an LLVM version.`,
		Example: `  clang -O2 -g -fpass-plugin="$(whyopt plugin-path clang)" -c app.c
  opt-22 --load-pass-plugin="$(whyopt plugin-path 22)" -O2 app.ll -o app.bc`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := toolchain.PluginPath(args[0], progressLines(cmd))
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, toolchain.Plugin{Schema: toolchain.PluginSchema, Path: path})
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), path)
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func doctorCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Show what works on this machine, and what to install",
		Long:    "Show the compilers on PATH, how well each one's remarks can be tied to code, and how programs\nare sampled. Plugins that are missing are built.",
		Example: "  whyopt doctor\n  whyopt doctor --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checkup := doctor.Examine(cmd.Context(), version(), progressLines(cmd))
			if asJSON {
				return printJSON(cmd, checkup)
			}
			return checkup.WriteText(cmd.OutOrStdout())
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func progressLines(cmd *cobra.Command) func(string) {
	return func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), "whyopt:", message) }
}
