package rustedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// A token is a word, a literal or an operator outside comments.
type token struct {
	text       string
	start, end int
	// partner is the matching bracket, and parent the innermost open one, or -1.
	partner, parent int
}

type source struct {
	text   string
	tokens []token
}

var (
	lexeme     = pattern.Lazy(`^(?:[bc]?"(?:[^"\\]|\\(?s:.))*"|b?'(?:[^'\\]|\\.[^']*)'|'\w+|\d\w*(?:\.\d\w*)?|(?:r#)?[\w\P{ASCII}]+|\.\.=|\.\.|::|->|=>|&&|\|\||<<=|>>=|[-+*/%^&|=!<>]=|(?s:.))`)
	rawStart   = pattern.Lazy(`^[bc]?r(#*)"`)
	identifier = pattern.Lazy(`^(?:r#)?[\pL_][\pL\d_]*$`)
	word       = pattern.Lazy(`^[a-z_][a-z0-9_]*$`)
)

func lex(text string) *source {
	s, open := &source{text: text}, -1
	for at := 0; at < len(text); {
		rest := text[at:]
		if n := gap(rest); n > 0 {
			at += n
			continue
		}
		n := len(lexeme().FindString(rest))
		if raw := rawStart().FindStringSubmatch(rest); raw != nil {
			body, _, _ := strings.Cut(rest[len(raw[0]):], `"`+raw[1])
			n = min(len(raw[0])+len(body)+1+len(raw[1]), len(rest))
		}
		t := token{rest[:n], at, at + n, -1, open}
		if strings.Contains("([{", t.text) {
			open = len(s.tokens)
		} else if strings.Contains(")]}", t.text) && open >= 0 {
			t.partner, t.parent, s.tokens[open].partner = open, s.tokens[open].parent, len(s.tokens)
			open = t.parent
		}
		s.tokens, at = append(s.tokens, t), at+n
	}
	return s
}

// gap returns the length of the blank or the comment with which a text starts.
func gap(text string) int {
	switch {
	case text[0] <= ' ':
		return 1
	case strings.HasPrefix(text, "//"):
		return strings.IndexByte(text+"\n", '\n')
	case !strings.HasPrefix(text, "/*"):
		return 0
	}
	n := 2
	for depth := 1; depth > 0 && n < len(text); n++ {
		if strings.HasPrefix(text[n:], "/*") {
			depth, n = depth+1, n+1
		} else if strings.HasPrefix(text[n:], "*/") {
			depth, n = depth-1, n+1
		}
	}
	return n
}

// token returns a blank off either end of the file.
func (s *source) token(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{partner: -1, parent: -1}
	}
	return s.tokens[i]
}

func (s *source) is(i int, spellings ...string) bool {
	return slices.Contains(spellings, s.token(i).text)
}

func (s *source) next(i int) int { return max(i, s.token(i).partner) + 1 }

// A run is the tokens from first up to end, which is excluded.
type run struct{ first, end int }

func (r run) holds(i int) bool { return r.first <= i && i < r.end }

func (s *source) quote(r run) string { return s.text[s.token(r.first).start:s.token(r.end-1).end] }

// compact returns a run's tokens with one space between each two.
func (s *source) compact(r run) string {
	var words []string
	for i := r.first; i < r.end; i++ {
		words = append(words, s.tokens[i].text)
	}
	return strings.Join(words, " ")
}

// uses returns the places in a run that have a word other than as a field or a method.
func (s *source) uses(r run, name string) (found []int) {
	for i := r.first; i < r.end; i++ {
		if s.is(i, name) && !s.is(i-1, ".") {
			found = append(found, i)
		}
	}
	return found
}

func (s *source) has(r run, spellings ...string) bool {
	return slices.ContainsFunc(s.tokens[r.first:r.end], func(t token) bool { return slices.Contains(spellings, t.text) })
}

// skipTo returns the first token from i on, outside any group, that has one of the spellings, or else the end of i's own group.
func (s *source) skipTo(i int, spellings ...string) int {
	for i < len(s.tokens) && !s.is(i, spellings...) && !s.is(i, ")", "]", "}") {
		i = s.next(i)
	}
	return i
}

