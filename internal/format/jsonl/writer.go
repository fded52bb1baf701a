package jsonl

import (
	"bufio"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/remark"
)

// A Writer is a format.Writer.
type Writer struct {
	// Raw adds to each line what it takes to read the record back exactly.
	Raw bool

	out       *bufio.Writer
	encoder   *jsontext.Encoder
	describer *Describer
	line      Line
}

// NewWriter returns a writer that types records by the catalog.
func NewWriter(out io.Writer, kinds *catalog.Catalog) *Writer {
	buffered := bufio.NewWriterSize(out, 64<<10)
	encoder := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return &Writer{out: buffered, encoder: encoder, describer: NewDescriber(kinds)}
}

// Write adds a record.
func (w *Writer) Write(r *remark.Record) error {
	if w.line = w.describer.Line(r); w.Raw {
		w.line.Raw = rawOf(r)
	}
	return json.MarshalEncode(w.encoder, &w.line)
}

// Close writes what is buffered.
func (w *Writer) Close() error { return w.out.Flush() }
