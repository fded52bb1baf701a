//go:build llvm

package analysis

// #include "shim/analysis.h"
import "C"

import (
	"unsafe"

	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// A Loop is a natural loop.
type Loop struct {
	// Latch and Preheader are nil unless the loop has just one of each.
	Header, Latch, Preheader llvm.Block
	// Start is the location of the loop's keyword, or nil.
	Start llvm.Metadata
	// Vectorized marks the vectorizer's own output, and Disabled a loop that it is told to leave.
	Vectorized, Disabled bool

	f    Function
	loop unsafe.Pointer
}

func (f Function) loopAt(loop unsafe.Pointer) Loop {
	c := C.whyoptLoopFacts(loop)
	return Loop{
		Header: llvm.BlockAt(c.header), Latch: llvm.BlockAt(c.latch), Preheader: llvm.BlockAt(c.preheader),
		Start: llvm.MetadataAt(c.start), Vectorized: bool(c.vectorized), Disabled: bool(c.disabled),
		f: f, loop: loop,
	}
}

// InnermostLoops returns the loops that hold no other.
func (f Function) InnermostLoops() []Loop { return collect(C.whyoptInnermostLoops(f.c), f.loopAt) }

// LoopAround returns the innermost loop that holds a block.
func (f Function) LoopAround(block llvm.Block) (Loop, bool) {
	loop := C.whyoptLoopAround(f.c, block.Pointer())
	if loop == nil {
		return Loop{}, false
	}
	return f.loopAt(loop), true
}

// Blocks returns the loop's blocks, each after all that lead to it within one iteration.
func (l Loop) Blocks() []llvm.Block { return collect(C.whyoptLoopBlocks(l.f.c, l.loop), llvm.BlockAt) }

// UncountedExits returns the blocks that leave the loop after a number of iterations that cannot be
// computed beforehand.
func (l Loop) UncountedExits() []llvm.Block {
	return collect(C.whyoptUncountedExits(l.f.c, l.loop), llvm.BlockAt)
}

// MaxTrips returns a bound on the number of iterations, or 0 if none is known.
func (l Loop) MaxTrips() uint32 { return uint32(C.whyoptMaxTrips(l.f.c, l.loop)) }

// A Phi is what the vectorizer makes of a variable that is carried round a loop.
type Phi struct {
	// Accepted is set for an induction, a reduction, and a value of the previous iteration.
	Accepted, Induction bool
	// Ordered is a floating-point operation that the vectorizer would reorder and may not, or nil.
	Ordered llvm.Value
}

// Phi classifies a phi of the header. The loop must have a latch and a preheader.
func (l Loop) Phi(phi llvm.Value) Phi {
	c := C.whyoptClassifyPhi(l.f.c, l.loop, phi.Pointer())
	return Phi{bool(c.accepted), bool(c.induction), llvm.ValueAt(c.orderedOperation)}
}

// An Address says how a pointer changes as a loop runs.
type Address struct {
	// Base is the object or the pointer from which the address is an offset. It may be nil.
	Base llvm.Value
	// An Invariant address stays the same. An Affine one moves by the same step in each iteration.
	Invariant, Affine bool
	// Step is in bytes, and OuterStep is that of the first address in the loop around this one.
	Step, OuterStep           int64
	StepKnown, OuterStepKnown bool
}

// Address describes a pointer.
func (l Loop) Address(pointer llvm.Value) Address {
	c := C.whyoptAddress(l.f.c, l.loop, pointer.Pointer())
	return Address{
		Base: llvm.ValueAt(c.base), Invariant: bool(c.invariant), Affine: bool(c.affine),
		Step: int64(c.step), StepKnown: bool(c.stepKnown),
		OuterStep: int64(c.outerStep), OuterStepKnown: bool(c.outerStepKnown),
	}
}

// A Distance is how far one pointer is ahead of another in the first iteration.
type Distance struct {
	Bytes      int64
	BytesKnown bool
	// Steps is 1 or -1 if the two move alike and are one step apart, even an unknown step; else 0.
	Steps int64
}

// Distance compares two pointers.
func (l Loop) Distance(from, to llvm.Value) Distance {
	c := C.whyoptDistance(l.f.c, l.loop, from.Pointer(), to.Pointer())
	return Distance{int64(c.bytes), bool(c.known), int64(c.steps)}
}

// AlwaysLoadable reports whether a load could run in every iteration without a fault.
func (l Loop) AlwaysLoadable(load llvm.Value) bool {
	return bool(C.whyoptAlwaysLoadable(l.f.c, l.loop, load.Pointer()))
}

// Accesses is the vectorizer's own verdict on a loop's loads and stores. It stops at the first
// obstacle, and says nothing of a loop with a call or with no trip count.
type Accesses struct {
	// Safe is set if memory allows vectorizing, given the run-time checks.
	Safe   bool
	Checks uint32
	// Pairs holds, if Safe, the accesses of the first few checks, and else each unsafe dependence.
	Pairs [][2]llvm.Value
}

// Accesses analyses the loop's loads and stores.
func (l Loop) Accesses() Accesses {
	c := C.whyoptAccesses(l.f.c, l.loop)
	accesses := Accesses{Safe: bool(c.safe), Checks: uint32(c.checks)}
	for values := collect(c.pairs, llvm.ValueAt); len(values) > 0; values = values[2:] {
		accesses.Pairs = append(accesses.Pairs, [2]llvm.Value(values))
	}
	return accesses
}
