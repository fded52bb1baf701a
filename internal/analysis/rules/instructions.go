package rules

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// observe words a record that was read off the code, and so has no id.
func (s *study) observe(record remark.Record, location remark.Location) result.Finding {
	record.Function, record.Location = s.hotspot.Body.Function.Symbol, location
	return s.describe(&record)
}

// instructions makes findings of costly instructions that no record speaks of.
func (s *study) instructions() {
	s.costly(isClass(code.StringOp), 1, func(p uint8) remark.Record { return builder.BlockCopy{Percent: p}.Record() })
	s.costly(isClass(code.Atomic), 1, func(p uint8) remark.Record { return builder.Atomic{Percent: p}.Record() })
	// Much of a division's time shows on the instructions that wait for it.
	s.costly(isClass(code.IntegerDivide), 5, func(p uint8) remark.Record { return builder.IntegerDivision{Percent: &p}.Record() })
	// Vectorizing a loop speeds its floating-point divisions up too, so that comes first.
	isRoot := func(in *code.Instruction) bool {
		return in.Class.Has(code.FloatDivide) && strings.Contains(in.Text(), "sqrt")
	}
	s.costly(isRoot, 0.4, func(p uint8) remark.Record { return builder.SquareRoot{Percent: p}.Record() })
	s.costly(func(in *code.Instruction) bool { return in.Class.Has(code.FloatDivide) && !isRoot(in) }, 0.4,
		func(p uint8) remark.Record { return builder.FloatDivision{Percent: &p}.Record() })
	if !s.measured() && len(s.hotspot.Loops) > 0 {
		if in := s.hottest(isClass(code.IntegerDivide)); in != nil {
			s.candidates = append(s.candidates, candidate{s.observe(builder.IntegerDivision{}.Record(), s.lineOf(in)), 0.5})
		}
	}
	s.spills()
	s.assertions()
	s.boundsChecks()
	s.libraryCalls()
}

// costly makes a finding if the selected instructions take a notable part of the time. One with a
// weight below 1 leaves that time for another finding to claim.
func (s *study) costly(class func(*code.Instruction) bool, weight float64, record func(percent uint8) remark.Record) {
	selected := func(in *code.Instruction) bool { return class(in) && !s.explained[in.Address] }
	share := s.share(selected)
	if share < notable || s.hotspot.Total() < leastSamples {
		return
	}
	s.candidates = append(s.candidates, candidate{s.observe(record(percent(share)), s.lineOf(s.hottest(selected))), weight * share})
	if weight >= 1 {
		s.explain(selected)
	}
}

// hottest returns the costliest of the selected instructions, or nil.
func (s *study) hottest(selected func(*code.Instruction) bool) (best *code.Instruction) {
	var most int64
	for in := range s.hotspot.Instructions(s.hotspot.Ranges) {
		if !selected(in) {
			continue
		}
		samples := s.hotspot.SamplesIn([]remark.Range{{in.Address, in.Range().End() + 1}})
		if best == nil || samples > most {
			best, most = in, samples
		}
	}
	return best
}

// lineOf returns an instruction's location outside the standard library.
func (s *study) lineOf(in *code.Instruction) remark.Location {
	frame := s.hotspot.FrameOf(in)
	if near, ok := frame.Nearest(language.Library); ok {
		return near.Location
	}
	return frame.Location
}

// mainLoop returns the hottest copy of the hotspot's loop, or without a profile the first.
func (s *study) mainLoop() *code.Loop {
	h := s.hotspot
	return slices.MaxFunc(h.Loops, func(a, b *code.Loop) int { return int(h.SamplesIn(a.Ranges) - h.SamplesIn(b.Ranges)) })
}

// spills weighs the register allocator's word on a loop by the loop's instructions. Without that
// word, stack accesses may as well be those of a local array. Around a costly copy they are its effect.
func (s *study) spills() {
	h := s.hotspot
	isSpill := func(it *item) bool { return it.has("spill") && it.isLoop() && it.weight() != catalog.WeightInfo }
	if len(h.Loops) == 0 || s.burdened || !slices.ContainsFunc(s.items, isSpill) {
		return
	}
	loop := s.mainLoop()
	var spilled uint32
	for _, it := range s.items {
		if isSpill(it) && it.covers(&loop.Header.Instructions[0]) {
			for _, value := range s.Catalog.Match(it.record).Values {
				if slices.Contains([]string{"NumSpills", "NumFoldedSpills", "NumReloads", "NumFoldedReloads"}, value.Key) {
					spilled += uint32(value.Uint())
				}
			}
		}
	}
	onStack := func(in *code.Instruction) bool {
		return in.Class.Has(code.Stack) && code.Contains(loop.Ranges, in.Address)
	}
	var count, total uint32
	for in := range h.Instructions(loop.Ranges) {
		if total++; onStack(in) {
			count++
		}
	}
	density := float64(min(count, spilled)) / float64(total)
	if density < notable {
		return
	}
	values := builder.Spills{Count: count, Total: total}
	if s.measured() {
		values.Percent = new(percent(s.share(func(in *code.Instruction) bool { return onStack(in) && !in.IsCall() })))
	}
	f := s.observe(values.Record(), h.Frame.Location)
	for _, it := range s.take(isSpill) {
		absorbInto(&f, it)
	}
	s.candidates = append(s.candidates, candidate{f, density})
}
