package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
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
	// leastSamples is the fewest from which a hotspot's parts are told apart.
	leastSamples = 20
)

// anatomy makes the findings of a vectorized loop, and reports whether it is one.
func (s *study) anatomy() bool {
	verdict, told := s.vectorVerdict()
	body := s.hotspot.Part(remark.RoleVector)
	var vector, shuffles uint32
	for in := range s.hotspot.Instructions(body.Ranges) {
		if in.Class.Has(code.Vector) {
			vector++
		}
		if in.Class.Has(code.Shuffle) {
			shuffles++
		}
	}
	if vector == 0 {
		return false // only interleaved
	}
	var width *uint32
	var interleaved bool
	if told {
		match := s.Catalog.Match(verdict.Record)
		if value, ok := match.Value("VectorizationFactor"); ok {
			width = new(uint32(value.Uint()))
		}
		count, ok := match.Value("InterleaveCount")
		interleaved = ok && count.Uint() > 1
	}

	var found []candidate
	share, checks := 1.0, 0.0
	if s.hotspot.Samples >= leastSamples {
		share, checks = s.roleShare(remark.RoleVector), s.roleShare(remark.RoleChecks)
	}
	isCold := share < healthyBody || checks >= costlyChecks
	if isCold {
		found = append(found, candidate{s.coldBody(width, interleaved, share), 1 - share})
	}
	// A sum that is kept in order takes its vectors apart, whatever the layout of the data.
	inOrder := slices.ContainsFunc(s.items, func(it *item) bool { return it.has("float") && it.weight() == catalog.WeightCause })
	if 2*shuffles > vector && share > notable && !inOrder {
		record := builder.MostlyShuffles{Width: width, Count: shuffles, Total: vector}.Record()
		// A count of instructions is weaker evidence than samples are.
		found = append(found, candidate{s.observe(record, s.hotspot.Frame.Location), 0.4 * share * float64(shuffles) / float64(vector)})
	}
	if told && len(found) == 0 {
		found = append(found, candidate{s.describe(verdict.Record), 0.06})
		found[0].Minor = true
	}
	if hasChecks := len(s.hotspot.Part(remark.RoleChecks).Ranges) > 0; !isCold && len(found) > 0 &&
		(share < 1-longLoopOverhead || hasChecks && s.hotspot.Samples >= leastSamples && !found[0].Minor) {
		noteInto(&found[0].Finding, result.Note{Message: fmt.Sprintf("%d%% of its time is in the vector body (%s)", percent(share), s.otherParts())})
	}
	if told {
		taken := s.take(func(it *item) bool { return it.record == verdict.Record })
		if len(taken) == 0 && s.hidden.Cold > 0 {
			s.hidden.Cold--
		}
		absorbInto(&found[0].Finding, &item{record: verdict.Record, kind: verdict.Kind})
	}
	s.candidates = append(s.candidates, found...)
	return true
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
func (s *study) coldBody(width *uint32, interleaved bool, share float64) result.Finding {
	h := s.hotspot
	values := builder.ColdBodyShort{Width: width, Rest: s.otherParts()}
	if percent(share) > 0 {
		values.Percent = new(percent(share))
	}
	var f result.Finding
	switch {
	case s.roleShare(remark.RoleChecks) >= costlyChecks:
		f = s.observe(builder.ColdBodyChecks(values).Record(), h.Frame.Location)
	case s.roleShare(remark.RoleFallback) > 1-share-longLoopOverhead:
		f = s.observe(builder.ColdBodyFallback(values).Record(), h.Frame.Location)
		s.addChecks(&f)
		// Checks that fail have seen the ranges overlap, which is what restrict would deny.
		f.Suggestions = slices.DeleteFunc(f.Suggestions, func(s result.Suggestion) bool { return s.Action.Verb == result.Restrict })
		return f
	default:
		f = s.observe(values.Record(), h.Frame.Location)
		if !interleaved {
			f.Suggestions = slices.DeleteFunc(f.Suggestions, func(s result.Suggestion) bool { return strings.Contains(s.Action.Argument, "interleave") })
		}
		// To pay for its checks, the vectorizer sends more of the short loops to the fallback.
		if s.roleShare(remark.RoleFallback) < notable {
			return f
		}
	}
	s.addChecks(&f)
	return f
}

// addChecks adds what the records say of the accesses that the run-time checks compare.
func (s *study) addChecks(f *result.Finding) {
	var seen []*remark.Record
	for _, tie := range s.ties {
		if tie.Kind == nil || !slices.Contains(tie.Kind.Tags, "checks") || slices.Contains(seen, tie.Record) {
			continue
		}
		seen = append(seen, tie.Record)
		s.take(func(it *item) bool { return it.record == tie.Record })
		other := s.describe(tie.Record)
		noteInto(f, result.Note{Message: other.Message, Location: other.Location, Excerpt: other.Excerpt})
		for _, note := range other.Notes {
			if note.Location.File != other.Location.File || note.Location.Line != other.Location.Line {
				noteInto(f, note)
			}
		}
		for _, suggestion := range other.Suggestions {
			suggestInto(f, suggestion)
		}
		absorbInto(f, &item{record: tie.Record, kind: tie.Kind})
	}
}

func percent(share float64) uint8 { return uint8(math.Round(100 * min(share, 1))) }
