package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/check"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

type checkFlags struct {
	inputs      inputFlags
	all, asJSON bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check BINARY [REMARKS...]",
		Short: "Test the assertions in a program's comments against its binary",
		Long: `Test the assertions in the comments of a binary's sources. Each is on its line or the one above:

  // whyopt: expect vectorize      an optimization, a tag or a kind that must hold
  // whyopt: forbid spill          or that must not

An assertion is about the final verdict on every copy of its line. The status is 1 if one fails or
matches no code, and 2 if one is not understood. A binary that whyopt did not build needs its remark
files, or their folder, as REMARKS.`,
		Example: `  whyopt check ./app
  whyopt check ./app build/ --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("check needs a binary, as in: whyopt check ./app")
			}
			return nil
		},
		RunE: f.run,
	}
	f.inputs.register(cmd, false)
	cmd.Flags().BoolVar(&f.all, "all", false, "also list the assertions that hold")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) error {
	session, err := f.inputs.open(cmd.Context(), paths)
	if err != nil {
		return err
	}
	defer session.Close()
	result, err := check.Run(session)
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		warn(cmd, warning)
	}
	if out := cmd.OutOrStdout(); f.asJSON {
		err = printJSON(cmd, result)
	} else {
		err = terminal.Check(out, terminal.StyleOf(out), result, f.all)
	}
	switch {
	case err != nil:
		return err
	case result.Invalid > 0:
		return badUse
	case result.Failed > 0:
		return checkFailed
	}
	return nil
}