// newline returns a line break, and the indentation of a token's line.
func (s *source) newline(i int) string {
	line := s.text[strings.LastIndexByte(s.text[:s.token(i).start], '\n')+1:]
	return "\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// A function is a definition: the token fn, and what its parentheses and its braces hold.
type function struct {
	keyword          int
	parameters, body run
}

// functionAt returns the innermost one whose head or body holds a token.
func (s *source) functionAt(at int) (found function, _ error) {
	found.keyword = -1
	for i := range s.tokens {
		if !s.is(i, "fn") || s.is(i+1, "(") {
			continue
		}
		open, brace := s.skipTo(i, "("), s.skipTo(i, "{", ";")
		if s.is(brace, "{") && open < brace && s.head(i) <= at && at <= s.token(brace).partner {
			found = function{i, run{open + 1, s.token(open).partner}, run{brace + 1, s.token(brace).partner}}
		}
	}
	if found.keyword < 0 {
		return found, errors.New("the line is in no function")
	}
	// What a macro makes of its tokens is not known.
	for open := s.token(found.keyword).parent; open >= 0; open = s.token(open).parent {
		if s.is(open-1, "!") || s.is(open-2, "!") {
			return found, errors.New("the function is inside a macro")
		}
	}
	return found, nil
}

// head returns the first token of the item of a keyword, its attributes included.
func (s *source) head(keyword int) int {
	for keyword > 0 && !s.is(keyword-1, ";", "{", "}") && !(s.is(keyword-1, "]") && s.is(s.token(keyword-1).partner-1, "!")) {
		keyword--
	}
	return keyword
}

// A loop is a for statement: its keyword, its pattern, what it walks, and what its braces hold.
type loop struct {
	keyword               int
	pattern, walked, body run
}

func (l loop) whole() run { return run{l.keyword, l.body.end + 1} }

// loopAt returns the innermost for loop around a token, if it is a plain statement.
func (s *source) loopAt(f function, at int) (found loop, _ error) {
	// An earlier edit has put the loop under a test.
	if brace := s.skipTo(at, "{"); s.is(at, "if") && s.is(brace+1, "for") {
		at = brace + 1
	}
	for _, i := range s.uses(f.body, "for") {
		in := s.skipTo(i, "in", "{")
		if brace := s.skipTo(in, "{"); s.is(in, "in") && s.is(brace, "{") && i <= at && at <= s.token(brace).partner {
			found = loop{i, run{i + 1, in}, run{in + 1, brace}, run{brace + 1, s.token(brace).partner}}
		}
	}
	switch {
	case found.keyword == 0:
		return found, errors.New("the line is in no `for` loop")
	case !s.is(found.keyword-1, ";", "{", "}") || s.has(found.walked, "if", "match", "unsafe", "loop", "|", "||"):
		return found, errors.New("the loop is no plain statement")
	}
	if s.isInMacro(found.keyword) {
		return found, errors.New("the loop is inside a macro")
	}
	return found, nil
}

func (s *source) isInMacro(i int) bool {
	open := s.token(i).parent
	return open >= 0 && (s.isMacro(open-2) || s.isInMacro(open))
}

// isMacro reports whether a token names the macro of an invocation.
func (s *source) isMacro(i int) bool {
	return s.is(i+1, "!") && s.is(i+2, "(", "[", "{") && identifier().MatchString(s.token(i).text) && !s.is(i, "if", "while", "match", "in", "return")
}

// mayLeave reports whether a run has a jump, or a macro that might hide one.
func (s *source) mayLeave(r run) bool {
	for i := r.first; i < r.end; i++ {
		if s.isMacro(i) && !s.is(i, "debug_assert", "debug_assert_eq") {
			return true
		}
	}
	return s.has(r, "break", "continue", "return", "?", "await", "yield", "become", "#")
}

// declaredType returns the type of a parameter, if the name means that and has its first value
// throughout the function.
func (s *source) declaredType(f function, name string) string {
	return s.compact(s.parameterType(f, name))
}

// parameterType returns the tokens of what declaredType spells.
func (s *source) parameterType(f function, name string) run {
	for _, i := range s.uses(f.parameters, name) {
		if s.is(i-1, "(", ",") && s.is(i+1, ":") && s.token(i).parent == f.parameters.first-1 && !s.isBound(f.body, name) {
			return run{i + 2, s.skipTo(i, ",")}
		}
	}
	return run{}
}

// hasOwnVec reports whether the file declares a Vec, or imports one that is not the standard library's.
func (s *source) hasOwnVec() bool {
	for i := range s.tokens {
		if s.is(i, "struct", "enum", "type") && s.is(i+1, "Vec") {
			return true
		} else if s.is(i, "use") && !s.is(i+1, "<") {
			if path := (run{i, s.skipTo(i, ";")}); s.has(path, "Vec") && !s.has(path, "std", "alloc") {
				return true
			}
		}
	}
	return false
}

// isBound errs towards yes: it reports whether a run may declare a name, in a pattern of any kind.
func (s *source) isBound(r run, name string) bool {
	for i := r.first; i < r.end; i++ {
		var pattern run
		switch {
		case s.is(i, "let"):
			pattern = run{i, s.skipTo(i, "=", ";")}
		case s.is(i, "for"):
			pattern = run{i, s.skipTo(i, "in")}
		case s.is(i, "|") && !s.endsOperand(i-1):
			pattern = run{i, s.skipTo(i+1, "|")}
		case s.is(i, "=>"):
			for pattern = (run{i, i}); !s.is(pattern.first-1, ",", "{") && pattern.first > r.first; {
				if pattern.first--; s.token(pattern.first).partner >= 0 {
					pattern.first = s.token(pattern.first).partner
				}
			}
		case s.is(i, "fn", "const", "static", "use"):
			pattern = run{i, s.skipTo(i, "{", ";", "=")}
		}
		if len(s.uses(pattern, name)) > 0 {
			return true
		}
	}
	return false
}

// endsOperand errs towards no: it reports whether an operator after a token is a binary one.
func (s *source) endsOperand(i int) bool {
	text := s.token(i).text
	return s.is(i, ")", "]", "?") || strings.IndexAny(text, "0123456789'\"") == 0 ||
		identifier().MatchString(text) && !s.is(i, "move", "mut", "async", "return", "break")
}

// statements returns those that a block holds, each with its semicolon.
func (s *source) statements(block run) (all []run) {
	for first := block.first; first < block.end; {
		end := s.skipTo(first, ";") + 1
		if s.is(first, "if", "for", "while", "loop", "match", "{", "unsafe") {
			for end = s.next(s.skipTo(first, "{")); s.is(end, "else"); {
				end = s.next(s.skipTo(end, "{"))
			}
		}
		end = min(max(end, first+1), block.end)
		all, first = append(all, run{first, end}), end
	}
	return all
}
