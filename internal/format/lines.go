package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
)

// Lines splits a format that has one record a line. It passes over blank lines, and reports and
// skips those longer than MaxRecordBytes, where bufio.Scanner would stop.
type Lines struct {
	source *bufio.Reader
	warn   func(Problem)
	text   []byte
	number int // of the line that text starts at
	read   int
	err    error
}

// NewLines returns the lines of source.
func NewLines(source io.Reader, warn func(Problem)) *Lines {
	return &Lines{source: bufio.NewReader(source), warn: warn}
}

// Next returns the next line, valid until the following call, or nil at the end. An object that is
// spread over lines as jq prints it counts as one.
func (l *Lines) Next() []byte {
	const space = " \t\r\n\uFEFF"
	for l.err == nil {
		l.text, l.number = l.text[:0], l.read+1
		if l.appendLine(); string(bytes.TrimRight(l.text, space)) == "{" {
			for closed := false; !closed && l.err == nil; {
				next, _ := l.source.Peek(1) // reading meets the error again
				if string(next) == "{" {
					break
				}
				closed = string(next) == "}"
				l.appendLine()
			}
		}
		if len(l.text) > MaxRecordBytes {
			l.Skip(ErrTooLong)
		} else if line := bytes.Trim(l.text, space); len(line) > 0 {
			return line
		}
	}
	return nil
}

func (l *Lines) appendLine() {
	l.read++
	for more := true; more; more = errors.Is(l.err, bufio.ErrBufferFull) {
		var piece []byte
		if piece, l.err = l.source.ReadSlice('\n'); len(l.text) <= MaxRecordBytes {
			l.text = append(l.text, piece...)
		}
	}
}

// Skip reports the current line as a lost record.
func (l *Lines) Skip(cause error) {
	// The library's words for a value of the wrong type are about the reader's own structs.
	if wrong, ok := errors.AsType[*json.SemanticError](cause); ok {
		cause = errors.New("it is not a JSON object")
		if wrong.JSONPointer != "" {
			cause = fmt.Errorf("the value of %s is not valid there", wrong.JSONPointer)
		}
	}
	l.warn(Damaged(l.number, cause))
}

// Err returns the failure to read, if any, that ended the lines.
func (l *Lines) Err() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}
