package section

import (
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// OfFunction returns the records that were made while a function was compiled.
func (s *Section) OfFunction(symbol string) ([]*remark.Record, error) {
	return s.search(hashKey(keyFunction, symbol), "", func(r *remark.Record) bool { return r.Function == symbol })
}

// AboutCallee returns the records whose argument Callee is the symbol.
func (s *Section) AboutCallee(symbol string) ([]*remark.Record, error) {
	return s.search(hashKey(keyCallee, symbol), calleeArg, func(r *remark.Record) bool {
		callee, ok := r.Arg(calleeArg)
		return ok && callee.Value == symbol
	})
}

// InFile returns the records whose location is in a file with the same base name as path.
func (s *Section) InFile(path string) ([]*remark.Record, error) {
	name := baseName(path)
	return s.search(hashKey(keyFile, name), "", func(r *remark.Record) bool { return baseName(r.Location.File) == name })
}

// mostKept is the number of units beyond which a search keeps none of them decoded. A function that
// every file calls would otherwise bring the whole section into memory.
const mostKept = 16

// search returns the matching records of the units that have a key. If arg is not empty, only
// records with that argument can match.
func (s *Section) search(key uint32, arg string, match func(*remark.Record) bool) (records []*remark.Record, err error) {
	units := slices.DeleteFunc(slices.Clone(s.units), func(u *unit) bool { return !u.mayHold(key) })
	for _, u := range units {
		var indexes []uint32
		load, copies := u.tables, u.copies
		if len(units) > mostKept {
			load, copies = u.decode, func() (*copyIndex, error) { return u.indexCopiesOf(indexes) }
		}
		t, err := load()
		if err != nil {
			return nil, err
		}
		if indexes, err = u.matching(t, arg, match); err != nil {
			return nil, err
		}
		if records, err = s.appendRecords(records, u, indexes, func() (*tables, error) { return t, nil }, copies); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// matching returns the indexes of a unit's records that match, in order.
func (u *unit) matching(t *tables, arg string, match func(*remark.Record) bool) (indexes []uint32, err error) {
	possible := make([]bool, len(t.shapes))
	for i := range t.shapes {
		_, has := t.shapes[i].record.Arg(arg)
		possible[i] = has || arg == ""
	}
	var r remark.Record
	for i, start := range t.starts {
		if c := (cursor{data: t.records[start:]}); !possible[c.uint64()] {
			continue
		}
		if err := u.record(t, uint32(i+1), &r); err != nil {
			return nil, err
		}
		if match(&r) {
			indexes = append(indexes, uint32(i+1))
		}
	}
	return indexes, nil
}
