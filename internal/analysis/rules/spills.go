package rules

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
)

// spillsRule weighs the register allocator's word on a loop by the loop's instructions. Without that
// word, stack accesses may as well be those of a local array. Around a costly copy they are its effect.
var spillsRule = rule{name: "spills", needs: ofLoop, run: func(s *study) []*draft {
	isSpill := func(it *item) bool { return it.has("spill") && it.isLoop() && it.weight() != catalog.WeightInfo }
	if s.burdened || !slices.ContainsFunc(s.items, isSpill) {
		return nil
	}
	loop := s.hotspot.MainLoop()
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
	inLoop := func(in *code.Instruction) bool { return code.Contains(loop.Ranges, in.Address) }
	onStack := func(in *code.Instruction) bool { return in.Class.Has(code.Stack) && inLoop(in) }
	values := builder.Spills{Count: uint32(len(s.instructions(onStack))), Total: uint32(len(s.instructions(inLoop)))}
	density := float64(min(values.Count, spilled)) / float64(values.Total)
	if density < notable {
		return nil
	}
	if s.measured() {
		values.Percent = new(percent(s.share(func(in *code.Instruction) bool { return onStack(in) && !in.IsCall() && !s.explained[in.Address] })))
	}
	d := s.observe(values, s.hotspot.Frame.Location, density*s.busy(), direct)
	d.items = s.take(isSpill)
	return []*draft{d}
}}
