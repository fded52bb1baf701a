// Package rules folds a hotspot's records and instructions into findings: one cause each, the
// most likely first.
package rules

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/remark"
)

// notable is the least part of a hotspot's time for which a cost is worth a finding of its own.
const notable = 0.15

// An Advisor makes findings. It is safe for concurrent use.
type Advisor struct {
	Catalog *catalog.Catalog
	Sources *source.Finder
}

// An item is a record that holds for the code that runs.
type item struct {
	record *remark.Record
	// kind is nil for a record that is undeclared.
	kind *catalog.Kind
	// ties are the record's hot copies. There are none without a binary.
	ties []join.Tie
	// used is set once a finding has the record.
	used bool
}

func (it *item) weight() catalog.Weight {
	switch {
	case it.kind != nil:
		return it.kind.Weight
	case it.record.Outcome == remark.Missed || it.record.Outcome == remark.Failed:
		return catalog.WeightSymptom
	}
	return catalog.WeightInfo
}

func (it *item) has(tag string) bool { return it.kind != nil && slices.Contains(it.kind.Tags, tag) }

func (it *item) inFamily(family string) bool { return it.kind != nil && it.kind.Family == family }

func (it *item) isLoop() bool { return it.kind != nil && it.kind.Anchor == catalog.AnchorLoop }

func (it *item) covers(in *code.Instruction) bool {
	return slices.ContainsFunc(it.ties, func(tie join.Tie) bool { return code.Contains(tie.Copy.Ranges, in.Address) })
}

// A candidate is a finding with the part of its hotspot's time that it is thought to explain.
type candidate struct {
	result.Finding
	impact float64
}

// A study is the work on one hotspot, or on records alone, when hotspot is nil.
type study struct {
	*Advisor
	hotspot    *join.Hotspot
	items      []*item
	ties       []join.Tie
	candidates []candidate
	// explained holds the instructions whose cost a finding has named.
	explained map[remark.Address]bool
	// burdened is set once a cost is found that takes a notable part of the time.
	burdened bool
	hidden   result.Hidden
}

// Advise returns a hotspot's findings, the most likely cause first.
func (a *Advisor) Advise(h *join.Hotspot) ([]result.Finding, result.Hidden, error) {
	ties, err := h.Ties()
	if err != nil {
		return nil, result.Hidden{}, err
	}
	s := &study{Advisor: a, hotspot: h, ties: ties, explained: map[remark.Address]bool{}}
	s.gather()
	s.buildFlags()
	if err := s.copiedBy(); err != nil {
		return nil, result.Hidden{}, err
	}
	if err := s.destroysCopy(); err != nil {
		return nil, result.Hidden{}, err
	}
	s.costs()
	s.instructions()
	s.vectorization()
	s.calls()
	s.neverInlined()
	if err := s.callers(); err != nil {
		return nil, result.Hidden{}, err
	}
	findings := s.finish()
	if h.Origin != h.Frame { // the standard library's loops are not the user's to edit
		for i := range findings {
			findings[i].Suggestions = slices.DeleteFunc(findings[i].Suggestions, editsLibraryLoop)
		}
	}
	return findings, s.hidden, nil
}

// AdviseRecords returns the findings of one function's records, in the compiler's order, where
// there is no code to look at.
func (a *Advisor) AdviseRecords(records []*remark.Record) ([]result.Finding, result.Hidden) {
	s := &study{Advisor: a}
	var all []*item
	for _, record := range records {
		if !record.SupersededBy.IsZero() {
			s.hidden.Superseded++
			continue
		}
		it := &item{record: record, kind: a.Catalog.KindOf(record)}
		all = append(all, it)
		// A compiler gives the reasons for a loop's verdict just before it, so order alone joins them.
		if it.inFamily(vectorizeFamily) {
			if s.items = append(s.items, it); it.kind.Decides {
				s.notVectorized()
				s.items = nil
			}
		}
	}
	s.items = all
	findings := s.finish()
	return findings, s.hidden
}

func (s *study) measured() bool { return s.hotspot != nil && s.hotspot.Program.Heat != nil }

