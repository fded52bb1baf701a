package terminal

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/remark"
)

// What a short report shows of each hotspot, so that the whole fits a screen.
const (
	shortFindings    = 2
	shortNotes       = 3
	shortSuggestions = 2
	shortChain       = 3
	excerptWidth     = 110
)

// Report writes a report. Unless full, it shows only the head of each list and says what is left.
func Report(w io.Writer, style Style, r *result.Report, full bool) error {
	p := &reportPage{page: page{Style: style}, report: r, full: full}
	p.summary()
	for i := range r.Hotspots {
		p.WriteByte('\n')
		p.hotspot(&r.Hotspots[i])
	}
	p.footer()
	return p.flush(w)
}

type reportPage struct {
	page
	report *result.Report
	full   bool
	// shown is the last line that was quoted, which a note does not repeat.
	shown remark.Location
	// cut counts the current hotspot's notes and suggestions that were left out.
	cut int
}

func (p *reportPage) summary() {
	r := p.report
	var basis string
	switch r.RankedBy {
	case result.BySamples:
		if r.Samples.Seconds > 0 {
			basis = fmt.Sprintf("%.2f s of CPU, ", r.Samples.Seconds)
		}
		basis += counted(r.Samples.Total, "sample") + elsewhere(r.Samples)
	case result.ByCounts:
		basis = "no profile: ranked by PGO counts"
	case result.ByLoopDepth:
		basis = "no profile: ranked by loop depth"
	default:
		basis = "no binary: ranked by missed optimizations"
	}
	p.line(plain, fmt.Sprintf("%s | %s, %s shown", basis, counted(r.Records, "remark"), counted(len(r.Hotspots), "hotspot")))
}

// elsewhere names the largest shares of the samples that are in no hotspot.
func elsewhere(samples result.Samples) string {
	names := slices.SortedFunc(maps.Keys(samples.Other), func(a, b string) int {
		return cmp.Or(cmp.Compare(samples.Other[b], samples.Other[a]), cmp.Compare(a, b))
	})
	var shares []string
	for _, name := range names[:min(len(names), 3)] {
		if share := float64(samples.Other[name]) / float64(samples.Total); share >= 0.01 {
			short, _, _ := strings.Cut(strings.Trim(name, "[]"), ".so")
			shares = append(shares, percent(share)+" in "+short)
		}
	}
	if len(shares) == 0 {
		return ""
	}
	return " (" + strings.Join(shares, ", ") + ")"
}

func (p *reportPage) hotspot(h *result.Hotspot) {
	p.put(bold, fmt.Sprintf("%-2d ", h.Rank))
	switch {
	case p.report.RankedBy == result.BySamples:
		p.put(red, fmt.Sprintf("%.1f%%  ", 100*h.Share))
	case h.Count > 0:
		p.put(red, thousands(h.Count)+" times  ")
	case h.LoopDepth > 0:
		p.put(red, fmt.Sprintf("depth %d  ", h.LoopDepth))
	}
	p.put(bold, h.Frame)
	p.put(cyan, strings.TrimRight("  "+p.place(h.Location)+p.chain(h), " "))
	if h.Bound != "" && h.Bound != result.BoundUnknown {
		p.put(dim, "  bound: "+string(h.Bound))
	}
	p.WriteByte('\n')
	p.shown = remark.Location{}
	p.excerpt(3, h.Location, h.Excerpt)
	p.shown = h.Location
	if !h.Dispatch.IsZero() {
		p.prose(3, dim, "", dim, "this is one handler of the dispatch at "+p.place(h.Dispatch))
	}
	if h.Origin != nil {
		p.prose(3, dim, "", dim, "the code is from "+h.Origin.Frame+" at "+p.place(h.Origin.Location))
	}
	if h.UserLine != nil && h.UserLine.Excerpt != "" {
		p.prose(3, dim, "", dim, "your line, in "+h.UserLine.Frame+" at "+p.place(h.UserLine.Location)+":")
		p.excerpt(3, h.UserLine.Location, h.UserLine.Excerpt)
	}
	if len(h.Folded) > 1 {
		p.prose(3, dim, "", dim, "identical functions were folded into this code: "+strings.Join(h.Folded[:min(len(h.Folded), 8)], ", ")+"; to tell them apart, link without --icf")
	}
	if p.full {
		p.callPath(h)
	}
	shown := p.head(h.Findings)
	for i := range shown {
		p.finding(&shown[i], i == 0)
	}
	if len(shown) == 0 {
		p.prose(3, plain, "", dim, p.whyNothing(h))
	}
	p.rest(h, len(h.Findings)-len(shown))
}

