package rules

import "github.com/whyopt/whyopt/catalog"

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
		if d.saves = min(d.saves, s.busy()); it.isLoop() {
			d.saves = s.busy()
		}
		switch {
		case it.isCause() && it.isLoop():
			d.weight = measured
		case it.isCause():
			d.weight, d.saves = direct, max(d.saves, unknownCause*s.busy())
		case it.weight() == catalog.WeightVerdict:
			d.weight, d.saves = partial, max(d.saves, unknownCause*s.busy())
		}
		drafts = append(drafts, d)
	}
	return drafts
}}
