package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/verdict"
	"github.com/whyopt/whyopt/internal/analysis/wording"
)

// mostRows is more hotspots, changes or remarks than a reply has room for.
const mostRows = 20

type paging struct {
	Top  uint16 `json:"top,omitempty" jsonschema:"the most rows to return; fewer come if they would not fit in 8 KB"`
	Skip uint32 `json:"skip,omitempty" jsonschema:"the number of rows to pass over"`
}

func (p paging) rows(usual int) int { return min(cmp.Or(int(p.Top), usual), mostRows) }

type hotspotsInput struct {
	build
	Tag  string `json:"tag,omitempty" jsonschema:"only findings with this tag, such as vectorize, inline, alias, copy or spill"`
	Text string `json:"text,omitempty" jsonschema:"only findings with this text in their message, kind, function or file"`
	paging
}

type hotspotsOutput struct {
	page
	Hotspots []hotspotRow `json:"hotspots,omitempty"`
}

func (s *server) hotspots(in hotspotsInput) (out hotspotsOutput, _ error) {
	session, err := s.open(in.build)
	if err != nil {
		return out, err
	}
	query := report.Query{Skip: int(in.Skip), Top: in.rows(5), Text: in.Text}
	if in.Tag != "" {
		query.Tags = []string{in.Tag}
	}
	r, err := session.Report(query)
	if err != nil {
		return out, err
	}
	all := len(r.Hotspots) + r.Omitted.Hotspots
	summary := fmt.Sprintf("%s, %s; %s.", wording.Counted(all, "hotspot"), wording.Counted(r.Records, "remark"), basis(r))
	switch {
	case all == 0:
		summary += " There is nothing to rank: the inputs hold no code with line tables and no missed optimization."
	case r.Selected == 0:
		summary += " None has a finding that matches the tag and text: call again without them."
	case len(r.Hotspots) > 0:
		summary += " First: " + s.gist(&r.Hotspots[0])
	}
	rows := s.briefRows(session.Session, r)
	return fit(len(rows), func(n int) hotspotsOutput {
		return hotspotsOutput{newPage(summary, r.Selected, query.Skip, n, slices.Concat(session.warnings, r.Warnings)), rows[:n]}
	}), nil
}

