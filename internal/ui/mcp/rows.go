package mcp

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

// The most that one row holds.
const (
	sentenceBytes = 300
	nameBytes     = 120
	mostSites     = 4
	mostWarnings  = 3
)

// A page heads every list.
type page struct {
	Summary  string   `json:"summary"`
	Total    int      `json:"total" jsonschema:"the exact number of rows that match, shown or not"`
	Cut      string   `json:"cut,omitempty" jsonschema:"what was left out, and how to get it"`
	Warnings []string `json:"warnings,omitempty"`
}

func newPage(summary string, total, skip, shown int, warnings []string) page {
	p := page{Summary: summary, Total: total}
	switch rest := total - skip - shown; {
	case rest > 0:
		p.Cut = fmt.Sprintf("%d more of %d are cut: call again with skip=%d", rest, total, skip+shown)
	case shown == 0 && total > 0:
		p.Cut = fmt.Sprintf("skip=%d is past the last of %d", skip, total)
	}
	for _, warning := range head(warnings, mostWarnings) {
		p.Warnings = append(p.Warnings, clip(warning, sentenceBytes))
	}
	if rest := len(warnings) - mostWarnings; rest > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%d more warnings are cut", rest))
	}
	return p
}

type hotspotRow struct {
	Rank      int          `json:"rank"`
	Percent   float64      `json:"percent,omitempty" jsonschema:"of all samples"`
	Function  string       `json:"function"`
	At        string       `json:"at,omitempty"`
	Source    string       `json:"source,omitempty"`
	InlinedAt []string     `json:"inlined_at,omitempty" jsonschema:"call sites, from the innermost outward"`
	In        string       `json:"in,omitempty" jsonschema:"the function that it was inlined into"`
	YourLine  string       `json:"your_line,omitempty" jsonschema:"the nearest call site outside any library"`
	Bound     result.Bound `json:"bound,omitempty" jsonschema:"what it waits for: memory, branch, latency, throughput, call, library, contention or unknown"`
	Callers   []string     `json:"callers,omitempty" jsonschema:"the busiest calls of its function"`
	Time      string       `json:"time,omitempty" jsonschema:"a loop's time by the role of its copies"`
	Findings  []findingRow `json:"findings,omitempty" jsonschema:"the most likely cause first"`
	Cut       string       `json:"cut,omitempty"`
}

type findingRow struct {
	Kind    string   `json:"kind"`
	Message string   `json:"message"`
	At      string   `json:"at,omitempty"`
	Source  string   `json:"source,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Try     []string `json:"try,omitempty"`
}

// A depth says how much of a hotspot a row holds.
type depth struct{ findings, notes, suggestions int }

func (s *server) hotspotRow(h *result.Hotspot, d depth) hotspotRow {
	row := hotspotRow{
		Rank: h.Rank, Percent: percent(h.Share), Function: clip(h.Frame, nameBytes),
		At: s.place(h.Location), Source: clip(h.Excerpt, nameBytes), InlinedAt: s.chain(h.InlinedAt), Bound: h.Bound,
	}
	if len(h.InlinedAt) > 0 {
		row.In = clip(h.Display, nameBytes)
	}
	if h.UserLine != nil {
		row.YourLine = s.place(h.UserLine.Location)
	}
	var parts []string
	for _, part := range h.Parts {
		if part.Samples > 0 && len(h.Parts) > 1 {
			parts = append(parts, fmt.Sprintf("%s %.0f%%", part.Role, 100*part.Share))
		}
	}
	row.Time = strings.Join(parts, ", ")
	var cut int
	for i, f := range head(h.Findings, d.findings) {
		if i > 0 {
			d.notes, d.suggestions = min(d.notes, 1), 1
		}
		finding := s.findingRow(&f, d)
		if finding.At == row.At {
			finding.At, finding.Source = "", ""
		}
		row.Findings = append(row.Findings, finding)
		cut += len(f.Notes) - len(finding.Notes) + len(f.Suggestions) - len(finding.Try)
	}
	if findings := len(h.Findings) - len(row.Findings); findings+cut > 0 {
		row.Cut = fmt.Sprintf("findings: %d, notes and suggestions: %d", findings, cut)
	}
	return row
}

func (s *server) findingRow(f *result.Finding, d depth) findingRow {
	row := findingRow{Kind: clip(f.Kind, nameBytes), Message: clip(f.Message, sentenceBytes), At: s.place(f.Location), Source: clip(f.Excerpt, nameBytes)}
	for _, note := range head(f.Notes, d.notes) {
		row.Notes = append(row.Notes, s.placed(note.Location, note.Message))
	}
	for _, suggestion := range head(f.Suggestions, d.suggestions) {
		text := clip(suggestion.Message, sentenceBytes)
		if suggestion.Assumes != "" {
			text += " (assumes " + clip(suggestion.Assumes, sentenceBytes) + ")"
		}
		row.Try = append(row.Try, text)
	}
	return row
}

// place returns FILE:LINE, with a path that opens from the server's folder.
func (s *server) place(location remark.Location) string {
	if location.IsZero() {
		return ""
	}
	return fmt.Sprintf("%s:%d", clip(s.path(location.File), sentenceBytes), location.Line)
}

// path is relative for a file within the server's folder.
func (s *server) path(file string) string {
	if relative, err := filepath.Rel(s.dir, file); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return file
}

func (s *server) placed(location remark.Location, message string) string {
	if location.IsZero() {
		return clip(message, sentenceBytes)
	}
	return s.place(location) + ": " + clip(message, sentenceBytes)
}

// chain keeps the first sites of a long chain, and its last.
func (s *server) chain(sites []remark.Location) (places []string) {
	for _, site := range sites {
		places = append(places, cmp.Or(s.place(site), "?"))
	}
	if last := len(places) - 1; last >= mostSites {
		places = append(places[:mostSites-2], fmt.Sprintf("%d more", last-mostSites+2), places[last])
	}
	return places
}

func clip(text string, limit int) string {
	text = strings.TrimSpace(wording.Printable(text))
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

func head[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func percent(share float64) float64 { return math.Round(1000*share) / 10 }
