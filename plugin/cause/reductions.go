//go:build llvm

package cause

import (
	"path"
	"regexp"
	"slices"

	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

const (
	// leastParts is the number of partial sums that hide an addition's latency. std::reduce has as many.
	leastParts = 4
	// maxMerges bounds the instructions through which a sum is followed after its loop.
	maxMerges = 256
)

// orderedReductions reports the reductions that lack only the licence to reassociate. Those that are
// the parts of one sum are the remedy, and not the fault.
func (l *loop) orderedReductions(chains []chain) {
	done := set{}
	for _, c := range chains {
		if done[c.variable] {
			continue
		}
		parts := l.partsWith(c, chains)
		q := l.update(c)
		if len(parts) < leastParts && !isStdReduce(c) {
			l.add(illegal, q.place, builder.Reduction{Operation: reductionName(c), Update: q.value()})
			continue
		}
		for _, part := range parts {
			done[part.variable] = true
			if other := l.update(part); other.span.Start < q.span.Start {
				q = other
			}
		}
		l.add(illegal, q.place, builder.PartialSums{Update: q.value(), Count: uint32(max(len(parts), leastParts))})
	}
}

// partsWith returns the reductions that take other elements of the same arrays as c, and are added
// to it after the loop. It is among them.
func (l *loop) partsWith(c chain, chains []chain) []chain {
	parts := []chain{c}
	if len(chains) < leastParts {
		return parts
	}
	loads, shapes := l.terms(c)
	merges := l.merges(c)
	for _, other := range chains {
		if own, alike := l.terms(other); !slices.Equal(own, loads) && slices.Equal(alike, shapes) &&
			slices.ContainsFunc(l.merges(other), func(v llvm.Value) bool { return slices.Contains(merges, v) }) {
			parts = append(parts, other)
		}
	}
	return parts
}

var subscripts = regexp.MustCompile(`^\*|\[.*\]`)

// terms returns the loads that a reduction takes in, and their texts without subscripts, sorted.
func (l *loop) terms(c chain) (loads []*access, shapes []string) {
	_, next := l.ends(c.variable)
	inputs := l.slice(next)
	for _, a := range l.accesses {
		if inputs[a.instruction] {
			loads, shapes = append(loads, a), append(shapes, subscripts.ReplaceAllString(l.quote(a.instruction).text, ""))
		}
	}
	slices.Sort(shapes)
	return loads, shapes
}

// merges returns the sums and phis outside the loop that a reduction's result flows into.
func (l *loop) merges(c chain) []llvm.Value {
	_, next := l.ends(c.variable)
	found := []llvm.Value{next}
	for i := 0; i < len(found) && len(found) < maxMerges; i++ {
		for user := range found[i].Users() {
			op := user.Opcode()
			merges := op == llvm.OpPhi || op == llvm.OpFAdd || op == llvm.OpFPExt || op == llvm.OpCall && hasPrefix(calleeName(user), "llvm.fmuladd")
			if merges && l.byValue[user] == nil && !slices.Contains(found, user) {
				found = append(found, user)
			}
		}
	}
	return found
}

// isStdReduce knows the unrolled loops of std::reduce and std::transform_reduce, which libstdc++ keeps
// in <numeric> itself. Each iteration adds up a block before it adds that to the total.
func isStdReduce(c chain) bool {
	if len(c.ordered) != 1 || !slices.ContainsFunc(c.ordered[0].operands, func(v llvm.Value) bool { return v.Opcode() == llvm.OpFAdd }) {
		return false
	}
	for at := c.ordered[0].Location(); !at.Node().IsNil(); at = at.InlinedAt().Location() {
		if file := at.Place().File; isStandardLibrary(file) && path.Base(file) == "numeric" {
			return true
		}
	}
	return false
}
