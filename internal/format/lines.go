package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Lines splits a format that has one record a line. It passes over blank lines, and reports and
// skips those longer than MaxRecordBytes, where bufio.Scanner would stop.
type Lines struct {
	source *bufio.Reader
	warn   func(Problem)
	text   []byte
	number int
	err    error
}

// NewLines returns the lines of source.
func NewLines(source io.Reader, warn func(Problem)) *Lines {
	return &Lines{source: bufio.NewReader(source), warn: warn}
}

// Next returns the next line, valid until the following call, or nil at the end.
func (l *Lines) Next() []byte {
	for l.err == nil {
		l.number++
		l.text = l.text[:0]
		for more := true; more; more = errors.Is(l.err, bufio.ErrBufferFull) {
			var piece []byte
			if piece, l.err = l.source.ReadSlice('\n'); len(l.text) <= MaxRecordBytes {
				l.text = append(l.text, piece...)
			}
		}
		if len(l.text) > MaxRecordBytes {
			l.Skip(ErrTooLong)
		} else if line := bytes.Trim(l.text, " \t\r\n\uFEFF"); len(line) > 0 {
			return line
		}
	}
	return nil
}

// Skip reports the current line as a lost record.
func (l *Lines) Skip(cause error) { l.warn(Damaged(l.number, cause)) }

// Err returns the failure to read, if any, that ended the lines.
func (l *Lines) Err() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}
