//go:build llvm

// Package cause has whyopt's own analyses, which name what keeps a loop scalar and which costs are
// left in the code. They only read the IR. docs/causes.md describes what they report.
package cause

import (
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
	"github.com/whyopt/whyopt/remark"
)

// An analyzer follows one module through the optimizer.
type analyzer struct {
	module  llvm.Module
	sources sources
	// copiers holds the class that each copy constructor or assignment copies, by its DISubprogram.
	copiers map[llvm.Metadata]copier
	// pending holds what was found of the loops that the vectorizer is about to judge.
	pending []*study
}

// A verdict is a set of the ways in which the vectorizer may end its work on a loop.
type verdict uint8

const (
	illegal verdict = 1 << iota
	unprofitable
	vectorized
	disabled
	checksTooCostly
	tooShort

	scalar = illegal | unprofitable | disabled
)

// verdicts goes by the name of the vectorizer's remark.
var verdicts = map[string]verdict{
	"MissedDetails":                 illegal,
	"VectorizationNotBeneficial":    unprofitable,
	"Vectorized":                    vectorized,
	"MissedExplicitlyDisabled":      disabled,
	"MissedForceOnly":               disabled,
	"CantReorderMemOps":             checksTooCostly,
	"TooManyMemoryRuntimeChecks":    checksTooCostly,
	"LowTripCount":                  tooShort,
	"CantVersionLoopWithOptForSize": tooShort,
	"NoTailLoopWithOptForSize":      tooShort,
}

// A reason is a record that is kept only if the vectorizer's verdict bears it out.
type reason struct {
	record remark.Record
	when   verdict
}

// A study is what was found of one loop.
type study struct {
	header  llvm.Block
	reasons []reason
	// heard is set once the vectorizer has spoken of the loop, and judged once it has given a verdict.
	heard, judged bool
}

// take returns the records that go with a verdict, the likeliest cause first. Each is returned once.
func (s *study) take(given verdict) (records []remark.Record) {
	s.heard, s.judged = true, s.judged || given&(scalar|vectorized) != 0
	for i := range s.reasons {
		if r := &s.reasons[i]; r.when&given != 0 {
			records, r.when = append(records, r.record), 0
		}
	}
	return records
}

// studyLoops studies a function's innermost loops, while they are as the vectorizer will see
// them. manager is the function analysis manager.
func (a *analyzer) studyLoops(f llvm.Function, manager llvm.Analyses) {
	a.pending = nil
	analyses := analysis.Open(f, manager)
	defer analyses.Close()
	for _, l := range analyses.InnermostLoops() {
		if !l.Vectorized && !l.Latch.IsNil() && !l.Preheader.IsNil() && !l.Start.IsNil() {
			a.pending = append(a.pending, &study{header: l.Header, reasons: studyLoop(&function{a, f, analyses}, l)})
		}
	}
}

// A cost is a record about the instructions that pay it, which are all in one function.
type cost struct {
	record remark.Record
	calls  []llvm.Value
}

// costs returns the copies and allocations that are left in a function after optimization.
func (a *analyzer) costs(f llvm.Function, manager llvm.Analyses) []cost {
	analyses := analysis.Open(f, manager)
	defer analyses.Close()
	fn, calls := &function{a, f, analyses}, analyses.Calls()
	copies := append(fn.plainCopies(calls), fn.constructedCopies(calls)...)
	return append(copies, fn.allocations(calls, copies)...)
}

// A function is one that is being analysed.
type function struct {
	*analyzer
	ir       llvm.Function
	analyses analysis.Function
}

// A built is any of package builder's types.
type built interface{ Record() remark.Record }

// located returns a record at a place.
func located(b built, at place) remark.Record {
	record := b.Record()
	record.Location = at.Place()
	for site := at.InlinedAt(); !site.IsNil(); {
		location := site.Location()
		record.InlinedAt, site = append(record.InlinedAt, location.Place()), location.InlinedAt()
	}
	return record
}
