//go:build llvm

// Package analysis asks LLVM's analyses about one function: loops, scalar evolution, aliasing and
// the target. Asking changes neither the function nor what later passes decide.
package analysis

/*
#cgo LDFLAGS: -Wl,--unresolved-symbols=ignore-all
#include "shim/analysis.h"
*/
import "C"

import (
	"unsafe"

	"github.com/whyopt/whyopt/plugin/internal/llvm"
	_ "github.com/whyopt/whyopt/plugin/internal/llvm/analysis/shim" // defines what analysis.h declares
)

// A Function holds the analyses of one function, each made on first use. It and its loops are
// valid until Close, during which time the function must not change.
type Function struct{ c *C.WhyoptAnalyses }

// Open starts on a function that has a body. manager is the function analysis manager.
func Open(function llvm.Function, manager llvm.Analyses) Function {
	return Function{C.whyoptAnalysesNew(function.Pointer(), manager.Pointer())}
}

// OpenInModule is Open for a module pass, which has the module analysis manager.
func OpenInModule(function llvm.Function, module llvm.Module, manager llvm.Analyses) Function {
	return Function{C.whyoptAnalysesNew(function.Pointer(), C.whyoptFunctionManager(module.Pointer(), manager.Pointer()))}
}

// Close frees the analyses.
func (f Function) Close() { C.whyoptAnalysesFree(f.c) }

// Calls returns the calls and invokes, in order. Of intrinsics it has only memcpy and memmove.
func (f Function) Calls() []llvm.Value { return collect(C.whyoptCalls(f.c), llvm.ValueAt) }

// AtomicUpdates returns the atomicrmw instructions, in order.
func (f Function) AtomicUpdates() []llvm.Value {
	return collect(C.whyoptAtomicUpdates(f.c), llvm.ValueAt)
}

// A Call is what LLVM knows of a call's target.
type Call struct {
	// Library is set for a function of the C or C++ library that LLVM knows.
	Library   bool
	Allocates bool
	// Widens is set if the call is, or may be replaced by, an intrinsic that also takes vectors.
	Widens bool
	// VectorVariant is set if -fveclib or `declare simd` gives the function a vector version.
	VectorVariant bool
}

// Call describes a call.
func (f Function) Call(call llvm.Value) Call {
	c := C.whyoptCallFacts(f.c, call.Pointer())
	return Call{bool(c.library), bool(c.allocates), bool(c.widens), bool(c.vectorVariant)}
}

// Demangle returns the full name of a function, with its parameters in C++.
func Demangle(function llvm.Function) string {
	text := C.whyoptDemangle(function.Pointer())
	return C.GoStringN(text.bytes, C.int(text.count))
}

// Dominates reports whether every path to below passes through above.
func (f Function) Dominates(above, below llvm.Block) bool {
	return bool(C.whyoptDominates(f.c, above.Pointer(), below.Pointer()))
}

// MayWrite reports whether an instruction may change what a load, store or call touches.
func (f Function) MayWrite(instruction, reader llvm.Value) bool {
	return bool(C.whyoptMayWrite(f.c, instruction.Pointer(), reader.Pointer()))
}

// MayRead reports whether an instruction may read what a load or store touches.
func (f Function) MayRead(instruction, access llvm.Value) bool {
	return bool(C.whyoptMayRead(f.c, instruction.Pointer(), access.Pointer()))
}

// MayOverlap reports whether two loads or stores may touch one address, in any two iterations.
func (f Function) MayOverlap(access, other llvm.Value) bool {
	return bool(C.whyoptMayOverlap(f.c, access.Pointer(), other.Pointer()))
}

// LoadableAt reports whether a load like the one given cannot fault on pointer, just before at.
func (f Function) LoadableAt(pointer, load, at llvm.Value) bool {
	return bool(C.whyoptLoadableAt(f.c, pointer.Pointer(), load.Pointer(), at.Pointer()))
}

// Captures returns instructions that may keep a copy of a pointer. Past LLVM's limit on the uses
// that it follows, the list is incomplete.
func (f Function) Captures(pointer llvm.Value) []llvm.Value {
	return collect(C.whyoptCaptures(f.c, pointer.Pointer()), llvm.ValueAt)
}

// VectorSupport reports whether the target has a masked form of a load or store, and one with an
// address for each lane.
func (f Function) VectorSupport(access llvm.Value) (masked, gathered bool) {
	support := C.whyoptAccessSupport(f.c, access.Pointer())
	return bool(support.masked), bool(support.gathered)
}

// VectorIsSlower reports whether an arithmetic operation or a cast costs more for each lane of a
// vector than alone.
func (f Function) VectorIsSlower(instruction llvm.Value) bool {
	return bool(C.whyoptVectorIsSlower(f.c, instruction.Pointer()))
}

// UnderlyingObject returns a pointer less its offsets and casts.
func UnderlyingObject(pointer llvm.Value) llvm.Value {
	return llvm.ValueAt(C.whyoptUnderlyingObject(pointer.Pointer()))
}

// ReadsMemory reports whether an instruction may read memory.
func ReadsMemory(instruction llvm.Value) bool {
	return bool(C.whyoptReadsMemory(instruction.Pointer()))
}

// WritesMemory reports whether an instruction may write memory.
func WritesMemory(instruction llvm.Value) bool {
	return bool(C.whyoptWritesMemory(instruction.Pointer()))
}

// AlwaysContinues reports whether an instruction can neither throw, nor exit, nor run for ever.
func AlwaysContinues(instruction llvm.Value) bool {
	return bool(C.whyoptAlwaysContinues(instruction.Pointer()))
}

func collect[T any](list C.WhyoptList, wrap func(unsafe.Pointer) T) []T {
	items := make([]T, list.count)
	for i, item := range unsafe.Slice(list.items, list.count) {
		items[i] = wrap(item)
	}
	return items
}
