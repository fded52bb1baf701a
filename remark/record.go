// Package remark defines what a compiler said about its optimizations, and where that applies in
// the final code. Records hold the compiler's words as they came; package catalog gives them a
// kind and typed values.
package remark

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Record is one thing that a compiler said, once.
type Record struct {
	ID       ID
	Producer Producer
	// Pass and Name are the producer's own, such as "inline" and "TooCostly". A Name with a slash
	// is namespaced ("whyopt/AggregateCopy") and is the name of its kind.
	Pass, Name string
	Outcome    Outcome
	// Tag is the producer's own class for the record where Outcome does not imply it, such as
	// LLVM's "AnalysisAliasing" or GCC's "scope".
	Tag   string
	Stage Stage
	// Function is the symbol of the function that was being compiled.
	Function string
	Location Location
	// InlinedAt lists the call sites through which Location had been inlined into Function when the
	// record was made, from the innermost outward. LLVM's side files do not have it.
	InlinedAt []Location
	// Template, when set, is the message with a hole %{Key} for each argument. Otherwise the
	// message is the values of Args in order.
	Template string
	Args     []Arg
	// Hotness is the execution count from profile-guided optimization, valid if HasHotness.
	Hotness    uint64
	HasHotness bool
	// Parent is the record that this one is nested in (GCC).
	Parent ID
	// SupersededBy names the later record that overturned this one on all of its copies.
	SupersededBy ID
	// Extra keeps the producer's other fields, known or not, in their order.
	Extra []Field
	// Copies is empty for a record that has not been tied to code, as one from a side file.
	Copies []Copy
}

// An Arg is one piece of a message. Fixed wording has the key TextKey.
type Arg struct {
	Key, Value string
	Location   Location
}

// TextKey is the key of the arguments that hold a message's fixed wording.
const TextKey = "String"

// A Field is a property of a record that has no place of its own in Record.
type Field struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// An ID identifies a record within an input, and is the same each time that input is read.
// The zero ID names no record.
type ID struct {
	// Unit is a hash that stands for one module at one stage, or for one side file.
	Unit uint64
	// Index is the record's position in its unit, from 1.
	Index uint32
}

// IsZero reports whether the ID names no record.
func (id ID) IsZero() bool { return id.Index == 0 }

// String returns UNIT-INDEX, with the unit in hexadecimal.
func (id ID) String() string {
	return strconv.FormatUint(id.Unit, 16) + "-" + strconv.FormatUint(uint64(id.Index), 10)
}

// MarshalText encodes the ID as String does.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (id *ID) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscanf(string(text), "%x-%d", &id.Unit, &id.Index); err != nil {
		return fmt.Errorf("record id %q: %w", text, err)
	}
	return nil
}

// A Producer is the compiler that made a record, and the namespace of its stock kinds.
type Producer string

// The producers. Clang, rustc and Swift are all LLVM.
const (
	LLVM Producer = "llvm"
	GCC  Producer = "gcc"
	Go   Producer = "go"
)

// An Outcome says whether an optimization happened.
type Outcome string

// The outcomes.
const (
	Passed   Outcome = "passed"
	Missed   Outcome = "missed"
	Failed   Outcome = "failed" // missed, although the source demanded it
	Analysis Outcome = "analysis"
)

// A Stage is the step of the build that made a record.
type Stage string

// The stages.
const (
	StageCompile Stage = "compile"
	StagePrelink Stage = "prelink"
	StageLink    Stage = "link"
	StageCodegen Stage = "codegen"
)

// Kind returns the name of the record's kind as far as the record alone tells. A catalog may know
// a more specific one.
func (r *Record) Kind() string {
	if strings.Contains(r.Name, "/") {
		return r.Name
	}
	return string(r.Producer) + "/" + r.Name
}

// Arg returns the first argument with the key.
func (r *Record) Arg(key string) (Arg, bool) {
	for _, arg := range r.Args {
		if arg.Key == key {
			return arg, true
		}
	}
	return Arg{}, false
}

// Message returns the text that the compiler would print.
func (r *Record) Message() string {
	if r.Template != "" {
		holes := make([]string, 0, 2*len(r.Args))
		for _, arg := range r.Args {
			holes = append(holes, "%{"+arg.Key+"}", arg.Value)
		}
		return strings.NewReplacer(holes...).Replace(r.Template)
	}
	var message strings.Builder
	for _, arg := range r.Args {
		message.WriteString(arg.Value)
	}
	return message.String()
}

// Clone returns a record that stays valid when a reader reuses r.
func (r *Record) Clone() *Record {
	clone := *r
	clone.InlinedAt = slices.Clone(r.InlinedAt)
	clone.Args = slices.Clone(r.Args)
	clone.Extra = slices.Clone(r.Extra)
	clone.Copies = slices.Clone(r.Copies)
	for i := range clone.Copies {
		c := &clone.Copies[i]
		c.Ranges, c.InlinedAt = slices.Clone(c.Ranges), slices.Clone(c.InlinedAt)
	}
	return &clone
}
