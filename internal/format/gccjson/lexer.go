package gccjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/whyopt/whyopt/internal/format"
)

// A lexer walks JSON and finds where values end, leaving their insides to the JSON library. Most
// values repeat and are never looked into again, which makes this several times quicker than
// decoding tokens. The bytes that it returns are valid until its next call.
type lexer struct {
	source io.Reader
	window []byte
	at     int
	// offset and lines count what has left the window.
	offset int64
	lines  int
	reread int64
	// err is io.EOF, or a failure to read, once the source has ended.
	err error
}

var errEarlyEnd = errors.New("the file ends too soon")

// more reads further bytes into the window, and reports whether there were any.
func (l *lexer) more() bool {
	const step = 128 << 10
	l.offset += int64(l.at)
	l.lines += bytes.Count(l.window[:l.at], []byte("\n"))
	l.window, l.at = append(l.window[:0], l.window[l.at:]...), 0
	kept := len(l.window)
	// Doubling keeps the rescans of a long value linear.
	for want := kept + max(step, kept); l.err == nil && len(l.window) < want; {
		l.window = slices.Grow(l.window, want-len(l.window))
		var n int
		n, l.err = l.source.Read(l.window[len(l.window):want])
		l.window = l.window[:len(l.window)+n]
	}
	return len(l.window) > kept
}

// peek returns the next byte that is not space, a comma or a colon, or 0 at the end.
func (l *lexer) peek() byte {
	for {
		for i, c := range l.window[l.at:] {
			if c > ':' || c != ' ' && c != ',' && c != ':' && c != '\n' && c != '\r' && c != '\t' {
				l.at += i
				return c
			}
		}
		if l.at = len(l.window); !l.more() {
			return 0
		}
	}
}

// take consumes the next byte if it is c.
func (l *lexer) take(c byte) bool {
	if l.peek() != c {
		return false
	}
	l.at++
	return true
}

func (l *lexer) expect(c byte) error {
	if l.take(c) {
		return nil
	}
	return l.unexpected()
}

func (l *lexer) unexpected() error {
	if l.at == len(l.window) {
		return errEarlyEnd
	}
	return fmt.Errorf("%q is out of place", l.window[l.at:l.at+1])
}

// key consumes an object's key and returns it in its quotes.
func (l *lexer) key() ([]byte, error) {
	if l.peek() != '"' {
		return nil, l.unexpected()
	}
	return l.value()
}

// value consumes a value.
func (l *lexer) value() ([]byte, error) {
	l.peek()
	for {
		rest := l.window[l.at:]
		switch n := valueLength(rest); {
		case n == 0:
			return nil, l.unexpected()
		case n > format.MaxRecordBytes || n < 0 && len(rest) > format.MaxRecordBytes:
			l.reconsider(len(rest))
			return nil, format.ErrTooLong
		case n > 0:
			l.at += n
			return rest[:n], nil
		case !l.more():
			l.reconsider(len(l.window) - l.at)
			return nil, errEarlyEnd
		}
	}
}

// reconsider leaves the next bytes, which were taken for one damaged value, to be searched for
// records. If too much has been read twice it consumes them, which keeps the time linear.
func (l *lexer) reconsider(size int) {
	if l.reread += int64(size); l.reread > 4*(l.position()+format.MaxRecordBytes) {
		l.at += size
	}
}

// upTo returns the bytes from the next value through the first end, without consuming them.
func (l *lexer) upTo(end byte) []byte {
	const longest = 4096
	l.peek()
	rest := l.window[l.at:min(len(l.window), l.at+longest)]
	return rest[:bytes.IndexByte(rest, end)+1]
}

// position returns the number of bytes that have been consumed.
func (l *lexer) position() int64 { return l.offset + int64(l.at) }

// atRecord reports whether the next bytes start a record as GCC writes one.
func (l *lexer) atRecord() bool {
	rest, ok := bytes.CutPrefix(l.window[l.at:], []byte(`{"`))
	return ok && (bytes.HasPrefix(rest, []byte(`kind":`)) || bytes.HasPrefix(rest, []byte(`impl_location":`)) || bytes.HasPrefix(rest, []byte(`children":`)))
}

// seekRecord moves to the next record, and reports whether there is one.
func (l *lexer) seekRecord() bool {
	const longestStart = 64
	for {
		ended := l.err != nil
		for ; l.at < len(l.window) && (ended || l.at+longestStart < len(l.window)); l.at++ {
			if l.atRecord() {
				return true
			}
		}
		if ended {
			return false
		}
		l.more()
	}
}

// line returns the number of the current line. It drops what has been consumed from the window, so
// that nothing is counted twice.
func (l *lexer) line() int {
	l.offset += int64(l.at)
	l.lines += bytes.Count(l.window[:l.at], []byte("\n"))
	l.window, l.at = l.window[l.at:], 0
	return l.lines + 1
}

// valueLength returns the length of the value that starts text: 0 if none does, -1 if text ends first.
func valueLength(text []byte) int {
	if len(text) == 0 {
		return -1
	}
	switch text[0] {
	case '"':
		return stringLength(text)
	case '{', '[':
		depth := 0
		for i := 0; i < len(text); i++ {
			switch text[i] {
			case '"':
				n := stringLength(text[i:])
				if n < 0 {
					return -1
				}
				i += n - 1
			case '{', '[':
				depth++
			case '}', ']':
				if depth--; depth == 0 {
					return i + 1
				}
			}
		}
		return -1
	}
	return bytes.IndexAny(text, " \t\r\n,:\"[]{}\x00")
}

func stringLength(text []byte) int {
	for end := 1; ; end++ {
		n := bytes.IndexByte(text[end:], '"')
		if n < 0 {
			return -1
		}
		end += n
		escapes := 0
		for text[end-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return end + 1
		}
	}
}
