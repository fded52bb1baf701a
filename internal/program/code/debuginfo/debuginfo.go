// Package debuginfo maps addresses to source locations and inlined calls, from DWARF 4 and 5 of a
// linked 64-bit little-endian program. It decodes a unit when an address in it is first asked for,
// and skips types and variables without allocating, which package debug/dwarf cannot. Damaged data
// yields less information, never an error.
package debuginfo

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/whyopt/whyopt/remark"
)

// Sections holds the contents of the .debug_ sections of one file.
type Sections struct {
	Info, Abbrev, Str, StrOffsets, Addr, Ranges, RangeLists, Line, LineStr []byte
	// UnitIndex is .debug_cu_index, in a package of split units.
	UnitIndex []byte
}

// A Program is what the debug information describes.
type Program struct {
	Sections Sections
	// Supplement holds the entries and strings that Sections shares with other programs, if any.
	Supplement Sections
	// IsCode tells the addresses of code from those that a linker gave to what it discarded.
	IsCode func(address uint64) bool
	// SplitFiles returns the files that may hold the split unit with a name, given its compiler's folder.
	SplitFiles func(directory, name string) []Sections
}

// A Unit is one compilation.
type Unit struct {
	// Name is the main source file, or for Go the package.
	Name string
	// Producer names the compiler, and for some its flags.
	Producer string
	// Directory is where the compiler ran.
	Directory string
	// MissingSplitFile names the .dwo file that holds the unit's inlined calls, if it was not found.
	MissingSplitFile string
}

// Data is a program's debug information. It is safe for concurrent use.
type Data struct {
	program Program
	spans   []span[*unit]
	mutex   sync.Mutex // guards what units decode lazily
}

// A file is a set of sections with the units in them.
type file struct {
	Sections
	units  []*unit
	isCode func(uint64) bool
	// supplement is nil in a supplement itself, and in a split unit's file.
	supplement *file
}

type unit struct {
	Unit
	file *file
	// offset, first and end are those of the header, the root entry and the next unit.
	offset, first, end                                uint64
	version, offsetSize                               int
	abbrevOffset, splitID                             uint64
	strOffsetsBase, addrBase, rangesBase, baseAddress uint64
	root                                              entry
	skeleton                                          *unit

	abbreviations []abbreviation
	lines         *lineTable
	scanned       bool
	functions     []span[*function]
	origins       map[uint64]*origin
}

// New indexes a program's units by address.
func New(program Program) *Data {
	d := &Data{program: program}
	own := readFile(program.Sections, program.IsCode)
	own.supplement = readFile(program.Supplement, program.IsCode)
	for _, u := range own.supplement.units {
		u.adopt(&u.root)
	}
	for _, u := range own.units {
		u.adopt(&u.root)
		for _, r := range u.ranges(&u.root) {
			d.spans = append(d.spans, span[*unit]{Range: r, value: u})
		}
	}
	d.spans = disjoint(d.spans)
	return d
}

// IsEmpty reports whether no unit describes any code.
func (d *Data) IsEmpty() bool { return len(d.spans) == 0 }

// UnitAt returns the unit that holds an address, or nil.
func (d *Data) UnitAt(address remark.Address) *Unit {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if u := d.unitAt(address); u != nil {
		return &u.Unit
	}
	return nil
}

func (d *Data) unitAt(address remark.Address) *unit {
	u := valueAt(d.spans, address)
	if u != nil && !u.scanned {
		u.scanned = true
		u.functions = d.splitUnit(u).scanFunctions()
	}
	return u
}

// The types of unit whose headers differ from a plain compilation's.
const (
	unitType      = 2
	unitSkeleton  = 4
	unitSplit     = 5
	unitSplitType = 6
)

func readFile(sections Sections, isCode func(uint64) bool) *file {
	f := &file{Sections: sections, isCode: isCode}
	for section := (cursor{data: f.Info}); !section.done(); {
		u := &unit{file: f, offset: uint64(section.at)}
		var c cursor
		c, u.offsetSize = section.contribution()
		u.version = int(c.fixed(2))
		var kind, pointerSize byte
		if u.version >= 5 {
			kind, pointerSize, u.abbrevOffset = c.byte(), c.byte(), c.fixed(u.offsetSize)
		} else {
			u.abbrevOffset, pointerSize = c.fixed(u.offsetSize), c.byte()
		}
		if kind == unitSkeleton || kind == unitSplit {
			u.splitID = c.fixed(8)
		}
		if c.damaged || u.version < 2 || u.version > 5 || pointerSize != addressSize || kind == unitType || kind == unitSplitType {
			continue
		}
		u.first, u.end = uint64(c.at), uint64(len(c.data))
		code := c.uleb()
		if a := lookUp(u.readAbbreviations(code), code); a != nil {
			u.root = u.read(&c, a)
			u.splitID = cmp.Or(u.splitID, u.root.dwoID.number)
			f.units = append(f.units, u)
		}
	}
	return f
}

// adopt takes the bases and names from the root entry of a unit in the program itself.
func (u *unit) adopt(root *entry) {
	u.strOffsetsBase, u.addrBase, u.rangesBase = root.strOffsetsBase.number, root.addrBase.number, root.rangeListsBase.number
	u.baseAddress, _ = u.address(root.low)
	u.Name, u.Producer, u.Directory = u.text(root.name, u.file.Info), u.text(root.producer, u.file.Info), u.text(root.compDir, u.file.Info)
}

func (u *unit) cursorAt(offset uint64) cursor { return cursorAt(u.file.Info[:u.end], offset) }

// unitAt returns the unit that holds an offset into .debug_info, or nil.
func (f *file) unitAt(offset uint64) *unit {
	if i := sort.Search(len(f.units), func(i int) bool { return f.units[i].end > offset }); i < len(f.units) {
		return f.units[i]
	}
	return nil
}

// A span gives a range of addresses a value.
type span[T any] struct {
	remark.Range
	value T
}

// disjoint sorts spans and trims their overlaps. Where the linker made several functions into one,
// the first that it met stays, and so does its span.
func disjoint[T any](spans []span[T]) []span[T] {
	slices.SortStableFunc(spans, func(a, b span[T]) int { return cmp.Compare(a.Start(), b.Start()) })
	kept := spans[:0]
	for _, s := range spans {
		if len(kept) > 0 {
			s.Range[0] = max(s.Start(), kept[len(kept)-1].End())
		}
		if s.Start() < s.End() {
			kept = append(kept, s)
		}
	}
	return kept
}

// valueAt returns the value of the span that holds an address, or the zero value.
func valueAt[T any](spans []span[T], address remark.Address) (value T) {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].End() > address })
	if i < len(spans) && spans[i].Contains(address) {
		return spans[i].value
	}
	return value
}
