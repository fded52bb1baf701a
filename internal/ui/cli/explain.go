package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/kinds/explain"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

func explainCommand() *cobra.Command {
	var known catalogFlag
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain KIND",
		Short: "Say what a kind of remark means, and what to do about it",
		Long: `Say what a kind of remark means, when it matters and what to change.

KIND is a name that report, list or catalog list shows. Its case and its namespace do not matter. A
name that covers several kinds explains them all.`,
		Example: `  whyopt explain llvm/TooCostly
  whyopt explain LoopSpillReloadCopies
  whyopt explain myfe/Tiled --catalog myfe.td --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one kind, as in whyopt explain llvm/TooCostly; whyopt catalog list shows all")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := known.load(cmd.Context())
			if err != nil {
				return err
			}
			kinds, err := explain.Find(c, args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return explain.WriteJSON(cmd.OutOrStdout(), kinds)
			}
			return terminal.WriteExplanations(cmd.OutOrStdout(), terminal.StyleOf(cmd.OutOrStdout()), c, kinds)
		},
	}
	known.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a kind")
	return cmd
}
