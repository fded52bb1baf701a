//go:build llvm

package llvm

/*
#include <stdlib.h>
#include "llvm-c/Core.h"
#include "llvm-c/DebugInfo.h"
#include "shim/shim.h"
*/
import "C"

import "unsafe"

// Metadata is an llvm::Metadata.
type Metadata struct{ ref C.LLVMMetadataRef }

// IsNil reports whether the handle is null.
func (m Metadata) IsNil() bool { return m.ref == nil }

// Pointer returns the C++ object.
func (m Metadata) Pointer() unsafe.Pointer { return unsafe.Pointer(m.ref) }

// A Context makes and reads metadata.
type Context struct{ ref C.LLVMContextRef }

// Context returns the context that owns the module.
func (m Module) Context() Context { return Context{C.LLVMGetModuleContext(m.ref)} }

// A Kind names a metadata attachment, such as !remark.
type Kind struct{ id C.uint }

// Kind returns the attachment with a name. The context remembers the name, and bitcode lists it.
func (c Context) Kind(name string) Kind {
	data, size := chars(name)
	return Kind{C.LLVMGetMDKindIDInContext(c.ref, data, C.uint(size))}
}

func (c Context) value(m Metadata) C.LLVMValueRef {
	if m.IsNil() {
		return nil
	}
	return C.LLVMMetadataAsValue(c.ref, m.ref)
}

// Attachment returns an instruction's metadata of a kind, or null.
func (v Value) Attachment(kind Kind) Metadata {
	return Metadata{C.whyopt_attachment(v.ref, kind.id)}
}

// Attach sets an instruction's metadata of a kind. Null removes it.
func (v Value) Attach(kind Kind, node Metadata) {
	C.whyopt_attach(v.ref, kind.id, node.ref)
}

// Attachment returns a function's metadata of a kind, or null.
func (f Function) Attachment(kind Kind) Metadata {
	var count C.size_t
	entries := C.LLVMGlobalCopyAllMetadata(f.ref, &count)
	defer C.LLVMDisposeValueMetadataEntries(entries)
	for i := range C.uint(count) {
		if C.LLVMValueMetadataEntriesGetKind(entries, i) == kind.id {
			return Metadata{C.LLVMValueMetadataEntriesGetMetadata(entries, i)}
		}
	}
	return Metadata{}
}

// Attach sets a function's metadata of a kind. Null removes it.
func (f Function) Attach(kind Kind, node Metadata) {
	if node.IsNil() {
		C.LLVMGlobalEraseMetadata(f.ref, kind.id)
	} else {
		C.LLVMGlobalSetMetadata(f.ref, kind.id, node.ref)
	}
}

// AddNamed appends a node to the module's named metadata.
func (m Module) AddNamed(name string, node Metadata) {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	C.LLVMAddNamedMetadataOperand(m.ref, cName, m.Context().value(node))
}

// TakeNamed removes the module's named metadata, and returns its nodes.
func (m Module) TakeNamed(name string) []Metadata {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	values := make([]C.LLVMValueRef, C.LLVMGetNamedMetadataNumOperands(m.ref, cName))
	C.LLVMGetNamedMetadataOperands(m.ref, cName, unsafe.SliceData(values))
	C.whyopt_erase_named_metadata(m.ref, cName, C.size_t(len(name)))
	return asMetadata(values)
}

func asMetadata(values []C.LLVMValueRef) []Metadata {
	nodes := make([]Metadata, len(values))
	for i, value := range values {
		if value != nil {
			nodes[i] = Metadata{C.LLVMValueAsMetadata(value)}
		}
	}
	return nodes
}

// String returns an MDString.
func (c Context) String(s string) Metadata {
	data, size := chars(s)
	return Metadata{C.LLVMMDStringInContext2(c.ref, data, size)}
}

// Integer returns a constant of a width.
func (c Context) Integer(bits int, value uint64) Metadata {
	kind := C.LLVMIntTypeInContext(c.ref, C.uint(bits))
	return Metadata{C.LLVMValueAsMetadata(C.LLVMConstInt(kind, C.ulonglong(value<<(64-bits)>>(64-bits)), 0))}
}

// Float returns a float or a double.
func (c Context) Float(bits int, value float64) Metadata {
	kind := C.LLVMDoubleTypeInContext(c.ref)
	if bits == 32 {
		kind = C.LLVMFloatTypeInContext(c.ref)
	}
	return Metadata{C.LLVMValueAsMetadata(C.LLVMConstReal(kind, C.double(value)))}
}

// Tuple returns the node with these operands.
func (c Context) Tuple(operands ...Metadata) Metadata {
	first := (*C.LLVMMetadataRef)(unsafe.Pointer(unsafe.SliceData(operands)))
	return Metadata{C.LLVMMDNodeInContext2(c.ref, first, C.size_t(len(operands)))}
}

// A Class is what a piece of metadata is.
type Class int

// The classes.
const (
	ClassOther   Class = iota // null, or debug info
	ClassString               // in Text
	ClassInteger              // of up to 64 bits, in Integer
	ClassFloat                // in Float
	ClassTuple                // in Elements; a constant array is one too
	ClassValue                // a global
)

// A Datum is the content of a piece of metadata.
type Datum struct {
	Class    Class
	Bits     int
	Text     string
	Integer  int64
	Float    float64
	Elements []Metadata
}

// Read returns the content of a piece of metadata.
func (c Context) Read(m Metadata) Datum {
	if m.IsNil() {
		return Datum{}
	}
	switch read := C.whyopt_read_metadata(m.ref); {
	case read.string.data != nil:
		return Datum{Class: ClassString, Text: text(read.string)}
	case bool(read.is_tuple):
		return Datum{Class: ClassTuple, Elements: viewAs[Metadata](read.operands, read.operand_count)}
	case read.value != nil:
		return readConstant(read.value)
	}
	return Datum{}
}

// maxZeros bounds the array that one zeroinitializer is read as.
const maxZeros = 1 << 16

func readConstant(v C.LLVMValueRef) Datum {
	kind := C.LLVMTypeOf(v)
	switch class := C.LLVMGetTypeKind(kind); {
	case class == C.LLVMIntegerTypeKind && C.LLVMIsAConstantInt(v) != nil && C.LLVMGetIntTypeWidth(kind) <= 64:
		return Datum{Class: ClassInteger, Bits: int(C.LLVMGetIntTypeWidth(kind)), Integer: int64(C.LLVMConstIntGetSExtValue(v))}
	case (class == C.LLVMFloatTypeKind || class == C.LLVMDoubleTypeKind) && C.LLVMIsAConstantFP(v) != nil:
		var inexact C.LLVMBool
		datum := Datum{Class: ClassFloat, Bits: 64, Float: float64(C.LLVMConstRealGetDouble(v, &inexact))}
		if class == C.LLVMFloatTypeKind {
			datum.Bits = 32
		}
		return datum
	case class == C.LLVMArrayTypeKind && (C.LLVMIsAConstantDataArray(v) != nil || C.LLVMIsAConstantArray(v) != nil ||
		C.LLVMIsAConstantAggregateZero(v) != nil && C.LLVMGetArrayLength2(kind) <= maxZeros):
		values := make([]C.LLVMValueRef, C.LLVMGetArrayLength2(kind))
		for i := range values {
			values[i] = C.LLVMGetAggregateElement(v, C.uint(i))
		}
		return Datum{Class: ClassTuple, Elements: asMetadata(values)}
	case C.LLVMIsAGlobalValue(v) != nil:
		return Datum{Class: ClassValue, Text: Value{v}.Name()}
	}
	return Datum{}
}
