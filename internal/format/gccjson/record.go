package gccjson

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/remark"
)

// maxTree bounds the records that are nested in one.
const maxTree = 1 << 20

// A draft collects a record's fields, which come in any order.
type draft struct {
	remark.Record
	kind    string
	pass    pass
	origin  origin
	chain   chain
	count   count
	unknown []remark.Field
	// flaw is a field of the wrong shape in sound JSON. It costs this record alone.
	flaw error
}

// readRecord appends a record and those nested in it to the tree.
func (r *Reader) readRecord(parent remark.ID, depth int) error {
	if depth > format.MaxNesting || len(r.tree) >= maxTree {
		return fmt.Errorf("past the limit of %d levels of nesting or %d records in one scope", format.MaxNesting, maxTree)
	}
	if r.decoder.PeekKind() != '{' {
		err := r.decoder.SkipValue()
		if err == nil {
			r.warn("skipped a damaged remark: it is not an object")
		}
		return err
	}
	slot := len(r.tree)
	r.tree = append(r.tree, remark.Record{})
	var d draft
	d.ID, d.Parent = remark.ID{Unit: r.options.Unit, Index: r.treeOffset + uint32(slot) + 1}, parent
	err := r.expect('{')
	if err == nil {
		err = r.each('}', func() error { return r.readField(&d, depth) })
	}
	switch {
	case err != nil:
		return err
	case d.flaw != nil:
		r.warn("skipped a damaged remark: " + d.flaw.Error())
	case d.kind == "":
		r.warn("skipped a damaged remark: it has no kind")
	default:
		r.finish(&d)
		r.tree[slot] = d.Record
	}
	return nil
}

func (r *Reader) readField(d *draft, depth int) error {
	quoted, err := r.decoder.ReadValue()
	if err != nil {
		return err
	}
	key := r.key(quoted)
	if (key == "children" || key == "message") && r.decoder.PeekKind() == '[' {
		if err := r.expect('['); err != nil {
			return err
		}
		if key == "children" {
			id := d.ID
			return r.each(']', func() error { return r.readRecord(id, depth+1) })
		}
		first := len(r.args)
		err := r.each(']', func() error { return r.readPiece(d) })
		d.Args = r.args[first:len(r.args):len(r.args)]
		return err
	}
	raw, err := r.decoder.ReadValue()
	if err != nil {
		return err
	}
	var flaw error
	switch key {
	case "kind":
		d.kind = r.text(raw)
	case "function":
		d.Function = strings.TrimPrefix(r.text(raw), "*") // the mark of a name given by asm
	case "pass":
		d.pass = r.passes[r.text(raw)]
	case "location":
		d.Location, flaw = r.locations.get(raw, parseLocation)
	case "impl_location":
		d.origin, flaw = r.origins.get(raw, parseOrigin)
	case "inlining_chain":
		d.chain, flaw = r.chains.get(raw, parseChain)
	case "count":
		d.count, flaw = r.counts.get(raw, parseCount)
	case "children", "message":
		flaw = errors.New("not an array")
	default:
		d.unknown = append(d.unknown, remark.Field{Key: key, Value: r.text(raw)})
	}
	if flaw != nil {
		d.flaw = fmt.Errorf("%s: %w", key, flaw)
	}
	return nil
}

// readPiece reads one element of a message: wording, or an object with a value and its location.
func (r *Reader) readPiece(d *draft) error {
	if r.decoder.PeekKind() != '{' {
		raw, err := r.decoder.ReadValue()
		if err == nil {
			r.args = append(r.args, remark.Arg{Key: remark.TextKey, Value: r.text(raw)})
		}
		return err
	}
	if err := r.expect('{'); err != nil {
		return err
	}
	arg := remark.Arg{Key: remark.TextKey}
	err := r.each('}', func() error {
		quoted, err := r.decoder.ReadValue()
		if err != nil {
			return err
		}
		key := r.key(quoted)
		raw, err := r.decoder.ReadValue()
		switch {
		case err != nil:
		case key == "location":
			var flaw error
			if arg.Location, flaw = r.locations.get(raw, parseLocation); flaw != nil {
				d.flaw = fmt.Errorf("message: %w", flaw)
			}
		case arg.Key == remark.TextKey:
			arg.Key, arg.Value = key, r.text(raw)
		default:
			d.unknown = append(d.unknown, remark.Field{Key: arg.Key + "." + key, Value: r.text(raw)})
		}
		return err
	})
	r.args = append(r.args, arg)
	return err
}

