// Package verdict lists what finally holds in a build: for each loop, call and costly operation, the
// optimizer's last word on it. Comparing two builds and checking assertions both start from here.
package verdict

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// The decision families that have rules of their own.
const (
	Vectorize = "vectorize"
	Inline    = "inline"
)

// A Fact is a record that still holds, or something read off the instructions.
type Fact struct {
	Kind     string          `json:"kind"`
	Outcome  remark.Outcome  `json:"outcome"`
	Message  string          `json:"message"`
	Location remark.Location `json:"location,omitzero"`
	// Declared is nil if no catalog has the kind.
	Declared *catalog.Kind `json:"-"`
	// Subject tells apart facts of one kind, as the callee does for calls.
	Subject string `json:"-"`
}

// Has reports whether the fact's kind has a tag.
func (f *Fact) Has(tag string) bool { return has(f.Declared, tag) }

func has(kind *catalog.Kind, tag string) bool { return kind != nil && slices.Contains(kind.Tags, tag) }

// Stands reports whether a record is the last word on a copy that is part of the program.
func Stands(record *remark.Record, c *remark.Copy) bool {
	return record.SupersededBy.IsZero() && c.SupersededBy.IsZero() && !c.Discarded && c.Fate != remark.FateDeleted
}

// StandsAnywhere is Stands for any copy. A record that was never tied to code stands until it is
// overturned.
func StandsAnywhere(record *remark.Record) bool {
	if len(record.Copies) == 0 {
		return record.SupersededBy.IsZero()
	}
	return slices.ContainsFunc(record.Copies, func(c remark.Copy) bool { return Stands(record, &c) })
}

// Inlined returns the fact that the debug information shows a call to have been inlined.
func Inlined(callee string) Fact {
	kind := &catalog.Kind{Rule: catalog.Rule{Family: Inline, Decides: true}, Tags: []string{Inline}}
	return Fact{Outcome: remark.Passed, Message: callee + " is inlined", Declared: kind}
}

// The kinds under which costly instructions are filed.
const (
	blockCopy   = "whyopt/HotBlockCopy"
	libraryCall = "whyopt/LibraryTime"
)

// Observe returns the fact that a costly instruction is, without its location.
func Observe(kinds *catalog.Catalog, in *code.Instruction) (Fact, bool) {
	f := Fact{Outcome: remark.Analysis}
	switch {
	case in.Class.Has(code.StringOp | code.Load | code.Store):
		f.Kind, f.Message = blockCopy, "a block of memory is copied"
	case in.Class.Has(code.Atomic):
		f.Kind, f.Message = "whyopt/HotAtomic", "an atomic operation"
	case in.Class.Has(code.IntegerDivide):
		f.Kind, f.Message = "whyopt/HotDivision/Integer", "an integer division instruction"
	case in.Class.Has(code.FloatDivide):
		f.Kind, f.Message = "whyopt/HotDivision/Float", "a floating-point division or square root"
	case in.IsCall() && in.Callee == "":
		f.Kind, f.Message = libraryCall, "a call through a pointer"
	case in.IsCall():
		f.Kind, f.Subject = libraryCall, symname.Short(in.Callee)
		f.Message = "a call to " + f.Subject
	default:
		return f, false
	}
	f.Declared = kinds.Lookup(f.Kind)
	if tag := tagOfCall(in); tag != "" && f.Declared != nil {
		tagged := *f.Declared
		tagged.Tags = append(slices.Clip(tagged.Tags), tag)
		f.Declared = &tagged
	}
	return f, true
}

// tagOfCall says whether an instruction calls an allocator or a copying routine, of which only a
// compiler with the plugin makes a record.
func tagOfCall(in *code.Instruction) string {
	switch {
	case !in.IsCall():
	case slices.Contains([]string{"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "strdup"}, in.Callee),
		strings.HasPrefix(in.Callee, "_Znw"), strings.HasPrefix(in.Callee, "_Zna"):
		return "allocation"
	case in.Callee == "memcpy", in.Callee == "memmove":
		return "copy"
	}
	return ""
}
