//go:build llvm

package cause

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// wayOut returns a block outside the loop that a terminator leads to, or null.
func (l *loop) wayOut(end *instruction) llvm.Block {
	for _, next := range end.block.Successors() {
		if !slices.Contains(l.blocks, next) {
			return next
		}
	}
	return llvm.Block{}
}

// exitBranches returns the branches and switches that may leave the loop.
func (l *loop) exitBranches() (exits []*instruction) {
	for _, in := range l.instructions {
		if (in.op == llvm.OpBr || in.op == llvm.OpSwitch) && !l.wayOut(in).IsNil() {
			exits = append(exits, in)
		}
	}
	return exits
}

// tests splits a condition at its ands and ors, by which LLVM joins exits.
func (l *loop) tests(condition llvm.Value) (tests []*instruction) {
	in := l.byValue[condition]
	if in == nil {
		return nil
	}
	isLogical := is(llvm.OpAnd, llvm.OpOr, llvm.OpSelect, llvm.OpFreeze)
	parts := closure(in, func(in *instruction) []*instruction {
		if t := in.Type(); isLogical(in) && t.Kind() == llvm.TypeInteger && t.Bits() == 1 {
			return l.inputs(in)
		}
		return nil
	})
	if len(parts) == 0 {
		return []*instruction{in}
	}
	return slices.DeleteFunc(parts.inOrder(), isLogical)
}

// exits reports the tests that keep the iterations from being counted, and whether there are any.
func (l *loop) exits() bool {
	uncounted := l.UncountedExits()
	if len(uncounted) == 0 {
		return false
	}
	type exit struct{ branch, test *instruction }
	var open, counting []exit
	counted := false
	for _, branch := range l.exitBranches() {
		if !slices.Contains(uncounted, branch.block) {
			counted = true
			continue
		}
		for _, test := range l.tests(branch.Condition()) {
			switch {
			case l.isExplained(test.Value):
				counted = true
			case l.follows(test.Value, true) && test.op == llvm.OpICmp && l.alwaysRuns(branch):
				counting = append(counting, exit{branch, test})
			default:
				open = append(open, exit{branch, test})
			}
		}
	}
	if len(open) == 0 && !l.opaque && len(l.reread) == 0 && len(l.blamed) == 0 && !l.hasSplitCounter() {
		for _, e := range counting {
			q := l.placeOf(e.test, e.branch).expression("test")
			l.add(illegal, q.place, builder.UnknownTripCount{Condition: q.value(), Why: "may be passed over if the counter wraps around or its step is zero"})
		}
	}
	for _, e := range open {
		q := l.placeOf(e.test, e.branch).expression("test")
		slice := l.slice(e.test.Value)
		if slice.first(l.isSplitCounter) != nil && slice.first(is(llvm.OpLoad)) == nil || l.opaque && q.viaLibrary && l.handler(e.branch) != nil {
			continue
		}
		if counted || len(counting) > 0 || len(open) > 1 && !l.isInHead(q) {
			l.add(illegal, q.place, builder.EarlyExit{Condition: q.value(), Basis: new("the data"), Handler: l.handler(e.branch)})
		} else {
			l.add(illegal, q.place, builder.UnknownTripCount{Condition: q.value(), Why: l.whyUncounted(e.test)})
		}
	}
	return true
}

// isInHead reports whether a test is the loop statement's own.
func (l *loop) isInHead(q quote) bool {
	statement, err := q.file().Loop(q.pos())
	return err == nil && statement.Header.Contains(q.span)
}

func (l *loop) whyUncounted(test *instruction) string {
	slice := l.slice(test.Value)
	switch {
	case slice.first(is(llvm.OpLoad)) != nil:
		return "depends on data that the loop reads"
	case slice.first(func(in *instruction) bool { return in.op.IsCall() && !hasPrefix(calleeName(in.Value), "llvm.") }) != nil:
		return "depends on the result of a call"
	case test.op == llvm.OpFCmp:
		return "compares floating-point values"
	}
	return "is on a variable that does not change by a fixed step"
}

// handler returns the function that an exit calls on its way to ending the program or throwing.
func (l *loop) handler(branch *instruction) *catalog.IRValue {
	block := l.wayOut(branch)
	if next := block.Successors(); len(next) == 1 { // a block that only gives the loop an exit of its own
		block = next[0]
	}
	for v := range block.Instructions() {
		if v.Opcode().IsCall() {
			if callee := v.Called().AsFunction(); !callee.IsNil() && callee.Has("noreturn") {
				return new(l.callee(callee))
			}
		}
	}
	return nil
}

// countedExits reports further exits that can be counted, which the vectorizer takes only in some
// shapes. They are the cause if there is no other.
func (l *loop) countedExits() {
	exits := l.exitBranches()
	if len(exits) < 2 || l.has(illegal) || len(l.reread) > 0 {
		return
	}
	for _, branch := range exits {
		if q := l.condition(branch); !l.isInHead(q) && branch.block != l.Latch {
			l.add(illegal, q.place, builder.EarlyExit{Condition: q.value(), Handler: l.handler(branch)})
		}
	}
}
