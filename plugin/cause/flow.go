//go:build llvm

package cause

import (
	"slices"

	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// A set holds some of a loop's instructions.
type set map[*instruction]bool

// closure returns all that one or more steps lead to from an instruction.
func closure(from *instruction, step func(*instruction) []*instruction) set {
	found := set{}
	for work := []*instruction{from}; len(work) > 0; work = work[1:] {
		for _, next := range step(work[0]) {
			if !found[next] {
				found[next], work = true, append(work, next)
			}
		}
	}
	return found
}

// inOrder returns a set's instructions in the order of the body.
func (s set) inOrder() []*instruction {
	instructions := make([]*instruction, 0, len(s))
	for in := range s {
		instructions = append(instructions, in)
	}
	slices.SortFunc(instructions, func(a, b *instruction) int { return a.order - b.order })
	return instructions
}

// first returns the earliest instruction that passes a test, or nil.
func (s set) first(test func(*instruction) bool) (found *instruction) {
	for in := range s {
		if (found == nil || in.order < found.order) && test(in) {
			found = in
		}
	}
	return found
}

func is(ops ...llvm.Opcode) func(*instruction) bool {
	return func(in *instruction) bool { return slices.Contains(ops, in.op) }
}

var isCast = is(llvm.OpTrunc, llvm.OpZExt, llvm.OpSExt, llvm.OpFPExt, llvm.OpFPTrunc, llvm.OpFreeze)

// inputs returns the operands that the loop computes.
func (l *loop) inputs(in *instruction) (inputs []*instruction) {
	for _, operand := range in.operands {
		if from := l.byValue[operand]; from != nil {
			inputs = append(inputs, from)
		}
	}
	return inputs
}

// slice returns a value and all that it is computed from within one iteration. The set is
// shared: do not change it.
func (l *loop) slice(v llvm.Value) set {
	in := l.byValue[v]
	if in == nil {
		return nil
	}
	if in.slice != nil {
		return in.slice
	}
	found := closure(in, func(in *instruction) []*instruction {
		if l.isVariable(in) {
			return nil
		}
		return l.inputs(in)
	})
	found[in], in.slice = true, found
	return found
}

// isVariable reports whether an instruction is a phi that carries a value between iterations.
func (l *loop) isVariable(in *instruction) bool { return in.op == llvm.OpPhi && in.block == l.Header }

// ends returns a variable's value on entry to the loop, and its value for the next iteration.
func (l *loop) ends(variable *instruction) (initial, next llvm.Value) {
	for i, operand := range variable.operands {
		if variable.IncomingBlock(i) == l.Latch {
			next = operand
		} else {
			initial = operand
		}
	}
	return initial, next
}

// origins returns the values that v may be a copy of, through casts and the phis that join branches.
func (l *loop) origins(v llvm.Value) (origins []llvm.Value) {
	for seen := []llvm.Value{v}; len(origins) < len(seen); {
		v := seen[len(origins)]
		origins = append(origins, v)
		if in := l.byValue[v]; in != nil && (isCast(in) || in.op == llvm.OpPhi && !l.isVariable(in)) {
			for _, operand := range in.operands {
				if !slices.Contains(seen, operand) {
					seen = append(seen, operand)
				}
			}
		}
	}
	return origins
}

// alwaysRuns reports whether an instruction is part of every full iteration.
func (l *loop) alwaysRuns(in *instruction) bool { return l.analyses.Dominates(in.block, l.Latch) }

// branchesBefore returns the branches that decide by which path a block is reached, the nearest
// first, back to the last block that every iteration passes through.
func (l *loop) branchesBefore(block llvm.Block) (branches []*instruction) {
	seen := []llvm.Block{block}
	for i := 0; i < len(seen); i++ {
		if i > 0 && l.analyses.Dominates(seen[i], l.Latch) || seen[i] == l.Header {
			continue
		}
		for _, before := range seen[i].Predecessors() {
			if end := l.byValue[before.Terminator()]; end != nil && !slices.Contains(seen, before) {
				if seen = append(seen, before); !end.Condition().IsNil() {
					branches = append(branches, end)
				}
			}
		}
	}
	return branches
}

// reaches reports whether one iteration can lead from a block to another without passing through a
// third, which may be null.
func (l *loop) reaches(from, to, avoiding llvm.Block) bool {
	for seen, i := []llvm.Block{from}, 0; i < len(seen); i++ {
		if seen[i] == avoiding || !slices.Contains(l.blocks, seen[i]) {
			continue
		}
		if seen[i] == to {
			return true
		}
		for _, next := range seen[i].Successors() {
			if next != l.Header && !slices.Contains(seen, next) {
				seen = append(seen, next)
			}
		}
	}
	return false
}

// guards returns the branches that decide whether an instruction runs, the nearest first.
func (l *loop) guards(in *instruction) []*instruction {
	if l.alwaysRuns(in) {
		return nil
	}
	return slices.DeleteFunc(l.branchesBefore(in.block), func(branch *instruction) bool {
		return !l.reaches(branch.block, l.Latch, in.block)
	})
}

// guard returns the nearest of the guards, or nil.
func (l *loop) guard(in *instruction) *instruction {
	if guards := l.guards(in); len(guards) > 0 {
		return guards[0]
	}
	return nil
}

// test returns the value that decides a branch, a select or a phi that joins branches.
func (l *loop) test(in *instruction) llvm.Value {
	switch in.op {
	case llvm.OpSelect:
		return in.operands[0]
	case llvm.OpPhi:
		if branches := l.branchesBefore(in.block); len(branches) > 0 {
			return branches[0].Condition()
		}
	}
	return in.Condition()
}

// condition quotes the test of a branch, a select or a phi that joins branches.
func (l *loop) condition(in *instruction) quote {
	return l.placeOf(l.byValue[l.test(in)], in).expression("test")
}

// follows reports whether v would be invariant, or with moving set would be a linear function of the
// iteration, if the values that the loop reads again were read once.
func (l *loop) follows(v llvm.Value, moving bool) bool {
	return l.slice(v).first(func(in *instruction) bool {
		switch {
		case l.reread[in]:
			return false
		case l.isVariable(in):
			return !moving || !l.variables[in].Induction && !l.blamed[in]
		case in.op == llvm.OpPhi:
			return !slices.ContainsFunc(l.inputs(in), func(from *instruction) bool { return l.reread[from] })
		}
		return in.op == llvm.OpLoad || in.op.IsCall() && !hasPrefix(calleeName(in.Value), "llvm.")
	}) == nil
}

// isExplained reports whether the only irregular parts of a value are those that a record names.
func (l *loop) isExplained(v llvm.Value) bool {
	slice := l.slice(v)
	return slice.first(func(in *instruction) bool { return l.blamed[in] }) != nil ||
		slice.first(func(in *instruction) bool { return l.reread[in] }) != nil && l.follows(v, true)
}
