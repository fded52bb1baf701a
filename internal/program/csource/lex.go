package csource

import "strings"

type class uint8

const (
	punctuation class = iota
	word
	literal
)

type token struct {
	start, end      int32
	partner, parent int32 // token indices, or -1
	class           class
}

// maxSource is the size past which offsets would not fit a token. Such a file has no tokens.
const maxSource = 1<<31 - 1

// lex splits the source into tokens and pairs its brackets. Directives give no tokens.
func (f *File) lex() {
	s := f.source
	if len(s) > maxSource {
		return
	}
	f.tokens = make([]token, 0, len(s)/8)
	open := int32(-1)
	var conditionals []int32 // the open bracket at each #if, from which each of its branches starts
	for i := len(s) - len(strings.TrimPrefix(s, "\ufeff")); i < len(s); {
		if end := gapEnd(s, i); end > i {
			i = end
			continue
		}
		if s[i] == '#' {
			end := directiveEnd(s, i)
			name, rest := cutWord(s[i+1 : end])
			switch last := len(conditionals) - 1; {
			case name == "define":
				macro, _ := cutWord(rest)
				f.macros[macro] = true
			case strings.HasPrefix(name, "if"):
				conditionals = append(conditionals, open)
			case strings.HasPrefix(name, "el") && last >= 0:
				open = conditionals[last]
			case name == "endif" && last >= 0:
				conditionals = conditionals[:last]
			}
			i = end
			continue
		}
		end, class := tokenEnd(s, i)
		t, index := token{int32(i), int32(end), -1, open, class}, int32(len(f.tokens))
		if strings.IndexByte("([{", s[i]) >= 0 {
			open = index
		} else if n := strings.IndexByte(")]}", s[i]); n >= 0 && open >= 0 && s[f.tokens[open].start] == "([{"[n] {
			t.partner, t.parent = open, f.tokens[open].parent
			f.tokens[open].partner = index
			open = t.parent
		}
		f.tokens = append(f.tokens, t)
		i = end
	}
}

// gapEnd returns the end of the blank or comment at i, or i if there is none.
func gapEnd(s string, i int) int {
	switch {
	case s[i] <= ' ' || s[i] == '\\':
		return i + 1
	case strings.HasPrefix(s[i:], "/*"):
		return after(s, i+2, "*/")
	case strings.HasPrefix(s[i:], "//"):
		for i < len(s) && !endsLine(s, i) {
			i++
		}
	}
	return i
}

// endsLine reports whether s[i] is a line break that no backslash splices.
func endsLine(s string, i int) bool {
	return s[i] == '\n' && !strings.HasSuffix(strings.TrimSuffix(s[:i], "\r"), `\`)
}

func directiveEnd(s string, i int) int {
	for i < len(s) && !endsLine(s, i) {
		if s[i] == '"' {
			i = quotedEnd(s, i)
		} else {
			i = max(i+1, gapEnd(s, i))
		}
	}
	return i
}

// after returns the offset that follows the next marker, or the end of s.
func after(s string, i int, marker string) int {
	if n := strings.Index(s[i:], marker); n >= 0 {
		return i + n + len(marker)
	}
	return len(s)
}

// quotedEnd ends an unclosed literal with its line, as prose under #if 0 needs.
func quotedEnd(s string, start int) int {
	for i := start + 1; i < len(s); i++ {
		switch {
		case s[i] == s[start]:
			return i + 1
		case endsLine(s, i):
			return i
		case s[i] == '\\':
			i++
		}
	}
	return len(s)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

func cutWord(s string) (first, rest string) {
	s = strings.TrimLeft(s, " \t")
	end := 0
	for end < len(s) && isWordByte(s[end]) {
		end++
	}
	return s[:end], s[end:]
}

func tokenEnd(s string, i int) (int, class) {
	switch c := s[i]; {
	case c == '"' || c == '\'':
		return quotedEnd(s, i), literal
	case isDigit(c) || c == '.' && i+1 < len(s) && isDigit(s[i+1]):
		return numberEnd(s, i), literal
	case isWordByte(c):
		name, rest := cutWord(s[i:])
		end := i + len(name)
		if strings.HasPrefix(rest, `"`) && (name == "R" || name == "LR" || name == "uR" || name == "UR" || name == "u8R") {
			delimiter, _, _ := strings.Cut(rest[1:], "(")
			return after(s, end, ")"+delimiter+`"`), literal
		}
		return end, word
	}
	switch s[i:min(i+3, len(s))] {
	case "<<=", ">>=", "...", "<=>":
		return min(i+3, len(s)), punctuation
	}
	switch s[i:min(i+2, len(s))] {
	case "->", "::", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return i + 2, punctuation
	}
	return i + 1, punctuation
}

func numberEnd(s string, i int) int {
	for i++; i < len(s); i++ {
		c := s[i]
		exponentSign := (c == '+' || c == '-') && (s[i-1]|0x20 == 'e' || s[i-1]|0x20 == 'p')
		separator := c == '\'' && i+1 < len(s) && isWordByte(s[i+1])
		if !isWordByte(c) && c != '.' && !exponentSign && !separator {
			break
		}
	}
	return i
}

// isKeyword covers the words that cannot name a variable or a function. "this" can.
func isKeyword(name string) bool {
	switch name {
	case "alignas", "alignof", "asm", "auto", "bool", "break", "case", "catch", "char", "class", "const",
		"constexpr", "continue", "co_return", "co_yield", "decltype", "default", "do", "double", "else", "enum",
		"extern", "float", "for", "goto", "if", "inline", "int", "long", "namespace", "noexcept", "register",
		"requires", "restrict", "return", "short", "signed", "sizeof", "static", "struct", "switch", "template",
		"throw", "try", "typedef", "typename", "union", "unsigned", "void", "volatile", "while",
		"__asm__", "__attribute__", "__declspec", "__restrict", "__restrict__":
		return true
	}
	return false
}
