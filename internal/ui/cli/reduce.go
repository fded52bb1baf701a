package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/toolchain/passlog"
	"github.com/whyopt/whyopt/internal/toolchain/reduce"
	"github.com/whyopt/whyopt/internal/ui/export"
)

type reduceFlags struct {
	catalog      catalogFlag
	request      reduce.Request
	test         reduce.Test
	output       string
	bisect, json bool
}

func reduceCommand() *cobra.Command {
	var f reduceFlags
	cmd := &cobra.Command{
		Use:   "reduce (--kind KIND --function NAME | --bisect --test COMMAND) COMPILER FLAGS SOURCE",
		Short: "Find the smallest IR that gives a remark, or the pass that breaks a test",
		Long: `Print the smallest IR that still gives a remark, headed by the opt or llc line that reproduces it.

With --bisect, find the first pass execution after which a test fails. The compile writes its usual
output, and then the test runs in a shell, with that file as $1. It must exit with 0 on a good build.

The compiler is clang. whyopt's own flags come before it.`,
		Example: `  whyopt reduce --kind CantReorderFPOps --function sum --output sum.ll clang -O2 sum.c
  whyopt reduce --bisect --test './app | grep -qx 42' clang -O2 app.c -o app`,
	}
	f.catalog.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.request.Kind, "kind", "", "the `KIND` of the remark, as list --kind takes it")
	flags.StringVar(&f.request.Function, "function", "", "the function that the remark was made in: a symbol or a short `NAME`")
	flags.BoolVar(&f.bisect, "bisect", false, "search the passes instead")
	flags.StringVar(&f.test.Command, "test", "", "with --bisect, the shell `COMMAND` that fails on a bad build")
	flags.DurationVar(&f.test.Timeout, "timeout", time.Minute, "with --bisect, count a test as failed after this `DURATION`")
	flags.StringVar(&f.output, "output", "", "write the IR to `FILE`; with --bisect, the IR that the bad pass was given")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	wrapsCompiler(cmd, f.run)
	return cmd
}

func (f *reduceFlags) run(cmd *cobra.Command, words, _ []string) error {
	switch named := f.request.Kind != "" && f.request.Function != ""; {
	case f.bisect != (f.test.Command != ""):
		return errors.New("--bisect and --test go together, as in: --bisect --test ./a.out")
	case f.bisect && f.request.Kind+f.request.Function != "":
		return errors.New("--bisect takes no --kind or --function")
	case !f.bisect && !named:
		return errors.New("name the remark with --kind and --function, before the compiler; whyopt history shows a function's remarks")
	}
	if err := export.CheckNotInput(f.output, slices.Concat(words, f.catalog.paths)); err != nil {
		return err
	}
	call, err := passlog.Open(words)
	if err != nil {
		return err
	}
	defer call.Close()
	steps := &progress{cmd: cmd}
	defer steps.done()
	f.request.Progress, f.test.Progress = steps.step, steps.step
	if f.bisect {
		return f.runBisect(cmd, call)
	}
	return f.runReduce(cmd, call)
}

func (f *reduceFlags) runReduce(cmd *cobra.Command, call *passlog.Call) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if f.request.Catalog, err = f.catalog.load(cmd.Context()); err != nil {
		return err
	}
	f.request.List, f.request.FileName = []string{self, "list"}, cmp.Or(f.output, "reduced.ll")
	for _, path := range f.catalog.paths {
		f.request.List = append(f.request.List, "--catalog", path)
	}
	reduction, err := reduce.Remark(cmd.Context(), call, f.request)
	if err != nil {
		return err
	}
	warn(cmd, fmt.Sprintf("reduced %d lines of IR to %d", reduction.OriginalLines, reduction.Lines))
	// The result is printed even so, as it took long to find.
	unsaved := f.save(reduction.IR)
	if f.json {
		return cmp.Or(unsaved, printJSON(cmd, reduction))
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), reduction.IR)
	return cmp.Or(unsaved, err)
}

func (f *reduceFlags) runBisect(cmd *cobra.Command, call *passlog.Call) error {
	bisection, err := reduce.Bisect(cmd.Context(), call, f.test)
	if err != nil {
		return err
	}
	var unsaved error
	if bisection.IR != "" {
		unsaved = f.save(bisection.IR)
	} else if f.output != "" {
		warn(cmd, "no IR was written: the pass is part of the code generator")
	}
	if f.json {
		return cmp.Or(unsaved, printJSON(cmd, bisection))
	}
	return cmp.Or(unsaved, bisection.WriteText(cmd.OutOrStdout()))
}

func (f *reduceFlags) save(module string) error {
	if f.output == "" {
		return nil
	}
	return os.WriteFile(f.output, []byte(module), 0o666)
}
