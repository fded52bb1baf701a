package report

import (
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
)

// Code returns the code of the hotspots, by rank. There is none without a binary.
func (s *Session) Code() ([]*join.Hotspot, error) {
	all, err := s.ranking()
	if err != nil {
		return nil, err
	}
	return all.code, nil
}

// ColdCopies returns the loops that a profile never saw to run, in functions that it did, which are
// other inlined copies of a loop that ran. They have no rank.
func (s *Session) ColdCopies() ([]*join.Hotspot, error) {
	hot, err := s.Code()
	if err != nil {
		return nil, err
	}
	written := map[join.Source]bool{}
	for _, h := range hot {
		written[h.Source()] = true
	}
	var cold []*join.Hotspot
	seen := map[*code.Body]bool{}
	for _, h := range hot {
		if h.Program.Heat == nil || seen[h.Body] || len(h.Body.Loops) == 0 {
			continue
		}
		seen[h.Body] = true
		all, err := h.Program.Unprofiled().HotspotsIn(h.Body)
		if err != nil {
			return nil, err
		}
		for _, other := range all {
			if len(other.Loops) > 0 && written[other.Source()] && h.SamplesIn(other.Ranges) == 0 {
				cold = append(cold, other)
			}
		}
	}
	return cold, nil
}

// Describe returns a hotspot's findings, as Report does for those that have a rank.
func (s *Session) Describe(h *join.Hotspot) (result.Hotspot, error) { return s.describe(h) }
