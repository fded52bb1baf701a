package cli

import "github.com/spf13/cobra"

func recordCommands() []*cobra.Command { return []*cobra.Command{listCommand(), convertCommand()} }
