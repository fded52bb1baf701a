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

// maxHeld bounds the records that are nested in one, all of which are in memory at once.
const maxHeld = 1 << 20

// A draft collects a record's fields, which come in any order.
type draft struct {
	remark.Record
	kind    string
	pass    pass
	origin  origin
	chain   chain
	count   count
	unknown []remark.Field
}

// readRecord appends a record and those nested in it to the batch. One that it could not finish is
// left without a producer.
func (r *parser) readRecord(parent remark.ID, depth int) error {
	slot := len(r.batch.Records)
	if depth > format.MaxNesting {
		return format.ErrTooDeep
	}
	if slot >= maxHeld {
		return fmt.Errorf("its scope holds more than the limit of %d records", maxHeld)
	}
	if err := r.lexer.expect('{'); err != nil {
		return err
	}
	r.batch.Records = append(r.batch.Records, remark.Record{})
	r.index++
	var d draft
	d.ID, d.Parent = remark.ID{Unit: r.unit, Index: r.index}, parent
	for !r.lexer.take('}') {
		if err := r.readField(&d, depth); err != nil {
			return err
		}
	}
	if d.kind == "" {
		return errors.New("it has no kind")
	}
	r.finish(&d)
	r.batch.Records[slot] = d.Record
	return nil
}

func (r *parser) readField(d *draft, depth int) error {
	quoted, err := r.lexer.key()
	if err != nil {
		return err
	}
	switch string(quoted) {
	case `"kind"`:
		d.kind, err = r.readText()
	case `"function"`:
		d.Function, err = r.readText()
		d.Function = strings.TrimPrefix(d.Function, "*") // the mark of a name given by asm
	case `"pass"`:
		var id string
		id, err = r.readText()
		d.pass = r.passes[id]
	case `"location"`:
		d.Location, err = r.locations.read(&r.lexer, '}', parseLocation)
	case `"impl_location"`:
		d.origin, err = r.origins.read(&r.lexer, '}', parseOrigin)
	case `"inlining_chain"`:
		d.chain, err = r.chains.read(&r.lexer, ']', parseChain)
	case `"count"`:
		d.count, err = r.counts.read(&r.lexer, '}', parseCount)
	case `"message"`:
		first := len(r.args)
		for err = r.lexer.expect('['); err == nil && !r.lexer.take(']'); {
			if err = r.readPiece(d); len(r.args)-first > format.MaxArgs {
				err = format.ErrTooManyArgs
			}
		}
		r.cutNextHeader(d, first)
		d.Args = r.args[first:len(r.args):len(r.args)]
	case `"children"`:
		for err = r.lexer.expect('['); err == nil && !r.lexer.take(']'); {
			err = r.readRecord(d.ID, depth+1)
		}
	default:
		field := remark.Field{Key: r.text(quoted)}
		field.Value, err = r.readText()
		d.unknown = append(d.unknown, field)
	}
	return err
}

// nextHeader starts the account of a loop. GCC prints it without a class, and so appends it to the record before.
const nextHeader = "\nAnalyzing loop at "

// cutNextHeader moves that text from the end of a message, whose pieces start at first, to the field next_loop.
func (r *parser) cutNextHeader(d *draft, first int) {
	for i := first + 1; i < len(r.args); i++ {
		if r.args[i].Key == remark.TextKey && strings.HasPrefix(r.args[i].Value, nextHeader) {
			var header strings.Builder
			for _, arg := range r.args[i:] {
				header.WriteString(arg.Value)
			}
			d.unknown, r.args = append(d.unknown, remark.Field{Key: "next_loop", Value: strings.TrimSpace(header.String()[len(nextHeader):])}), r.args[:i]
			return
		}
	}
}

// readPiece reads one element of a message: wording, or an object with a value and its location.
func (r *parser) readPiece(d *draft) (err error) {
	arg := remark.Arg{Key: remark.TextKey}
	if r.lexer.peek() == '"' {
		arg.Value, err = r.readText()
		r.args = append(r.args, arg)
		return err
	}
	if r.lexer.atRecord() {
		return errors.New("another starts in the middle of its message")
	}
	for err = r.lexer.expect('{'); err == nil && !r.lexer.take('}'); {
		var quoted []byte
		switch quoted, err = r.lexer.key(); {
		case err != nil:
		case string(quoted) == `"location"`:
			arg.Location, err = r.locations.read(&r.lexer, '}', parseLocation)
		case arg.Key == remark.TextKey:
			arg.Key = r.text(quoted)
			arg.Value, err = r.readText()
		default:
			field := remark.Field{Key: arg.Key + "." + r.text(quoted)}
			field.Value, err = r.readText()
			d.unknown = append(d.unknown, field)
		}
	}
	if slash := strings.LastIndexByte(arg.Value, '/'); arg.Key == "symtab_node" && slash > 0 {
		// The number after a symbol's name is no part of it.
		order := remark.Arg{Key: remark.TextKey, Value: arg.Value[slash:]}
		arg.Value = arg.Value[:slash]
		r.args = append(r.args, arg, order)
	} else {
		r.args = append(r.args, arg)
	}
	return err
}

func (r *parser) finish(d *draft) {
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

func (r *parser) readText() (string, error) {
	raw, err := r.lexer.value()
	if err != nil {
		return "", err
	}
	return r.text(raw), nil
}

func (r *parser) text(raw jsontext.Value) string {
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

// read consumes a value, which mostly stops at its first byte end.
func (m *memo[T]) read(l *lexer, end byte, parse func([]byte) (T, error)) (T, error) {
	const mostBytes = 2 << 20
	guess := l.upTo(end)
	value, ok := m.values[string(guess)]
	if ok {
		l.at += len(guess)
		return value, nil
	}
	raw, err := l.value()
	if value, ok = m.values[string(raw)]; ok || err != nil {
		return value, err
	}
	if value, err = parse(raw); err != nil {
		l.at -= len(raw) // a damaged value may have run on into sound records
		l.reconsider(len(raw))
		return value, err
	}
	if m.bytes += len(raw); m.values == nil || m.bytes > mostBytes {
		m.values, m.bytes = map[string]T{}, 0
	}
	m.values[string(raw)] = value
	return value, nil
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
