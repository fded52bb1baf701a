package rules

import "github.com/whyopt/whyopt/catalog"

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
		switch {
		case it.isCause():
			if d.weight = otherCause; s.hotspot != nil && it.isLoop() && 0.9*s.unexplained() > d.score() {
				d.weight, d.saves = direct, 0.9*s.unexplained()
			}
		case it.weight() == catalog.WeightVerdict:
			d.weight = otherVerdict
		case it.isLoop():
			d.saves = notable // it covers the whole loop, whatever part of the time it explains
		}
		drafts = append(drafts, d)
	}
	return drafts
}}
