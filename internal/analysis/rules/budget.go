package rules

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/remark"
)

const tooCostly kindName = "go/TooCostly"

// neverInlines reports whether a record says that its function is inlined nowhere.
func (it *item) neverInlines() bool {
	return it.has("inline") && it.kind.Scope == catalog.ScopeFunction && it.record.Outcome == remark.Missed
}

// budgetRule brings what Go's compiler says of a small function to the hotspot that calls it.
var budgetRule = rule{name: "callees that are never inlined", needs: ofSamples, kinds: []kindName{tooCostly}, run: func(s *study) (drafts []*draft) {
	h := s.hotspot
	if h.Dialect().Language != language.Go {
		return nil
	}
	var callees []*code.Function
	for _, call := range s.instructions(func(in *code.Instruction) bool { return h.Program.Heat.Callee[in.Address] > 0 }) {
		if callee := s.calledBy(call); callee != nil && callee != h.Body.Function && gainsByInlining(h.Program, callee) {
			callees = appendNew(callees, callee)
		}
	}
	for _, callee := range callees {
		for _, record := range s.recordsIn(h.Program.Binary.Disassemble(callee)) {
			if it := s.itemOf(record); it.neverInlines() {
				isCall := func(in *code.Instruction) bool { return in.IsCall() && in.Callee == callee.Symbol }
				d := &draft{lead: record, items: []*item{it}, saves: s.callSiteGain(isCall, callee), weight: s.budgetWeight(it)}
				d.phrases = []phrase{func(text string) remark.Record {
					return builder.CallStays{Callee: symbolOf(callee), Text: text}.Record()
				}}
				s.tellRareCall(d, callee)
				drafts = append(drafts, d)
			}
		}
	}
	return drafts
}}

// budgetWeight counts the less on inlining, the further a function is over the budget.
func (s *study) budgetWeight(it *item) weight {
	match := s.Catalog.Match(it.record)
	cost, _ := match.Value("Cost")
	if budget, ok := match.Value("Budget"); ok && cost.Uint() > 4*budget.Uint() {
		return partial
	}
	return measured
}

// tellRareCall points at the first call in a function over the budget whose line has no samples.
func (s *study) tellRareCall(d *draft, function *code.Function) {
	program := s.hotspot.Program
	if !s.measured() || !d.items[0].is(tooCostly) {
		return
	}
	body := program.Binary.Disassemble(function)
	for _, block := range body.Blocks {
		ran := slices.ContainsFunc(block.Instructions, func(in code.Instruction) bool {
			return program.Heat.Own[in.Address]+program.Heat.Library[in.Address]+program.Heat.Callee[in.Address] > 0
		})
		at := slices.IndexFunc(block.Instructions, func(in code.Instruction) bool { return in.Callee != "" && !routine.IsGoRuntime(in.Callee) })
		if ran || at < 0 {
			continue
		}
		// The function that the source calls may itself be inlined.
		frames, name := program.Binary.Frames(block.Instructions[at].Address), ""
		if len(frames) > 1 {
			name = frames[len(frames)-2].Name
		}
		callee := catalog.IRValue{Name: cmp.Or(name, block.Instructions[at].Callee)}
		d.tell(s.observed(builder.RareCall{Callee: callee}, frames[len(frames)-1].Location), asWhole)
		return
	}
}
