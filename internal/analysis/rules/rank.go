package rules

import (
	"cmp"
	"slices"
)

// A weight turns what a finding would save into its rank: floor + credence × saves.
type weight struct {
	floor, credence float64
	// minor marks a symptom or a success.
	minor bool
}

var (
	// Without the optimizer, or under a sanitizer, every other finding is a consequence.
	overriding = weight{floor: 2}
	// A cost whose instructions have the samples, and whose cause is known, goes before any guess.
	provenCost = weight{floor: 1, credence: 1}
	// The time at stake is all that would be saved.
	direct = weight{credence: 1}
	// Much of a division's time shows on the instructions that wait for it.
	understated = weight{credence: 5}
	// An assertion also keeps its function from being inlined, and its loop from being vectorized.
	obstructing = weight{credence: 1.5}
	// Inlining saves the call and what it hides from the optimizer, but not the callee's work.
	inliningHere, inliningThere, inliningAnywhere = weight{credence: 0.8}, weight{credence: 0.7}, weight{credence: 0.5}
	// A library's time can be saved only by calling it less.
	outOfReach = weight{credence: 0.6}
	// Another finding may claim the same time, or the evidence is only a count of instructions.
	partial = weight{credence: 0.4}
	// A record that no rule knows is ranked by the catalog's weight alone.
	otherCause, otherVerdict = weight{floor: notable, credence: 0.1}, weight{floor: 0.1, credence: 0.05}
	// What is true, but what no one could act on here, follows all that one could.
	remote   = weight{floor: 0.04}
	aSuccess = weight{floor: 0.06, minor: true}
	aSymptom = weight{credence: 0.05, minor: true}
)

func (d *draft) score() float64 { return d.weight.floor + d.weight.credence*d.saves }

// rank puts first the finding that is most worth acting on.
func rank(drafts []*draft) {
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(b.score(), a.score()) })
}
