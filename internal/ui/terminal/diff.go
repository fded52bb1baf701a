package terminal

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/diff"
	"github.com/whyopt/whyopt/remark"
)

// Diff writes the changes between two builds.
func Diff(w io.Writer, style Style, r *diff.Result) error {
	p := page{Style: style}
	p.line(plain, r.Summary())
	inks := map[diff.Effect]ink{diff.Regression: red, diff.Improvement: green, diff.Neutral: bold}
	for _, c := range r.Changes {
		p.WriteByte('\n')
		p.put(inks[c.Effect], c.Effect.Word()+"  ")
		if c.Share > 0 {
			p.put(red, fmt.Sprintf("%.1f%%  ", 100*c.Share))
		}
		p.put(bold, c.Frame)
		p.line(cyan, strings.TrimRight("  "+p.place(c.Location)+p.inlinedInto(c.InlinedAt, c.Display), " "))
		p.prose(3, plain, "", inks[c.Effect], c.Message)
		p.side("old: ", c.Old, false)
		p.side("new: ", c.New, c.Effect == diff.Regression)
	}
	if r.Omitted > 0 {
		p.WriteByte('\n')
		p.line(dim, counted(r.Omitted, "more change")+": --top 0 shows all")
	}
	return p.flush(w)
}

func (p *page) side(label string, side *diff.Side, withNotes bool) {
	if side == nil {
		return
	}
	p.prose(3, bold, label, plain, side.Message+p.bracketed(side.Location))
	for i, note := range side.Notes {
		if withNotes && i < shortNotes {
			p.prose(8, bold, "note: ", plain, note.Message+p.bracketed(note.Location))
		}
	}
}

// inlinedInto tells where code was inlined. A long chain keeps its first site and its last.
func (p *page) inlinedInto(chain []remark.Location, function string) string {
	if len(chain) == 0 {
		return ""
	}
	sites := make([]string, len(chain))
	for i, site := range chain {
		sites[i] = cmp.Or(p.place(site), "?")
	}
	if last := len(sites) - 1; last >= shortChain {
		sites = []string{sites[0], fmt.Sprintf("%d more", last-1), sites[last]}
	}
	return ", inlined at " + strings.Join(sites, " < ") + " in " + function
}

func (p *page) bracketed(location remark.Location) string {
	if location.IsZero() {
		return ""
	}
	return " [" + p.place(location) + "]"
}
