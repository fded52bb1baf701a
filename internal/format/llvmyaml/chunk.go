package llvmyaml

import (
	"bytes"
	"errors"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

// A chunk is a run of whole documents.
type chunk struct {
	file            *cutter
	text            []byte
	afterTerminator bool // the document before the chunk ended in "..."
	last            bool // the stream ends with the chunk
	args            []remark.Arg
}

// Parse makes a record of each document.
func (c *chunk) Parse(batch *format.Batch) {
	s := scanners.Get().(*scanner)
	s.text, s.args = c.text, c.args[:0]
	defer func() {
		c.args, s.text, s.args = s.args, nil, nil
		scanners.Put(s)
	}()
	counted := 0
	lineOf := func(offset int) int {
		batch.Lines, counted = batch.Lines+bytes.Count(c.text[counted:offset], []byte("\n")), offset
		return batch.Lines + 1
	}
	terminated := c.afterTerminator
	for start := skipFiller(c.text, 0); start < len(c.text); start = skipFiller(c.text, start) {
		batch.Records = append(batch.Records, remark.Record{})
		record := &batch.Records[len(batch.Records)-1]
		var err error
		end, closed, ok := s.document(start, record)
		if !ok {
			end, closed = documentEnd(c.text, start)
			err = parseGeneral(c.text[start:end], record)
		}
		if err == nil {
			err = llvmremark.Finish(record)
		}
		cutShort := c.last && end == len(c.text) && terminated && !closed
		if cutShort && (err != nil || c.text[end-1] != '\n') {
			err = errors.New("the file ends in the middle of it")
		}
		switch {
		case err != nil:
			batch.Records = batch.Records[:len(batch.Records)-1]
			batch.Warn(format.Damaged(lineOf(start), err))
			s.salvage(batch, start, end)
		case cutShort:
			batch.Warn(format.Problem{Line: lineOf(start), Message: `the last remark has no closing "...", so the file may have been cut short`})
		}
		start, terminated = end, closed
	}
	lineOf(len(c.text))
}

// salvage keeps a whole document that a second writer began in the middle of a line of the damaged
// one.
func (s *scanner) salvage(batch *format.Batch, start, end int) {
	at := bytes.LastIndex(s.text[start:end], []byte("--- !"))
	if at <= 0 {
		return
	}
	var record remark.Record
	if _, closed, ok := s.document(start+at, &record); ok && closed && llvmremark.Finish(&record) == nil {
		batch.Records = append(batch.Records, record)
	}
}

// lineAt returns the line that starts at start, without its ending, and where the next starts.
func lineAt(text []byte, start int) (line []byte, next int) {
	line, next = text[start:], len(text)
	if n := bytes.IndexByte(line, '\n'); n >= 0 {
		line, next = line[:n], start+n+1
	}
	for len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return line, next
}

// isMarker reports whether the line starts with the document marker "---" or "...".
func isMarker(line []byte, marker string) bool {
	return len(line) >= 3 && string(line[:3]) == marker && (len(line) == 3 || line[3] == ' ' || line[3] == '\t')
}

// skipFiller skips what may lie between documents: blank lines, comments, directives, markers of
// empty documents, and the byte order marks of files that were joined.
func skipFiller(text []byte, start int) int {
	for start < len(text) {
		if bytes.HasPrefix(text[start:], []byte("--- !")) {
			break
		}
		if bytes.HasPrefix(text[start:], []byte("\uFEFF")) {
			start += len("\uFEFF")
			continue
		}
		line, next := lineAt(text, start)
		rest := bytes.TrimSpace(line)
		if len(rest) > 0 && rest[0] != '#' && line[0] != '%' && !isMarker(line, "...") && string(rest) != "---" {
			break
		}
		start = next
	}
	return start
}

// documentEnd returns where the document at start ends, and whether it does so with "...".
func documentEnd(text []byte, start int) (end int, closed bool) {
	_, end = lineAt(text, start)
	for end < len(text) {
		line, next := lineAt(text, end)
		if isMarker(line, "...") {
			return next, true
		}
		if isMarker(bytes.TrimPrefix(line, []byte("\uFEFF")), "---") {
			break
		}
		end = next
	}
	return end, false
}
