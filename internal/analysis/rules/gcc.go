package rules

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/remark"
)

const (
	gccVerdict       kindName = "gcc/NotVectorized"
	gccAttemptFailed kindName = "gcc/AttemptFailed"
	gccMayAlias      kindName = "gcc/MayAlias"
	gccAliasCheck    kindName = "gcc/NeedsAliasCheck"
	gccInOrder       kindName = "gcc/InOrderReduction"
	gccControlFlow   kindName = "gcc/ControlFlow"
	gccTripCount     kindName = "gcc/UnknownTripCount"
	gccExits         kindName = "gcc/MultipleExits"
	gccCall          kindName = "gcc/Call"
	gccDependence    kindName = "gcc/Dependence"
	gccRecurrence    kindName = "gcc/Recurrence"
	gccVolatile      kindName = "gcc/Volatile"

	noChecksForSize kindName = "llvm/CantVersionLoopWithOptForSize"
	notBeneficial   kindName = "llvm/VectorizationNotBeneficial"
)

// gccRule makes no finding. It leaves the vectorization rule the reasons that matter: GCC tries ever
// narrower vectors, and words only the last failure, which is often that the vector is too small.
var gccRule = rule{
	name: "GCC's attempts", needs: ofLoop,
	kinds: []kindName{
		gccVerdict, gccAttemptFailed, gccMayAlias, gccAliasCheck, gccInOrder, gccControlFlow, gccTripCount, gccExits, gccCall,
		gccDependence, gccRecurrence, gccVolatile,
	},
	run: func(s *study) []*draft {
		if language.HasVectorizerOff(s.producer()) && s.isPlainLoop() {
			s.items = slices.Insert(s.items, 0, s.itemOf(s.observed(builder.CodeVectorizerOff{}, s.hotspot.Frame.Location)))
		}
		if !s.hasItem(gccVerdict) || len(s.hotspot.Part(remark.RoleVector).Ranges) > 0 {
			return nil
		}
		s.keepFirstAttempt()
		if kind, at := s.readObstacle(); kind != nil {
			// GCC's own reasons are then vague, or follow from this one.
			s.dropItems(func(it *item) bool {
				return it.inFamily(vectorizeFamily) && !it.kind.Decides || it.is(gccInOrder) && s.isSearch()
			})
			s.items = slices.Insert(s.items, 0, s.itemOf(s.observed(kind, at)))
		} else if s.hasItem(gccInOrder) {
			s.dropItems(func(it *item) bool { return it.has("cost-model") }) // its remedy has the flag for that too
		}
		return nil
	},
}

// bansRule puts a ban on vectors, by a pragma or by optimizing for size, in the place of the cost model's opinion.
var bansRule = rule{name: "bans on vectors", needs: ofLoop, kinds: []kindName{noChecksForSize, notBeneficial}, run: func(s *study) []*draft {
	h := s.hotspot
	if h.Dialect().Language.IsC() && s.Sources.ForbidsVectors(h.Frame.Location, h.Dialect().Compiler) {
		s.dropItems(func(it *item) bool { return it.inFamily(vectorizeFamily) && !it.kind.Decides })
		s.items = slices.Insert(s.items, 0, s.itemOf(s.observed(builder.CodePragma{}, h.Frame.Location)))
	} else if s.hasItem(noChecksForSize) {
		s.dropItems(func(it *item) bool { return it.is(notBeneficial) })
	}
	return nil
}}

func (s *study) hasItem(names ...kindName) bool {
	return slices.ContainsFunc(s.items, func(it *item) bool { return !it.used && slices.ContainsFunc(names, it.is) })
}

func (s *study) dropItems(selected func(*item) bool) { s.hidden.Routine += len(s.take(selected)) }

// keepFirstAttempt drops what the later attempts said. The reason that GCC gives last is kept if the
// first attempt has none, unless it is about the vectors' size.
func (s *study) keepFirstAttempt() {
	end := slices.IndexFunc(s.items, func(it *item) bool { return it.is(gccAttemptFailed) })
	if end < 0 {
		return
	}
	first := s.items[:end]
	// A refused shuffle or operation is the reason only if the attempt got no further.
	last := -1
	for i, it := range first {
		if it.inFamily(vectorizeFamily) && it.isCause() {
			last = i
		}
	}
	s.dropItems(func(it *item) bool {
		at := slices.Index(first, it)
		switch {
		case !it.inFamily(vectorizeFamily) || it.kind.Decides:
			return false
		case at >= 0:
			return it.has("step") && at != last
		}
		return last >= 0 || it.has("step", "vector-size") || !it.record.Parent.IsZero()
	})
}

