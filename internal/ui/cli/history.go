package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/toolchain/history"
	"github.com/whyopt/whyopt/internal/toolchain/passlog"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

type historyFlags struct {
	catalog    catalogFlag
	diff, json bool
	diffOf     []string
}

func historyCommand() *cobra.Command {
	var f historyFlags
	cmd := &cobra.Command{
		Use:   "history FUNCTION COMPILER FLAGS SOURCE",
		Short: "Show each pass that changed a function, with its time and remarks",
		Long: `Compile a source with clang, and show how one function evolves: each pass that changed it or made a
remark about it, in order, from the first IR pass to the last machine pass.

FUNCTION is a symbol or a short name. whyopt's own flags come before the compiler.`,
		Example: `  whyopt history blur clang -O2 blur.c
  whyopt history --diff-of LoopVectorize,LICM lexer::get clang++ -O2 json.cpp`,
	}
	f.catalog.register(cmd)
	cmd.Flags().BoolVar(&f.diff, "diff", false, "show what each pass did to the IR")
	cmd.Flags().StringSliceVar(&f.diffOf, "diff-of", nil, "show the diffs of the passes whose name holds `PASS`")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
	wrapsCompiler(cmd, f.run)
	return cmd
}

func (f *historyFlags) run(cmd *cobra.Command, words, _ []string) error {
	if len(words) < 2 {
		return errors.New("name a function and a compile, as in: whyopt history blur clang -O2 blur.c")
	}
	function, words := words[0], words[1:]
	own := ownFlags(cmd, words)
	if err := cmd.Flags().Parse(words[:own]); err != nil {
		return err
	}
	kinds, err := f.catalog.load(cmd.Context())
	if err != nil {
		return err
	}
	call, err := passlog.Open(words[own:])
	if err != nil {
		return err
	}
	defer call.Close()
	steps := progress{cmd: cmd}
	steps.step("compiling")
	h, err := history.Follow(cmd.Context(), call, function, history.Options{Catalog: kinds, WantsDiff: f.wantsDiff})
	steps.done()
	if err != nil {
		return err
	}
	if f.json {
		return printJSON(cmd, h)
	}
	return terminal.History(cmd.OutOrStdout(), terminal.StyleOf(cmd.OutOrStdout()), h)
}

func (f *historyFlags) wantsDiff(pass string) bool {
	letters := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "") }
	return f.diff || slices.ContainsFunc(f.diffOf, func(part string) bool { return strings.Contains(letters(pass), letters(part)) })
}
