package bitstream

import (
	"fmt"
	"io"
	"strings"

	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

// A Layout is a version of the container. Each LLVM reads its own only.
type Layout uint8

// The layouts.
const (
	// TableFirst is that of LLVM up to 21. Its Writer holds the whole file in memory.
	TableFirst Layout = iota
	// TableLast is that of LLVM 22.
	TableLast
)

// LayoutOf returns the layout that a major version of LLVM reads.
func LayoutOf(version int) Layout {
	if version < 22 {
		return TableFirst
	}
	return TableLast
}

// A Writer is a format.Writer.
type Writer struct {
	out     io.Writer
	layout  Layout
	body    encoder
	table   []byte
	indices map[string]uint64
	nul     string // a string that the table cannot hold

	meta, remarks []abbreviation
}

// NewWriter returns a writer of a file that needs no other.
func NewWriter(out io.Writer, layout Layout) *Writer {
	str, number := operand{variable, 7}, operand{fixed, 32}
	w := &Writer{
		out: out, layout: layout, indices: map[string]uint64{},
		meta: []abbreviation{
			{{literal, codeContainer}, number, {fixed, 2}},
			{{literal, codeVersion}, number},
			{{literal, codeStrings}, {encoding: blob}},
		},
		remarks: []abbreviation{
			{{literal, codeHeader}, {fixed, 3}, str, str, str},
			{{literal, codeLocation}, str, str, str},
			{{literal, codeHotness}, str},
			{{literal, codeLocatedArg}, str, str, str, str, str},
			{{literal, codeArg}, str, str},
		},
	}
	if layout == TableLast {
		w.start(&w.body)
	}
	return w
}

const metaWidth, remarkWidth = 3, 4

func (w *Writer) start(e *encoder) {
	e.data = append(e.data, Magic...)
	e.block(infoBlock, 2, func() {
		for i, abbreviations := range [][]abbreviation{w.meta, w.remarks} {
			e.fixed(unabbreviated, e.width)
			for _, value := range []uint64{codeSetBlock, 1, metaBlock + uint64(i)} {
				e.variable(value, 6)
			}
			for _, operands := range abbreviations {
				e.abbreviation(operands)
			}
		}
	})
	e.block(metaBlock, metaWidth, func() {
		// A file that stands alone has the type 2 in version 0, and 1 in version 1.
		e.row(w.meta, codeContainer, nil, uint64(w.layout), 2-uint64(w.layout))
		e.row(w.meta, codeVersion, nil, 0)
		if w.layout == TableFirst {
			e.row(w.meta, codeStrings, w.table)
		}
	})
}

// Write adds a record.
func (w *Writer) Write(r *remark.Record) error {
	r, err := llvmremark.Flatten(r)
	if err != nil {
		return err
	}
	e := &w.body
	e.block(remarkBlock, remarkWidth, func() {
		e.row(w.remarks, codeHeader, nil, uint64(llvmremark.TypeOf(r)), w.index(r.Name), w.index(r.Pass), w.index(r.Function))
		if l := r.Location; l != (remark.Location{}) {
			e.row(w.remarks, codeLocation, nil, w.index(l.File), uint64(l.Line), uint64(l.Column))
		}
		if r.HasHotness {
			e.row(w.remarks, codeHotness, nil, r.Hotness)
		}
		for _, arg := range r.Args {
			key, value := w.index(arg.Key), w.index(arg.Value)
			if l := arg.Location; l != (remark.Location{}) {
				e.row(w.remarks, codeLocatedArg, nil, key, value, w.index(l.File), uint64(l.Line), uint64(l.Column))
			} else {
				e.row(w.remarks, codeArg, nil, key, value)
			}
		}
	})
	if w.nul != "" {
		return fmt.Errorf("record %s: a bitstream cannot hold the null character in %.60q: convert to yaml or jsonl", r.ID, w.nul)
	}
	if w.layout == TableLast && len(e.data) > 64<<10 {
		_, err = w.out.Write(e.data)
		e.data = e.data[:0]
	}
	return err
}

func (w *Writer) index(text string) uint64 {
	index, known := w.indices[text]
	if !known {
		if strings.Contains(text, "\x00") {
			w.nul = text
		}
		index = uint64(len(w.indices))
		w.indices[text], w.table = index, append(append(w.table, text...), 0)
	}
	return index
}

// Close writes the table of strings and what is left of the records.
func (w *Writer) Close() error {
	if w.layout == TableLast {
		w.body.block(metaBlock, metaWidth, func() { w.body.row(w.meta, codeStrings, w.table) })
	} else {
		var head encoder
		w.start(&head)
		if _, err := w.out.Write(head.data); err != nil {
			return err
		}
	}
	_, err := w.out.Write(w.body.data)
	return err
}
