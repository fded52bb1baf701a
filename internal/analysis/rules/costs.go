package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A measured cost with its cause goes before any guess, whose impact is at most 1.
const measuredCost = 1

func (it *item) isCost() bool {
	return it.weight() == catalog.WeightCause && (it.has("copy") || it.has("allocation"))
}

func (it *item) constructsCopy() bool {
	means, _ := it.record.Arg("Means")
	return it.isCost() && means.Value == "its copy constructor"
}

// costs makes findings of the records that name work done by certain instructions, such as a copy
// or an allocation, and weighs them by those instructions' samples.
func (s *study) costs() {
	h := s.hotspot
	for _, it := range s.items {
		if it.used || !it.isCost() {
			continue
		}
		alike := s.take(func(other *item) bool { return other.kind == it.kind })
		c := s.fold(alike)
		if !s.measured() {
			c.impact = measuredCost // certain work, where a scalar loop is only a chance missed
			s.candidates = append(s.candidates, c)
			continue
		}
		pays := s.payers(alike)
		inCallees := int64(0)
		for in := range h.Instructions(h.Ranges) {
			if pays(in) {
				inCallees += h.Program.Heat.Callee[in.Address]
			}
		}
		c.impact = min(s.share(pays)+float64(inCallees)/float64(h.Total()), 1)
		c.Minor = c.impact < 0.02
		if c.impact >= notable {
			s.explain(pays)
			s.burdened, c.impact = true, c.impact+measuredCost
		}
		s.candidates = append(s.candidates, c)
	}
}

// payers selects the instructions that do the work of some costs. The back end expands a copy into
// moves at its location, and what is allocated is filled and freed too, by calls of their own. The
// library's code that a statement inlines to construct a copy has its like to destroy it.
func (s *study) payers(costs []*item) func(*code.Instruction) bool {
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
	if allocates && costs[0].record.Producer == remark.Go {
		// Go frees nothing by a call, and its locations are whole lines, which make other calls too.
		return func(in *code.Instruction) bool {
			return places[h.FrameOf(in)] && (!in.IsCall() || isAllocator(in.Callee))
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

// copiedBy names the copy for which the hotspot's function runs, if it is a copy constructor or
// mostly works for one. The profile's stacks say which call brings most of a function's time.
func (s *study) copiedBy() error {
	if !s.measured() {
		return nil
	}
	program, function := s.hotspot.Program, s.hotspot.Body.Function
	for range copyDepth {
		call, caller := s.mainCall(function)
		if call == nil {
			return nil
		}
		records, err := program.Records.InFunction(caller)
		if err != nil {
			return err
		}
		for _, record := range records {
			isCall := func(c remark.Copy) bool { return c.Role == "" && code.Contains(c.Ranges, call.Address) }
			if !slices.ContainsFunc(record.Copies, isCall) {
				continue
			}
			// A plain by-value argument is tied to the call that takes it, whose time is not the copy's.
			it := &item{record: record, kind: s.Catalog.KindOf(record)}
			if it.constructsCopy() {
				f := s.describe(record)
				f.Message += "; that copy is why this code runs"
				absorbInto(&f, it)
				s.burdened, s.candidates = true, append(s.candidates, candidate{f, 1 + measuredCost})
				return nil
			}
		}
		function = caller.Function
	}
	return nil
}

// destroysCopy names the copy that straight-line code frees. Its constructor, which is inlined into
// the same frame, is a hotspot of its own and has the record.
func (s *study) destroysCopy() error {
	h := s.hotspot
	frees := func(in *code.Instruction) bool { return strings.HasPrefix(in.Callee, "_Zdl") }
	if len(h.Loops) > 0 || s.burdened || slices.ContainsFunc(s.items, (*item).isCost) || s.share(frees) <= 0.5 {
		return nil
	}
	records, err := h.Program.Records.InFunction(h.Body)
	if err != nil {
		return err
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
	for _, record := range records {
		if it := (&item{record: record, kind: s.Catalog.KindOf(record)}); it.constructsCopy() && slices.ContainsFunc(record.Copies, allocatesHere) {
			f := s.describe(record)
			f.Message += "; this code frees that copy"
			absorbInto(&f, it)
			s.explain(frees)
			s.burdened, s.candidates = true, append(s.candidates, candidate{f, 1 + measuredCost})
			break
		}
	}
	return nil
}

// mainCall returns the call by which more than half of a function's traced samples came, if any.
func (s *study) mainCall(function *code.Function) (main *code.Instruction, in *code.Body) {
	binary, heat := s.hotspot.Program.Binary, s.hotspot.Program.Heat
	var total int64
	for _, address := range slices.Sorted(maps.Keys(heat.Callee)) {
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
