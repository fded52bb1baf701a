// Package gccjson reads the records that GCC writes under -fsave-optimization-record: one JSON
// array of a header, the tree of passes and the tree of records.
//
// GCC does not name its messages, so a record's Name is the function of GCC that made it. The
// expressions, statements and symbols of a message are the arguments expr, stmt and symtab_node.
// A count from a real profile is the record's Hotness. Extra holds count, count_quality,
// impl_location, inlining_chain (the functions, innermost first), optgroups and any unknown key.
package gccjson

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/remark"
)

// A Reader is a format.Reader. It holds one top-level record and those nested in it at a time,
// since GCC may write a record's own fields after its children.
type Reader struct {
	lexer   lexer
	options format.Options
	strings *format.Strings
	passes  map[string]pass

	locations  memo[remark.Location]
	origins    memo[origin]
	chains     memo[chain]
	counts     memo[count]
	unescaped  []byte
	state      state
	tree       []remark.Record // in the order of the file, parents first
	args       []remark.Arg
	extra      []remark.Field
	next       int
	treeOffset uint32 // the records before the tree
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
func NewReader(source io.Reader, options format.Options) *Reader {
	return &Reader{lexer: lexer{source: source}, options: options, strings: format.NewStrings()}
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Record returns the record that Scan found.
func (r *Reader) Record() *remark.Record { return &r.tree[r.next-1] }

// Err returns the failure to read, if any, that ended the scan.
func (r *Reader) Err() error {
	if r.lexer.err == io.EOF {
		return nil
	}
	return r.lexer.err
}

// Scan advances to the next record, and reports whether there is one.
func (r *Reader) Scan() bool {
	for {
		for r.next < len(r.tree) {
			// A record that was damaged or left unfinished has no producer.
			if r.next++; r.Record().Producer != "" {
				return true
			}
		}
		if r.state == ended {
			return false
		}
		r.treeOffset += uint32(len(r.tree))
		r.tree, r.args, r.extra, r.next = r.tree[:0], r.args[:0], r.extra[:0], 0
		if err := r.readTree(); err != nil {
			r.recover(err)
		}
	}
}

// recover reports broken JSON, and moves past its first byte.
func (r *Reader) recover(err error) {
	if r.state = afterDamage; errors.Is(err, errEarlyEnd) && r.Err() != nil {
		return // the failure to read says it all
	}
	r.warn("skipped a damaged remark: " + err.Error())
	r.lexer.at = min(r.lexer.at+1, len(r.lexer.window))
}

func (r *Reader) warn(message string) {
	line := r.lexer.line()
	r.options.Warn(format.Problem{Line: line, Message: fmt.Sprintf("at byte %d: %s", r.lexer.offset, message), Lost: 1})
}

func (r *Reader) readTree() error {
	switch r.state {
	case beforeFile:
		if r.lexer.peek(); r.lexer.at == len(r.lexer.window) {
			r.state = ended
			return nil
		}
		r.state = inRecords
		return r.readPreamble()
	case afterDamage:
		if !r.lexer.seek(`{"kind":`, `{"impl_location":`, `{"children":`) {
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

func (r *Reader) readPreamble() error {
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
		r.options.Warn(format.Problem{Message: fmt.Sprintf("the file has format %.20q and is read as format 1", header.Format)})
	}
	r.passes = map[string]pass{}
	for len(passes) > 0 {
		entry := passes[0]
		r.passes[entry.ID] = pass{entry.Name, strings.Join(entry.OptGroups, ",")}
		passes = append(passes[1:], entry.Children...)
	}
	return r.lexer.expect('[')
}
