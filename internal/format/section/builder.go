package section

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A Builder encodes the records of one unit as they come. It keeps nothing that a record points
// to, so callers may reuse theirs. The zero value is ready for use.
type Builder struct {
	strings  table[string]
	shapes   table[string]
	places   table[place]
	frames   table[frame]
	operands table[operand]
	records  []byte
	count    uint32

	keys       []uint32
	keyed      []keyClass // by string: the classes in which it is a key already
	lastFile   recentString
	lastSymbol recentString
	shape, row []byte
}

type (
	place   struct{ file, line, column uint32 }
	frame   struct{ site, outer uint32 }
	operand struct{ value, place uint32 }
)

type recentString struct {
	text   string
	number uint32
}

// The optional parts of a record, as flags of its shape.
const (
	hasHotness = 1 << iota
	hasParent
	hasSuperseder
)

// How a shape holds an argument.
const (
	argFixed   = 0 // the value is in the shape
	argOperand = 1 // each record has an operand for it
)

// Add encodes a record, less its ID and Copies, and returns its index, from 1. Of Parent and
// SupersededBy it keeps the Index, which must count the records of this builder.
func (b *Builder) Add(r *remark.Record) uint32 { return b.AddIn(r, b.Chain(r.InlinedAt)) }

// AddIn is Add with a frame in place of the record's InlinedAt.
func (b *Builder) AddIn(r *remark.Record, inlinedAt Frame) uint32 {
	shape := b.shape[:0]
	for _, s := range [...]string{string(r.Producer), r.Pass, r.Name, string(r.Outcome), r.Tag, string(r.Stage), r.Template} {
		shape = appendBytes(shape, s)
	}
	function := b.recent(&b.lastSymbol, r.Function)
	b.key(keyFunction, function, r.Function)
	row := appendUint(b.row[:0], function)
	row = appendUint(row, b.place(r.Location))
	row = appendUint(row, uint32(inlinedAt))

	shape = appendUint(shape, len(r.Args))
	for i := range r.Args {
		arg := &r.Args[i]
		shape = appendBytes(shape, arg.Key)
		// GCC and Go put names into their text, so only LLVM's is worth a place in the shape.
		if arg.Key == remark.TextKey && arg.Location == (remark.Location{}) && r.Producer == remark.LLVM && len(arg.Value) < 80 {
			shape = appendBytes(append(shape, argFixed), arg.Value)
			continue
		}
		shape = append(shape, argOperand)
		row = appendUint(row, b.operand(arg))
	}
	shape = appendUint(shape, len(r.Extra))
	for _, field := range r.Extra {
		shape = appendBytes(shape, field.Key)
		row = appendUint(row, b.string(field.Value))
	}
	flags := 0
	if r.HasHotness {
		flags, row = flags|hasHotness, appendUint(row, r.Hotness)
	}
	if !r.Parent.IsZero() {
		flags, row = flags|hasParent, appendUint(row, r.Parent.Index)
	}
	if !r.SupersededBy.IsZero() {
		flags, row = flags|hasSuperseder, appendUint(row, r.SupersededBy.Index)
	}
	shape = appendUint(shape, flags)

	number, ok := b.shapes.numbers[string(shape)]
	if !ok {
		number = b.shapes.add(string(shape))
		b.shapes.encoded = appendBytes(b.shapes.encoded, shape)
	}
	b.records = appendBytes(appendUint(b.records, number), row)
	b.shape, b.row = shape, row
	b.count++
	return b.count
}

// Len returns the number of records.
func (b *Builder) Len() int { return int(b.count) }

// A Frame names a chain of call sites in a Builder. The zero Frame is the empty chain.
type Frame uint32

// Frame returns the chain that starts at site and goes on outward with outer.
func (b *Builder) Frame(site remark.Location, outer Frame) Frame {
	key := frame{b.place(site), uint32(outer)}
	n, ok := b.frames.find(key)
	if !ok {
		n = b.frames.add(key)
		b.frames.encoded = appendUint(appendUint(b.frames.encoded, key.site), key.outer)
	}
	return Frame(n)
}

// Chain returns the frame for call sites listed from the innermost outward.
func (b *Builder) Chain(sites []remark.Location) (chain Frame) {
	for _, site := range slices.Backward(sites) {
		chain = b.Frame(site, chain)
	}
	return chain
}

