//go:build llvm

package cause

import (
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// orderedOperations reports the instructions that have no vector form at all.
func (l *loop) orderedOperations() {
	typeReported := false
	for _, in := range l.instructions {
		isAccess := in.op == llvm.OpLoad || in.op == llvm.OpStore
		order := ""
		switch {
		case in.op == llvm.OpAtomicRMW, in.op == llvm.OpCmpXchg, in.op == llvm.OpFence, isAccess && in.IsAtomic():
			order = "atomic"
		case isAccess && in.IsVolatile():
			order = "volatile"
		case in.op == llvm.OpSwitch && l.wayOut(in).IsNil():
			q := l.condition(in)
			l.add(switchVerdict(), q.place, builder.Switch{Ways: uint32(len(in.block.Successors())), Condition: q.value()})
		case !typeReported && !isAccess && in.op != llvm.OpPhi && !isCast(in):
			if name := wideType(in.Type()); name != "" {
				q := l.placeOf(in).operation()
				l.add(unprofitable|illegal, q.place, builder.UnsupportedType{Operation: q.value(), Type: name})
				typeReported = true
			}
		}
		if order != "" {
			q := l.quote(in)
			l.add(illegal, q.place, builder.OrderedAccess{Access: q.value(), Order: order})
			l.opaque = true
		}
	}
}

func wideType(t llvm.Type) string {
	switch kind := t.Kind(); {
	case kind == llvm.TypeExtended:
		return "long double"
	case kind == llvm.TypeQuad:
		return "128-bit floating point"
	case kind == llvm.TypeInteger && t.Bits() == 128:
		return "128-bit integers"
	}
	return ""
}

// switchVerdict is what a switch does to a loop. The vectorizer takes switches since LLVM 20.
func switchVerdict() verdict {
	if llvm.Major < 20 {
		return illegal
	}
	return unprofitable
}
