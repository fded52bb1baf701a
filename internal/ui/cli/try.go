package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

type tryFlags struct {
	options       trial.Options
	catalog       catalogFlag
	ignore, patch string
	asJSON        bool
}

func tryCommand() *cobra.Command {
	var f tryFlags
	cmd := &cobra.Command{
		Use:   "try [COMPILER] FLAGS SOURCES [-- ARGS]",
		Short: "Test each suggestion: recompile, compare the output, time it",
		Long: `Apply the suggestions for the hottest code, each in a scratch copy, and keep those that make the
program faster with the same output. The winners are then tried together, and cut down to the
least set that keeps the gain. Your files are never changed.

With --build, the working folder is copied and built by that command, and what follows -- is the
program to run. whyopt's own flags come first. The program's output goes to standard error.`,
		Example: `  whyopt try clang -O2 app.c -lm -- input.txt
  whyopt try --build 'make -j2' --patch faster.patch -- ./app input.txt
  whyopt try --tolerance 1e-6 --output result.csv --budget 5m g++ -O2 solver.cpp`,
	}
	wrapsCompiler(cmd, f.run)
	flags, o := cmd.Flags(), &f.options
	o.Budget = trial.DefaultBudget
	flags.StringVar(&o.Build, "build", "", "build a project with this shell `COMMAND`, in place of a compiler call")
	flags.StringVar(&o.Root, "root", "", "the `FOLDER` to copy for --build (default: the working folder)")
	flags.Var((*seconds)(&o.Budget), "budget", "stop after this `TIME`, such as 30s or 5m")
	flags.Var((*seconds)(&o.Timeout), "timeout", "end a run after this `TIME` (default: ten times the baseline's, and 5s)")
	flags.StringArrayVar(&o.Outputs, "output", nil, "also compare this `FILE`, which the program writes (repeatable)")
	flags.Float64Var(&o.Tolerance, "tolerance", 0, "allow floating-point numbers this relative `DIFFERENCE`, such as 1e-6")
	flags.StringVar(&f.ignore, "ignore", "", "do not compare the lines of output that match `REGEXP`")
	flags.StringVar(&f.patch, "patch", "", "write the winning patch to `FILE`")
	flags.IntVar(&o.Top, "top", trial.DefaultTop, "work on `N` hotspots")
	flags.IntVar(&o.Jobs, "jobs", 0, "run `N` builds at a time (default: one for each processor)")
	flags.StringVar((*string)(&o.Clock), "clock", string(trial.Auto), "time runs by `CLOCK`: auto, cpu or wall")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	f.catalog.register(cmd)
	addSamplingFlags(cmd, &o.Sampling)
	return cmd
}

// seconds is a flag's positive duration, whose unit may be left out.
type seconds time.Duration

func (s *seconds) Type() string { return "duration" }

func (s *seconds) String() string {
	if *s == 0 {
		return ""
	}
	return time.Duration(*s).String()
}

func (s *seconds) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if err != nil || value <= 0 {
		return errors.New("use a time above zero, such as 30s or 5m")
	}
	*s = seconds(value)
	return nil
}

func (f *tryFlags) parse(cmd *cobra.Command, words, args []string) (o trial.Options, err error) {
	o = f.options
	o.Args, o.Stderr, o.Progress = args, cmd.ErrOrStderr(), func(step string) { warn(cmd, step) }
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		o.Stdin = os.Stdin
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
	if f.ignore != "" {
		if o.Ignore, err = regexp.Compile(f.ignore); err != nil {
			return o, fmt.Errorf("--ignore: %w", err)
		}
	}
	if f.patch != "" {
		if err := checkPatchFile(f.patch); err != nil {
			return o, err
		}
	}
	o.Catalog, err = f.catalog.load(cmd.Context())
	return o, err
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
	const interrupted = exitStatus(128 + syscall.SIGINT)
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed stream must not end whyopt before its scratch files are gone.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	result, err := trial.Run(ctx, options)
	if err == nil {
		err = f.print(cmd, result)
	}
	if ctx.Err() != nil {
		warn(cmd, "interrupted; your files are as they were")
		return interrupted
	}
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
