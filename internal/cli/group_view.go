package cli

import "github.com/spf13/cobra"

func viewCommands() []*cobra.Command { return []*cobra.Command{serveCommand(), mcpCommand()} }
