package llvmyaml

import (
	"bytes"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

// A scanner parses the layouts that compilers write, and declines all else. Its methods report
// whether they understood the text; after a false the position means nothing.
type scanner struct {
	text    []byte
	strings *format.Strings
	args    []remark.Arg // backs the Args of a chunk's records
	next    int          // the start of the next line
	scratch []byte

	seed     maphash.Seed
	lines    [1 << 12]knownLine
	previous *knownLine
	// file is the last location's file, and spelt its text up to the comma.
	file  string
	spelt []byte
}

func newScanner() *scanner {
	return &scanner{strings: format.NewStrings(), seed: maphash.MakeSeed(), previous: &knownLine{}}
}

// scanners has about one scanner for each core, so that its tables stay in that core's cache.
var scanners = sync.Pool{New: func() any { return newScanner() }}

// The keys of a document, as a set.
const (
	hasPass = 1 << iota
	hasName
	hasFunction
	hasLocation
	hasHotness
	hasArgs

	required = hasPass | hasName | hasFunction
)

func (s *scanner) line() []byte {
	line, next := lineAt(s.text, s.next)
	s.next = next
	return line
}

func (s *scanner) nextLineHas(prefix string) bool {
	return len(s.text)-s.next >= len(prefix) && string(s.text[s.next:s.next+len(prefix)]) == prefix
}

// document parses the document at start. It returns its end, and whether that is a "...".
func (s *scanner) document(start int, r *remark.Record) (end int, closed, ok bool) {
	s.next = start
	tag, ok := bytes.CutPrefix(s.line(), []byte("--- !"))
	if !ok || len(tag) == 0 || wordLength(tag) != len(tag) {
		return 0, false, false
	}
	llvmremark.SetType(r, s.strings.Of(tag))
	seen := 0
	for s.next < len(s.text) && !s.nextLineHas("--- ") {
		var field int
		switch s.text[s.next] {
		case '.':
			closed = string(s.line()) == "..."
			return s.next, closed, closed && seen&required == required
		case 'P', 'N', 'F':
			field, ok = s.name(r)
		default:
			field, ok = s.detail(r)
		}
		if !ok || field == 0 || seen&field != 0 {
			return 0, false, false
		}
		seen |= field
	}
	return s.next, false, seen&required == required
}

// name parses a line that gives one of the required keys, and returns that key.
func (s *scanner) name(r *remark.Record) (field int, ok bool) {
	key, value, ok := s.pair(0)
	switch key {
	case "Pass":
		field, r.Pass = hasPass, value
	case "Name":
		field, r.Name = hasName, value
	case "Function":
		field, r.Function = hasFunction, value
	}
	return field, ok
}

// detail parses any other key with its value, and returns that key.
func (s *scanner) detail(r *remark.Record) (field int, ok bool) {
	key, value, _ := splitKey(s.line())
	switch string(key) {
	case "DebugLoc":
		return hasLocation, s.location(value, "  ", &r.Location)
	case "Hotness":
		hotness, err := strconv.ParseUint(string(value), 10, 64)
		r.Hotness, r.HasHotness = hotness, true
		return hasHotness, err == nil
	case "Args":
		return hasArgs, len(value) == 0 && s.arguments(r)
	}
	return 0, false
}

func (s *scanner) arguments(r *remark.Record) bool {
	first := len(s.args)
	for s.nextLineHas("  - ") {
		arg := format.Extend(&s.args)
		key, value, ok := s.pair(len("  - "))
		if !ok || key == "DebugLoc" {
			return false
		}
		arg.Key, arg.Value, arg.Location = key, value, remark.Location{}
		const located = "    DebugLoc: "
		if s.nextLineHas(located) {
			ok = s.location(bytes.TrimRight(skipSpaces(s.line()[len(located):]), " "), "      ", &arg.Location)
		} else if s.nextLineHas("    DebugLoc:") {
			ok = string(s.line()) == "    DebugLoc:" && s.location(nil, "      ", &arg.Location)
		}
		if !ok {
			return false
		}
	}
	if len(s.args) > first {
		r.Args = s.args[first:len(s.args):len(s.args)]
	}
	return true
}

// location parses a flow mapping, which LLVM wraps after a comma, or else Swift's block mapping
// with the given indent.
func (s *scanner) location(text []byte, indent string, l *remark.Location) bool {
	if len(text) == 0 {
		file, hasFile := s.blockField(indent, "File")
		line, hasLine := s.blockField(indent, "Line")
		column, hasColumn := s.blockField(indent, "Column")
		var okFile, okLine, okColumn bool
		l.File, okFile = s.value(file)
		l.Line, line, okLine = cutNumber(line)
		l.Column, column, okColumn = cutNumber(column)
		return hasFile && hasLine && hasColumn && okFile && okLine && okColumn && len(line)+len(column) == 0
	}
	text, ok := bytes.CutPrefix(text, []byte("{ File: "))
	if !ok || len(text) == 0 {
		return false
	}
	if len(s.spelt) > 0 && bytes.HasPrefix(text, s.spelt) {
		l.File, text = s.file, text[len(s.spelt)-1:]
	} else if l.File, text, ok = s.flowFile(text); !ok {
		return false
	}
	if l.Line, text, ok = s.flowNumber(text, "Line: "); !ok {
		return false
	}
	l.Column, text, ok = s.flowNumber(text, "Column: ")
	return ok && string(text) == " }"
}

// flowFile parses the scalar that starts text, and returns the rest from the comma after it.
func (s *scanner) flowFile(text []byte) (file string, rest []byte, ok bool) {
	if text[0] == '\'' || text[0] == '"' {
		file, rest, ok = s.quoted(text)
	} else if comma := bytes.IndexByte(text, ','); comma > 0 {
		file, ok = s.value(bytes.TrimRight(text[:comma], " "))
		rest = text[comma:]
	}
	if ok = ok && len(rest) > 0 && rest[0] == ','; ok {
		s.file, s.spelt = file, append(s.spelt[:0], text[:len(text)-len(rest)+1]...)
	}
	return file, rest, ok
}

func (s *scanner) blockField(indent, want string) ([]byte, bool) {
	key, value, ok := splitKey(bytes.TrimPrefix(s.line(), []byte(indent)))
	return value, ok && string(key) == want
}

func (s *scanner) flowNumber(text []byte, key string) (n uint32, rest []byte, ok bool) {
	if len(text) == 0 || text[0] != ',' {
		return 0, nil, false
	}
	if text = skipSpaces(text[1:]); len(text) == 0 {
		text = skipSpaces(s.line())
	}
	if len(text) < len(key) || string(text[:len(key)]) != key {
		return 0, nil, false
	}
	return cutNumber(text[len(key):])
}

// value parses a scalar that takes up all of text.
func (s *scanner) value(text []byte) (string, bool) {
	if len(text) == 0 {
		return "", false
	}
	switch text[0] {
	case '\'', '"':
		value, rest, ok := s.quoted(text)
		return value, ok && len(rest) == 0
	case '|', '>', '&', '*', '!', '[', '{', '#', '\t':
		return "", false
	}
	return s.strings.Of(text), bytes.IndexByte(text, '#') < 0 && text[len(text)-1] != '\t'
}

// quoted parses the quoted scalar that starts text and ends on the same line.
func (s *scanner) quoted(text []byte) (value string, rest []byte, ok bool) {
	if text[0] == '"' {
		return s.doubleQuoted(text[1:])
	}
	s.scratch, text = s.scratch[:0], text[1:]
	for {
		quote := bytes.IndexByte(text, '\'')
		switch {
		case quote < 0:
			return "", nil, false
		case quote+1 < len(text) && text[quote+1] == '\'':
			s.scratch, text = append(s.scratch, text[:quote+1]...), text[quote+2:]
		case len(s.scratch) == 0:
			return s.strings.Of(text[:quote]), text[quote+1:], true
		default:
			s.scratch = append(s.scratch, text[:quote]...)
			return s.strings.Of(s.scratch), text[quote+1:], true
		}
	}
}

func (s *scanner) doubleQuoted(text []byte) (value string, rest []byte, ok bool) {
	const letters = "0abtnvfre \"/\\N_LP"
	meanings := [len(letters)]rune{0, '\a', '\b', '\t', '\n', '\v', '\f', '\r', 0x1b, ' ', '"', '/', '\\', 0x85, 0xa0, 0x2028, 0x2029}
	s.scratch = s.scratch[:0]
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			return s.strings.Of(s.scratch), text[i+1:], true
		case c != '\\':
			s.scratch = append(s.scratch, c)
		case i+1 == len(text):
			return "", nil, false
		default:
			i++
			if at := bytes.IndexByte([]byte(letters), text[i]); at >= 0 {
				s.scratch = utf8.AppendRune(s.scratch, meanings[at])
				continue
			}
			digits := 1 << (bytes.IndexByte([]byte("xuU"), text[i]) + 1)
			if digits == 1 || i+digits >= len(text) {
				return "", nil, false
			}
			code, err := strconv.ParseUint(string(text[i+1:i+1+digits]), 16, 31)
			if err != nil {
				return "", nil, false
			}
			s.scratch = utf8.AppendRune(s.scratch, rune(code))
			i += digits
		}
	}
	return "", nil, false
}

