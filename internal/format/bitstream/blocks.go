// Package bitstream reads and writes LLVM's bitstream remarks.
//
// A record names its strings by their place in a table. Up to LLVM 21 the table comes first or,
// from a compiler, lies in the Mach-O object; from LLVM 22 it comes last. So a file is read twice:
// by ReadHeaders, which skips the records, and then by NewReader.
package bitstream

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format"
)

// Magic starts a file.
const Magic = "RMRK"

// The IDs of blocks.
const (
	infoBlock   = 0
	metaBlock   = 8
	remarkBlock = 9
	// newFile is no block: it stands for Magic, which files that were joined repeat.
	newFile = -1
	// garbage stands for bytes that were skipped in search of a block.
	garbage = -2
)

// The codes of records.
const (
	codeSetBlock = 1 // in the info block

	codeContainer = 1
	codeVersion   = 2
	codeStrings   = 3
	codeExternal  = 4

	codeHeader     = 5
	codeLocation   = 6
	codeHotness    = 7
	codeLocatedArg = 8
	codeArg        = 9
)

// blocks walks the top level of a stream, where each block starts with two words: one for its ID
// and the width of its abbreviation IDs, and one for its length.
type blocks struct {
	source *bufio.Reader
	offset int64 // of the current block
	next   int64
	id     int
	width  uint
	length int // in bytes
	buffer bytes.Buffer
	err    error
	// abbreviations are those that the info block gave to other blocks.
	abbreviations [remarkBlock + 1][]abbreviation
}

func newBlocks(source io.Reader) *blocks {
	return &blocks{source: bufio.NewReaderSize(source, 64<<10)}
}

// advance moves to the next block, and reports whether there is one.
func (b *blocks) advance() bool {
	if b.err == nil {
		_, b.err = b.source.Discard(b.length)
	}
	b.offset, b.length = b.next, 0
	for b.err == nil {
		head, err := b.source.Peek(8)
		if err != nil {
			if b.err = err; err == io.EOF && (len(head) > 0 || b.next > b.offset) {
				b.id = garbage
				return true
			}
			break
		}
		id, width, length, isBlock := parseHead(head)
		switch isMagic := string(head[:4]) == Magic; {
		case !isBlock && !isMagic:
			b.skip(1)
		case b.next > b.offset:
			b.id = garbage
			return true
		case isMagic:
			b.skip(4)
			b.id, b.abbreviations = newFile, [len(b.abbreviations)][]abbreviation{}
			return true
		default:
			if b.skip(8); id == remarkBlock {
				length = b.checkedLength(length)
			}
			b.id, b.width, b.length = id, width, length
			b.next += int64(length)
			return true
		}
	}
	return false
}

func parseHead(head []byte) (id int, width uint, length int, ok bool) {
	word, length := binary.LittleEndian.Uint32(head), 4*int(binary.LittleEndian.Uint32(head[4:]))
	id, width = int(word>>2&0xff), uint(word>>10)
	return id, width, length, word&3 == enterBlock && 2 <= width && width < 8 && length > 0 &&
		(id == metaBlock || (id == infoBlock || id == remarkBlock) && length <= format.MaxRecordBytes)
}

// checkedLength keeps a damaged length from costing the blocks that follow. If a remark's block claims
// to end where no other starts, it is taken to end at the first one within it.
func (b *blocks) checkedLength(claimed int) int {
	data, err := b.source.Peek(claimed + 8)
	if err == nil {
		if _, _, _, ok := parseHead(data[claimed:]); ok || string(data[claimed:claimed+4]) == Magic {
			return claimed
		}
	} else if err == io.EOF && len(data) == claimed {
		return claimed
	} else if err != bufio.ErrBufferFull && err != io.EOF {
		b.err = err // Peek reports it only once
	}
	for at := 4; at < claimed && at+8 <= len(data); at += 4 {
		if id, _, _, ok := parseHead(data[at:]); ok && id != infoBlock {
			return at
		}
	}
	return claimed
}

func (b *blocks) skip(peeked int) {
	_, _ = b.source.Discard(peeked) // it cannot fail on bytes that are buffered
	b.next += int64(peeked)
}

// failure returns the failure to read, if any, that ended the walk.
func (b *blocks) failure() error {
	if b.err == io.EOF {
		return nil
	}
	return b.err
}

// content returns the bytes of the current block, valid until the next call.
func (b *blocks) content() ([]byte, error) {
	if data, err := b.source.Peek(b.length); err == nil {
		return data, nil
	}
	// The buffer grows with what is really there, whatever length the block claims.
	b.buffer.Reset()
	_, b.err = io.CopyN(&b.buffer, b.source, int64(b.length))
	if b.length = 0; b.err != nil {
		return nil, errors.New("the file ends in the middle of it")
	}
	return b.buffer.Bytes(), nil
}

// each visits the records of the current block. Those of the info block only set abbreviations.
func (b *blocks) each(r *row, visit func()) error {
	data, err := b.content()
	if err != nil {
		return err
	}
	c := newCursor(append(slices.Clip(data), make([]byte, padding)...))
	own := b.abbreviations[b.id]
	for target := &own; ; {
		if id := c.fixed(b.width); id < unabbreviated {
			if done, err := c.control(id, target); done || err != nil {
				return err
			}
		} else if err := c.row(id, own, r); err != nil {
			return err
		} else if b.id != infoBlock {
			visit()
		} else if len(r.values) == 2 && r.values[0] == codeSetBlock && r.values[1] <= remarkBlock {
			target = &b.abbreviations[r.values[1]]
		}
	}
}

// A Header is what a file says about its records.
type Header struct {
	// Strings is nil if the file has no table.
	Strings []string
	// External is the path of the file that holds the records, if this one only describes it.
	External string
	// Records counts the records in this file.
	Records int
}

// ReadHeaders returns the header of a file, or one for each of several that were joined.
func ReadHeaders(source io.Reader) ([]Header, error) {
	var headers []Header
	var r row
	b := newBlocks(source)
	for b.advance() {
		if b.id == newFile {
			headers = append(headers, Header{})
		}
		if len(headers) == 0 {
			break
		}
		header := &headers[len(headers)-1]
		switch b.id {
		case remarkBlock:
			header.Records++
		case infoBlock, metaBlock:
			var unsupported error
			// Damage here shows as a missing table or as damaged records.
			_ = b.each(&r, func() {
				switch code := r.values[0]; {
				case code == codeContainer && len(r.values) > 1 && r.values[1] > 1:
					unsupported = fmt.Errorf("the bitstream has version %d, and whyopt knows 0 and 1: compile with -fsave-optimization-record=yaml", r.values[1])
				case code == codeStrings:
					header.Strings = strings.Split(strings.TrimSuffix(string(r.blob), "\x00"), "\x00")
				case code == codeExternal:
					header.External = string(r.blob)
				}
			})
			if unsupported != nil {
				return nil, unsupported
			}
		}
	}
	if len(headers) == 0 && b.failure() == nil {
		return nil, errors.New("not a bitstream of remarks")
	}
	return headers, b.failure()
}
