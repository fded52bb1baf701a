package section

import (
	"encoding/binary"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// A Row is a copy that several records may share, in one run of a function's code.
type Row struct {
	Tie  remark.Tie
	Fate remark.Fate
	Role remark.Role
	// Frame is from the Builder of the unit that generated the code.
	Frame Frame
	// Labels are the start and the end of each range in turn, as rising positions in the chunk's
	// list of labels. Label 0 is the base address.
	Labels []uint32
	// Group, unless zero, joins the rows of one copy whose function is split into several chunks.
	// It is unique in the unit that generated the code.
	Group   uint32
	Records []Mention
}

// A Mention names a record on one copy. Unit 0 in an id stands for the unit that is being written.
type Mention struct{ ID, SupersededBy remark.ID }

// The enumerations by their numbers in the format. New values go at the end.
func ties() []remark.Tie { return []remark.Tie{remark.TieNone, remark.TieLocated, remark.TieExact} }

func fates() []remark.Fate {
	return []remark.Fate{remark.FateLost, remark.FateKept, remark.FateMerged, remark.FateFolded, remark.FateTransformed, remark.FateDeleted}
}

func roles() []remark.Role {
	return []remark.Role{"", remark.RoleVector, remark.RoleRemainder, remark.RoleFallback, remark.RoleChecks, remark.RoleScalar}
}

// named returns the value with a number, or the first and weakest for one from a later release.
func named[T any](values []T, number uint64) T {
	if number >= uint64(len(values)) {
		return values[0]
	}
	return values[number]
}

// The fields of a row's first number.
const (
	fateShift = 2
	roleShift = 6
	grouped   = 1 << 10
)

// An idWriter encodes ids as differences, and lists the units that they name.
type idWriter struct {
	units []uint64
	unit  uint64
	index uint32
}

// append encodes an id with one flag bit.
func (w *idWriter) append(dst []byte, id remark.ID, flag bool) []byte {
	delta := int64(id.Index) - int64(w.index)
	code := uint64(delta<<1^delta>>63) << 2
	if flag {
		code |= 1
	}
	w.index = id.Index
	if id.Unit == w.unit {
		return appendUint(dst, code)
	}
	w.unit = id.Unit
	if id.Unit != 0 && !slices.Contains(w.units, id.Unit) {
		w.units = append(w.units, id.Unit)
	}
	return appendUint(appendUint(dst, code|2), slices.Index(w.units, id.Unit)+1)
}

func (w *idWriter) appendMention(dst []byte, v Mention) []byte {
	dst = w.append(dst, v.ID, !v.SupersededBy.IsZero())
	if !v.SupersededBy.IsZero() {
		dst = w.append(dst, v.SupersededBy, false)
	}
	return dst
}

func (w *idWriter) appendUnits(dst []byte) []byte {
	dst = appendUint(dst, len(w.units))
	for _, unit := range w.units {
		dst = binary.LittleEndian.AppendUint64(dst, unit)
	}
	return dst
}

// An idReader is the inverse of an idWriter. The first of its units is the writer's own.
type idReader struct {
	units []uint64
	last  remark.ID
}

func newIDReader(units []uint64) idReader {
	return idReader{units, remark.ID{Unit: units[0]}}
}

func readUnits(c *cursor) []uint64 {
	units := []uint64{c.fixed(8)}
	for range c.count() {
		units = append(units, c.fixed(8))
	}
	return units
}

func (r *idReader) read(c *cursor) (id remark.ID, flag bool) {
	code := c.uint64()
	r.last.Index += uint32(int64(code>>3) ^ -int64(code>>2&1))
	if code&2 != 0 {
		r.last.Unit = pick(c, r.units)
	}
	return r.last, code&1 != 0
}

func (r *idReader) mention(c *cursor) (v Mention) {
	var superseded bool
	if v.ID, superseded = r.read(c); superseded {
		v.SupersededBy, _ = r.read(c)
	}
	return v
}

// A CodeBuilder encodes the rows of one code chunk. The zero value is ready for use.
type CodeBuilder struct {
	ids   idWriter
	rows  []byte
	count int
}

// Add encodes a row, and keeps nothing that it points to.
func (b *CodeBuilder) Add(row *Row) {
	code := slices.Index(ties(), row.Tie) | slices.Index(fates(), row.Fate)<<fateShift | slices.Index(roles(), row.Role)<<roleShift
	dst := b.rows
	if row.Group == 0 {
		dst = appendUint(dst, code)
	} else {
		dst = appendUint(appendUint(dst, code|grouped), row.Group)
	}
	dst = appendUint(appendUint(dst, uint32(row.Frame)), len(row.Labels)/2)
	var last uint32
	for _, label := range row.Labels {
		dst, last = appendUint(dst, label-last), label
	}
	dst = appendUint(dst, len(row.Records))
	for _, mention := range row.Records {
		dst = b.ids.appendMention(dst, mention)
	}
	b.rows = dst
	b.count++
}

// Len returns the number of rows.
func (b *CodeBuilder) Len() int { return b.count }

// Head returns the start of the chunk's payload. The assembler completes it with the size of an
// address in one byte, the base address, and the distance of each further label from the one before
// as ULEB128. The last label ends the code.
func (b *CodeBuilder) Head(unit uint64, properties []remark.Field) []byte {
	dst := b.ids.appendUnits(binary.LittleEndian.AppendUint64(nil, unit))
	dst = appendBytes(dst, append(appendUint(nil, b.count), b.rows...))
	var encoded []byte
	for _, field := range properties {
		encoded = appendBytes(appendBytes(encoded, field.Key), field.Value)
	}
	return appendBytes(dst, encoded)
}

// CodeFrame starts a code chunk. The assembler follows it with the length of the payload.
const CodeFrame = Magic + string(rune(Version)) + string(rune(ChunkCode))

// SideFileSuffix is added to the name of an output that cannot hold the section, to name the file
// that does.
const SideFileSuffix = ".whyopt"

// AppendCounted appends a whole code chunk for a target that has no addresses. Its labels count the
// instructions of the function with a symbol, and readers give that symbol as the section.
func (b *CodeBuilder) AppendCounted(dst []byte, unit uint64, properties []remark.Field, symbol string, labels []uint32) []byte {
	payload := appendBytes(append(b.Head(unit, properties), 0), symbol)
	for i := 1; i < len(labels); i++ {
		payload = appendUint(payload, labels[i]-labels[i-1])
	}
	return AppendChunk(dst, ChunkCode, payload)
}

// A codeChunk is a run of one function's code, with its rows still encoded.
type codeChunk struct {
	offset     int
	units      []uint64
	rows       []byte
	properties []byte
	distances  []byte
	section    string
	extent     remark.Range
	// twin is set if an earlier chunk has the same address: the linker folded the two functions.
	twin bool
}

// openCode returns nil for the table of code that the linker dropped.
func openCode(chunk Chunk, layout *Layout) (*codeChunk, error) {
	c := &cursor{data: chunk.Payload}
	code := &codeChunk{offset: chunk.Offset, units: readUnits(c), rows: c.bytes(), properties: c.bytes()}
	addressSize := int(c.fixed(1))
	field := chunk.Offset + len(chunk.Payload) - len(c.data)
	base := c.fixed(addressSize)
	if addressSize == 0 {
		code.section = c.string()
	}
	code.distances = c.data
	var size uint64
	for len(c.data) > 0 {
		size += uint64(c.uint32())
	}
	if c.failed || !slices.Contains([]int{0, 2, 4, 8}, addressSize) {
		return nil, damaged(chunk.Offset, "a function's table is malformed")
	}
	if addressSize == 0 {
		code.extent[1] = remark.Address(size)
		return code, nil
	}
	start, section, live := layout.resolve(field, base, addressSize)
	code.extent, code.section = remark.Range{start, start + remark.Address(size)}, section
	if !live || code.extent.End() < start {
		return nil, nil
	}
	return code, nil
}

// A decodedRow is a Row with addresses.
type decodedRow struct {
	code, group uint32
	frame       uint32
	ranges      []remark.Range
	records     []Mention
}

// eachRow decodes the rows in turn. It reuses the row's slices.
func (k *codeChunk) eachRow(visit func(*decodedRow)) error {
	labels := make([]remark.Address, 1, 1+len(k.distances))
	labels[0] = k.extent.Start()
	for c := (cursor{data: k.distances}); len(c.data) > 0; {
		labels = append(labels, labels[len(labels)-1]+remark.Address(c.uint32()))
	}
	c, ids := &cursor{data: k.rows}, newIDReader(k.units)
	var row decodedRow
	for range c.count() {
		row = decodedRow{code: c.uint32(), ranges: row.ranges[:0], records: row.records[:0]}
		if row.code&grouped != 0 {
			row.group = c.uint32()
		}
		row.frame = c.uint32()
		label := 0
		for range c.count() {
			start := label + int(c.index(len(labels)-label))
			label = start + int(c.index(len(labels)-start))
			row.ranges = appendRange(row.ranges, remark.Range{labels[start], labels[label]})
		}
		for range c.count() {
			row.records = append(row.records, ids.mention(c))
		}
		if c.failed {
			break
		}
		visit(&row)
	}
	if c.failed {
		return damaged(k.offset, "a function's rows are malformed")
	}
	return nil
}

// appendRange adds a range that starts no earlier than the last, and keeps the list disjoint.
func appendRange(ranges []remark.Range, r remark.Range) []remark.Range {
	switch last := len(ranges) - 1; {
	case r.Start() == r.End():
	case last >= 0 && ranges[last].End() >= r.Start():
		ranges[last][1] = max(ranges[last].End(), r.End())
	default:
		ranges = append(ranges, r)
	}
	return ranges
}
