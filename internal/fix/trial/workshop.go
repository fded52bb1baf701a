package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/fix/patch"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/profile"
)

// A workshop is the lab that builds and runs real programs.
type workshop struct {
	*runner.Runner
	options Options
	// ctx ends with the budget, which began at start.
	ctx   context.Context
	start time.Time
	// root is the folder of a project with a build of its own, or "".
	root    string
	planner *remedy.Planner
	tuner   *remedy.Tuner
	// ideas are the user's changes, and patches those of them that are, by key.
	ideas   []*remedy.Change
	patches map[string]*patch.Patch

	baseline *candidate
	base     *runner.Program
	usual    *runner.Run
	sampled  *profile.Profile
	// focused has the setting under which a build records remarks only for the code that was sampled.
	focused []string
	// binaries name those of the baseline that ran, the busiest first.
	binaries []string
	// err is the first failure that is no fault of a candidate. It ends all work.
	err error

	mu       sync.Mutex
	programs map[*candidate]*runner.Program
	aims     map[*remedy.Change]aim
	orders   map[string]*order
	costs    costs
	// tops are those of all the views so far.
	tops []string
}

// An aim is what a change is meant to undo.
type aim struct {
	spot remedy.Spot
	standing
	// needsBehaviour is set if only a deep profile would show that it still holds.
	needsBehaviour bool
}

func (w *workshop) isUnstable() bool { return w.Unstable }

func (w *workshop) left() time.Duration {
	deadline, _ := w.ctx.Deadline()
	if w.ctx.Err() != nil || w.err != nil {
		return 0
	}
	return time.Until(deadline)
}

func (w *workshop) applies(changes []*remedy.Change) bool { return w.order(changes).err == nil }

func (w *workshop) fail(err error) {
	if err != nil && w.ctx.Err() == nil {
		w.err = cmp.Or(w.err, err)
	}
}

func (w *workshop) examine(batch []*candidate) {
	if w.left() <= 0 {
		return
	}
	var group errgroup.Group
	group.SetLimit(w.options.Jobs)
	for _, c := range batch {
		o := w.order(c.changes)
		w.options.Progress("trying: " + brief(o.suggestion.Message))
		group.Go(func() error { return w.examineOne(c, o) })
	}
	w.fail(group.Wait())
}

func (w *workshop) examineOne(c *candidate, o *order) (err error) {
	w.mu.Lock()
	target, isAimed := w.aims[c.changes[len(c.changes)-1]]
	w.mu.Unlock()
	// A combination is of changes that have each had their effect.
	isAimed = isAimed && !c.combined
	p := &runner.Program{View: w.base.View, Command: w.base.Command, Dir: w.base.Dir, Env: o.runEnv}
	if p.Home, err = w.NewHome(); err != nil {
		return err
	}
	if o.builds() {
		start := time.Now()
		err = w.build(p, o, isAimed)
		c.built = time.Since(start)
	}
	if err == nil {
		c.code, err = w.fingerprint(p)
	}
	if broken, is := errors.AsType[*brokenError](err); is {
		c.broken = broken.diagnostic
	} else if untested, is := errors.AsType[*untestedError](err); is {
		c.untested = untested.reason
	} else if errors.Is(err, errSameHotCode) || err == nil && c.code == w.baseline.code {
		c.sameCode = true
	} else if err != nil {
		return err
	} else {
		return w.exercise(c, p, o, target, isAimed)
	}
	c.examined = w.ctx.Err() == nil
	return mirror.Remove(p.Home)
}

// exercise gives a candidate that has been built its first run.
func (w *workshop) exercise(c *candidate, p *runner.Program, o *order, target aim, isAimed bool) error {
	w.mu.Lock()
	w.programs[c] = p
	w.mu.Unlock()
	r, err := w.check(c, p, runner.Manner{Sampled: isAimed, Deep: target.needsBehaviour})
	if err != nil {
		return err
	}
	if c.examined, c.flipped = true, true; !isAimed || !c.isSound(w.Unstable) {
		return nil
	}
	return w.inspect(c, p, r, o.draft, target)
}

