package lsp

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"go.lsp.dev/protocol"

	"github.com/whyopt/whyopt/internal/program/csource"
)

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
	// isUTF8 is unset for a file of another encoding, whose ASCII alone reads as it does in the editor.
	isUTF8 bool
}

func newLineMap(built []string, d *document) *lineMap {
	isUTF8 := !slices.ContainsFunc(built, func(line string) bool { return strings.ContainsRune(line, utf8.RuneError) })
	m := &lineMap{d, built, make([]int, len(built)), isUTF8}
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
	before := m.gists(built[head : len(built)-tail])
	from, to, offset := head, head, 0
	keepUntil := func(end int) {
		for range strings.Count(before[offset:end], "\n") {
			m.now[from] = to
			from, to = from+1, to+1
		}
	}
	for _, e := range udiff.Lines(before, m.gists(d.lines[head:len(d.lines)-tail])) {
		keepUntil(e.Start)
		for range strings.Count(before[e.Start:e.End], "\n") {
			m.now[from] = -1
			from++
		}
		to, offset = to+strings.Count(e.New, "\n"), e.End
	}
	keepUntil(len(before))
	if strings.Contains(before, "*/") || slices.ContainsFunc(d.lines[head:len(d.lines)-tail], func(line string) bool { return strings.Contains(line, "/*") }) {
		m.dropCommented()
	}
	return m
}

// dropCommented takes for removed the lines of code that have come to lie in a block comment.
func (m *lineMap) dropCommented() {
	was, is := linesWithCode(strings.Join(m.built, "\n")), linesWithCode(m.text)
	for line, now := range m.now {
		if was[line] && !is[now] {
			m.now[line] = -1
		}
	}
}

// linesWithCode reads any language as C, whose comments Go and Rust share.
func linesWithCode(text string) map[int]bool {
	file, lines := csource.Parse([]byte(text)), map[int]bool{}
	for _, token := range file.Tokens() {
		lines[int(file.Pos(token.Start).Line)-1] = true
	}
	return lines
}

// gist returns what of a line bears on the code: not its indentation, nor how its file is encoded.
func (m *lineMap) gist(line string) string {
	if m.isUTF8 {
		return strings.TrimSpace(line)
	}
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return -1
		}
		return r
	}, strings.TrimSpace(line))
}

func (m *lineMap) gists(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(m.gist(line) + "\n")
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
		return m.gists(kept)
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
