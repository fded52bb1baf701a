package llvmyaml

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

// A chunk is a run of whole documents, with what was made of them.
type chunk struct {
	text            []byte
	afterTerminator bool // the document before the chunk ended in "..."
	last            bool // the stream ends with the chunk
	oversized       bool // the chunk stands for one document that was too long to keep

	scanner  scanner
	records  []remark.Record
	problems []placedProblem
	lines    int
	done     chan struct{}

	counted int // the bytes of text whose lines are in lines
}

type placedProblem struct {
	format.Problem     // its line counts from the chunk's start
	before         int // the index of the next record
}

func newChunk() *chunk {
	return &chunk{scanner: scanner{strings: format.NewStrings()}, done: make(chan struct{}, 1)}
}

func (c *chunk) parse() {
	c.records, c.problems, c.counted = c.records[:0], c.problems[:0], 0
	c.scanner.text, c.scanner.args = c.text, c.scanner.args[:0]
	if c.oversized {
		message := fmt.Sprintf("skipped a remark longer than the limit of %d MiB", format.MaxRecordBytes>>20)
		c.problems = append(c.problems, placedProblem{Problem: format.Problem{Line: 1, Message: message, Lost: 1}})
		return
	}
	terminated := c.afterTerminator
	for start := skipFiller(c.text, 0); start < len(c.text); start = skipFiller(c.text, start) {
		c.records = append(c.records, remark.Record{})
		record := &c.records[len(c.records)-1]
		var err error
		end, closed, ok := c.scanner.document(start, record)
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
			c.records = c.records[:len(c.records)-1]
			c.warn(start, "skipped a damaged remark: "+err.Error(), 1)
			c.salvage(start, end)
		case cutShort:
			c.warn(start, `the last remark has no closing "...", so the file may have been cut short`, 0)
		}
		start, terminated = end, closed
	}
	c.countLines(len(c.text))
}

// salvage keeps a whole document that a second writer began in the middle of a line of the damaged
// one.
func (c *chunk) salvage(start, end int) {
	at := bytes.LastIndex(c.text[start:end], []byte("--- !"))
	var record remark.Record
	if at <= 0 {
		return
	}
	if _, closed, ok := c.scanner.document(start+at, &record); ok && closed && llvmremark.Finish(&record) == nil {
		c.records = append(c.records, record)
	}
}

func (c *chunk) warn(offset int, message string, lost int) {
	c.countLines(offset)
	c.problems = append(c.problems, placedProblem{format.Problem{Line: c.lines + 1, Message: message, Lost: lost}, len(c.records)})
}

func (c *chunk) countLines(end int) {
	c.lines += bytes.Count(c.text[c.counted:end], []byte("\n"))
	c.counted = end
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
