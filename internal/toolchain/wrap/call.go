// Package wrap runs one compiler call so that its output carries its remarks.
//
// The user's build stays as it was. A call is tried with whyopt's flags while its diagnostics are
// held back; if that fails for any reason, the plain call runs in its place and has the last word.
package wrap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/process"
)

// A Call is one call of a compiler.
type Call struct {
	// Command is the compiler and its arguments, after any launchers such as ccache.
	Command []string
	// Flags are added to the call as if the user had written them last.
	Flags []string
	// StrictFlags fails a link of modules whose flags are incompatible.
	StrictFlags bool
	// Plain is set if no remarks are wanted.
	Plain bool
	process.Setting
	Observer Observer
}

// An Observer hears what happens to calls.
type Observer interface {
	// Notice is given one line for the user: progress, or what is missing from the output and why.
	Notice(message string)
	// Compiled is told that a call made code.
	Compiled()
}

// IsCall reports whether a command is a compiler call, as opposed to a whole build.
func IsCall(command []string) bool {
	at := ProgramIn(command)
	return at >= 0 && compiler.IsCompiler(command[at])
}

// ProgramIn returns the index of a command's first word that is no launcher or option of one, or -1.
func ProgramIn(command []string) int {
	for i, word := range command {
		if !compiler.IsLauncher(word) && (i == 0 || !isCcacheOption(word)) {
			return i
		}
	}
	return -1
}

// A job is a call whose programs have been found.
type job struct {
	Call
	// launchers are the paths of the programs that come before the compiler.
	launchers []string
	// ccache has a Path if it is one of them.
	ccache   Ccache
	compiler compiler.Compiler
	// spelling is how to name the compiler to a launcher: as the user did, where that finds it.
	spelling string
	args     []string
	// scratch is the job's own temporary folder, made on demand.
	scratch string
	// plugin is held open while a flag may name it by its descriptor.
	plugin *os.File
}

// A plan says how to get the remarks of a call. The zero plan leaves the call alone.
type plan struct {
	// before and after go around the user's arguments.
	before, after []string
	env           []string
	// makesCode is set when the call optimizes something.
	makesCode bool
	// sources are those of a C compiler.
	sources []string
	// readsStdin is set when the source comes from standard input, which each try then needs.
	readsStdin bool
	// collect moves side files into the output. A plan that has it cannot be run by a launcher.
	collect func() error
	// litter returns the side files to remove, beyond those in the scratch folder.
	litter func() []string
	// strictOutput is the linked file whose flags have to be compatible.
	strictOutput string
	// shortfall says what the output lacks although the plan works.
	shortfall string
}

// Run runs the call and returns the compiler's exit status. An error means that it did not start.
func (c Call) Run(ctx context.Context) (int, error) {
	j, err := c.resolve()
	if err != nil {
		return 0, err
	}
	defer j.cleanUp()
	if c.Plain || os.Getenv(compiler.WrappedVariable) != "" || !IsCall(c.Command) {
		return j.runPlain(ctx)
	}
	if filepath.Base(j.compiler.Path) == "go" {
		return j.runGo(ctx)
	}
	if status, ran, err := j.runIfOutOfFocus(ctx); ran {
		return status, err
	}
	p, err := j.plan()
	if err != nil {
		status, runErr := j.runPlain(ctx)
		if runErr == nil && status == 0 {
			j.Observer.Notice("compiled without remarks: " + err.Error())
		}
		return status, runErr
	}
	if p.makesCode {
		j.Observer.Compiled()
	}
	switch {
	case len(p.before)+len(p.after) == 0 && p.collect == nil && p.strictOutput == "" && p.shortfall == "":
		return j.runPlain(ctx)
	case p.collect != nil && len(j.launchers) > 0 && isCcache(j.launchers[0]):
		return j.runInsideCcache(ctx, p)
	}
	return j.try(ctx, p)
}

// resolve finds the programs of the call, past whyopt's shims.
func (c Call) resolve() (*job, error) {
	j := &job{Call: c}
	words := c.Command
	for IsCall(words) && compiler.IsLauncher(words[0]) {
		path, err := compiler.Find(words[0], c.Dir)
		if err != nil {
			return nil, err
		}
		j.launchers, words = append(j.launchers, path), words[1:]
		for ; isCcacheOption(words[0]); words = words[1:] {
			j.ccache.Options = append(j.ccache.Options, words[0])
		}
	}
	path, err := compiler.Find(words[0], c.Dir)
	if err != nil {
		return nil, err
	}
	j.spelling = path
	if named := words[0]; len(j.launchers) > 0 && !strings.Contains(named, "/") || strings.Contains(named, "/") && compiler.Absolute(named, c.Dir) == path {
		j.spelling = named
	}
	if launcher := compiler.Masquerader(path); launcher != "" && compiler.IsCompiler(path) {
		if path, err = compiler.FindBehind(path, c.Dir); err != nil {
			return nil, err
		}
		j.spelling = path
		if !j.launchedBy(filepath.Base(launcher)) {
			j.launchers = append(j.launchers, launcher)
		}
	}
	if i := slices.IndexFunc(j.launchers, isCcache); i >= 0 {
		j.ccache.Path, j.ccache.Setting = j.launchers[i], c.Setting
	}
	j.compiler.Path, j.args = path, words[1:]
	if filepath.Base(path) != "go" && IsCall(words) && forRust(c.Flags) == (filepath.Base(path) == "rustc") {
		j.args = slices.Concat(j.args, c.Flags)
	}
	return j, nil
}

