package cli

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/toolchain/response"
	"github.com/whyopt/whyopt/internal/ui/lsp"
)

type lspFlags struct {
	inputs   inputFlags
	roots    rootsFlag
	allowRun bool
	try      string
}

func lspCommand() *cobra.Command {
	var f lspFlags
	cmd := &cobra.Command{
		Use:   "lsp [INPUT...] [--profile FILE]",
		Short: "Show hot code and its findings in an editor",
		Long: `Serve the Language Server Protocol on standard input and output, beside the language's own server.

It shows the newest profile of the workspace, from whyopt profile or whyopt run, with the binary that
the profile names. Findings are diagnostics, heat is inlay hints and lenses, hover explains each
copy, and code actions apply patches. It runs no build and no program, unless --allow-run lets the
editor start whyopt try.`,
		Example: `  whyopt lsp
  whyopt lsp build/app --profile perf.data
  whyopt lsp --allow-run --try '--build make -- ./app input.txt'`,
		RunE: f.run,
	}
	f.inputs.register(cmd, true)
	f.roots.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.allowRun, "allow-run", false, "let the editor start whyopt try, which compiles and runs the program")
	flags.StringVar(&f.try, "try", "", "the `ARGUMENTS` of whyopt try, given as one word (default: the editor's setting \"try\")")
	flags.Bool("stdio", true, "has no effect: some editors pass it")
	return cmd
}

func (f *lspFlags) run(cmd *cobra.Command, paths []string) error {
	if f.try != "" && !f.allowRun {
		return errors.New("--try builds and runs the program: allow that with --allow-run")
	}
	inputs, err := f.inputs.parse(cmd.Context(), paths)
	if err != nil {
		return err
	}
	if err := report.RefuseStreams(append([]string{inputs.Profile}, paths...)...); err != nil {
		return err
	}
	if inputs.Profile != "" {
		if inputs.Profile, err = filepath.Abs(inputs.Profile); err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return lsp.Serve(ctx, os.Stdin, os.Stdout, lsp.Options{
		Inputs: inputs, SourceRoots: f.roots.extra, AllowRun: f.allowRun, Try: response.SplitWords(f.try), Version: version(),
	})
}
