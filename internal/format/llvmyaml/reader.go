// Package llvmyaml reads and writes LLVM's YAML remarks, as clang, rustc, Swift and the linkers
// write them.
//
// The reader cuts the stream into chunks of whole documents and parses them side by side. A scanner
// of our own parses the layouts that compilers write; any other document, such as one that a script
// has saved again, goes to a general YAML parser.
package llvmyaml

import (
	"bytes"
	"io"
	"slices"

	"github.com/whyopt/whyopt/internal/format"
)

const chunkBytes = 128 << 10

// boundary starts a document. YAML allows it nowhere else.
const boundary = "\n--- "

// NewReader returns a reader of the UTF-8 text in source.
func NewReader(source io.Reader, options format.Options) *format.Pipeline {
	file := &cutter{source: source}
	return format.NewPipeline(options, func() format.Piece { return &chunk{file: file} })
}

// A cutter cuts a stream between documents. Where it cuts depends on the bytes alone.
type cutter struct {
	source     io.Reader
	carry      []byte // the start of the next chunk
	terminated bool   // the last chunk ended in "..."
	err        error  // io.EOF, or a failure to read, once the source has ended
}

// Fill reads whole documents into the chunk.
func (c *chunk) Fill(batch *format.Batch) error {
	file := c.file
	c.text, c.afterTerminator = append(c.text[:0], file.carry...), file.terminated
	for len(c.text) <= format.MaxRecordBytes {
		searched := max(0, len(c.text)-len(boundary)+1)
		c.text = file.read(c.text)
		if c.last = file.err != nil; c.last {
			return file.err
		}
		if at := bytes.LastIndex(c.text[searched:], []byte(boundary)); at >= 0 {
			cut := searched + at + 1
			file.carry, c.text = append(file.carry[:0], c.text[cut:]...), c.text[:cut]
			file.terminated = bytes.HasSuffix(bytes.TrimRight(c.text, " \r\n"), []byte("\n..."))
			return nil
		}
	}
	batch.Warn(format.Damaged(1, format.ErrTooLong))
	batch.Lines, c.text = file.skipDocument(c.text), nil
	return nil
}

// skipDocument drops the document that text starts, in constant memory, and returns its lines.
func (c *cutter) skipDocument(text []byte) (lines int) {
	for {
		cut := bytes.Index(text, []byte(boundary)) + 1
		if cut > 0 || c.err != nil {
			if cut == 0 {
				cut = len(text)
			}
			c.carry, c.terminated = append(c.carry[:0], text[cut:]...), false
			return lines + bytes.Count(text[:cut], []byte("\n"))
		}
		cut = max(0, len(text)-len(boundary))
		lines += bytes.Count(text[:cut], []byte("\n"))
		text = c.read(append(text[:0], text[cut:]...))
	}
}

func (c *cutter) read(text []byte) []byte {
	text = slices.Grow(text, chunkBytes)
	for end := len(text) + chunkBytes; len(text) < end && c.err == nil; {
		var n int
		n, c.err = c.source.Read(text[len(text):end])
		text = text[:len(text)+n]
	}
	return text
}
