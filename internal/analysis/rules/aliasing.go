package rules

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// testAliasing says whether the accesses that a draft's records fear to overlap ever did, and if so
// refutes the remedies that deny it.
func (s *study) testAliasing(d *draft) {
	if !s.waits.Stepped {
		return
	}
	watched := 0
	for _, it := range d.items {
		stores, overlapped := s.overlapOf(it)
		if overlapped {
			d.refuted, d.evidence = append(d.refuted, premise.Disjoint), result.Stepped
			d.tell(s.observed(builder.Overlapped{}, remark.Location{}), asNote)
			return
		}
		watched = max(watched, stores)
	}
	if watched >= leastRuns && !slices.Contains(d.refuted, premise.Disjoint) {
		d.evidence = result.Stepped
		d.tell(s.observed(builder.NeverOverlapped{Stores: uint32(watched)}, remark.Location{}), asNote)
	}
}

// overlapOf watches the two accesses of a record whose remedy would promise that they are apart.
func (s *study) overlapOf(it *item) (stores int, overlapped bool) {
	if it.kind == nil || !slices.ContainsFunc(it.kind.Remedies, func(r catalog.Remedy) bool { return slices.Contains(premisesOf(r), premise.Disjoint) }) {
		return 0, false
	}
	inLoop := func(in *code.Instruction) bool {
		return code.Contains(s.hotspot.Ranges, in.Address) && !in.Class.Has(code.Stack) && !in.IsCall()
	}
	moves := func(wanted bool) selection {
		return func(in *code.Instruction) bool {
			access := s.habit(in).Access
			return access != nil && inLoop(in) && (access.Pattern != replay.Fixed) == wanted
		}
	}
	watch := func(isStore, isOther selection, either bool) (int, bool) {
		return s.waits.Behaviour.Overlap(s.hotspot.Body, isStore, isOther, either)
	}
	match := s.Catalog.Match(it.record)
	if it.is(repeatedLoad) || it.is(repeatedStore) {
		// Such an access is often folded into another and loses its place, but it is the one that stays put.
		if !s.mayHold(premise.HasNoCalls, it.record) { // what a callee does is not watched
			return 0, false
		}
		stores, overlapped = watch(moves(true), moves(false), true)
		more, also := watch(moves(false), moves(true), true)
		return stores + more, overlapped || also
	}
	var places []catalog.Value
	for _, key := range []string{"Store", "Access", "Other", "OtherAccess"} {
		if value, ok := match.Value(key); ok && !value.Location.IsZero() {
			places = append(places, value)
		}
	}
	if len(places) != 2 {
		return 0, false
	}
	at := func(value catalog.Value) selection {
		return func(in *code.Instruction) bool {
			place := s.hotspot.FrameOf(in).Location
			return inLoop(in) && s.habit(in).Access != nil && place.Line == value.Location.Line && place.Column == value.Location.Column
		}
	}
	if len(s.instructions(at(places[1]))) == 0 {
		return 0, false
	}
	// An update of an element loads it first, which is no overlap of two iterations.
	return watch(at(places[0]), at(places[1]), places[0].Text != places[1].Text && places[0].Location != places[1].Location)
}
