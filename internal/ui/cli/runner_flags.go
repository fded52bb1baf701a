package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/fix/runner"
)

// runnerFlags say how try and compare run programs, and what they compare.
type runnerFlags struct {
	options              runner.Options
	ignore, metric, rate string
}

func (f *runnerFlags) register(cmd *cobra.Command, usualTimeout string) {
	flags, o := cmd.Flags(), &f.options
	flags.Var((*seconds)(&o.Timeout), "timeout", "end a run after this `TIME` (default: "+usualTimeout+")")
	flags.StringArrayVar(&o.Outputs, "output", nil, "also compare this `FILE`, which the program writes (repeatable)")
	flags.Float64Var(&o.Tolerance, "tolerance", 0, "allow floating-point numbers this relative `DIFFERENCE`, such as 1e-6")
	flags.StringVar(&f.ignore, "ignore", "", "do not compare the lines of output that match `REGEXP`")
	flags.StringVar((*string)(&o.Clock), "clock", string(runner.Auto), "time runs by `CLOCK`: auto, cpu, wall, or own for a benchmark's figures")
	flags.StringVar(&f.metric, "metric", "", "time runs by the number that the group of `REGEXP` matches in the output; less is better")
	flags.StringVar(&f.rate, "rate", "", "as --metric, for a `REGEXP` whose number is better when more")
	flags.IntVar(&o.MostPairs, "pairs", 0, "make at most `N` pairs of runs for one speed-up (default: until it is decided)")
	flags.StringVar((*string)(&o.Isolation), "isolation", string(mirror.Auto), "keep writes from your files by `MEANS`: auto, overlay or copy")
	flags.BoolVar(&o.ShowOutput, "show-output", false, "show on standard error what the first build and run print, even if they succeed")
}

func (f *runnerFlags) parse(cmd *cobra.Command) (o runner.Options, err error) {
	o = f.options
	o.Stderr, o.IsRate = cmd.ErrOrStderr(), f.rate != ""
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		o.Stdin = os.Stdin
	}
	if f.metric != "" && f.rate != "" {
		return o, errors.New("give --metric or --rate, not both")
	}
	for _, pattern := range []struct {
		flag, text string
		into       **regexp.Regexp
	}{{"--ignore", f.ignore, &o.Ignore}, {"--metric", f.metric, &o.Metric}, {"--rate", f.rate, &o.Metric}} {
		if pattern.text == "" {
			continue
		}
		if *pattern.into, err = regexp.Compile(pattern.text); err != nil {
			return o, fmt.Errorf("%s: %w", pattern.flag, err)
		}
	}
	return o, nil
}

// untilInterrupted does work that has scratch files, which it must live to remove.
func untilInterrupted(cmd *cobra.Command, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := work(ctx)
	if ctx.Err() != nil {
		warn(cmd, "interrupted; your files are as they were")
		return exitStatus(128 + syscall.SIGINT)
	}
	return err
}

// seconds is a flag's positive duration, whose unit may be left out.
type seconds time.Duration

func (s *seconds) Type() string { return "duration" }

func (s *seconds) String() string {
	if *s == 0 {
		return ""
	}
	return time.Duration(*s).String()
}

func (s *seconds) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if err != nil || value <= 0 {
		return errors.New("use a time above zero, such as 30s or 5m")
	}
	*s = seconds(value)
	return nil
}
