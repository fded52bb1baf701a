package rules

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// A draft is a finding before it is worded.
type draft struct {
	// lead gives the kind, the arguments and the place.
	lead *remark.Record
	// outcome replaces the lead's, if it is set.
	outcome remark.Outcome
	// bare leaves out the verdict with which the lead's headline starts.
	bare bool
	// phrases are put around the lead's headline, in turn.
	phrases []phrase
	// asides follow the lead's own notes, unless terse leaves those out.
	asides []aside
	terse  bool
	// items are the records that the finding stands for, and repeats their places besides the lead's.
	items   []*item
	repeats int
	// refuted are the premises of remedies that the rule has seen to be false.
	refuted []premise.Name

	// saves is the most of the hotspot's time that mending it could save, and weight how far to count on that.
	saves  float64
	weight weight
	// evidence is that of the samples, or of the code alone, unless it is set.
	evidence result.Evidence
	// measures is the wait that the finding only describes. A finding that explains one says why it is there.
	measures *bound.Wait
	explains []*bound.Wait
}

// A phrase returns a record of a kind whose template holds a headline.
type phrase func(text string) remark.Record

// An aside is a further record that a finding tells of.
type aside struct {
	record *remark.Record
	told   telling
}

// A telling says how much of an aside is told.
type telling uint8

const (
	asNote     telling = iota // its headline
	asCause                   // its headline as a further cause, its notes and its remedies
	asWhole                   // its headline, its notes at other lines, and its remedies
	asMeasure                 // its headline, and its remedies if the finding has none
	asRemedies                // only those
)

// A recordBuilder is a kind with its arguments.
type recordBuilder interface{ Record() remark.Record }

// observed returns a record that was read off the code, and so has no id.
func (s *study) observed(b recordBuilder, location remark.Location) *remark.Record {
	record := b.Record()
	if record.Location = location; s.hotspot != nil {
		record.Function = s.hotspot.Body.Function.Symbol
	}
	return &record
}

// observe drafts a finding that was read off the code.
func (s *study) observe(b recordBuilder, location remark.Location, saves float64, w weight) *draft {
	return &draft{lead: s.observed(b, location), saves: saves, weight: w}
}

func (d *draft) tell(record *remark.Record, told telling) {
	d.asides = append(d.asides, aside{record, told})
}

// fold drafts one finding of records of one kind, led by the costliest. It saves their share.
func (s *study) fold(items []*item, w weight) *draft {
	shares := make(map[*item]float64, len(items))
	places := map[remark.Location]bool{}
	for _, it := range items {
		shares[it], places[it.record.Location] = s.share(it.covers), true
	}
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(shares[b], shares[a]) })
	return &draft{
		lead: items[0].record, items: items, repeats: len(places) - 1, weight: w,
		saves: s.share(func(in *code.Instruction) bool { return anyCovers(items, in) }),
	}
}
