package rules

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/kinds/premise"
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
			callee = cmp.Or(s.calledBy(in), callee)
		}
		if callee == nil || callee.IsStub() { // in a shared library, from where nothing is inlined
			s.hidden.Routine += len(alike)
			continue
		}
		slices.SortStableFunc(alike, func(a, b *item) int { return cmp.Compare(b.weight().Rank(), a.weight().Rank()) })
		d := s.fold(alike, direct)
		if d.phrases = s.conflicts(alike[0], callee); callee.Whole() == h.Body.Function {
			d.weight, d.refuted = partial, []premise.Name{premise.NotRecursive} // the recursion may show only after inlining
		}
		if d.saves = s.callSiteGain(isCall, callee); !gainsByInlining(h.Program, callee) || s.isBeyondReach(callee) || !s.measured() && h.Depth == 0 {
			d.weight = aSymptom
		}
		drafts = append(drafts, d)
	}
	return drafts
}}

// neverInlinedRule weighs what a compiler says of inlining the hotspot's function as a whole, as Go's does.
var neverInlinedRule = rule{name: "a function that is never inlined", needs: ofCode, run: func(s *study) []*draft {
	items := s.take((*item).neverInlines)
	if len(items) == 0 || !gainsByInlining(s.hotspot.Program, s.hotspot.Body.Function) {
		s.hidden.Routine += len(items)
		return nil
	}
	d := s.fold(items, s.budgetWeight(items[0]))
	d.saves = s.inliningGain()
	s.tellRareCall(d, s.hotspot.Body.Function)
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

// tinyFunction is the most instructions in a call of which little is left once it is inlined.
const tinyFunction = 24

// isTiny judges a function by the instructions that a call of it runs, or if that was not seen, has.
func (s *study) isTiny(function *code.Function) bool {
	body := s.hotspot.Program.Binary.Disassemble(function)
	calls, runs := s.habit(&body.Entry.Instructions[0]).Runs, 0
	if calls == 0 {
		return len(body.Instructions) <= tinyFunction && len(body.Loops) == 0
	}
	for i := range body.Instructions {
		runs += s.habit(&body.Instructions[i]).Runs
	}
	return runs <= tinyFunction*calls
}

// callSiteGain returns the part of the hotspot's time that inlining some of its calls could save. That is
// the calls, and the registers that are kept around them; a tiny callee also lets the rest be simplified.
func (s *study) callSiteGain(isCall selection, callee *code.Function) float64 {
	cost := 6
	if s.isTiny(callee) {
		cost *= 2
	}
	return s.busy() * s.partOfPass(each(isCall, cost))
}

// inliningGain returns the part of the hotspot's time that inlining its own function could save: its entry
// and exit, and about as much again that its callers know and it does not.
func (s *study) inliningGain() float64 {
	const entry = 4 // what a return stands for, besides itself
	return s.busy() * s.partOfPass(func(in *code.Instruction) int {
		switch {
		case in.Flow == code.Return || in.Flow == code.TailCall:
			return 2 * (bound.CallingCost(in) + entry)
		case in.IsCall():
			return 0
		}
		return bound.CallingCost(in)
	})
}
