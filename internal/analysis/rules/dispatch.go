package rules

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
)

const (
	indirectCall kindName = "whyopt/IndirectCall"
	interposable kindName = "gcc/Interposable"
)

func isIndirect(in *code.Instruction) bool { return in.IsCall() && in.Callee == "" && in.Target == 0 }

// dynamicCallsRule names an indirect call of small functions by the profile's stacks, where it has
// several targets or was not watched: one that the hotspot makes, or the one that reaches it.
var dynamicCallsRule = rule{name: "dynamic calls", needs: ofSamples, kinds: []kindName{indirectCall}, run: func(s *study) []*draft {
	h := s.hotspot
	if slices.ContainsFunc(s.items, func(it *item) bool { return it.is(indirectCall) }) {
		return nil
	}
	draftOf := func(call *code.Instruction, callee *code.Function, saves float64) []*draft {
		at := s.lineOf(call)
		kind := builder.DynamicCall{Call: quoted(s.Sources.Call(at)), Through: s.meansOf(call, callee), Callee: symbolOf(callee)}
		return []*draft{s.observe(kind, at, saves, modelled)}
	}
	calls := s.instructions(func(in *code.Instruction) bool {
		return isIndirect(in) && s.onlyTarget(in) == nil && s.smallTarget(in) != nil
	})
	if len(calls) > 0 {
		call := slices.MaxFunc(calls, func(a, b *code.Instruction) int {
			return cmp.Compare(h.Program.Heat.Callee[a.Address], h.Program.Heat.Callee[b.Address])
		})
		return draftOf(call, s.smallTarget(call), s.callSiteGain(func(in *code.Instruction) bool { return slices.Contains(calls, in) }, s.smallTarget(call)))
	}
	if len(h.Loops) > 0 || !s.isTiny(h.Body.Function) {
		return nil
	}
	if way := h.WayIn(); len(way) > 0 && isIndirect(way[0]) && s.onlyTarget(way[0]) == nil && !isStandard(s.lineOf(way[0])) {
		return draftOf(way[0], h.Body.Function, s.inliningGain())
	}
	return nil
}}

// smallTarget returns the hottest function that a call reaches, if tiny ones have most of its callees' samples.
func (s *study) smallTarget(call *code.Instruction) (hottest *code.Function) {
	heat := s.hotspot.Program.Heat
	if heat.Callee[call.Address] == 0 {
		return nil
	}
	var small, most int64
	for function, callers := range heat.Callers {
		samples := callers[call.Address]
		if samples == 0 || !s.isTiny(function) {
			continue
		}
		if small += samples; samples > most || samples == most && function.Range.Start() < hottest.Range.Start() {
			hottest, most = function, samples
		}
	}
	if 2*small <= heat.Callee[call.Address] {
		return nil
	}
	return hottest
}

// meansOf names what an indirect call goes through, where the language or the library tells.
func (s *study) meansOf(call *code.Instruction, callee *code.Function) *string {
	h := s.hotspot
	switch frame := h.FrameOf(call); {
	case routine.IsFunctionWrapper(routine.Frame{File: frame.Location.File}):
		return new("a `std::function`")
	case h.Dialect().Language == language.Go:
		return new(routine.GoCallMeans(h.Program.BodyOf(call).Function.Symbol, callee.Symbol))
	case h.Dialect().Language == language.Rust:
		return new("`dyn` or a function pointer")
	}
	return nil
}

// linkageRule names a shared library's call of its own small function through the PLT, where the
// compiler has not said so.
var linkageRule = rule{name: "calls through the PLT", needs: ofSamples, kinds: []kindName{interposable}, run: func(s *study) []*draft {
	h := s.hotspot
	isDetour := func(in *code.Instruction) bool {
		stub := h.Program.Binary.FunctionAt(in.Target)
		return in.IsCall() && stub != nil && stub.IsStub() && !s.calledBy(in).IsStub() && gainsByInlining(h.Program, s.calledBy(in))
	}
	call := s.hottest(isDetour)
	if call == nil || slices.ContainsFunc(s.items, func(it *item) bool { return it.is(interposable) }) {
		return nil
	}
	callee := s.calledBy(call)
	d := s.observe(builder.LinkageCall{Callee: symbolOf(callee)}, s.lineOf(call), s.callSiteGain(isDetour, callee), direct)
	// A compiler that may not inline the callee has no more to say of it.
	d.items = s.take(func(it *item) bool { return it.refusesInlining() && it.covers(call) })
	return []*draft{d}
}}
