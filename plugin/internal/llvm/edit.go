//go:build llvm

package llvm

/*
#include "llvm-c/Core.h"
#include "llvm-c/DebugInfo.h"
#include "shim/shim.h"
*/
import "C"

// WithParameterType returns a function that takes over this one's name, body, attributes and
// metadata, but has another type and no attributes for one parameter. The uses of that parameter and
// of the function itself are left for the caller to replace.
func (f Function) WithParameterType(index int, t Type) Function {
	return Function{C.whyopt_with_parameter_type(f.ref, C.uint(index), t.ref)}
}

// Redirect makes a call go to another function with one argument replaced, less its attributes. It
// stays the same instruction, and so keeps its remarks.
func (v Value) Redirect(callee Function, index int, argument Value) {
	C.whyopt_redirect_call(v.ref, callee.ref, C.uint(index), argument.ref)
}

// LoadBefore inserts a load before an instruction and at its location, with the type and alignment of
// another load.
func (v Value) LoadBefore(pointer, like Value) Value {
	builder := C.LLVMCreateBuilderInContext(C.LLVMGetTypeContext(v.Type().ref))
	defer C.LLVMDisposeBuilder(builder)
	C.LLVMPositionBuilderBefore(builder, v.ref)
	var unnamed C.char
	load := C.LLVMBuildLoad2(builder, like.Type().ref, pointer.ref, &unnamed)
	C.LLVMSetAlignment(load, C.LLVMGetAlignment(like.ref))
	C.LLVMInstructionSetDebugLoc(load, C.LLVMInstructionGetDebugLoc(v.ref))
	return Value{load}
}

// ReplaceWith gives an instruction's uses another value, and deletes it.
func (v Value) ReplaceWith(replacement Value) {
	C.LLVMReplaceAllUsesWith(v.ref, replacement.ref)
	C.LLVMInstructionEraseFromParent(v.ref)
}

// Delete removes a function that has no uses.
func (f Function) Delete() { C.LLVMDeleteFunction(f.ref) }

// RemoveAttribute removes one of LLVM's own attributes from the function.
func (f Function) RemoveAttribute(name string) {
	C.LLVMRemoveEnumAttributeAtIndex(f.ref, functionIndex, attributeKind(name))
}

// RemoveCallAttribute removes one of LLVM's own function attributes from a call.
func (v Value) RemoveCallAttribute(name string) {
	C.LLVMRemoveCallSiteEnumAttribute(v.ref, functionIndex, attributeKind(name))
}
