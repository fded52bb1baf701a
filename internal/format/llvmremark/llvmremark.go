// Package llvmremark maps records to and from LLVM's model of a remark, which its YAML and
// bitstream formats share.
package llvmremark

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/remark"
)

// A Type is LLVM's class of a remark. The values are those of the bitstream.
type Type uint8

// The types.
const (
	Unknown Type = iota
	Passed
	Missed
	Analysis
	AnalysisFPCommute
	AnalysisAliasing
	Failure
)

var tags = [...]string{"Unknown", "Passed", "Missed", "Analysis", "AnalysisFPCommute", "AnalysisAliasing", "Failure"}

// String returns the type's YAML tag, without the exclamation mark.
func (t Type) String() string {
	if int(t) < len(tags) {
		return tags[t]
	}
	return fmt.Sprintf("Type%d", uint8(t))
}

// SetType fills in the record's Outcome and Tag from a YAML tag. One that is not known is kept as
// the Tag of an analysis.
func SetType(r *remark.Record, tag string) {
	r.Tag = ""
	switch tag {
	case "Passed":
		r.Outcome = remark.Passed
	case "Missed":
		r.Outcome = remark.Missed
	case "Failure":
		r.Outcome = remark.Failed
	case "Analysis":
		r.Outcome = remark.Analysis
	default:
		r.Outcome, r.Tag = remark.Analysis, tag
	}
}

// TypeOf returns the type that is nearest to the record's.
func TypeOf(r *remark.Record) Type {
	switch {
	case r.Outcome == remark.Passed:
		return Passed
	case r.Outcome == remark.Missed:
		return Missed
	case r.Outcome == remark.Failed:
		return Failure
	case r.Tag == "AnalysisFPCommute":
		return AnalysisFPCommute
	case r.Tag == "AnalysisAliasing":
		return AnalysisAliasing
	}
	return Analysis
}

// restKey is the key of a last argument that holds what LLVM's model has no place for. LLVM's
// tools refuse any new key of a remark but pass arguments on, so the data goes where they do not
// print it: in the file name of an empty argument's location, as JSON in base 64.
const restKey = "WhyoptRest"

type rest struct {
	ID           remark.ID         `json:"id,omitzero"`
	Producer     remark.Producer   `json:"producer"`
	Outcome      remark.Outcome    `json:"outcome"`
	Tag          string            `json:"tag,omitempty"`
	Stage        remark.Stage      `json:"stage"`
	InlinedAt    []remark.Location `json:"inlined_at,omitempty"`
	Template     string            `json:"template,omitempty"`
	Args         []restArg         `json:"args,omitempty"` // those of Template
	Parent       remark.ID         `json:"parent,omitzero"`
	SupersededBy remark.ID         `json:"superseded_by,omitzero"`
	Extra        []remark.Field    `json:"extra,omitempty"`
	Copies       []remark.Copy     `json:"copies,omitempty"`
	Blank        [3]bool           `json:"blank,omitzero"` // the pass, the name and the function
}

type restArg struct {
	Key      string          `json:"key"`
	Value    string          `json:"value"`
	Location remark.Location `json:"location,omitzero"`
}

// unnamed stands for an empty pass, name or function, which LLVM's tools refuse.
const unnamed = "unknown"

