//go:build llvm

package argpromotion

import (
	"math"
	"slices"

	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// A component is a set of functions that all call each other, directly or not.
type component struct {
	functions []llvm.Function
	recursive bool
}

// bottomUp returns the strongly connected components of the graph of direct calls, each after those
// that it calls. This is Tarjan's algorithm.
func bottomUp(m llvm.Module) (components []component) {
	const finished = math.MaxInt
	var stack []llvm.Function
	depths := map[llvm.Function]int{}
	// visit returns the least depth in the stack that a function leads back to.
	var visit func(f llvm.Function) int
	visit = func(f llvm.Function) int {
		if depth, seen := depths[f]; seen {
			return depth
		}
		own, least := len(stack), finished
		depths[f], stack = own, append(stack, f)
		for _, callee := range calleesOf(f) {
			least = min(least, visit(callee))
		}
		if least < own {
			return least
		}
		components = append(components, component{slices.Clone(stack[own:]), least == own})
		for _, member := range stack[own:] {
			depths[member] = finished
		}
		stack = stack[:own]
		return finished
	}
	for f := range m.Functions() {
		visit(f)
	}
	return components
}

func calleesOf(f llvm.Function) (callees []llvm.Function) {
	for block := range f.Blocks() {
		for v := range block.Instructions() {
			if !v.Opcode().IsCall() {
				continue
			}
			if callee := v.Called().AsFunction(); !callee.IsNil() && callee.HasBody() {
				callees = append(callees, callee)
			}
		}
	}
	return callees
}
