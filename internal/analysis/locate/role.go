package locate

import (
	"slices"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// isVector reports whether a loop computes on vectors, or moves them other than to spill them.
func isVector(loop *code.Loop) bool {
	for in := range loop.OwnInstructions() {
		if in.Class.Has(code.Vector) && (in.Class&code.Arithmetic != 0 || in.Class&(code.Load|code.Store) != 0 && in.Class&code.Stack == 0) {
			return true
		}
	}
	return false
}

func (s *subject) hasVectorLoop() bool { return slices.ContainsFunc(s.loops, isVector) }

// roleOf tells what a loop does among the copies of a loop that was vectorized. LLVM runs one
// scalar loop both for the last iterations and when the checks fail; it counts as a remainder.
func roleOf(loop *code.Loop, copies []*code.Loop) remark.Role {
	switch {
	case slices.ContainsFunc(copies, func(other *code.Loop) bool { return other != loop && isVector(other) && leadsTo(other, loop) }):
		return remark.RoleRemainder
	case isVector(loop):
		return remark.RoleVector
	}
	return remark.RoleFallback
}

// leadsTo reports whether control can pass from one loop to another, within one iteration of the
// loop around both.
func leadsTo(from, to *code.Loop) bool {
	around := from.Parent
	seen := map[*code.Block]bool{}
	for pending := []*code.Block{from.Header}; len(pending) > 0; {
		block := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if to.Encloses(block.Loop) {
			return true
		}
		for _, next := range block.Successors {
			if !seen[next] && (around == nil || next != around.Header && around.Encloses(next.Loop)) {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	return false
}
