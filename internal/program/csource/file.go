// Package csource finds the C and C++ source text that clang's debug locations point at: an
// access, a call, a statement, a loop, a function. It works on tokens and brackets, without
// preprocessing, and returns an error wherever it cannot be sure.
package csource

import (
	"errors"
	"slices"
	"strings"
	"sync"
)

// The reasons for which a look-up fails.
var (
	ErrNotFound = errors.New("the source has no such construct at that place")
	ErrMacro    = errors.New("that place is inside a macro expansion")
)

// A Pos is a place as clang numbers it: lines and columns start at 1, and a column counts bytes.
type Pos struct{ Line, Column uint32 }

// A Span is a range of byte offsets, which excludes its end.
type Span struct{ Start, End int }

// Contains reports whether all of other is in the span.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// A File is a lexed source file. It is safe for concurrent use.
type File struct {
	source string
	lines  []int // the offset of each line
	tokens []token
	macros map[string]bool // the names that the file defines as macros
	// Each look-up in a function asks for these of every block around it.
	childrenOf  memo[extent, []extent]
	parameterOf memo[int, int]
}

// A memo keeps a function's results. It is safe for concurrent use.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func(K) V) V {
	value, known := m.values.Load(key)
	if !known {
		value, _ = m.values.LoadOrStore(key, compute(key))
	}
	return value.(V)
}

// Parse lexes a file. Any bytes will do.
func Parse(source []byte) *File {
	f := &File{source: string(source), lines: []int{0}, macros: map[string]bool{}}
	for offset := 0; ; {
		n := strings.IndexByte(f.source[offset:], '\n')
		if n < 0 {
			break
		}
		offset += n + 1
		f.lines = append(f.lines, offset)
	}
	f.lex()
	return f
}

// Text returns the bytes of a span as they are written.
func (f *File) Text(s Span) string { return f.source[s.Start:s.End] }

// Line returns a span on one line: comments are dropped, and each gap becomes one space.
func (f *File) Line(s Span) string {
	var line strings.Builder
	first := f.tokenFrom(s.Start)
	for i := first; i < len(f.tokens) && int(f.tokens[i].end) <= s.End; i++ {
		if i > first && f.tokens[i].start > f.tokens[i-1].end {
			line.WriteByte(' ')
		}
		line.WriteString(f.text(i))
	}
	return line.String()
}

// Pos returns the place of a byte offset.
func (f *File) Pos(offset int) Pos {
	line, exact := slices.BinarySearch(f.lines, offset)
	if !exact {
		line--
	}
	return Pos{uint32(line + 1), uint32(offset - f.lines[line] + 1)}
}

// Names returns the identifiers in a span that are neither keywords nor the names of members.
func (f *File) Names(s Span) []Span {
	var names []Span
	for i := f.tokenFrom(s.Start); i < len(f.tokens) && int(f.tokens[i].end) <= s.End; i++ {
		if f.isName(i) && !f.is(i-1, ".", "->") {
			names = append(names, f.span(i, i))
		}
	}
	return names
}

// Occurrences returns each place within a span where an expression is written again, whatever the
// spacing. The tail of a longer path, as "len" in "s->len", is not one.
func (f *File) Occurrences(expression, within Span) []Span {
	first := f.tokenFrom(expression.Start)
	count := f.tokenFrom(expression.End) - first
	var found []Span
	for i, end := f.tokenFrom(within.Start), f.tokenFrom(within.End); count > 0 && i+count <= end; i++ {
		same := !f.is(i-1, ".", "->", "::") && (!f.is(i, "*") || f.isPrefixOperator(i))
		for k := 0; same && k < count; k++ {
			same = f.text(i+k) == f.text(first+k)
		}
		if same {
			found = append(found, f.span(i, i+count-1))
			i += count - 1
		}
	}
	return found
}

// Macro returns the use of a macro that starts at pos, with its arguments. Clang gives that place
// to all the code of the expansion. A macro of another file is known by its name in capitals.
func (f *File) Macro(pos Pos) (Span, bool) {
	i, err := f.tokenAt(pos)
	if err != nil || !f.isMacro(i) {
		return Span{}, false
	}
	if f.is(i+1, "(") && f.partner(i+1) >= 0 {
		return f.span(i, f.partner(i+1)), true
	}
	return f.span(i, i), true
}

func (f *File) isMacro(i int) bool {
	name := f.text(i)
	return f.isName(i) && (f.macros[name] || f.is(i+1, "(") && len(name) > 1 && name == strings.ToUpper(name))
}

// tokenFrom returns the index of the first token that starts at or after an offset.
func (f *File) tokenFrom(offset int) int {
	i, _ := slices.BinarySearchFunc(f.tokens, offset, func(t token, offset int) int { return int(t.start) - offset })
	return i
}

// tokenAt returns the token that starts at pos, or with column 0 the first of the line.
func (f *File) tokenAt(pos Pos) (int, error) {
	if pos.Line == 0 || int(pos.Line) > len(f.lines) {
		return 0, ErrNotFound
	}
	i := f.tokenFrom(f.lines[pos.Line-1] + max(int(pos.Column), 1) - 1)
	if i == len(f.tokens) {
		return 0, ErrNotFound
	}
	if at := f.Pos(int(f.tokens[i].start)); at.Line != pos.Line || pos.Column != 0 && at.Column != pos.Column {
		return 0, ErrNotFound
	}
	return i, nil
}

// text returns a token's spelling, which is empty off either end of the file.
func (f *File) text(i int) string {
	if i < 0 || i >= len(f.tokens) {
		return ""
	}
	return f.source[f.tokens[i].start:f.tokens[i].end]
}

func (f *File) is(i int, spellings ...string) bool { return slices.Contains(spellings, f.text(i)) }

func (f *File) isWord(i int) bool { return i >= 0 && i < len(f.tokens) && f.tokens[i].class == word }

func (f *File) isName(i int) bool { return f.isWord(i) && !isKeyword(f.text(i)) }

// partner returns the bracket that matches token i, or -1.
func (f *File) partner(i int) int {
	if i < 0 || i >= len(f.tokens) {
		return -1
	}
	return int(f.tokens[i].partner)
}

// parent returns the innermost open bracket around token i, or -1.
func (f *File) parent(i int) int { return int(f.tokens[i].parent) }

// next returns the token after i, or after the group that i opens.
func (f *File) next(i int) int { return max(i, f.partner(i)) + 1 }

// previous returns the token before i, or before the group that i closes.
func (f *File) previous(i int) int {
	if open := f.partner(i); open >= 0 && open < i {
		return open - 1
	}
	return i - 1
}

// span covers the tokens from first to last, both included.
func (f *File) span(first, last int) Span {
	return Span{int(f.tokens[first].start), int(f.tokens[last].end)}
}

// Neighbours returns the tokens just before and after a span. Each is empty off the file's end.
func (f *File) Neighbours(s Span) (before, after Span) {
	if i := f.tokenFrom(s.Start) - 1; i >= 0 {
		before = f.span(i, i)
	}
	if i := f.tokenFrom(s.End); i < len(f.tokens) {
		after = f.span(i, i)
	}
	return before, after
}
