// Package llvmyaml reads and writes LLVM's YAML remarks, as clang, rustc, Swift and the linkers
// write them.
//
// The reader cuts the stream into chunks of whole documents, parses them side by side and hands
// the records out in order. A scanner of our own parses the layouts that compilers write; any other
// document, such as one that a script has saved again, goes to a general YAML parser.
package llvmyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/remark"
)

const (
	chunkBytes = 128 << 10
	// maxAhead bounds the chunks in flight. One consumer cannot keep more parsers busy.
	maxAhead = 8
)

// A Reader is a format.Reader. Its goroutines end by themselves, so it needs no closing.
type Reader struct {
	source  io.Reader
	options format.Options

	carry      []byte // the start of the next chunk
	terminated bool   // the last chunk ended in "..."
	drained    bool
	err        error

	ahead   []*chunk // being parsed, in order
	current *chunk
	next    int // of current.records
	problem int // of current.problems
	line    int // lines before current
	index   uint32
}

// NewReader returns a reader of the UTF-8 text in source.
func NewReader(source io.Reader, options format.Options) *Reader {
	return &Reader{source: source, options: options, current: newChunk()}
}

// Record returns the record that Scan found.
func (r *Reader) Record() *remark.Record { return &r.current.records[r.next-1] }

// Err returns the failure to read, if any, that ended the scan.
func (r *Reader) Err() error { return r.err }

// Scan advances to the next record, and reports whether there is one.
func (r *Reader) Scan() bool {
	for {
		c := r.current
		for ; r.problem < len(c.problems) && c.problems[r.problem].before <= r.next; r.problem++ {
			problem := c.problems[r.problem].Problem
			problem.Line += r.line
			r.options.Warn(problem)
		}
		if r.next < len(c.records) {
			r.index++
			if record := &c.records[r.next]; record.ID.IsZero() {
				record.ID = remark.ID{Unit: r.options.Unit, Index: r.index}
			}
			r.next++
			return true
		}
		if !r.advance() {
			return false
		}
	}
}

// advance puts the finished chunk back to work and waits for the next.
func (r *Reader) advance() bool {
	if r.drained && len(r.ahead) == 0 {
		return false
	}
	r.line += r.current.lines
	for spare := r.current; !r.drained && len(r.ahead) < min(2*runtime.GOMAXPROCS(0), maxAhead); spare = nil {
		c := spare
		if c == nil {
			c = newChunk()
		}
		r.fill(c)
		r.ahead = append(r.ahead, c)
		go func() {
			c.parse()
			c.done <- struct{}{}
		}()
	}
	r.current, r.next, r.problem = r.ahead[0], 0, 0
	r.ahead = slices.Delete(r.ahead, 0, 1)
	<-r.current.done
	return true
}

// fill reads whole documents into the chunk. Where it cuts depends on the bytes alone.
func (r *Reader) fill(c *chunk) {
	c.text, c.afterTerminator, c.oversized, c.lines = append(c.text[:0], r.carry...), r.terminated, false, 0
	for {
		searched := max(0, len(c.text)-len(boundary)+1)
		c.text = r.read(c.text)
		if c.last = r.drained; c.last && !c.oversized {
			return
		}
		if c.oversized {
			// Drop the rest of the long document, in constant memory.
			cut := bytes.Index(c.text, []byte(boundary)) + 1
			found := cut > 0
			if !found {
				cut = max(0, len(c.text)-len(boundary))
			}
			c.lines += bytes.Count(c.text[:cut], []byte("\n"))
			c.text = append(c.text[:0], c.text[cut:]...)
			if found || r.drained {
				r.carry, r.terminated = append(r.carry[:0], c.text...), false
				r.drained = r.drained && !found
				c.text = nil
				return
			}
		} else if at := bytes.LastIndex(c.text[searched:], []byte(boundary)); at >= 0 {
			cut := searched + at + 1
			r.carry, c.text = append(r.carry[:0], c.text[cut:]...), c.text[:cut]
			r.terminated = bytes.HasSuffix(bytes.TrimRight(c.text, " \r\n"), []byte("\n..."))
			return
		} else if len(c.text) > format.MaxRecordBytes {
			c.oversized = true
		}
	}
}

// boundary starts a document. YAML allows it nowhere else.
const boundary = "\n--- "

func (r *Reader) read(text []byte) []byte {
	if r.err != nil {
		r.drained = true
		return text
	}
	text = slices.Grow(text, chunkBytes)
	for end := len(text) + chunkBytes; len(text) < end; {
		n, err := r.source.Read(text[len(text):end])
		text = text[:len(text)+n]
		if err != nil {
			if r.drained = true; !errors.Is(err, io.EOF) {
				r.err = fmt.Errorf("reading YAML: %w", err)
			}
			break
		}
	}
	return text
}
