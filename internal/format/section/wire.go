package section

import (
	"encoding/binary"
	"math"
)

func appendUint[T ~int | ~uint32 | ~uint64](dst []byte, n T) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

func appendBytes[T ~string | ~[]byte](dst []byte, b T) []byte {
	return append(appendUint(dst, len(b)), b...)
}

// A cursor decodes a payload. After the first fault it yields zeros, so callers check once.
type cursor struct {
	data   []byte
	failed bool
}

func (c *cursor) fail() { c.data, c.failed = nil, true }

func (c *cursor) uint64() uint64 {
	if len(c.data) > 0 && c.data[0] < 0x80 {
		n := c.data[0]
		c.data = c.data[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.fail()
		return 0
	}
	c.data = c.data[size:]
	return n
}

func (c *cursor) uint32() uint32 {
	n := c.uint64()
	if n > math.MaxUint32 {
		c.fail()
		return 0
	}
	return uint32(n)
}

// count reads the length of a list. Every element takes a byte at least, which bounds what a
// damaged length can make the reader allocate.
func (c *cursor) count() int {
	n := c.uint64()
	if n > uint64(len(c.data)) {
		c.fail()
		return 0
	}
	return int(n)
}

func (c *cursor) take(size int) []byte {
	if size > len(c.data) {
		c.fail()
		return nil
	}
	b := c.data[:size]
	c.data = c.data[size:]
	return b
}

func (c *cursor) bytes() []byte { return c.take(c.count()) }

func (c *cursor) string() string { return string(c.bytes()) }

// fixed reads a little-endian integer of up to eight bytes.
func (c *cursor) fixed(size int) uint64 {
	var b [8]byte
	copy(b[:], c.take(size))
	return binary.LittleEndian.Uint64(b[:])
}

// pick reads an index and returns that element of the table.
func pick[T any](c *cursor, table []T) (element T) {
	if i := c.uint64(); i < uint64(len(table)) {
		return table[i]
	}
	c.fail()
	return element
}

// A table numbers distinct values in the order in which they come, and holds their encoding.
// Number 0 is the zero value, and is not encoded.
type table[K comparable] struct {
	numbers map[K]uint32
	encoded []byte
}

func (t *table[K]) find(key K) (uint32, bool) {
	var zero K
	if key == zero {
		return 0, true
	}
	n, ok := t.numbers[key]
	return n, ok
}

func (t *table[K]) add(key K) uint32 {
	if t.numbers == nil {
		t.numbers = map[K]uint32{}
	}
	n := uint32(len(t.numbers) + 1)
	t.numbers[key] = n
	return n
}

func (t *table[K]) appendTo(dst []byte) []byte {
	return append(appendUint(dst, len(t.numbers)), t.encoded...)
}

// index reads a position in a table of the given size, which is not empty.
func (c *cursor) index(size int) uint32 {
	if i := c.uint64(); i < uint64(size) {
		return uint32(i)
	}
	c.fail()
	return 0
}
