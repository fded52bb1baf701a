package rules

import (
	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/remark"
)

// libraryCalls names the library function that takes most of the hotspot's time, if any does. The
// allocator's functions count as one.
func (s *study) libraryCalls() {
	h := s.hotspot
	if !s.measured() || h.Total() < leastSamples {
		return
	}
	groupOf := func(in *code.Instruction) string {
		if isAllocator(in.Callee) {
			return "malloc"
		}
		return in.Callee
	}
	library := h.Program.Heat.Library
	samples := map[string]int64{}
	var top *code.Instruction
	for in := range h.Instructions(h.Ranges) {
		if library[in.Address] > 0 && !s.explained[in.Address] {
			if samples[groupOf(in)] += library[in.Address]; top == nil || samples[groupOf(in)] > samples[groupOf(top)] {
				top = in
			}
		}
	}
	if top == nil {
		return
	}
	share := float64(samples[groupOf(top)]) / float64(h.Total())
	if share < notable {
		return
	}
	var record remark.Record
	switch {
	case isAllocator(top.Callee):
		record = builder.AllocatorTime{Percent: percent(share)}.Record()
	case top.Callee == "":
		record = builder.LibraryTime{Percent: percent(share)}.Record()
	default:
		record = builder.LibraryTime{Percent: percent(share), Callee: &catalog.IRValue{Name: top.Callee}}.Record()
	}
	at := s.hottest(func(in *code.Instruction) bool { return in.IsCall() && groupOf(in) == groupOf(top) })
	c := candidate{s.observe(record, s.lineOf(at)), 0.6 * share}
	if isAllocator(top.Callee) && share > 0.5 { // nothing that the optimizer declined matters as much
		s.explain(func(in *code.Instruction) bool { return isAllocator(in.Callee) })
		s.burdened, c.impact = true, share
	}
	s.candidates = append(s.candidates, c)
}

func isAllocator(symbol string) bool { return routine.JobOf(symbol).UsesHeap() }
