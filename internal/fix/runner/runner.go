// Package runner builds and runs programs in views of the user's files, and compares what they put
// out and what they cost. The running program must be whyopt, which it calls back.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/fix/timing"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// A Clock is a measure of what a run costs.
type Clock string

// The clocks. Auto is Own for a program that times itself, Wall for one that runs in parallel, and
// else CPU, which other load disturbs least.
const (
	Auto Clock = "auto"
	CPU  Clock = "cpu"
	Wall Clock = "wall"
	Own  Clock = "own"
)

// Options say how programs are run and compared. Zero values are defaults.
type Options struct {
	// Dir is the working folder.
	Dir       string
	Isolation mirror.Isolation
	// Outputs name the files that the program writes, to be compared beside its standard output.
	Outputs []string
	// Tolerance is the relative difference that is allowed between floating-point numbers.
	Tolerance float64
	// Ignore matches the lines of output that are not compared.
	Ignore *regexp.Regexp
	// Timeout limits each run.
	Timeout time.Duration
	// MostPairs, if set, limits the pairs of runs from which one speed-up is worked out.
	MostPairs int
	Clock     Clock
	// Metric matches a figure that the program prints: a time, or a rate if IsRate is set.
	Metric   *regexp.Regexp
	IsRate   bool
	Sampling sampler.Options
	// Stdin is read once, and given to every run.
	Stdin io.Reader
	// Stderr gets the output of a first run that fails, or with ShowOutput of any first run.
	Stderr     io.Writer
	ShowOutput bool
}

func (o *Options) settle() (err error) {
	o.Clock, o.Isolation = cmp.Or(o.Clock, Auto), cmp.Or(o.Isolation, mirror.Auto)
	switch {
	case o.Timeout < 0:
		return errors.New("the time-out cannot be negative")
	case o.MostPairs != 0 && o.MostPairs < timing.LeastPairs:
		return fmt.Errorf("an interval takes at least %d pairs of runs, not %d", timing.LeastPairs, o.MostPairs)
	case o.Tolerance < 0 || o.Tolerance >= 1 || math.IsNaN(o.Tolerance):
		return fmt.Errorf("the tolerance is a relative difference from 0 to below 1, such as 1e-6, not %g", o.Tolerance)
	case !slices.Contains([]Clock{Auto, CPU, Wall, Own}, o.Clock):
		return fmt.Errorf("unknown clock %q: use auto, cpu, wall or own", o.Clock)
	case o.Metric != nil && o.Metric.NumSubexp() == 0:
		return fmt.Errorf(`%q has no group for the number, as 'took ([\d.]+) ms' has`, o.Metric)
	case o.Metric != nil && (o.Clock == CPU || o.Clock == Wall):
		return fmt.Errorf("a pattern for the program's own figure does not go with --clock %s", o.Clock)
	}
	if o.Stderr == nil {
		o.Stderr = io.Discard
	}
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return err
	}
	o.Dir, err = filepath.EvalSymlinks(o.Dir)
	return err
}

// A Runner has a scratch folder. Builds may go on side by side, but it runs one program at a time.
type Runner struct {
	Options
	// Scratch is the real path of the folder.
	Scratch string
	// Warnings say what limits the worth of its comparisons.
	Warnings []string
	// Unstable is set once the reference's output has been seen to vary.
	Unstable bool

	homes atomic.Int32
	// private matches what tells one build's files from another's.
	private *regexp.Regexp
	running sync.Mutex
	// hasInput is set once a run has taken the user's standard input.
	hasInput  bool
	reference Output
	// harness is how the program times itself, if it does, and names are its figures'.
	harness *harness
	names   []string
}

// New returns a runner, which must be closed.
func New(options Options) (*Runner, error) {
	if err := options.settle(); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "whyopt-try-")
	if err == nil {
		scratch, err = filepath.Abs(scratch)
	}
	if err != nil {
		return nil, fmt.Errorf("making a scratch folder: %w", err)
	}
	scratch = mirror.Resolve(scratch)
	return &Runner{Options: options, Scratch: scratch, private: regexp.MustCompile(regexp.QuoteMeta(scratch) + `/\d{4}(/tree|/runs)?`)}, nil
}

// Close removes the scratch folder.
func (r *Runner) Close() error { return mirror.Remove(r.Scratch) }

// NewHome makes a folder for one build. Each is as long as the next, for the sake of the stack's layout.
func (r *Runner) NewHome() (string, error) {
	home := filepath.Join(r.Scratch, fmt.Sprintf("%04d", r.homes.Add(1)))
	return home, os.Mkdir(home, 0o700)
}

// Anonymous removes from a text what tells one build's files from another's.
func (r *Runner) Anonymous(text []byte) []byte { return r.private.ReplaceAll(text, nil) }

// A Program is a command in a view.
type Program struct {
	View mirror.View
	// Home is the folder that has its files.
	Home string
	// Command has the words as the user would type them, and Env the pairs to add to the environment.
	Command, Env []string
	// Dir is the path of the folder that it runs in, if that is not the working one.
	Dir string
	// Alias is a text, such as its own path, that does not count in its output.
	Alias string
}

// First returns a program without a command, in a first view. root is the folder of a project that
// has a build of its own, or "". words are those of the commands, which may name files elsewhere.
func (r *Runner) First(ctx context.Context, root string, words ...string) (p *Program, err error) {
	needs := mirror.Needs{Isolation: r.Isolation, Scratch: r.Scratch, Dir: r.Dir, Root: root, Words: slices.Concat(words, r.Outputs)}
	if dir, err := cache.Root(); err == nil {
		needs.Caches = append(needs.Caches, dir)
	}
	// Go files what it builds by its content, and would else compile its library for each try.
	if dir, err := os.UserCacheDir(); err == nil {
		if dir = cmp.Or(os.Getenv("GOCACHE"), filepath.Join(dir, "go-build")); filepath.IsAbs(dir) {
			needs.Caches = append(needs.Caches, dir)
		}
	}
	p = &Program{}
	if p.Home, err = r.NewHome(); err != nil {
		return nil, err
	}
	p.View, err = mirror.New(ctx, needs, p.Home)
	return p, err
}

// WorkingDir names the working folder in a view. An overlay has it as the user's shell spells it,
// since build files may.
func (r *Runner) WorkingDir(view mirror.View) string {
	if spelt := os.Getenv("PWD"); view.Isolation() == mirror.Overlay && filepath.IsAbs(spelt) && mirror.Resolve(spelt) == r.Dir {
		return spelt
	}
	return view.Top() + r.Dir
}

// A Build is a command that compiles, in the names of a view.
type Build struct {
	// With a Recipe, Command is only the program to make.
	Command []string
	Recipe  *toolchain.Recipe
	Dir     string
	Env     []string
	Log     io.Writer
}

// Build runs a build in a program's view, and returns its exit status. A recipe also tells how its
// program starts.
func (r *Runner) Build(ctx context.Context, p *Program, b Build) (int, toolchain.Start, error) {
	// An interrupted driver's children may still write their temporary files.
	j := job{Dir: b.Dir, Env: append(slices.Clone(b.Env), "TMPDIR="+p.Home), Command: b.Command, Builds: true, Recipe: b.Recipe}
	a, err := j.do(ctx, p.View, p.Home, streams{stdout: b.Log, stderr: b.Log})
	return a.Status, a.Start, err
}

func splitPair(pair string) (name, value string) {
	name, value, _ = strings.Cut(pair, "=")
	return name, value
}
