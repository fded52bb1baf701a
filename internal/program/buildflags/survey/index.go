// Package survey reads the compile flags that a binary carries, and compares them.
package survey

import (
	"cmp"
	"path/filepath"
	"slices"
	"sort"
	"sync"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// An Index finds the settings of a linked binary's functions. It is safe for concurrent use.
type Index struct {
	binary  *code.Binary
	section *section.Section
	// runs is sorted by address, and made on first use.
	runs func() []run
}

// A run is a stretch of code that the plugin saw being generated.
type run struct {
	section.Function
	settings []buildflags.Setting
}

// NewIndex returns the index of a binary's section, which may be nil.
func NewIndex(binary *code.Binary, carried *section.Section) *Index {
	return &Index{binary, carried, sync.OnceValue(func() []run {
		runs, _ := runsOf(carried) // the damage is reported by whoever reads the records
		slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.Range.Start(), b.Range.Start()) })
		return runs
	})}
}

func runsOf(carried *section.Section) (runs []run, err error) {
	groups := map[uint64][][]buildflags.Setting{}
	for _, module := range carried.Modules() {
		groups[module.Unit] = buildflags.Groups(buildflags.Function, module.Properties)
	}
	for function, err := range carried.Functions() {
		if err != nil {
			return nil, err
		}
		runs = append(runs, run{function, buildflags.Referred(groups[function.Unit], function.Properties)})
	}
	return runs, nil
}

// Of returns a function's settings, or nil. Where no plugin ran, they are its source's.
func (x *Index) Of(function *code.Function) []buildflags.Setting {
	if x == nil || x.section == nil {
		return nil
	}
	// A function's table may start after its entry, as behind a patchable prefix.
	runs := x.runs()
	i := sort.Search(len(runs), func(i int) bool { return runs[i].Range.End() > function.Range.Start() })
	if i < len(runs) && runs[i].Range.Overlaps(function.Range) {
		return runs[i].settings
	}
	return x.ofSource(function.Range.Start())
}

func (x *Index) ofSource(address remark.Address) []buildflags.Setting {
	unit := x.binary.UnitAt(address)
	if unit == nil {
		return nil
	}
	for _, module := range x.section.Modules() {
		if !module.Carried && module.Source == unit.Name && filepath.Clean(unit.Directory) == filepath.Clean(module.Directory) {
			if groups := buildflags.Groups(buildflags.Function, module.Properties); len(groups) > 0 {
				return groups[0]
			}
		}
	}
	return nil
}
