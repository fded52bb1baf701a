package rules

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

const (
	inlineFamily = "inline"
	// smallFunction is the most instructions at which the cost of a call still counts beside them.
	smallFunction = 200
)

func (it *item) refusesInlining() bool {
	return it.inFamily(inlineFamily) && it.record.Outcome != remark.Passed && it.weight() != catalog.WeightInfo
}

// calleeOf returns the function whose call a record is about. GCC's records have no key for it, so
// there the catalog tells.
func (a *Advisor) calleeOf(record *remark.Record) remark.Arg {
	callee, keyed := record.Arg("Callee")
	if !keyed && record.Producer == remark.GCC {
		value, _ := a.Catalog.Match(record).Value("Callee")
		callee = remark.Arg{Key: value.Key, Value: value.Text, Location: value.Location}
	}
	return callee
}

// callsRule makes a finding for each function that the hotspot calls and that might have been inlined.
var callsRule = rule{name: "calls", needs: ofCode, run: func(s *study) (drafts []*draft) {
	h := s.hotspot
	for _, it := range s.items {
		if it.used || !it.refusesInlining() {
			continue
		}
		name := s.calleeOf(it.record).Value
		alike := s.take(func(other *item) bool {
			return other.refusesInlining() && s.calleeOf(other.record).Value == name
		})
		isCall := func(in *code.Instruction) bool { return in.IsCall() && anyCovers(alike, in) }
		var callee *code.Function
		for _, in := range s.instructions(isCall) {
			callee = cmp.Or(h.Program.Binary.FunctionAt(in.Target), callee)
		}
		if callee == nil || callee.IsStub() { // in a shared library, from where nothing is inlined
			s.hidden.Routine += len(alike)
			continue
		}
		slices.SortStableFunc(alike, func(a, b *item) int { return cmp.Compare(b.weight().Rank(), a.weight().Rank()) })
		d := s.fold(alike, inliningThere)
		if d.phrases = s.conflicts(alike[0], callee); callee.Whole() == h.Body.Function {
			d.refuted = []premise{notRecursive} // the recursion may show only after inlining
		}
		if d.saves = min(d.saves+s.inCallees(isCall), 1); !s.measured() && h.Depth > 0 {
			d.saves = 0.5
		}
		if !gainsByInlining(h.Program, callee) || d.score() < 0.05 {
			d.saves, d.weight = d.score(), aSymptom
		}
		drafts = append(drafts, d)
	}
	return drafts
}}

// neverInlinedRule weighs what a compiler says of inlining the hotspot's function as a whole, as Go's does.
var neverInlinedRule = rule{name: "a function that is never inlined", needs: ofCode, run: func(s *study) []*draft {
	items := s.take(func(it *item) bool {
		return it.has("inline") && it.kind.Scope == catalog.ScopeFunction && it.record.Outcome == remark.Missed
	})
	if len(items) == 0 || !gainsByInlining(s.hotspot.Program, s.hotspot.Body.Function) {
		s.hidden.Routine += len(items)
		return nil
	}
	d := s.fold(items, inliningAnywhere)
	d.saves = s.unexplained()
	return []*draft{d}
}}

// gainsByInlining reports whether a function is small, and does not spend its time in loops.
func gainsByInlining(program *join.Program, function *code.Function) bool {
	body := program.Binary.Disassemble(function)
	var looping, all int64
	var ran int
	for _, block := range body.Blocks {
		var samples int64
		for _, in := range block.Instructions {
			if program.Heat != nil {
				samples += program.Heat.Own[in.Address]
			}
		}
		if all += samples; block.Loop != nil {
			looping += samples
		}
		if samples > 0 {
			ran += len(block.Instructions)
		}
	}
	if all < leastSamples {
		return len(body.Instructions) <= smallFunction && len(body.Loops) == 0
	}
	return ran <= smallFunction && len(body.Instructions) <= 4*smallFunction && 2*looping < all
}
