package trial

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/fix/timing"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/toolchain/job"
	"github.com/whyopt/whyopt/remark"
)

// conclude writes the outcomes into the report.
func (w *workshop) conclude(s *search, r *result.Report, seats map[*candidate][]seat, winner *candidate) *Result {
	elapsed := time.Since(w.start)
	summary := Summary{
		Seconds: w.usual.CPU.Seconds(), Clock: w.Clock, Figures: w.Figures(), BuildSeconds: w.costs.whole.Seconds(), Isolation: w.base.View.Isolation(),
		OutputStable: !w.Unstable, Left: len(s.waiting()), Elapsed: elapsed.Seconds(),
	}
	if w.Clock == runner.Wall {
		summary.Seconds = w.usual.Wall.Seconds()
	}
	r.Warnings = slices.Concat(w.Warnings, r.Warnings)
	budgetWith := func(more time.Duration) timing.Budget { return timing.BudgetFor(max(elapsed, w.options.Budget) + more) }
	var noise timing.Estimate
	for _, c := range s.all {
		if len(c.ratios) > noise.Pairs {
			noise = timing.EstimateOf(c.ratios)
		}
	}
	need, undecided := s.need(), s.undecided(winner)
	for _, c := range s.all {
		if c.examined {
			summary.Trials++
		}
		isOpen := slices.Contains(undecided, c)
		if c.combined && c != winner && !isOpen {
			continue
		}
		suggestion := w.suggestion(c)
		if isOpen {
			more := s.racing(1, max(1, c.speed.PairsToDecide(noise)-c.speed.Pairs))
			suggestion.Trial.Result, summary.Inconclusive = string(timing.Inconclusive), summary.Inconclusive+1
			if w.MostPairs == 0 || c.speed.Pairs < w.MostPairs {
				need, suggestion.Trial.Budget = need+more, float64(budgetWith(more))
			}
		}
		if c.untested != "" {
			summary.Errors++
			r.Warnings = append(r.Warnings, fmt.Sprintf("could not test %q: %s", brief(suggestion.Message), c.untested))
		}
		if c == winner {
			summary.Best = &suggestion
		}
		if c.isIdea() {
			summary.Ideas = append(summary.Ideas, suggestion)
		}
		if len(r.Hotspots) > 0 {
			place(r, suggestion, seatsOf(c, seats))
		}
	}
	// The scratch files are about to go.
	r.Profile = ""
	for i := range r.Hotspots {
		r.Hotspots[i].Binary = ""
	}
	if need > 0 {
		summary.Needed = budgetWith(need)
	}
	if n := summary.Left; n > 0 && w.ctx.Err() != context.Canceled {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the budget of %v had no room for %d more of the trials: raise --budget to %v",
			timing.Budget(w.options.Budget.Seconds()), n, budgetWith(s.need())))
	}
	return &Result{Report: r, Try: summary}
}

// save copies out of the scratch folder what the options ask for.
func (w *workshop) save(r *Result, winner *candidate) error {
	dir, name := w.options.SaveIn, w.binaries[0]
	if dir == "" {
		return nil
	}
	r.Binary, r.Profile = filepath.Join(dir, "baseline"), filepath.Join(dir, profilefile.DefaultFile)
	err := errors.Join(job.CopyProgram(w.stored(w.base, name), r.Binary), profilefile.Save(w.sampled, r.Profile))
	if winner == nil || err != nil {
		return err
	}
	r.BestBinary = filepath.Join(dir, "best")
	return job.CopyProgram(w.stored(w.programs[winner], name), r.BestBinary)
}

// seatsOf returns a candidate's seats, or else one beside the first of those that it came from.
func seatsOf(c *candidate, seats map[*candidate][]seat) []seat {
	own := seats[c]
	for from := c.parent; len(own) == 0; from = from.parent {
		if at := seats[from]; len(at) > 0 {
			own = []seat{{at[0].hotspot, at[0].finding, added}}
		}
	}
	return own
}

func place(r *result.Report, suggestion result.Suggestion, seats []seat) {
	for _, at := range seats {
		if at.suggestion != added {
			listed := &r.Hotspots[at.hotspot].Findings[at.finding].Suggestions[at.suggestion]
			suggestion.Action = listed.Action
			*listed = suggestion
		} else if suggestion.Trial != nil || suggestion.Because != "" {
			f := findingAt(&r.Hotspots[at.hotspot], at.finding)
			f.Suggestions = append(f.Suggestions, suggestion)
		}
	}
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