func (j *job) launchedBy(name string) bool {
	return slices.ContainsFunc(j.launchers, func(launcher string) bool { return filepath.Base(launcher) == name })
}

// program returns the words before the compiler's arguments.
func (j *job) program(ccacheOptions []string) []string {
	at := slices.IndexFunc(j.launchers, isCcache) + 1
	if at == 0 {
		at = len(j.launchers)
	}
	return slices.Concat(j.launchers[:at], ccacheOptions, j.launchers[at:], []string{j.spelling})
}

func (j *job) cleanUp() {
	os.RemoveAll(j.scratch)
	j.plugin.Close()
}

func (j *job) plan() (plan, error) {
	if j.isC() {
		return j.planC()
	}
	return j.planRust()
}

func (j *job) isC() bool { return filepath.Base(j.compiler.Path) != "rustc" }

func (j *job) identify() (err error) {
	if j.compiler, err = compiler.Identify(j.compiler.Path, j.Dir); err != nil {
		return err
	}
	return j.compiler.CheckAge()
}

func (j *job) scratchDir() (dir string, err error) {
	if j.scratch == "" {
		j.scratch, err = cache.Scratch()
	}
	return j.scratch, err
}

// setting returns the call's setting, marked so that nothing below wraps the call again.
func (j *job) setting(env ...string) process.Setting {
	return j.With(compiler.WrappedVariable+"=1", "PATH="+compiler.PathWithoutShims()).With(env...)
}

func (j *job) runPlain(ctx context.Context) (int, error) {
	return j.setting().Run(ctx, slices.Concat(j.program(j.ccache.Options), j.args))
}

// try runs the call by the plan, and plainly if that fails.
func (j *job) try(ctx context.Context, p plan) (int, error) {
	setting := j.setting(p.env...)
	if p.readsStdin && j.Stdin != nil {
		source, err := io.ReadAll(j.Stdin)
		if err != nil {
			return 0, fmt.Errorf("reading the source: %w", err)
		}
		setting.Stdin, j.Stdin = bytes.NewReader(source), bytes.NewReader(source)
	}
	ccache := j.ccache
	if ccache.Path != "" {
		setting = setting.With(ccache.Isolate(ctx, p.sources)...)
	}
	program := j.program(ccache.Options)
	if p.collect != nil && len(j.launchers) > 0 {
		program = []string{j.compiler.Path}
	}
	held, err := setting.RunHeld(ctx, slices.Concat(program, p.before, j.withFlags(p.after)))
	if err == nil && held.Status == 0 && p.collect != nil {
		if err := contained(p.collect); err != nil {
			p.shortfall = "compiled without remarks: " + err.Error()
		}
	}
	if p.litter != nil {
		for _, file := range p.litter() {
			os.Remove(file)
		}
	}
	if err == nil && (held.Status == 0 || held.Interrupted) {
		err := held.Release()
		if p.shortfall != "" && !held.Interrupted {
			j.Observer.Notice(p.shortfall)
		}
		if p.strictOutput != "" && held.Status == 0 {
			return j.refuse(p.strictOutput), err
		}
		return held.Status, err
	}
	if errors.Is(err, context.Canceled) {
		return 0, err
	}
	status, plainErr := j.runPlain(ctx)
	if plainErr == nil && status == 0 {
		j.Observer.Notice(fmt.Sprintf("compiled without remarks: %s failed with whyopt's flags (%s)", filepath.Base(j.compiler.Path), cause(held, err)))
	}
	return status, plainErr
}

// contained runs a step that follows a good compile, so that not even a bug in it fails the build.
func contained(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return step()
}

// cause returns the line that best says why a try failed.
func cause(held *process.Held, err error) string {
	if err != nil {
		return err.Error()
	}
	for line := range strings.Lines(held.Stderr.String()) {
		if strings.Contains(line, "error") || strings.Contains(line, "panic") || strings.Contains(line, "failed") {
			return strings.TrimSpace(line)
		}
	}
	return fmt.Sprint("exit status ", held.Status)
}

// FlagsVariable holds, as a JSON array, the Flags of the calls that a build makes.
const FlagsVariable = "WHYOPT_FLAGS"
