package join

import (
	"cmp"
	"iter"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// RoleSetup is the role of the code around a loop's copies that comes from the loop's own lines:
// trip counts, hoisted values, and iterations that were peeled off.
const RoleSetup remark.Role = "setup"

// A Hotspot is an innermost machine loop with its sibling copies, one handler of a dispatch
// loop, or else the straight-line code of one inline frame. No instruction is in two.
type Hotspot struct {
	Program *Program
	Body    *code.Body
	// Frame is the innermost frame of the code that is not in the standard library, where there is
	// one. Origin is the innermost of all.
	Frame, Origin Frame
	// Loops are the sibling copies; there are none in straight-line code.
	Loops []*code.Loop
	// Dispatch is set for a handler: it is the jump that chooses among it and its like.
	Dispatch *code.Instruction
	// Parts are the hotspot's code by role, hottest first. Straight-line code is one part with no role.
	Parts  []Part
	Ranges []remark.Range
	// Samples counts the samples at the hotspot's instructions, and LibrarySamples those in the
	// libraries that they call.
	Samples, LibrarySamples int64
	// Count is the greatest PGO count of its records. Depth is the number of loops around its code.
	Count uint64
	Depth int
}

// A Frame is a place in one instance of a source function.
type Frame struct {
	Instance *code.Instance
	Location remark.Location
}

// Outer returns the frame that f was inlined into. Its Instance is nil if there is none.
func (f Frame) Outer() Frame { return Frame{f.Instance.Parent, f.Instance.CallSite} }

// Nearest returns the innermost of f and the frames around it whose code is owner's or nearer to
// the user than that.
func (f Frame) Nearest(owner language.Owner) (Frame, bool) {
	for ; f.Instance != nil; f = f.Outer() {
		if !f.Location.IsZero() && language.OwnerOf(f.Location.File) <= owner {
			return f, true
		}
	}
	return Frame{}, false
}

// Within returns the frame of an instance that is f or is around it.
func (f Frame) Within(instance *code.Instance) (Frame, bool) {
	for f.Instance != nil && f.Instance != instance {
		f = f.Outer()
	}
	return f, f.Instance != nil
}

// A Part is the code of a hotspot that has one role.
type Part struct {
	Role    remark.Role
	Ranges  []remark.Range
	Samples int64
}

// Total returns the samples that the hotspot answers for.
func (h *Hotspot) Total() int64 { return h.Samples + h.LibrarySamples }

// Part returns the code with a role, which may be none.
func (h *Hotspot) Part(role remark.Role) Part {
	for _, part := range h.Parts {
		if part.Role == role {
			return part
		}
	}
	return Part{Role: role}
}

// Instructions yields the function's instructions in the ranges.
func (h *Hotspot) Instructions(ranges []remark.Range) iter.Seq[*code.Instruction] {
	return func(yield func(*code.Instruction) bool) {
		for _, r := range ranges {
			instructions := h.Body.InstructionsIn(r)
			for i := range instructions {
				if !yield(&instructions[i]) {
					return
				}
			}
		}
	}
}

// FrameOf returns the innermost frame of an instruction.
func (h *Hotspot) FrameOf(in *code.Instruction) Frame { return h.Program.frameAt(in.Address) }

func (p *Program) frameAt(address remark.Address) Frame {
	place := p.Binary.PlaceOf(address)
	return Frame{place.Instance, place.Location}
}

// SamplesIn returns the samples that the function's code in the ranges answers for.
func (h *Hotspot) SamplesIn(ranges []remark.Range) (samples int64) {
	if heat := h.Program.Heat; heat != nil {
		for in := range h.Instructions(ranges) {
			samples += heat.Own[in.Address] + heat.Library[in.Address]
		}
	}
	return samples
}

// Hotspots returns the hotspots of the programs, hottest first. With a profile they are those that
// have samples. Without, they are ranked by PGO count, then by loop depth with the user's code first.
func Hotspots(programs []*Program) ([]*Hotspot, error) {
	var hotspots []*Hotspot
	for _, program := range programs {
		found, err := program.hotspots()
		if err != nil {
			return nil, err
		}
		hotspots = append(hotspots, found...)
	}
	foreign := make(map[*Hotspot]int, len(hotspots))
	for _, h := range hotspots {
		if _, ok := h.Frame.Nearest(language.User); !ok {
			foreign[h] = 1
		}
	}
	slices.SortStableFunc(hotspots, func(a, b *Hotspot) int {
		return cmp.Or(cmp.Compare(b.Total(), a.Total()), cmp.Compare(b.Count, a.Count),
			cmp.Compare(min(b.Depth, 1), min(a.Depth, 1)), cmp.Compare(foreign[a], foreign[b]),
			cmp.Compare(b.Depth, a.Depth), cmp.Compare(min(len(b.Loops), 1), min(len(a.Loops), 1)))
	})
	return hotspots, nil
}

// hotspots returns the program's hotspots in the order of their functions.
func (p *Program) hotspots() ([]*Hotspot, error) {
	functions := p.candidates()
	found, errs := make([][]*Hotspot, len(functions)), make([]error, len(functions))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(functions)); i = next.Add(1) - 1 {
				found[i], errs[i] = p.partition(p.Binary.Disassemble(functions[i]))
			}
		})
	}
	workers.Wait()
	return slices.Concat(found...), cmp.Or(errs...)
}

// candidates returns, by address, the functions that have samples, or without a profile, source lines.
func (p *Program) candidates() []*code.Function {
	functions := map[*code.Function]bool{}
	if p.Heat == nil {
		for _, function := range p.Binary.Functions() {
			if !function.IsStub() && p.Binary.UnitAt(function.Range.Start()) != nil {
				functions[function.Whole()] = true
			}
		}
	} else {
		for _, samples := range []map[remark.Address]int64{p.Heat.Own, p.Heat.Library} {
			for address := range samples {
				functions[p.Binary.FunctionAt(address).Whole()] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(functions), func(a, b *code.Function) int {
		return cmp.Compare(a.Range.Start(), b.Range.Start())
	})
}

// Dialect returns the language and the compiler of the hotspot's function.
func (h *Hotspot) Dialect() language.Dialect {
	unit := h.Program.Binary.UnitAt(h.Ranges[0].Start())
	if unit == nil {
		return language.Dialect{}
	}
	return language.OfUnit(unit.Producer, unit.Name).In(h.Body.Function.Symbol)
}

// MainLoop returns the hottest copy of the hotspot's loop, or without a profile the first.
func (h *Hotspot) MainLoop() *code.Loop {
	return slices.MaxFunc(h.Loops, func(a, b *code.Loop) int { return cmp.Compare(h.SamplesIn(a.Ranges), h.SamplesIn(b.Ranges)) })
}
