//go:build llvm

// Package llvm is LLVM for Go, as far as the plugin needs it. It binds the C API of whichever LLVM
// has loaded the plugin, and through package shim what that API lacks.
//
// Handles are comparable, and the zero handle is null. Strings point into LLVM's memory unless a
// method says otherwise: clone those that are to outlive the object.
package llvm

/*
#cgo LDFLAGS: -Wl,--unresolved-symbols=ignore-all
#include "llvm-c/Core.h"
#include "llvm-c/DebugInfo.h"
#include "llvm/Config/llvm-config.h"
#include "shim/shim.h"
*/
import "C"

import (
	"iter"
	"unsafe"

	_ "github.com/whyopt/whyopt/plugin/internal/llvm/shim" // defines the functions of shim.h
)

// Major is the version of the LLVM that the plugin is built for.
const Major = C.LLVM_VERSION_MAJOR

type (
	// A Module is an llvm::Module.
	Module struct{ ref C.LLVMModuleRef }
	// A Function is an llvm::Function.
	Function struct{ ref C.LLVMValueRef }
	// A Block is an llvm::BasicBlock.
	Block struct{ ref C.LLVMBasicBlockRef }
	// A Value is an llvm::Value, most often an instruction.
	Value struct{ ref C.LLVMValueRef }
	// Analyses is an analysis manager of the running pipeline.
	Analyses struct{ manager unsafe.Pointer }
)

// ModuleAt is the inverse of Module.Pointer.
func ModuleAt(p unsafe.Pointer) Module { return Module{C.LLVMModuleRef(p)} }

// FunctionAt is the inverse of Function.Pointer.
func FunctionAt(p unsafe.Pointer) Function { return Function{C.LLVMValueRef(p)} }

// BlockAt is the inverse of Block.Pointer.
func BlockAt(p unsafe.Pointer) Block { return Block{C.LLVMBasicBlockRef(p)} }

// ValueAt is the inverse of Value.Pointer.
func ValueAt(p unsafe.Pointer) Value { return Value{C.LLVMValueRef(p)} }

// Pointer returns the C++ object.
func (m Module) Pointer() unsafe.Pointer { return unsafe.Pointer(m.ref) }

// Pointer returns the C++ object.
func (f Function) Pointer() unsafe.Pointer { return unsafe.Pointer(f.ref) }

// Pointer returns the C++ object.
func (b Block) Pointer() unsafe.Pointer { return unsafe.Pointer(b.ref) }

// Pointer returns the C++ object.
func (v Value) Pointer() unsafe.Pointer { return unsafe.Pointer(v.ref) }

// Pointer returns the C++ object.
func (a Analyses) Pointer() unsafe.Pointer { return a.manager }

// IsNil reports whether the handle is null.
func (f Function) IsNil() bool { return f.ref == nil }

// IsNil reports whether the handle is null.
func (b Block) IsNil() bool { return b.ref == nil }

// IsNil reports whether the handle is null.
func (v Value) IsNil() bool { return v.ref == nil }

func view[Size C.size_t | C.uint](data *C.char, size Size) string {
	return unsafe.String((*byte)(unsafe.Pointer(data)), int(size))
}

func text(s C.WhyString) string { return view(s.data, s.size) }

func chars(s string) (*C.char, C.size_t) {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(s))), C.size_t(len(s))
}

// viewAs reads a C array as a slice of the Go type that wraps its elements.
func viewAs[Wrapper, Element any](first *Element, count C.size_t) []Wrapper {
	return unsafe.Slice((*Wrapper)(unsafe.Pointer(first)), count)
}

// SourceFile returns the name of the file that the module was compiled from.
func (m Module) SourceFile() string {
	var size C.size_t
	data := C.LLVMGetSourceFileName(m.ref, &size)
	return view(data, size)
}

// Identifier returns the name of the file that the host read the module from.
func (m Module) Identifier() string {
	var size C.size_t
	data := C.LLVMGetModuleIdentifier(m.ref, &size)
	return view(data, size)
}

// Functions yields the functions that have a body.
func (m Module) Functions() iter.Seq[Function] { return m.functions(false) }

// Declarations yields the functions that have none.
func (m Module) Declarations() iter.Seq[Function] { return m.functions(true) }

func (m Module) functions(declared bool) iter.Seq[Function] {
	return func(yield func(Function) bool) {
		for f := C.LLVMGetFirstFunction(m.ref); f != nil; f = C.LLVMGetNextFunction(f) {
			if (C.LLVMIsDeclaration(f) != 0) == declared && !yield(Function{f}) {
				return
			}
		}
	}
}

