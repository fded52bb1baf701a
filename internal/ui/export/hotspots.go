package export

import (
	"cmp"
	"slices"
	"sort"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// A hotspotMap finds the hotspot that an address of one binary is in.
type hotspotMap []hotRange

type hotRange struct {
	remark.Range
	hotspot *result.Hotspot
}

func mapHotspots(r *result.Report, binary string) (m hotspotMap) {
	for i := range r.Hotspots {
		if h := &r.Hotspots[i]; h.Binary == binary {
			for _, span := range h.Ranges {
				m = append(m, hotRange{span, h})
			}
		}
	}
	slices.SortStableFunc(m, func(a, b hotRange) int { return cmp.Compare(a.Start(), b.Start()) })
	return m
}

// at returns nil for an address that is in no hotspot.
func (m hotspotMap) at(address remark.Address) *result.Hotspot {
	if i := sort.Search(len(m), func(i int) bool { return m[i].End() > address }); i < len(m) && m[i].Contains(address) {
		return m[i].hotspot
	}
	return nil
}

// causeOf returns the kind of a hotspot's most likely cause, or "" if none is known.
func causeOf(h *result.Hotspot) string {
	if h == nil || len(h.Findings) == 0 || h.Findings[0].Minor {
		return ""
	}
	return h.Findings[0].Kind
}

// roleAt returns the role of the part of a loop that holds an address.
func roleAt(h *result.Hotspot, address remark.Address) remark.Role {
	if h != nil {
		for _, part := range h.Parts {
			if slices.ContainsFunc(part.Ranges, func(r remark.Range) bool { return r.Contains(address) }) {
				return part.Role
			}
		}
	}
	return ""
}
