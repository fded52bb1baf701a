//go:build llvm

package cause

import (
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
)

// memoryFacts is what the vectorizer's analysis says of the loads and stores.
type memoryFacts struct {
	analysis.Accesses
	// asked is false for a loop that the analysis would give up on at once.
	asked bool
}

func (l *loop) factsOfMemory(uncounted bool) memoryFacts {
	if l.opaque || uncounted {
		return memoryFacts{}
	}
	return memoryFacts{l.Accesses(), true}
}

// runtimeChecks names the accesses that a vector loop must compare before it starts.
func (l *loop) runtimeChecks(memory memoryFacts) {
	for i, pair := range memory.Pairs {
		store, other := l.accessOf(pair[0]), l.accessOf(pair[1])
		if store == nil || other == nil {
			continue
		}
		if !store.stores() {
			store, other = other, store
		}
		q, against, pointer := l.quote(store.instruction), l.quote(other.instruction).value(), l.restrictable(store.Value, other.Value)
		if store.Base == other.Base {
			pointer = nil
		}
		l.add(vectorized, q.place, builder.RuntimeChecks{Checks: memory.Checks, Store: q.value(), Other: against, Pointer: pointer})
		if i == 0 {
			l.add(checksTooCostly, q.place, builder.TooManyChecks{Checks: memory.Checks, Store: q.value(), Other: against, Pointer: pointer})
		}
	}
}

// irregularAccesses reports the accesses that may overlap a store at addresses which cannot be known
// before the loop.
func (l *loop) irregularAccesses(memory memoryFacts) {
	if memory.Safe || l.opaque {
		return
	}
	for _, a := range l.accesses {
		if a.Invariant || a.Affine || l.isExplained(a.pointer) || l.blamed[a.instruction] {
			continue
		}
		var other *access
		for _, b := range l.accesses {
			better := other == nil || b.Base == a.Base && other.Base != a.Base
			if better && b != a && (a.stores() || b.stores()) && !l.blamed[b.instruction] && l.analyses.MayOverlap(a.Value, b.Value) {
				other = b
			}
		}
		if other == nil {
			continue
		}
		l.blamed[a.instruction] = true
		q := l.quote(a.instruction)
		if l.chosenAddress(illegal, a) {
			continue
		}
		if a.Base != other.Base {
			l.add(illegal, q.place, builder.UnknownBounds{Access: q.value(), Other: l.quote(other.instruction).value(), Pointer: l.restrictable(other.Value, a.Value)})
			continue
		}
		store, second := a, other
		if !a.stores() {
			store, second = other, a
		}
		if !other.Affine {
			l.blamed[other.instruction] = true
		}
		b := builder.IndirectDependence{Store: l.quote(store.instruction).value(), Other: l.quote(second.instruction).value()}
		if index := l.indexOf(a); index != nil {
			b.Index = l.quote(index).optional()
			l.add(illegal, q.place, b)
		} else {
			l.add(illegal, q.place, builder.CrossingAccesses{Store: b.Store, Other: b.Other, Why: "the index is no linear function of the counter"})
		}
	}
}
