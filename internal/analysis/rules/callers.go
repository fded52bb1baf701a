package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// A caller is listed if it is among the first listedCallers, and brings listedShare of a function's time.
const listedCallers, listedShare = 3, 0.05

// A refusal is a call of the hotspot's function that was not inlined and is still there.
type refusal struct {
	*item
	// samples are the function's own that came by this call, and near those of the code around it.
	samples, near int64
}

// callersRule says of a hot, small function why its hottest callers did not inline it.
var callersRule = rule{name: "callers", needs: ofSamples | ofStraight, run: func(s *study) []*draft {
	h := s.hotspot
	if !gainsByInlining(h.Program, h.Body.Function) || s.isBeyondReach(h.Body.Function) {
		return nil
	}
	records, err := h.Program.Records.AboutCallee(h.Body.Function.Symbol)
	if s.err = err; len(records) == 0 { // GCC's records name no symbol
		records = s.atSampledCalls(h.Body.Function)
	}
	var refusals []refusal
	for _, record := range records {
		r := refusal{item: s.itemOf(record)}
		if r.refusesInlining() && s.weigh(&r) {
			refusals = append(refusals, r)
		}
	}
	if len(refusals) == 0 {
		return nil
	}
	slices.SortStableFunc(refusals, func(a, b refusal) int {
		return cmp.Or(cmp.Compare(b.samples, a.samples), cmp.Compare(b.near, a.near), cmp.Compare(b.weight().Rank(), a.weight().Rank()))
	})

	// The lead's notes point at the definition, which is this hotspot.
	d := &draft{lead: refusals[0].record, phrases: s.conflicts(refusals[0].item, h.Body.Function), terse: true, saves: s.inliningGain(), weight: direct}
	if refusals[0].record.Function == h.Body.Function.Symbol { // a recursion is not inlined, but rewritten
		d.weight = partial
	}
	places := map[remark.Location]bool{}
	for _, r := range refusals {
		d.items, places[r.record.Location] = append(d.items, r.item), true
	}
	d.repeats = len(places) - 1
	s.tellCallers(d)
	return []*draft{d}
}}

// tellCallers lists the calls that bring most of the own time of a function without loops.
func (s *study) tellCallers(d *draft) {
	h := s.hotspot
	if len(h.Loops) > 0 || h.Dispatch != nil {
		return
	}
	var own int64
	for in := range h.Instructions(h.Body.Function.Ranges()) {
		own += h.Program.Heat.Own[in.Address]
	}
	if 2*h.Samples < own {
		return
	}
	var calls []bound.Culprit
	callers := h.Program.Heat.Callers[h.Body.Function]
	for _, address := range slices.Sorted(maps.Keys(callers)) {
		call := h.Program.Binary.Disassemble(h.Program.Binary.FunctionAt(address)).InstructionAt(address)
		calls = append(calls, bound.Culprit{In: call, Share: float64(callers[address]) / float64(own)})
	}
	calls = s.byLine(calls)
	for _, call := range calls[:min(len(calls), listedCallers)] {
		if call.Share > listedShare {
			by := builder.CallersShare{Percent: percent(call.Share), Caller: symbolOf(h.Program.BodyOf(call.In).Function)}
			d.tell(s.observed(by, s.lineOf(call.In)), asNote)
		}
	}
}

// atSampledCalls returns the records that are tied to the calls by which the profile saw a function reached.
func (s *study) atSampledCalls(callee *code.Function) (found []*remark.Record) {
	program := s.hotspot.Program
	calls := map[*code.Body][]remark.Address{}
	var callers []*code.Body
	for _, address := range slices.Sorted(maps.Keys(program.Heat.Callers[callee])) {
		if body := program.Binary.Disassemble(program.Binary.FunctionAt(address)); body.InstructionAt(address).Callee == callee.Symbol {
			if calls[body] == nil {
				callers = append(callers, body)
			}
			calls[body] = append(calls[body], address)
		}
	}
	for _, body := range callers {
		for _, record := range s.recordsIn(body) {
			atCall := func(c remark.Copy) bool {
				return c.Fate == remark.FateKept && slices.ContainsFunc(calls[body], func(call remark.Address) bool { return code.Contains(c.Ranges, call) })
			}
			if slices.ContainsFunc(record.Copies, atCall) {
				found = append(found, record)
			}
		}
	}
	return found
}

// weigh counts the samples of a refusal's calls, and reports whether any call is left in the code.
func (s *study) weigh(r *refusal) (stands bool) {
	program := s.hotspot.Program
	for _, c := range r.record.Copies {
		if !locate.IsFinal(r.record, &c) || len(c.Ranges) == 0 {
			continue
		}
		function := program.Binary.FunctionAt(c.Ranges[0].Start())
		if function == nil {
			continue
		}
		stands = true
		body := program.Binary.Disassemble(function)
		for _, span := range c.Ranges {
			for _, in := range body.InstructionsIn(span) {
				if !in.IsCall() {
					continue
				}
				r.samples += program.Heat.Callers[s.hotspot.Body.Function][in.Address]
				for _, near := range body.BlockAt(in.Address).Instructions {
					r.near += program.Heat.Own[near.Address]
				}
			}
		}
	}
	return stands
}
