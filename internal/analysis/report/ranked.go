package report

import (
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// ErrNoHotspot is wrapped when a rank names none.
var ErrNoHotspot = errors.New("the inputs have no hotspot")

// Ranked finds hotspots by rank. After the ranked ones come the loops that a profile never saw to
// run, in functions that it did, which are other inlined copies of a loop that ran. It is safe for
// concurrent use.
type Ranked struct {
	session *Session
	all     *ranking
	// code is empty without a binary.
	code []*join.Hotspot
	// copies holds the ranks of the hotspots that were made from each source.
	copies map[join.Source][]int
}

// Ranked ranks the hotspots, and finds their copies.
func (s *Session) Ranked() (*Ranked, error) {
	all, err := s.ranking()
	if err != nil {
		return nil, err
	}
	cold, err := coldCopies(all.code)
	if err != nil {
		return nil, err
	}
	r := &Ranked{session: s, all: all, code: slices.Concat(all.code, cold), copies: map[join.Source][]int{}}
	for i, h := range r.code {
		r.copies[h.Source()] = append(r.copies[h.Source()], i+1)
	}
	return r, nil
}

func coldCopies(hot []*join.Hotspot) ([]*join.Hotspot, error) {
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

// Len counts the hotspots that a Report lists.
func (r *Ranked) Len() int { return len(r.all.entries) }

// Last returns the rank of the last copy that never ran, or Len if there is none.
func (r *Ranked) Last() int { return max(r.Len(), len(r.code)) }

// Hotspot returns a hotspot with all its findings. Its slices are shared: do not change them.
func (r *Ranked) Hotspot(rank int) (h result.Hotspot, err error) {
	switch {
	case rank < 1 || rank > r.Last():
		err = fmt.Errorf("%w %d", ErrNoHotspot, rank)
	case rank > r.Len():
		h, err = r.session.describe(r.code[rank-1])
	default:
		h, err = r.all.entries[rank-1].hotspot()
	}
	h.Rank = rank
	return h, err
}

// Copies returns the ranks of the hotspots that were made from the same source as one, its own too.
// The caller must not change them.
func (r *Ranked) Copies(rank int) []int {
	if rank < 1 || rank > len(r.code) {
		return nil
	}
	return r.copies[r.code[rank-1].Source()]
}

// Brief tells where one of Copies is, without working out its findings.
func (r *Ranked) Brief(rank int) result.HotspotCopy {
	h := r.code[rank-1]
	return result.HotspotCopy{
		Rank: rank, Share: r.session.shareOf(h), Display: symname.Short(h.Body.Function.Symbol),
		InlinedAt: r.session.locateAll(h.Frame.Instance.InlinedAt()), Address: h.Ranges[0].Start(),
	}
}

// An Atlas finds the ranked hotspots of one binary by address.
type Atlas struct{ hotspots join.Atlas }

// Atlas indexes the hotspots of a binary.
func (r *Ranked) Atlas(b Binary) Atlas { return Atlas{join.NewAtlas(b.program, r.all.code)} }

// RankAt returns the rank of the hotspot that holds an address, or 0.
func (a Atlas) RankAt(address remark.Address) int {
	if index, ok := a.hotspots.IndexAt(address); ok {
		return index + 1
	}
	return 0
}
