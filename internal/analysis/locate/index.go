// Package locate gives a binary's records, each with its copies. Those that the plugin carried have
// theirs already. Those of side files are tied here, by function, source location and inline chain;
// where neither the code nor the other records tell several copies apart, a record gets none.
// docs/locating.md gives the rules.
package locate

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// An Index holds the records of a binary. Once all are added, it is safe for concurrent use. The
// records that it returns are shared: do not change them.
type Index struct {
	binary  *code.Binary
	section *section.Section // may be nil
	catalog *catalog.Catalog
	// carried tells the section's units that have their copies from those made of side files.
	carried  map[uint64]bool
	library  *library
	byOrigin func() map[string][]*code.Function

	mutex  sync.Mutex
	recent map[*code.Function]*functionRecords
	cached int
}

// OpenSection reads the section of a binary or its debug file. It returns nil if there is none.
func OpenSection(binary *code.Binary) (*section.Section, error) {
	data, err := binary.Section(section.Name)
	if data == nil || err != nil {
		return nil, err
	}
	embedded, err := section.Open(data, section.Layout{Code: binary.CodeRanges()})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", binary.Path, err)
	}
	return embedded, nil
}

// NewIndex returns an index of the records in a binary's section, which may be nil.
func NewIndex(binary *code.Binary, embedded *section.Section, kinds *catalog.Catalog) *Index {
	x := &Index{
		binary: binary, section: embedded, catalog: kinds, carried: map[uint64]bool{},
		library: newLibrary(embedded), recent: map[*code.Function]*functionRecords{},
	}
	x.byOrigin = sync.OnceValue(x.indexOrigins)
	if embedded != nil {
		for _, module := range embedded.Modules() {
			if module.Carried {
				x.carried[module.Unit] = true
			} else if module.Records > 0 {
				x.library.addVolume(module)
			}
		}
	}
	return x
}

// Add adds a record of a side file, in the file's order. The caller may reuse it. Copies that it
// has are dropped, since they may be of another build.
func (x *Index) Add(r *remark.Record) { x.library.add(r) }

// Len returns the number of records.
func (x *Index) Len() int {
	n := len(x.library.store.starts)
	if x.section != nil {
		n += x.section.Len()
	}
	return n
}

// InFunction returns the records that have a copy in a function, with what was said of its callees
// before they were inlined. A located record comes with only its copies in this function.
func (x *Index) InFunction(body *code.Body) ([]*remark.Record, error) {
	found, err := x.about(body.Function)
	if err != nil {
		return nil, err
	}
	return found.tied, nil
}

// LoopsAndCounts returns at least those of InFunction's records that are about a loop or have an
// execution count.
func (x *Index) LoopsAndCounts(body *code.Body) ([]*remark.Record, error) {
	if len(x.carried) > 0 && x.library.isEmpty() {
		return x.section.LoopsAndCountsIn(body.Function.Ranges())
	}
	return x.InFunction(body)
}

// WithoutCode returns the records that were made in a function and are about none of its code:
// their subject is gone, or was not found.
func (x *Index) WithoutCode(body *code.Body) ([]*remark.Record, error) {
	found, err := x.about(body.Function)
	if err != nil {
		return nil, err
	}
	return found.withoutCode()
}

type functionRecords struct {
	tied        []*remark.Record
	withoutCode func() ([]*remark.Record, error)
}

// maxCached is the number of decoded records beyond which those of earlier functions are let go.
const maxCached = 200_000

func (x *Index) about(function *code.Function) (*functionRecords, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if found := x.recent[function]; found != nil {
		return found, nil
	}
	found := &functionRecords{}
	if len(x.carried) > 0 {
		var err error
		if found.tied, err = x.section.InRanges(function.Ranges()); err != nil {
			return nil, err
		}
	}
	var untied []*remark.Record
	claims, err := x.claims(function)
	if err != nil {
		return nil, err
	}
	for _, c := range claims {
		if len(c.Copies) > 0 {
			c.SupersededBy = supersededEverywhere(c.Record)
			found.tied = append(found.tied, c.Record)
		} else if c.own {
			untied = append(untied, c.Record)
		}
	}
	found.withoutCode = sync.OnceValues(func() ([]*remark.Record, error) {
		carried, err := x.carriedWithoutCode(function)
		return append(carried, untied...), err
	})
	size := len(found.tied) + len(untied)
	if x.cached += size; x.cached > maxCached {
		clear(x.recent)
		x.cached = size
	}
	x.recent[function] = found
	return found, nil
}

