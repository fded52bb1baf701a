package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/job"
)

type runFlags struct {
	inputs   inputFlags
	report   reportFlags
	sampling sampler.Options
}

func runCommand() *cobra.Command {
	flags := runFlags{sampling: sampler.Options{Deep: true}}
	cmd := &cobra.Command{
		Use:   "run [COMPILER] FLAGS SOURCES [-- ARGS]",
		Short: "Build, profile and report in one go",
		Long: `Build a program, sample a run of it, and explain its hottest code.

whyopt's own flags come first. The program's output goes to standard error. The binary and the
profile stay in whyopt's cache for a day; -o among the compiler's flags puts the binary elsewhere.
A program that fails or crashes is reported as far as it ran.

With go, name files, a folder, or the import path of a package in the current module. With cargo,
name a folder or give --manifest-path; cargo then runs in that folder.`,
		Example: `  whyopt run clang-22 -O2 app.c -lm -- input.txt
  whyopt run --top 10 g++ -O3 main.cpp
  whyopt run --json main.go`,
	}
	wrapsCompiler(cmd, flags.run)
	flags.inputs.catalog.register(cmd)
	flags.report.register(cmd)
	addSamplingFlags(cmd, &flags.sampling)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, words, args []string) error {
	if len(words) == 0 {
		return errors.New("name the sources, as in: whyopt run clang -O2 app.c")
	}
	query, err := f.report.parse(cmd)
	if err != nil {
		return err
	}
	recipe, err := toolchain.ParseRecipe(words)
	if err != nil {
		return err
	}
	parent, err := cache.Dir("runs")
	if err != nil {
		return err
	}
	status := progress{cmd: cmd}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	work := job.Job{Recipe: recipe, Args: args, Sampling: f.sampling, Stdin: os.Stdin, Stderr: os.Stderr, Progress: status.step}
	result, err := work.Do(ctx, parent)
	stop()
	status.done()
	if err != nil {
		return err
	}
	f.inputs.inputs.Profile = result.Profile
	r, err := answer(cmd, &f.inputs, []string{result.Binary}, query)
	if err != nil {
		return err
	}
	r.Warnings = append(result.Notes(), r.Warnings...)
	return f.report.print(cmd, r)
}
