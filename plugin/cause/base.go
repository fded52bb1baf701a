//go:build llvm

package cause

import (
	"path"
	"slices"

	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// quoteFixed quotes a load whose address never changes. The load of an array's base has the location
// of the element that it leads to, and then loses the subscript.
func (l *loop) quoteFixed(a *access) quote {
	q := l.quote(a.instruction)
	if l.isPartOfMacro(a, q) {
		noun := "value"
		if a.element.Kind() == llvm.TypePointer {
			noun = "pointer"
		}
		q.text = "<" + noun + " in " + q.text + ">"
		return q
	}
	base, subscript, ok := q.withoutSubscript()
	switch {
	case !ok || a.element.Kind() != llvm.TypePointer:
	case q.viaLibrary && isSmartPointer(a.Location()):
		q.text = base + ".get()"
	case q.viaLibrary:
		q.text = base + ".data()"
	case len(q.file().Names(subscript)) > 0 && !hasVariableIndex(a.pointer) && slices.ContainsFunc(a.users, is(llvm.OpGetElementPtr)):
		q.text = base
	}
	return q
}

// isPartOfMacro reports whether a fixed load is quoted as a macro that stands for more than the load:
// the loop's head, or an element that it leads to.
func (l *loop) isPartOfMacro(a *access, q quote) bool {
	if _, isMacro := q.file().Macro(q.pos()); !isMacro {
		return false
	}
	return l.sources.at(l.Start.Location()).Place() == q.Place() || slices.ContainsFunc(a.users, func(user *instruction) bool {
		return user.op == llvm.OpGetElementPtr && l.sources.of(user.Value).Place() == q.Place()
	})
}

func isSmartPointer(location llvm.Location) bool {
	for ; !location.Node().IsNil(); location = location.InlinedAt().Location() {
		if file := path.Base(location.Place().File); hasPrefix(file, "unique_ptr", "shared_ptr") {
			return true
		}
	}
	return false
}

func hasVariableIndex(pointer llvm.Value) bool {
	for ; pointer.Opcode() == llvm.OpGetElementPtr; pointer = pointer.Operand(0) {
		if slices.ContainsFunc(pointer.Operands()[1:], func(index llvm.Value) bool { return !index.IsConstant() }) {
			return true
		}
	}
	return false
}
