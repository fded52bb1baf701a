//go:build llvm

package llvm

/*
#include "llvm-c/Core.h"
#include "llvm-c/DebugInfo.h"
#include "shim/shim.h"
*/
import "C"

import "unsafe"

// An Opcode is the operation of an instruction.
type Opcode int

// The opcodes that passes tell apart. A value that is no instruction has opcode 0.
const (
	OpBr            Opcode = C.LLVMBr
	OpSwitch        Opcode = C.LLVMSwitch
	OpInvoke        Opcode = C.LLVMInvoke
	OpCallBr        Opcode = C.LLVMCallBr
	OpUnreachable   Opcode = C.LLVMUnreachable
	OpAdd           Opcode = C.LLVMAdd
	OpFAdd          Opcode = C.LLVMFAdd
	OpSub           Opcode = C.LLVMSub
	OpFSub          Opcode = C.LLVMFSub
	OpMul           Opcode = C.LLVMMul
	OpFMul          Opcode = C.LLVMFMul
	OpUDiv          Opcode = C.LLVMUDiv
	OpSDiv          Opcode = C.LLVMSDiv
	OpFDiv          Opcode = C.LLVMFDiv
	OpURem          Opcode = C.LLVMURem
	OpSRem          Opcode = C.LLVMSRem
	OpShl           Opcode = C.LLVMShl
	OpLShr          Opcode = C.LLVMLShr
	OpAShr          Opcode = C.LLVMAShr
	OpAnd           Opcode = C.LLVMAnd
	OpOr            Opcode = C.LLVMOr
	OpXor           Opcode = C.LLVMXor
	OpAlloca        Opcode = C.LLVMAlloca
	OpLoad          Opcode = C.LLVMLoad
	OpStore         Opcode = C.LLVMStore
	OpGetElementPtr Opcode = C.LLVMGetElementPtr
	OpTrunc         Opcode = C.LLVMTrunc
	OpZExt          Opcode = C.LLVMZExt
	OpSExt          Opcode = C.LLVMSExt
	OpFPToUI        Opcode = C.LLVMFPToUI
	OpFPToSI        Opcode = C.LLVMFPToSI
	OpUIToFP        Opcode = C.LLVMUIToFP
	OpSIToFP        Opcode = C.LLVMSIToFP
	OpFPTrunc       Opcode = C.LLVMFPTrunc
	OpFPExt         Opcode = C.LLVMFPExt
	OpPtrToInt      Opcode = C.LLVMPtrToInt
	OpICmp          Opcode = C.LLVMICmp
	OpFCmp          Opcode = C.LLVMFCmp
	OpPhi           Opcode = C.LLVMPHI
	OpCall          Opcode = C.LLVMCall
	OpSelect        Opcode = C.LLVMSelect
	OpFreeze        Opcode = C.LLVMFreeze
	OpFence         Opcode = C.LLVMFence
	OpCmpXchg       Opcode = C.LLVMAtomicCmpXchg
	OpAtomicRMW     Opcode = C.LLVMAtomicRMW
)

// IsCall reports whether the opcode is that of a call or an invoke.
func (op Opcode) IsCall() bool { return op == OpCall || op == OpInvoke }

// Opcode returns an instruction's operation, and 0 for any other value.
func (v Value) Opcode() Opcode { return Opcode(C.LLVMGetInstructionOpcode(v.ref)) }

// Operand returns an operand. A store has its value first, and a call its callee last.
func (v Value) Operand(index int) Value { return Value{C.LLVMGetOperand(v.ref, C.uint(index))} }

// Operands returns all of an instruction's operands.
func (v Value) Operands() []Value { return v.firstOperands(int(C.LLVMGetNumOperands(v.ref))) }

// Arguments returns what a call passes.
func (v Value) Arguments() []Value { return v.firstOperands(int(C.LLVMGetNumArgOperands(v.ref))) }

func (v Value) firstOperands(count int) []Value {
	operands := make([]Value, count)
	for i := range operands {
		operands[i] = v.Operand(i)
	}
	return operands
}

// IncomingBlock returns the block for which a phi takes the operand with that index.
func (v Value) IncomingBlock(index int) Block {
	return Block{C.LLVMGetIncomingBlock(v.ref, C.uint(index))}
}

// Condition returns the value that a terminator tests, or null.
func (v Value) Condition() Value {
	switch op := v.Opcode(); {
	case op == OpSwitch:
		return v.Operand(0)
	case op == OpBr && C.LLVMIsConditional(v.ref) != 0:
		return Value{C.LLVMGetCondition(v.ref)}
	}
	return Value{}
}

// Called returns what a call calls: a function, a pointer or inline assembly.
func (v Value) Called() Value { return Value{C.LLVMGetCalledValue(v.ref)} }

// AsFunction returns the value as a function, or null if it is none.
func (v Value) AsFunction() Function { return Function{C.LLVMIsAFunction(v.ref)} }

