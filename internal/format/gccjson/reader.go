// Package gccjson reads the records that GCC writes under -fsave-optimization-record: one JSON
// array of a header, the tree of passes and the tree of records.
//
// GCC does not name its messages, so a record's Name is the function of GCC that made it. The
// expressions, statements and symbols of a message are the arguments expr, stmt and symtab_node.
// A count from a real profile is the record's Hotness. Extra holds count, count_quality,
// impl_location, inlining_chain (the functions, innermost first), optgroups, next_loop (the place in a
// header that GCC appended to the message) and any unknown key.
package gccjson

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/remark"
)

// A parser reads the records of a file in turn. It finishes one top-level record and those nested in
// it at a time, since GCC may write a record's own fields after its children.
type parser struct {
	lexer   lexer
	unit    uint64
	strings *format.Strings
	passes  map[string]pass

	locations memo[remark.Location]
	origins   memo[origin]
	chains    memo[chain]
	counts    memo[count]
	unescaped []byte
	state     state
	index     uint32 // of the last record that was begun

	// The rest is that of the piece that is being filled.
	batch *format.Batch
	backing
}

// A backing holds the elements of a batch's lists.
type backing struct {
	args  []remark.Arg
	extra []remark.Field
}

type state uint8

const (
	beforeFile state = iota
	inRecords
	// afterDamage no longer knows the nesting, and takes whatever starts like a record.
	afterDamage
	ended
)

type pass struct{ name, groups string }

// NewReader returns a reader of one decompressed file, or of several that were joined.
func NewReader(source io.Reader, options format.Options) *format.Pipeline {
	shared := &parser{lexer: lexer{source: source}, unit: options.Unit, strings: format.NewStrings()}
	return format.NewPipeline(options, func() format.Piece { return &piece{parser: shared} })
}

// A piece is a run of records. Only parsing finds where one ends, so Fill does all the work.
type piece struct {
	parser *parser
	backing
}

func (p *piece) Parse(*format.Batch) {}

func (p *piece) Fill(batch *format.Batch) error {
	const pieceRecords = 512
	r := p.parser
	r.batch, r.backing = batch, backing{p.args[:0], p.extra[:0]}
	for trees := 0; r.state != ended && max(trees, len(batch.Records)) < pieceRecords; trees++ {
		first, start := len(batch.Records), r.lexer.position()
		if err := r.readTree(); err != nil {
			unfinished := func(record remark.Record) bool { return record.Producer == "" }
			begun := len(batch.Records)
			batch.Records = batch.Records[:first+len(slices.DeleteFunc(batch.Records[first:], unfinished))]
			r.recover(err, start, max(1, begun-len(batch.Records)))
		}
	}
	if p.backing = r.backing; r.state == ended {
		return r.lexer.err
	}
	return nil
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// recover reports broken JSON, and makes sure that reading goes on after start.
func (r *parser) recover(cause error, start int64, lost int) {
	r.state = afterDamage
	line := r.lexer.line()
	problem := format.Damaged(line, fmt.Errorf("at byte %d: %w", r.lexer.offset, cause))
	problem.Lost = lost
	r.batch.Warn(problem)
	if r.lexer.position() == start {
		r.lexer.at = min(r.lexer.at+1, len(r.lexer.window))
	}
}

func (r *parser) readTree() error {
	switch r.state {
	case beforeFile:
		if r.lexer.peek(); r.lexer.at == len(r.lexer.window) {
			r.state = ended
			return nil
		}
		r.state = inRecords
		return r.readPreamble()
	case afterDamage:
		if !r.lexer.seekRecord() {
			r.state = ended
			return nil
		}
	case inRecords:
		if r.lexer.take(']') {
			r.state = beforeFile
			for !r.lexer.take(']') { // a later format may add parts
				if _, err := r.lexer.value(); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return r.readRecord(remark.ID{}, 0)
}

type passEntry struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	OptGroups []string    `json:"optgroups"`
	Children  []passEntry `json:"children"`
}

func (r *parser) readPreamble() error {
	var header struct {
		Format string `json:"format"`
	}
	var passes []passEntry
	if err := r.lexer.expect('['); err != nil {
		return err
	}
	for _, part := range []any{&header, &passes} {
		raw, err := r.lexer.value()
		if err == nil {
			err = json.Unmarshal(raw, part, lenient())
		}
		if err != nil {
			return err
		}
	}
	if header.Format != "1" {
		r.batch.Warn(format.Problem{Message: fmt.Sprintf("the file has format %.20q and is read as format 1", header.Format)})
	}
	r.passes = map[string]pass{}
	for len(passes) > 0 {
		entry := passes[0]
		r.passes[entry.ID] = pass{entry.Name, strings.Join(entry.OptGroups, ",")}
		passes = append(passes[1:], entry.Children...)
	}
	return r.lexer.expect('[')
}
