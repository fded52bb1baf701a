//go:build llvm

package cause

import (
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

const (
	// shortLoopTrips is the count below which the vectorizer accepts no overhead.
	shortLoopTrips = 16
	// cacheLineBytes is the least stride for which the order of two loops matters.
	cacheLineBytes = 64
)

func abs(n int64) int64 { return max(n, -n) }

func (a *access) isStrided() bool { return a.Affine && (!a.StepKnown || abs(a.Step) > a.size) }

func (a *access) stride() *int64 {
	if a.StepKnown {
		return &a.Step
	}
	return nil
}

// columnWalk reports a nest of loops whose accesses would mostly be better in the other order.
func (l *loop) columnWalk() {
	var columns []*access
	rows := 0
	for _, a := range l.accesses {
		outerIsDense := a.OuterStepKnown && abs(a.OuterStep) <= a.size
		switch {
		case a.isStrided() && outerIsDense && a.OuterStep != 0 && (!a.StepKnown || abs(a.Step) >= cacheLineBytes):
			columns = append(columns, a)
		case a.Affine && !a.isStrided() && !outerIsDense:
			rows++
		}
	}
	// A position or a running value that depends on the order of the iterations rules the other out.
	if len(columns) > rows && l.blamed.first(l.isVariable) == nil {
		q := l.quote(columns[0].instruction)
		l.add(illegal|unprofitable|vectorized, q.place, builder.ColumnWalk{Access: q.value(), Stride: columns[0].stride()})
		for _, a := range columns {
			l.blamed[a.instruction] = true
		}
	}
}

// costlyOperations reports what makes the vector form of a legal loop cost more than the scalar one.
func (l *loop) costlyOperations() {
	if trips := l.MaxTrips(); 0 < trips && trips < shortLoopTrips {
		l.add(tooShort, l.placeOf(), builder.FewIterations{Trips: trips})
	}
	l.conditionalAccesses()
	for _, a := range l.accesses {
		if !a.Invariant && !a.Affine {
			l.indirectAccess(a)
		}
	}
	for _, a := range l.accesses {
		if a.isStrided() && !l.blamed[a.instruction] {
			q := l.quote(a.instruction)
			l.add(unprofitable, q.place, builder.StridedAccess{Access: q.value(), Stride: a.stride()})
		}
	}
	// One slow operation seldom outweighs the rest, so it is named only where nothing else is.
	isLastResort := !l.has(unprofitable)
	for _, in := range l.instructions {
		isDivision := is(llvm.OpUDiv, llvm.OpSDiv, llvm.OpURem, llvm.OpSRem)(in)
		switch name := operationNames[in.op]; {
		case isDivision && !in.operands[1].IsConstant():
			q := l.placeOf(in).operation()
			l.add(unprofitable, q.place, builder.Division{Operation: q.value()})
		case isLastResort && name != "" && wideType(in.Type()) == "" && !l.follows(in.Value, true) && l.analyses.VectorIsSlower(in.Value):
			q := l.placeOf(in).operation()
			l.add(unprofitable, q.place, builder.CostlyOperation{Operation: q.value(), Instruction: fmt.Sprintf("%s of %s", name, in.operands[0].Type())})
		}
	}
}

var operationNames = map[llvm.Opcode]string{
	llvm.OpMul: "a multiplication", llvm.OpShl: "a shift", llvm.OpLShr: "a shift", llvm.OpAShr: "a shift",
	llvm.OpUDiv: "a division", llvm.OpSDiv: "a division", llvm.OpURem: "a division", llvm.OpSRem: "a division",
	llvm.OpFPToSI: "a conversion", llvm.OpFPToUI: "a conversion", llvm.OpSIToFP: "a conversion", llvm.OpUIToFP: "a conversion",
}

// conditionalAccesses reports, for each condition, one access under it that would need a mask.
func (l *loop) conditionalAccesses() {
	var reported []*instruction
	for _, op := range []llvm.Opcode{llvm.OpStore, llvm.OpLoad} {
		for _, a := range l.accesses {
			if a.op != op {
				continue
			}
			guard := l.guard(a.instruction)
			if guard == nil || guard.op == llvm.OpSwitch || slices.Contains(reported, guard) || !a.stores() && l.AlwaysLoadable(a.Value) {
				continue
			}
			if masked, _ := l.analyses.VectorSupport(a.Value); !masked {
				q := l.quote(a.instruction)
				l.add(unprofitable, q.place, builder.ConditionalAccess{Operation: a.operation(), Access: q.value(), Condition: l.condition(guard).value()})
				reported = append(reported, guard)
			}
		}
	}
}

func (l *loop) indirectAccess(a *access) {
	q := l.quote(a.instruction)
	if l.chosenAddress(unprofitable, a) {
		return
	}
	b := builder.IndirectAccess{Access: q.value(), Operation: "gather"}
	if a.stores() {
		b.Operation = "scatter"
	}
	if index := l.indexOf(a); index != nil {
		b.Index = l.quote(index).optional()
		if b.Index.Name == q.text { // a container's own pointer has no text but that of the element
			b.Index = nil
		}
	}
	if _, supported := l.analyses.VectorSupport(a.Value); !supported {
		b.Support = new("lacks")
	}
	l.add(unprofitable, q.place, b)
}

// chosenAddress reports an access whose address is one of several. LLVM makes those when it merges the
// accesses of two arms of a branch.
func (l *loop) chosenAddress(when verdict, a *access) bool {
	choice := l.slice(a.pointer).first(func(in *instruction) bool {
		return isChoice(in) && !l.isVariable(in) && in.Type().Kind() == llvm.TypePointer
	})
	if choice != nil {
		condition := l.condition(choice)
		l.add(when, condition.place, builder.ChosenAddress{Condition: condition.value(), Operation: a.operation()})
	}
	return choice != nil
}

// indexOf returns the load that an access takes its address from, or nil.
func (l *loop) indexOf(a *access) *instruction {
	return l.slice(a.pointer).first(func(in *instruction) bool { return in.op == llvm.OpLoad && !l.reread[in] })
}
