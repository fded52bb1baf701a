package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

const (
	vectorizeFamily = "vectorize"

	partialSums      kindName = "whyopt/PartialSums"
	unknownTripCount kindName = "whyopt/UnknownTripCount"
	repeatedLoad     kindName = "whyopt/RepeatedLoad"
	repeatedStore    kindName = "whyopt/RepeatedStore"
	fewIterations    kindName = "whyopt/FewIterations"
	earlyExit        kindName = "whyopt/EarlyExit"
	repeatedCall     kindName = "whyopt/RepeatedCall"
	localEscapes     kindName = "whyopt/LocalEscapes"
	noVectorType     kindName = "gcc/NoVectorType"
)

// vectorRule says of a loop either why it is scalar, or how well its vector body serves.
var vectorRule = rule{
	name: "vectorization", needs: ofLoop, kinds: []kindName{partialSums, unknownTripCount, repeatedLoad, repeatedStore, repeatedCall, localEscapes, earlyExit, fewIterations, noVectorType},
	run: func(s *study) []*draft {
		h := s.hotspot
		// A body without vector instructions was only interleaved.
		body := h.Part(remark.RoleVector).Ranges
		isVector := func(in *code.Instruction) bool { return in.Class.Has(code.Vector) && code.Contains(body, in.Address) }
		if vector := s.instructions(isVector); len(vector) > 0 && 2*h.Part(remark.RoleScalar).Samples <= h.Samples {
			return s.anatomy(vector)
		}
		s.adoptInterleaved()
		return s.notVectorized()
	},
}

// adoptInterleaved makes items of what was said of a loop that was only interleaved: it is tied to the
// remainder, which is the original loop and hardly runs, but holds for the body too.
func (s *study) adoptInterleaved() {
	if !slices.ContainsFunc(s.ties, isVectorized) {
		return
	}
	for _, tie := range s.ties {
		it := &item{record: tie.Record, kind: tie.Kind, ties: []join.Tie{tie}}
		if it.inFamily(vectorizeFamily) && locate.IsFinal(tie.Record, tie.Copy) && !slices.ContainsFunc(s.items, func(known *item) bool { return known.record == it.record }) {
			s.items = append(s.items, it)
			s.hidden.Cold--
		}
	}
}

// notVectorized folds the verdict on a scalar loop with its causes and symptoms.
func (s *study) notVectorized() []*draft {
	if !slices.ContainsFunc(s.items, func(it *item) bool {
		return !it.used && it.inFamily(vectorizeFamily) && (it.weight() != catalog.WeightInfo && it.record.Outcome != remark.Passed || it.kind.Preamble != "" && it.record.Outcome == remark.Passed)
	}) {
		return nil
	}
	items := s.take(func(it *item) bool {
		return it.inFamily(vectorizeFamily) || it.has("alias") || it.has("vectorize") && it.isLoop()
	})
	if s.isVectorByHand() {
		s.hidden.Routine += len(items)
		return nil
	}
	if d := s.splitByHand(items); d != nil {
		return []*draft{d}
	}
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(b.leadRank(), a.leadRank()) })

	d := &draft{outcome: remark.Missed, items: items}
	s.prospects(d)
	lead := items[0]
	switch d.lead = lead.record; {
	case d.bare, lead.kind.Preamble != "":
	case lead.has("vectorize"), lead.isOurs() && !slices.ContainsFunc(items, (*item).isObstacle):
		d.phrases = []phrase{func(text string) remark.Record { return builder.ScalarBecause{Text: text}.Record() }}
	default:
		d.phrases = []phrase{func(text string) remark.Record { return builder.ScalarAnd{Text: text}.Record() }}
	}
	echoes := s.tellEchoes(d)
	for _, it := range items {
		if it.record.Outcome == remark.Failed {
			d.outcome = remark.Failed
		}
		switch {
		case it == lead, slices.Contains(echoes, it):
		case it.isCause() && it.isOurs() == lead.isOurs():
			d.tell(it.record, asCause)
		case lead.isCause() && it.is(noVectorType):
			// GCC's retry with a vector too small for two elements, after the cause stopped a larger one.
		case !lead.isOurs() && it.weight() == catalog.WeightSymptom && it.isLoop() && len(d.asides) == 0 && len(s.notesOf(s.match(d.lead))) == 0:
			d.tell(it.record, asCause)
		}
	}
	s.testAliasing(d)
	if lead.has("call") {
		s.tellRefusals(d)
	}
	return []*draft{d}
}

