package bound

import (
	"maps"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// A Motion says how a value changes from one iteration of a loop to the next.
type Motion uint8

// The motions, least first.
const (
	Invariant Motion = iota
	Even             // as a counter does
	Irregular        // it is loaded from a moving address, or multiplied or selected
)

// A Flow is what a loop's instructions alone say of its values.
type Flow struct {
	// Address has the motion of each access's address, Divisor that of each divisor, and Test that of what each branch tests.
	Address, Divisor, Test map[*code.Instruction]Motion
	// Exits are the branches out of the loop that the program survives, and that depend on data that it reads.
	Exits []*code.Instruction
}

// flowOf takes the instructions in the order of their addresses, which is near enough to that of execution.
func flowOf(loop *code.Loop, stack code.Register) *Flow {
	flow := &Flow{Address: map[*code.Instruction]Motion{}, Divisor: map[*code.Instruction]Motion{}, Test: map[*code.Instruction]Motion{}}
	var registers [code.RegisterCount]Motion
	most := func(set code.RegisterSet) (motion Motion) {
		for r := range set.All() {
			motion = max(motion, registers[r])
		}
		return motion
	}
	// The first round finds the counters, and two more carry them to every use.
	for range 3 {
		for _, block := range loop.Blocks {
			for i := range block.Instructions {
				in := &block.Instructions[i]
				effects := in.Effects()
				address, loaded := most(effects.Address), Invariant
				if effects.Loads && address > Invariant {
					loaded = Irregular
				}
				value := max(most(effects.Reads), loaded)
				switch op := effects.Operation; {
				case value > Invariant && (op == code.OpMultiply || op == code.OpDivide || op == code.OpSelect):
					value = Irregular
				case effects.Reads.Meets(effects.Writes) && op != code.OpMove:
					value = max(value, Even)
				}
				if flow.Address[in], flow.Divisor[in] = address, loaded; !effects.Divisor.InMemory {
					flow.Divisor[in] = registers[effects.Divisor.Register]
				}
				for r := range effects.Writes.All() {
					if registers[r] = value; effects.Advances.Has(r) {
						registers[r] = max(address, Even)
					}
				}
				if registers[stack] = Invariant; in.Flow == code.Branch {
					flow.Test[in] = value
				}
				if in.Flow == code.Branch && value == Irregular && !slices.Contains(flow.Exits, in) && slices.ContainsFunc(block.Successors, func(next *code.Block) bool {
					return !loop.Encloses(next.Loop) && !isFatal(next)
				}) {
					flow.Exits = append(flow.Exits, in)
				}
			}
		}
	}
	return flow
}

// isFatal reports whether a block leads straight to a call that does not come back, or to a trap.
func isFatal(block *code.Block) bool {
	if len(block.Successors) == 1 {
		block = block.Successors[0]
	}
	return len(block.Successors) == 0 && (block.Last().Flow == code.Call || block.Last().Flow == code.Trap)
}

// walk stands in for bursts: it goes round a loop by the blocks that have most samples. It knows no
// address and no misprediction. It returns nil where it finds no way round.
func walk(h *join.Hotspot) *replay.Behaviour {
	const steps, longestPath = 2000, 500
	if len(h.Loops) == 0 {
		return nil
	}
	loop := h.MainLoop()
	var path []replay.Step
	for block := loop.Header; len(path) == 0 || block != loop.Header; {
		for i := range block.Instructions {
			path = append(path, replay.Step{In: &block.Instructions[i]})
		}
		inside := slices.DeleteFunc(slices.Clone(block.Successors), func(next *code.Block) bool { return next.Loop != loop })
		if len(inside) == 0 || len(path) > longestPath {
			return nil
		}
		heat := func(b *code.Block) int64 { return h.SamplesIn([]remark.Range{b.Range}) }
		block = slices.MaxFunc(inside, func(a, b *code.Block) int { return int(heat(a) - heat(b)) })
	}
	return replay.Replay([]replay.Burst{{Steps: slices.Repeat(path, steps/len(path))}}, nil)
}

// unrolled counts the copies of a loop's body by its moving accesses: each has one place in the source.
func unrolled(h *join.Hotspot, flow *Flow) int {
	type access struct {
		frame join.Frame
		class code.Class
	}
	copies := map[access]int{}
	for in, motion := range flow.Address {
		if frame := h.FrameOf(in); motion > Invariant && accesses(in) && frame.Location.Column > 0 {
			copies[access{frame, in.Class}]++
		}
	}
	if len(copies) == 0 {
		return 1
	}
	counts := slices.Sorted(maps.Values(copies))
	return counts[len(counts)/2]
}
