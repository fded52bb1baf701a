package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

// A hotspot's first finding is a warning from this part of all samples. All others are for information.
const warningShare = 0.05

// The methods in this file need the server's lock.

// mapOf tells where a file's lines now are. It returns nil for one that is not hot, or cannot be read.
func (s *server) mapOf(path string) *lineMap {
	if s.shown == nil || s.shown.files[path] == nil {
		return nil
	}
	file, d := s.shown.files[path], s.documents[path]
	if d == nil {
		d = file.onDisk
	}
	if file.mapped == nil || file.mapped.document != d {
		file.mapped = newLineMap(file.built, d)
	}
	return file.mapped
}

// place returns where a location now is, unless its line has changed.
func (s *server) place(location remark.Location) (protocol.Location, bool) {
	m := s.mapOf(s.shown.real[location.File])
	if m == nil {
		return protocol.Location{}, false
	}
	span, ok := m.span(location.Line, location.Column)
	return protocol.Location{URI: m.address, Range: span}, ok
}

// isEdited reports whether a location's line is known to differ from what was built.
func (s *server) isEdited(location remark.Location) bool {
	_, kept := s.place(location)
	return !kept && s.mapOf(s.shown.real[location.File]) != nil
}

// live returns the hotspots that neither an edit nor a rebuild has made stale.
func (s *server) live() (hotspots []*hotspot) {
	if s.shown == nil {
		return nil
	}
	for _, h := range s.shown.hotspots {
		edited := slices.ContainsFunc(h.extents, func(extent [2]line) bool {
			m := s.mapOf(extent[0].path)
			return m != nil && !m.keeps(extent[0].number, extent[1].number)
		})
		if !h.rebuilt && !edited && !slices.ContainsFunc(h.InlinedAt, s.isEdited) {
			hotspots = append(hotspots, h)
		}
	}
	return hotspots
}

// A shownFinding is one that still holds, with the place at which it is shown.
type shownFinding struct {
	*result.Finding
	hotspot *hotspot
	place   protocol.Location
}

func (s *server) findings() (shown []shownFinding) {
	for _, h := range s.live() {
		for i := range h.Findings {
			f := &h.Findings[i]
			if f.Minor || s.isEdited(f.Location) || slices.ContainsFunc(f.Notes, func(n result.Note) bool { return s.isEdited(n.Location) }) {
				continue
			}
			if place, ok := s.anchor(slices.Concat([]remark.Location{f.Location, h.Location}, h.InlinedAt)); ok {
				shown = append(shown, shownFinding{f, h, place})
			}
		}
	}
	return shown
}

// anchor returns the first of the locations that is in the workspace, or else in a file that is open.
func (s *server) anchor(locations []remark.Location) (protocol.Location, bool) {
	isOpen := func(path string) bool { return s.documents[path] != nil }
	for _, wanted := range []func(string) bool{s.workspace.holds, isOpen} {
		for _, location := range locations {
			if place, ok := s.place(location); ok && wanted(s.shown.real[location.File]) {
				return place, true
			}
		}
	}
	return protocol.Location{}, false
}

// diagnostics returns one for each thing that is said at a place, in however many copies.
func (s *server) diagnostics() map[uri.URI][]protocol.Diagnostic {
	type saying struct {
		place   protocol.Location
		message string
	}
	var order []saying
	copies := map[saying][]shownFinding{}
	for _, f := range s.findings() {
		key := saying{f.place, f.Message}
		if copies[key] == nil {
			order = append(order, key)
		}
		copies[key] = append(copies[key], f)
	}
	all := map[uri.URI][]protocol.Diagnostic{}
	for _, key := range order {
		all[key.place.URI] = append(all[key.place.URI], s.diagnostic(copies[key]))
	}
	return all
}

func (s *server) diagnostic(copies []shownFinding) protocol.Diagnostic {
	f := copies[0]
	d := protocol.Diagnostic{
		Range: f.place.Range, Severity: protocol.DiagnosticSeverityInformation, Code: protocol.String(f.Kind), Source: protocol.NewOptional("whyopt"),
	}
	relate := func(location remark.Location, message string) {
		place, ok := s.place(location)
		if !ok {
			place = f.place
		}
		d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: place, Message: wording.Printable(message)})
	}
	if own, ok := s.place(f.Location); ok && own != f.place {
		relate(f.Location, "the code is here")
	}
	for _, note := range f.Notes {
		relate(note.Location, note.Message)
	}
	var share float64
	for _, c := range copies {
		if share += c.hotspot.Share; len(c.hotspot.InlinedAt) > 0 {
			relate(c.hotspot.InlinedAt[0], fmt.Sprintf("the copy that is inlined here has %s of the samples", percent(c.hotspot.Share)))
		}
	}
	if share >= warningShare && f.Finding == &f.hotspot.Findings[0] {
		d.Severity = protocol.DiagnosticSeverityWarning
	}
	facts := slices.Concat([]string{percent(share) + " of samples"}, boundFacts(&f.hotspot.Hotspot), gainFacts(f.Finding))
	d.Message = protocol.String(wording.Printable(f.Message) + " (" + strings.Join(facts, ", ") + ")")
	return d
}

// publish sends the diagnostics of each file for which they have changed.
func (s *server) publish() {
	all := s.diagnostics()
	for address := range s.published {
		if all[address] == nil {
			all[address] = []protocol.Diagnostic{}
		}
	}
	for address, diagnostics := range all {
		params := &protocol.PublishDiagnosticsParams{URI: address, Diagnostics: diagnostics}
		encoded, _ := protocol.Marshal(params) // sending fails alike
		// An editor moves its marks as the user types, in its own way, so those of a changed text are sent again.
		if d := s.documents[pathOf(address)]; d != nil {
			encoded = fmt.Appendf(encoded, "%d", len(d.lines))
		}
		if s.published[address] != string(encoded) {
			s.client.PublishDiagnostics(s.session, params)
		}
		if s.published[address] = string(encoded); len(diagnostics) == 0 {
			delete(s.published, address)
		}
	}
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func boundFacts(h *result.Hotspot) []string {
	if h.Bound == "" || h.Bound == result.BoundUnknown {
		return nil
	}
	return []string{string(h.Bound) + "-bound"}
}

func gainFacts(f *result.Finding) []string {
	if f.Saves < 0.005 {
		return nil
	}
	return []string{fmt.Sprintf("could save up to %.0f%% of that", 100*f.Saves)}
}

// nameOf returns NAME:LINE for a location, with the line as it now is where that is known.
func (s *server) nameOf(location remark.Location) string {
	if place, ok := s.place(location); ok {
		location.Line = place.Range.Start.Line + 1
	}
	return fmt.Sprintf("%s:%d", filepath.Base(location.File), location.Line)
}
