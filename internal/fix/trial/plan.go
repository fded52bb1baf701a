package trial

import (
	"cmp"
	"fmt"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/timing"
)

// A seat is where in the report a candidate's outcome goes.
type seat struct {
	// finding is tuning for a change that no finding asks for, and suggestion is added for one that
	// its finding does not list.
	hotspot, finding, suggestion int
}

const tuning, added = -1, -1

// An agenda gathers the candidates for a report.
type agenda struct {
	*workshop
	search *search
	seats  map[*candidate][]seat
	// byEffect finds a change by what it comes to: a call and its callee's definition lead to one patch.
	byEffect map[string]*remedy.Change
}

// plan proposes the candidates for a report, and returns their seats.
func (w *workshop) plan(s *search, session *report.Session, r *result.Report) (map[*candidate][]seat, error) {
	a := agenda{w, s, map[*candidate][]seat{}, map[string]*remedy.Change{}}
	for i, idea := range w.ideas {
		w.ideas[i] = w.tuner.Fit(idea, nil)
		if err := w.order(w.ideas[i : i+1]).err; err != nil {
			return nil, err
		}
		// They come before any of whyopt's.
		const ideaPromise = 100
		a.seats[s.propose(candidate{changes: w.ideas[i : i+1 : i+1], promise: ideaPromise})] = []seat{{0, tuning, added}}
	}
	// A patch may pay only with a flag that is given beside it.
	if len(w.patches) > 0 && len(w.patches) < len(w.ideas) && w.applies(w.ideas) {
		s.propose(candidate{changes: w.ideas, promise: 1, parent: s.all[0]})
	}
	if len(w.ideas) > 0 && !w.options.AlsoSuggested {
		return a.seats, nil
	}
	for i := range r.Hotspots {
		a.addHotspot(i, &r.Hotspots[i])
	}
	wider, err := session.Report(report.Query{Top: inspectedHotspots})
	if err != nil {
		return nil, err
	}
	for _, hunch := range w.tuner.Levers(wider.Hotspots) {
		a.offer(hunch.Change, hunch.Promise, seat{0, tuning, added}, nil)
	}
	return a.seats, nil
}

func (a agenda) addHotspot(i int, h *result.Hotspot) {
	o := origin(unchanged)
	spot, share := a.planner.Spot(h), cmp.Or(h.Share, 1/float64(i+2))
	for j := range h.Findings {
		f := &h.Findings[j]
		promise := share * cmp.Or(f.Saves, 1/float64(j+1))
		if f.Minor {
			promise *= 0.1
		}
		for k, plan := range a.planner.Fill(spot, f, a.Dir) {
			target := &aim{spot, o.standing(h, o.facts(f, f.Suggestions[k])), f.Evidence == result.Stepped || f.Evidence == result.Counted}
			if plan.Err == nil {
				a.offer(plan.Change, promise, seat{i, j, k}, target)
			} else if change := spot.WithoutPatch(&f.Suggestions[k]); change != nil {
				a.offer(change, promise, seat{i, j, added}, target)
			}
			promise *= 0.8
		}
	}
	for _, hunch := range spot.Hunches() {
		at := seat{i, tuning, added}
		if hunch.Answers && len(h.Findings) > 0 {
			at.finding = 0
		}
		a.offer(hunch.Change, share*hunch.Promise, at, &aim{spot: spot, standing: o.standing(h, nil)})
	}
}

// offer proposes a change, unless the build has it already. target is nil for one to the whole program.
func (a agenda) offer(change *remedy.Change, promise float64, at seat, target *aim) {
	var spot *remedy.Spot
	if target != nil {
		spot = &target.spot
	}
	if change = a.tuner.Fit(change, spot); change == nil || !a.applies([]*remedy.Change{change}) {
		return
	}
	made := a.order([]*remedy.Change{change}).suggestion
	effect := fmt.Sprint(made.Flags, made.Scopes, made.Env, made.PatchDir, made.Patch)
	a.byEffect[effect] = cmp.Or(a.byEffect[effect], change)
	c := a.search.propose(candidate{changes: []*remedy.Change{a.byEffect[effect]}, promise: promise})
	if len(a.seats[c]) == 0 && target != nil {
		a.aim(c.changes[0], *target)
	}
	if target == nil {
		// It acts on the whole program, whatever one finding hoped for.
		c.changes[0].Blind, a.order(c.changes).suggestion.Because = true, change.Because
		c.changes[0].Because = change.Because
	}
	if len(a.seats[c]) == 0 || at.suggestion != added {
		a.seats[c] = append(a.seats[c], at)
	}
}

// need guesses the time that the waiting candidates take, with the choice among their gains.
func (s *search) need() (need time.Duration) {
	for _, c := range s.waiting() {
		need += s.cost(c.changes, firstPairs)
	}
	return need * 3 / 2
}

// announce says what a build and a run cost, and whether the budget will do.
func (w *workshop) announce(s *search) {
	waiting := s.waiting()
	if len(waiting) == 0 {
		return
	}
	line := fmt.Sprintf("a build takes %s and a run %s; changes to try: %d", short(w.costs.whole), short(w.usual.Wall), len(waiting))
	if need := s.need(); need > s.left() {
		advice := fmt.Sprint("--budget ", timing.BudgetFor(time.Since(w.start)+need), " would do")
		if len(s.nextBatch(s.left())) == 0 {
			line += fmt.Sprintf(". The budget of %v has room for none: %s", timing.Budget(w.options.Budget.Seconds()), advice)
		} else {
			line += fmt.Sprintf(". The budget of %v is too small for all: %s", timing.Budget(w.options.Budget.Seconds()), advice)
		}
	}
	w.options.Progress(line)
}

// short words a time to two figures, or in whole seconds.
func short(d time.Duration) string {
	if d >= 10*time.Second {
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.2g s", d.Seconds())
}