// head returns the findings to show. A minor one is among them only if it is the best that is known.
func (p *reportPage) head(findings []result.Finding) []result.Finding {
	if p.full {
		return findings
	}
	n := min(len(findings), shortFindings)
	for n > 1 && findings[n-1].Minor {
		n--
	}
	return findings[:n]
}

func (p *reportPage) whyNothing(h *result.Hotspot) string {
	switch {
	case p.report.RankedBy != result.BySamples:
		return "no cause found: no remark stands here, and a profile would show what the code waits for"
	case p.report.Samples.Steps == 0:
		return "no cause found: no remark stands here, and the samples are spread evenly"
	}
	return "no cause found: no remark stands here, and the run was too short to watch this code"
}

// chain tells where a hotspot was inlined. A long one keeps its first sites and its last.
func (p *reportPage) chain(h *result.Hotspot) string {
	if len(h.InlinedAt) == 0 {
		return ""
	}
	sites := make([]string, len(h.InlinedAt))
	for i, site := range h.InlinedAt {
		sites[i] = cmp.Or(p.place(site), "?")
		if i > 0 && site.File == h.InlinedAt[i-1].File || i == 0 && site.File == h.Location.File && len(sites[i]) > 20 {
			sites[i] = ":" + strconv.Itoa(int(site.Line))
		}
	}
	if last := len(sites) - 1; !p.full && last > shortChain {
		sites = append(sites[:shortChain-1], fmt.Sprintf("%d more", last-shortChain+1), p.place(h.InlinedAt[last]))
	}
	return ", inlined at " + strings.Join(sites, " < ") + " in " + h.Display
}

// quotes reports whether a line is worth quoting: it is not the last one quoted, nor a lone brace.
func (p *reportPage) quotes(location remark.Location, text string) bool {
	return strings.Trim(text, "{}; \t") != "" && !p.isShown(location)
}

func (p *reportPage) isShown(location remark.Location) bool {
	return location.File == p.shown.File && location.Line == p.shown.Line
}

// excerpt quotes a source line; of a long one, the part at the location's column.
func (p *reportPage) excerpt(indent int, location remark.Location, text string) {
	if !p.quotes(location, text) {
		return
	}
	p.shown = location
	width := excerptWidth
	if p.Width > 0 {
		width = max(p.Width-indent-12, 30)
	}
	if start := int(location.Column) - 1 - width/4; len(strings.TrimSpace(text)) > width && start > 0 && start < len(text) {
		text = "…" + strings.ToValidUTF8(text[start:], "")
	}
	if runes := []rune(strings.TrimSpace(text)); len(runes) > width {
		text = string(runes[:width]) + "…"
	}
	p.put(dim, fmt.Sprintf("%*s%4d |  ", indent, "", location.Line))
	p.line(plain, strings.TrimSpace(text))
}

