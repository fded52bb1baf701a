//go:build llvm

package llvm

/*
#cgo nocallback whyopt_location
#include "llvm-c/DebugInfo.h"
#include "shim/shim.h"
*/
import "C"

import (
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A Location is what an llvm::DILocation holds.
type Location struct{ c C.WhyLocation }

func place(p C.WhyPlace) remark.Location {
	return remark.Location{File: text(p.file), Line: uint32(p.line), Column: uint32(p.column)}
}

// Location reads a node that is a DILocation, or null.
func (m Metadata) Location() Location { return Location{C.whyopt_location(m.ref)} }

// Node returns the DILocation itself, which is null where there is no location.
func (l Location) Node() Metadata { return Metadata{l.c.node} }

// Place returns the file, line and column.
func (l Location) Place() remark.Location { return place(l.c.place) }

// Subprogram returns the source function that the place is in.
func (l Location) Subprogram() Metadata { return Metadata{l.c.subprogram} }

// InlinedAt returns the DILocation of the call that was inlined to bring the place here, or null.
// Each inlined instance has a node of its own.
func (l Location) InlinedAt() Metadata { return Metadata{l.c.inlined_at} }

// Declaration returns where a DISubprogram starts.
func (m Metadata) Declaration() remark.Location {
	name, _ := Metadata{C.LLVMDIScopeGetFile(m.ref)}.File()
	return remark.Location{File: name, Line: uint32(C.LLVMDISubprogramGetLine(m.ref))}
}

// File returns the name of a DIFile, and the directory that it is relative to. A Rust source's name
// has that folder already, since those of different crates are alike.
func (m Metadata) File() (name, directory string) {
	if m.IsNil() {
		return "", ""
	}
	var size C.uint
	data := C.LLVMDIFileGetFilename(m.ref, &size)
	name = view(data, size)
	data = C.LLVMDIFileGetDirectory(m.ref, &size)
	if directory = view(data, size); strings.HasSuffix(name, ".rs") && name[0] != '/' && directory != "" {
		name = directory + "/" + name
	}
	return name, directory
}
