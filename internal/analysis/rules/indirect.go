package rules

import (
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
)

// oneTargetRule names the indirect call that keeps to one small function: one that the hotspot makes,
// or the one that reaches it.
var oneTargetRule = rule{name: "indirect calls", needs: ofSamples, run: func(s *study) []*draft {
	h := s.hotspot
	calls := s.instructions(func(in *code.Instruction) bool { return s.onlyTarget(in) != nil })
	var saves float64
	if len(calls) > 0 {
		saves = s.callSiteGain(func(in *code.Instruction) bool { return s.onlyTarget(in) != nil }, s.onlyTarget(calls[0]))
	} else if call := s.habit(&h.Body.Entry.Instructions[0]).From.Top(); len(h.Loops) == 0 && s.onlyTarget(call) != nil && h.Program.BodyOf(call) != nil {
		calls, saves = append(calls, call), s.inliningGain()
	} else {
		return nil
	}
	at := s.lineOf(calls[0])
	d := s.observe(builder.OneTarget{Call: quoted(s.Sources.Call(at)), Through: s.meansOf(calls[0], s.onlyTarget(calls[0])), Callee: symbolOf(s.onlyTarget(calls[0]))}, at, saves, direct)
	d.evidence = result.Stepped
	return []*draft{d}
}}

// onlyTarget returns the small function that an indirect call went to, if it hardly ever turned to another.
func (s *study) onlyTarget(in *code.Instruction) *code.Function {
	habit := s.habit(in)
	if habit.Runs < leastRuns/2 || !in.IsCall() || 50*habit.Turns > habit.Runs {
		return nil
	}
	entry := habit.Next.Top()
	if entry == nil || 2*habit.Next[nil] > habit.Runs || s.hotspot.Program.BodyOf(entry) == nil {
		return nil
	}
	if callee := s.hotspot.Program.BodyOf(entry).Function; s.isTiny(callee) {
		return callee
	}
	return nil
}
