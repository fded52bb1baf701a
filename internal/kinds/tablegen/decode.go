package tablegen

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/remark"
)

// A reference is how a dump names another record.
type reference struct {
	Def string `json:"def"`
}

// optRemark mirrors the class OptRemark.
type optRemark struct {
	Anonymous bool     `json:"!anonymous"`
	Locations []string `json:"!locs"`

	Name, Namespace, Template, RemarkName, Pass string
	Family, Headline, Preamble, Explanation     string
	Outcome, Scope, Layer, Anchor, Weight       reference
	Args, Notes, Remedies                       []reference
	OtherPasses, Tags                           []string
	Versions                                    []int
	Fallback, Decides                           int
}

// A part has the fields of all the schema's other classes.
type part struct {
	Value, Key, Type, Doc                       string
	Message, Assumes, Action, IfKey, IfContains string
	Flags, Languages, Compilers, Premises       []string
}

// A dump is the output of llvm-tblgen --dump-json.
type dump struct {
	records map[string]jsontext.Value
	err     error // the first
}

func (d *dump) read(name string, into any) {
	if err := json.Unmarshal(d.records[name], into); err != nil && d.err == nil {
		d.err = fmt.Errorf("%s has a field that is unset or not a constant: %w", name, err)
	}
}

func (d *dump) part(ref reference) (p part) {
	d.read(ref.Def, &p)
	return p
}

func decode(output []byte, paths map[string]string, namespace string) ([]Declaration, error) {
	var d dump
	if err := json.Unmarshal(output, &d.records); err != nil {
		return nil, fmt.Errorf("reading llvm-tblgen's output: %w", err)
	}
	var instances map[string][]string
	d.read("!instanceof", &instances)
	var declarations []Declaration
	for _, def := range instances["OptRemark"] {
		var record optRemark
		d.read(def, &record)
		if d.err == nil && len(record.Locations) == 0 {
			return nil, errors.New("llvm-tblgen is too old to give lines; put version 19 or later on PATH")
		}
		declaration := Declaration{Kind: d.kind(&record)}
		if d.err != nil {
			break
		}
		// The last location is the outermost defm.
		declaration.Position = position(record.Locations[len(record.Locations)-1], paths)
		name(&declaration.Kind, &record, namespace, paths[standardInput])
		if !record.Anonymous {
			declaration.Def = def
		}
		declarations = append(declarations, declaration)
	}
	slices.SortStableFunc(declarations, func(a, b Declaration) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), cmp.Compare(a.Position.Line, b.Position.Line))
	})
	return declarations, d.err
}

// position parses FILE:LINE, where llvm-tblgen gives only the file's base name.
func position(location string, paths map[string]string) Position {
	colon := max(strings.LastIndexByte(location, ':'), 0)
	line, _ := strconv.Atoi(strings.TrimPrefix(location[colon:], ":"))
	return Position{cmp.Or(paths[location[:colon]], location[:colon]), line}
}

// name sets the kind's name, and how its records are known.
func name(kind *catalog.Kind, record *optRemark, namespace, path string) {
	own, local := record.Namespace, record.Name
	if own == "" && strings.Contains(local, "/") {
		own, local, _ = strings.Cut(local, "/")
	}
	own = cmp.Or(own, namespace)
	kind.Name = cmp.Or(own, FileNamespace(path)) + "/" + local
	kind.Producer, kind.RemarkName = remark.LLVM, kind.Name
	switch producer := remark.Producer(own); producer {
	case remark.GCC, remark.Go:
		kind.Producer, kind.RemarkName = producer, ""
	case remark.LLVM, "":
		kind.RemarkName, _, _ = strings.Cut(local, "/")
	}
	if record.RemarkName != "" {
		kind.RemarkName = strings.TrimPrefix(record.RemarkName, "*")
	}
}

// FileNamespace returns the namespace of a file's kinds when nothing else gives one.
func FileNamespace(path string) string {
	return strings.Join(strings.Fields(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), "-")
}

func (d *dump) kind(record *optRemark) catalog.Kind {
	kind := catalog.Kind{
		Outcome:  remark.Outcome(d.part(record.Outcome).Value),
		Template: record.Template,
		Fallback: record.Fallback != 0,
		Versions: record.Versions,
		Scope:    catalog.Scope(d.part(record.Scope).Value),
		Layer:    catalog.Layer(d.part(record.Layer).Value),
		Rule: catalog.Rule{
			Anchor:  catalog.Anchor(d.part(record.Anchor).Value),
			Family:  record.Family,
			Decides: record.Decides != 0,
		},
		Weight:      catalog.Weight(d.part(record.Weight).Value),
		Tags:        record.Tags,
		Headline:    record.Headline,
		Preamble:    record.Preamble,
		Explanation: unwrap(record.Explanation),
	}
	if record.Pass != "" {
		kind.Passes = append([]string{record.Pass}, record.OtherPasses...)
	}
	for _, ref := range record.Args {
		p := d.part(ref)
		kind.Args = append(kind.Args, catalog.Arg{Key: p.Key, Type: catalog.Type(p.Type), Doc: unwrap(p.Doc)})
	}
	for _, ref := range record.Notes {
		p := d.part(ref)
		kind.Notes = append(kind.Notes, catalog.Note{Key: p.Key, Message: unwrap(p.Message)})
	}
	for _, ref := range record.Remedies {
		p := d.part(ref)
		kind.Remedies = append(kind.Remedies, catalog.Remedy{
			Message: unwrap(p.Message), Assumes: unwrap(p.Assumes), Flags: p.Flags, Action: p.Action,
			IfKey: p.IfKey, IfContains: p.IfContains, Languages: p.Languages, Compilers: p.Compilers, Premises: p.Premises,
		})
	}
	return kind
}

// unwrap joins the lines of each paragraph of a [{ }] block.
func unwrap(text string) string {
	var paragraphs, words []string
	for line := range strings.Lines(text + "\n\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 && len(words) > 0 {
			paragraphs, words = append(paragraphs, strings.Join(words, " ")), nil
		}
		words = append(words, fields...)
	}
	return strings.Join(paragraphs, "\n\n")
}
