package bitstream

import (
	"errors"
	"fmt"
	"io"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

// A Reader is a format.Reader.
type Reader struct {
	blocks  *blocks
	headers []Header
	options format.Options
	strings []string
	index   uint32

	record remark.Record
	args   []remark.Arg
	row    row
	flaw   error
}

// NewReader returns a reader of the file that has these headers. The caller supplies any table of
// strings that lies elsewhere.
func NewReader(source io.Reader, headers []Header, options format.Options) *Reader {
	return &Reader{blocks: newBlocks(source), headers: headers, options: options}
}

// Record returns the record that Scan found.
func (r *Reader) Record() *remark.Record { return &r.record }

// Err returns the failure to read, if any, that ended the scan.
func (r *Reader) Err() error { return r.blocks.failure() }

// Scan advances to the next record, and reports whether there is one.
func (r *Reader) Scan() bool {
	for r.blocks.advance() {
		var err error
		switch r.blocks.id {
		case newFile:
			if r.strings = nil; len(r.headers) > 0 {
				r.strings, r.headers = r.headers[0].Strings, r.headers[1:]
			}
		case infoBlock:
			err = r.blocks.each(&r.row, nil)
		case garbage:
			err = errMalformed
		case remarkBlock:
			if err = r.readRecord(); err == nil {
				return true
			}
		}
		if err != nil {
			r.options.Warn(format.Problem{Message: fmt.Sprintf("at byte %d: skipped a damaged remark: %v", r.blocks.offset, err), Lost: 1})
		}
	}
	return false
}

func (r *Reader) readRecord() error {
	r.record, r.args, r.flaw = remark.Record{}, r.args[:0], nil
	if err := r.blocks.each(&r.row, r.readRow); err != nil {
		return err
	}
	if r.record.Outcome == "" {
		return errors.New("it has no header")
	}
	if len(r.args) > 0 {
		r.record.Args = r.args
	}
	if err := llvmremark.Finish(&r.record); err != nil {
		return err
	}
	if r.index++; r.record.ID.IsZero() {
		r.record.ID = remark.ID{Unit: r.options.Unit, Index: r.index}
	}
	return nil
}

func (r *Reader) readRow() error {
	record := &r.record
	switch code, v := r.row.values[0], r.row.values[1:]; {
	case code == codeArg && len(v) == 2:
		r.args = append(r.args, remark.Arg{Key: r.text(v[0]), Value: r.text(v[1])})
	case code == codeLocatedArg && len(v) == 5:
		r.args = append(r.args, remark.Arg{Key: r.text(v[0]), Value: r.text(v[1]), Location: r.location(v[2:])})
	case code == codeHeader && len(v) == 4:
		llvmremark.SetType(record, llvmremark.Type(v[0]).String())
		record.Name, record.Pass, record.Function = r.text(v[1]), r.text(v[2]), r.text(v[3])
	case code == codeLocation && len(v) == 3:
		record.Location = r.location(v)
	case code == codeHotness && len(v) == 1:
		record.Hotness, record.HasHotness = v[0], true
	case code > codeArg:
		record.Extra = append(record.Extra, remark.Field{Key: fmt.Sprint("record ", code), Value: fmt.Sprint(v)})
	default:
		return errMalformed
	}
	return r.flaw
}

var errNoString = errors.New("it names a string that is not in the table")

func (r *Reader) text(index uint64) string {
	if index < uint64(len(r.strings)) {
		return r.strings[index]
	}
	r.flaw = errNoString
	return ""
}

func (r *Reader) location(v []uint64) remark.Location {
	return remark.Location{File: r.text(v[0]), Line: uint32(v[1]), Column: uint32(v[2])}
}
