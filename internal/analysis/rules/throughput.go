package rules

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/program/code"
)

// standsOut is the part of a pass from which one sort of work is named.
const standsOut = 0.3

// throughputRule says what a busy processor is doing, which is the best that is known where no other rule speaks.
var throughputRule = rule{name: "throughput", needs: ofSamples, run: func(s *study) []*draft {
	if s.waits.Behaviour == nil || s.busy() < longChain {
		return nil
	}
	d := &draft{saves: s.busy(), weight: lastResort, evidence: s.waits.Throughput.Evidence}
	count := uint32(math.Round(s.waits.Instructions))
	of := func(part float64) uint32 { return uint32(math.Round(part * s.waits.Instructions)) }
	isFloat := func(in *code.Instruction) bool { return in.Class.Has(code.Float) && !in.Class.Has(code.Vector) }
	// A test is a comparison and a branch.
	tests, state, float := s.partOfPass(each(s.isSettledTest, 2)), s.partOfPass(each(s.isState, 1)), s.partOfPass(each(isFloat, 1))
	var kind recordBuilder = builder.BusyMixed{Count: count, Mix: s.mix()}
	work := selection(func(*code.Instruction) bool { return true })
	switch most := max(tests, state, float, standsOut); {
	case s.hotspot.Dispatch != nil && s.waits.Stepped:
		kind = s.handlerWork(d, count)
	case float == most:
		kind, work = builder.BusyFloat{Count: count, Part: of(float)}, isFloat
	case state == most:
		kind, work = builder.BusyState{Count: count, Part: of(state)}, s.isState
	case tests == most:
		kind, work = builder.BusyTests{Count: count, Part: of(tests), Passes: uint32(s.waits.Passes)}, s.isSettledTest
	}
	d.lead = s.observed(kind, s.hotspot.Frame.Location)
	if s.partOfPass(each((*code.Instruction).IsOlderForm, 1)) < standsOut {
		d.refuted = []premise.Name{premise.OlderTarget}
	}
	s.tellHeavyLines(d, work)
	s.tellCallers(d)
	return []*draft{d}
}}

// isSettledTest reports whether a branch always went one way, and is not what repeats a loop.
func (s *study) isSettledTest(in *code.Instruction) bool {
	habit, block := s.habit(in), s.hotspot.Body.BlockAt(in.Address)
	return in.Flow == code.Branch && habit.Runs >= leastRuns && len(habit.Next) == 1 && (block.Loop == nil || !slices.Contains(block.Successors, block.Loop.Header))
}

func (s *study) isState(in *code.Instruction) bool {
	habit := s.habit(in)
	return in.Class&(code.Load|code.Store) != 0 && in.Class&(code.Stack|code.Float|code.Vector) == 0 && habit.Runs >= leastRuns &&
		habit.Access != nil && habit.Access.Pattern == replay.Fixed
}

// handlerWork looks for the handler that usually follows the hotspot.
func (s *study) handlerWork(d *draft, count uint32) recordBuilder {
	h := s.hotspot
	entries := map[*code.Instruction]bool{}
	for _, block := range h.Body.BlockAt(h.Dispatch.Address).Successors {
		entries[&block.Instructions[0]] = true
	}
	next := s.waits.Behaviour.Following(
		func(in *code.Instruction) bool { return entries[in] && code.Contains(h.Ranges, in.Address) },
		func(in *code.Instruction) bool { return entries[in] })
	b := builder.BusyHandler{Count: count}
	if share := float64(next[next.Top()]) / float64(max(next.Total(), leastRuns)); share >= standsOut {
		b.Percent = new(percent(share))
		d.tell(s.observed(builder.NextHandler{}, s.lineOf(next.Top())), asNote)
	}
	return b
}

// tellHeavyLines lists the lines that make most of the selected instructions.
func (s *study) tellHeavyLines(d *draft, selected selection) {
	var work []bound.Culprit
	var all float64
	for _, in := range s.instructions(selected) {
		if runs := float64(s.waits.Behaviour.Of(in).Runs); runs > 0 {
			work, all = append(work, bound.Culprit{In: in, Share: runs}), all+runs
		}
	}
	if lines := s.byLine(work); len(lines) > 1 {
		for _, line := range lines[:furtherLines] {
			d.tell(s.observed(builder.HeavyLine{Percent: percent(line.Share / all)}, s.lineOf(line.In)), asNote)
		}
	}
}

// mix lists the commonest sorts of instruction in a pass.
func (s *study) mix() string {
	counts, all := map[string]int{}, 0
	for in := range s.hotspot.Instructions(s.hotspot.Ranges) {
		if runs := s.waits.Behaviour.Of(in).Runs; runs > 0 {
			counts[sortOf(in)], all = counts[sortOf(in)]+runs, all+runs
		}
	}
	sorts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	var mix []string
	for _, sort := range sorts[:min(len(sorts), 3)] {
		mix = append(mix, fmt.Sprintf("%d%% %s", percent(float64(counts[sort])/float64(all)), sort))
	}
	return strings.Join(mix, ", ")
}

func sortOf(in *code.Instruction) string {
	switch {
	case bound.CallingCost(in) > 0:
		return "calling and returning"
	case in.Flow != code.Next:
		return "branches"
	case in.Class.Has(code.Vector | code.Arithmetic), in.Class.Has(code.Shuffle):
		return "vector operations"
	case in.Class.Has(code.Float):
		return "scalar floating point"
	case in.Class.Has(code.Stack):
		return "stack accesses"
	case in.Class&(code.Load|code.Store) != 0:
		return "loads and stores"
	}
	return "integer operations and moves"
}
