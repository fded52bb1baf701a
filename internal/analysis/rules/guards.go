package rules

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/remark"
)

// assertionsRule speaks if the lines of assertions take a notable part of the time.
var assertionsRule = rule{name: "assertions", needs: ofSamples, run: func(s *study) []*draft {
	lineOf := func(in *code.Instruction) join.Frame {
		frame := s.hotspot.FrameOf(in)
		frame.Location.Column = 0
		return frame
	}
	lines := map[join.Frame]bool{}
	for _, guard := range s.guards(s.hotspot.Ranges, routine.FailAssertion) {
		if line := lineOf(guard); !line.Location.IsZero() {
			lines[line] = true
		}
	}
	return s.costly(operation{
		is: func(in *code.Instruction) bool { return lines[lineOf(in)] }, weight: removable,
		kind: func(p *uint8) recordBuilder { return builder.Assertions{Percent: *p} },
	})
}}

const (
	goBoundsCheck kindName = "go/BoundsCheck"
	goSliceCheck  kindName = "go/SliceBoundsCheck"
)

// boundsChecksRule names the index checks that run, in the compiler's own record if it makes one.
var boundsChecksRule = rule{name: "bounds checks", needs: ofCode, kinds: []kindName{goBoundsCheck, goSliceCheck}, run: func(s *study) []*draft {
	h := s.hotspot
	records := s.take(func(it *item) bool { return it.is(goBoundsCheck) || it.is(goSliceCheck) })
	ranges := h.Ranges
	if len(h.Loops) > 0 {
		ranges = h.MainLoop().Ranges
	}
	guards := slices.DeleteFunc(s.guards(ranges, routine.FailBounds), func(in *code.Instruction) bool { return s.explained[in.Address] })
	if len(records) == 0 && (len(guards) == 0 || len(h.Loops) == 0) {
		return nil
	}
	// A check is a comparison and a branch, and mostly a load of the length or a register to hold it.
	const cost = 3
	isGuard := func(in *code.Instruction) bool { return slices.Contains(guards, in) }
	saves := s.busy() * s.partOfPass(each(isGuard, cost))
	if len(records) > 0 {
		d := s.fold(records, direct)
		if d.saves = saves; !s.indexIsCounted(d.lead) {
			d.weight = modelled
		}
		return []*draft{d}
	}
	lines := map[remark.Location]bool{}
	for _, guard := range guards {
		lines[s.lineOf(guard)] = true
	}
	d := s.observe(builder.BoundsCheck{}, s.lineOf(s.hottest(isGuard)), saves, direct)
	d.repeats = len(lines) - 1
	switch {
	case !s.indexIsCounted(d.lead):
		d.weight = modelled
	case h.Dialect().Language == language.Rust && slices.ContainsFunc(s.items, s.isIndexCheck) && s.onlyObstacle(isGuard):
		d.saves = max(saves, vectorGain*s.busy())
		d.phrases = []phrase{func(text string) remark.Record { return builder.ScalarBecause{Text: text}.Record() }}
		d.items = s.take(func(it *item) bool { return it.inFamily(vectorizeFamily) })
	}
	return []*draft{d}
}}

// isIndexCheck reports whether a record tells of the exit that a failed index check takes.
func (s *study) isIndexCheck(it *item) bool {
	_, fails := it.record.Arg("Handler")
	return it.is(earlyExit) && fails && slices.ContainsFunc(s.guards(s.hotspot.Ranges, routine.FailBounds), func(guard *code.Instruction) bool {
		return s.lineOf(guard).Line == userLocation(it.record).Line
	})
}

// indexIsCounted reports whether an index that is checked at a record's line steps evenly with the loop.
func (s *study) indexIsCounted(record *remark.Record) bool {
	return s.waits.Flow != nil && slices.ContainsFunc(s.guards(s.hotspot.MainLoop().Ranges, routine.FailBounds), func(guard *code.Instruction) bool {
		return s.lineOf(guard).Line == userLocation(record).Line && s.waits.Flow.Test[guard] != bound.Irregular
	})
}

// guards returns the branches in the ranges that lead straight to a routine with a job.
func (s *study) guards(ranges []remark.Range, job routine.Job) (guards []*code.Instruction) {
	for in := range s.hotspot.Instructions(ranges) {
		if in.Flow == code.Branch && s.failureOf(in, job) != "" {
			guards = append(guards, in)
		}
	}
	return guards
}

// failureOf returns the routine with a job to which a branch leads straight, or "".
func (s *study) failureOf(branch *code.Instruction, job routine.Job) string {
	for _, block := range s.hotspot.Body.BlockAt(branch.Address).Successors {
		if len(block.Successors) == 1 && !block.Last().IsCall() {
			block = block.Successors[0] // checks share the call, and each loads its own arguments
		}
		if callee := block.Last().Callee; callee != "" && routine.JobOf(callee) == job {
			return callee
		}
	}
	return ""
}