func (b *Builder) string(s string) uint32 {
	n, ok := b.strings.find(s)
	if !ok {
		n = b.strings.add(strings.Clone(s))
		b.strings.encoded = appendBytes(b.strings.encoded, s)
	}
	return n
}

// recent is string for a value that tends to repeat.
func (b *Builder) recent(last *recentString, s string) uint32 {
	if s != last.text {
		*last = recentString{strings.Clone(s), b.string(s)}
	}
	return last.number
}

func (b *Builder) key(class keyClass, number uint32, name string) {
	for int(number) >= len(b.keyed) {
		b.keyed = append(b.keyed, 0)
	}
	if b.keyed[number]&class == 0 {
		b.keyed[number] |= class
		b.keys = append(b.keys, hashKey(class, name))
	}
}

func (b *Builder) place(l remark.Location) uint32 {
	if l == (remark.Location{}) {
		return 0
	}
	key := place{b.recent(&b.lastFile, l.File), l.Line, l.Column}
	n, ok := b.places.find(key)
	if !ok {
		n = b.places.add(key)
		b.places.encoded = appendUint(appendUint(appendUint(b.places.encoded, key.file), key.line), key.column)
		b.key(keyFile, key.file, baseName(l.File))
	}
	return n
}

func (b *Builder) operand(arg *remark.Arg) uint32 {
	key := operand{b.string(arg.Value), b.place(arg.Location)}
	if arg.Key == calleeArg {
		b.key(keyCallee, key.value, arg.Value)
	}
	n, ok := b.operands.find(key)
	if !ok {
		n = b.operands.add(key)
		b.operands.encoded = appendUint(appendUint(b.operands.encoded, key.value), key.place)
	}
	return n
}

// Finish returns the unit as a framed chunk, and its id, which is a hash of its content.
func (b *Builder) Finish(module Module) (chunk []byte, unit uint64) {
	tables := appendBytes(nil, deflate(b.text(), flate.BestSpeed))
	tables = appendBytes(b.operands.appendTo(b.frames.appendTo(b.places.appendTo(tables))), b.records)
	return b.frame(module, tables, Version)
}

// FinishPacked is Finish in a form that is several times smaller, and slower to write and to read.
func (b *Builder) FinishPacked(module Module) (chunk []byte, unit uint64) {
	const level = 6 // higher ones gain nothing to speak of
	shapes := make([]shape, 1, 1+len(b.shapes.numbers))
	for c := (cursor{data: b.shapes.encoded}); len(c.data) > 0; {
		shapes = append(shapes, decodeShape(&cursor{data: c.bytes()}))
	}
	tables := b.frames.appendTo(b.places.appendTo(b.text()))
	tables = appendUint(tables, len(b.operands.numbers))
	for c, last := (cursor{data: b.operands.encoded}), int64(0); len(c.data) > 0; {
		value := int64(c.uint64())
		tables, last = appendUint(binary.AppendVarint(tables, value-last), c.uint64()), value
	}
	return b.frame(module, appendBytes(nil, deflate(append(tables, packRows(b.records, shapes)...), level)), packedVersion)
}

func (b *Builder) text() []byte { return b.shapes.appendTo(b.strings.appendTo(nil)) }

func (b *Builder) frame(module Module, tables []byte, version uint8) (chunk []byte, unit uint64) {
	const idSize, sumSize = 8, 4
	payload := make([]byte, idSize+sumSize, idSize+sumSize+len(tables)+4*len(b.keys))
	payload = appendUint(payload, b.count)
	payload = appendBytes(payload, module.appendTo(nil))

	keys := make([]byte, 0, 4*len(b.keys))
	for _, key := range slices.Compact(slices.Sorted(slices.Values(b.keys))) {
		keys = binary.LittleEndian.AppendUint32(keys, key)
	}
	payload = append(appendBytes(payload, keys), tables...)

	body := payload[idSize+sumSize:]
	sum := sha256.Sum256(body)
	copy(payload, sum[:idSize])
	binary.LittleEndian.PutUint32(payload[idSize:], crc32.ChecksumIEEE(body))
	chunk = AppendChunk(nil, ChunkUnit, payload)
	chunk[len(Magic)] = version
	return chunk, binary.LittleEndian.Uint64(payload)
}

func deflate(text []byte, level int) []byte {
	// The level is valid and a Buffer takes all that it is given, so nothing here can fail.
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, level)
	w.Write(text)
	w.Close()
	return packed.Bytes()
}
