package rules

import (
	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// An operation is a sort of instruction that is slow wherever it is, and that no record speaks of.
type operation struct {
	is selection
	// kind takes the instructions' part of the time, or nil where that is not known.
	kind   func(percent *uint8) recordBuilder
	weight weight
}

var integerDivision = operation{isClass(code.IntegerDivide), func(p *uint8) recordBuilder { return builder.IntegerDivision{Percent: p} }, direct}

// Vectorizing a loop speeds its floating-point divisions up too, so those are partial.
var operations = []operation{
	{isClass(code.StringOp), func(p *uint8) recordBuilder { return builder.BlockCopy{Percent: p} }, direct},
	{isClass(code.Atomic), func(p *uint8) recordBuilder { return builder.Atomic{Percent: p} }, direct},
	integerDivision,
	{isDivider(code.OpSquareRoot), func(p *uint8) recordBuilder { return builder.SquareRoot{Percent: p} }, partial},
	{isDivider(code.OpFloatDivide), func(p *uint8) recordBuilder { return builder.FloatDivision{Percent: p} }, partial},
}

// Operation returns the record for an instruction that is slow wherever it is.
func Operation(in *code.Instruction) (remark.Record, bool) {
	for _, o := range operations {
		if o.is(in) {
			return o.kind(nil).Record(), true
		}
	}
	return remark.Record{}, false
}

var operationsRule = rule{name: "slow instructions", needs: ofCode, run: func(s *study) (drafts []*draft) {
	for _, o := range operations {
		drafts = append(drafts, s.costly(o)...)
	}
	if in := s.hottest(integerDivision.is); in != nil && !s.measured() && len(s.hotspot.Loops) > 0 {
		drafts = append(drafts, s.observe(integerDivision.kind(nil), s.lineOf(in), 0.5, direct))
	}
	return drafts
}}

// costly drafts a finding if an operation takes a notable part of the time.
func (s *study) costly(o operation) []*draft {
	selected := func(in *code.Instruction) bool { return o.is(in) && !s.explained[in.Address] }
	share := s.share(selected)
	// Much of a division's time shows on the instructions that wait for it, or for the divider.
	divides := func(in *code.Instruction) bool {
		return in.Class&(code.IntegerDivide|code.FloatDivide) != 0 && selected(in)
	}
	share = max(share, s.waits.Latency.ShareOf(divides), s.waits.Working(s.hotspot.Instructions(s.hotspot.Ranges), divides))
	if share < notable || s.hotspot.Total() < leastSamples {
		return nil
	}
	in := s.hottest(selected)
	d := s.observe(o.kind(new(percent(share))), s.lineOf(in), share, o.weight)
	if habit := s.habit(in); habit.Effects.Divisor.Bytes > 0 && habit.Runs >= leastRuns && habit.NewDivisors == 0 {
		d.evidence = result.Stepped
		d.tell(s.observed(builder.FixedDivisor{Runs: uint32(habit.Runs)}, remark.Location{}), asNote)
	}
	if in.Effects().ElementBytes < 8 {
		d.refuted = []premise.Name{premise.WideDivision}
	}
	if o.weight != partial {
		s.explain(selected)
	}
	return []*draft{d}
}

func isDivider(operation code.Operation) selection {
	return func(in *code.Instruction) bool {
		return in.Class.Has(code.FloatDivide) && in.Effects().Operation == operation
	}
}

// divisorMayBeFixed is false if the hottest division's divisor was seen to change, or the loop computes it anew.
func (s *study) divisorMayBeFixed() bool {
	in := s.hottest(func(in *code.Instruction) bool { return integerDivision.is(in) || isDivider(code.OpFloatDivide)(in) })
	if habit := s.habit(in); habit.Runs >= leastRuns/2 {
		return 20*habit.NewDivisors <= habit.Runs
	}
	return in == nil || s.waits.Flow != nil && s.waits.Flow.Divisor[in] == bound.Invariant
}
