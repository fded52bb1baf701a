//go:build llvm

package carry

import (
	"strconv"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/filter"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// A Unit follows one module through one stage of the build.
type Unit struct {
	Session *llvm.Session

	plugin *Plugin
	hooks  []Hooks
	module section.Module
	books  *ledger.Ledger

	builder section.Builder
	heard   remark.Record
	rules   map[string]*rule
	frames  map[llvm.Metadata]section.Frame
	leftOut int

	focus   focus
	earlier earlier
	// nodes holds, by ref, the !remark node of each record that has one.
	nodes []node

	anchoring anchoring
	merges    merges
	inlining  inlining
	// cloning is set while the vectorizer or the unroller runs.
	cloning *cloning
	// unrolled holds the lineages of the loops that became straight code.
	unrolled []ledger.Lineage
	// functions holds the lineages of whole functions, by symbol.
	functions map[string]ledger.Lineage
	// code is set once code generation has begun.
	code *generation
}

func newUnit(p *Plugin, session *llvm.Session) *Unit {
	u := &Unit{
		Session: session, plugin: p, books: ledger.New(), rules: map[string]*rule{},
		frames: map[llvm.Metadata]section.Frame{}, functions: map[string]ledger.Lineage{},
		inlining: newInlining(), merges: merges{calls: map[callKey]ledger.Lineage{}},
	}
	u.importIR()
	u.describeModule()
	u.beginFocus()
	for _, extension := range p.extensions {
		u.hooks = append(u.hooks, extension(u))
	}
	return u
}

// SetProperty stores a fact about the module.
func (u *Unit) SetProperty(key, value string) {
	u.module.Properties = append(u.module.Properties, remark.Field{Key: key, Value: value})
}

// Reached moves the unit on to a point of the compilation.
func (u *Unit) Reached(point llvm.Point, f llvm.Function, analyses llvm.Analyses) {
	switch point {
	case llvm.Start:
		for _, h := range u.hooks {
			call(h.Start)
		}
	case llvm.BeforeVectorizer:
		u.beginCloning(f, true)
		for _, h := range u.hooksFor(f) {
			callOn(h.BeforeVectorizer, f, analyses)
		}
	case llvm.AfterVectorizer:
		for _, h := range u.hooks {
			callOn(h.AfterVectorizer, f, analyses)
		}
		u.endVectorizing(f)
	case llvm.BeforeUnroller:
		u.beginCloning(f, false)
	case llvm.AfterUnroller:
		u.cloning = nil
	case llvm.PassEnd:
		u.endPass()
	case llvm.OptimizerEnd:
		u.adoptRebuiltCalls()
		for f := range u.Session.Module.Functions() {
			for _, h := range u.hooksFor(f) {
				callOn(h.OptimizerEnd, f, analyses)
			}
		}
	case llvm.ExportForLinking:
		u.module.Stage = remark.StagePrelink
		u.export()
	case llvm.Export:
		u.export()
	case llvm.CodegenStart:
		u.beginCode()
	case llvm.CodegenEnd:
		u.endCode()
	}
}

func (u *Unit) hooksFor(f llvm.Function) []Hooks {
	if !u.Wants(f) {
		return nil
	}
	return u.hooks
}

func call(hook func()) {
	if hook != nil {
		hook()
	}
}

func callOn(hook func(llvm.Function, llvm.Analyses), f llvm.Function, analyses llvm.Analyses) {
	if hook != nil {
		hook(f, analyses)
	}
}

// finish returns the chunks of the unit's records and of their fates, and the unit's id.
func (u *Unit) finish() (chunks []byte, id uint64) {
	for _, h := range u.hooks {
		call(h.Finish)
	}
	if u.leftOut > 0 {
		u.SetProperty(filter.LeftOutProperty, strconv.Itoa(u.leftOut))
	}
	u.endDeleted()
	var fates section.FatesBuilder
	for _, fact := range u.books.Facts() {
		mention := section.Mention{ID: fact.ID}
		// The tables of machine code tell this for each copy.
		if !fact.Placed || u.code == nil {
			mention.SupersededBy = u.books.Fact(fact.SupersededBy).ID
		}
		if ending := fact.FinalEnding(); ending != section.EndingUnknown && !fact.ID.IsZero() {
			fates.Add(mention, ending)
		}
	}
	if u.code != nil {
		u.books, u.merges, u.inlining = nil, merges{}, inlining{}
		u.releaseMemory()
	}
	chunks, id = u.builder.Finish(u.module)
	return append(chunks, fates.Finish(id)...), id
}

// decode visits the ledger's records that are in some chunks, where its own unit has an id. It
// reuses the record.
func (u *Unit) decode(chunks []byte, own uint64, visit func(ledger.Ref, *remark.Record)) {
	var ownRefs []ledger.Ref
	for ref, fact := range u.books.Facts() {
		if fact.ID.Unit == 0 && !fact.ID.IsZero() {
			ownRefs = append(ownRefs, ref)
		}
	}
	all, err := section.Open(chunks, section.Layout{})
	if err != nil {
		panic(err)
	}
	for r, err := range all.All() {
		if err != nil {
			panic(err)
		}
		if r.ID.Unit == own {
			visit(ownRefs[r.ID.Index-1], r)
		} else if ref := u.earlier.refs[r.ID]; ref != 0 {
			visit(ref, r)
		}
	}
}
