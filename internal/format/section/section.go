package section

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/whyopt/whyopt/remark"
)

// A Section reads records on demand: a query decodes only the units that it touches. It points
// into the bytes that it was opened on, and is safe for concurrent use.
type Section struct {
	units []*unit
	byID  map[uint64]*unit
	code  []*codeChunk
}

// A Layout says where the code is that a section describes. The zero Layout suits a linked binary.
type Layout struct {
	// Code, if set, lists the executable addresses of a linked binary. Tables for any others are
	// what a linker left of dropped functions.
	Code []remark.Range
	// Relocations is set for an object file. It maps an offset in the data to what is referred to
	// there. The value in the data is added to the target's offset.
	Relocations map[uint64]Target
}

// A Target is a place in an object file.
type Target struct {
	Section string
	Offset  uint64
}

func (l *Layout) resolve(field int, value uint64, size int) (address remark.Address, section string, live bool) {
	if l.Relocations != nil {
		target, ok := l.Relocations[uint64(field)]
		return remark.Address(target.Offset + value), target.Section, ok
	}
	address = remark.Address(value)
	if l.Code != nil {
		return address, "", slices.ContainsFunc(l.Code, func(r remark.Range) bool { return r.Contains(address) })
	}
	// Linkers mark a dropped function with 0, 1, -1 or -2.
	return address, "", value > 1 && value < ^uint64(0)>>(64-8*size)-1
}

