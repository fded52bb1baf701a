package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

const (
	// healthyBody is the least part of its time that a loop should spend in its vector body.
	healthyBody = 0.6
	// costlyChecks is the part of its time from which a loop's run-time checks are worth removing.
	costlyChecks = 0.08
	// longLoopOverhead is the most time that a loop of many iterations spends outside its copies.
	longLoopOverhead = 0.04
)

// anatomy drafts the findings of a vectorized loop, given the vector instructions of its body.
func (s *study) anatomy(vector []*code.Instruction) (drafts []*draft) {
	h := s.hotspot
	var verdict *item
	var width *uint32
	var refuted []premise.Name
	if at := slices.IndexFunc(s.ties, isVectorized); at >= 0 {
		verdict = &item{record: s.ties[at].Record, kind: s.ties[at].Kind}
		if value, ok := s.Catalog.Match(verdict.record).Value("VectorizationFactor"); ok {
			width = new(uint32(value.Uint()))
		}
	}
	if verdict == nil || !s.isInterleaved(verdict.record) {
		refuted = []premise.Name{premise.Interleaved}
	}

	share, checks := 1.0, 0.0
	if h.Samples >= leastSamples {
		share, checks = s.roleShare(remark.RoleVector), s.roleShare(remark.RoleChecks)
	}
	isCold := share < healthyBody || checks >= costlyChecks
	if isCold {
		drafts = append(drafts, s.coldBody(width, share))
		drafts[0].refuted = append(drafts[0].refuted, refuted...)
		if trips, known := s.trips(); known && trips < shortLoop {
			drafts[0].evidence = result.Stepped
			drafts[0].tell(s.observed(builder.ShortLoop{Trips: rounded(trips)}, remark.Location{}), asNote)
		}
	}
	// A sum that is kept in order takes its vectors apart, whatever the layout of the data.
	inOrder := slices.ContainsFunc(s.items, func(it *item) bool { return it.has("float") && it.isCause() })
	shuffles := len(slices.DeleteFunc(slices.Clone(vector), func(in *code.Instruction) bool { return !in.Class.Has(code.Shuffle) }))
	if 2*shuffles > len(vector) && share > notable && !inOrder {
		kind := builder.MostlyShuffles{Width: width, Count: uint32(shuffles), Total: uint32(len(vector))}
		drafts = append(drafts, s.observe(kind, h.Frame.Location, s.busy()*share*float64(shuffles)/float64(len(vector)), partial))
	}
	if verdict != nil && len(drafts) == 0 {
		drafts = append(drafts, &draft{lead: verdict.record, saves: s.busy(), weight: aSuccess})
		if vector[0].IsOlderForm() && s.waits.Bound() == result.BoundThroughput {
			drafts[0].tell(s.observed(builder.WiderVectors{}, remark.Location{}), asWhole)
		}
	}
	// Whichever finding leads says how the time is split, unless that is its headline.
	if hasChecks := len(h.Part(remark.RoleChecks).Ranges) > 0; len(drafts) > 0 && (!isCold || len(drafts) > 1) {
		if last := drafts[len(drafts)-1]; share < 1-longLoopOverhead || hasChecks && h.Samples >= leastSamples && !last.weight.minor {
			last.tell(s.observed(builder.VectorBodyShare{Percent: percent(share), Rest: s.otherParts()}, remark.Location{}), asNote)
		}
	}
	if verdict != nil {
		if taken := s.take(func(it *item) bool { return it.record == verdict.record }); len(taken) == 0 && s.hidden.Cold > 0 {
			s.hidden.Cold--
		}
		drafts[0].items = append(drafts[0].items, verdict)
	}
	return drafts
}

// isVectorized reports whether a tie says that the loop was vectorized, hot or not.
func isVectorized(tie join.Tie) bool {
	return tie.Kind != nil && tie.Kind.Family == vectorizeFamily && tie.Record.Outcome == remark.Passed && tie.Role == remark.RoleVector
}

func (s *study) isInterleaved(verdict *remark.Record) bool {
	count, ok := s.Catalog.Match(verdict).Value("InterleaveCount")
	return ok && count.Uint() > 1
}

func (s *study) roleShare(role remark.Role) float64 {
	return float64(s.hotspot.Part(role).Samples) / float64(s.hotspot.Samples)
}

// otherParts lists the shares of a vectorized loop's time that are outside its vector body.
func (s *study) otherParts() string {
	names := map[remark.Role]string{remark.RoleChecks: "run-time checks", remark.RoleFallback: "scalar fallback", remark.RoleRemainder: "remainder"}
	var rest []string
	for _, part := range s.hotspot.Parts {
		if part.Role == remark.RoleChecks || part.Role != remark.RoleVector && percent(s.roleShare(part.Role)) > 0 {
			name := names[part.Role]
			if name == "" {
				name = string(part.Role)
			}
			rest = append(rest, fmt.Sprintf("%s %d%%", name, percent(s.roleShare(part.Role))))
		}
	}
	return strings.Join(rest, ", ")
}

// coldBody says where a vectorized loop's time goes instead of its vector body.
func (s *study) coldBody(width *uint32, share float64) *draft {
	values := builder.ColdBodyShort{Width: width, Rest: s.otherParts()}
	if percent(share) > 0 {
		values.Percent = new(percent(share))
	}
	observe := func(b recordBuilder) *draft {
		return s.observe(b, s.hotspot.Frame.Location, (1-share)*(1-s.waits.Memory.Share), direct)
	}
	var d *draft
	switch {
	case s.roleShare(remark.RoleChecks) >= costlyChecks:
		d = observe(builder.ColdBodyChecks(values))
	case s.roleShare(remark.RoleFallback) > 1-share-longLoopOverhead:
		// Checks that fail have seen the ranges overlap, which is what restrict would deny.
		d = observe(builder.ColdBodyFallback(values))
		d.refuted = []premise.Name{premise.Disjoint}
	default:
		// To pay for its checks, the vectorizer sends more of the short loops to the fallback.
		if d = observe(values); s.roleShare(remark.RoleFallback) < notable {
			return d
		}
	}
	// What the records say of the accesses that the run-time checks compare.
	for _, tie := range s.ties {
		it := &item{record: tie.Record, kind: tie.Kind}
		isSame := func(other *item) bool { return other.record == it.record }
		if it.has("checks") && !slices.ContainsFunc(d.items, isSame) {
			s.take(isSame)
			d.items = append(d.items, it)
			d.tell(it.record, asWhole)
		}
	}
	s.testAliasing(d)
	return d
}
