package rules

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/remark"
)

// A premise is something that must be so of the code for a remedy to apply. docs/catalog.md lists them.
type premise string

const (
	hasCalls       premise = "calls"
	hasNoCalls     premise = "no-calls"
	interleaved    premise = "interleaved"
	ownCallee      premise = "own-callee"
	standardCallee premise = "standard-callee"
	notRecursive   premise = "not-recursive"
	ownLoop        premise = "own-loop"
	ownStatement   premise = "own-statement"
	disjoint       premise = "disjoint"
	fixedDivisor   premise = "fixed-divisor"
	wideDivision   premise = "wide-division"
	earlyAddress   premise = "early-address"
	packedAccess   premise = "packed-access"
	olderTarget    premise = "older-target"
	hasStores      premise = "stores"
	inLoop         premise = "in-loop"
	countedIndex   premise = "counted-index"
	computedIndex  premise = "computed-index"
	rangeCopy      premise = "range-copy"
	otherCopy      premise = "other-copy"
	cheapModel     premise = "cheap-model"
	fullModel      premise = "full-model"
	forSize        premise = "for-size"
	noSelect       premise = "no-select"
	unrestricted   premise = "unrestricted"
)

// implied holds the premises that every remedy with a verb has.
var implied = map[result.Verb][]premise{
	result.AlwaysInline: {notRecursive}, result.RemoveNoinline: {notRecursive}, result.Restrict: {disjoint, unrestricted},
	result.HoistLoad: {disjoint}, result.Promote: {disjoint},
	result.LoopPragma: {ownLoop}, result.Reassociate: {ownLoop}, result.FloatPragma: {ownStatement},
}

// applies reports whether a remedy of a record is for this language and compiler, and no premise of it is false.
func (s *study) applies(remedy catalog.Remedy, record *remark.Record, d *draft) bool {
	dialect := s.dialectOf(record)
	if len(remedy.Languages) > 0 && !slices.Contains(remedy.Languages, string(dialect.Language)) ||
		len(remedy.Compilers) > 0 && !slices.Contains(remedy.Compilers, string(dialect.Compiler)) {
		return false
	}
	if s.hasFlags(remedy.Flags) {
		return false
	}
	return !slices.ContainsFunc(premisesOf(remedy), func(p premise) bool { return slices.Contains(d.refuted, p) || !s.mayHold(p, record) })
}

func premisesOf(remedy catalog.Remedy) (premises []premise) {
	for _, name := range remedy.Premises {
		premises = append(premises, premise(name))
	}
	return append(premises, implied[result.ParseAction(remedy.Action).Verb]...)
}

// mayHold is false for a premise that the code or the record refutes.
func (s *study) mayHold(p premise, record *remark.Record) bool {
	h := s.hotspot
	switch p {
	case hasCalls, hasNoCalls:
		return h == nil || len(s.instructions((*code.Instruction).IsCall)) > 0 == (p == hasCalls)
	case ownCallee, standardCallee:
		isRuntime := routine.JobOf(s.calleeOf(record).Value) != 0 // such as Rust's allocator, which no file defines
		return (isRuntime || isStandard(s.calleeAt(record))) == (p == standardCallee)
	case hasStores:
		return h == nil || len(s.instructions(func(in *code.Instruction) bool { return in.Class.Has(code.Store) && !in.Class.Has(code.Stack) })) > 0
	case inLoop:
		return h == nil || h.Depth > 0
	case countedIndex, computedIndex:
		return h == nil || s.indexIsCounted(record) == (p == countedIndex)
	case rangeCopy, otherCopy:
		return s.Sources.IsRangeLoop(record.Location) == (p == rangeCopy)
	case cheapModel, fullModel:
		return s.hasCheapModel() == (p == cheapModel)
	case forSize:
		return h == nil || slices.Contains([]string{"s", "z"}, buildflags.Value(h.Program.Flags.Of(h.Body.Function), buildflags.OptLevel))
	case noSelect:
		return h == nil || len(s.instructions(func(in *code.Instruction) bool { return s.Sources.HasSelect(s.lineOf(in)) })) == 0
	case unrestricted:
		return h == nil || !s.Sources.IsAllRestrict(h.Frame.Location)
	case notRecursive:
		callee := s.calleeOf(record)
		return callee.Value == "" || callee.Value != record.Function
	case fixedDivisor:
		return h == nil || s.divisorMayBeFixed()
	case ownLoop:
		return h == nil || h.Origin == h.Frame
	case ownStatement: // a sum in a function that the user passes to the library's loop is the user's own
		return s.mayHold(ownLoop, record) || slices.ContainsFunc(record.InlinedAt, isStandard)
	}
	return true
}

func isStandard(location remark.Location) bool {
	return language.OwnerOf(location.File) == language.Standard
}

// dialectOf returns the language and compiler of the hotspot's code, or else of a record.
func (s *study) dialectOf(record *remark.Record) language.Dialect {
	if s.hotspot != nil {
		if dialect := s.hotspot.Dialect(); dialect.Compiler != "" {
			return dialect
		}
	}
	return language.OfRecord(record)
}
