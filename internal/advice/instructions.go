package advice

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/builder"
	"github.com/whyopt/whyopt/internal/code"
	"github.com/whyopt/whyopt/internal/source"
	"github.com/whyopt/whyopt/remark"
)

// observe words a record that was read off the code, and so has no id.
func (s *study) observe(record remark.Record, location remark.Location) Finding {
	record.Function, record.Location = s.hotspot.Body.Function.Symbol, location
	return s.describe(&record)
}

// costs makes findings of the records that name work done by certain instructions, such as a copy
// or an allocation, and weighs them by those instructions' samples.
func (s *study) costs() {
	for _, it := range s.items {
		if it.used || it.weight() != catalog.WeightCause || !it.has("copy") && !it.has("allocation") {
			continue
		}
		alike := s.take(func(other *item) bool { return other.kind == it.kind })
		c := s.fold(alike)
		switch {
		case !s.measured():
			c.impact = 1.1 // certain work, where a scalar loop is only a chance missed
		case it.has("allocation"):
			// What is allocated is filled and freed too, by calls of their own.
			c.impact = max(c.impact, float64(s.hotspot.LibrarySamples)/float64(s.hotspot.Total()))
			s.explain(func(in *code.Instruction) bool { return s.hotspot.Program.Heat.Library[in.Address] > 0 })
		case c.impact >= notable:
			s.explain(func(in *code.Instruction) bool { return anyCovers(alike, in) })
		}
		if s.measured() && c.impact >= notable {
			c.impact += 0.5 // a measured cost with its cause goes before a guess
		}
		c.Minor = c.impact < 0.02
		s.candidates = append(s.candidates, c)
	}
}

// instructions makes findings of costly instructions that no record speaks of.
func (s *study) instructions() {
	s.costly(isClass(code.StringOp), 1, func(p uint8) remark.Record { return builder.BlockCopy{Percent: p}.Record() })
	s.costly(isClass(code.Atomic), 1, func(p uint8) remark.Record { return builder.Atomic{Percent: p}.Record() })
	s.costly(isClass(code.IntegerDivide), 1, func(p uint8) remark.Record { return builder.IntegerDivision{Percent: &p}.Record() })
	// Vectorizing a loop speeds its floating-point divisions up too, so that comes first.
	s.costly(isClass(code.FloatDivide), 0.4, func(p uint8) remark.Record { return builder.FloatDivision{Percent: &p}.Record() })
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
	if near, ok := frame.Nearest(source.Library); ok {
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
// word, stack accesses may as well be those of a local array.
func (s *study) spills() {
	h := s.hotspot
	isSpill := func(it *item) bool { return it.has("spill") && it.isLoop() && it.weight() != catalog.WeightInfo }
	if len(h.Loops) == 0 || !slices.ContainsFunc(s.items, isSpill) {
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
		f.absorb(it)
	}
	s.candidates = append(s.candidates, candidate{f, density})
}
