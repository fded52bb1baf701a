package lsp

import (
	"os"
	"strings"
	"unicode/utf16"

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
	// lineEnd is how the lines ended before that.
	lineEnd string
}

func newDocument(address uri.URI, text string) *document {
	d := &document{address: address, text: plain(text), lineEnd: "\n"}
	if d.lines = strings.Split(d.text, "\n"); strings.Contains(text, "\r\n") {
		d.lineEnd = "\r\n"
	}
	return d
}

func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
}

// changesTo returns the edits that make a plain text of a saved one, but for its byte order mark and
// its line ends. None falls between \r and \n, as a draft gives each new \n a \r of its own.
func changesTo(saved, text string) []udiff.Edit {
	passed, at := 0, len(saved)-len(strings.TrimPrefix(saved, byteOrderMark))
	offset := func(inPlain int) int {
		for ; passed < inPlain; passed, at = passed+1, at+1 {
			if strings.HasPrefix(saved[at:], "\r\n") {
				at++
			}
		}
		return at
	}
	edits := udiff.Strings(plain(saved), text)
	for i, e := range edits {
		edits[i].Start, edits[i].End = offset(e.Start), offset(e.End)
	}
	return edits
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
		edits = append(edits, protocol.TextEdit{Range: protocol.Range{Start: at(e.Start), End: at(e.End)}, NewText: strings.ReplaceAll(e.New, "\n", d.lineEnd)})
	}
	return edits
}