// AsInteger returns the value of an integer constant of up to 64 bits.
func (v Value) AsInteger() (int64, bool) {
	if C.LLVMIsAConstantInt(v.ref) == nil || v.Type().Bits() > 64 {
		return 0, false
	}
	return int64(C.LLVMConstIntGetSExtValue(v.ref)), true
}

// IsConstant reports whether the value is a constant, which the address of a global is too.
func (v Value) IsConstant() bool { return C.LLVMIsConstant(v.ref) != 0 }

// IsGlobalVariable reports whether the value is the address of a global variable.
func (v Value) IsGlobalVariable() bool { return C.LLVMIsAGlobalVariable(v.ref) != nil }

// IsReadOnlyGlobal reports whether the value is the address of a global constant.
func (v Value) IsReadOnlyGlobal() bool {
	return v.IsGlobalVariable() && C.LLVMIsGlobalConstant(v.ref) != 0
}

// IsParameter reports whether the value is a function's parameter.
func (v Value) IsParameter() bool { return C.LLVMIsAArgument(v.ref) != nil }

// IsInlineAssembly reports whether the value is the callee of an asm statement.
func (v Value) IsInlineAssembly() bool { return C.LLVMIsAInlineAsm(v.ref) != nil }

// IsVolatile reports whether a load or store is volatile.
func (v Value) IsVolatile() bool { return C.LLVMGetVolatile(v.ref) != 0 }

// IsAtomic reports whether a load or store is atomic.
func (v Value) IsAtomic() bool { return C.LLVMGetOrdering(v.ref) != C.LLVMAtomicOrderingNotAtomic }

// MayReassociate reports whether a floating-point operation has the licence to be reordered.
func (v Value) MayReassociate() bool {
	return C.LLVMCanValueUseFastMathFlags(v.ref) != 0 && C.LLVMGetFastMathFlags(v.ref)&C.LLVMFastMathAllowReassoc != 0
}

// Parameters returns the function's parameters.
func (f Function) Parameters() []Value {
	parameters := make([]Value, C.LLVMCountParams(f.ref))
	for i := range parameters {
		parameters[i] = Value{C.LLVMGetParam(f.ref, C.uint(i))}
	}
	return parameters
}

// HasBody reports whether the module defines the function.
func (f Function) HasBody() bool { return C.LLVMIsDeclaration(f.ref) == 0 }

// Entry returns the first block of a function that has a body.
func (f Function) Entry() Block { return Block{C.LLVMGetEntryBasicBlock(f.ref)} }

// IsWeak reports whether the linker may put a different function in this one's place.
func (f Function) IsWeak() bool {
	linkage := C.LLVMGetLinkage(f.ref)
	return linkage == C.LLVMWeakAnyLinkage || linkage == C.LLVMLinkOnceAnyLinkage
}

// IsInternal reports whether only this module can name the function.
func (f Function) IsInternal() bool {
	linkage := C.LLVMGetLinkage(f.ref)
	return linkage == C.LLVMInternalLinkage || linkage == C.LLVMPrivateLinkage
}

// Source returns the DIFile of a location that is not null.
func (l Location) Source() Metadata {
	return Metadata{C.LLVMDIScopeGetFile(C.LLVMDILocationGetScope(l.Node().ref))}
}

// ScopeFile returns the DIFile of a DISubprogram.
func (m Metadata) ScopeFile() Metadata { return Metadata{C.LLVMDIScopeGetFile(m.ref)} }

// MetadataAt is the inverse of Metadata.Pointer.
func MetadataAt(p unsafe.Pointer) Metadata { return Metadata{C.LLVMMetadataRef(p)} }

// Alignment returns the bytes to which a load or store takes its address to be aligned.
func (v Value) Alignment() int { return int(C.LLVMGetAlignment(v.ref)) }

// IsMustTail reports whether the value is a call that must reuse its caller's frame.
func (v Value) IsMustTail() bool {
	return v.Opcode() == OpCall && C.LLVMGetTailCallKind(v.ref) == C.LLVMTailCallKindMustTail
}

// Calls reports whether the value is a call to a function, with that function's own type.
func (v Value) Calls(f Function) bool {
	return v.Opcode().IsCall() && v.Called() == f.Value() && C.LLVMGetCalledFunctionType(v.ref) == C.LLVMGlobalGetValueType(f.ref)
}

// HasConstantUsers reports whether a global's initial value or another constant refers to the value.
func (v Value) HasConstantUsers() bool {
	for use := C.LLVMGetFirstUse(v.ref); use != nil; use = C.LLVMGetNextUse(use) {
		if C.LLVMIsAInstruction(C.LLVMGetUser(use)) == nil {
			return true
		}
	}
	return false
}

// IsVariadic reports whether the function takes further arguments after its parameters.
func (f Function) IsVariadic() bool {
	return C.LLVMIsFunctionVarArg(C.LLVMGlobalGetValueType(f.ref)) != 0
}

// OpcodeName returns an instruction's operation as IR spells it.
func (v Value) OpcodeName() string { return C.GoString(C.whyopt_opcode_name(v.ref)) }

// First returns the block's first instruction.
func (b Block) First() Value { return Value{C.LLVMGetFirstInstruction(b.ref)} }