func (r *Reader) finish(d *draft) {
	d.Producer, d.Stage, d.Pass, d.Name = remark.GCC, remark.StageCompile, d.pass.name, cmp.Or(d.origin.function, d.kind)
	switch d.kind {
	case "success":
		d.Outcome = remark.Passed
	case "failure":
		d.Outcome = remark.Missed
	case "note":
		d.Outcome = remark.Analysis
	default:
		d.Outcome, d.Tag = remark.Analysis, d.kind
	}
	d.InlinedAt, d.Hotness, d.HasHotness = d.chain.sites, d.count.hotness, d.count.measured
	first := len(r.extra)
	for _, field := range [...]remark.Field{
		{Key: "count", Value: d.count.value},
		{Key: "count_quality", Value: d.count.quality},
		{Key: "impl_location", Value: d.origin.place},
		{Key: "inlining_chain", Value: d.chain.functions},
		{Key: "optgroups", Value: d.pass.groups},
	} {
		if field.Value != "" {
			r.extra = append(r.extra, field)
		}
	}
	r.extra = append(r.extra, d.unknown...)
	d.Extra = r.extra[first:len(r.extra):len(r.extra)]
}

// key is text, but quicker for the keys that every record has.
func (r *Reader) key(quoted jsontext.Value) string {
	for _, known := range [...]string{"kind", "pass", "count", "message", "location", "function", "impl_location", "inlining_chain", "expr", "stmt"} {
		if string(quoted[1:len(quoted)-1]) == known {
			return known
		}
	}
	return r.text(quoted)
}

func (r *Reader) text(raw jsontext.Value) string {
	if raw[0] != '"' {
		return format.FieldText(raw)
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return r.strings.Of(raw[1 : len(raw)-1])
	}
	r.unescaped, _ = jsontext.AppendUnquote(r.unescaped[:0], raw) // it replaces what is not UTF-8
	return r.strings.Of(r.unescaped)
}

// A memo remembers what JSON values meant, since a few of them make up most of a file.
type memo[T any] struct {
	values map[string]T
	bytes  int
}

func (m *memo[T]) get(raw []byte, parse func([]byte) (T, error)) (T, error) {
	const mostBytes = 2 << 20
	if value, ok := m.values[string(raw)]; ok {
		return value, nil
	}
	value, err := parse(raw)
	if err == nil {
		if m.bytes += len(raw); m.values == nil || m.bytes > mostBytes {
			m.values, m.bytes = map[string]T{}, 0
		}
		m.values[string(raw)] = value
	}
	return value, err
}

func parseLocation(raw []byte) (l remark.Location, err error) {
	err = json.Unmarshal(raw, &l, lenient())
	return l, err
}

// An origin is the place in GCC's own source that made a record.
type origin struct{ function, place string }

func parseOrigin(raw []byte) (origin, error) {
	var fields struct {
		File     string `json:"file"`
		Line     uint32 `json:"line"`
		Function string `json:"function"`
	}
	err := json.Unmarshal(raw, &fields, lenient())
	return origin{fields.Function, remark.Location{File: fields.File, Line: fields.Line}.String()}, err
}

type chain struct {
	sites     []remark.Location
	functions string
}

func parseChain(raw []byte) (c chain, err error) {
	var frames []struct {
		Function string          `json:"fndecl"`
		Site     remark.Location `json:"site"`
	}
	if err = json.Unmarshal(raw, &frames, lenient()); len(frames) < 2 {
		return c, err
	}
	names := make([]string, len(frames))
	for i, frame := range frames {
		if names[i] = frame.Function; i > 0 {
			c.sites = append(c.sites, frame.Site)
		}
	}
	c.functions = strings.Join(names, "\n")
	return c, err
}

type count struct {
	value, quality string
	hotness        uint64
	measured       bool
}

func parseCount(raw []byte) (count, error) {
	var fields struct {
		Value   float64 `json:"value"` // GCC 9 writes exponents
		Quality string  `json:"quality"`
	}
	if err := json.Unmarshal(raw, &fields, lenient()); err != nil || fields.Quality == "uninitialized" {
		return count{}, err
	}
	n := uint64(min(max(fields.Value, 0), 1<<63))
	c := count{value: strconv.FormatUint(n, 10), quality: fields.Quality}
	if c.measured = c.quality == "precise" || c.quality == "adjusted" || c.quality == "afdo"; c.measured {
		c.hotness = n
	}
	return c, nil
}
