package bitstream

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// The abbreviation IDs that the container reserves.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	unabbreviated
	firstAbbreviation
)

// The encodings of an abbreviation's operands. All but literal have these numbers in the stream.
const (
	literal = iota
	fixed
	variable
	array
	char6
	blob
)

// An operand describes one field of a record. Its number is a literal's value, or a width in bits.
type operand struct {
	encoding uint8
	number   uint64
}

type abbreviation []operand

// padding follows the bytes of a block, so that any field can be read with one load.
const padding = 8

var errMalformed = errors.New("its bits make no sense")

// A cursor reads the bits of one block. Past the end it reads zeros, and overrun says so.
type cursor struct {
	data []byte // with padding
	bit  uint
	end  uint
}

func newCursor(padded []byte) cursor { return cursor{data: padded, end: 8 * uint(len(padded)-padding)} }

func (c *cursor) overrun() bool { return c.bit > c.end }

// fixed reads up to 32 bits.
func (c *cursor) fixed(width uint) uint64 {
	word := binary.LittleEndian.Uint64(c.data[min(c.bit, c.end)/8:]) >> (c.bit % 8)
	c.bit += width
	return word & (1<<(width%64) - 1)
}

// variable reads pieces of 2 to 32 bits, whose top bit says that another follows.
func (c *cursor) variable(width uint) uint64 {
	more := uint64(1) << ((width - 1) % 64)
	var value uint64
	for shift := uint(0); ; shift += width - 1 {
		piece := c.fixed(width)
		value |= piece & (more - 1) << (shift % 64)
		if piece&more == 0 {
			return value
		}
	}
}

// smallPair reads two variable numbers of width 7 without a branch on their lengths. It reads nothing
// if either has more than four pieces.
func (c *cursor) smallPair() (first, second uint64, ok bool) {
	word := binary.LittleEndian.Uint64(c.data[min(c.bit, c.end)/8:]) >> (c.bit % 8)
	first, firstBits := fourPieces(word)
	second, secondBits := fourPieces(word >> (firstBits % 64))
	if ok = max(firstBits, secondBits) <= 28 && c.bit+firstBits+secondBits <= c.end; ok {
		c.bit += firstBits + secondBits
	}
	return first, second, ok
}

func fourPieces(word uint64) (value uint64, length uint) {
	length = uint(bits.TrailingZeros64(^word&(1<<6|1<<13|1<<20|1<<27)|1<<34)) + 1
	word &= 1<<(length%64) - 1
	return word&0x3f | word>>1&(0x3f<<6) | word>>2&(0x3f<<12) | word>>3&(0x3f<<18), length
}

// control acts on an ID that starts no record, and reports whether it ends the block.
func (c *cursor) control(id uint64, abbreviations *[]abbreviation) (done bool, err error) {
	const mostAbbreviations = 64
	switch {
	case id == endBlock && !c.overrun() && c.end-c.bit < 32:
		return true, nil
	case id == defineAbbreviation && len(*abbreviations) < mostAbbreviations:
		defined, err := c.abbreviation()
		if err == nil {
			*abbreviations = append(slices.Clip(*abbreviations), defined)
		}
		return false, err
	}
	return false, errMalformed
}

func (c *cursor) abbreviation() (abbreviation, error) {
	const mostOperands = 32
	count := c.variable(5)
	if count == 0 || count > mostOperands {
		return nil, errMalformed
	}
	operands := make(abbreviation, count)
	for i := range operands {
		if c.fixed(1) == 1 {
			operands[i] = operand{literal, c.variable(8)}
			continue
		}
		op := operand{encoding: uint8(c.fixed(3))}
		if op.encoding == fixed || op.encoding == variable {
			op.number = c.variable(5)
		}
		// The remark format has no use for arrays of its own, and LLVM's writer defines none.
		if !(op.encoding == fixed || op.encoding == variable && op.number >= 2 || op.encoding == blob) || op.number > 32 {
			return nil, errMalformed
		}
		operands[i] = op
	}
	return operands, nil
}