// readObstacle returns what the loop's instructions show to keep it scalar, where GCC's reason is
// missing or covers several causes.
func (s *study) readObstacle() (recordBuilder, remark.Location) {
	if s.hasItem(gccDependence, gccVolatile) || s.hasItem(gccRecurrence) && !s.isSearch() {
		return nil, remark.Location{}
	}
	loop, flow := s.hotspot.MainLoop(), s.waits.Flow
	first := func(selected selection) *code.Instruction { return firstIn(loop, selected) }
	accesses := func(class code.Class, motions ...bound.Motion) selection {
		return func(in *code.Instruction) bool {
			return in.Class.Has(class) && !in.Class.Has(code.Stack) && !in.IsCall() && slices.Contains(motions, flow.Address[in])
		}
	}
	text := func(in *code.Instruction) string { return s.Sources.Access(s.lineOf(in)) }
	isStore := accesses(code.Store, bound.Invariant, bound.Even, bound.Irregular)
	isErrno := func(in *code.Instruction) bool { return routine.OnlySetsErrno(in.Callee) }

	if call := first(func(in *code.Instruction) bool { return in.IsCall() && !isErrno(in) }); call != nil {
		if s.hasItem(gccCall) {
			return nil, remark.Location{}
		}
		return builder.CodeCall{Callee: quoted(call.Callee)}, s.lineOf(call)
	}
	if call := first(isErrno); call != nil {
		return builder.CodeErrno{Callee: *quoted(call.Callee)}, s.lineOf(call)
	}
	if exit := s.dataExit(); exit != nil {
		return builder.CodeEarlyExit{Condition: quoted(s.Sources.Expression(s.lineOf(exit)))}, s.lineOf(exit)
	}
	for _, job := range []routine.Job{routine.FailAssertion, routine.FailBounds, routine.Exit} {
		if guards := s.guards(loop.Ranges, job); len(guards) > 0 {
			return builder.CodeFailingExit{Callee: *quoted(s.failureOf(guards[0], job))}, s.lineOf(guards[0])
		}
	}
	// From version 16 on, GCC takes a loop that it cannot count, and then fails for another reason.
	store, isReload := first(isStore), accesses(code.Load, bound.Invariant)
	if store != nil && (s.hasItem(gccTripCount) && first(isReload) != nil || endsBy(loop, isReload)) {
		return builder.CodeReloadedBound{Store: quoted(text(store))}, s.lineOf(store)
	}
	if s.hasItem(gccControlFlow) {
		if in := conditional(loop, isStore); in != nil {
			return builder.CodeConditionalStore{Store: quoted(text(in))}, s.lineOf(in)
		}
		if in := conditional(loop, isClass(code.Float)); in != nil && !s.hasFlags([]string{"-fno-trapping-math"}) && !s.hasFlags([]string{"-ffast-math"}) {
			return builder.CodeTrappingMath{}, s.lineOf(in)
		}
		if in := conditional(loop, accesses(code.Load, bound.Even, bound.Irregular)); in != nil {
			return builder.CodeConditionalLoad{Load: quoted(text(in))}, s.lineOf(in)
		}
	}
	if in := first(isClass(code.IntegerDivide)); in != nil {
		return builder.CodeDivision{}, s.lineOf(in)
	}
	if in := first(accesses(code.Store, bound.Irregular)); in != nil && !s.hasItem(gccControlFlow, gccTripCount) {
		return builder.CodeScatter{Store: quoted(text(in))}, s.lineOf(in)
	}
	hasCause := slices.ContainsFunc(s.items, func(it *item) bool {
		return !it.used && it.inFamily(vectorizeFamily) && it.isCause() && !it.is(gccAliasCheck)
	})
	if hasCause || store == nil {
		return nil, remark.Location{}
	}
	if in := first(accesses(code.Load, bound.Irregular)); in != nil {
		return builder.CodeGather{Load: quoted(text(in))}, s.lineOf(in)
	}
	if s.hasItem(gccMayAlias, gccAliasCheck) && s.hasCheapModel() {
		return builder.CodeOverlap{Store: quoted(text(store))}, s.lineOf(store)
	}
	return nil, remark.Location{}
}

