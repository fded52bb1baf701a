package section

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/whyopt/whyopt/remark"
)

// A unit is one unit chunk. Opening a section reads only its head.
type unit struct {
	Module
	offset int
	packed bool
	keys   []byte
	code   []*codeChunk // those that hold copies of its records
	fates  []Chunk

	tables func() (*tables, error)
	copies func() (*copyIndex, error)
	// decode is tables without the cache, for one pass over a section of any size.
	decode func() (*tables, error)
}

func openUnit(chunk Chunk) (*unit, error) {
	c := &cursor{data: chunk.Payload}
	u := &unit{offset: chunk.Offset, packed: chunk.Version == packedVersion}
	u.Unit = c.fixed(8)
	if sum := uint32(c.fixed(4)); sum != crc32.ChecksumIEEE(c.data) {
		return nil, damaged(chunk.Offset, "a unit fails its checksum")
	}
	if u.packed {
		u.Records = int(c.uint32())
	} else {
		u.Records = c.count()
	}
	head := &cursor{data: c.bytes()}
	u.Module.decode(head)
	u.keys = c.bytes()
	const maxExpansion = 1100 // of deflate; each record takes a byte at least
	if c.failed || head.failed || u.Records > maxExpansion*len(c.data) {
		return nil, damaged(chunk.Offset, "a unit's head is malformed")
	}
	u.decode = func() (*tables, error) { return u.decodeTables(c.data) }
	u.tables = sync.OnceValues(u.decode)
	return u, nil
}

func (u *unit) mayHold(key uint32) bool {
	_, found := sort.Find(len(u.keys)/4, func(i int) int {
		return int(int64(key) - int64(binary.LittleEndian.Uint32(u.keys[4*i:])))
	})
	return found
}

// tables are what a unit's records refer to, and where each record starts.
type tables struct {
	strings  []string
	shapes   []shape
	places   []remark.Location
	frames   []decodedFrame
	operands []decodedOperand
	records  []byte
	starts   []uint32
	// hasCounts is set if any record has a hotness.
	hasCounts bool
}

type decodedFrame struct {
	site  *remark.Location
	outer uint32
	depth uint32
}

type decodedOperand struct {
	value *string
	place *remark.Location
}

// A shape is what records of one kind and wording share.
type shape struct {
	record     remark.Record
	hasOperand []bool // by argument
	flags      uint64
}

// maxText bounds a unit's inflated strings and shapes, and maxChain the call sites of one chain.
const (
	maxText  = 1 << 30
	maxChain = 1 << 14
)

func (u *unit) decodeTables(data []byte) (*tables, error) {
	c := &cursor{data: data}
	var inflated bytes.Buffer
	packed := c.bytes()
	inflated.Grow(6 * len(packed))
	if _, err := inflated.ReadFrom(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), maxText)); err != nil {
		return nil, damaged(u.offset, "the strings of %q do not inflate: %v", u.Source, err)
	}
	t := &tables{}
	text, all := &cursor{data: inflated.Bytes()}, inflated.String()
	// The strings are distinct, so each takes a bit at least, however well they compress.
	count := text.count()
	if count > 8*len(packed) {
		return nil, damaged(u.offset, "the strings of %q are malformed", u.Source)
	}
	t.strings = make([]string, 1+count)
	for i := 1; i < len(t.strings) && !text.failed; i++ {
		size := len(text.bytes())
		end := len(all) - len(text.data)
		t.strings[i] = all[end-size : end]
	}
	t.shapes = make([]shape, 1, 64)
	for range text.count() {
		one := &cursor{data: text.bytes()}
		if t.shapes = append(t.shapes, decodeShape(one)); one.failed {
			text.fail()
			break
		}
	}
	t.hasCounts = slices.ContainsFunc(t.shapes, func(s shape) bool { return s.flags&hasHotness != 0 })

	if u.packed {
		c = text
	}
	t.places = make([]remark.Location, 1+c.count())
	for i := 1; i < len(t.places); i++ {
		t.places[i] = remark.Location{File: pick(c, t.strings), Line: c.uint32(), Column: c.uint32()}
	}
	t.frames = make([]decodedFrame, 1+c.count())
	for i := 1; i < len(t.frames); i++ {
		site, outer := &t.places[c.index(len(t.places))], c.index(i)
		if t.frames[i] = (decodedFrame{site, outer, t.frames[outer].depth + 1}); t.frames[i].depth > maxChain {
			return nil, damaged(u.offset, "an inline chain of %q is longer than the limit of %d", u.Source, maxChain)
		}
	}
	t.operands = make([]decodedOperand, 1+c.count())
	t.operands[0] = decodedOperand{&t.strings[0], &t.places[0]}
	for i, value := 1, uint64(0); i < len(t.operands); i++ {
		if n := c.uint64(); u.packed {
			value += n>>1 ^ -(n & 1)
		} else {
			value = n
		}
		if value >= uint64(len(t.strings)) {
			c.fail()
			value = 0
		}
		t.operands[i] = decodedOperand{&t.strings[value], &t.places[c.index(len(t.places))]}
	}

	if u.packed {
		t.records = unpackRows(c, t.shapes)
	} else {
		t.records = c.bytes()
	}
	rows := &cursor{data: t.records}
	t.starts = make([]uint32, u.Records)
	for i := range t.starts {
		t.starts[i] = uint32(len(t.records) - len(rows.data))
		rows.index(len(t.shapes))
		rows.bytes()
	}
	if c.failed || text.failed || rows.failed {
		return nil, damaged(u.offset, "the tables of %q are malformed", u.Source)
	}
	return t, nil
}

