package report

import (
	"encoding/binary"
	"sync"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/remark"
)

// A store keeps records in the section's encoding, which takes a twentieth of their memory. Once all
// are added, it is safe for concurrent use.
type store struct {
	builder section.Builder
	count   uint64
	pages   []page
	// units lists the units of the records' own IDs, one for each run of records.
	units []uint64

	mutex  sync.Mutex
	opened map[uint64]*section.Section // by page
}

type page struct {
	chunk []byte
	unit  uint64
}

const (
	// pageRecords is the number of records that are encoded, and later decoded, together.
	pageRecords = 4096
	mostOpened  = 256
)

// A heldList names some records of a store, in a few bytes each.
type heldList struct {
	numbers []byte
	count   int
	last    uint64 // the position of the last record
}

func (s *store) add(list *heldList, record *remark.Record) {
	if len(s.units) == 0 || s.units[len(s.units)-1] != record.ID.Unit {
		s.units = append(s.units, record.ID.Unit)
	}
	s.builder.Add(record)
	for _, n := range [...]uint64{s.count - list.last, uint64(len(s.units) - 1), uint64(record.ID.Index)} {
		list.numbers = binary.AppendUvarint(list.numbers, n)
	}
	list.count, list.last = list.count+1, s.count
	if s.count++; s.count%pageRecords == 0 {
		s.flush()
	}
}

// flush ends the current page. It must follow the last add.
func (s *store) flush() {
	chunk, unit := s.builder.Finish(section.Module{})
	s.pages, s.builder = append(s.pages, page{chunk, unit}), section.Builder{}
}

func (s *store) load(list *heldList) ([]*remark.Record, error) {
	rest := list.numbers
	next := func() uint64 {
		n, size := binary.Uvarint(rest)
		rest = rest[size:]
		return n
	}
	records, position := make([]*remark.Record, list.count), uint64(0)
	for i := range records {
		position += next()
		opened, err := s.open(position / pageRecords)
		if err == nil {
			records[i], err = opened.Record(remark.ID{Unit: s.pages[position/pageRecords].unit, Index: uint32(position%pageRecords) + 1})
		}
		if err != nil {
			return nil, err
		}
		records[i].ID = remark.ID{Unit: s.units[next()], Index: uint32(next())}
	}
	return records, nil
}

func (s *store) open(number uint64) (opened *section.Section, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if opened = s.opened[number]; opened != nil {
		return opened, nil
	}
	if s.opened == nil || len(s.opened) == mostOpened {
		s.opened = map[uint64]*section.Section{}
	}
	s.opened[number], err = section.Open(s.pages[number].chunk, section.Layout{})
	return s.opened[number], err
}
