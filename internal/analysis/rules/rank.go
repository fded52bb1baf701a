package rules

import (
	"cmp"
	"slices"
)

// A weight turns what a finding could save into what to expect of it: floor + credence × saves.
type weight struct {
	floor, credence float64
	// minor marks a symptom or a success.
	minor bool
}

var (
	// Without the optimizer, or under a sanitizer, every other finding is a consequence.
	overriding = weight{floor: 2}
	// A copy, an allocation or an assertion can go altogether, and takes with it what it obstructs.
	removable = weight{credence: 1.5}
	// The cause is known, and so is a remedy.
	direct = weight{credence: 1}
	// The wait is measured, but the remedy is a change of design, which seldom removes all of it.
	measured = weight{credence: 0.9}
	// A chain is known by a model alone, and most loops have one that their work hides in part.
	modelled = weight{credence: 0.7}
	// Another finding may claim the same time, or the evidence is only a count of instructions.
	partial = weight{credence: 0.5}
	// The samples point here, but nothing says why they should.
	suspected = weight{credence: 0.3}
	// That the processor is busy is true of much code, and leads only where nothing better is known.
	lastResort = weight{credence: 0.19}
	// What is true, but what no one could act on here.
	remote = weight{credence: 0.06}
	// A success says all of a loop that is busy, and nothing of one that waits.
	aSuccess = weight{credence: 0.2, minor: true}
	aSymptom = weight{credence: 0.03, minor: true}
)

const (
	// slight is the score below which a finding is not worth a line of a short report.
	slight = 0.05
	// A finding that explains a wait takes the place of the one that measures it, from this part of its score.
	nearly = 0.6
)

func (d *draft) score() float64 { return d.weight.floor + d.weight.credence*d.saves }

// rank puts first the finding that is most worth acting on.
func rank(drafts []*draft) []*draft {
	byScore := func(a, b *draft) int { return cmp.Compare(b.score(), a.score()) }
	slices.SortStableFunc(drafts, byScore)
	var kept []*draft
	for _, d := range drafts {
		at := slices.IndexFunc(drafts, func(cause *draft) bool {
			return d.measures != nil && slices.Contains(cause.explains, d.measures) && cause.score() >= nearly*d.score()
		})
		if at < 0 {
			kept = append(kept, d)
			continue
		}
		cause := drafts[at]
		cause.weight.floor += max(d.score()-cause.score(), 0)
		cause.evidence, cause.refuted = d.evidence, append(cause.refuted, d.refuted...)
		cause.asides = slices.Insert(cause.asides, 0, aside{d.lead, asMeasure})
	}
	slices.SortStableFunc(kept, byScore)
	// That the processor is busy adds nothing to a strong finding, or to a success.
	return slices.DeleteFunc(slices.Clone(kept), func(d *draft) bool {
		return d.weight == lastResort && (kept[0].score() > 2*d.score() || kept[0].weight == aSuccess)
	})
}