// Open indexes the contents of a section. Package elfsection does so for an ELF file.
func Open(data []byte, layout Layout) (*Section, error) {
	s := &Section{byID: map[uint64]*unit{}}
	var fates []Chunk
	err := split(data, func(chunk Chunk) error {
		switch chunk.Type {
		case ChunkUnit:
			u, err := openUnit(chunk)
			if err == nil && s.byID[u.Unit] == nil {
				u.copies = sync.OnceValues(u.indexCopies)
				s.units, s.byID[u.Unit] = append(s.units, u), u
			}
			return err
		case ChunkCode:
			code, err := openCode(chunk, &layout)
			if code != nil {
				s.code = append(s.code, code)
			}
			return err
		case ChunkFates:
			fates = append(fates, chunk)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, chunk := range fates {
		c := &cursor{data: chunk.Payload}
		for _, u := range s.known(readUnits(c)) {
			u.fates = append(u.fates, chunk)
		}
		if c.failed {
			return nil, damaged(chunk.Offset, "a list of fates is malformed")
		}
	}
	starts := make(map[Target]bool, len(s.code))
	for _, code := range s.code {
		if s.byID[code.units[0]] == nil {
			return nil, damaged(code.offset, "a function's table belongs to no unit")
		}
		if layout.Relocations == nil && code.extent.Start() != code.extent.End() {
			start := Target{code.section, uint64(code.extent.Start())}
			code.twin, starts[start] = starts[start], true
		}
		for _, u := range s.known(code.units) {
			u.code = append(u.code, code)
		}
	}
	return s, nil
}

// known returns the units that the section holds. A function may have been inlined from a module
// that the link then left out.
func (s *Section) known(ids []uint64) (units []*unit) {
	for _, id := range ids {
		if u := s.byID[id]; u != nil && !slices.Contains(units, u) {
			units = append(units, u)
		}
	}
	return units
}

// Len returns the number of records.
func (s *Section) Len() (n int) {
	for _, u := range s.units {
		n += u.Records
	}
	return n
}

// Modules describes the units, in the section's order.
func (s *Section) Modules() []Module {
	modules := make([]Module, len(s.units))
	for i, u := range s.units {
		modules[i] = u.Module
	}
	return modules
}

// A Function is a run of code that the plugin saw being generated: a function, or one part of a
// split one.
type Function struct {
	// Unit is the module that generated it.
	Unit       uint64
	Range      remark.Range
	Section    string
	Properties []remark.Field
}

// Functions yields the code that is in the binary, in the section's order.
func (s *Section) Functions() iter.Seq2[Function, error] {
	return func(yield func(Function, error) bool) {
		for _, code := range s.code {
			f := Function{Unit: code.units[0], Range: code.extent, Section: code.section}
			c := &cursor{data: code.properties}
			for len(c.data) > 0 {
				f.Properties = append(f.Properties, remark.Field{Key: c.string(), Value: c.string()})
			}
			if c.failed {
				yield(Function{}, damaged(code.offset, "a function's properties are malformed"))
				return
			}
			if !yield(f, nil) {
				return
			}
		}
	}
}

// All yields every record with its copies, and stops at an error. It reuses the record: Clone what
// is to be kept. Its memory is that of one unit.
func (s *Section) All() iter.Seq2[*remark.Record, error] {
	return func(yield func(*remark.Record, error) bool) {
		var r remark.Record
		for _, u := range s.units {
			reader, err := s.reader(u, u.decode, u.indexCopies)
			for i := 1; i <= u.Records && err == nil; i++ {
				if err = reader.read(uint32(i), &r); err == nil && !yield(&r, nil) {
					return
				}
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

func (s *Section) reader(u *unit, tables func() (*tables, error), copies func() (*copyIndex, error)) (*recordReader, error) {
	t, err := tables()
	if err != nil {
		return nil, err
	}
	index, err := copies()
	return &recordReader{s, u, t, index}, err
}

// appendRecords appends a unit's records with the given indexes.
func (s *Section) appendRecords(records []*remark.Record, u *unit, indexes []uint32, tables func() (*tables, error), copies func() (*copyIndex, error)) ([]*remark.Record, error) {
	if len(indexes) == 0 {
		return records, nil
	}
	reader, err := s.reader(u, tables, copies)
	if err != nil {
		return nil, err
	}
	for _, index := range indexes {
		r := new(remark.Record)
		if err := reader.read(index, r); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

// Record returns the record with an id, or nil.
func (s *Section) Record(id remark.ID) (*remark.Record, error) {
	u := s.byID[id.Unit]
	if u == nil || id.IsZero() || int(id.Index) > u.Records {
		return nil, nil
	}
	records, err := s.appendRecords(nil, u, []uint32{id.Index}, u.tables, u.copies)
	if err != nil {
		return nil, err
	}
	return records[0], nil
}

// InRanges returns the records that have a copy which overlaps one of the ranges. As with the other
// queries, they come in the section's order, with all of their copies, and are the caller's own.
// In an object file the ranges apply to every code section.
func (s *Section) InRanges(ranges []remark.Range) ([]*remark.Record, error) {
	return s.inRanges(ranges, false)
}

// LoopsAndCountsIn is InRanges for the records that are about a loop, and for all those of code that
// was compiled with execution counts. Without counts, that is a small part.
func (s *Section) LoopsAndCountsIn(ranges []remark.Range) ([]*remark.Record, error) {
	return s.inRanges(ranges, true)
}

// hasCounts reports whether a record of a chunk's units has a hotness. It errs toward true.
func (s *Section) hasCounts(code *codeChunk) bool {
	return slices.ContainsFunc(s.known(code.units), func(u *unit) bool {
		t, err := u.tables()
		return err != nil || t.hasCounts
	})
}

func (s *Section) inRanges(ranges []remark.Range, loopsSuffice bool) (records []*remark.Record, err error) {
	ranges = union(ranges, nil)
	wanted := func(r remark.Range) bool {
		i := sort.Search(len(ranges), func(i int) bool { return ranges[i].End() > r.Start() })
		return i < len(ranges) && ranges[i].Overlaps(r)
	}
	found := map[uint64]map[uint32]bool{}
	for _, code := range s.code {
		if !wanted(code.extent) {
			continue
		}
		onlyLoops := loopsSuffice && !s.hasCounts(code)
		err := code.eachRow(func(row *decodedRow) {
			if onlyLoops && row.code>>roleShift&15 == 0 || !slices.ContainsFunc(row.ranges, wanted) {
				return
			}
			for _, v := range row.records {
				if found[v.ID.Unit] == nil {
					found[v.ID.Unit] = map[uint32]bool{}
				}
				found[v.ID.Unit][v.ID.Index] = true
			}
		})
		if err != nil {
			return nil, err
		}
	}
	for _, u := range s.units {
		if records, err = s.appendRecords(records, u, slices.Sorted(maps.Keys(found[u.Unit])), u.tables, u.copies); err != nil {
			return nil, err
		}
	}
	return records, nil
}
