package debuginfo

import (
	"bytes"
	"encoding/binary"
)

// A cursor reads little-endian values from a section. A read past the end yields zero and leaves
// the cursor done and damaged, so that a caller checks once.
type cursor struct {
	data    []byte
	at      int
	damaged bool
}

func cursorAt(data []byte, offset uint64) cursor {
	if offset > uint64(len(data)) {
		return cursor{damaged: true}
	}
	return cursor{data: data, at: int(offset)}
}

func (c *cursor) done() bool { return c.at >= len(c.data) }

func (c *cursor) fail() { c.at, c.damaged = len(c.data), true }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)-c.at) {
		c.fail()
		return nil
	}
	c.at += int(n)
	return c.data[c.at-int(n) : c.at]
}

func (c *cursor) byte() byte {
	if c.done() {
		c.fail()
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// fixed reads an unsigned integer of size bytes.
func (c *cursor) fixed(size int) uint64 {
	var padded [8]byte
	copy(padded[:], c.take(uint64(size)))
	return binary.LittleEndian.Uint64(padded[:])
}

func (c *cursor) uleb() uint64 {
	var value uint64
	for shift := uint(0); ; shift += 7 {
		b := c.byte()
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
}

func (c *cursor) sleb() int64 {
	start := c.at
	value := int64(c.uleb())
	if bits := 7 * (c.at - start); bits < 64 {
		return value << (64 - bits) >> (64 - bits)
	}
	return value
}

func (c *cursor) cstring() []byte {
	n := bytes.IndexByte(c.data[c.at:], 0)
	if n < 0 {
		c.fail()
		return nil
	}
	return c.take(uint64(n) + 1)[:n]
}

// contribution reads an initial length. It returns a cursor that ends with the contribution, and
// the size of an offset in it, and moves c past it.
func (c *cursor) contribution() (body cursor, offsetSize int) {
	length, offsetSize := c.fixed(4), 4
	if length == 0xffffffff {
		length, offsetSize = c.fixed(8), 8
	}
	start := c.at
	c.take(length)
	if c.damaged {
		return cursor{damaged: true}, offsetSize
	}
	return cursor{data: c.data[:c.at], at: start}, offsetSize
}

func stringAt(section []byte, offset uint64) string {
	c := cursorAt(section, offset)
	return string(c.cstring())
}
