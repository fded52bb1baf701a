package cli

import "github.com/spf13/cobra"

func profileCommands() []*cobra.Command { return []*cobra.Command{newProfileCommand(), tryCommand()} }
