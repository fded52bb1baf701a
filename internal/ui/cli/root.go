// Package cli turns flags into calls. It holds no analysis and no rendering.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// An exitStatus ends the command with that status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	checkFailed exitStatus = 1
	badUse      exitStatus = 2
)

// Main runs the command line args, whose first is the program's name, and returns the exit status.
func Main(args []string) int {
	err := execute(context.Background(), args)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "whyopt:", err)
	return int(badUse)
}

func execute(ctx context.Context, args []string) error {
	if called, err := calledBack(ctx, args); called {
		return err
	}
	root := Root()
	root.SetArgs(args[1:])
	return root.ExecuteContext(ctx)
}

// Root returns the tree of commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "whyopt",
		Short:         "Explain what the optimizer did to the hottest code of a program, and why",
		Example:       "  whyopt run clang -O2 app.c -- input.txt",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		runCommand(), buildCommand(), profileCommand(), reportCommand(), tryCommand(), compareCommand(),
		annotateCommand(), listCommand(), explainCommand(), convertCommand(), catalogCommand(),
		serveCommand(), lspCommand(), mcpCommand(), diffCommand(), checkCommand(),
		flagsCommand(), historyCommand(), reduceCommand(), graphCommand(),
		pluginPathCommand(), doctorCommand(),
	)
	return root
}
