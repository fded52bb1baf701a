// Package jsonl holds the JSON form of a record, and reads and writes files of one a line.
package jsonl

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// Schema names the form of a Line.
const Schema = "whyopt.record/1"

// A Line is a record as a catalog sees it.
type Line struct {
	Schema   string          `json:"schema"`
	ID       remark.ID       `json:"id"`
	Kind     string          `json:"kind"`
	Declared bool            `json:"declared"`
	Producer remark.Producer `json:"producer"`
	Pass     string          `json:"pass"`
	Name     string          `json:"name"`
	Outcome  remark.Outcome  `json:"outcome"`
	// Class is the Tag of the record, and Tags are those of its kind.
	Class        string            `json:"class,omitempty"`
	Tags         []string          `json:"tags,omitempty"`
	Stage        remark.Stage      `json:"stage"`
	Message      string            `json:"message"`
	Function     string            `json:"function"`
	Display      string            `json:"display"`
	Location     remark.Location   `json:"location,omitzero"`
	InlinedAt    []remark.Location `json:"inlined_at,omitempty"`
	Hotness      *uint64           `json:"hotness,omitempty"`
	Parent       remark.ID         `json:"parent,omitzero"`
	SupersededBy remark.ID         `json:"superseded_by,omitzero"`
	Args         []Arg             `json:"args"`
	Extra        []remark.Field    `json:"extra,omitempty"`
	Copies       []remark.Copy     `json:"copies"`
	// Raw is set in a file that is to be read back.
	Raw *Raw `json:"raw,omitempty"`
}

// An Arg is a value of a message. The message's fixed wording is none.
type Arg struct {
	Key string `json:"key"`
	// Value is a number, a boolean or an array where the kind declares one, and otherwise a string.
	Value    jsontext.Value  `json:"value"`
	Location remark.Location `json:"location,omitzero"`
}

// Raw is what the compiler said, where the rest of a Line has interpreted it.
type Raw struct {
	Template string  `json:"template,omitempty"`
	Pieces   []Piece `json:"pieces"`
	// Location is set if it has no line, which keeps it out of the Line.
	Location *remark.Location `json:"location,omitempty"`
}

// A Piece is a remark.Arg.
type Piece struct {
	Key      string           `json:"key"`
	Value    string           `json:"value"`
	Location *remark.Location `json:"location,omitempty"`
}

// A Describer makes lines. It is not safe for concurrent use.
type Describer struct {
	kinds    *catalog.Catalog
	displays map[string]string
}

// NewDescriber returns a describer that types records by the catalog.
func NewDescriber(kinds *catalog.Catalog) *Describer {
	return &Describer{kinds, map[string]string{}}
}

// Display returns the short name of a symbol, and remembers it.
func (d *Describer) Display(symbol string) string {
	const mostRemembered = 1 << 16
	display, known := d.displays[symbol]
	if !known {
		if len(d.displays) == mostRemembered {
			clear(d.displays)
		}
		display = symname.Short(symbol)
		d.displays[symbol] = display
	}
	return display
}

// Line returns the JSON form of a record. It shares the record's slices.
func (d *Describer) Line(r *remark.Record) Line {
	match := d.kinds.Match(r)
	line := Line{
		Schema: Schema, ID: r.ID, Producer: r.Producer, Pass: r.Pass, Name: r.Name, Outcome: r.Outcome, Class: r.Tag,
		Stage: r.Stage, Message: match.Message(), Function: r.Function, Display: d.Display(r.Function),
		Location: r.Location, InlinedAt: r.InlinedAt, Parent: r.Parent, SupersededBy: r.SupersededBy, Extra: r.Extra,
		Args: make([]Arg, len(match.Values)), Copies: make([]remark.Copy, len(r.Copies)),
	}
	if match.Kind == nil {
		line.Kind = r.Kind()
	} else {
		line.Kind, line.Declared, line.Tags = match.Kind.Name, true, match.Kind.Tags
	}
	if r.HasHotness {
		line.Hotness = new(r.Hotness)
	}
	for i, value := range match.Values {
		arg := Arg{Key: value.Key, Location: value.Location}
		if literal, ok := value.Literal(); ok {
			arg.Value = jsontext.Value(literal)
		} else {
			arg.Value, _ = jsontext.AppendQuote(nil, value.Text) // it replaces what is not UTF-8
		}
		line.Args[i] = arg
	}
	// Lists are empty and never null, whichever package encodes them.
	for i, c := range r.Copies {
		if c.Ranges == nil {
			c.Ranges = []remark.Range{}
		}
		if c.InlinedAt == nil {
			c.InlinedAt = []remark.Location{}
		}
		line.Copies[i] = c
	}
	return line
}

func rawOf(r *remark.Record) *Raw {
	raw := &Raw{Template: r.Template, Pieces: make([]Piece, len(r.Args))}
	if r.Location.IsZero() && r.Location != (remark.Location{}) {
		raw.Location = &r.Location
	}
	for i := range r.Args {
		arg := &r.Args[i]
		if raw.Pieces[i] = (Piece{Key: arg.Key, Value: arg.Value}); arg.Location != (remark.Location{}) {
			raw.Pieces[i].Location = &arg.Location
		}
	}
	return raw
}
