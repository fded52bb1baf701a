//go:build llvm

package llvm

// #include "llvm-c/Core.h"
import "C"

func parameterIndex(parameter int) C.LLVMAttributeIndex { return C.LLVMAttributeIndex(parameter + 1) }

func attributeKind(name string) C.uint {
	data, size := chars(name)
	return C.LLVMGetEnumAttributeKindForName(data, size)
}

// Has reports whether the function has an attribute, such as "noinline".
func (f Function) Has(attribute string) bool {
	_, present := f.Attribute(attribute)
	return present
}

// ParameterHas reports whether a parameter has an attribute, such as "noalias".
func (f Function) ParameterHas(parameter int, attribute string) bool {
	return C.LLVMGetEnumAttributeAtIndex(f.ref, parameterIndex(parameter), attributeKind(attribute)) != nil
}

// ByValueType returns the type that a call copies for a byval argument, or null.
func (v Value) ByValueType(argument int) Type {
	attribute := C.LLVMGetCallSiteEnumAttribute(v.ref, parameterIndex(argument), attributeKind("byval"))
	if attribute == nil {
		return Type{}
	}
	return Type{C.LLVMGetTypeAttributeValue(attribute)}
}
