// Package verdict lists what finally holds in a build: for each loop, call and costly operation, the
// optimizer's last word on it. Comparing two builds and checking assertions both start from here.
package verdict

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/rules"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language/routine"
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
	switch record, costly := rules.Operation(in); {
	case costly && (!in.Class.Has(code.StringOp) || in.Class.Has(code.Load|code.Store)): // a fill is no copy
		f.Kind, f.Message = record.Name, kinds.Match(&record).Headline()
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
	if in.Callee == "" {
		return ""
	}
	return map[routine.Job]string{routine.Allocate: "allocation", routine.Grow: "allocation", routine.Copy: "copy"}[routine.JobOf(in.Callee)]
}