// Flatten returns the record to write: one that LLVM's tools accept, whose arguments spell its
// message, and of which Finish makes the whole record again. It may be r itself.
func Flatten(r *remark.Record) (*remark.Record, error) {
	var plain remark.Record
	SetType(&plain, TypeOf(r).String())
	blank := [3]bool{r.Pass == "", r.Name == "", r.Function == ""}
	looksWritten := len(r.Args) > 0 && r.Args[len(r.Args)-1].Key == restKey
	if !looksWritten && blank == [3]bool{} && r.Producer == remark.LLVM && r.Stage == remark.StageCompile && r.Outcome == plain.Outcome && r.Tag == plain.Tag &&
		r.Template == "" && r.Parent.IsZero() && r.SupersededBy.IsZero() && len(r.InlinedAt)+len(r.Extra)+len(r.Copies) == 0 {
		return r, nil
	}
	more := rest{
		ID: r.ID, Producer: r.Producer, Outcome: r.Outcome, Tag: r.Tag, Stage: r.Stage, InlinedAt: r.InlinedAt,
		Template: r.Template, Parent: r.Parent, SupersededBy: r.SupersededBy, Extra: r.Extra, Copies: r.Copies, Blank: blank,
	}
	args := slices.Clip(r.Args)
	if r.Template != "" {
		args = spell(r)
		for _, arg := range r.Args {
			more.Args = append(more.Args, restArg(arg))
		}
	}
	text, err := json.Marshal(more, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, fmt.Errorf("record %s: %w", r.ID, err)
	}
	flat := *r
	flat.Pass, flat.Name, flat.Function = cmp.Or(r.Pass, unnamed), cmp.Or(r.Name, unnamed), cmp.Or(r.Function, unnamed)
	flat.Args = append(args, remark.Arg{Key: restKey, Location: remark.Location{File: base64.RawURLEncoding.EncodeToString(text)}})
	return &flat, nil
}

// spell returns the pieces of a message that has a template.
func spell(r *remark.Record) []remark.Arg {
	var pieces []remark.Arg
	for text := r.Template; text != ""; {
		before, after, _ := strings.Cut(text, "%{")
		key, after, closed := strings.Cut(after, "}")
		if !closed {
			return append(pieces, remark.Arg{Key: remark.TextKey, Value: text})
		}
		if before != "" {
			pieces = append(pieces, remark.Arg{Key: remark.TextKey, Value: before})
		}
		arg, _ := r.Arg(key)
		pieces = append(pieces, cmp.Or(arg, remark.Arg{Key: remark.TextKey, Value: "%{" + key + "}"}))
		text = after
	}
	return pieces
}

// Finish completes a record whose LLVM fields have been read. It leaves the ID alone unless the
// record was written with one.
func Finish(r *remark.Record) error {
	r.Producer, r.Stage = remark.LLVM, remark.StageCompile
	r.Function = symbol(r.Function)
	for i := range r.Args {
		if arg := &r.Args[i]; arg.Value != "" && arg.Value[0] == 1 && arg.Key != remark.TextKey {
			arg.Value = symbol(arg.Value)
		}
	}
	last := len(r.Args) - 1
	if last >= 0 && r.Args[last].Key == restKey {
		if err := restore(r, last); err != nil {
			return err
		}
	}
	return format.CheckSize(r)
}

// restore takes the rest of a record from its last argument.
func restore(r *remark.Record, last int) error {
	var more rest
	text, err := base64.RawURLEncoding.DecodeString(r.Args[last].Location.File)
	if err == nil {
		err = json.Unmarshal(text, &more)
	}
	if err != nil {
		return fmt.Errorf("argument %s: %w", restKey, err)
	}
	r.Args = r.Args[:last]
	for i, name := range [...]*string{&r.Pass, &r.Name, &r.Function} {
		if more.Blank[i] {
			*name = ""
		}
	}
	if more.Template != "" {
		r.Args = nil
		for _, arg := range more.Args {
			r.Args = append(r.Args, remark.Arg(arg))
		}
	}
	r.ID, r.Producer, r.Outcome, r.Tag, r.Stage = more.ID, more.Producer, more.Outcome, more.Tag, more.Stage
	r.InlinedAt, r.Template, r.Parent, r.SupersededBy = more.InlinedAt, more.Template, more.Parent, more.SupersededBy
	r.Extra, r.Copies = append(r.Extra, more.Extra...), more.Copies
	return nil
}

// symbol drops the byte 1 with which LLVM marks a name that is not to be mangled.
func symbol(name string) string {
	for name != "" && name[0] == 1 {
		name = name[1:]
	}
	return name
}
