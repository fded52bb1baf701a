//go:build llvm

package llvm

/*
#include "llvm-c/Core.h"
#include "llvm-c/Target.h"
*/
import "C"

// A Type is an llvm::Type.
type Type struct{ ref C.LLVMTypeRef }

// A TypeKind is a class of types.
type TypeKind int

// The kinds that passes tell apart.
const (
	TypeFloat    TypeKind = C.LLVMFloatTypeKind
	TypeDouble   TypeKind = C.LLVMDoubleTypeKind
	TypeExtended TypeKind = C.LLVMX86_FP80TypeKind
	TypeQuad     TypeKind = C.LLVMFP128TypeKind
	TypeInteger  TypeKind = C.LLVMIntegerTypeKind
	TypeStruct   TypeKind = C.LLVMStructTypeKind
	TypeArray    TypeKind = C.LLVMArrayTypeKind
	TypePointer  TypeKind = C.LLVMPointerTypeKind
	TypeVector   TypeKind = C.LLVMVectorTypeKind
)

// Type returns the value's type.
func (v Value) Type() Type { return Type{C.LLVMTypeOf(v.ref)} }

// ObjectType returns the type of the memory at an alloca, a global variable or the base of a
// getelementptr, and null for any other value.
func (v Value) ObjectType() Type {
	switch op := v.Opcode(); {
	case op == OpAlloca:
		return Type{C.LLVMGetAllocatedType(v.ref)}
	case op == OpGetElementPtr:
		return Type{C.LLVMGetGEPSourceElementType(v.ref)}
	case v.IsGlobalVariable():
		return Type{C.LLVMGlobalGetValueType(v.ref)}
	}
	return Type{}
}

// IsNil reports whether the handle is null.
func (t Type) IsNil() bool { return t.ref == nil }

// Kind returns the type's class.
func (t Type) Kind() TypeKind { return TypeKind(C.LLVMGetTypeKind(t.ref)) }

// Bits returns the width of an integer type.
func (t Type) Bits() int { return int(C.LLVMGetIntTypeWidth(t.ref)) }

// Name returns the name of a struct type, such as "class.std::vector.3". It may be empty.
func (t Type) Name() string { return C.GoString(C.LLVMGetStructName(t.ref)) }

// Elements returns the types of a struct's fields, or the one type of an array's elements.
func (t Type) Elements() (elements []Type) {
	switch t.Kind() {
	case TypeArray:
		elements = append(elements, Type{C.LLVMGetElementType(t.ref)})
	case TypeStruct:
		for i := range C.LLVMCountStructElementTypes(t.ref) {
			elements = append(elements, Type{C.LLVMStructGetTypeAtIndex(t.ref, i)})
		}
	}
	return elements
}

// String returns the type as IR spells it.
func (t Type) String() string {
	text := C.LLVMPrintTypeToString(t.ref)
	defer C.LLVMDisposeMessage(text)
	return C.GoString(text)
}

// SizeOf returns the bytes that a type takes in an array, and 0 if that is not fixed.
func (m Module) SizeOf(t Type) uint64 {
	if C.LLVMTypeIsSized(t.ref) == 0 || t.Kind() == C.LLVMScalableVectorTypeKind {
		return 0
	}
	return uint64(C.LLVMABISizeOfType(C.LLVMGetModuleDataLayout(m.ref), t.ref))
}
