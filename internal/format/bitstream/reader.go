package bitstream

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

// NewReader returns a reader of the file that has these headers. The caller supplies any table of
// strings that lies elsewhere.
func NewReader(source io.Reader, headers []Header, options format.Options) *format.Pipeline {
	shared := &file{blocks: newBlocks(source), headers: headers}
	return format.NewPipeline(options, func() format.Piece { return &piece{file: shared} })
}

type file struct {
	*blocks
	headers []Header // those that are still to come
	strings []string
}

// A piece is a run of remark blocks that share their abbreviations and strings.
type piece struct {
	file          *file
	abbreviations []abbreviation
	// plainArg is the ID of the abbreviation that most rows have, which has a quicker path.
	plainArg uint64
	strings  []string
	data     []byte
	blocks   []heldBlock

	record *remark.Record
	args   []remark.Arg // backs the Args of the records
	first  int          // of args, for record
	row    row
	flaw   error
}

type heldBlock struct {
	offset     int64 // in the file
	start, end int   // in the piece's data
	width      uint
	err        error
}

// Fill takes the next remark blocks. A block that changes how they are read ends the piece.
func (p *piece) Fill(*format.Batch) error {
	const pieceBytes, pieceBlocks = 32 << 10, 4 << 10
	f := p.file
	p.abbreviations, p.strings, p.data, p.blocks = f.abbreviations[remarkBlock], f.strings, p.data[:0], p.blocks[:0]
	for more := true; more && len(p.data) < pieceBytes && len(p.blocks) < pieceBlocks; {
		if !f.advance() {
			return f.err
		}
		held := heldBlock{offset: f.offset, start: len(p.data), width: f.width}
		switch f.id {
		case newFile:
			if f.strings, more = nil, false; len(f.headers) > 0 {
				f.strings, f.headers = f.headers[0].Strings, f.headers[1:]
			}
		case infoBlock:
			held.err, more = f.each(&p.row, nil), false
		case garbage:
			held.err = errMalformed
		case remarkBlock:
			var content []byte
			content, held.err = f.content()
			p.data = append(p.data, content...)
		}
		if held.end = len(p.data); f.id == remarkBlock || held.err != nil {
			p.blocks = append(p.blocks, held)
		}
	}
	return nil
}

// Parse makes a record of each block.
func (p *piece) Parse(batch *format.Batch) {
	p.data, p.args = append(p.data, make([]byte, padding)...), p.args[:0]
	p.plainArg = math.MaxUint64
	isPlainArg := func(a abbreviation) bool {
		return slices.Equal(a, abbreviation{{literal, codeArg}, {variable, 7}, {variable, 7}})
	}
	if at := slices.IndexFunc(p.abbreviations, isPlainArg); at >= 0 {
		p.plainArg = firstAbbreviation + uint64(at)
	}
	for i := range p.blocks {
		held := &p.blocks[i]
		batch.Records = append(batch.Records, remark.Record{})
		if p.record = &batch.Records[len(batch.Records)-1]; held.err == nil {
			held.err = p.readRecord(newCursor(p.data[held.start:held.end+padding]), held.width)
		}
		if held.err != nil {
			batch.Records = batch.Records[:len(batch.Records)-1]
			batch.Warn(format.Damaged(0, fmt.Errorf("at byte %d: %w", held.offset, held.err)))
		}
	}
}

func (p *piece) readRecord(c cursor, width uint) error {
	p.first, p.flaw = len(p.args), nil
	for own := p.abbreviations; ; {
		id := c.fixed(width)
		if id == p.plainArg && len(p.args)-p.first < format.MaxArgs {
			if key, value, ok := c.smallPair(); ok && max(key, value) < uint64(len(p.strings)) {
				arg := format.Extend(&p.args)
				arg.Key, arg.Value, arg.Location = p.strings[key], p.strings[value], remark.Location{}
				continue
			}
		}
		if id >= unabbreviated {
			if err := p.readRow(&c, id, own); err != nil {
				return err
			}
		} else if done, err := c.control(id, &own); err != nil {
			return err
		} else if done {
			break
		}
	}
	if p.record.Outcome == "" {
		return errors.New("it has no header")
	}
	if len(p.args) > p.first {
		p.record.Args = p.args[p.first:len(p.args):len(p.args)]
	}
	return llvmremark.Finish(p.record)
}

func (p *piece) readRow(c *cursor, id uint64, abbreviations []abbreviation) error {
	if err := c.row(id, abbreviations, &p.row); err != nil {
		return err
	}
	record := p.record
	if len(p.args)-p.first+len(record.Extra) > format.MaxArgs {
		return format.ErrTooManyArgs
	}
	switch code, v := p.row.values[0], p.row.values[1:]; {
	case code == codeArg && len(v) == 2:
		arg := format.Extend(&p.args)
		arg.Key, arg.Value, arg.Location = p.text(v[0]), p.text(v[1]), remark.Location{}
	case code == codeLocatedArg && len(v) == 5:
		arg := format.Extend(&p.args)
		arg.Key, arg.Value, arg.Location = p.text(v[0]), p.text(v[1]), p.location(v[2:])
	case code == codeHeader && len(v) == 4:
		llvmremark.SetType(record, llvmremark.Type(v[0]).String())
		record.Name, record.Pass, record.Function = p.text(v[1]), p.text(v[2]), p.text(v[3])
	case code == codeLocation && len(v) == 3:
		record.Location = p.location(v)
	case code == codeHotness && len(v) == 1:
		record.Hotness, record.HasHotness = v[0], true
	case code > codeArg:
		record.Extra = append(record.Extra, remark.Field{Key: fmt.Sprint("record ", code), Value: fmt.Sprint(v)})
	default:
		return errMalformed
	}
	return p.flaw
}

var errNoString = errors.New("it names a string that is not in the table")

func (p *piece) text(index uint64) string {
	if index < uint64(len(p.strings)) {
		return p.strings[index]
	}
	p.flaw = errNoString
	return ""
}

func (p *piece) location(v []uint64) remark.Location {
	return remark.Location{File: p.text(v[0]), Line: uint32(v[1]), Column: uint32(v[2])}
}
