package trial

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/remark"
)

// A seat is where in the report a candidate's outcome goes.
type seat struct {
	// finding is tuning for a change that no finding asks for, and suggestion is added for one that
	// its finding does not list.
	hotspot, finding, suggestion int
}

const tuning, added = -1, -1

// plan proposes the candidates for a report, and returns their seats.
func (w *workshop) plan(s *search, session *report.Session, r *result.Report) map[*candidate][]seat {
	w.planner = remedy.NewPlanner(session, w.includeDirs()...)
	seats := map[*candidate][]seat{}
	// A call and its callee's definition lead to one patch.
	byEffect := map[string]*remedy.Change{}
	offer := func(change *remedy.Change, promise float64, at seat, target *aim) {
		if !w.applies([]*remedy.Change{change}) {
			return
		}
		_, made, _ := w.planner.Apply([]*remedy.Change{change}, w.Dir)
		effect := fmt.Sprint(made.Flags, made.PatchDir, made.Patch)
		byEffect[effect] = cmp.Or(byEffect[effect], change)
		c := s.propose(candidate{changes: []*remedy.Change{byEffect[effect]}, promise: promise})
		if len(seats[c]) == 0 && target != nil {
			w.aim(c.changes[0], *target)
		}
		if target == nil {
			c.changes[0].Blind = true // it acts on the whole program, whatever one finding hoped for
		}
		if len(seats[c]) == 0 || at.suggestion != added {
			seats[c] = append(seats[c], at)
		}
	}
	o := origin(unchanged)
	for i := range r.Hotspots {
		h := &r.Hotspots[i]
		spot, share := w.planner.Spot(h), cmp.Or(h.Share, 1/float64(i+2))
		for j := range h.Findings {
			f := &h.Findings[j]
			promise := share / float64(j+1)
			if f.Minor {
				promise *= 0.1
			}
			for k, plan := range w.planner.Fill(spot, f, w.Dir) {
				target := &aim{spot, o.verdict(h, o.facts(f, f.Suggestions[k]))}
				if plan.Err == nil {
					offer(plan.Change, promise, seat{i, j, k}, target)
				} else if change := spot.WithoutPatch(&f.Suggestions[k]); change != nil {
					offer(change, promise, seat{i, j, added}, target)
				}
				promise *= 0.8
			}
		}
		for _, hunch := range spot.Hunches() {
			at := seat{i, tuning, added}
			if hunch.Answers && len(h.Findings) > 0 {
				at.finding = 0
			}
			offer(hunch.Change, share*hunch.Promise, at, &aim{spot, o.verdict(h, nil)})
		}
	}
	for _, hunch := range w.planner.Settings(r.Hotspots) {
		offer(hunch.Change, hunch.Promise, seat{0, tuning, added}, nil)
	}
	return seats
}

func (w *workshop) includeDirs() []string {
	dirs := []string{w.Dir}
	if w.Recipe != nil {
		for _, flag := range compiler.ParseC(w.Recipe.Args, w.Dir).Flags {
			if dir, ok := strings.CutPrefix(flag, "-I"); ok {
				dirs = append(dirs, compiler.Absolute(strings.TrimPrefix(dir, "="), w.Dir))
			}
		}
	}
	return dirs
}

// conclude writes the outcomes into the report.
func (w *workshop) conclude(s *search, r *result.Report, seats map[*candidate][]seat, winner *candidate) *Result {
	result := &Result{r, Summary{Seconds: w.spent(w.usual).Seconds(), Clock: w.Clock, OutputStable: !w.unstable}}
	for _, c := range s.all {
		switch {
		case c.examined:
			result.Try.Trials++
		case !s.isSpared(c):
			result.Try.Left++
		}
		if c.combined && c != winner {
			continue
		}
		suggestion := w.suggestion(c)
		if c == winner {
			result.Try.Best = &suggestion
		}
		own := seats[c]
		for from := c.parent; len(own) == 0; from = from.parent {
			if at := seats[from]; len(at) > 0 {
				own = []seat{{at[0].hotspot, at[0].finding, added}}
			}
		}
		for _, at := range own {
			if at.suggestion != added {
				listed := &r.Hotspots[at.hotspot].Findings[at.finding].Suggestions[at.suggestion]
				suggestion.Action = listed.Action
				*listed = suggestion
			} else if c.examined {
				f := findingAt(&r.Hotspots[at.hotspot], at.finding)
				f.Suggestions = append(f.Suggestions, suggestion)
			}
		}
	}
	// The scratch files are about to go.
	r.Profile = ""
	for i := range r.Hotspots {
		r.Hotspots[i].Binary = ""
	}
	r.Warnings = slices.Concat(w.warnings, r.Warnings)
	if n := result.Try.Left; n > 0 && w.ctx.Err() != context.Canceled {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the budget of %v had no room for %d more of the trials: raise --budget", w.Budget, n))
	}
	return result
}

// findingAt returns a hotspot's finding. That for tuning is made when it is first needed.
func findingAt(h *result.Hotspot, index int) *result.Finding {
	if index != tuning {
		return &h.Findings[index]
	}
	record := builder.Tuning{}.Record()
	if last := len(h.Findings) - 1; last < 0 || h.Findings[last].Kind != record.Kind() {
		h.Findings = append(h.Findings, result.Finding{
			Kind: record.Kind(), Outcome: record.Outcome, Message: record.Message(), Location: h.Location, Excerpt: h.Excerpt,
			Tags: []string{}, Passes: []string{record.Pass}, Records: []remark.ID{}, Notes: []result.Note{}, Minor: true,
		})
	}
	return &h.Findings[len(h.Findings)-1]
}
