package cedit

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/csource"
)

// A source is one version of a file, as tokens.
type source struct {
	*csource.File
	path, text string
	tokens     []csource.Token
}

func newSource(path, text string) *source {
	s := &source{File: csource.Parse([]byte(text)), path: path, text: text}
	s.tokens = s.Tokens()
	return s
}

func (s *source) between(start, end int) rewrite.Span {
	return rewrite.Span{File: s.path, Start: start, End: end}
}

// tokenFrom returns the index of the first token that ends after an offset.
func (s *source) tokenFrom(offset int) int {
	i, _ := slices.BinarySearchFunc(s.tokens, offset+1, func(t csource.Token, end int) int { return t.End - end })
	return i
}

// token returns a blank off either end of the file.
func (s *source) token(i int) csource.Token {
	if i < 0 || i >= len(s.tokens) {
		return csource.Token{Partner: -1, Parent: -1}
	}
	return s.tokens[i]
}

func (s *source) is(i int, spellings ...string) bool {
	return slices.Contains(spellings, s.token(i).Text)
}

// next returns the token after i, or after the group that i opens.
func (s *source) next(i int) int { return max(i, s.token(i).Partner) + 1 }

// count returns how often a word stands between two offsets.
func (s *source) count(word string, start, end int) (n int) {
	for _, token := range s.tokens[s.tokenFrom(start):s.tokenFrom(end)] {
		if token.Text == word {
			n++
		}
	}
	return n
}

// find returns the first token in a range that has one of the spellings, or -1.
func (s *source) find(first, end int, spellings ...string) int {
	for i := first; i < end; i++ {
		if s.is(i, spellings...) {
			return i
		}
	}
	return -1
}

// head returns the first token of the declaration or the statement that a token is in.
func (s *source) head(i int) int {
	for i > 0 && !s.is(i-1, ";", "{", "}") {
		i--
	}
	return i
}

// opensNamespace reports whether a brace is that of a namespace, or of an extern "C".
func (s *source) opensNamespace(open int) bool {
	return s.find(s.head(open), open, "namespace") >= 0 || s.is(open-2, "extern")
}

func (s *source) lineStart(offset int) int { return strings.LastIndexByte(s.text[:offset], '\n') + 1 }

// indent returns the blanks that start the line of an offset.
func (s *source) indent(offset int) string {
	line := s.text[s.lineStart(offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (s *source) startsLine(offset int) bool {
	return s.lineStart(offset)+len(s.indent(offset)) == offset
}

// lineEnd returns the end of the line on which a token ends at an offset, if only whole comments
// stand between the two, and else that offset.
func (s *source) lineEnd(offset int) (end int, ok bool) {
	gap := s.text[offset:]
	if next := s.tokenFrom(offset); next < len(s.tokens) {
		gap = s.text[offset:max(offset, s.tokens[next].Start)]
	}
	rest, _, ok := strings.Cut(gap, "\n")
	rest = strings.TrimSuffix(rest, "\r")
	if ok && strings.Count(rest, "/*") == strings.Count(rest, "*/") && !strings.HasSuffix(rest, `\`) {
		return offset + len(rest), true
	}
	return offset, false
}

var directiveLine = pattern.Lazy(`\n[ \t]*#[ \t]*(\w+)`)

// hasDirectives reports whether a directive stands between two offsets, other than those allowed.
func (s *source) hasDirectives(start, end int, allowed ...string) bool {
	return slices.ContainsFunc(directiveLine().FindAllStringSubmatch(s.text[start:end], -1), func(match []string) bool { return !slices.Contains(allowed, match[1]) })
}

var pragmaLines = pattern.Lazy(`(?:\n[ \t]*#[ \t]*pragma(?:.*\\\r?\n)*.*(?:\n[ \t]*//.*)*)+\s*$`)

// pragmasBefore returns the lines of pragmas that lead to the token at an offset.
func (s *source) pragmasBefore(offset int) string {
	return strings.TrimPrefix(pragmaLines().FindString(s.text[s.token(s.tokenFrom(offset)-1).End:offset]), "\n")
}

// step returns what the file adds to its indentation for a level, near an offset.
func (s *source) step(offset int) string {
	for i := s.token(s.tokenFrom(offset)).Parent; i >= 0; i = s.tokens[i].Parent {
		inner, outer := s.indent(s.token(i+1).Start), s.indent(s.token(s.tokens[i].Partner).Start)
		if more, ok := strings.CutPrefix(inner, outer); ok && more != "" && s.is(i, "{") && s.startsLine(s.token(i+1).Start) {
			return more
		}
	}
	return "  "
}

// hugsTypes reports whether the file writes T& x more often than T &x.
func (s *source) hugsTypes() bool {
	lead := 0
	for i, token := range s.tokens {
		if (token.Text == "&" || token.Text == "*") && s.token(i+1).Name && (s.token(i-1).Word || s.is(i-1, ">")) {
			if left, right := s.token(i-1).End == token.Start, token.End == s.token(i+1).Start; left && !right {
				lead++
			} else if right && !left {
				lead--
			}
		}
	}
	return lead > 0
}
