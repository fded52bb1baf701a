package cli

import "github.com/spf13/cobra"

func engineerCommands() []*cobra.Command {
	return []*cobra.Command{flagsCommand(), historyCommand(), reduceCommand()}
}
