package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/fix/compare"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

// shownFunctions is how many functions compare lists unless --top says otherwise.
const shownFunctions = 10

type compareFlags struct {
	options              compare.Options
	runner               runnerFlags
	inputs               inputFlags
	slowdown             float64
	failOnOutput, asJSON bool
}

func compareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare OLD NEW [-- ARGS]",
		Short: "Run two binaries in turns: same output? faster? where, and why?",
		Long: `Run two builds of a program in turns with the same arguments, until it is clear whether the new one is
faster, slower or the same, or the budget ends. Say whether the output is the same, and which
functions gained or lost time. For binaries that whyopt built, also name the optimizer's decisions
that changed in those functions. Your files are never changed.`,
		Example: `  whyopt compare ./app.old ./app -- input.txt
  whyopt compare --fail-on-slowdown=5 --budget 3m main/app pr/app
  whyopt compare --metric 'took ([\d.]+) ms' ./before ./after`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash != 2 && (dash >= 0 || len(args) != 2) {
				return errors.New("compare needs two programs, and -- before their arguments, as in: whyopt compare ./app.old ./app -- input.txt")
			}
			return nil
		},
		RunE: f.run,
	}
	flags, o := cmd.Flags(), &f.options
	o.Budget = compare.DefaultBudget
	flags.Var((*seconds)(&o.Budget), "budget", "stop timing after this `TIME`, such as 30s or 5m")
	flags.IntVar(&o.Top, "top", shownFunctions, "list `N` functions, or all for 0")
	flags.Float64Var(&f.slowdown, "fail-on-slowdown", 0, "exit with status 1 if NEW is slower, or with =`PERCENT` if by at least that")
	flags.Lookup("fail-on-slowdown").NoOptDefVal = "0"
	flags.BoolVar(&f.failOnOutput, "fail-on-output-change", false, "exit with status 1 unless the output is the same")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	f.runner.register(cmd, "none")
	f.inputs.catalog.register(cmd)
	f.inputs.registerSourceMap(cmd)
	addSamplingFlags(cmd, &f.runner.options.Sampling)
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, args []string) (err error) {
	if !(f.slowdown >= 0) {
		return fmt.Errorf("--fail-on-slowdown=%g: use a percentage, such as 5", f.slowdown)
	}
	status := progress{cmd: cmd}
	o := f.options
	o.Old, o.New, o.Args, o.Progress = args[0], args[1], args[2:], status.step
	if o.Options, err = f.runner.parse(cmd); err != nil {
		return err
	}
	if o.Inputs, err = f.inputs.parse(cmd.Context(), nil); err != nil {
		return err
	}
	return untilInterrupted(cmd, func(ctx context.Context) error {
		result, err := compare.Run(ctx, o)
		if status.done(); err != nil {
			return err
		}
		for _, warning := range result.Warnings {
			warn(cmd, warning)
		}
		if f.asJSON {
			err = printJSON(cmd, result)
		} else {
			err = terminal.Compare(cmd.OutOrStdout(), terminal.StyleOf(cmd.OutOrStdout()), result)
		}
		// A program that has come to fail must not pass for one that is no slower.
		isSlower := result.IsSlowerBy(f.slowdown) || result.Runs == 0 && result.Difference != ""
		if err == nil && (cmd.Flags().Changed("fail-on-slowdown") && isSlower || f.failOnOutput && !result.OutputSame) {
			return checkFailed
		}
		return err
	})
}
