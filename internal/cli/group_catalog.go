package cli

import "github.com/spf13/cobra"

func catalogCommands() []*cobra.Command { return []*cobra.Command{explainCommand(), catalogCommand()} }