// check runs a candidate, and notes how its output differs. There is no run if it did not end well.
func (w *workshop) check(c *candidate, p *runner.Program, how runner.Manner) (*runner.Run, error) {
	r, err := w.Run(w.ctx, p, how)
	if errors.Is(err, runner.ErrTimedOut) || errors.Is(err, runner.ErrTooMuch) {
		c.output = runner.Difference{Likeness: runner.Unfinished, Where: err.Error()}
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c.output = c.output.Worse(w.Difference(r, c.rounds()))
	return r, nil
}

// inspectedHotspots is how many of a program's hotspots are searched for one, or for evidence.
const inspectedHotspots = 40

// inspect reports on a candidate, to see whether its finding is gone and what stands in the way next.
func (w *workshop) inspect(c *candidate, p *runner.Program, r *runner.Run, draft *rewrite.Draft, target aim) error {
	session, err := w.open(p, r.Profile)
	if err != nil {
		return err
	}
	defer session.Close()
	after, err := session.Report(report.Query{Top: inspectedHotspots})
	if err != nil {
		return err
	}
	o := origin(draft.Origin)
	h := o.successor(target.standing, after.Hotspots)
	if !c.changes[len(c.changes)-1].Blind {
		c.flipped = o.flips(target.standing, h)
	}
	if h == nil || h.Share < leastShare {
		return nil
	}
	spot := target.spot.After(draft, h)
	reveal := func(change *remedy.Change, facts []string) {
		const mostRevealed = 3
		// The first spot is the one that the baseline's binary has, and in the same file.
		if change = w.tuner.Fit(change, &target.spot); change == nil || len(c.revealed) == mostRevealed || hasKey(c.changes, change.Key) || hasKey(c.revealed, change.Key) {
			return
		}
		if w.applies(append(slices.Clone(c.changes), change)) {
			c.revealed = append(c.revealed, change)
			w.aim(change, aim{spot: spot, standing: o.standing(h, facts), needsBehaviour: target.needsBehaviour})
		}
	}
	if len(h.Findings) > 0 && !h.Findings[0].Minor {
		f := &h.Findings[0]
		for _, s := range f.Suggestions {
			if change, err := spot.Change(f, &s); err == nil {
				reveal(change, o.facts(f, s))
			}
		}
	}
	for _, hunch := range spot.Hunches() {
		if hunch.Answers && hunch.Promise >= longShot {
			reveal(hunch.Change, nil)
		}
	}
	return nil
}

// aim notes what a change is for. One that is for the whole program is not held to any finding.
func (w *workshop) aim(change *remedy.Change, target aim) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; change != nil && !change.Trains && change.Group != remedy.LinkTime; change = change.Fallback {
		w.aims[change] = target
	}
}

func (w *workshop) time(c *candidate) (float64, bool) {
	if w.left() <= 0 {
		return 0, false
	}
	var r *runner.Run
	var err error
	if c != w.baseline {
		r, err = w.check(c, w.programs[c], runner.Manner{})
	} else if r, err = w.Run(w.ctx, w.base, runner.Manner{}); err == nil {
		w.CheckReference(r)
	}
	if w.fail(err); err != nil || c != w.baseline && !c.isWorthTiming(w.Unstable) {
		return 0, false
	}
	return w.Cost(r), true
}

func (w *workshop) settled(c *candidate) {
	s := w.suggestion(c)
	if s.Trial == nil {
		return
	}
	outcome := s.Label()
	if s.Trial.Runs > 0 {
		outcome += fmt.Sprintf(" (%.2fx)", s.Trial.Speedup)
	}
	w.options.Progress(outcome + ": " + brief(s.Message))
	// A project's copies are large, and one that is unsound is never run again.
	if p := w.programs[c]; p != nil && !c.isWorthTiming(w.Unstable) {
		w.fail(mirror.Remove(p.Home))
	}
}

// suggestion returns a candidate, which is known to apply, as the report shows it.
func (w *workshop) suggestion(c *candidate) result.Suggestion {
	s := w.order(c.changes).suggestion
	s.Status, s.Trial = c.judge(w.Unstable)
	return s
}

// brief cuts a message to fit a line of progress.
func brief(message string) string {
	const width = 100
	if runes := []rune(message); len(runes) > width {
		return string(runes[:width]) + "…"
	}
	return message
}
