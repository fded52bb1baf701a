// Package wording puts records into words for people, and matches the names and places that people type
// against those of records.
package wording

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A Writer words records. It is not safe for concurrent use.
type Writer struct {
	kinds *catalog.Catalog
	short map[string]string
}

// New returns a Writer for the records that a catalog describes.
func New(kinds *catalog.Catalog) *Writer { return &Writer{kinds, map[string]string{}} }

// Name returns the short readable form of a symbol.
func (w *Writer) Name(symbol string) string {
	name, ok := w.short[symbol]
	if !ok {
		name = symname.Short(symbol)
		w.short[symbol] = name
	}
	return name
}

// Match matches a record against the catalog, with readable names in place of its symbols.
func (w *Writer) Match(record *remark.Record) catalog.Match {
	return w.kinds.Match(record).MapValues(func(value catalog.Value) string {
		if IsSymbol(value) {
			return w.Name(value.Text)
		}
		return value.Text
	})
}

// Headline returns a record's gist, on one line.
func (w *Writer) Headline(record *remark.Record) string {
	return Headline(w.Match(record))
}

// Headline returns a match's gist, on one line.
func Headline(match catalog.Match) string { return strings.Join(strings.Fields(match.Headline()), " ") }

// IsSymbol reports whether a value is a function's symbol, which people read demangled.
func IsSymbol(value catalog.Value) bool {
	return value.Type.Class() == catalog.ClassFunction || strings.HasPrefix(value.Text, "_Z")
}

// Counted returns "1 thing" or "2 things".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// KindName returns the name of a record's kind, which is nil if the record is undeclared.
func KindName(kind *catalog.Kind, record *remark.Record) string {
	if kind == nil {
		return record.Kind()
	}
	return kind.Name
}

// Printable replaces the characters that would move the cursor or reorder the text.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