func decodeShape(c *cursor) (s shape) {
	s.record = remark.Record{
		Producer: remark.Producer(c.string()), Pass: c.string(), Name: c.string(),
		Outcome: remark.Outcome(c.string()), Tag: c.string(), Stage: remark.Stage(c.string()), Template: c.string(),
	}
	for range c.count() {
		arg := remark.Arg{Key: c.string()}
		hasOperand := c.uint64() == argOperand
		if !hasOperand {
			arg.Value = c.string()
		}
		s.record.Args, s.hasOperand = append(s.record.Args, arg), append(s.hasOperand, hasOperand)
	}
	for range c.count() {
		s.record.Extra = append(s.record.Extra, remark.Field{Key: c.string()})
	}
	s.flags = c.uint64()
	return s
}

// appendChain appends a frame's call sites, from the innermost outward.
func (t *tables) appendChain(dst []remark.Location, frame uint32) []remark.Location {
	if dst == nil && frame != 0 {
		dst = make([]remark.Location, 0, t.frames[frame].depth)
	}
	for ; frame != 0; frame = t.frames[frame].outer {
		dst = append(dst, *t.frames[frame].site)
	}
	return dst
}

// record decodes the record with an index, from 1, less its copies. It reuses r's slices.
func (u *unit) record(t *tables, index uint32, r *remark.Record) error {
	c := cursor{data: t.records[t.starts[index-1]:]}
	s := &t.shapes[c.uint64()]
	c.data = c.bytes()
	inlinedAt, args, extra, copies := r.InlinedAt[:0], r.Args[:0], r.Extra[:0], r.Copies[:0]
	*r = s.record
	r.ID, r.Copies = remark.ID{Unit: u.Unit, Index: index}, copies
	if r.Stage == "" && u.Carried {
		r.Stage = u.Stage // the plugin learns whether a link follows only when the pipeline ends
	}
	r.Function, r.Location = pick(&c, t.strings), pick(&c, t.places)
	r.InlinedAt = t.appendChain(inlinedAt, c.index(len(t.frames)))
	r.Args = append(args, s.record.Args...)
	for i, hasOperand := range s.hasOperand {
		if hasOperand {
			operand := t.operands[c.index(len(t.operands))]
			r.Args[i].Value, r.Args[i].Location = *operand.value, *operand.place
		}
	}
	r.Extra = append(extra, s.record.Extra...)
	for i := range r.Extra {
		r.Extra[i].Value = pick(&c, t.strings)
	}
	if s.flags&hasHotness != 0 {
		r.Hotness, r.HasHotness = c.uint64(), true
	}
	if s.flags&hasParent != 0 {
		r.Parent = remark.ID{Unit: u.Unit, Index: c.uint32()}
	}
	if s.flags&hasSuperseder != 0 {
		r.SupersededBy = remark.ID{Unit: u.Unit, Index: c.uint32()}
	}
	if c.failed {
		return damaged(u.offset, "record %d of %q is malformed", index, u.Source)
	}
	return nil
}
