package report

import (
	"cmp"
	"slices"
	"sync"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/input"
	"github.com/whyopt/whyopt/internal/symname"
	"github.com/whyopt/whyopt/remark"
)

// Without a binary, a hotspot is the missed optimizations of one function, or in a format that
// names no function, of one line.
type groupKey struct {
	function string
	line     remark.Location
}

// A group holds its records encoded, which takes a tenth of the memory.
type group struct {
	key     groupKey
	first   remark.Location
	hotness uint64
	score   int
	routine int
	records []heldRecord
}

type heldRecord struct {
	id   remark.ID
	unit uint32
	// index is the record's place in its unit of the store.
	index uint32
}

// storeUnit is the number of records that are encoded, and later decoded, together.
const storeUnit = 4096

// A store keeps records in the section's encoding.
type store struct {
	builder section.Builder
	pending int
	data    []byte
	units   []uint64
}

func (s *store) add(record *remark.Record) heldRecord {
	held := heldRecord{record.ID, uint32(len(s.units)), s.builder.Add(record)}
	if s.pending++; s.pending == storeUnit {
		s.flush()
	}
	return held
}

func (s *store) flush() {
	chunk, unit := s.builder.Finish(section.Module{})
	s.data, s.units, s.builder, s.pending = append(s.data, chunk...), append(s.units, unit), section.Builder{}, 0
}

// rankRecords ranks the records of inputs that have no linked code.
func (s *Session) rankRecords() (*ranking, error) {
	r := &ranking{by: ByRemarks}
	byKey := map[groupKey]*group{}
	var groups []*group
	var held store
	reader := input.NewReader(s.files, warnInto(&r.warnings))
	defer reader.Close()
	for reader.Scan() {
		record := reader.Record()
		r.records++
		key := groupKey{function: record.Function}
		if key.function == "" {
			key.line = remark.Location{File: record.Location.File, Line: record.Location.Line}
		}
		g := byKey[key]
		if g == nil {
			g = &group{key: key}
			byKey[key], groups = g, append(groups, g)
		}
		score := worth(s.catalog.KindOf(record), record)
		if score == 0 {
			g.routine++
			continue
		}
		if g.first.IsZero() {
			g.first = record.Location
		}
		g.score, g.hotness, g.records = g.score+score, max(g.hotness, record.Hotness), append(g.records, held.add(record))
		if record.Hotness > 0 {
			r.by = ByCounts
		}
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	held.flush()
	open := sync.OnceValues(func() (*section.Section, error) { return section.Open(held.data, section.Layout{}) })

	groups = slices.DeleteFunc(groups, func(g *group) bool { return len(g.records) == 0 })
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Or(cmp.Compare(b.hotness, a.hotness), cmp.Compare(b.score, a.score)) })
	for _, g := range groups {
		load := func() ([]*remark.Record, error) {
			stored, err := open()
			if err != nil {
				return nil, err
			}
			return g.load(stored, held.units)
		}
		r.add(entry{
			names: func() []string { return []string{g.key.function, symname.Qualified(g.key.function)} },
			isAt: func(q *Query) bool {
				records, _ := load() // the hotspot would report the error, but the store is our own writing
				return slices.ContainsFunc(records, func(record *remark.Record) bool { return q.isAt(record.Location) })
			},
			hotspot: func() (Hotspot, error) {
				records, err := load()
				return s.describeGroup(g, records), err
			},
		})
	}
	return r, nil
}

// worth scores a record by how likely it is to be a chance missed. Zero is for a routine one.
func worth(kind *catalog.Kind, record *remark.Record) int {
	switch {
	case kind == nil && (record.Outcome == remark.Missed || record.Outcome == remark.Failed):
		return 1
	case kind == nil || kind.Weight == catalog.WeightInfo || slices.Contains(kind.Tags, "noise"):
		return 0
	case kind.Weight == catalog.WeightSymptom:
		return 1
	}
	return 10 * kind.Weight.Rank()
}

func (g *group) load(stored *section.Section, units []uint64) ([]*remark.Record, error) {
	records := make([]*remark.Record, len(g.records))
	for i, held := range g.records {
		record, err := stored.Record(remark.ID{Unit: units[held.unit], Index: held.index})
		if err != nil {
			return nil, err
		}
		record.ID, records[i] = held.id, record
	}
	return records, nil
}

func (s *Session) describeGroup(g *group, records []*remark.Record) Hotspot {
	findings, hidden := s.advisor.AdviseRecords(records)
	hidden.Routine += g.routine
	location, display := s.sources.Locate(g.first), symname.Short(g.key.function)
	if len(findings) > 0 && !findings[0].Location.IsZero() {
		location = findings[0].Location
	}
	return Hotspot{
		Count: g.hotness, Function: g.key.function, Display: display, Frame: display,
		Location: location, Excerpt: s.sources.Excerpt(location),
		InlinedAt: []remark.Location{}, Ranges: []remark.Range{}, Findings: findings, Hidden: hidden,
	}
}