// briefRows gives each of a report's hotspots its first finding and its callers.
func (s *server) briefRows(session *report.Session, r *result.Report) (rows []hotspotRow) {
	// Without the graph, as of remarks that have no binary, there are just no callers.
	var graph *result.CallGraph
	if r.RankedBy == result.BySamples {
		graph, _ = session.CallGraph("")
	}
	for i := range r.Hotspots {
		row := s.hotspotRow(&r.Hotspots[i], depth{findings: 1, suggestions: 1})
		if graph != nil {
			row.Callers = s.callers(graph, r.Hotspots[i].Function)
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *server) callers(graph *result.CallGraph, symbol string) (callers []string) {
	const most = 2
	edges := slices.DeleteFunc(slices.Clone(graph.Edges), func(e result.CallEdge) bool {
		return e.Samples == 0 || graph.Nodes[e.Callee-1].Function != symbol
	})
	slices.SortStableFunc(edges, func(a, b result.CallEdge) int { return cmp.Compare(b.Samples, a.Samples) })
	for _, e := range head(edges, most) {
		text := clip(graph.Nodes[e.Caller-1].Display, nameBytes)
		if len(e.Sites) > 0 {
			text += " at " + s.place(e.Sites[0])
		}
		callers = append(callers, fmt.Sprintf("%s (%.0f%% of all samples)", text, 100*float64(e.Samples)/float64(graph.TotalSamples)))
	}
	return callers
}

func basis(r *result.Report) string {
	switch r.RankedBy {
	case result.BySamples:
		return fmt.Sprintf("ranked by %d samples, of which %d are in other code, such as libraries", r.Samples.Total, r.Samples.Total-r.Samples.Attributed)
	case result.ByCounts:
		return "ranked by PGO counts"
	case result.ByLoopDepth:
		return `ranked by loop depth, a guess: pass a profile from "whyopt profile -- PROGRAM" to rank by time`
	}
	return "ranked by missed optimizations, a guess: pass the binary and a profile to rank by time"
}

// gist says in a sentence where a hotspot is and what holds it back.
func (s *server) gist(h *result.Hotspot) string {
	text := clip(h.Frame, nameBytes)
	if h.Share > 0 {
		text = fmt.Sprintf("%.1f%% in %s", 100*h.Share, text)
	}
	if !h.Location.IsZero() {
		text += " at " + s.place(h.Location)
	}
	if len(h.InlinedAt) > 0 {
		text += ", inlined at " + s.place(h.InlinedAt[0])
	}
	if len(h.Findings) == 0 {
		return text + ": no cause found; annotate shows its instructions."
	}
	return text + ": " + clip(h.Findings[0].Message, nameBytes)
}

type whyInput struct {
	build
	At       string `json:"at,omitempty" jsonschema:"FILE:LINE, of a statement or of a call that was inlined; FILE may be the end of a path"`
	Function string `json:"function,omitempty" jsonschema:"a function's name, which may have been inlined"`
	paging
}

type whyOutput struct {
	page
	Hotspots     []hotspotRow `json:"hotspots,omitempty" jsonschema:"one for each inlined copy, hottest first"`
	RemarksTotal int          `json:"remarks_total" jsonschema:"the final remarks made at that place, of which remarks has the weightiest"`
	Remarks      []string     `json:"remarks,omitempty"`
}

func (s *server) why(in whyInput) (out whyOutput, err error) {
	query := report.Query{Skip: int(in.Skip), Top: in.rows(3), Function: in.Function}
	if in.At == "" && in.Function == "" {
		return out, errors.New("give at, as FILE:LINE, or function")
	}
	if in.At != "" {
		if query.At, err = listing.ParsePlace(in.At); err != nil {
			return out, err
		}
	}
	session, err := s.open(in.build)
	if err != nil {
		return out, err
	}
	r, err := session.Report(query)
	if err != nil {
		return out, err
	}
	selector := listing.Filter{At: query.At, Function: in.Function}.Selector(session.Catalog())
	said, err := verdict.NewReader(session.Session).Standing(selector.Selects, mostRows)
	if err != nil {
		return out, err
	}
	summary := s.whySummary(r, said.Total)
	// Remarks give way first, then hotspots, and last the lesser findings of the one that is left.
	const findings = 4
	remarks := min(len(said.Facts), 8)
	return fit(findings+len(r.Hotspots)+remarks, func(room int) whyOutput {
		rows := min(max(room-findings, 1), len(r.Hotspots))
		out := whyOutput{page: newPage(summary, r.Selected, query.Skip, rows, slices.Concat(session.warnings, r.Warnings)), RemarksTotal: said.Total}
		d := depth{findings: min(room, findings), notes: min(room+1, 4), suggestions: min(room, 3)}
		for i := range rows {
			out.Hotspots, d = append(out.Hotspots, s.hotspotRow(&r.Hotspots[i], d)), depth{1, 1, 1}
		}
		for _, fact := range head(said.Facts, max(room-findings-len(r.Hotspots), 0)) {
			out.Remarks = append(out.Remarks, s.placed(fact.Location, fmt.Sprintf("%s %s: %s", fact.Outcome, fact.Kind, fact.Message)))
		}
		return out
	}), nil
}

func (s *server) whySummary(r *result.Report, remarks int) string {
	summary := fmt.Sprintf("%s and %s there.", wording.Counted(r.Selected, "hotspot"), wording.Counted(remarks, "final remark"))
	switch {
	case len(r.Hotspots) > 0:
		return summary + " First: " + s.gist(&r.Hotspots[0])
	case r.Selected > 0:
		return summary
	case remarks > 0 && r.RankedBy == result.BySamples:
		return summary + " No sample fell in that code, so changing it will not speed up the profiled run."
	case remarks > 0:
		return summary + " No hotspot has that code: it was optimized away, or nothing was declined in it."
	case r.RankedBy == result.BySamples:
		return summary + " No sample fell there and the compiler said nothing of it: check the name or the line against those that hotspots gives."
	}
	return summary + " The build has no code from there: check the name or the line against those that hotspots gives, and that the file was built with whyopt build."
}