// isPlainLoop reports whether a scalar loop is one block that stores along an array, and shows no obstacle to vectors.
func (s *study) isPlainLoop() bool {
	loop, motions := s.hotspot.MainLoop(), s.waits.Flow.Address
	storesAlong := func(in *code.Instruction) bool { return in.Class.Has(code.Store) && motions[in] == bound.Even }
	isUnfit := func(in *code.Instruction) bool {
		return in.Class&(code.Vector|code.Atomic) != 0 || motions[in] == bound.Irregular
	}
	if len(loop.Blocks) > 1 || firstIn(loop, storesAlong) == nil || firstIn(loop, isUnfit) != nil {
		return false
	}
	obstacle, _ := s.readObstacle()
	return obstacle == nil
}

// firstIn returns the first selected instruction that is a loop's own, or nil.
func firstIn(loop *code.Loop, selected selection) *code.Instruction {
	for in := range loop.OwnInstructions() {
		if selected(in) {
			return in
		}
	}
	return nil
}

func (s *study) isSearch() bool { return s.dataExit() != nil }

// dataExit returns the first branch that leaves the loop on a test of what it reads, or nil.
func (s *study) dataExit() *code.Instruction {
	if exits := s.waits.Flow.Exits; len(exits) > 0 {
		return exits[0]
	}
	return nil
}

// endsBy reports whether a test that leaves a loop takes a value from a selected instruction of its block.
func endsBy(loop *code.Loop, selected selection) bool {
	for _, block := range loop.Blocks {
		if block.Loop != loop || !slices.ContainsFunc(block.Successors, func(next *code.Block) bool { return !loop.Encloses(next.Loop) }) {
			continue
		}
		needed := block.Last().Effects().Reads
		for i := range slices.Backward(block.Instructions) {
			in := &block.Instructions[i]
			if effects := in.Effects(); effects.Writes.Meets(needed) {
				if selected(in) {
					return true
				}
				needed = needed.Without(effects.Writes).Union(effects.Reads)
			}
		}
	}
	return false
}

// conditional returns a selected instruction if some passes through a loop run more of those than
// others. Counting sees through a statement that the compiler has copied into both sides of a branch.
func conditional(loop *code.Loop, selected selection) *code.Instruction {
	type span struct {
		least, most int
		// extra is in the pass with most, after that parts from the one with least.
		first, extra *code.Instruction
	}
	spans := map[*code.Block]*span{}
	var from func(*code.Block) *span
	from = func(block *code.Block) *span {
		if spans[block] != nil {
			return spans[block]
		}
		own, seen := &span{}, false
		spans[block] = own
		for _, next := range block.Successors {
			rest := &span{}
			if next.Loop != loop {
				continue
			} else if next != loop.Header {
				rest = from(next)
			}
			least := rest.least
			if seen {
				least = min(least, own.least)
			}
			if !seen || rest.most > own.most {
				*own = *rest
			}
			own.least, seen = least, true
		}
		if own.extra == nil && own.least < own.most {
			own.extra = own.first
		}
		for i := range slices.Backward(block.Instructions) {
			if in := &block.Instructions[i]; selected(in) {
				own.least, own.most, own.first = own.least+1, own.most+1, in
			}
		}
		return own
	}
	return from(loop.Header).extra
}

// producer returns the compiler's account of how the hotspot's unit was compiled. GCC lists its flags there.
func (s *study) producer() string {
	if s.hotspot == nil {
		return ""
	}
	if unit := s.hotspot.Program.Binary.UnitAt(s.hotspot.Ranges[0].Start()); unit != nil {
		return unit.Producer
	}
	return ""
}

func (s *study) hasFlags(flags []string) bool { return language.HasFlags(s.producer(), flags) }

func (s *study) hasCheapModel() bool { return language.HasCheapVectorModel(s.producer()) }
