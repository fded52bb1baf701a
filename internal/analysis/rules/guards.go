package rules

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// assertions makes a finding if the lines of assertions take a notable part of the time.
func (s *study) assertions() {
	lineOf := func(in *code.Instruction) join.Frame {
		frame := s.hotspot.FrameOf(in)
		frame.Location.Column = 0
		return frame
	}
	lines := map[join.Frame]bool{}
	for _, guard := range s.guards(s.hotspot.Ranges, "__assert_fail") {
		if line := lineOf(guard); !line.Location.IsZero() {
			lines[line] = true
		}
	}
	if len(lines) > 0 {
		s.costly(func(in *code.Instruction) bool { return lines[lineOf(in)] }, 1.5,
			func(p uint8) remark.Record { return builder.Assertions{Percent: p}.Record() })
	}
}

// boundsChecks makes a finding of the index checks in the loop that runs. Go's compiler reports its own.
func (s *study) boundsChecks() {
	if len(s.hotspot.Loops) == 0 {
		return
	}
	guards := s.guards(s.mainLoop().Ranges, "panic_bounds_check", "__throw_out_of_range", "__glibcxx_assert_fail")
	lines := map[remark.Location]bool{}
	for _, guard := range guards {
		lines[s.lineOf(guard)] = true
	}
	if len(guards) > 0 {
		f := s.observe(builder.BoundsCheck{}.Record(), s.lineOf(guards[0]))
		f.Repeats = len(lines) - 1
		s.candidates = append(s.candidates, candidate{f, max(0.3*s.unexplained(), s.share(func(in *code.Instruction) bool { return slices.Contains(guards, in) }))})
	}
}

// guards returns the branches in the ranges that lead straight to a call whose symbol holds one of
// the names.
func (s *study) guards(ranges []remark.Range, names ...string) (guards []*code.Instruction) {
	fails := func(block *code.Block) bool {
		if len(block.Successors) == 1 && !block.Last().IsCall() {
			block = block.Successors[0] // checks share the call, and each loads its own arguments
		}
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(block.Last().Callee, name) })
	}
	for in := range s.hotspot.Instructions(ranges) {
		if in.Flow == code.Branch && slices.ContainsFunc(s.hotspot.Body.BlockAt(in.Address).Successors, fails) {
			guards = append(guards, in)
		}
	}
	return guards
}