func (p *reportPage) finding(f *result.Finding, first bool) {
	colour := yellow
	if f.Outcome == remark.Passed {
		colour = green
	}
	message := f.Message
	if f.Repeats > 0 {
		message += fmt.Sprintf(" (and %d more like it)", f.Repeats)
	}
	label := ""
	switch {
	case !first:
		label = "also: "
	case f.Minor && f.Outcome != remark.Passed:
		label = "no cause found, only: "
	}
	p.prose(3, bold, label, colour, message+p.where(f.Location, f.Excerpt))
	p.excerpt(3, f.Location, f.Excerpt)

	notes, suggestions := f.Notes, foldSuggestions(f.Suggestions)
	p.cut += len(notes) + len(suggestions)
	if !p.full {
		limit := shortNotes
		if !first {
			limit = 0
		}
		notes, suggestions = notes[:min(len(notes), limit)], suggestions[:min(len(suggestions), max(1, min(limit, shortSuggestions)))]
	}
	for _, note := range notes {
		p.prose(3, bold, "note: ", plain, note.Message+p.where(note.Location, note.Excerpt))
		p.excerpt(3, note.Location, note.Excerpt)
	}
	for _, s := range suggestions {
		text := s.Message
		if s.Assumes != "" {
			text += " (assumes " + s.Assumes + ")"
		}
		p.prose(3, green, "try:  ", plain, text)
	}
	p.cut -= len(notes) + len(suggestions)
}

// where names a location, unless the line number of its excerpt will do.
func (p *reportPage) where(location remark.Location, excerpt string) string {
	if location.IsZero() || p.isShown(location) || location.File == p.shown.File && p.quotes(location, excerpt) {
		return ""
	}
	return " [" + p.place(location) + "]"
}

// rest says what is not shown of a hotspot.
func (p *reportPage) rest(h *result.Hotspot, findings int) {
	var rest []string
	if findings > 0 {
		rest = append(rest, counted(findings, "finding"))
	}
	if p.cut > 0 {
		rest = append(rest, counted(p.cut, "note"))
		p.cut = 0
	}
	if h.Hidden.Cold > 0 {
		rest = append(rest, counted(h.Hidden.Cold, "remark")+" only for "+coldCode(h))
	}
	if n := h.Hidden.Routine + h.Hidden.Superseded; n > 0 {
		rest = append(rest, counted(n, "routine remark"))
	}
	if len(rest) > 0 {
		p.prose(3, dim, "", dim, "not shown: "+strings.Join(rest, ", "))
	}
}

// coldCode names the code for which a hotspot's cold records hold.
func coldCode(h *result.Hotspot) string {
	names := map[remark.Role]string{remark.RoleVector: "the vector body", remark.RoleRemainder: "the remainder", remark.RoleFallback: "the scalar fallback"}
	for _, part := range h.Parts {
		if name := names[part.Role]; name != "" && slices.Equal(h.Hidden.ColdRoles, []remark.Role{part.Role}) {
			if h.Samples > 0 {
				name += " (" + percent(part.Share) + " of its time)"
			}
			return name
		}
	}
	return "cold paths"
}

func (p *reportPage) footer() {
	r := p.report
	p.WriteByte('\n')
	if n := r.Omitted.Hotspots; n > 0 {
		text := counted(n, "more hotspot")
		if r.RankedBy == result.BySamples {
			text += " (" + percent(r.Omitted.Share) + ")"
		}
		p.line(dim, text+": --top N shows more, --full all their findings")
	}
	if r.RankedBy == result.BySamples && r.Samples.Steps == 0 {
		p.line(dim, "whyopt profile --deep would add mispredictions, access patterns, trip counts and call targets")
	}
	if len(r.Hotspots) == 0 || r.Hotspots[0].Binary == "" {
		return
	}
	top := &r.Hotspots[0]
	command := process.ShellLine("whyopt", "annotate", p.path(top.Binary), top.Display)
	if r.Profile != "" {
		command += " --profile " + process.ShellLine(p.path(r.Profile))
	}
	p.line(dim, "every remark, on its instruction: "+command)
}

// path returns a path that works from Dir.
func (p *reportPage) path(file string) string {
	if relative, err := filepath.Rel(p.Dir, file); err == nil && filepath.IsLocal(relative) {
		return "./" + relative
	}
	return file
}
