package llvmir

import (
	"encoding/hex"
	"strings"
)

// A lexer splits IR into words, quoted strings (with their sigil) and single marks.
type lexer struct {
	text string
	at   int
}

func isWordByte(c byte) bool {
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || strings.IndexByte(`_.$-+\`, c) >= 0
}

// next returns "" at the end.
func (l *lexer) next() string {
	for l.at < len(l.text) && (l.text[l.at] <= ' ' || l.text[l.at] == ';') {
		if l.text[l.at] == ';' {
			l.skipPast('\n')
		} else {
			l.at++
		}
	}
	start := l.at
	if l.at == len(l.text) {
		return ""
	}
	if c := l.text[l.at]; c == '!' || c == '@' || c == '%' || c == '#' {
		l.at++
	} else if c != '"' && !isWordByte(c) {
		l.at++
		return l.text[start:l.at]
	}
	if strings.HasPrefix(l.text[l.at:], `"`) {
		l.at++
		l.skipPast('"')
		return l.text[start:l.at]
	}
	for l.at < len(l.text) && isWordByte(l.text[l.at]) {
		l.at++
	}
	return l.text[start:l.at]
}

func (l *lexer) skipPast(c byte) {
	if i := strings.IndexByte(l.text[l.at:], c); i >= 0 {
		l.at += i + 1
	} else {
		l.at = len(l.text)
	}
}

func (l *lexer) peek() string {
	ahead := *l
	return ahead.next()
}

// skipItem moves to the comma or bracket that ends an item of a list, and returns its last token.
func (l *lexer) skipItem() (last string) {
	for depth := 0; ; last = l.next() {
		switch l.peek() {
		case "(", "{", "[", "<":
			depth++
		case ")", "}", "]", ">":
			if depth--; depth < 0 {
				return last
			}
		case ",":
			if depth == 0 {
				return last
			}
		case "":
			return last
		}
	}
}

// unquote returns the bytes of a name or a string, less its sigil.
func unquote(token string) string {
	token = strings.TrimSuffix(strings.TrimPrefix(strings.TrimLeft(token, "!@"), `"`), `"`)
	if !strings.Contains(token, `\`) {
		return token
	}
	plain := make([]byte, 0, len(token))
	for i := 0; i < len(token); i++ {
		c := token[i]
		if c == '\\' && strings.HasPrefix(token[i+1:], `\`) {
			i++
		} else if c == '\\' && i+2 < len(token) {
			if decoded, err := hex.DecodeString(token[i+1 : i+3]); err == nil {
				c, i = decoded[0], i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}