// isVectorByHand reports whether a loop is made of vector instructions that no vectorizer put there.
// The vectorizer refuses such a loop too, which is no loss.
func (s *study) isVectorByHand() bool {
	const mostly = 0.4
	if s.hotspot == nil || slices.ContainsFunc(s.ties, func(tie join.Tie) bool {
		return tie.Kind != nil && tie.Record.Outcome == remark.Passed && slices.Contains(tie.Kind.Tags, "vectorize")
	}) {
		return false
	}
	// Vectors also copy and clear scalar data.
	computes := func(in *code.Instruction) bool {
		return in.Class.Has(code.Vector) && in.Class&(code.Load|code.Store) == 0
	}
	return len(s.instructions(computes)) > 1 && s.partOfPass(each(func(in *code.Instruction) bool { return in.Class.Has(code.Vector) }, 1)) >= mostly
}

// splitByHand tells of a sum that is split by hand, in place of the refusal to split it, if nothing
// else is held against the loop.
func (s *study) splitByHand(items []*item) *draft {
	at := slices.IndexFunc(items, func(it *item) bool { return it.is(partialSums) })
	// The usual bound of such a loop, i + 4 <= n, may wrap around, which costs it nothing.
	if at < 0 || slices.ContainsFunc(items, func(it *item) bool { return it.isOurs() && it.isCause() && !it.is(unknownTripCount) }) {
		return nil
	}
	s.hidden.Routine += len(items) - 1
	return &draft{lead: items[at].record, items: items[at : at+1], saves: s.busy(), weight: weight{credence: aSuccess.credence}, explains: []*bound.Wait{&s.waits.Latency}}
}

// tellRefusals folds in what the inliner said of the call that keeps a loop scalar.
func (s *study) tellRefusals(d *draft) {
	// The blocker that asks to remove an attribute has said all that the inliner would.
	told := slices.ContainsFunc(s.Catalog.Match(d.lead).Remedies(), func(r catalog.Remedy) bool {
		return result.ParseAction(r.Action).Verb == result.RemoveNoinline
	})
	for _, it := range s.take(func(it *item) bool { return it.refusesInlining() && it.record.Location == d.lead.Location }) {
		if d.items = append(d.items, it); !told && it.isCause() {
			d.tell(it.record, asNote)
			told = true
		}
	}
}

func (it *item) isObstacle() bool { return it.isOurs() && it.has("vectorize") && it.isCause() }

// leadRank orders the records of a scalar loop by how well they say why it is so.
func (it *item) leadRank() int {
	rank := 4 * it.weight().Rank()
	if it.isOurs() || it.record.Outcome == remark.Passed { // that it was interleaved is all there is to say
		rank += 2
	}
	// The plugin describes in angle brackets what it cannot quote.
	if !it.has("alias") || len(it.record.Args) == 0 || !strings.HasPrefix(it.record.Args[0].Value, "<") || !it.record.Args[0].Location.IsZero() {
		rank++
	}
	return rank
}

// tellEchoes adds one note for the further loads that the lead's own store spoils, and returns them.
func (s *study) tellEchoes(d *draft) (echoes []*item) {
	lead := d.items[0]
	writer, _ := lead.record.Arg("Writer")
	var loads []string
	var at remark.Location
	for _, it := range d.items[1:] {
		load, ok := it.record.Arg("Load")
		if own, _ := it.record.Arg("Writer"); !ok || it.kind != lead.kind || own != writer {
			continue
		}
		text, _ := s.match(it.record).Value(load.Key)
		echoes, loads = append(echoes, it), appendNew(loads, "`"+text.Text+"`")
		if at.IsZero() || at.Line == lead.record.Location.Line {
			at = userLocation(it.record)
		}
		d.tell(it.record, asRemedies)
	}
	if len(echoes) > 0 {
		d.tell(s.observed(builder.FurtherLoads{Loads: strings.Join(loads, ", ")}, at), asNote)
	}
	return echoes
}
