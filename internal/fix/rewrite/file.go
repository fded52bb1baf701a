package rewrite

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/remark"
)

// A file is one version of a source file. Its methods name tokens by their index.
type file struct {
	*csource.File
	path, text   string
	tokens       []csource.Token
	includes     []string
	declarations func() map[string][]declaration
	aliases      func() map[string][]declaration
	// pure holds the file's functions that touch no memory, once findPure has run.
	pure     map[string]bool
	pureOnce sync.Once
}

func parse(path, text string) *file {
	f := &file{File: csource.Parse([]byte(text)), path: path, text: text}
	f.tokens, f.declarations, f.aliases = f.Tokens(), sync.OnceValue(f.findDeclarations), sync.OnceValue(f.findAliases)
	for _, match := range includeLine.FindAllStringSubmatch(text, -1) {
		f.includes = append(f.includes, match[1])
	}
	return f
}

// A run is the tokens from first to last, both included.
type run struct{ first, last int }

func (r run) holds(i int) bool { return r.first <= i && i <= r.last }

func (f *file) runOf(s csource.Span) run { return run{f.tokenFrom(s.Start), f.tokenFrom(s.End) - 1} }

// spelling returns a run's text on one line.
func (f *file) spelling(r run) string {
	return f.Line(csource.Span{Start: f.tokens[r.first].Start, End: f.tokens[r.last].End})
}

func (f *file) replace(r run, text string) udiff.Edit {
	return udiff.Edit{Start: f.tokens[r.first].Start, End: f.tokens[r.last].End, New: text}
}

// token returns a blank off either end of the file.
func (f *file) token(i int) csource.Token {
	if i < 0 || i >= len(f.tokens) {
		return csource.Token{Partner: -1, Parent: -1}
	}
	return f.tokens[i]
}

func (f *file) is(i int, spellings ...string) bool {
	return slices.Contains(spellings, f.token(i).Text)
}

// find returns the first token of a run that has one of the spellings, or -1.
func (f *file) find(r run, spellings ...string) int {
	for i := r.first; i <= r.last; i++ {
		if f.is(i, spellings...) {
			return i
		}
	}
	return -1
}

func (f *file) has(r run, spellings ...string) bool { return f.find(r, spellings...) >= 0 }

// next returns the token after i, or after the group that i opens.
func (f *file) next(i int) int { return max(i, f.token(i).Partner) + 1 }

// split cuts what a bracket holds at a separator. A part may be empty.
func (f *file) split(open int, separator string) (parts []run) {
	first := open + 1
	for i, end := first, f.token(open).Partner; i <= end; i = f.next(i) {
		if i == end || f.is(i, separator) {
			parts, first = append(parts, run{first, i - 1}), i+1
		}
	}
	return parts
}

// uses returns the places in a run that name a variable or a free function.
func (f *file) uses(r run, name string) (found []int) {
	for i := r.first; i <= r.last; i++ {
		if f.is(i, name) && !f.is(i-1, ".", "->") {
			found = append(found, i)
		}
	}
	return found
}

func (f *file) pos(i int) csource.Pos { return f.Pos(f.token(i).Start) }

// tokenFrom returns the first token that ends after an offset.
func (f *file) tokenFrom(offset int) int {
	i, _ := slices.BinarySearchFunc(f.tokens, offset+1, func(t csource.Token, end int) int { return t.End - end })
	return i
}

func (f *file) offset(location remark.Location) (offset int) {
	number := uint32(1)
	for line := range strings.Lines(f.text) {
		if number == location.Line {
			return offset + min(max(int(location.Column), 1), len(line)) - 1
		}
		number, offset = number+1, offset+len(line)
	}
	return offset
}

func (f *file) lineStart(offset int) int { return strings.LastIndexByte(f.text[:offset], '\n') + 1 }

// indent returns the blanks that start a token's line.
func (f *file) indent(i int) string {
	line := f.text[f.lineStart(f.tokens[i].Start):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (f *file) startsLine(i int) bool {
	return f.lineStart(f.tokens[i].Start)+len(f.indent(i)) == f.tokens[i].Start
}

var directiveLine = regexp.MustCompile(`\n[ \t]*#[ \t]*(\w+)`)

// directives returns the names of the directives among a run's tokens.
func (f *file) directives(r run) (names []string) {
	for _, match := range directiveLine.FindAllStringSubmatch(f.text[f.tokens[r.first].Start:f.tokens[r.last].End], -1) {
		names = append(names, match[1])
	}
	return names
}

// quoted lists expressions for a message.
func quoted(items []string) string {
	text := "`" + strings.Join(items, "`, `") + "`"
	if last := strings.LastIndex(text, "`, `"); last >= 0 {
		text = text[:last] + "` and `" + text[last+len("`, `"):]
	}
	return text
}