// brokenLine parses a single-quoted scalar that goes on at the start of the next line. Older LLVMs
// write a newline so, where YAML would read a space.
func (s *scanner) brokenLine(text []byte) (string, bool) {
	next := s.line()
	if len(text) == 0 || text[0] != '\'' || len(next) == 0 || next[0] == ' ' || isMarker(next, "---") || isMarker(next, "...") {
		return "", false
	}
	return s.value(slices.Concat(text, []byte("\n"), next))
}

// literalBlock parses the lines of an argument's "|" scalar. LLVM indents them by six spaces and
// does not say so, even where the first line starts with spaces of its own.
func (s *scanner) literalBlock() string {
	const indent = "      "
	s.scratch = s.scratch[:0]
	for s.nextLineHas(indent) || s.nextLineHas("\n") || s.nextLineHas("\r\n") {
		line := s.line()
		s.scratch = append(append(s.scratch, line[min(len(line), len(indent)):]...), '\n')
	}
	return s.strings.Of(s.scratch[:min(len(s.scratch), len(bytes.TrimRight(s.scratch, "\n"))+1)])
}

// splitKey splits a line "key: value". LLVM never quotes a key, whatever it holds.
func splitKey(line []byte) (key, value []byte, ok bool) {
	colon := bytes.IndexByte(line, ':')
	if colon <= 0 || !isWordByte(line[0]) || line[colon-1] == ' ' || colon+1 < len(line) && line[colon+1] != ' ' {
		return nil, nil, false
	}
	value = skipSpaces(line[colon+1:])
	for len(value) > 0 && value[len(value)-1] == ' ' {
		value = value[:len(value)-1]
	}
	return line[:colon], value, true
}

func skipSpaces(text []byte) []byte {
	const eight = "        "
	i := 0
	for i+len(eight) <= len(text) && string(text[i:i+len(eight)]) == eight {
		i += len(eight)
	}
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return text[i:]
}

func isWordByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' }

func wordLength(text []byte) int {
	for i, c := range text {
		if !isWordByte(c) {
			return i
		}
	}
	return len(text)
}

func cutNumber(text []byte) (n uint32, rest []byte, ok bool) {
	var sum uint64
	i := 0
	for ; i < len(text) && text[i]-'0' < 10 && sum <= math.MaxUint32; i++ {
		sum = sum*10 + uint64(text[i]-'0')
	}
	return uint32(sum), text[i:], i > 0 && sum <= math.MaxUint32
}
