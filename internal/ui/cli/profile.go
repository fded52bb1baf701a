package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/profile/sampler"
)

func profileCommand() *cobra.Command {
	var output string
	var options sampler.Options
	cmd := &cobra.Command{
		Use:   "profile [-o FILE] -- PROGRAM ARGS...",
		Short: "Sample a run of a program into a pprof file",
		Long: `Run a program and sample its threads and child processes. Time in a library is traced back to
the call in the program, without frame pointers.

It uses perf_event_open, and ptrace where that is denied. A crash or Ctrl-C still gives a profile.
The exit status is the program's.`,
		Example: "  whyopt profile -- ./app input.txt\n  whyopt report ./app --profile whyopt.pprof",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the program to run, as in: whyopt profile -- ./app input.txt")
			}
			if err := profilefile.CheckDestination(output); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			run, err := sampler.Record(ctx, sampler.Command{Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, options)
			if err != nil {
				return err
			}
			if err := profilefile.Save(run.Profile, output); err != nil {
				return err
			}
			for _, note := range run.Notes() {
				fmt.Fprintln(os.Stderr, "whyopt:", note)
			}
			fmt.Fprintf(os.Stderr, "whyopt: wrote %s: %s, by %s\n", output, run.Profile.Summary(), run.Method)
			if run.Status != 0 {
				return exitStatus(run.Status)
			}
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&output, "output", "o", profilefile.DefaultFile, "write the profile to `FILE`")
	addSamplingFlags(cmd, &options)
	return cmd
}

// addSamplingFlags gives a command that runs a program the flags that say how to sample it.
// Options.Deep is the default of its flag.
func addSamplingFlags(cmd *cobra.Command, options *sampler.Options) {
	cmd.Flags().BoolVar(&options.Deep, "deep", options.Deep, "also record what the hot instructions do: branches, addresses, divisors; adds up to 2 s")
	cmd.Flags().IntVar(&options.Frequency, "frequency", 0, "take `N` samples for each second of CPU time (default about 1000, or 500 with ptrace)")
	cmd.Flags().StringVar((*string)(&options.Method), "method", string(sampler.Auto), "sample by `METHOD`: auto, perf or ptrace")
}
