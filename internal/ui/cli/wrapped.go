package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// wrapsCompiler sets up a command whose own flags come before [COMPILER] FLAGS SOURCES. Without a
// compiler's name in between, only the flags that the command has can tell the two apart. run gets
// the words before "--" and those after it.
func wrapsCompiler(cmd *cobra.Command, run func(cmd *cobra.Command, words, args []string) error) {
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		own := ownFlags(cmd, words)
		if err := cmd.Flags().Parse(words[:own]); err != nil {
			return err
		}
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		words = words[own:]
		if at := slices.Index(words, "--"); at >= 0 {
			return run(cmd, words[:at], words[at+1:])
		}
		return run(cmd, words, nil)
	}
}

// ownFlags returns the number of leading words that are the command's long flags and their values.
func ownFlags(cmd *cobra.Command, words []string) (n int) {
	for n < len(words) {
		long, isLong := strings.CutPrefix(words[n], "--")
		name, _, hasValue := strings.Cut(long, "=")
		switch flag := cmd.Flags().Lookup(name); {
		case words[n] == "-h":
		case !isLong || flag == nil:
			return n
		case !hasValue && flag.NoOptDefVal == "":
			n++
		}
		n++
	}
	return len(words)
}
