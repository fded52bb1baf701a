package section

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// A copyIndex leads from a unit's records to their copies. It holds no pointers per record.
type copyIndex struct {
	// first is, by record index, the position in links of the record's first copy, plus one.
	first       []uint32
	links       []link
	rows        []indexedRow
	ranges      []remark.Range
	superseders []remark.ID
	endings     endings
}

type link struct{ row, superseder, next uint32 }

type indexedRow struct {
	chunk, code, group, frame uint32
	start, end                uint32 // in ranges
}

func (u *unit) indexCopies() (*copyIndex, error) { return u.indexCopiesOf(nil) }

// indexCopiesOf indexes only the records with the sorted indexes, or all if there are none.
func (u *unit) indexCopiesOf(only []uint32) (*copyIndex, error) {
	index := &copyIndex{first: make([]uint32, u.Records+1), superseders: make([]remark.ID, 1)}
	last := make([]uint32, u.Records+1)
	for i, chunk := range u.code {
		inRange := true
		err := chunk.eachRow(func(row *decodedRow) {
			links := len(index.links)
			for _, v := range row.records {
				if v.ID.Unit != u.Unit || len(row.ranges) == 0 {
					continue
				}
				if v.ID.Index == 0 || int(v.ID.Index) > u.Records {
					inRange = false
					continue
				}
				if _, wanted := slices.BinarySearch(only, v.ID.Index); !wanted && only != nil {
					continue
				}
				l := link{row: uint32(len(index.rows))}
				if !v.SupersededBy.IsZero() {
					l.superseder = uint32(len(index.superseders))
					index.superseders = append(index.superseders, v.SupersededBy)
				}
				index.links = append(index.links, l)
				if previous := last[v.ID.Index]; previous == 0 {
					index.first[v.ID.Index] = uint32(len(index.links))
				} else {
					index.links[previous-1].next = uint32(len(index.links))
				}
				last[v.ID.Index] = uint32(len(index.links))
			}
			if len(index.links) > links {
				start := len(index.ranges)
				index.ranges = append(index.ranges, row.ranges...)
				index.rows = append(index.rows, indexedRow{uint32(i), row.code, row.group, row.frame, uint32(start), uint32(len(index.ranges))})
			}
		})
		if err != nil {
			return nil, err
		}
		if !inRange {
			return nil, damaged(chunk.offset, "a function's table names a record that %q lacks", u.Source)
		}
	}
	var err error
	index.endings, err = u.readEndings()
	return index, err
}

// A recordReader decodes whole records of one unit.
type recordReader struct {
	section *Section
	unit    *unit
	tables  *tables
	index   *copyIndex
}

// read decodes a record with its copies. It reuses r's slices.
func (d *recordReader) read(number uint32, r *remark.Record) error {
	if err := d.unit.record(d.tables, number, r); err != nil || !d.unit.Carried {
		return err
	}
	type groupKey struct {
		unit    uint64
		group   uint32
		section string
	}
	var groups map[groupKey]int
	for at := d.index.first[number]; at != 0; at = d.index.links[at-1].next {
		l := d.index.links[at-1]
		row := d.index.rows[l.row]
		chunk, ranges := d.unit.code[row.chunk], d.index.ranges[row.start:row.end]
		if row.group != 0 {
			key := groupKey{chunk.units[0], row.group, chunk.section}
			if i, ok := groups[key]; ok {
				r.Copies[i].Ranges = union(r.Copies[i].Ranges, ranges)
				continue
			}
			if groups == nil {
				groups = map[groupKey]int{}
			}
			groups[key] = len(r.Copies)
		}
		frames, err := d.framesOf(chunk)
		if err != nil {
			return err
		}
		if int(row.frame) >= len(frames.frames) {
			return damaged(chunk.offset, "a function's table names an inline frame that its unit lacks")
		}
		r.Copies = slices.Grow(r.Copies, 1)[:len(r.Copies)+1]
		c, code := &r.Copies[len(r.Copies)-1], uint64(row.code)
		*c = remark.Copy{
			Tie: named(ties(), code&3), Fate: named(fates(), code>>fateShift&15), Role: named(roles(), code>>roleShift&15),
			Ranges: append(c.Ranges[:0], ranges...), Section: chunk.section,
			InlinedAt: frames.appendChain(c.InlinedAt[:0], row.frame), SupersededBy: d.index.superseders[l.superseder],
		}
		if chunk.twin && c.Fate == remark.FateKept {
			c.Fate = remark.FateMerged
		}
	}
	if len(r.Copies) == 0 {
		c := d.index.endings.byIndex[number-1].copy()
		c.InlinedAt, c.SupersededBy = slices.Clone(r.InlinedAt), d.index.endings.supersededBy[number-1]
		r.Copies = append(r.Copies, c)
	}
	if !slices.ContainsFunc(r.Copies, func(c remark.Copy) bool { return c.SupersededBy.IsZero() }) {
		r.SupersededBy = r.Copies[0].SupersededBy
	}
	return nil
}

// framesOf returns the tables of the unit that generated a chunk's code, which after link-time
// optimization is not the record's own.
func (d *recordReader) framesOf(chunk *codeChunk) (*tables, error) {
	if chunk.units[0] == d.unit.Unit {
		return d.tables, nil
	}
	return d.section.byID[chunk.units[0]].tables()
}

func union(a, b []remark.Range) (merged []remark.Range) {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y remark.Range) int { return cmp.Compare(x.Start(), y.Start()) })
	for _, r := range all {
		merged = appendRange(merged, r)
	}
	return merged
}
