// Package compare runs two builds of a program in turns, and tells whether their output is the
// same, which is faster, in which functions, and by which of the optimizer's decisions.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/fix/timing"
)

// Schema names the JSON form of a Result.
const Schema = "whyopt.compare/1"

// DefaultBudget is that of Options.
const DefaultBudget = time.Minute

// Options name two programs, and the arguments for both.
type Options struct {
	runner.Options
	Old, New string
	Args     []string
	Budget   time.Duration
	// Top is the most functions to list, or 0 for all.
	Top int
	// Inputs say how the programs' remarks and sources are read.
	Inputs   report.Inputs
	Progress func(step string)
}

// A Result compares the new program with the old.
type Result struct {
	Schema string         `json:"schema"`
	Old    string         `json:"old"`
	New    string         `json:"new"`
	Result timing.Outcome `json:"result"`
	// Speedup is the old time over the new, or zero if there were too few Runs, which counts pairs.
	Speedup  float64    `json:"speedup"`
	Interval [2]float64 `json:"interval"`
	Runs     int        `json:"runs"`
	// Budget is the one that would decide an inconclusive result, in seconds.
	Budget timing.Budget `json:"budget_seconds,omitempty"`
	Clock  runner.Clock  `json:"clock"`
	// Figures says what is compared, if the programs time themselves.
	Figures string `json:"figures,omitempty"`
	// OldSeconds and NewSeconds are a run's CPU time, for equal work.
	OldSeconds float64 `json:"old_seconds"`
	NewSeconds float64 `json:"new_seconds"`
	// OutputSame is false also if the old program's output varies. Difference says what differs.
	OutputSame   bool   `json:"output_same"`
	OutputStable bool   `json:"output_stable"`
	Difference   string `json:"difference,omitempty"`
	// Functions have a hundredth of the time on either side, the largest change first.
	Functions        []Function `json:"functions"`
	OmittedFunctions int        `json:"omitted_functions"`
	// OmittedDecisions counts those that changed where the time did not.
	OmittedDecisions int      `json:"omitted_decisions"`
	Warnings         []string `json:"warnings,omitempty"`
}

// A side is one of the two programs, with what its runs have shown.
type side struct {
	*runner.Program
	// path is the program's real one.
	path string
	cpu  []float64
	heat heat
}

type comparison struct {
	*runner.Runner
	options  Options
	old, new side
	output   runner.Difference
	// start is when the budget began, and pair how long a pair of runs takes.
	start time.Time
	pair  time.Duration
}

// Run compares the programs. The running program must be whyopt. If ctx ends while they are timed,
// the result holds what was learnt until then.
func Run(ctx context.Context, options Options) (_ *Result, err error) {
	if options.Budget < 0 || options.Top < 0 {
		return nil, errors.New("the budget and the number of functions cannot be negative")
	}
	options.Budget = cmp.Or(options.Budget, DefaultBudget)
	c := &comparison{options: options, start: time.Now()}
	if c.Runner, err = runner.New(options.Options); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	if err := c.setUp(ctx); err != nil {
		return nil, err
	}
	budgeted, cancel := context.WithDeadline(ctx, c.start.Add(options.Budget))
	defer cancel()
	if err := c.study(budgeted); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the budget of %v ended before both programs had run: raise --budget, or give them less work", options.Budget)
	} else if err != nil {
		return nil, err
	}
	options.Progress("timing")
	speed, err := c.duel(budgeted)
	if err != nil && budgeted.Err() == nil {
		return nil, err
	}
	return c.conclude(speed), nil
}

// find returns the absolute path of a program: a file, or else one on PATH.
func (c *comparison) find(name string) (string, error) {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(c.Dir, name)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && !strings.Contains(name, "/"):
		if path, missing := exec.LookPath(name); missing == nil {
			return filepath.Abs(path)
		}
		fallthrough
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	case !info.Mode().IsRegular() || unix.Access(path, unix.X_OK) != nil:
		return "", fmt.Errorf("%s is no program that can be run; whyopt diff compares objects and remarks", name)
	}
	return path, nil
}

