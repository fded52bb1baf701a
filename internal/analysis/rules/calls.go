package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

const (
	inlineFamily = "inline"
	// smallFunction is the most instructions at which the cost of a call still counts beside them.
	smallFunction = 200
	listedCallers = 3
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

// calls makes a finding for each function that the hotspot calls and that might have been inlined.
func (s *study) calls() {
	h := s.hotspot
	for _, it := range s.items {
		if it.used || !it.refusesInlining() {
			continue
		}
		name := s.calleeOf(it.record).Value
		alike := s.take(func(other *item) bool {
			return other.refusesInlining() && s.calleeOf(other.record).Value == name
		})
		var callee *code.Function
		var inCallee int64
		for in := range h.Instructions(h.Ranges) {
			if in.IsCall() && anyCovers(alike, in) {
				callee = cmp.Or(h.Program.Binary.FunctionAt(in.Target), callee)
				if s.measured() {
					inCallee += h.Program.Heat.Callee[in.Address]
				}
			}
		}
		if callee == nil || callee.IsStub() { // in a shared library, from where nothing is inlined
			s.hidden.Routine += len(alike)
			continue
		}
		slices.SortStableFunc(alike, func(a, b *item) int { return cmp.Compare(b.weight().Rank(), a.weight().Rank()) })
		c := s.fold(alike)
		s.nameConflicts(&c.Finding, alike[0].record, callee)
		if callee.Whole() == h.Body.Function { // the recursion may show only after inlining
			c.Suggestions = slices.DeleteFunc(c.Suggestions, editsCallee)
		}
		if s.measured() {
			c.impact = min(c.impact+float64(inCallee)/float64(h.Total()), 1)
		} else if h.Depth > 0 {
			c.impact = 0.5
		}
		c.impact *= 0.7
		if !gainsByInlining(h.Program, callee) || c.impact < 0.05 {
			c.impact, c.Minor = 0.05*c.impact, true
		}
		s.candidates = append(s.candidates, c)
	}
}

// neverInlined weighs what a compiler says of inlining the hotspot's function as a whole, as Go's does.
func (s *study) neverInlined() {
	items := s.take(func(it *item) bool {
		return it.has("inline") && it.kind.Scope == catalog.ScopeFunction && it.record.Outcome == remark.Missed
	})
	if len(items) == 0 {
		return
	}
	if !gainsByInlining(s.hotspot.Program, s.hotspot.Body.Function) {
		s.hidden.Routine += len(items)
		return
	}
	s.candidates = append(s.candidates, candidate{s.fold(items).Finding, 0.5 * s.unexplained()})
}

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

// A refusal is a call of the hotspot's function that was not inlined and is still there.
type refusal struct {
	item
	// samples are the function's own that came by this call, and near those of the code around it.
	samples, near int64
	// caller is the symbol of the function that the call is in.
	caller string
}

// callers says of a hot, small function why its hottest callers did not inline it.
func (s *study) callers() error {
	h := s.hotspot
	if len(h.Loops) > 0 || !s.measured() || !gainsByInlining(h.Program, h.Body.Function) {
		return nil
	}
	records, err := h.Program.Records.AboutCallee(h.Body.Function.Symbol)
	if err == nil && len(records) == 0 { // GCC's records name no symbol
		records, err = atSampledCalls(h.Program, h.Body.Function)
	}
	if err != nil {
		return err
	}
	var refusals []refusal
	for _, record := range records {
		r := refusal{item: item{record: record, kind: s.Catalog.KindOf(record)}}
		if r.refusesInlining() && record.SupersededBy.IsZero() && s.weigh(&r) {
			refusals = append(refusals, r)
		}
	}
	if len(refusals) == 0 {
		return nil
	}
	slices.SortStableFunc(refusals, func(a, b refusal) int {
		return cmp.Or(cmp.Compare(b.samples, a.samples), cmp.Compare(b.near, a.near), cmp.Compare(b.weight().Rank(), a.weight().Rank()))
	})

	f := s.describe(refusals[0].record)
	s.nameConflicts(&f, refusals[0].record, h.Body.Function)
	f.Notes = f.Notes[:0] // they point at the definition, which is this hotspot
	own := h.SamplesIn(h.Body.Function.Ranges())
	places := map[remark.Location]bool{}
	for _, r := range refusals {
		absorbInto(&f, &r.item)
		if r.samples > 0 && !places[r.record.Location] && len(f.Notes) < listedCallers && 20*r.samples > own {
			share := percent(float64(r.samples) / float64(own))
			noteInto(&f, s.note(fmt.Sprintf("%d%% of its time comes by this call in %s", share, symname.Short(cmp.Or(r.record.Function, r.caller))), userLocation(r.record)))
		}
		places[r.record.Location] = true
	}
	f.Repeats = len(places) - 1
	// Inlining saves nothing of the time that is spent in libraries.
	s.candidates = append(s.candidates, candidate{f, 0.8 * min(s.unexplained(), float64(h.Samples)/float64(h.Total()))})
	return nil
}

// atSampledCalls returns the records that are tied to the calls by which the profile saw a function reached.
func atSampledCalls(program *join.Program, callee *code.Function) (found []*remark.Record, _ error) {
	calls := map[*code.Body][]remark.Address{}
	var callers []*code.Body
	for _, address := range slices.Sorted(maps.Keys(program.Heat.Callee)) {
		if body := program.Binary.Disassemble(program.Binary.FunctionAt(address)); body.InstructionAt(address).Callee == callee.Symbol {
			if calls[body] == nil {
				callers = append(callers, body)
			}
			calls[body] = append(calls[body], address)
		}
	}
	for _, body := range callers {
		records, err := program.Records.InFunction(body)
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			atCall := func(c remark.Copy) bool {
				return c.Fate == remark.FateKept && slices.ContainsFunc(calls[body], func(call remark.Address) bool { return code.Contains(c.Ranges, call) })
			}
			if slices.ContainsFunc(record.Copies, atCall) {
				found = append(found, record)
			}
		}
	}
	return found, nil
}

// weigh counts the samples of a refusal's calls, and reports whether any call is left in the code.
func (s *study) weigh(r *refusal) (stands bool) {
	program := s.hotspot.Program
	for _, c := range r.record.Copies {
		if !c.SupersededBy.IsZero() || len(c.Ranges) == 0 {
			continue
		}
		function := program.Binary.FunctionAt(c.Ranges[0].Start())
		if function == nil {
			continue
		}
		stands, r.caller = true, function.Symbol
		body := program.Binary.Disassemble(function)
		for _, span := range c.Ranges {
			for _, in := range body.InstructionsIn(span) {
				if !in.IsCall() {
					continue
				}
				r.samples += program.Heat.Callee[in.Address]
				for _, near := range body.BlockAt(in.Address).Instructions {
					r.near += program.Heat.Own[near.Address]
				}
			}
		}
	}
	return stands
}
