package rules

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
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
)

// implied holds the premises that every remedy with a verb has.
var implied = map[result.Verb]premise{
	result.AlwaysInline: notRecursive, result.RemoveNoinline: notRecursive, result.Restrict: disjoint,
	result.HoistLoad: disjoint, result.Promote: disjoint,
	result.LoopPragma: ownLoop, result.Reassociate: ownLoop, result.FloatPragma: ownStatement,
}

// applies reports whether a remedy of a record is for this language and compiler, and no premise of it is false.
func (s *study) applies(remedy catalog.Remedy, record *remark.Record, d *draft) bool {
	dialect := s.dialectOf(record)
	if len(remedy.Languages) > 0 && !slices.Contains(remedy.Languages, string(dialect.Language)) ||
		len(remedy.Compilers) > 0 && !slices.Contains(remedy.Compilers, string(dialect.Compiler)) {
		return false
	}
	return !slices.ContainsFunc(premisesOf(remedy), func(p premise) bool { return slices.Contains(d.refuted, p) || !s.mayHold(p, record) })
}

func premisesOf(remedy catalog.Remedy) (premises []premise) {
	for _, name := range remedy.Premises {
		premises = append(premises, premise(name))
	}
	if p, ok := implied[result.ParseAction(remedy.Action).Verb]; ok {
		premises = append(premises, p)
	}
	return premises
}

// mayHold is false for a premise that the code or the record refutes.
func (s *study) mayHold(p premise, record *remark.Record) bool {
	h := s.hotspot
	switch p {
	case hasCalls, hasNoCalls:
		return h == nil || len(s.instructions((*code.Instruction).IsCall)) > 0 == (p == hasCalls)
	case ownCallee, standardCallee:
		callee := s.calleeOf(record)
		return (callee.Value != "" && isStandard(callee.Location)) == (p == standardCallee)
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
