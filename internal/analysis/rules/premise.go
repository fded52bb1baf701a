package rules

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/remark"
)

// implied holds the premises that every remedy with a verb has.
var implied = map[result.Verb][]premise.Name{
	result.AlwaysInline: {premise.NotRecursive}, result.RemoveNoinline: {premise.NotRecursive}, result.Restrict: {premise.Disjoint, premise.Unrestricted},
	result.HoistLoad: {premise.Disjoint}, result.Promote: {premise.Disjoint},
	result.LoopPragma: {premise.OwnLoop}, result.Reassociate: {premise.OwnLoop}, result.FloatPragma: {premise.OwnStatement},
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
	return !slices.ContainsFunc(premisesOf(remedy), func(p premise.Name) bool { return slices.Contains(d.refuted, p) || !s.mayHold(p, record) })
}

func premisesOf(remedy catalog.Remedy) (premises []premise.Name) {
	for _, name := range remedy.Premises {
		premises = append(premises, premise.Name(name))
	}
	return append(premises, implied[result.ParseAction(remedy.Action).Verb]...)
}

// mayHold is false for a premise that the code or the record refutes.
func (s *study) mayHold(p premise.Name, record *remark.Record) bool {
	h := s.hotspot
	switch p {
	case premise.HasCalls, premise.HasNoCalls:
		return h == nil || len(s.instructions((*code.Instruction).IsCall)) > 0 == (p == premise.HasCalls)
	case premise.OwnCallee, premise.StandardCallee:
		isRuntime := routine.JobOf(s.calleeOf(record).Value) != 0 // such as Rust's allocator, which no file defines
		return (isRuntime || isStandard(s.calleeAt(record))) == (p == premise.StandardCallee)
	case premise.HasStores:
		return h == nil || len(s.instructions(func(in *code.Instruction) bool { return in.Class.Has(code.Store) && !in.Class.Has(code.Stack) })) > 0
	case premise.InLoop:
		return h == nil || h.Depth > 0
	case premise.CountedIndex, premise.ComputedIndex:
		return h == nil || s.indexIsCounted(record) == (p == premise.CountedIndex)
	case premise.RangeCopy, premise.OtherCopy:
		return s.Sources.IsRangeLoop(record.Location) == (p == premise.RangeCopy)
	case premise.FixedSize, premise.VaryingSize:
		_, isFixed := record.Arg("Bytes")
		return isFixed == (p == premise.FixedSize)
	case premise.CheapModel, premise.FullModel:
		return s.hasCheapModel() == (p == premise.CheapModel)
	case premise.ForSize:
		return h == nil || slices.Contains([]string{"s", "z"}, buildflags.Value(h.Program.Flags.Of(h.Body.Function), buildflags.OptLevel))
	case premise.NoSelect:
		return h == nil || len(s.instructions(func(in *code.Instruction) bool { return s.Sources.HasSelect(s.lineOf(in)) })) == 0
	case premise.Unrestricted:
		return h == nil || !s.Sources.IsAllRestrict(h.Frame.Location)
	case premise.NotRecursive:
		callee := s.calleeOf(record)
		return callee.Value == "" || callee.Value != record.Function
	case premise.FixedDivisor:
		return h == nil || s.divisorMayBeFixed()
	case premise.OwnLoop:
		return h == nil || !isStandard(h.Origin.Location)
	case premise.OwnFunction:
		return h == nil || !isStandard(h.Frame.Location)
	case premise.OwnStatement: // a sum in a function that the user passes to the library's loop is the user's own
		return s.mayHold(premise.OwnLoop, record) || slices.ContainsFunc(record.InlinedAt, isStandard)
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
