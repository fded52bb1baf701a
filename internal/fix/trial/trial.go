// Package trial tests a report's suggestions, and the user's own: it applies each in a view of the
// user's files, recompiles, compares the output and times the result. The user's files are only read.
package trial

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/fix/timing"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// The defaults of Options.
const (
	DefaultBudget = 2 * time.Minute
	DefaultTop    = 5
)

// Options say what to try. One of Recipe and Build is set; zero values are defaults.
type Options struct {
	// Stderr also gets the diagnostics of a first build that fails.
	runner.Options
	// Recipe builds the program, and Args are then the program's own.
	Recipe *toolchain.Recipe
	// Build is a shell command that builds a project, and Args are then the command to run.
	Build string
	Args  []string
	// Root is the folder that Build needs, which holds Dir.
	Root string
	// Train, if it is not nil, has the program's arguments for the run that PGO learns from.
	Train []string
	// Ideas are the user's own. If there are any, whyopt's are tried only with AlsoSuggested.
	Ideas         []Idea
	AlsoSuggested bool
	// Budget limits the whole.
	Budget time.Duration
	// Top is the number of hotspots to work on, and Jobs that of builds at a time.
	Top, Jobs int
	Catalog   *catalog.Catalog
	// SaveIn, if set, is a folder that gets the baseline's binary and profile, and the winner's binary.
	SaveIn string
	// Progress hears of each step, one call at a time.
	Progress func(step string)
}

// An Idea is flags, or else a unified diff with a name to call it by.
type Idea struct {
	Flags []string
	Name  string
	Patch []byte
}

// A Result is the report on the unchanged program, with the outcome of each suggestion's trial.
type Result struct {
	*result.Report
	Try Summary `json:"try"`
	// Binary and BestBinary are the files that were saved, if any.
	Binary, BestBinary string `json:"-"`
}

// A Summary tells of the trials as a whole.
type Summary struct {
	// Best is the simplest set of changes that has the largest measured gain, if anything gains. It
	// is among its hotspot's suggestions too.
	Best *result.Suggestion `json:"best,omitempty"`
	// Ideas are the outcomes of the user's own, in their order.
	Ideas []result.Suggestion `json:"ideas,omitempty"`
	// Seconds is the baseline's time for one run, by Clock, or its CPU time if it times itself.
	// Figures then says what is compared.
	Seconds float64      `json:"baseline_seconds"`
	Clock   runner.Clock `json:"clock"`
	Figures string       `json:"figures,omitempty"`
	// BuildSeconds is what the first build took.
	BuildSeconds float64          `json:"build_seconds"`
	Isolation    mirror.Isolation `json:"isolation"`
	// OutputStable is false if two runs of the baseline gave different output.
	OutputStable bool `json:"output_stable"`
	// Trials counts the changes that were tested, and Left those that the budget had no room for.
	Trials int `json:"trials"`
	Left   int `json:"left"`
	// Inconclusive and Errors count the trials with that result.
	Inconclusive int `json:"inconclusive"`
	Errors       int `json:"errors"`
	// Needed is a guess at the budget that has room for what is left and decides all, in seconds.
	Needed timing.Budget `json:"budget_seconds,omitempty"`
	// Elapsed is the part of the budget that was used, in seconds.
	Elapsed float64 `json:"elapsed_seconds"`
}

func (o *Options) settle() error {
	switch {
	case (o.Recipe == nil) == (o.Build == ""):
		return errors.New("give either the sources to compile or a build command")
	case o.Build != "" && len(o.Args) == 0:
		return errors.New("name the program to run after --, as in: whyopt try --build make -- ./app")
	case o.Budget < 0 || o.Top < 0 || o.Jobs < 0:
		return errors.New("the budget and the numbers of hotspots and jobs cannot be negative")
	}
	o.Budget, o.Top, o.Jobs = cmp.Or(o.Budget, DefaultBudget), cmp.Or(o.Top, DefaultTop), cmp.Or(o.Jobs, runtime.NumCPU())
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	return nil
}

// Run makes the trials. The running program must be whyopt, which builds call back. If ctx ends
// after the baseline has been studied, the result holds what was learnt until then.
func Run(ctx context.Context, options Options) (_ *Result, err error) {
	if err := options.settle(); err != nil {
		return nil, err
	}
	w := &workshop{options: options, programs: map[*candidate]*runner.Program{}, aims: map[*remedy.Change]aim{}, orders: map[string]*order{}}
	if w.Runner, err = runner.New(options.Options); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if err := errors.Join(w.readIdeas(), w.setUp(ctx)); err != nil {
		return nil, err
	}
	units, err := w.buildBaseline(ctx)
	if err != nil {
		return nil, err
	}
	budgeted, cancel := context.WithDeadline(ctx, w.start.Add(options.Budget))
	defer cancel()
	w.ctx = budgeted
	session, r, err := w.studyBaseline(units)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	s := &search{lab: w, baseline: w.baseline, width: min(options.Jobs, 6), running: w.usual.Took, mostPairs: w.MostPairs}
	seats, err := w.plan(s, session, r)
	if err != nil {
		return nil, err
	}
	w.announce(s)
	winner := s.run()
	if w.err != nil {
		return nil, w.err
	}
	result := w.conclude(s, r, seats, winner)
	return result, w.save(result, winner)
}
