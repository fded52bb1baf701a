// Package trial tests a report's suggestions: it applies each in a scratch copy, recompiles,
// compares the output and times the result. The user's files are only read.
package trial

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
	"runtime"
	"time"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// The defaults of Options.
const (
	DefaultBudget = 2 * time.Minute
	DefaultTop    = 5
)

// A Clock is a measure of a run's time.
type Clock string

// The clocks. Auto is CPU, which other load disturbs least, unless the program runs in parallel.
const (
	Auto Clock = "auto"
	CPU  Clock = "cpu"
	Wall Clock = "wall"
)

// Options say what to try. One of Recipe and Build is set; zero values are defaults.
type Options struct {
	// Recipe builds the program, and Args are then the program's own.
	Recipe *toolchain.Recipe
	// Build is a shell command that builds a project, and Args are then the command to run.
	Build string
	Args  []string
	// Dir is the working folder. Root is the folder that Build needs, which holds Dir.
	Dir, Root string
	// Outputs name the files that the program writes, to be compared beside its standard output.
	Outputs []string
	// Tolerance is the relative difference that is allowed between floating-point numbers.
	Tolerance float64
	// Ignore matches the lines of output that are not compared.
	Ignore *regexp.Regexp
	// Budget limits the whole, and Timeout each run.
	Budget, Timeout time.Duration
	Clock           Clock
	// Top is the number of hotspots to work on, and Jobs that of builds at a time.
	Top, Jobs int
	Catalog   *catalog.Catalog
	Sampling  sampler.Options
	// Stdin is read once, and given to every run.
	Stdin io.Reader
	// Stderr gets the diagnostics of the first build, and the output of the first run.
	Stderr io.Writer
	// Progress hears of each step, one call at a time.
	Progress func(step string)
}

// A Result is the report on the unchanged program, with the outcome of each suggestion's trial.
type Result struct {
	*result.Report
	Try Summary `json:"try"`
}

// A Summary tells of the trials as a whole.
type Summary struct {
	// Best is the least set of changes that has the largest measured gain, if anything gains. It is
	// among its hotspot's suggestions too.
	Best *result.Suggestion `json:"best,omitempty"`
	// Seconds is the baseline's time for one run, by Clock.
	Seconds float64 `json:"baseline_seconds"`
	Clock   Clock   `json:"clock"`
	// OutputStable is false if two runs of the baseline gave different output.
	OutputStable bool `json:"output_stable"`
	// Trials counts the builds that were tested, and Left those that the budget had no room for.
	Trials int `json:"trials"`
	Left   int `json:"left"`
	// Elapsed is the part of the budget that was used, in seconds.
	Elapsed float64 `json:"elapsed_seconds"`
}

func (o *Options) settle() (err error) {
	switch {
	case (o.Recipe == nil) == (o.Build == ""):
		return errors.New("give either the sources to compile or a build command")
	case o.Build != "" && len(o.Args) == 0:
		return errors.New("name the program to run after --, as in: whyopt try --build make -- ./app")
	case o.Budget < 0 || o.Timeout < 0 || o.Top < 0 || o.Jobs < 0:
		return errors.New("the budget, the time-out and the numbers of hotspots and jobs cannot be negative")
	case o.Tolerance < 0 || o.Tolerance >= 1 || math.IsNaN(o.Tolerance):
		return fmt.Errorf("the tolerance is a relative difference from 0 to below 1, such as 1e-6, not %g", o.Tolerance)
	case o.Clock != "" && o.Clock != Auto && o.Clock != CPU && o.Clock != Wall:
		return fmt.Errorf("unknown clock %q: use auto, cpu or wall", o.Clock)
	}
	o.Budget, o.Top, o.Jobs, o.Clock = cmp.Or(o.Budget, DefaultBudget), cmp.Or(o.Top, DefaultTop), cmp.Or(o.Jobs, runtime.NumCPU()), cmp.Or(o.Clock, Auto)
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	if o.Stderr == nil {
		o.Stderr = io.Discard
	}
	if o.Dir, err = realPath(o.Dir); err == nil && o.Root != "" {
		o.Root, err = realPath(o.Root)
	}
	return err
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Run makes the trials. The running program must be whyopt, which builds call back. If ctx ends
// after the baseline has been studied, the result holds what was learnt until then.
func Run(ctx context.Context, options Options) (_ *Result, err error) {
	if err := options.settle(); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "whyopt-try-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	w := &workshop{Options: options, programs: map[*candidate]*program{}, aims: map[*remedy.Change]aim{}}
	if w.scratch, err = realPath(scratch); err != nil {
		return nil, err
	}
	if err := w.setUp(ctx); err != nil {
		return nil, err
	}
	start := time.Now()
	budgeted, cancel := context.WithTimeout(ctx, w.Budget)
	defer cancel()
	w.ctx = budgeted
	session, r, err := w.studyBaseline(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	s := &search{lab: w, baseline: w.baseline, width: min(max(w.Jobs, 3), 6), running: w.usual.wall}
	seats := w.plan(s, session, r)
	winner := s.run()
	if w.err != nil {
		return nil, w.err
	}
	result := w.conclude(s, r, seats, winner)
	result.Try.Elapsed = time.Since(start).Seconds()
	return result, nil
}
