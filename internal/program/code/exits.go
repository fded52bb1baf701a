package code

import (
	"github.com/whyopt/whyopt/internal/program/language/routine"
)

// comesBack reports whether control may continue after a call.
func (b *Binary) comesBack(call *Instruction) bool {
	if routine.JobOf(call.Callee).NeverReturns() {
		return false
	}
	callee := b.FunctionAt(call.Target)
	return callee == nil || callee.Range.Start() != call.Target || b.returns.get(callee, b.hasExit)
}

// hasExit reports whether a function has an instruction that could leave it. One that only ends
// in calls or traps, as a program's own fatal() does, has none.
func (b *Binary) hasExit(function *Function) bool {
	ranges := function.Ranges()
	var in Instruction
	for _, r := range ranges {
		for data, address := b.bytesOf(r), r.Start(); len(data) > 0; data, address = data[in.Size:], in.Range().End() {
			in = b.decodeOne(data, address)
			if in.Flow == Return || in.Flow == IndirectJump || (in.Flow == Jump || in.Flow == Branch) && !Contains(ranges, in.Target) {
				return true
			}
		}
	}
	return in.Flow == Next && in.Class&Nop == 0 // assembly may run on into the next symbol
}
