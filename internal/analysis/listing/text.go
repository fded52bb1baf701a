package listing

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/remark"
)

// A TextWriter prints each record as a compiler prints a diagnostic, so that editors can follow it,
// and below it a line for each copy. It is a format.Writer.
type TextWriter struct {
	out   *bufio.Writer
	kinds *catalog.Catalog
	names *jsonl.Describer
}

// NewTextWriter returns a writer that names records by the catalog.
func NewTextWriter(out io.Writer, kinds *catalog.Catalog) *TextWriter {
	return &TextWriter{bufio.NewWriterSize(out, 64<<10), kinds, jsonl.NewDescriber(kinds)}
}

// Close writes what is buffered.
func (w *TextWriter) Close() error { return w.out.Flush() }

// Write prints a record.
func (w *TextWriter) Write(r *remark.Record) error {
	match := w.kinds.Match(r).MapValues(func(value catalog.Value) string {
		if value.Type.Class() == catalog.ClassFunction {
			return w.names.Display(value.Text)
		}
		return value.Text
	})
	var line strings.Builder
	if !r.Location.IsZero() {
		line.WriteString(r.Location.String() + ": ")
	}
	if r.Function != "" {
		line.WriteString("in " + w.names.Display(r.Function) + ": ")
	}
	fmt.Fprintf(&line, "%s: %s [%s]", r.Outcome, strings.TrimSpace(match.Message()), kindName(match.Kind, r))
	if r.HasHotness {
		fmt.Fprintf(&line, " (hotness %d)", r.Hotness)
	}
	if !r.SupersededBy.IsZero() {
		line.WriteString(" (superseded)")
	}
	if len(r.Copies) == 0 {
		writeChain(&line, r.InlinedAt)
	}
	err := w.print(&line)
	for _, c := range r.Copies {
		writeCopy(&line, c, r.SupersededBy.IsZero())
		err = w.print(&line)
	}
	return err
}

// print writes the line and empties it. Once it has failed, it always does.
func (w *TextWriter) print(line *strings.Builder) error {
	_, err := w.out.WriteString(wording.Printable(line.String()) + "\n")
	line.Reset()
	return err
}

func writeCopy(line *strings.Builder, c remark.Copy, markSuperseded bool) {
	const mostRanges = 4
	line.WriteString("    " + string(c.Fate))
	if c.Tie != remark.TieNone {
		line.WriteString(", " + string(c.Tie))
	}
	if c.Role != "" {
		line.WriteString(", " + string(c.Role))
	}
	if c.Section != "" {
		line.WriteString(" in " + c.Section)
	}
	for i, r := range c.Ranges {
		if i == mostRanges {
			fmt.Fprintf(line, " and %d more (see --json)", len(c.Ranges)-i)
			break
		}
		fmt.Fprintf(line, " %v-%v", r.Start(), r.End())
	}
	writeChain(line, c.InlinedAt)
	if markSuperseded && !c.SupersededBy.IsZero() {
		line.WriteString(" (superseded)")
	}
}

func writeChain(line *strings.Builder, sites []remark.Location) {
	separator := ", inlined at "
	for _, site := range sites {
		line.WriteString(separator + site.String())
		separator = " < "
	}
}