// gather keeps the records that stand on a copy that runs, and counts the others.
func (s *study) gather() {
	for rest := s.ties; len(rest) > 0; {
		it := &item{record: rest[0].Record, kind: rest[0].Kind}
		var cold []remark.Role
		for ; len(rest) > 0 && rest[0].Record == it.record; rest = rest[1:] {
			switch tie := rest[0]; {
			case !tie.Copy.SupersededBy.IsZero() || !it.record.SupersededBy.IsZero():
			case s.isHot(tie):
				it.ties = append(it.ties, tie)
			default:
				cold = append(cold, tie.Role)
			}
		}
		switch {
		case len(it.ties) > 0:
			s.items = append(s.items, it)
		case len(cold) == 0:
			s.hidden.Superseded++
		default:
			s.hidden.Cold++
			for _, role := range cold {
				if role != "" && !slices.Contains(s.hidden.ColdRoles, role) {
					s.hidden.ColdRoles = append(s.hidden.ColdRoles, role)
				}
			}
		}
	}
}

// isHot reports whether a copy runs enough to matter. Without a profile, a loop's main copy is
// taken to be the one that runs.
func (s *study) isHot(tie join.Tie) bool {
	if !s.measured() {
		return tie.Role != remark.RoleRemainder && tie.Role != remark.RoleFallback
	}
	least := 0.1
	if len(s.hotspot.Loops) == 0 {
		least = 0.01 // straight-line code spreads its samples over many blocks
	}
	return float64(tie.Samples) >= least*float64(s.hotspot.Total())
}

// share returns the part of the hotspot's time that the selected instructions answer for.
func (s *study) share(selected func(*code.Instruction) bool) float64 {
	if !s.measured() {
		return 0
	}
	return float64(s.hotspot.Cost(selected)) / float64(s.hotspot.Total())
}

// explain marks the selected instructions as accounted for.
func (s *study) explain(selected func(*code.Instruction) bool) {
	for in := range s.hotspot.Instructions(s.hotspot.Ranges) {
		if selected(in) {
			s.explained[in.Address] = true
		}
	}
}

// unexplained returns the part of the time for which no finding has been made so far.
func (s *study) unexplained() float64 {
	return 1 - s.share(func(in *code.Instruction) bool { return s.explained[in.Address] })
}

// take returns the unused items that are selected, and marks them used.
func (s *study) take(selected func(*item) bool) (items []*item) {
	for _, it := range s.items {
		if !it.used && selected(it) {
			it.used = true
			items = append(items, it)
		}
	}
	return items
}

// finish folds the records that no rule has taken by their kind, and ranks all findings.
func (s *study) finish() []result.Finding {
	for _, it := range s.items {
		if it.used {
			continue
		}
		if it.weight() == catalog.WeightInfo && it.record.Template == "" || it.has("noise") {
			s.hidden.Routine++
			continue
		}
		alike := s.take(func(other *item) bool { return other.kind == it.kind && other.record.Kind() == it.record.Kind() })
		c := s.fold(alike)
		switch it.weight() {
		case catalog.WeightCause:
			c.impact = notable + 0.1*c.impact
			if s.hotspot != nil && it.isLoop() {
				c.impact = max(c.impact, 0.9*s.unexplained())
			}
		case catalog.WeightVerdict:
			c.impact = 0.1 + 0.05*c.impact
		default:
			if it.isLoop() {
				c.impact = notable // it covers the whole loop, whatever part of the time it explains
			}
			c.impact, c.Minor = 0.05*c.impact, true
		}
		s.candidates = append(s.candidates, c)
	}
	slices.SortStableFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(b.impact, a.impact) })
	findings := make([]result.Finding, len(s.candidates))
	for i, c := range s.candidates {
		findings[i] = c.Finding
	}
	return findings
}

// fold makes one finding of records of one kind, led by the costliest. Its impact is their share.
func (s *study) fold(items []*item) candidate {
	shares := make(map[*item]float64, len(items))
	for _, it := range items {
		shares[it] = s.share(it.covers)
	}
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(shares[b], shares[a]) })
	finding := s.describe(items[0].record)
	places := map[remark.Location]bool{}
	for _, it := range items {
		places[it.record.Location] = true
		absorbInto(&finding, it)
	}
	finding.Repeats = len(places) - 1
	return candidate{finding, s.share(func(in *code.Instruction) bool { return anyCovers(items, in) })}
}

func anyCovers(items []*item, in *code.Instruction) bool {
	return slices.ContainsFunc(items, func(it *item) bool { return it.covers(in) })
}
