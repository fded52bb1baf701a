package rules

import (
	"maps"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/remark"
)

const aggregateCopy kindName = "whyopt/AggregateCopy"

func (it *item) isCost() bool { return it.isCause() && it.has("copy", "allocation") }

// constructsCopy reports whether a copy runs the type's own code, for which it has no size.
func (it *item) constructsCopy() bool {
	_, sized := it.record.Arg("Bytes")
	return it.is(aggregateCopy) && !sized
}

// costsRule takes the records that name work done by certain instructions, such as a copy or an
// allocation, and weighs them by those instructions' samples.
var costsRule = rule{name: "copies and allocations", needs: ofCode, kinds: []kindName{aggregateCopy}, run: func(s *study) (drafts []*draft) {
	for _, it := range s.items {
		if it.used || !it.isCost() {
			continue
		}
		// Without a profile it is still certain work, where a scalar loop is only a chance missed.
		d := s.fold(s.take(func(other *item) bool { return other.kind == it.kind }), removable)
		if drafts = append(drafts, d); !s.measured() {
			d.saves = 1
			continue
		}
		payers := s.payers(d.items)
		pays := func(in *code.Instruction) bool { return payers(in) && !s.explained[in.Address] }
		if d.saves = min(s.share(pays)+s.inCallees(pays), 1); d.saves >= notable {
			s.explain(pays)
			s.burdened = true
		}
	}
	return drafts
}}

// payers selects the instructions that do the work of some costs. The back end expands a copy into
// moves at its location, and what is allocated is filled and freed too, by calls of their own. The
// library's code that a statement inlines to construct a copy has its like to destroy it.
func (s *study) payers(costs []*item) selection {
	h := s.hotspot
	places := map[join.Frame]bool{}
	statements := map[join.Frame]bool{}
	statementOf := func(frame join.Frame) (statement join.Frame, inLibrary bool) {
		statement, ok := frame.Nearest(language.Library)
		inLibrary = ok && statement != frame
		statement.Location.Column = 0
		return statement, inLibrary
	}
	for in := range h.Instructions(h.Ranges) {
		if frame := h.FrameOf(in); anyCovers(costs, in) && !frame.Location.IsZero() {
			places[frame] = true
			if statement, inLibrary := statementOf(frame); inLibrary && costs[0].constructsCopy() {
				statements[statement] = true
			}
		}
	}
	allocates := costs[0].has("allocation")
	if costs[0].record.Producer == remark.Go {
		// Go frees nothing by a call, and its locations are whole lines, which do other work too.
		return func(in *code.Instruction) bool {
			if job := routine.JobOf(in.Callee); allocates || in.IsCall() {
				return places[h.FrameOf(in)] && (allocates && job == routine.Allocate || !allocates && job == routine.Copy)
			}
			return places[h.FrameOf(in)] && in.Class&(code.Vector|code.StringOp) != 0
		}
	}
	return func(in *code.Instruction) bool {
		frame := h.FrameOf(in)
		statement, inLibrary := statementOf(frame)
		return anyCovers(costs, in) || places[frame] || inLibrary && statements[statement] || allocates && h.Program.Heat.Library[in.Address] > 0
	}
}

// copyDepth is how many constructors deep a copy's work is traced back to it.
const copyDepth = 4

// copiedByRule names the copy for which the hotspot's function runs, if it is a copy constructor or
// mostly works for one. The profile's stacks say which call brings most of a function's time.
var copiedByRule = rule{name: "the copy that a function works for", needs: ofSamples, run: func(s *study) []*draft {
	function := s.hotspot.Body.Function
	for range copyDepth {
		call, caller := s.mainCall(function)
		if call == nil {
			break
		}
		// A plain by-value argument is tied to the call that takes it, whose time is not the copy's.
		isCall := func(c remark.Copy) bool { return c.Role == "" && code.Contains(c.Ranges, call.Address) }
		if drafts := s.blameCopy(caller, isCall, func(text string) remark.Record { return builder.CopyRuns{Text: text}.Record() }); drafts != nil {
			return drafts
		}
		function = caller.Function
	}
	return nil
}}

// freesCopyRule names the copy that straight-line code frees. Its constructor, which is inlined into
// the same frame, is a hotspot of its own and has the record.
var freesCopyRule = rule{name: "the copy that code frees", needs: ofSamples | ofStraight, run: func(s *study) []*draft {
	h := s.hotspot
	frees := func(in *code.Instruction) bool { return in.Callee != "" && routine.JobOf(in.Callee) == routine.Free }
	if s.burdened || slices.ContainsFunc(s.items, (*item).isCost) || s.share(frees) <= 0.5 {
		return nil
	}
	allocatesHere := func(c remark.Copy) bool {
		for in := range h.Instructions(c.Ranges) {
			for frame := h.FrameOf(in); frame.Instance != nil && h.Program.Heat.Library[in.Address] > 0; frame = frame.Outer() {
				if frame.Instance == h.Frame.Instance {
					return true
				}
			}
		}
		return false
	}
	drafts := s.blameCopy(h.Body, allocatesHere, func(text string) remark.Record { return builder.CopyFreed{Text: text}.Record() })
	if drafts != nil {
		s.explain(frees)
	}
	return drafts
}}

// blameCopy lays all of the hotspot's time to a function's first copy constructor with a selected copy.
func (s *study) blameCopy(body *code.Body, selected func(remark.Copy) bool, why phrase) []*draft {
	for _, record := range s.recordsIn(body) {
		if !slices.ContainsFunc(record.Copies, selected) {
			continue
		}
		if it := s.itemOf(record); it.constructsCopy() {
			s.burdened = true
			return []*draft{{lead: record, phrases: []phrase{why}, items: []*item{it}, saves: 1, weight: removable}}
		}
	}
	return nil
}

// mainCall returns the call by which more than half of a function's traced samples came, if any.
func (s *study) mainCall(function *code.Function) (main *code.Instruction, in *code.Body) {
	binary, heat := s.hotspot.Program.Binary, s.hotspot.Program.Heat
	var total int64
	for _, address := range slices.Sorted(maps.Keys(heat.Callers[function.Whole()])) {
		body := binary.Disassemble(binary.FunctionAt(address))
		if call := body.InstructionAt(address); call.Target == function.Range.Start() {
			if total += heat.Callee[address]; main == nil || heat.Callee[address] > heat.Callee[main.Address] {
				main, in = call, body
			}
		}
	}
	if main == nil || 2*heat.Callee[main.Address] <= total {
		return nil, nil
	}
	return main, in
}
