package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/whyopt/whyopt/remark"
)

// leastHint is the part of all samples from which a line has a hint.
const leastHint = 0.005

// InlayHint puts each hot line's part of all samples at its end.
func (s *server) InlayHint(_ context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := pathOf(params.TextDocument.URI)
	hints, m, heat := []protocol.InlayHint{}, s.mapOf(path), map[uint32]float64{}
	if m == nil {
		return hints, nil
	}
	for _, h := range s.live() {
		for at, share := range h.heat {
			if at.path == path {
				heat[at.number] += share
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(heat)) {
		if span, ok := m.span(number, 0); ok && heat[number] >= leastHint && touches(span, params.Range) {
			hints = append(hints, protocol.InlayHint{
				Position: span.End, Label: protocol.String(percent(heat[number])), PaddingLeft: new(true),
				Tooltip: protocol.String("This line's part of all samples, with the calls that are inlined here"),
			})
		}
	}
	return hints, nil
}

// touches reports whether two ranges have a line in common.
func touches(a, b protocol.Range) bool {
	return a.Start.Line <= b.End.Line && b.Start.Line <= a.End.Line
}

// CodeLens heads each hotspot with its share and its bound.
func (s *server) CodeLens(_ context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	lenses := []protocol.CodeLens{}
	for _, h := range s.live() {
		place, ok := s.anchor(append([]remark.Location{h.Location}, h.InlinedAt...))
		if !ok || pathOf(place.URI) != pathOf(params.TextDocument.URI) {
			continue
		}
		facts := append([]string{percent(h.Share) + " of samples"}, boundFacts(&h.Hotspot)...)
		if len(h.InlinedAt) > 0 {
			facts = append(facts, "inlined at "+s.nameOf(h.InlinedAt[0]))
		}
		lenses = append(lenses, protocol.CodeLens{Range: place.Range, Command: protocol.Command{Title: strings.Join(facts, ", ")}})
	}
	return lenses, nil
}
