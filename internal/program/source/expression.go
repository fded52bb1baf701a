package source

import (
	"strings"

	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// Access returns the source text of the load or store at a location. It is empty unless
// that is short, and surely what the location points at.
func (f *Finder) Access(at remark.Location) string {
	return f.excerptOf(at, "load", func(line *csource.File, pos csource.Pos) (csource.Span, error) {
		spans, err := line.Accesses(pos)
		if err != nil {
			return csource.Span{}, err
		}
		return spans[0], nil
	})
}

// Operand is like Access, for a load that is folded into the binary operation at a location. That is the
// operand which is no plain name or number, if just one is.
func (f *Finder) Operand(at remark.Location) string {
	return f.excerptOf(at, "expression", func(line *csource.File, pos csource.Pos) (csource.Span, error) {
		whole, err := line.Operation(pos)
		if err != nil {
			return whole, err
		}
		operator := len(functionStart) + int(pos.Column) - 1
		rest := strings.TrimLeft(line.Text(csource.Span{Start: operator, End: whole.End}), "+-*/%&|^<>=!")
		left, right := csource.Span{Start: whole.Start, End: operator}, csource.Span{Start: whole.End - len(rest), End: whole.End}
		switch isPlain := func(s csource.Span) bool { return !strings.ContainsAny(line.Text(s), "[(*>.") }; {
		case isPlain(left) && isPlain(right): // the load was moved here from elsewhere
			return csource.Span{}, nil
		case !isPlain(left) && !isPlain(right):
			return whole, nil
		case isPlain(left):
			return right, nil
		}
		return left, nil
	})
}

// functionStart makes a line of statements a whole file.
const functionStart = "void f() {\n"

// Expression is like Access, for the statement or the condition around a location.
func (f *Finder) Expression(at remark.Location) string {
	return f.excerptOf(at, "expression", (*csource.File).Expression)
}

func (f *Finder) excerptOf(at remark.Location, rustNoun string, find func(*csource.File, csource.Pos) (csource.Span, error)) (text string) {
	line, column := f.Excerpt(at), int(at.Column)-1
	switch {
	case column < 0 || column >= len(line):
	case language.OfFile(at.File) == language.Rust:
		text = rustText(rustNoun, line, column)
	case language.HasCTokens(at.File):
		// The line alone is lexed, less a brace that it leaves open, since its file may be huge.
		file := csource.Parse([]byte(functionStart + strings.TrimRight(line, "{ \t") + "\n;}"))
		if span, err := find(file, csource.Pos{Line: 2, Column: at.Column}); err == nil && span.End > span.Start && strings.Contains(line, file.Text(span)) {
			text = file.Line(span)
		}
	}
	// Another compiler may put an expression at another of its tokens, and then only a piece is found.
	if len(text) > maxQuoteBytes || strings.Count(text, "(") != strings.Count(text, ")") || strings.Count(text, "[") != strings.Count(text, "]") {
		return ""
	}
	return text
}

// HasSelect reports whether the C or C++ at a location is part of a conditional expression.
func (f *Finder) HasSelect(at remark.Location) bool { return strings.Contains(f.Expression(at), "?") }

// Call is like Access, for the call at a location.
func (f *Finder) Call(at remark.Location) string {
	return f.excerptOf(at, "call", func(line *csource.File, pos csource.Pos) (csource.Span, error) {
		call, err := line.Call(pos)
		return call.Span, err
	})
}
