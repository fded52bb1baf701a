package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/response"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

type tryFlags struct {
	options        trial.Options
	runner         runnerFlags
	catalog        catalogFlag
	changes, flags []string
	train, patch   string
	asJSON         bool
}

func tryCommand() *cobra.Command {
	var f tryFlags
	cmd := &cobra.Command{
		Use:   "try [COMPILER] FLAGS SOURCES [-- ARGS]",
		Short: "Test each suggestion: recompile, compare the output, time it",
		Long: `Apply the suggestions for the hottest code and for the whole program, or your own ideas, and keep
those that make the program faster with the same output. The winners are then tried together, and
cut down to the simplest set that keeps the gain. Your files are never changed.

With --build, the project is built by that command, and what follows -- is the program to run.
whyopt's own flags come first.`,
		Example: `  whyopt try clang -O2 app.c -lm -- input.txt
  whyopt try --build 'make -j2' --patch faster.patch -- ./app input.txt
  whyopt try --change idea.patch --flags '-O3 -funroll-loops' --build make -- ./app
  whyopt try --tolerance 1e-6 --output result.csv --budget 5m g++ -O2 solver.cpp
  whyopt try go test -run '^$' -bench Parse`,
	}
	wrapsCompiler(cmd, f.run)
	flags, o := cmd.Flags(), &f.options
	o.Budget = trial.DefaultBudget
	flags.StringVar(&o.Build, "build", "", "build a project with this shell `COMMAND`, in place of a compiler call")
	flags.StringVar(&o.Root, "root", "", "the `FOLDER` that holds the sources for --build (default: the working folder)")
	flags.Var((*seconds)(&o.Budget), "budget", "stop after this `TIME`, such as 30s or 5m")
	flags.StringArrayVar(&f.changes, "change", nil, "try your own `PATCH`, a file from git diff or diff -u, or - for standard input (repeatable)")
	flags.StringArrayVar(&f.flags, "flags", nil, "try your own compiler `FLAGS`, given as one word (repeatable)")
	flags.BoolVar(&o.AlsoSuggested, "also-suggested", false, "with --change or --flags, try whyopt's suggestions too")
	flags.StringVar(&f.train, "train", "", "train PGO with these `ARGS` of the program, given as one word (default: those that time it)")
	flags.StringVar(&f.patch, "patch", "", "write the winning patch to `FILE`")
	flags.IntVar(&o.Top, "top", trial.DefaultTop, "work on `N` hotspots")
	flags.IntVar(&o.Jobs, "jobs", 0, "run `N` builds at a time (default: one for each processor)")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	f.runner.register(cmd, "5s more than ten times the baseline's")
	f.catalog.register(cmd)
	f.runner.options.Sampling.Deep = true
	addSamplingFlags(cmd, &f.runner.options.Sampling)
	return cmd
}

func (f *tryFlags) parse(cmd *cobra.Command, words, args []string) (o trial.Options, err error) {
	o = f.options
	o.Args, o.Progress = args, func(step string) { warn(cmd, step) }
	if o.Options, err = f.runner.parse(cmd); err != nil {
		return o, err
	}
	switch {
	case o.Build != "" && len(words) > 0:
		return o, fmt.Errorf("with --build, put -- before the program to run: whyopt try --build %q -- %s", o.Build, words[0])
	case o.Build == "" && o.Root != "":
		return o, errors.New("--root goes with --build")
	case o.Build == "" && len(words) == 0:
		return o, errors.New("name the sources or the build, as in: whyopt try clang -O2 app.c, or whyopt try --build make -- ./app")
	case o.Build == "":
		if o.Recipe, err = toolchain.ParseRecipe(words); err != nil {
			return o, err
		}
	}
	if cmd.Flags().Changed("train") {
		o.Train = append([]string{}, response.SplitWords(f.train)...)
	}
	if o.Ideas, err = f.ideas(); err != nil {
		return o, err
	}
	if f.patch != "" {
		if err := checkPatchFile(f.patch); err != nil {
			return o, err
		}
	}
	o.Catalog, err = f.catalog.load(cmd.Context())
	return o, err
}

func (f *tryFlags) ideas() (ideas []trial.Idea, err error) {
	for _, name := range f.changes {
		idea := trial.Idea{Name: name}
		if name == "-" {
			idea.Name = "the patch on standard input"
			idea.Patch, err = io.ReadAll(os.Stdin)
		} else {
			idea.Patch, err = os.ReadFile(name)
		}
		if err != nil {
			return nil, fmt.Errorf("--change: %w", err)
		}
		if target, err := os.Stat(f.patch); err == nil {
			if source, err := os.Stat(name); err == nil && os.SameFile(source, target) {
				return nil, fmt.Errorf("--patch %s would overwrite the patch of --change: name another file", f.patch)
			}
		}
		ideas = append(ideas, idea)
	}
	for _, text := range f.flags {
		words := response.SplitWords(text)
		if len(words) == 0 || len(words[0]) < 2 || words[0][0] != '-' {
			return nil, fmt.Errorf("--flags %q: give a compiler's flags, as in --flags '-O3 -funroll-loops'", text)
		}
		ideas = append(ideas, trial.Idea{Flags: words})
	}
	return ideas, nil
}

// checkPatchFile tells before the trials whether their patch can be written.
func checkPatchFile(path string) error {
	writable := filepath.Dir(path)
	if info, err := os.Stat(path); err == nil {
		if writable = path; info.IsDir() || language.OfFile(path) != language.None {
			return fmt.Errorf("--patch %s: that is a folder or a source file; name the file to write the patch to", path)
		}
	}
	if err := unix.Access(writable, unix.W_OK); err != nil {
		return fmt.Errorf("--patch %s: %w", path, err)
	}
	return nil
}

func (f *tryFlags) run(cmd *cobra.Command, words, args []string) error {
	options, err := f.parse(cmd, words, args)
	if err != nil {
		return err
	}
	var result *trial.Result
	err = untilInterrupted(cmd, func(ctx context.Context) (err error) {
		if result, err = trial.Run(ctx, options); err != nil {
			return err
		}
		return f.print(cmd, result)
	})
	if err != nil || f.patch == "" {
		return err
	}
	if best := result.Try.Best; best != nil && best.Patch != "" {
		return os.WriteFile(f.patch, []byte(best.Patch), 0o666)
	}
	warn(cmd, "no patch is among the winning changes, so "+f.patch+" is not written")
	return nil
}

func (f *tryFlags) print(cmd *cobra.Command, result *trial.Result) error {
	for _, warning := range result.Warnings {
		warn(cmd, warning)
	}
	if f.asJSON {
		return printJSON(cmd, result)
	}
	return terminal.Trials(cmd.OutOrStdout(), terminal.StyleOf(cmd.OutOrStdout()), result)
}
