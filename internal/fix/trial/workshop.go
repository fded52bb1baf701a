package trial

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// A workshop is the lab that builds and runs real programs.
type workshop struct {
	Options
	// ctx ends with the budget.
	ctx     context.Context
	scratch string
	// There is a project to copy for each build, or else one place in which all builds run.
	project *mirror.Project
	place   *mirror.Tree
	planner *remedy.Planner
	builds  atomic.Int32
	running sync.Mutex

	baseline  *candidate
	reference output
	usual     *run
	// binaries are those of the baseline that ran, from its home.
	binaries []string
	unstable bool
	warnings []string
	// err is the first failure that is no fault of a candidate. It ends all work.
	err error

	mu       sync.Mutex
	programs map[*candidate]*program
	aims     map[*remedy.Change]aim
}

// An aim is the verdict that a change is meant to flip.
type aim struct {
	spot remedy.Spot
	verdict
}

func (w *workshop) isUnstable() bool { return w.unstable }

func (w *workshop) left() time.Duration {
	deadline, _ := w.ctx.Deadline()
	if w.ctx.Err() != nil || w.err != nil {
		return 0
	}
	return time.Until(deadline)
}

func (w *workshop) applies(changes []*remedy.Change) bool {
	draft, _, err := w.planner.Apply(changes, w.Dir)
	if err != nil {
		return false
	}
	for path := range draft.Files() {
		if w.project != nil && !mirror.Holds(w.project.Root, path) {
			return false
		}
	}
	return true
}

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
	group.SetLimit(w.Jobs)
	for _, c := range batch {
		draft, whole, err := w.planner.Apply(c.changes, w.Dir)
		w.Progress("trying: " + brief(whole.Message))
		group.Go(func() error {
			if err != nil {
				return err
			}
			return w.examineOne(c, draft, whole.Flags)
		})
	}
	w.fail(group.Wait())
}

func (w *workshop) examineOne(c *candidate, draft *rewrite.Draft, flags []string) error {
	var log bytes.Buffer
	p, err := w.build(w.ctx, flags, draft.Files(), &lockedWriter{Writer: &log})
	if _, failed := errors.AsType[*toolchain.BuildError](err); failed && w.ctx.Err() == nil {
		c.examined, c.broken = true, p.firstError(log.Bytes(), err)
		return os.RemoveAll(p.home)
	} else if err != nil {
		return err
	}
	w.mu.Lock()
	w.programs[c] = p
	target, isAimed := w.aims[c.changes[len(c.changes)-1]]
	w.mu.Unlock()
	if c.code, err = p.fingerprint(w.binaries); err != nil {
		return err
	}
	// A combination is of changes that have each flipped their verdict.
	isAimed = isAimed && !c.combined
	c.sameCode = c.code == w.baseline.code
	if c.flipped = !c.sameCode; c.sameCode && !isAimed {
		c.examined = true
		return nil
	}
	r, err := w.check(c, p, manner{sampled: isAimed})
	if err != nil {
		return err
	}
	if c.examined = true; !isAimed || !c.isSound(w.unstable) {
		return nil
	}
	return w.inspect(c, p, r, draft, target)
}

// check runs a candidate, and notes how its output differs. There is no run if it did not end well.
func (w *workshop) check(c *candidate, p *program, how manner) (*run, error) {
	r, err := w.run(p, how)
	if errors.Is(err, errTimedOut) || errors.Is(err, errTooMuch) {
		c.output = difference{likeness: unfinished, where: err.Error()}
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	rounds := slices.ContainsFunc(c.changes, func(change *remedy.Change) bool { return change.Rounds })
	c.output = c.output.worse(comparison{w.Tolerance, w.Ignore, rounds}.outputs(w.reference, r.output))
	return r, nil
}

// inspectedHotspots is how many of a candidate's hotspots are searched for the one that it aims at.
const inspectedHotspots = 40

// inspect reports on a candidate, to see whether its verdict flips and what stands in the way next.
func (w *workshop) inspect(c *candidate, p *program, r *run, draft *rewrite.Draft, target aim) error {
	session, err := w.open(p, r.profile)
	if err != nil {
		return err
	}
	defer session.Close()
	after, err := session.Report(report.Query{Top: inspectedHotspots})
	if err != nil {
		return err
	}
	o := origin(draft.Origin)
	h := o.successor(target.verdict, after.Hotspots)
	if !c.changes[len(c.changes)-1].Blind {
		c.flipped = o.flips(target.verdict, h)
	}
	if h == nil || h.Share < leastShare {
		return nil
	}
	spot := target.spot.After(draft, h)
	reveal := func(change *remedy.Change, facts []string) {
		const mostRevealed = 3
		if len(c.revealed) < mostRevealed && !hasKey(c.changes, change.Key) && !hasKey(c.revealed, change.Key) && w.applies(append(slices.Clone(c.changes), change)) {
			c.revealed = append(c.revealed, change)
			w.aim(change, aim{spot, o.verdict(h, facts)})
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

func (w *workshop) aim(change *remedy.Change, target aim) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; change != nil; change = change.Fallback {
		w.aims[change] = target
	}
}

func (w *workshop) time(c *candidate) (time.Duration, bool) {
	if w.left() <= 0 {
		return 0, false
	}
	var r *run
	var err error
	if c != w.baseline {
		r, err = w.check(c, w.programs[c], manner{})
	} else if r, err = w.run(w.programs[c], manner{}); err == nil {
		w.checkBaseline(r)
	}
	if w.fail(err); err != nil || c != w.baseline && !c.isWorthTiming(w.unstable) {
		return 0, false
	}
	return w.spent(r), true
}

func (w *workshop) spent(r *run) time.Duration {
	if w.Clock == Wall {
		return r.wall
	}
	return r.cpu
}

func (w *workshop) settled(c *candidate) {
	s := w.suggestion(c)
	outcome := string(s.Status)
	if s.Trial.Runs > 0 {
		outcome += fmt.Sprintf(" %.2fx", s.Trial.Speedup)
	}
	w.Progress(outcome + ": " + brief(s.Message))
	// A project's copies are large, and one that is unsound is never run again.
	if p := w.programs[c]; p != nil && !c.isWorthTiming(w.unstable) {
		w.fail(os.RemoveAll(p.home))
	}
}

// suggestion returns a candidate, which is known to apply, as the report shows it.
func (w *workshop) suggestion(c *candidate) result.Suggestion {
	_, s, _ := w.planner.Apply(c.changes, w.Dir)
	s.Status, s.Trial = c.judge(w.unstable)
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
