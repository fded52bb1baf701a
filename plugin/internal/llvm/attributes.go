//go:build llvm

package llvm

// #include "llvm-c/Core.h"
import "C"

import "unsafe"

// Triple returns the module's target.
func (m Module) Triple() string { return C.GoString(C.LLVMGetTarget(m.ref)) }

// Flag returns the value of a module flag, or null.
func (m Module) Flag(name string) Metadata {
	data, size := chars(name)
	return Metadata{C.LLVMGetModuleFlag(m.ref, data, size)}
}

// AddUnionFlag adds a module flag whose value is a tuple. Linking takes the union of such tuples.
func (m Module) AddUnionFlag(name string, tuple Metadata) {
	data, size := chars(name)
	C.LLVMAddModuleFlag(m.ref, C.LLVMModuleFlagBehaviorAppendUnique, data, size, tuple.ref)
}

const functionIndex = ^C.LLVMAttributeIndex(0)

// Attribute returns one of the function's own attributes. Only a quoted one has a value.
func (f Function) Attribute(name string) (value string, present bool) {
	data, size := chars(name)
	if kind := C.LLVMGetEnumAttributeKindForName(data, size); kind != 0 {
		return "", C.LLVMGetEnumAttributeAtIndex(f.ref, functionIndex, kind) != nil
	}
	attribute := C.LLVMGetStringAttributeAtIndex(f.ref, functionIndex, data, C.uint(size))
	if attribute == nil {
		return "", false
	}
	var length C.uint
	text := C.LLVMGetStringAttributeValue(attribute, &length)
	return C.GoStringN(text, C.int(length)), true
}

// AttributeKey returns a text that two functions of a context share if their own attributes are equal.
func (f Function) AttributeKey() string {
	attributes := make([]uintptr, C.LLVMGetAttributeCountAtIndex(f.ref, functionIndex))
	first := unsafe.Pointer(unsafe.SliceData(attributes))
	C.LLVMGetAttributesAtIndex(f.ref, functionIndex, (*C.LLVMAttributeRef)(first))
	return unsafe.String((*byte)(first), len(attributes)*int(unsafe.Sizeof(uintptr(0))))
}
