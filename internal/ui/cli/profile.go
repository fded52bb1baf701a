package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/profile"
)

func profileCommand() *cobra.Command {
	var output string
	var options profile.RecordOptions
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
			if err := profile.CheckDestination(output); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			run, err := profile.Record(ctx, profile.Command{Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, options)
			if err != nil {
				return err
			}
			if err := run.Profile.Save(output); err != nil {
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
	cmd.Flags().StringVarP(&output, "output", "o", profile.DefaultFile, "write the profile to `FILE`")
	addSamplingFlags(cmd, &options)
	return cmd
}

// addSamplingFlags gives a command that runs a program the flags that say how to sample it.
func addSamplingFlags(cmd *cobra.Command, options *profile.RecordOptions) {
	cmd.Flags().IntVar(&options.Frequency, "frequency", 0, "take `N` samples for each second of CPU time (default about 1000, or 500 with ptrace)")
	cmd.Flags().StringVar((*string)(&options.Method), "method", string(profile.Auto), "sample by `METHOD`: auto, perf or ptrace")
}
