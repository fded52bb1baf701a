package rules

import (
	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language/routine"
)

// libraryRule names the library function that takes most of the hotspot's time, if any does. The
// allocator's functions count as one.
var libraryRule = rule{name: "library calls", needs: ofSamples, run: func(s *study) []*draft {
	h := s.hotspot
	if h.Total() < leastSamples {
		return nil
	}
	groupOf := func(in *code.Instruction) string {
		if callee := s.libraryCallee(in); !isAllocator(callee) {
			return callee
		}
		return "malloc"
	}
	library := h.Program.Heat.Library
	samples := map[string]int64{}
	var top *code.Instruction
	var topGroup string
	for in := range h.Instructions(h.Ranges) {
		if library[in.Address] > 0 && !s.explained[in.Address] {
			group := groupOf(in)
			if samples[group] += library[in.Address]; top == nil || samples[group] > samples[topGroup] {
				top, topGroup = in, group
			}
		}
	}
	if top == nil {
		return nil
	}
	share := float64(samples[topGroup]) / float64(h.Total())
	if share < notable {
		return nil
	}
	var kind recordBuilder = builder.LibraryTime{Percent: percent(share)}
	if isAllocator(topGroup) {
		kind = builder.AllocatorTime{Percent: percent(share)}
	} else if topGroup != "" {
		kind = builder.LibraryTime{Percent: percent(share), Callee: &catalog.IRValue{Name: topGroup}}
	}
	at := s.hottest(func(in *code.Instruction) bool { return in.IsCall() && groupOf(in) == topGroup })
	d := s.observe(kind, s.lineOf(at), share, measured)
	if isAllocator(topGroup) && share > 0.5 { // nothing that the optimizer declined matters as much
		s.explain(func(in *code.Instruction) bool { return in.IsCall() && groupOf(in) == topGroup })
		s.burdened, d.weight = true, direct
	}
	d.measures = &s.waits.Library
	s.tellCallers(d)
	return []*draft{d}
}}

func isAllocator(symbol string) bool { return routine.JobOf(symbol).UsesHeap() }

// libraryCallee returns the library function that a call leads to. A function of the program that ends
// by jumping to one leaves no frame, so that the library's samples seem to be beneath the call of it.
func (s *study) libraryCallee(call *code.Instruction) string {
	program := s.hotspot.Program
	callee := program.Binary.FunctionAt(call.Target)
	if entry := s.habit(call).Next.Top(); entry != nil && program.BodyOf(entry) != nil {
		callee = program.BodyOf(entry).Function
	}
	if callee == nil || callee.IsStub() || program.IsSupport(callee) {
		if call.Callee == "" && program.Heat != nil {
			return program.Heat.Entered(call)
		}
		return call.Callee
	}
	var ends []string
	for _, in := range program.Binary.Disassemble(callee).Instructions {
		if in.IsCall() && in.Flow != code.Call {
			ends = appendNew(ends, in.Callee)
		}
	}
	if len(ends) == 1 && ends[0] != "" {
		return ends[0]
	} else if program.Heat == nil {
		return ""
	}
	return program.Heat.Entered(call)
}