// A row is one record of a block: its code and then its fields.
type row struct {
	values []uint64
	blob   []byte
}

// row reads the record that has the abbreviation ID.
func (c *cursor) row(id uint64, abbreviations []abbreviation, r *row) error {
	r.values, r.blob = r.values[:0], nil
	if id == unabbreviated {
		const mostValues = 1 << 12
		r.values = append(r.values, c.variable(6))
		count := c.variable(6)
		if count > mostValues {
			return errMalformed
		}
		for range count {
			r.values = append(r.values, c.variable(6))
		}
	} else if id -= firstAbbreviation; id < uint64(len(abbreviations)) {
		for _, op := range abbreviations[id] {
			value := op.number
			switch op.encoding {
			case fixed:
				value = c.fixed(uint(op.number))
			case variable:
				value = c.variable(uint(op.number))
			case blob:
				value = c.variable(6)
				start := (c.bit + 31) / 32 * 4
				if value > uint64(c.end/8) || start+uint(value) > c.end/8 {
					return errMalformed
				}
				r.blob, c.bit = c.data[start:start+uint(value)], (start+uint(value)+3)/4*32
			}
			r.values = append(r.values, value)
		}
	}
	if len(r.values) == 0 || c.overrun() {
		return errMalformed
	}
	return nil
}

// An encoder is the inverse of a cursor, for a whole stream.
type encoder struct {
	data    []byte
	pending uint64
	bits    uint // in pending, fewer than 32
	width   uint // of abbreviation IDs
}

func (e *encoder) fixed(value uint64, width uint) {
	e.pending |= value << e.bits
	if e.bits += width; e.bits >= 32 {
		e.data = binary.LittleEndian.AppendUint32(e.data, uint32(e.pending))
		e.pending, e.bits = e.pending>>32, e.bits-32
	}
}

func (e *encoder) variable(value uint64, width uint) {
	for more := uint64(1) << (width - 1); value >= more; value >>= width - 1 {
		e.fixed(value&(more-1)|more, width)
	}
	e.fixed(value, width)
}

func (e *encoder) align() { e.fixed(0, (32-e.bits)%32) }

// block writes a top-level block, whose records body writes.
func (e *encoder) block(id uint64, width uint, body func()) {
	e.fixed(enterBlock, 2)
	e.variable(id, 8)
	e.variable(uint64(width), 4)
	e.align()
	e.fixed(0, 32)
	start := len(e.data)
	e.width = width
	body()
	e.fixed(endBlock, width)
	e.align()
	binary.LittleEndian.PutUint32(e.data[start-4:], uint32((len(e.data)-start)/4))
}

func (e *encoder) abbreviation(operands abbreviation) {
	e.fixed(defineAbbreviation, e.width)
	e.variable(uint64(len(operands)), 5)
	for _, op := range operands {
		if op.encoding == literal {
			e.fixed(1, 1)
			e.variable(op.number, 8)
			continue
		}
		e.fixed(0, 1)
		e.fixed(uint64(op.encoding), 3)
		if op.encoding != blob {
			e.variable(op.number, 5)
		}
	}
}

// row writes a record with the abbreviation whose code, a literal, is given. The values follow it.
func (e *encoder) row(abbreviations []abbreviation, code uint64, data []byte, values ...uint64) {
	index := code - abbreviations[0][0].number
	e.fixed(firstAbbreviation+index, e.width)
	for i, op := range abbreviations[index][1:] {
		switch op.encoding {
		case fixed:
			e.fixed(values[i], uint(op.number))
		case variable:
			e.variable(values[i], uint(op.number))
		case blob:
			e.variable(uint64(len(data)), 6)
			e.align()
			e.data = append(append(e.data, data...), make([]byte, -len(data)&3)...)
		}
	}
}
