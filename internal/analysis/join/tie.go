package join

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// A Tie is a copy of a record that is about a hotspot's code.
type Tie struct {
	Record *remark.Record
	Copy   *remark.Copy
	// Kind is nil for a record that is undeclared.
	Kind *catalog.Kind
	// Role is that of the part which holds the copy.
	Role remark.Role
	// Samples tells whether the copy runs. It counts those of its loop in a loop, and otherwise
	// those of its blocks with the functions that they call.
	Samples int64
}

// Ties returns the copies that are about the hotspot, in the order of their records. A copy of a
// loop is about the loop's own code, not that of the loops within. A record about a whole function
// counts for the straight-line code of its own frame, and an inlined call for code that holds all of it.
func (h *Hotspot) Ties() ([]Tie, error) {
	records, err := h.Program.Records.InFunction(h.Body)
	if err != nil {
		return nil, err
	}
	var ties []Tie
	heat := map[remark.Address]int64{} // by the start of a loop's header, or of a block
	for _, record := range records {
		var kind *catalog.Kind
		for i := range record.Copies {
			c := &record.Copies[i]
			at, ok := firstCommon(c.Ranges, h.Ranges)
			if !ok {
				continue
			}
			if kind == nil {
				kind = h.Program.Catalog.KindOf(record)
			}
			if !h.isSubject(kind, c) {
				continue
			}
			part := slices.IndexFunc(h.Parts, func(part Part) bool { return code.Contains(part.Ranges, at) })
			tie := Tie{Record: record, Copy: c, Kind: kind, Role: h.Parts[part].Role}
			if c.Role != "" || kind != nil && kind.Anchor == catalog.AnchorFunction {
				tie.Samples = h.SamplesIn(c.Ranges)
			} else {
				tie.Samples = h.heatAround(c.Ranges, heat)
			}
			ties = append(ties, tie)
		}
	}
	return ties, nil
}

func (h *Hotspot) isSubject(kind *catalog.Kind, c *remark.Copy) bool {
	switch {
	case c.Role != "" && c.Role != remark.RoleChecks:
		if loop := loopOf(h.Body, c); loop != nil {
			for in := range loop.OwnInstructions() {
				if code.Contains(h.Ranges, in.Address) {
					return len(h.Loops) == 0 || slices.Contains(h.Loops, loop)
				}
			}
			return false
		}
		return h.holds(c.Ranges)
	case kind == nil:
		return true
	case kind.Anchor == catalog.AnchorFunction:
		return len(h.Loops) == 0 && h.Origin.Instance.Parent == nil
	case kind.Anchor == catalog.AnchorInlined, kind.Anchor == catalog.AnchorLoop:
		return h.holds(c.Ranges)
	}
	return true
}

func (h *Hotspot) holds(ranges []remark.Range) bool {
	return !slices.ContainsFunc(ranges, func(r remark.Range) bool {
		return !code.Contains(h.Ranges, r.Start()) || !code.Contains(h.Ranges, r.End()-1)
	})
}

// heatAround returns the samples of the hottest loop or block of the hotspot that the ranges touch.
func (h *Hotspot) heatAround(ranges []remark.Range, known map[remark.Address]int64) (most int64) {
	if h.Program.Heat == nil {
		return 0
	}
	var last *code.Block
	for in := range h.Instructions(ranges) {
		if last != nil && last.Range.Contains(in.Address) || !code.Contains(h.Ranges, in.Address) {
			continue
		}
		block := h.Body.BlockAt(in.Address)
		last = block
		around := []remark.Range{block.Range}
		if slices.Contains(h.Loops, block.Loop) {
			block, around = block.Loop.Header, block.Loop.Ranges
		}
		samples, ok := known[block.Range.Start()]
		if !ok {
			samples = h.SamplesIn(around)
			for in := range h.Instructions(around) {
				samples += h.Program.Heat.Callee[in.Address]
			}
			known[block.Range.Start()] = samples
		}
		most = max(most, samples)
	}
	return most
}

// firstCommon returns the least address that is in both sorted lists.
func firstCommon(a, b []remark.Range) (remark.Address, bool) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Overlaps(b[0]):
			return max(a[0].Start(), b[0].Start()), true
		case a[0].End() <= b[0].Start():
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return 0, false
}
