package verdict

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/remark"
)

// Standing is what the compiler finally said of a place.
type Standing struct {
	// Total counts the records. Facts words the weightiest of them, and leaves out repeats.
	Total int
	Facts []Fact
}

// Standing returns the selected records that still hold, as at most limit facts.
func (r *Reader) Standing(selects func(*remark.Record) bool, limit int) (Standing, error) {
	var s Standing
	var byRank [5][]Fact
	for record, err := range r.session.Records() {
		if err != nil {
			return s, err
		}
		if !selects(record) || !locate.StandsAnywhere(record) {
			continue
		}
		s.Total++
		kind := r.kinds.KindOf(record)
		if facts := &byRank[rankOf(kind, record)]; len(*facts) < limit {
			if fact := r.fact(kind, record); !slices.Contains(*facts, fact) {
				*facts = append(*facts, fact)
			}
		}
	}
	s.Facts = slices.Concat(byRank[:]...)
	s.Facts = s.Facts[:min(len(s.Facts), limit)]
	return s, nil
}

// rankOf puts causes first, then verdicts either way, symptoms, information and noise.
func rankOf(kind *catalog.Kind, record *remark.Record) int {
	switch kind = cmp.Or(kind, &catalog.Kind{Weight: catalog.WeightSymptom}); {
	case has(kind, "noise"):
		return 4
	case record.Outcome == remark.Passed && (decides(kind, Vectorize) || decides(kind, Inline)):
		return 1
	}
	return catalog.WeightCause.Rank() - kind.Weight.Rank()
}
