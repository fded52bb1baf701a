package locate

import (
	"encoding/binary"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// A store holds records in some tens of bytes each, since a large build has ten million. Each is a
// run of numbers, most of which stand for values that many records share. Copies are not kept.
type store struct {
	pages  [][]byte
	starts []uint64 // by position: the page in the high half, the offset in the low

	shapes  table[shape]
	strings table[string]
	args    table[remark.Arg]
	fields  table[remark.Field]
	units   table[uint64]
	// lastArgs has, by shape, the arguments of the last record. The next one's are mostly the same.
	lastArgs [][]uint32
	row      []byte
}

const pageSize = 1 << 20

type shape struct {
	producer                  remark.Producer
	pass, name, tag, template string
	outcome                   remark.Outcome
	stage                     remark.Stage
	args, fields              int
	hasHotness                bool
}

// A table numbers distinct values.
type table[T comparable] struct {
	values  []T
	numbers map[T]uint32
}

func (t *table[T]) number(value T) uint32 {
	n, known := t.numbers[value]
	if !known {
		if t.numbers == nil {
			t.numbers = map[T]uint32{}
		}
		n = uint32(len(t.values))
		t.values, t.numbers[value] = append(t.values, value), n
	}
	return n
}

// add returns the record's position.
func (s *store) add(r *remark.Record) int32 {
	row := s.row[:0]
	put := func(n uint32) { row = binary.AppendUvarint(row, uint64(n)) }
	putID := func(id remark.ID) {
		if put(id.Index); !id.IsZero() {
			put(s.units.number(id.Unit))
		}
	}
	putLocation := func(l remark.Location) {
		put(s.strings.number(l.File))
		put(l.Line)
		put(l.Column)
	}
	number := s.shapes.number(shape{r.Producer, r.Pass, r.Name, r.Tag, r.Template, r.Outcome, r.Stage, len(r.Args), len(r.Extra), r.HasHotness})
	first := int(number) == len(s.lastArgs)
	if first {
		s.lastArgs = append(s.lastArgs, make([]uint32, len(r.Args)))
	}
	put(number)
	putID(r.ID)
	putID(r.Parent)
	putID(r.SupersededBy)
	put(s.strings.number(r.Function))
	putLocation(r.Location)
	put(uint32(len(r.InlinedAt)))
	for _, call := range r.InlinedAt {
		putLocation(call)
	}
	last := s.lastArgs[number]
	for i, arg := range r.Args {
		if first || s.args.values[last[i]] != arg {
			last[i] = s.args.number(arg)
		}
		put(last[i])
	}
	for _, field := range r.Extra {
		put(s.fields.number(field))
	}
	s.row = binary.AppendUvarint(row, r.Hotness)

	page := len(s.pages) - 1
	if page < 0 || len(s.pages[page])+len(s.row) > pageSize {
		s.pages, page = append(s.pages, nil), page+1
	}
	s.starts = append(s.starts, uint64(page)<<32|uint64(len(s.pages[page])))
	s.pages[page] = append(s.pages[page], s.row...)
	return int32(len(s.starts) - 1)
}

// A rowReader reads back what add wrote.
type rowReader struct {
	*store
	rest []byte
}

func (s *store) reader(position int32) rowReader {
	start := s.starts[position]
	return rowReader{s, s.pages[start>>32][uint32(start):]}
}

func (r *rowReader) next() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.rest = r.rest[size:]
	return n
}

func (r *rowReader) id() remark.ID {
	id := remark.ID{Index: uint32(r.next())}
	if !id.IsZero() {
		id.Unit = r.units.values[r.next()]
	}
	return id
}

func (r *rowReader) location() remark.Location {
	return remark.Location{File: r.strings.values[r.next()], Line: uint32(r.next()), Column: uint32(r.next())}
}

// origin returns a record's stage and unit without decoding the rest.
func (s *store) origin(position int32) (remark.Stage, uint64) {
	r := s.reader(position)
	return s.shapes.values[r.next()].stage, r.id().Unit
}

// read decodes a record into record, whose slices it reuses.
func (s *store) read(position int32, record *remark.Record) {
	r := s.reader(position)
	shape := &s.shapes.values[r.next()]
	*record = remark.Record{
		Producer: shape.producer, Pass: shape.pass, Name: shape.name, Tag: shape.tag, Template: shape.template,
		Outcome: shape.outcome, Stage: shape.stage, HasHotness: shape.hasHotness,
		ID: r.id(), Parent: r.id(), SupersededBy: r.id(), Function: s.strings.values[r.next()], Location: r.location(),
		InlinedAt: record.InlinedAt[:0], Args: slices.Grow(record.Args[:0], shape.args), Extra: record.Extra[:0],
	}
	for range r.next() {
		record.InlinedAt = append(record.InlinedAt, r.location())
	}
	for range shape.args {
		record.Args = append(record.Args, s.args.values[r.next()])
	}
	for range shape.fields {
		record.Extra = append(record.Extra, s.fields.values[r.next()])
	}
	record.Hotness = r.next()
}
