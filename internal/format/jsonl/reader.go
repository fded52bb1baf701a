package jsonl

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/remark"
)

// A Reader is a format.Reader. Records keep the IDs that they were written with.
type Reader struct {
	lines  *format.Lines
	unit   uint64
	index  uint32
	number *regexp.Regexp
	record remark.Record
}

// NewReader returns a reader of the lines of convert --to jsonl, or of list --json.
func NewReader(source io.Reader, options format.Options) *Reader {
	return &Reader{lines: format.NewLines(source, options.Warn), unit: options.Unit, number: regexp.MustCompile(`-?\b\d+(\.\d+)?(e[-+]\d+)?`)}
}

// Record returns the record that Scan found.
func (r *Reader) Record() *remark.Record { return &r.record }

// Err returns the failure to read, if any, that ended the scan.
func (r *Reader) Err() error { return r.lines.Err() }

// Scan advances to the next record, and reports whether there is one.
func (r *Reader) Scan() bool {
	for text := r.lines.Next(); text != nil; text = r.lines.Next() {
		var entry struct {
			Line
			Unknown jsontext.Value `json:",embed"`
		}
		err := json.Unmarshal(text, &entry, jsontext.AllowInvalidUTF8(true))
		if err == nil && (entry.Schema != Schema || entry.Outcome == "") {
			err = fmt.Errorf("it is not a record with the schema %s and an outcome", Schema)
		}
		if err == nil {
			r.index++
			entry.Extra = format.AppendFields(entry.Extra, entry.Unknown)
			r.convert(&entry.Line)
			err = format.CheckSize(&r.record)
		}
		if err == nil {
			return true
		}
		r.lines.Skip(err)
	}
	return false
}

func (r *Reader) convert(line *Line) {
	record := &r.record
	*record = remark.Record{
		ID: cmp.Or(line.ID, remark.ID{Unit: r.unit, Index: r.index}), Producer: cmp.Or(line.Producer, remark.LLVM),
		Pass: line.Pass, Name: line.Name, Outcome: line.Outcome, Tag: line.Class, Stage: cmp.Or(line.Stage, remark.StageCompile),
		Function: line.Function, Location: line.Location, InlinedAt: line.InlinedAt,
		Parent: line.Parent, SupersededBy: line.SupersededBy, Extra: line.Extra, Copies: line.Copies,
	}
	if record.HasHotness = line.Hotness != nil; record.HasHotness {
		record.Hotness = *line.Hotness
	}
	if line.Raw == nil {
		r.recoverPieces(line)
		return
	}
	record.Template, record.Location = line.Raw.Template, *cmp.Or(line.Raw.Location, &line.Location)
	for _, piece := range line.Raw.Pieces {
		record.Args = append(record.Args, remark.Arg{Key: piece.Key, Value: piece.Value, Location: *cmp.Or(piece.Location, &remark.Location{})})
	}
}

// recoverPieces cuts the message at the values of its arguments. If one is not in it, the message
// becomes a template without holes, so that both are kept.
func (r *Reader) recoverPieces(line *Line) {
	var values []remark.Arg
	const mostSearched = 1 << 20 // each value may be sought in all of the message
	rest, whole := line.Message, len(line.Args)*len(line.Message) <= mostSearched
	for _, arg := range line.Args {
		value := remark.Arg{Key: arg.Key, Value: format.FieldText(arg.Value), Location: arg.Location}
		values = append(values, value)
		if !whole {
			continue
		}
		start, end := r.find(rest, value.Value, arg.Value.Kind() == '0')
		if whole = start >= 0; whole {
			r.addText(rest[:start])
			value.Value, rest = rest[start:end], rest[end:]
			r.record.Args = append(r.record.Args, value)
		}
	}
	if r.addText(rest); !whole {
		r.record.Template, r.record.Args = line.Message, values
	}
}

func (r *Reader) addText(text string) {
	if text != "" {
		r.record.Args = append(r.record.Args, remark.Arg{Key: remark.TextKey, Value: text})
	}
}

// find returns where a value first stands in text as a word of its own, or failing that at all. A
// number may be spelt in any way.
func (r *Reader) find(text, value string, isNumber bool) (start, end int) {
	if want, err := strconv.ParseFloat(value, 64); isNumber && err == nil {
		for at := 0; ; {
			span := r.number.FindStringIndex(text[at:])
			if span == nil {
				break
			}
			if got, _ := strconv.ParseFloat(text[at+span[0]:at+span[1]], 64); got == want {
				return at + span[0], at + span[1]
			}
			at += span[1]
		}
	}
	const mostTries = 16
	isWord := func(i int) bool { return 0 <= i && i < len(text) && (text[i]|0x20-'a' < 26 || text[i]-'0' < 10) }
	first := strings.Index(text, value)
	for try, at := 0, first; at >= 0 && value != "" && try < mostTries; try++ {
		if !isWord(at-1) && !isWord(at+len(value)) {
			return at, at + len(value)
		}
		next := strings.Index(text[at+1:], value)
		if next < 0 {
			break
		}
		at += 1 + next
	}
	return first, first + len(value)
}
