package code

import (
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// nameHeldCallees names the calls through a register that was loaded from the GOT long before. Without
// a PLT, as in Rust, the compiler keeps the address of a function that a loop calls in a register.
func (body *Body) nameHeldCallees() {
	b := body.binary
	if b.Machine != AMD64 {
		return
	}
	for _, block := range body.Blocks {
		for i := range block.Instructions {
			in := &block.Instructions[i]
			if in.Flow != Call || in.Target != 0 || in.Callee != "" {
				continue
			}
			// Only these registers outlive a call.
			if e := in.x86(); e.is(0xff) && !e.memory && slices.Contains([]int8{3, x86RBP, 12, 13, 14, 15}, e.rm) {
				in.Callee = b.calleeThrough(body.slotHeld(Register(e.rm), block, i), b.Functions())
			}
		}
	}
}

// slotHeld returns the address from which a register was loaded on every way to an instruction, or 0.
func (body *Body) slotHeld(register Register, block *Block, index int) (slot remark.Address) {
	type stretch struct {
		block *Block
		end   int
	}
	seen := map[*Block]bool{}
ways:
	for pending := []stretch{{block, index}}; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		for i := s.end - 1; i >= 0; i-- {
			in := &s.block.Instructions[i]
			if effects := in.Effects(); effects.Operation != OpUnknown && !effects.Writes.Has(register) {
				continue
			}
			if e := in.x86(); !e.is(x86MoveFrom) || !e.memory || e.base != x86RIP || slot != 0 && slot != in.data {
				return 0
			}
			slot = in.data
			continue ways
		}
		if s.block == body.Entry || len(s.block.Predecessors) == 0 {
			return 0
		}
		for _, before := range s.block.Predecessors {
			if !seen[before] {
				seen[before], pending = true, append(pending, stretch{before, len(before.Instructions)})
			}
		}
	}
	return slot
}
