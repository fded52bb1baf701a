// Package gccjson reads the records that GCC writes under -fsave-optimization-record: one JSON
// array of a header, the tree of passes and the tree of records.
//
// GCC does not name its messages, so a record's Name is the function of GCC that made it. The
// expressions, statements and symbols of a message are the arguments expr, stmt and symtab_node.
// A count from a real profile is the record's Hotness. Extra holds count, count_quality,
// impl_location, inlining_chain (the functions, innermost first), optgroups and any unknown key.
package gccjson

import (
	"bytes"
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
	decoder *jsontext.Decoder
	source  *guardedSource
	options format.Options
	strings *format.Strings
	passes  map[string]pass

	locations  memo[remark.Location]
	origins    memo[origin]
	chains     memo[chain]
	counts     memo[count]
	unescaped  []byte
	inRecords  bool
	ended      bool
	err        error
	tree       []remark.Record // in the order of the file, parents first
	args       []remark.Arg
	extra      []remark.Field
	next       int
	treeOffset uint32 // the records before the tree
}

type pass struct{ name, groups string }

// NewReader returns a reader of one decompressed file, or of several that were joined.
func NewReader(source io.Reader, options format.Options) *Reader {
	guarded := &guardedSource{source: source}
	guarded.decoder = jsontext.NewDecoder(guarded, lenient())
	return &Reader{decoder: guarded.decoder, source: guarded, options: options, strings: format.NewStrings()}
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Record returns the record that Scan found.
func (r *Reader) Record() *remark.Record { return &r.tree[r.next-1] }

// Err returns the failure to read, if any, that ended the scan.
func (r *Reader) Err() error { return r.err }

// Scan advances to the next record, and reports whether there is one.
func (r *Reader) Scan() bool {
	for {
		for r.next < len(r.tree) {
			// A record that was damaged or left unfinished has no producer.
			if r.next++; r.Record().Producer != "" {
				return true
			}
		}
		if r.ended {
			return false
		}
		r.treeOffset += uint32(len(r.tree))
		r.tree, r.args, r.extra, r.next = r.tree[:0], r.args[:0], r.extra[:0], 0
		if err := r.readTree(); err != nil {
			r.end(err)
		}
	}
}

// end stops at the end of the file, or at broken JSON, in which there is no safe place to go on.
func (r *Reader) end(err error) {
	r.ended = true
	if r.err = r.source.err; r.err != nil || err == io.EOF && r.decoder.StackDepth() == 0 {
		return
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntax.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file ends too soon")
	}
	r.warn(fmt.Sprintf("the records from here on are lost: %v", err))
}

func (r *Reader) warn(message string) {
	line := 1 + r.source.lines - bytes.Count(r.decoder.UnreadBuffer(), []byte("\n"))
	r.options.Warn(format.Problem{Line: line, Message: fmt.Sprintf("at byte %d: %s", r.decoder.InputOffset(), message), Lost: 1})
}

func (r *Reader) readTree() error {
	if !r.inRecords {
		r.inRecords = true
		return r.readPreamble()
	}
	if r.decoder.PeekKind() != ']' {
		return r.readRecord(remark.ID{}, 0)
	}
	r.inRecords = false
	if err := r.expect(']'); err != nil {
		return err
	}
	return r.each(']', r.decoder.SkipValue) // a later format may add parts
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
	if err := r.expect('['); err != nil {
		return err
	}
	for _, part := range []any{&header, &passes} {
		raw, err := r.decoder.ReadValue()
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
	return r.expect('[')
}

func (r *Reader) expect(kind jsontext.Kind) error {
	token, err := r.decoder.ReadToken()
	if err == nil && token.Kind() != kind {
		err = fmt.Errorf("found %v where %v is expected", token.Kind(), kind)
	}
	return err
}

// each calls read up to the end of the open array or object, and closes it.
func (r *Reader) each(end jsontext.Kind, read func() error) error {
	for r.decoder.PeekKind() != end {
		if err := read(); err != nil {
			return err
		}
	}
	return r.expect(end)
}

// A guardedSource keeps the decoder from buffering a value of any length. It also counts lines,
// and tells a failure to read from bad JSON.
type guardedSource struct {
	source  io.Reader
	decoder *jsontext.Decoder
	read    int64
	lines   int
	err     error
}

func (s *guardedSource) Read(p []byte) (int, error) {
	if s.read-s.decoder.InputOffset() > format.MaxRecordBytes {
		return 0, fmt.Errorf("a value is longer than the limit of %d MiB", format.MaxRecordBytes>>20)
	}
	n, err := s.source.Read(p)
	s.read += int64(n)
	s.lines += bytes.Count(p[:n], []byte("\n"))
	if err != io.EOF {
		s.err = err
	}
	return n, err
}
