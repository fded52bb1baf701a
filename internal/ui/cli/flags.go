package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/program/buildflags/survey"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

func flagsCommand() *cobra.Command {
	var function, debugFile string
	var asJSON bool
	command := &cobra.Command{
		Use:   "flags BINARY...",
		Short: "Show how each module and function was compiled",
		Long: `Show the flags that a binary's modules and functions were compiled with, grouped by what differs.
--json lists every source and function.

The exit status is 1 if modules with incompatible flags were linked. Several objects, archives or shared
libraries are compared as if they were linked together.`,
		Example: `  whyopt flags ./app
  whyopt flags ./app --function blur
  whyopt flags ./app libimage.so`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a program, library or object that whyopt build made")
			}
			s, err := survey.Take(paths, function, debugFile)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(cmd, s)
			} else {
				err = terminal.Flags(cmd.OutOrStdout(), terminal.StyleOf(cmd.OutOrStdout()), s)
			}
			if err == nil && len(s.Conflicts) > 0 {
				return checkFailed
			}
			return err
		},
	}
	command.Flags().StringVar(&function, "function", "", "show all flags of the functions with this `NAME`")
	command.Flags().StringVar(&debugFile, "debug-file", "", "the separate debug `FILE` of a stripped binary")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
