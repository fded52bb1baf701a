package rules

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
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

// boundsChecksRule names the index checks in the loop that runs. Go's compiler reports its own.
var boundsChecksRule = rule{name: "bounds checks", needs: ofLoop, run: func(s *study) []*draft {
	guards := s.guards(s.hotspot.MainLoop().Ranges, routine.FailBounds)
	if len(guards) == 0 {
		return nil
	}
	lines := map[remark.Location]bool{}
	for _, guard := range guards {
		lines[s.lineOf(guard)] = true
	}
	// A check is a comparison and a branch, and often keeps the loop scalar.
	saves := s.busy() * max(0.3, s.partOfPass(each(func(in *code.Instruction) bool { return slices.Contains(guards, in) }, 2)))
	d := s.observe(builder.BoundsCheck{}, s.lineOf(guards[0]), saves, direct)
	d.repeats = len(lines) - 1
	return []*draft{d}
}}

// guards returns the branches in the ranges that lead straight to a routine with a job.
func (s *study) guards(ranges []remark.Range, job routine.Job) (guards []*code.Instruction) {
	fails := func(block *code.Block) bool {
		if len(block.Successors) == 1 && !block.Last().IsCall() {
			block = block.Successors[0] // checks share the call, and each loads its own arguments
		}
		return block.Last().Callee != "" && routine.JobOf(block.Last().Callee) == job
	}
	for in := range s.hotspot.Instructions(ranges) {
		if in.Flow == code.Branch && slices.ContainsFunc(s.hotspot.Body.BlockAt(in.Address).Successors, fails) {
			guards = append(guards, in)
		}
	}
	return guards
}
