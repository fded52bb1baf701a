package rules

import (
	"fmt"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/remark"
)

// An Advisor makes findings. It is safe for concurrent use.
type Advisor struct {
	Catalog *catalog.Catalog
	Sources *source.Finder
}

// Advice is what the rules conclude of a hotspot.
type Advice struct {
	// Findings are in the order of rank.
	Findings []result.Finding
	Hidden   result.Hidden
	Bound    result.Bound
	// Footprint is that of the access that waits longest for memory, or 0.
	Footprint uint64
}

// Advise runs the rules on a hotspot.
func (a *Advisor) Advise(h *join.Hotspot) (Advice, error) {
	ties, err := h.Ties()
	if err != nil {
		return Advice{}, err
	}
	s := &study{Advisor: a, hotspot: h, ties: ties, waits: bound.Of(h), explained: map[remark.Address]bool{}}
	s.gather()
	var drafts []*draft
	for _, r := range allRules {
		if s.facts()&r.needs != r.needs {
			continue
		}
		if drafts = append(drafts, r.run(s)...); s.err != nil {
			return Advice{}, fmt.Errorf("looking for %s: %w", r.name, s.err)
		}
	}
	return s.conclude(drafts), nil
}

// AdviseRecords returns the findings of one function's records, in the compiler's order, where
// there is no code to look at.
func (a *Advisor) AdviseRecords(records []*remark.Record) Advice {
	s := &study{Advisor: a, waits: &bound.Waits{Throughput: bound.Wait{Share: 1}}}
	var all []*item
	var drafts []*draft
	for _, record := range records {
		if !record.SupersededBy.IsZero() {
			s.hidden.Superseded++
			continue
		}
		it := s.itemOf(record)
		all = append(all, it)
		// A compiler gives the reasons for a loop's verdict just before it, so order alone joins them.
		if it.inFamily(vectorizeFamily) {
			if s.items = append(s.items, it); it.kind.Decides {
				drafts, s.items = append(drafts, s.notVectorized()...), nil
			}
		}
	}
	s.items = all
	return s.conclude(append(drafts, leftoversRule.run(s)...))
}

func (s *study) conclude(drafts []*draft) Advice {
	drafts = rank(drafts)
	advice := Advice{Findings: make([]result.Finding, len(drafts)), Hidden: s.hidden, Bound: s.waits.Bound()}
	if culprits := s.waits.Memory.Culprits; len(culprits) > 0 && s.habit(culprits[0].In).Access != nil {
		advice.Footprint = s.habit(culprits[0].In).Access.Footprint
	}
	for i, d := range drafts {
		advice.Findings[i] = s.word(d)
	}
	return advice
}
