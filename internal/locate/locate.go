// Package locate ties the records of side files to code, by function, source location and inline
// chain. Where that does not tell several copies apart, neither the code nor the other records, a
// record gets no copy at all. docs/locating.md gives the rules.
package locate

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/code"
	"github.com/whyopt/whyopt/internal/symname"
	"github.com/whyopt/whyopt/remark"
)

// An Index finds the records that are about a function. It is safe for concurrent use.
type Index struct {
	binary  *code.Binary
	catalog *catalog.Catalog
	records []*remark.Record
	// These hold positions in records: by the origin of the record's function, or for a record that
	// names none, by its line.
	byFunction map[string][]int32
	byLine     map[line][]int32
	// sources holds the base names of the files that each unit's records are at.
	sources map[unitSource]bool
}

type unitSource struct {
	unit uint64
	base string
}

// NewIndex indexes those of the records that have no copies. They must be in the order in which
// their files have them.
func NewIndex(binary *code.Binary, kinds *catalog.Catalog, records []*remark.Record) *Index {
	x := &Index{
		binary: binary, catalog: kinds, records: records,
		byFunction: map[string][]int32{}, byLine: map[line][]int32{}, sources: map[unitSource]bool{},
	}
	previous, origin := &remark.Record{}, ""
	for i, r := range records {
		if len(r.Copies) > 0 {
			continue
		}
		if r.Function != previous.Function {
			origin = symname.Origin(r.Function)
		}
		if r.Location.File != previous.Location.File || r.ID.Unit != previous.ID.Unit {
			x.sources[unitSource{r.ID.Unit, baseName(r.Location.File)}] = true
		}
		if r.Function != "" {
			x.byFunction[origin] = append(x.byFunction[origin], int32(i))
		} else if !r.Location.IsZero() {
			x.byLine[lineOf(r.Location)] = append(x.byLine[lineOf(r.Location)], int32(i))
		}
		previous = r
	}
	return x
}

// Tie returns the records about a function, in their order, each with its copies in that function.
// They include what was said of its callees before they were inlined. A record that was made in the
// function itself but cannot be tied has no copies. The records given to NewIndex are not changed;
// the results share their slices.
func (x *Index) Tie(function *code.Function) []*remark.Record {
	var tied []*remark.Record
	for _, c := range x.claims(function) {
		if len(c.copies) > 0 || c.own {
			r := *c.Record
			r.Copies = c.copies
			r.SupersededBy = supersededEverywhere(&r)
			tied = append(tied, &r)
		}
	}
	return tied
}

// TieAll gives the records themselves their copies in all functions, and returns how many have one.
// Nothing else may use the index or the records meanwhile.
func (x *Index) TieAll() int {
	var tied []*remark.Record
	for _, function := range x.binary.Functions() {
		if function.Parent != nil || function.IsStub() {
			continue
		}
		for _, c := range x.claims(function) {
			if len(c.Copies) == 0 && len(c.copies) > 0 {
				tied = append(tied, c.Record)
			}
			c.Copies = append(c.Copies, c.copies...)
		}
	}
	for _, r := range tied {
		r.SupersededBy = supersededEverywhere(r)
	}
	return len(tied)
}

func supersededEverywhere(r *remark.Record) remark.ID {
	if len(r.Copies) == 0 || slices.ContainsFunc(r.Copies, func(c remark.Copy) bool { return c.SupersededBy.IsZero() }) {
		return r.SupersededBy
	}
	return r.Copies[0].SupersededBy
}

// A claim is a record that may be about the function at hand.
type claim struct {
	*remark.Record
	catalog.Rule
	kind     *catalog.Kind // nil if undeclared
	position int32
	// own is set if the record was made in this very function, not in one that it was made from.
	own bool
	// verdict is the one that a vectorizer's reason leads to, and reasons is the inverse.
	verdict *claim
	reasons []*claim

	statement string
	subjects  []*subject
	copies    []remark.Copy
}

func (x *Index) claim(position int32) *claim {
	c := &claim{Record: x.records[position], Rule: catalog.Rule{Anchor: catalog.AnchorInstruction}, position: position}
	if c.kind = x.catalog.KindOf(c.Record); c.kind != nil {
		c.Rule = c.kind.Rule
	}
	return c
}

func (x *Index) claims(function *code.Function) []*claim {
	whole := function.Whole()
	unit := x.binary.UnitAt(whole.Range.Start())
	if unit == nil {
		return nil
	}
	t := &tying{index: x, function: whole, unit: unit, root: x.binary.InstanceOf(whole), groups: map[string]*group{}}
	t.nameInstances()
	var claims []*claim
	for _, g := range t.groups {
		claims = append(claims, g.claims...)
	}
	if len(claims) == 0 && len(x.byLine) == 0 {
		return nil
	}
	t.survey = newSurvey(x.binary, whole, unit)
	nameless := &group{}
	for l := range t.sites {
		for _, position := range x.byLine[l] {
			nameless.claims = append(nameless.claims, x.claim(position))
		}
	}
	claims = append(claims, nameless.claims...)
	slices.SortFunc(claims, func(a, b *claim) int {
		return cmp.Or(cmp.Compare(stageOrder(a.Stage), stageOrder(b.Stage)), cmp.Compare(a.position, b.position))
	})
	t.noteLoopLocations(claims)
	for _, g := range t.groups {
		t.tie(g)
	}
	t.tie(nameless)
	t.settle(claims)
	return claims
}

func stageOrder(stage remark.Stage) int {
	return slices.Index([]remark.Stage{remark.StageLink, remark.StageCodegen}, stage)
}
