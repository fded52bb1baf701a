package rules

import (
	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
)

// unknownCause is the part of the work that a cause is taken to be, where its instructions do not tell.
const unknownCause = 0.2

// leftoversRule folds the records that no other rule has taken by their kind. It is how a user's own
// kinds become findings.
var leftoversRule = rule{name: "other remarks", run: func(s *study) (drafts []*draft) {
	for _, it := range s.items {
		if it.used {
			continue
		}
		if it.weight() == catalog.WeightInfo && it.record.Template == "" || it.has("noise") {
			s.hidden.Routine++
			continue
		}
		d := s.fold(s.take(func(other *item) bool { return other.kind == it.kind && other.record.Kind() == it.record.Kind() }), aSymptom)
		// Such a record says that work is left, not how much. One about a loop covers all of it, whatever it explains.
		d.saves = min(s.share(func(in *code.Instruction) bool { return anyCovers(d.items, in) && !s.explained[in.Address] }), s.busy())
		if it.isLoop() {
			d.saves = unknownCause * s.busy()
		}
		switch {
		case it.inFamily(vectorizeFamily) && s.hotspot != nil && len(s.hotspot.Loops) == 0:
			// It is about a loop around this code, which has other loops or handlers in it.
		case it.isCause() && it.isLoop():
			d.weight, d.saves = measured, s.busy()
		case it.isCause():
			d.weight, d.saves = direct, max(d.saves, unknownCause*s.busy())
		case it.weight() == catalog.WeightVerdict:
			d.weight, d.saves = partial, max(d.saves, unknownCause*s.busy())
		}
		drafts = append(drafts, d)
	}
	return drafts
}}
