package lsp

import (
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const byteOrderMark = "\ufeff"

// A document is one state of a file's text, in the editor or on disk.
type document struct {
	address uri.URI
	// text has no byte order mark, and its lines end in \n alone.
	text  string
	lines []string
}

func newDocument(address uri.URI, text string) *document {
	text = plain(text)
	return &document{address, text, strings.Split(text, "\n")}
}

func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
}

// spelt returns a plain text with the byte order mark and the line ends of a model.
func spelt(text, model string) string {
	if strings.Contains(model, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(model, byteOrderMark) {
		text = byteOrderMark + text
	}
	return text
}

// readDocument returns a file as it is on disk. One that cannot be read has no lines.
func readDocument(path string) *document {
	content, _ := os.ReadFile(path)
	return newDocument(uri.File(path), string(content))
}

// position returns the place of a byte in a line, both counted from 0.
func (d *document) position(line, offset int) protocol.Position {
	units := len(utf16.Encode([]rune(d.lines[line][:offset])))
	return protocol.Position{Line: uint32(line), Character: uint32(units)}
}

// editsTo returns the edits that make a plain text of the document. They replace whole lines.
func (d *document) editsTo(text string) (edits []protocol.TextEdit) {
	at := func(offset int) protocol.Position {
		before := d.text[:offset]
		return d.position(strings.Count(before, "\n"), offset-strings.LastIndexByte(before, '\n')-1)
	}
	for _, e := range udiff.Lines(d.text, text) {
		edits = append(edits, protocol.TextEdit{Range: protocol.Range{Start: at(e.Start), End: at(e.End)}, NewText: e.New})
	}
	return edits
}

// gist returns what of a line bears on the code: not its indentation, nor how its file is encoded.
func gist(line string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return -1
		}
		return r
	}, strings.TrimSpace(line))
}

// isIdle reports whether a line is blank or a comment, so that adding or removing it changes no code.
func isIdle(line string) bool {
	line = strings.TrimSpace(line)
	if rest, isBlock := strings.CutPrefix(line, "/*"); isBlock {
		return strings.Contains(rest, "*/") && strings.Index(rest, "*/") == len(rest)-2
	}
	// Go's directives look like comments, and a backslash draws in the next line.
	return line == "" || strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "//go:") && !strings.HasSuffix(line, `\`)
}

// A lineMap tells where each line of a file as it was built is in a document. Both count from 0.
type lineMap struct {
	*document
	built []string
	// now is -1 for a line that was changed or removed.
	now []int
}

func newLineMap(built []string, d *document) *lineMap {
	m := &lineMap{d, built, make([]int, len(built))}
	// Most edits are in one place, so the diff sees only what lies between the first and the last.
	head, tail := 0, 0
	for head < min(len(built), len(d.lines)) && built[head] == d.lines[head] {
		m.now[head] = head
		head++
	}
	for tail < min(len(built), len(d.lines))-head && built[len(built)-1-tail] == d.lines[len(d.lines)-1-tail] {
		m.now[len(built)-1-tail] = len(d.lines) - 1 - tail
		tail++
	}
	before := gists(built[head : len(built)-tail])
	from, to, offset := head, head, 0
	keepUntil := func(end int) {
		for range strings.Count(before[offset:end], "\n") {
			m.now[from] = to
			from, to = from+1, to+1
		}
	}
	for _, e := range udiff.Lines(before, gists(d.lines[head:len(d.lines)-tail])) {
		keepUntil(e.Start)
		for range strings.Count(before[e.Start:e.End], "\n") {
			m.now[from] = -1
			from++
		}
		to, offset = to+strings.Count(e.New, "\n"), e.End
	}
	keepUntil(len(before))
	return m
}

func gists(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(gist(line) + "\n")
	}
	return text.String()
}

// line returns where a line, counted from 1 as compilers do, now is.
func (m *lineMap) line(built uint32) (int, bool) {
	if built == 0 || int(built) > len(m.now) {
		return 0, false
	}
	return m.now[built-1], m.now[built-1] >= 0
}

// keeps reports whether the code from one line to another, both counted from 1, is as it was built.
func (m *lineMap) keeps(first, last uint32) bool {
	start, hasFirst := m.line(first)
	end, hasLast := m.line(last)
	if !hasFirst || !hasLast {
		return false
	}
	code := func(lines []string) string {
		var kept []string
		for _, line := range lines {
			if !isIdle(line) {
				kept = append(kept, line)
			}
		}
		return gists(kept)
	}
	return code(m.built[first-1:last]) == code(m.lines[start:end+1])
}

// span returns the text from a column to the end of its line. Column 0 stands for the whole line.
func (m *lineMap) span(line, column uint32) (protocol.Range, bool) {
	at, ok := m.line(line)
	if !ok {
		return protocol.Range{}, false
	}
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
	text := strings.TrimRight(m.lines[at], " \t")
	start := indent(text)
	if moved := int(column) - 1 - indent(m.built[line-1]) + start; moved > start && moved < len(text) && utf8.RuneStart(text[moved]) {
		start = moved
	}
	return protocol.Range{Start: m.position(at, start), End: m.position(at, len(text))}, true
}
