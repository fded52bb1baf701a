package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/diff"
	"github.com/whyopt/whyopt/internal/ui/markdown"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

// shownChanges is how many changes text and Markdown hold unless --top says otherwise.
const shownChanges = 20

type diffFlags struct {
	inputs                   inputFlags
	request                  diff.Request
	fail, asJSON, asMarkdown bool
}

func diffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show the optimizer's decisions that changed between two builds",
		Long: `Show the decisions that changed between two builds: loops that are no longer vectorized, calls that
are no longer inlined, new spills, copies and allocations, and the reverse of each.

OLD and NEW are two binaries, or two remark files or folders. Code is matched by function and order,
never by line number. With a profile of either build, the hottest change comes first.`,
		Example: `  whyopt diff ./app.old ./app
  whyopt diff ./app.old ./app --profile whyopt.pprof --fail-on-regression
  whyopt diff main/build pr/build --markdown`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("diff needs two builds, as in: whyopt diff ./app.old ./app")
			}
			return nil
		},
		RunE: f.run,
	}
	f.inputs.catalog.register(cmd)
	f.inputs.registerProfile(cmd)
	f.inputs.registerSourceMap(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.request.Top, "top", 0, fmt.Sprintf("show `N` changes, or all for 0 (default %d, or all with --json)", shownChanges))
	flags.StringArrayVar(&f.request.OldRemarks, "old-remarks", nil, "the remark file or folder at `PATH`, for an OLD that whyopt did not build (repeatable)")
	flags.StringArrayVar(&f.request.NewRemarks, "new-remarks", nil, "the remark file or folder at `PATH`, for a NEW that whyopt did not build (repeatable)")
	flags.BoolVar(&f.fail, "fail-on-regression", false, "exit with status 1 if any change is for the worse")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	flags.BoolVar(&f.asMarkdown, "markdown", false, "print a Markdown table")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, args []string) error {
	if f.request.Top < 0 {
		return fmt.Errorf("--top %d: use a number of changes, or 0 for all", f.request.Top)
	}
	if !cmd.Flags().Changed("top") && !f.asJSON {
		f.request.Top = shownChanges
	}
	inputs, err := f.inputs.parse(cmd.Context(), nil)
	if err != nil {
		return err
	}
	status := progress{cmd: cmd}
	status.step("comparing")
	f.request.Old, f.request.New, f.request.Inputs = args[0], args[1], inputs
	result, err := diff.Compare(f.request)
	status.done()
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		warn(cmd, warning)
	}
	switch out := cmd.OutOrStdout(); {
	case f.asJSON:
		err = printJSON(cmd, result)
	case f.asMarkdown:
		err = markdown.Diff(out, terminal.StyleOf(out).Dir, result)
	default:
		err = terminal.Diff(out, terminal.StyleOf(out), result)
	}
	if err == nil && f.fail && result.Regressions > 0 {
		return checkFailed
	}
	return err
}