// ReportError makes the compile fail with a message, as any error of LLVM's own does.
func (m Module) ReportError(message string) {
	data, size := chars(message)
	C.whyopt_report_error(m.ref, data, size)
}

// Value returns the function as a value.
func (f Function) Value() Value { return Value(f) }

// Name returns the function's symbol.
func (f Function) Name() string { return f.Value().Name() }

// Subprogram returns the function's debug info, which may be null.
func (f Function) Subprogram() Metadata { return Metadata{C.LLVMGetSubprogram(f.ref)} }

// Blocks yields the function's blocks.
func (f Function) Blocks() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for b := C.LLVMGetFirstBasicBlock(f.ref); b != nil && yield(Block{b}); {
			b = C.LLVMGetNextBasicBlock(b)
		}
	}
}

// Function returns the function that holds the block.
func (b Block) Function() Function { return Function{C.LLVMGetBasicBlockParent(b.ref)} }

// Terminator returns the block's last instruction.
func (b Block) Terminator() Value { return Value{C.LLVMGetBasicBlockTerminator(b.ref)} }

// Instructions yields the block's instructions.
func (b Block) Instructions() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := C.LLVMGetFirstInstruction(b.ref); i != nil; i = C.LLVMGetNextInstruction(i) {
			// From LLVM 19 on, debug information is not among the instructions.
			if (Major >= 19 || C.LLVMIsADbgInfoIntrinsic(i) == nil) && !yield(Value{i}) {
				return
			}
		}
	}
}

// Successors returns the blocks that b may branch to.
func (b Block) Successors() []Block {
	end := b.Terminator().ref
	blocks := make([]Block, C.LLVMGetNumSuccessors(end))
	for i := range blocks {
		blocks[i] = Block{C.LLVMGetSuccessor(end, C.uint(i))}
	}
	return blocks
}

// Predecessors returns the blocks that may branch to b, once for each edge.
func (b Block) Predecessors() (blocks []Block) {
	for user := range (Value{C.LLVMBasicBlockAsValue(b.ref)}).Users() {
		blocks = append(blocks, user.Block())
	}
	return blocks
}

// Name returns the value's name, which is empty for most instructions.
func (v Value) Name() string {
	var size C.size_t
	data := C.LLVMGetValueName2(v.ref, &size)
	return view(data, size)
}

// Block returns the block that holds an instruction.
func (v Value) Block() Block { return Block{C.LLVMGetInstructionParent(v.ref)} }

// Users yields the instructions that use the value, once for each use.
func (v Value) Users() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for use := C.LLVMGetFirstUse(v.ref); use != nil; use = C.LLVMGetNextUse(use) {
			if user := C.LLVMIsAInstruction(C.LLVMGetUser(use)); user != nil && !yield(Value{user}) {
				return
			}
		}
	}
}

// IsUsed reports whether anything uses the value.
func (v Value) IsUsed() bool { return C.LLVMGetFirstUse(v.ref) != nil }

// IsPhi reports whether the value is a phi.
func (v Value) IsPhi() bool { return C.LLVMIsAPHINode(v.ref) != nil }

// HasVectors reports whether an instruction's result or first operand is a vector.
func (v Value) HasVectors() bool {
	isVector := func(v C.LLVMValueRef) bool { return C.LLVMGetTypeKind(C.LLVMTypeOf(v)) == C.LLVMVectorTypeKind }
	return isVector(v.ref) || C.LLVMGetNumOperands(v.ref) > 0 && isVector(C.LLVMGetOperand(v.ref, 0))
}

// IsStore reports whether the value is a store.
func (v Value) IsStore() bool { return C.LLVMIsAStoreInst(v.ref) != nil }

// Address returns the pointer of a load or a store, or null.
func (v Value) Address() Value {
	switch C.LLVMGetInstructionOpcode(v.ref) {
	case C.LLVMLoad:
		return Value{C.LLVMGetOperand(v.ref, 0)}
	case C.LLVMStore:
		return Value{C.LLVMGetOperand(v.ref, 1)}
	}
	return Value{}
}

// BranchesOnConstant reports whether a terminator is a conditional branch that always goes one way.
func (v Value) BranchesOnConstant() bool {
	return C.LLVMIsABranchInst(v.ref) != nil && C.LLVMIsConditional(v.ref) != 0 && C.LLVMIsConstant(C.LLVMGetCondition(v.ref)) != 0
}

// Location returns an instruction's debug location.
func (v Value) Location() Location { return Metadata{C.LLVMInstructionGetDebugLoc(v.ref)}.Location() }
