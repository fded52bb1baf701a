package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/profile/sampler"
)

type profileFlags struct {
	output   string
	options  sampler.Options
	pid      int
	duration time.Duration
}

func profileCommand() *cobra.Command {
	var flags profileFlags
	cmd := &cobra.Command{
		Use:   "profile [-o FILE] (-- PROGRAM ARGS... | --pid N)",
		Short: "Sample a run of a program, or a running process, into a pprof file",
		Long: `Run a program and sample its threads and child processes, with their whole stacks. No frame
pointers are needed. With --deep, also record what the hot instructions do.

It uses perf_event_open, and ptrace where that is denied. A crash or Ctrl-C still gives a profile.
The exit status is the program's.

With --pid, sample a process that is running already, until --duration is over, Ctrl-C, or its exit.
The process is left running.`,
		Example: `  whyopt profile -- ./app input.txt
  whyopt profile --deep --pid 4242 --duration 10s
  whyopt report ./app --profile whyopt.pprof`,
		RunE: flags.run,
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&flags.output, "output", "o", profilefile.DefaultFile, "write the profile to `FILE`")
	cmd.Flags().IntVar(&flags.pid, "pid", 0, "sample the running process `N`")
	cmd.Flags().Var((*durationFlag)(&flags.duration), "duration", "with --pid, stop after `TIME`, such as 30s or 2m")
	addSamplingFlags(cmd, &flags.options)
	return cmd
}

// A durationFlag takes a bare number as seconds.
type durationFlag time.Duration

func (d *durationFlag) Type() string { return "duration" }

func (d *durationFlag) String() string {
	if *d == 0 {
		return "0"
	}
	return time.Duration(*d).String()
}

func (d *durationFlag) Set(text string) error {
	for _, unit := range []string{"s", ""} {
		if value, err := time.ParseDuration(text + unit); err == nil && value > 0 && (unit == "" || text[len(text)-1] != 'm') {
			*d = durationFlag(value)
			return nil
		}
	}
	return errors.New("give a time above zero, such as 30s or 2m")
}

func (f *profileFlags) run(cmd *cobra.Command, args []string) error {
	attaches := cmd.Flags().Changed("pid")
	switch {
	case attaches && len(args) > 0:
		return errors.New("name a program to run or give --pid, not both")
	case !attaches && len(args) == 0:
		return errors.New("name the program to run, as in: whyopt profile -- ./app input.txt")
	case !attaches && f.duration > 0:
		return errors.New("--duration goes with --pid; a program that whyopt starts is sampled until it exits")
	}
	if err := profilefile.CheckDestination(f.output); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var run *sampler.Run
	var err error
	switch {
	case !attaches:
		run, err = sampler.Record(ctx, sampler.Command{Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, f.options)
	case os.Getenv(shelteredVariable) == "":
		return runSheltered(ctx)
	default:
		if f.duration == 0 {
			fmt.Fprintf(os.Stderr, "whyopt: sampling process %d until Ctrl-C\n", f.pid)
		}
		_ = os.WriteFile("/proc/self/comm", []byte("stack-sampler"), 0) // so that killing whyopt by name spares it
		run, err = sampler.Attach(ctx, f.pid, f.duration, f.options)
	}
	if err != nil {
		return err
	}
	if err := profilefile.Save(run.Profile, f.output); err != nil {
		return err
	}
	for _, note := range run.Notes() {
		fmt.Fprintln(os.Stderr, "whyopt:", note)
	}
	fmt.Fprintf(os.Stderr, "whyopt: wrote %s: %s, by %s\n", f.output, run.Profile.Summary(), run.Method)
	if run.Status != 0 {
		return exitStatus(run.Status)
	}
	return nil
}

// shelteredVariable is set for the process that runSheltered starts.
const shelteredVariable = "WHYOPT_SHELTERED"

// runSheltered runs this command again in a session of its own. A tracer that is killed in the middle
// of a step takes the traced process with it. This one only gets SIGTERM, however its parent ends.
func runSheltered(ctx context.Context) error {
	runtime.LockOSThread() // the signal comes when the thread that started it ends
	defer runtime.UnlockOSThread()
	cmd := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), shelteredVariable+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	switch err := cmd.Run(); {
	case cmd.ProcessState == nil || !cmd.ProcessState.Exited():
		return fmt.Errorf("running the sampler: %w", err)
	case !cmd.ProcessState.Success():
		return exitStatus(cmd.ProcessState.ExitCode())
	}
	return nil
}

// addSamplingFlags gives a command that runs a program the flags that say how to sample it.
// Options.Deep is the default of its flag.
func addSamplingFlags(cmd *cobra.Command, options *sampler.Options) {
	cmd.Flags().BoolVar(&options.Deep, "deep", options.Deep, "also record what the hot instructions do: branches, addresses, divisors; adds up to 2 s")
	cmd.Flags().IntVar(&options.Frequency, "frequency", 0, "take `N` samples for each second of CPU time (default about 800, or 500 with ptrace)")
	cmd.Flags().StringVar((*string)(&options.Method), "method", string(sampler.Auto), "sample by `METHOD`: auto, perf or ptrace")
}
