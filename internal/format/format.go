// Package format holds what the readers and writers of remark files have in common. Each format
// has a package of its own below this one.
package format

import (
	"hash/maphash"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// A Reader streams the records of one file, in the manner of bufio.Scanner. The record and its
// slices are reused by the next Scan, so keep a Clone; its strings stay valid for ever. Damage is
// reported through Options.Warn and skipped: only a failure to read ends the scan with an error.
type Reader interface {
	Scan() bool
	Record() *remark.Record
	Err() error
}

// A Writer writes records to one file. It keeps no reference to them. Close finishes the format
// and leaves the underlying stream open.
type Writer interface {
	Write(*remark.Record) error
	Close() error
}

// Options are what every Reader needs besides its bytes.
type Options struct {
	// Unit is the unit of the records' IDs.
	Unit uint64
	// Warn is called from Scan, in the order of the file. It must be set.
	Warn func(Problem)
	// InTurn reads nothing ahead, which takes longer but less memory and processor time.
	InTurn bool
}

// A Problem is a flaw in a file that a Reader got past.
type Problem struct {
	// Line starts at 1. It is zero in a format that has no lines.
	Line    int
	Message string
	// Lost is the number of records that the flaw is known to have cost.
	Lost int
}

// Damaged returns the problem of one record that is skipped.
func Damaged(line int, cause error) Problem {
	return Problem{Line: line, Message: "skipped a damaged remark: " + cause.Error(), Lost: 1}
}

// Extend lengthens a list by one element, which may hold an old value, and returns that element.
// Filling it in place is quicker than appending a large value.
func Extend[T any](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = slices.Grow(*list, 1)
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

// Strings turns bytes into strings, and shares the repeats that make up most of a remark file. It
// forgets a string when another takes its slot, so its size is constant.
type Strings struct {
	seed  maphash.Seed
	slots [1 << 12]string
}

// NewStrings returns an empty table.
func NewStrings() *Strings { return &Strings{seed: maphash.MakeSeed()} }

// Of returns text as a string.
func (s *Strings) Of(text []byte) string {
	const longestShared = 4096
	if len(text) > longestShared {
		return string(text)
	}
	slot := &s.slots[maphash.Bytes(s.seed, text)%uint64(len(s.slots))]
	if *slot != string(text) {
		*slot = string(text)
	}
	return *slot
}
