package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A twin is one of the source functions that share a piece of code, since they came out the same.
type twin struct {
	// places are those of its records, by kind and in order.
	places map[string][]remark.Location
	// samples are the hotspot's that came through calls of it.
	samples int64
}

// twinsOf returns the functions that were folded into a hotspot's, that one too, by symbol. They are the
// aliases that were compiled in their own right.
func (s *Session) twinsOf(st *stacks, h *join.Hotspot) (map[string]*twin, error) {
	function := h.Body.Function
	if !slices.ContainsFunc(function.Aliases, func(alias string) bool { return symname.Short(alias) != symname.Short(function.Symbol) }) {
		return nil, nil
	}
	twins := map[string]*twin{}
	for _, symbol := range append([]string{function.Symbol}, function.Aliases...) {
		twins[symbol] = &twin{places: map[string][]remark.Location{}}
	}
	calls := st.callsInto(h)
	for record, err := range h.Program.Records.All() {
		if err != nil {
			return nil, err
		}
		if t := twins[record.Function]; t != nil {
			t.places[record.Kind()] = append(t.places[record.Kind()], record.Location)
		}
		// The instruction calls an address, but a record on it says which name the source called.
		for address, count := range calls {
			if slices.ContainsFunc(record.Copies, func(c remark.Copy) bool { return code.Contains(c.Ranges, address) }) {
				callee, _ := s.catalog.Match(record).Value("Callee")
				if name, _, _ := strings.Cut(callee.Text, "/"); twins[name] != nil && record.Outcome != remark.Passed && isOneCall(h.Program, record, address) {
					twins[name].samples += count
					delete(calls, address)
				}
			}
		}
	}
	for symbol, t := range twins {
		if len(t.places) == 0 && t.samples == 0 && symbol != function.Symbol {
			delete(twins, symbol)
		}
	}
	return twins, nil
}

// isOneCall reports whether a record is on the call at an address, not on a loop around it.
func isOneCall(program *join.Program, record *remark.Record, address remark.Address) bool {
	call := program.Binary.Disassemble(program.Binary.FunctionAt(address)).InstructionAt(address)
	return call != nil && slices.ContainsFunc(record.Copies, func(c remark.Copy) bool { return slices.Contains(c.Ranges, call.Range()) })
}

// callsInto counts a hotspot's samples by the address of the program's call that led to its function.
func (st *stacks) callsInto(h *join.Hotspot) map[remark.Address]int64 {
	calls := map[remark.Address]int64{}
	if st == nil {
		return calls
	}
	for _, sample := range st.byHotspot[h] {
		if len(sample.Stack) > 1 && st.modules[sample.Stack[1].Module].program == h.Program && h.Program.Binary.FunctionAt(st.address(sample.Stack[1])) != nil {
			calls[st.address(sample.Stack[1])] += sample.Count
		}
	}
	return calls
}

// nameTwins says which functions share a hotspot's code, and names it after the one that ran. The
// debug information and the remarks' ties are those of the one that the linker kept.
func (s *Session) nameTwins(st *stacks, h *join.Hotspot, described *result.Hotspot) error {
	twins, err := s.twinsOf(st, h)
	if len(twins) < 2 {
		return err
	}
	kept, samples := h.Body.Function.Symbol, map[string]int64{}
	for symbol, t := range twins {
		samples[symbol] = t.samples
	}
	symbols := mostFirst(samples)
	for _, symbol := range symbols {
		if name := symname.Short(symbol); !slices.Contains(described.Folded, name) {
			described.Folded = append(described.Folded, name)
		}
	}
	ran := symbols[0]
	if ran == kept || 2*samples[ran] <= h.Total() {
		return nil
	}
	described.Function, described.Display = ran, symname.Short(ran)
	if h.Frame.Instance.Parent != nil {
		return nil
	}
	described.Frame = described.Display
	lines := counterparts(twins[kept], twins[ran])
	moved := func(location remark.Location) (remark.Location, string) {
		location = s.sources.Locate(lines[location.Line])
		return location, s.sources.Excerpt(location)
	}
	if to := lines[h.Frame.Location.Line]; to.File == h.Frame.Location.File && to.Line == h.Frame.Location.Line {
		return nil // they are instances of one template
	}
	described.Location, described.Excerpt = moved(described.Location)
	described.Findings = slices.Clone(described.Findings)
	for i := range described.Findings {
		f := &described.Findings[i]
		note := result.Note{Message: fmt.Sprintf("this was said of `%s`, whose code is the same", symname.Short(kept)), Location: f.Location, Excerpt: f.Excerpt}
		f.Location, f.Excerpt = moved(f.Location)
		f.Notes = append([]result.Note{note}, f.Notes...)
		// An edit would change the function that did not run.
		f.Suggestions = slices.Clone(f.Suggestions)
		for j := range f.Suggestions {
			if len(f.Suggestions[j].Flags) == 0 {
				f.Suggestions[j].Action = result.Action{}
			}
		}
	}
	return nil
}

// counterparts returns, for lines of one twin, the places at which the other has the same records.
func counterparts(from, to *twin) map[uint32]remark.Location {
	lines := map[uint32]remark.Location{}
	for _, kind := range slices.Sorted(maps.Keys(from.places)) {
		if places := from.places[kind]; len(places) == len(to.places[kind]) {
			for i, place := range places {
				if _, known := lines[place.Line]; !known {
					lines[place.Line] = to.places[kind][i]
				}
			}
		}
	}
	return lines
}
