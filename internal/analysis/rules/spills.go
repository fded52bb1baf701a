package rules

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
)

// spillsRule weighs the register allocator's word by the instructions that run. Without that word,
// stack accesses may as well be those of a local array. Around a costly copy they are its effect.
var spillsRule = rule{name: "spills", needs: ofCode, run: func(s *study) []*draft {
	h := s.hotspot
	isSpill := func(it *item) bool {
		return it.has("spill") && (it.isLoop() || len(h.Loops) == 0) && it.weight() != catalog.WeightInfo
	}
	if s.burdened || !slices.ContainsFunc(s.items, isSpill) || len(h.Loops) == 0 && !s.waits.Stepped {
		return nil
	}
	runs := func(in *code.Instruction) bool { return s.habit(in).Runs > 0 }
	if len(h.Loops) > 0 {
		loop := h.MainLoop()
		runs = func(in *code.Instruction) bool { return code.Contains(loop.Ranges, in.Address) }
	}
	var spilled uint32
	for _, it := range s.items {
		if isSpill(it) && (len(h.Loops) == 0 || it.covers(&h.MainLoop().Header.Instructions[0])) {
			for _, value := range s.Catalog.Match(it.record).Values {
				if slices.Contains([]string{"NumSpills", "NumFoldedSpills", "NumReloads", "NumFoldedReloads"}, value.Key) {
					spilled += uint32(value.Uint())
				}
			}
		}
	}
	onStack := func(in *code.Instruction) bool { return in.Class.Has(code.Stack) && runs(in) }
	values := builder.Spills{Count: uint32(len(s.instructions(onStack))), Total: uint32(len(s.instructions(runs)))}
	density := s.partOfPass(each(onStack, 1)) * min(float64(spilled)/float64(max(values.Count, 1)), 1)
	if density < notable {
		return nil
	}
	saves := density * s.busy()
	if s.measured() {
		share := s.share(func(in *code.Instruction) bool { return onStack(in) && !in.IsCall() && !s.explained[in.Address] })
		values.Percent, saves = new(percent(share)), (saves+share)/2
	}
	d := s.observe(values, h.Frame.Location, saves, direct)
	d.items = s.take(isSpill)
	return []*draft{d}
}}
