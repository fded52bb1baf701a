package locate

import (
	"slices"
	"sync"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A position names a record of a side file, and orders those of one file. Its high half is 0 for a
// record that was added, and otherwise the number of its volume. Its low half counts from 0.
type position int64

func positionOf(volume int, index uint32) position { return position(volume)<<32 | position(index) }

// A directory finds records: by the origin of their function, by their line if they name no
// function, and by their argument Callee.
type directory struct {
	byFunction map[string][]position
	byLine     map[line][]position
	byCallee   map[string][]position
	// function is that of the last record, and origin its origin.
	function, origin string
}

func newDirectory() *directory {
	return &directory{byFunction: map[string][]position{}, byLine: map[line][]position{}, byCallee: map[string][]position{}}
}

func (d *directory) add(r *remark.Record, at position) {
	if r.Function != d.function {
		d.function, d.origin = r.Function, symname.Origin(r.Function)
	}
	if r.Function != "" {
		d.byFunction[d.origin] = append(d.byFunction[d.origin], at)
	} else if !r.Location.IsZero() {
		d.byLine[lineOf(r.Location)] = append(d.byLine[lineOf(r.Location)], at)
	}
	if callee, ok := r.Arg("Callee"); ok {
		d.byCallee[callee.Value] = append(d.byCallee[callee.Value], at)
	}
}

// A volume is a unit of the section that was made of side files. It is read when first needed.
type volume struct {
	section.Module
	// hasNameless is set if a record may name no function.
	hasNameless bool
	directory   func() (*directory, error)
}

// A library holds the records of side files: those that a build put in the section, and those added.
type library struct {
	section *section.Section
	volumes []*volume
	// numbers are positions in volumes, plus one, by unit. bySource has them by the source's base name.
	numbers             map[uint64]int
	bySource            map[string][]*volume
	hasLTO, hasNameless bool

	store store
	added *directory
	// sources holds the base names of the files that each added unit's records are at.
	sources map[unitSource]bool
	last    struct {
		file string
		unit uint64
	}
}

type unitSource struct {
	unit uint64
	base string
}

func newLibrary(embedded *section.Section) *library {
	return &library{section: embedded, numbers: map[uint64]int{}, bySource: map[string][]*volume{}, added: newDirectory(), sources: map[unitSource]bool{}}
}

func (l *library) isEmpty() bool { return len(l.volumes) == 0 && len(l.store.starts) == 0 }

func (l *library) addVolume(module section.Module) {
	number := len(l.volumes) + 1
	v := &volume{Module: module, hasNameless: l.section.MayHold(module.Unit, section.FunctionKey(""))}
	v.directory = sync.OnceValues(func() (*directory, error) {
		d := newDirectory()
		for r, err := range l.section.OfUnit(module.Unit) {
			if err != nil {
				return nil, err
			}
			d.add(r, positionOf(number, r.ID.Index-1))
		}
		return d, nil
	})
	l.volumes, l.numbers[module.Unit] = append(l.volumes, v), number
	l.bySource[baseName(module.Source)] = append(l.bySource[baseName(module.Source)], v)
	l.hasNameless = l.hasNameless || v.hasNameless
	l.hasLTO = l.hasLTO || module.Stage == remark.StageLink
}

func (l *library) add(r *remark.Record) {
	l.added.add(r, position(l.store.add(r)))
	l.hasNameless = l.hasNameless || r.Function == ""
	if r.Location.File != l.last.file || r.ID.Unit != l.last.unit {
		l.last.file, l.last.unit = r.Location.File, r.ID.Unit
		l.sources[unitSource{r.ID.Unit, baseName(r.Location.File)}] = true
	}
}

func (l *library) record(at position) (*remark.Record, error) {
	if number := at >> 32; number > 0 {
		return l.section.Record(remark.ID{Unit: l.volumes[number-1].Unit, Index: uint32(at) + 1})
	}
	r := new(remark.Record)
	l.store.read(int32(at), r)
	return r, nil
}

// directories returns those of the volumes that are wanted. Where it is known which of
// them compiled a source, given by its base name, it leaves out what the others said of their own
// copies of an inline or static function.
func (l *library) directories(source string, wanted func(*volume) bool) (found []*directory, _ error) {
	searched := l.bySource[source]
	if len(searched) == 0 || source == "" || l.hasLTO {
		searched = l.volumes
	}
	var holders []*volume
	for _, v := range searched {
		if wanted(v) {
			holders = append(holders, v)
		}
	}
	isOurs := func(v *volume) bool { return source != "" && baseName(v.Source) == source }
	known := slices.ContainsFunc(holders, isOurs)
	for _, v := range holders {
		if known && !isOurs(v) && !isLateStage(v.Stage) {
			continue
		}
		d, err := v.directory()
		if err != nil {
			return nil, err
		}
		found = append(found, d)
	}
	return found, nil
}

func (l *library) mayHold(v *volume, keys ...section.Key) bool {
	return slices.ContainsFunc(keys, func(key section.Key) bool { return l.section.MayHold(v.Unit, key) })
}

func isLateStage(stage remark.Stage) bool {
	return stage == remark.StageLink || stage == remark.StageCodegen
}

// ofFunction returns the records that were made in a function or its clones, as far as they may be
// about the compilation of a source. Of a volume it is sure to see only the clones that are named.
func (l *library) ofFunction(origin string, clones []string, source string) ([]position, error) {
	keys := []section.Key{section.FunctionKey(origin)}
	for _, clone := range clones {
		if clone != origin && symname.Origin(clone) == origin {
			keys = append(keys, section.FunctionKey(clone))
		}
	}
	directories, err := l.directories(source, func(v *volume) bool { return l.mayHold(v, keys...) })
	positions := l.addedFrom(source, l.added.byFunction[origin])
	for _, d := range directories {
		positions = append(positions, d.byFunction[origin]...)
	}
	return positions, err
}

// addedFrom is the choice of directories, for records that were added. It returns a new slice.
func (l *library) addedFrom(source string, positions []position) []position {
	var ours []position
	known := false
	for _, at := range positions {
		stage, unit := l.store.origin(int32(at))
		compiled := l.sources[unitSource{unit, source}]
		if known = known || compiled; compiled || isLateStage(stage) {
			ours = append(ours, at)
		}
	}
	if !known {
		return slices.Clone(positions)
	}
	return ours
}

// nameless returns the records at some lines that name no function.
func (l *library) nameless(lines []line, source string) (positions []position, err error) {
	var keys []section.Key
	for _, at := range lines {
		if key := section.FileKey(at.base); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	directories, err := l.directories(source, func(v *volume) bool { return v.hasNameless && l.mayHold(v, keys...) })
	for _, d := range append(directories, l.added) {
		for i := 0; len(d.byLine) > 0 && i < len(lines); i++ {
			positions = append(positions, d.byLine[lines[i]]...)
		}
	}
	return positions, err
}

// aboutCallee returns the records whose argument Callee is the symbol.
func (l *library) aboutCallee(symbol string) (records []*remark.Record, _ error) {
	key := section.CalleeKey(symbol)
	directories, err := l.directories("", func(v *volume) bool { return l.mayHold(v, key) })
	for _, d := range append(directories, l.added) {
		for _, at := range d.byCallee[symbol] {
			r, err := l.record(at)
			if err != nil {
				return nil, err
			}
			records = append(records, r)
		}
	}
	return records, err
}
