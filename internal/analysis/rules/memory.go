package rules

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

var memoryRule = rule{name: "waiting for memory", needs: ofSamples, run: func(s *study) []*draft {
	if doubtful := s.waits.Doubtful; doubtful.Share > 0 && !s.explained[doubtful.Culprits[0].In.Address] {
		in := doubtful.Culprits[0].In
		return []*draft{s.observe(builder.SlowLoad{Access: s.accessText(in), Percent: percent(doubtful.Share)}, s.lineOf(in), doubtful.Share, suspected)}
	}
	return s.measure(&s.waits.Memory, s.Sources.Access, func(in *code.Instruction, d *draft) recordBuilder {
		access, share, a := s.accessText(in), percent(d.saves), s.habit(in).Access
		switch {
		case a == nil && d.evidence == result.Counted:
			return builder.MemoryCounted{Access: access, Percent: share}
		case a == nil, d.evidence == result.Sampled:
			if a != nil {
				return builder.MemoryUnseen{Access: access, Percent: share}
			}
			return builder.SlowLoad{Access: access, Percent: share}
		case s.waits.CompetesForSets(a) && a.Footprint <= uint64(s.waits.Behaviour.Caches.Last):
			return builder.MemorySets{Access: access, Percent: share, Stride: s.waits.Stride(a)}
		case a.Pattern == replay.Strided:
			return builder.MemoryStride{Access: access, Percent: share, Stride: s.waits.Stride(a), Footprint: replay.Size(a.Footprint)}
		case a.Pattern == replay.Chased:
			return builder.MemoryChase{Access: access, Percent: share, Footprint: replay.Size(a.Footprint)}
		case a.IsForeseeable():
			return builder.MemoryStream{Access: access, Percent: share, Footprint: replay.Size(a.Footprint)}
		}
		b := builder.MemoryScattered{Access: access, Percent: share, Footprint: replay.Size(a.Footprint)}
		index := s.habit(a.Index).Access
		if index == nil || !index.IsForeseeable() || index.Pattern == replay.Fixed || len(s.hotspot.Loops) == 0 {
			d.refuted = append(d.refuted, premise.EarlyAddress)
		}
		// Compilers give an element and its subscript one place.
		if index != nil && s.hotspot.Program.BodyOf(a.Index) != nil && s.lineOf(a.Index) != s.lineOf(in) {
			b.Index = s.accessText(a.Index)
		}
		return b
	})
}}

var contentionRule = rule{name: "shared cache lines", needs: ofSamples, run: func(s *study) []*draft {
	return s.measure(&s.waits.Contention, s.Sources.Access, func(in *code.Instruction, d *draft) recordBuilder {
		sharing := s.habit(in).Access.Sharing
		other := s.placeOf(sharing.With, "another thread")
		if sharing.Apart == 0 {
			return builder.TrueSharing{Access: s.accessText(in), Percent: percent(d.saves), Other: other}
		}
		return builder.FalseSharing{Access: s.accessText(in), Percent: percent(d.saves), Other: other, Apart: uint32(sharing.Apart)}
	})
}}

var forwardingRule = rule{name: "store forwarding", needs: ofSamples, run: func(s *study) []*draft {
	return s.measure(&s.waits.Forwarding, s.Sources.Access, func(load *code.Instruction, d *draft) recordBuilder {
		store := s.habit(load).Stalls.Top()
		loaded, stored := &s.habit(load).Effects, &s.habit(store).Effects
		// A struct is copied in vectors too, which no flag prevents.
		if !slices.ContainsFunc(s.ties, func(tie join.Tie) bool {
			return tie.Kind != nil && slices.Contains(tie.Kind.Tags, "slp") && tie.Record.Outcome == remark.Passed
		}) {
			d.refuted = append(d.refuted, premise.PackedAccess)
		}
		return builder.StoreForwarding{
			Bytes: uint32(loaded.Bytes), Access: s.accessText(load), Store: s.placeOf(store, "a store"), StoreBytes: uint32(stored.Bytes), Percent: percent(d.saves),
		}
	})
}}

// accessText quotes an access. A load that is folded into an operation has the place of that.
func (s *study) accessText(in *code.Instruction) *catalog.IRValue {
	if effects := in.Effects(); effects.Operation != code.OpMove && !effects.Stores {
		return quoted(s.Sources.Operand(s.lineOf(in)))
	}
	return quoted(s.Sources.Access(s.lineOf(in)))
}

// placeOf returns a name at the line of an instruction, which may be another program's.
func (s *study) placeOf(in *code.Instruction, name string) catalog.IRValue {
	if s.hotspot.Program.BodyOf(in) == nil {
		return catalog.IRValue{Name: name}
	}
	return catalog.IRValue{Name: name, Location: s.lineOf(in)}
}
