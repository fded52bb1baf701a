package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/format/pattern"
)

// A hover has room for this many of each.
const (
	hoverCopies  = 5
	hoverNotes   = 4
	hoverRemarks = 4
)

// Hover explains a hot line, copy by copy. Of other lines it says nothing, as the language's own
// server has that room.
func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := pathOf(params.TextDocument.URI)
	m := s.mapOf(path)
	if m == nil {
		return nil, nil
	}
	at, findings := line{path, uint32(slices.Index(m.now, int(params.Position.Line)) + 1)}, s.findings()
	var sections []string
	var cold []result.Hotspot
	for _, h := range s.live() {
		own := slices.DeleteFunc(slices.Clone(findings), func(f shownFinding) bool { return f.hotspot != h })
		_, hasCode := h.heat[at]
		if !hasCode && !slices.ContainsFunc(own, func(f shownFinding) bool {
			return f.place.URI == m.address && f.place.Range.Start.Line == params.Position.Line
		}) {
			continue
		}
		sections = append(sections, s.explain(h, own, at))
		for _, other := range h.coldCopies {
			if !slices.ContainsFunc(cold, func(known result.Hotspot) bool { return known.Rank == other.Rank }) {
				cold = append(cold, other)
			}
		}
	}
	for _, other := range cold {
		section := s.heading(&other)
		if len(other.Findings) > 0 {
			section += "\n\n" + markdown(other.Findings[0].Message)
		}
		sections = append(sections, section)
	}
	if len(sections) == 0 {
		return nil, nil
	}
	if more := len(sections) - hoverCopies; more > 0 {
		sections = append(sections[:hoverCopies], fmt.Sprintf("And %d more, which `whyopt report --at` shows.", more))
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: strings.Join(sections, "\n\n---\n\n")}}, nil
}

func (s *server) heading(h *result.Hotspot) string {
	heat := "**" + percent(h.Share) + " of samples**"
	if h.Share == 0 {
		heat = "**No samples**"
	}
	what := "code of "
	if h.Loop {
		what = "loop in "
	}
	what += markdown(h.Frame)
	var sites []string
	for _, site := range h.InlinedAt {
		sites = append(sites, markdown(s.nameOf(site)))
	}
	if len(sites) > 0 {
		what += ", inlined at " + strings.Join(sites, " ‹ ") + " in " + markdown(h.Display)
	}
	return strings.Join(append([]string{heat + ": " + what}, boundFacts(h)...), ", ")
}

func (s *server) explain(h *hotspot, findings []shownFinding, at line) string {
	paragraphs := []string{s.heading(&h.Hotspot)}
	for _, f := range findings {
		facts := slices.DeleteFunc(append(gainFacts(f.Finding), string(f.Evidence), f.Kind), func(fact string) bool { return fact == "" })
		items := []string{markdown(f.Message + " (" + strings.Join(facts, ", ") + ")")}
		for _, note := range f.Notes[:min(len(f.Notes), hoverNotes)] {
			if item := "- " + markdown(note.Message); note.Location.IsZero() {
				items = append(items, item)
			} else {
				items = append(items, item+" ("+markdown(s.nameOf(note.Location))+")")
			}
		}
		if more := len(f.Notes) - hoverNotes; more > 0 {
			items = append(items, "- and "+wording.Counted(more, "more note"))
		}
		for _, suggestion := range f.Suggestions {
			items = append(items, "- **Try:** "+markdown(suggestion.Message+assumption(suggestion.Assumes)))
		}
		paragraphs = append(paragraphs, strings.Join(items, "\n"))
	}
	if len(findings) == 0 {
		paragraphs = append(paragraphs, "No cause was found.")
	}
	if said := remarkItems(h.remarks[at], findings); len(said) > 0 {
		paragraphs = append(paragraphs, "The compiler, on this line:\n"+strings.Join(said, "\n"))
	}
	return strings.Join(paragraphs, "\n\n")
}

// remarkItems lists the weightiest of the remarks that no finding tells of.
func remarkItems(remarks []result.AnnotatedRemark, findings []shownFinding) (items []string) {
	remarks = slices.Clone(remarks)
	slices.SortStableFunc(remarks, func(a, b result.AnnotatedRemark) int { return cmp.Compare(b.Weight.Rank(), a.Weight.Rank()) })
	for _, r := range remarks {
		item := "- " + markdown(string(r.Outcome)+": "+r.Message)
		if !slices.Contains(items, item) && !slices.ContainsFunc(findings, func(f shownFinding) bool { return slices.Contains(f.Records, r.Record) }) {
			items = append(items, item)
		}
	}
	if more := len(items) - hoverRemarks; more > 0 {
		items = append(items[:hoverRemarks], fmt.Sprintf("- and %d more", more))
	}
	return items
}

func assumption(assumes string) string {
	if assumes == "" {
		return ""
	}
	return " (assumes " + assumes + ")"
}

// codeOrMarkup matches code in backquotes, which stays as it is, or a character that could start markup.
var codeOrMarkup = pattern.Lazy("`+[^`]*`+|[`\\\\*<\\[&~#]|\\b_+|_+\\b")

// markdown makes a message show as it reads, whatever the user's source put into it.
func markdown(message string) string {
	return codeOrMarkup().ReplaceAllStringFunc(wording.Printable(message), func(match string) string {
		if len(match) > 2 && strings.Count(match, "`") == 2 && match[1] != '`' {
			return match
		}
		var escaped strings.Builder
		for _, r := range match {
			if strings.ContainsRune("`\\*<[&~#_", r) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		return escaped.String()
	})
}
