package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

func annotateCommand() *cobra.Command {
	var inputs inputFlags
	var asJSON, full bool
	cmd := &cobra.Command{
		Use:   "annotate BINARY FUNCTION [REMARKS...] [--profile FILE]",
		Short: "Show a function's source and instructions, with heat and remarks",
		Long: `Show a function's instructions between their source lines, with their share of its samples, the
role of each loop, and every remark on the copy that it is about.

FUNCTION is a symbol, a readable name or the end of one (get for lexer::get), or an address within
the function. It may have been inlined. If several fit, the hottest is shown and the others are
named. A binary that whyopt did not build needs its remark files, or their folder, as REMARKS.`,
		Example: `  whyopt annotate ./app blur --profile whyopt.pprof
  whyopt annotate ./app lexer::get --full
  whyopt annotate ./app 0x11a0 build/ --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("annotate needs a binary and a function, as in: whyopt annotate ./app main")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			a, err := askAbout(cmd, &inputs, args, (*report.Session).Annotate)
			if err != nil {
				return err
			}
			for _, warning := range a.Warnings {
				warn(cmd, warning)
			}
			if asJSON {
				return printJSON(cmd, a)
			}
			out := cmd.OutOrStdout()
			return terminal.Annotation(out, terminal.StyleOf(out), a, full)
		},
	}
	inputs.register(cmd, true)
	cmd.Flags().BoolVar(&full, "full", false, "show cold code and overturned remarks too")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, which leaves nothing out")
	return cmd
}

// askAbout opens the inputs of the arguments BINARY [FUNCTION [REMARKS...]], and asks about the function.
func askAbout[T any](cmd *cobra.Command, inputs *inputFlags, args []string, ask func(*report.Session, string) (*T, error)) (*T, error) {
	status := progress{cmd: cmd}
	status.step("reading")
	defer status.done()
	paths, function := []string{args[0]}, ""
	if len(args) > 1 {
		paths, function = append(paths, args[2:]...), args[1]
	}
	session, err := inputs.open(cmd.Context(), paths)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return ask(session, function)
}