func (x *Index) carriedWithoutCode(function *code.Function) ([]*remark.Record, error) {
	if len(x.carried) == 0 {
		return nil, nil
	}
	records, err := x.section.OfFunction(function.Symbol)
	unit := x.binary.UnitAt(function.Range.Start())
	foreign := map[uint64]bool{} // other compilations, which had an inline function too
	for _, module := range x.section.Modules() {
		foreign[module.Unit] = unit != nil && module.Stage != remark.StageLink && baseName(module.Source) != baseName(unit.Name)
	}
	if !slices.ContainsFunc(records, func(r *remark.Record) bool { return !foreign[r.ID.Unit] }) {
		clear(foreign)
	}
	return slices.DeleteFunc(records, func(r *remark.Record) bool {
		return !x.carried[r.ID.Unit] || foreign[r.ID.Unit] || slices.ContainsFunc(r.Copies, func(c remark.Copy) bool { return len(c.Ranges) > 0 })
	}), err
}

// AboutCallee returns the records whose argument Callee is the symbol, with all their copies.
func (x *Index) AboutCallee(symbol string) ([]*remark.Record, error) {
	var records []*remark.Record
	if len(x.carried) > 0 {
		var err error
		if records, err = x.section.AboutCallee(symbol); err != nil {
			return nil, err
		}
	}
	records = slices.DeleteFunc(records, func(r *remark.Record) bool { return !x.carried[r.ID.Unit] })
	others, err := x.library.aboutCallee(symbol)
	if err != nil {
		return nil, err
	}
	located, callers := map[remark.ID]*remark.Record{}, map[string]bool{}
	for _, r := range others {
		records, located[r.ID] = append(records, r), r
		if err := x.addHosts(r.Function, callers); err != nil {
			return nil, err
		}
	}
	for _, caller := range slices.Sorted(maps.Keys(callers)) {
		for _, function := range x.byOrigin()[caller] {
			found, err := x.about(function)
			if err != nil {
				return nil, err
			}
			for _, tied := range found.tied {
				if r := located[tied.ID]; r != nil {
					r.Copies = append(r.Copies, tied.Copies...)
				}
			}
		}
	}
	for _, r := range located {
		r.SupersededBy = supersededEverywhere(r)
	}
	return records, nil
}

// addHosts adds a function, and all that the records say it was inlined into.
func (x *Index) addHosts(symbol string, hosts map[string]bool) error {
	if hosts[symname.Origin(symbol)] {
		return nil
	}
	hosts[symname.Origin(symbol)] = true
	records, err := x.library.aboutCallee(symbol)
	for _, r := range records {
		if err == nil && r.Outcome == remark.Passed {
			err = x.addHosts(r.Function, hosts)
		}
	}
	return err
}

func (x *Index) indexOrigins() map[string][]*code.Function {
	index := map[string][]*code.Function{}
	for _, f := range x.binary.Functions() {
		for _, symbol := range append([]string{f.Symbol}, f.Aliases...) {
			if origin := symname.Origin(symbol); f.Parent == nil && !slices.Contains(index[origin], f) {
				index[origin] = append(index[origin], f)
			}
		}
	}
	return index
}

// All yields every record with all its copies: the section's, then those that were added. It reuses
// the record. If any are from side files, it first reads all of the binary's code.
func (x *Index) All() iter.Seq2[*remark.Record, error] {
	return func(yield func(*remark.Record, error) bool) {
		copies, err := x.locateAll()
		if err != nil {
			yield(nil, err)
			return
		}
		var tied remark.Record // the readers reuse their record's copies, so they must not get these
		emit := func(r *remark.Record, at position) bool {
			tied = *r
			tied.Copies = copies[at]
			tied.SupersededBy = supersededEverywhere(&tied)
			return yield(&tied, nil)
		}
		if x.section != nil {
			for r, err := range x.section.All() {
				if err != nil || x.carried[r.ID.Unit] {
					if !yield(r, err) {
						return
					}
				} else if !emit(r, positionOf(x.library.numbers[r.ID.Unit], r.ID.Index-1)) {
					return
				}
			}
		}
		var r remark.Record
		for i := range int32(len(x.library.store.starts)) {
			if x.library.store.read(i, &r); !emit(&r, position(i)) {
				return
			}
		}
	}
}

func (x *Index) locateAll() (map[position][]remark.Copy, error) {
	copies := map[position][]remark.Copy{}
	for _, function := range x.binary.Functions() {
		if function.Parent != nil {
			continue
		}
		claims, err := x.claims(function)
		if err != nil {
			return nil, err
		}
		for _, c := range claims {
			if len(c.Copies) > 0 {
				copies[c.position] = append(copies[c.position], c.Copies...)
			}
		}
	}
	return copies, nil
}
