package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"
)

// Study runs the program that others are to be compared with twice, the first time in a manner. It
// refuses one that cannot serve, and settles the clock and the time-out.
func (r *Runner) Study(ctx context.Context, p *Program, how Manner) (first, second *Run, err error) {
	if first, err = r.Run(ctx, p, how); err == nil {
		r.Show(first)
		if err = r.takeAsReference(first); err == nil {
			second, err = r.Run(ctx, p, Manner{})
		}
	}
	if errors.Is(err, ErrTimedOut) {
		return nil, nil, fmt.Errorf("%w, for the baseline: raise --timeout", err)
	} else if err != nil {
		return nil, nil, err
	}
	r.CheckReference(second)
	if r.Clock == Auto {
		const parallel = 1.2
		r.Clock = CPU
		if first.CPU.Seconds() > parallel*first.Wall.Seconds() || second.CPU.Seconds() > parallel*second.Wall.Seconds() {
			r.Clock = Wall
		}
	}
	if r.Timeout == 0 {
		r.Timeout = (10*max(first.Wall, second.Wall) + 5*time.Second).Round(time.Second)
	}
	return first, second, nil
}

func (r *Runner) takeAsReference(run *Run) error {
	if run.Status > 128 {
		return fmt.Errorf("the program crashes as it is, with status %d: mend that first", run.Status)
	}
	if at := slices.IndexFunc(run.Streams, func(s Stream) bool { return s.Missing }); at >= 0 {
		return fmt.Errorf("--output %s: the program writes no such file", run.Streams[at].Name)
	}
	if run.Status != 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the program exits with status %d, so each trial must too", run.Status))
	}
	r.reference = run.Output
	if err := r.findHarness(run); err != nil {
		return err
	}
	isCompared := func(s Stream) bool { return (&lineReader{rest: s.Content, ignore: r.Ignore}).next() != nil }
	switch {
	case slices.ContainsFunc(run.Streams, isCompared):
	case r.harness != nil:
		r.Warnings = append(r.Warnings, "the program prints nothing but timings, so only its exit status is compared")
	default:
		r.Warnings = append(r.Warnings, "the program prints nothing, so only its exit status is compared: name the files that it writes with --output")
	}
	return nil
}

// findHarness learns whether the program times itself. The lines about that are then not compared.
func (r *Runner) findHarness(run *Run) error {
	candidates := harnesses
	if r.Metric != nil {
		candidates = []*harness{patterned(r.Metric, r.IsRate)}
	}
	for _, h := range candidates {
		figures := h.read(run)
		if len(figures) == 0 {
			continue
		}
		if r.harness = h; r.Ignore == nil {
			r.Ignore = h.varies()
		} else {
			r.Ignore = regexp.MustCompile("(?:" + r.Ignore.String() + ")|(?:" + h.varies().String() + ")")
		}
		if r.Clock == Auto || r.Clock == Own {
			r.Clock, r.names = Own, namesOf(figures)
		}
		return nil
	}
	switch {
	case r.Metric != nil:
		return fmt.Errorf("no line that the program prints has a number above zero where %q has its group: --show-output shows them", r.Metric)
	case r.Clock == Own:
		return errors.New("--clock own: the program prints no figures of a benchmark library that is known; give a pattern with --metric or --rate")
	}
	return nil
}

// CheckReference notes if another run of the reference differs from its first. Threads may sum in
// any order, so its numbers get the tolerance.
func (r *Runner) CheckReference(run *Run) {
	if d := r.Difference(run, true); d.Likeness > Tolerated && !r.Unstable {
		r.Unstable = true
		r.Warnings = append(r.Warnings, "the program's output differs between two runs of the baseline ("+d.Where+
			"), so no other output can be checked against it: make it repeatable, or leave out the lines that vary with --ignore REGEXP. "+
			"If the line is its own timing, --metric REGEXP uses that")
	}
}

// Difference compares a run's output with the reference's. rounds is as in a Comparison.
func (r *Runner) Difference(run *Run, rounds bool) Difference {
	d := Comparison{r.Tolerance, r.Ignore, rounds}.Of(r.reference, run.Output)
	if r.Clock == Own {
		if names := namesOf(r.harness.read(run)); !slices.Equal(names, r.names) {
			d = d.Worse(Difference{Likeness: Failed, Where: fmt.Sprintf("its figures are for %q, not %q", names, r.names)})
		}
	}
	return d
}

// Cost returns what a run cost by the clock, which is above zero. A program's own is the geometric
// mean of its figures, and is in seconds if they have a unit of time.
func (r *Runner) Cost(run *Run) float64 {
	switch r.Clock {
	case Wall:
		return max(run.Wall, time.Microsecond).Seconds()
	case Own:
		figures, sum := r.harness.read(run), 0.0
		for _, f := range figures {
			sum += math.Log(f.cost) / float64(len(figures))
		}
		return math.Exp(sum)
	}
	return max(run.CPU, time.Microsecond).Seconds()
}

// Figures describes the program's own figures, if they are the clock.
func (r *Runner) Figures() string {
	switch {
	case r.Clock != Own:
		return ""
	case len(r.names) == 1:
		return "the figure of " + r.harness.name
	}
	return fmt.Sprintf("the geometric mean of %d figures of %s", len(r.names), r.harness.name)
}
