//go:build llvm

package cause

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
)

// interferer returns what may change the address of an access, or if it is a store, read it. It
// returns nil if that is no false alarm: the loop works on that same array, or lends it to a call.
func (l *loop) interferer(a *access, writers []*instruction) (found *instruction) {
	if a.Base.IsNil() {
		return nil
	}
	others := writers
	if a.stores() {
		others = slices.Concat(writers, l.calls)
		for _, b := range l.accesses {
			others = append(others, b.instruction)
		}
	}
	rank := 0
	for _, other := range others {
		b := other.access
		if b != nil && b.pointer == a.pointer || b == nil && !other.op.IsCall() ||
			!l.analyses.MayWrite(other.Value, a.Value) && (!a.stores() || !l.analyses.MayRead(other.Value, a.Value)) {
			continue
		}
		switch {
		case b != nil && l.inOneArray(a, b):
			return nil
		case b == nil && l.lends(other, a.Base) && (l.alwaysRuns(other) || a.Base.Opcode() != llvm.OpAlloca):
			return nil
		case rank < mostSuspect && (found == nil || l.suspicion(other) > rank):
			found, rank = other, l.suspicion(other)
		}
	}
	return found
}

const mostSuspect = 2

// suspicion ranks what may alias an access. A store that moves is the one whose range is unknown.
func (l *loop) suspicion(in *instruction) int {
	switch a := l.accessOf(in.Value); {
	case a == nil:
		return 1
	case a.stores() && !a.Invariant && !l.follows(a.pointer, false):
		return mostSuspect
	}
	return 0
}

// inOneArray reports whether an access that stays in place is to an element of the array that
// another goes through, and not to a neighbouring field.
func (l *loop) inOneArray(fixed, other *access) bool {
	if fixed.Base != other.Base || fixed.element != other.element {
		return false
	}
	text := l.quote(fixed.instruction).text
	return strings.HasSuffix(text, "]") || hasPrefix(text, "*", "<") || strings.Contains(text, "].")
}

func (l *loop) lends(call *instruction, object llvm.Value) bool {
	return slices.ContainsFunc(call.Arguments(), func(v llvm.Value) bool {
		return v.Type().Kind() == llvm.TypePointer && analysis.UnderlyingObject(v) == object
	})
}

func (l *loop) whyAliased(a *access, other *instruction) string {
	b, types := l.accessOf(other.Value), l.module.Context().Kind("tbaa")
	isByte := func(a *access) bool { return a.element.Kind() == llvm.TypeInteger && a.size == 1 }
	switch {
	case b == nil:
		return "the compiler cannot see all that the call does"
	case isByte(b) && b.stores():
		return "a char store may change an object of any type"
	case isByte(b) || isByte(a):
		return "a char access may touch an object of any type"
	case a.Attachment(types).IsNil() || b.Attachment(types).IsNil():
		return "their types are not used to tell them apart, as with -fno-strict-aliasing"
	case a.element == b.element:
		return "both have the same type, and the pointers may be equal"
	}
	return "a union, vector or may_alias type may touch an object of any type"
}