func (c *comparison) setUp(ctx context.Context) error {
	old, err := c.find(c.options.Old)
	if err != nil {
		return err
	}
	new, err := c.find(c.options.New)
	if err != nil {
		return err
	}
	first, err := c.First(ctx, "", c.options.Args...)
	if err != nil {
		return err
	}
	for s, path := range map[*side]string{&c.old: old, &c.new: new} {
		s.Program = &runner.Program{View: first.View, Home: first.Home, Command: slices.Concat([]string{path}, c.options.Args), Alias: path}
		if s.path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	return nil
}

// study checks both outputs, and samples both programs until that tells functions apart by a few percent.
func (c *comparison) study(ctx context.Context) error {
	const enoughSamples, mostRuns = 3000, 10
	c.options.Progress("sampling")
	sampled := runner.Manner{Sampled: true}
	old, second, err := c.Study(ctx, c.old.Program, sampled)
	if err != nil {
		return fmt.Errorf("%s: %w", c.options.Old, err)
	}
	// However slow the new one is, that is a result.
	c.Timeout = c.options.Timeout
	for run := 1; ; run++ {
		new, err := c.run(ctx, &c.new, sampled)
		if err != nil {
			return err
		}
		if run == 1 {
			c.Show(new)
			c.pair = second.Took + new.Took
		}
		c.old.heat.add(old, &c.old, c.Runner)
		c.new.heat.add(new, &c.new, c.Runner)
		if min(c.old.heat.total, c.new.heat.total) >= enoughSamples || run == cmp.Or(min(c.MostPairs, mostRuns), mostRuns) || time.Since(c.start)+c.pair > c.options.Budget/8 {
			return nil
		}
		if old, err = c.run(ctx, &c.old, sampled); err != nil {
			return err
		}
	}
}

func (c *comparison) run(ctx context.Context, s *side, how runner.Manner) (*runner.Run, error) {
	r, err := c.Run(ctx, s.Program, how)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", filepath.Base(s.Command[0]), err)
	case s == &c.old:
		c.CheckReference(r)
	default:
		c.output = c.output.Worse(c.Difference(r, true))
	}
	return r, nil
}

func (c *comparison) duel(ctx context.Context) (timing.Estimate, error) {
	return timing.Duel{
		Time: func(rival bool) (float64, error) {
			s := map[bool]*side{false: &c.old, true: &c.new}[rival]
			r, err := c.run(ctx, s, runner.Manner{})
			if err != nil {
				return 0, err
			}
			s.cpu, c.pair = append(s.cpu, max(r.CPU, time.Microsecond).Seconds()), (7*c.pair+2*r.Took)/8
			return c.Cost(r), nil
		},
		// A program that fails has not done the work, so its time says nothing.
		HasRoom: func() bool {
			return c.output.Likeness < runner.Failed && (c.MostPairs == 0 || len(c.new.cpu) < c.MostPairs) && time.Since(c.start)+c.pair < c.options.Budget
		},
	}.Run()
}

func (c *comparison) conclude(speed timing.Estimate) *Result {
	if c.output.Likeness >= runner.Failed {
		speed = timing.Estimate{}
	}
	r := &Result{
		Schema: Schema, Old: c.options.Old, New: c.options.New, Result: speed.Outcome(),
		Speedup: speed.Speedup, Interval: [2]float64{speed.Low, speed.High}, Runs: speed.Pairs, Clock: c.Clock, Figures: c.Figures(),
		OutputSame: c.output.Likeness <= runner.Tolerated && !c.Unstable, OutputStable: !c.Unstable, Functions: []Function{}, Warnings: c.Warnings,
	}
	if c.output.Likeness > runner.Tolerated {
		r.Difference = c.output.Explain()
	}
	if r.Result == timing.Inconclusive && c.output.Likeness < runner.Failed {
		r.Budget = timing.BudgetFor(time.Since(c.start) + c.pair*time.Duration(max(speed.PairsToDecide(speed)-speed.Pairs, 1)))
	}
	if !speed.IsTimed() {
		return r
	}
	work := speed
	if c.Clock == runner.Wall {
		ratios := make([]float64, speed.Pairs)
		for i := range ratios {
			ratios[i] = c.old.cpu[i] / c.new.cpu[i]
		}
		work = timing.EstimateOf(ratios)
	}
	r.OldSeconds = slices.Sorted(slices.Values(c.old.cpu))[len(c.old.cpu)/2]
	r.NewSeconds = r.OldSeconds / work.Speedup
	c.listFunctions(r, work)
	c.explain(r)
	return r
}

// IsSlowerBy reports whether the new program is slower, and takes at least so many percent more time.
func (r *Result) IsSlowerBy(percent float64) bool {
	return r.Result == timing.Slower && 1/r.Speedup >= 1+percent/100
}

// Summary returns the result as a sentence, which every view starts with.
func (r *Result) Summary() string {
	figure := fmt.Sprintf("%.2fx (%.2f to %.2f, %d pairs of runs)", r.Speedup, r.Interval[0], r.Interval[1], r.Runs)
	switch {
	case r.Result == timing.Faster:
		return "faster: " + figure
	case r.Result == timing.Slower:
		return fmt.Sprintf("slower: it takes %.0f%% more time, a speed of %s", 100*(1/r.Speedup-1), figure)
	case r.Result == timing.Same:
		return "same speed: " + figure
	case r.Budget == 0:
		return "inconclusive: it was not timed, since it does not end as the old one does"
	case r.Runs == 0:
		return fmt.Sprintf("inconclusive: there was no time for %d pairs of runs; --budget %v should decide it", timing.LeastPairs, r.Budget)
	}
	return fmt.Sprintf("inconclusive: between %.2fx and %.2fx after %d pairs of runs; --budget %v should decide it", r.Interval[0], r.Interval[1], r.Runs, r.Budget)
}
