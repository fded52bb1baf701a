package section

import (
	"iter"

	"github.com/whyopt/whyopt/remark"
)

// A Key is something that a unit's records may mention. A unit's head tells whether they do.
type Key uint32

// FunctionKey stands for the records that were made while a function was compiled.
func FunctionKey(symbol string) Key { return Key(hashKey(keyFunction, symbol)) }

// CalleeKey stands for the records whose argument Callee is the symbol.
func CalleeKey(symbol string) Key { return Key(hashKey(keyCallee, symbol)) }

// FileKey stands for the records that mention a file with the same base name as path.
func FileKey(path string) Key { return Key(hashKey(keyFile, baseName(path))) }

// MayHold reports, without decoding it, whether a unit has a key. It errs only toward true, and seldom.
func (s *Section) MayHold(unit uint64, key Key) bool {
	u := s.byID[unit]
	return u != nil && u.mayHold(uint32(key))
}

// OfUnit yields a unit's records without their copies, and stops at an error. It reuses the record.
func (s *Section) OfUnit(unit uint64) iter.Seq2[*remark.Record, error] {
	return func(yield func(*remark.Record, error) bool) {
		u := s.byID[unit]
		if u == nil {
			return
		}
		var r remark.Record
		t, err := u.tables()
		for i := 1; i <= u.Records && err == nil; i++ {
			if err = u.record(t, uint32(i), &r); err == nil && !yield(&r, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}
