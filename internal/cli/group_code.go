package cli

import "github.com/spf13/cobra"

func codeCommands() []*cobra.Command { return []*cobra.Command{annotateCommand(), graphCommand()} }
