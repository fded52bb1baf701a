package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/check"
)

// shortCauses is the most causes that are shown of one failure.
const shortCauses = 5

// Check writes the assertions that do not hold, as a compiler writes errors, or else all of them.
func Check(w io.Writer, style Style, r *check.Result, all bool) error {
	p := page{Style: style}
	for _, a := range r.Assertions {
		if a.Status == check.Passed && !all {
			continue
		}
		colour := red
		if a.Status == check.Passed {
			colour = green
		}
		p.put(bold, p.place(a.Location)+": ")
		p.put(colour, string(a.Status)+": ")
		p.line(plain, strings.TrimSpace(a.Verb+" "+a.Name)+": "+a.Message)
		if a.Status == check.Passed {
			continue
		}
		if text := []rune(strings.TrimSpace(a.Excerpt)); len(text) > 0 {
			p.put(dim, fmt.Sprintf("   %4d |  ", a.Location.Line))
			p.line(plain, string(text[:min(len(text), excerptWidth)]))
		}
		p.causes(a.Causes)
		p.WriteByte('\n')
	}
	switch total := len(r.Assertions); {
	case total == 0:
		p.line(plain, "no assertion in "+counted(r.Files, "source file")+": write `// whyopt: expect vectorize` above a loop, and rebuild")
	case r.Invalid > 0:
		p.line(plain, fmt.Sprintf("%s: %d passed, %d failed, %d invalid", counted(total, "assertion"), r.Passed, r.Failed, r.Invalid))
	default:
		p.line(plain, fmt.Sprintf("%s: %d passed, %d failed", counted(total, "assertion"), r.Passed, r.Failed))
	}
	return p.flush(w)
}

func (p *page) causes(causes []check.Cause) {
	for i, cause := range causes {
		if i == shortCauses {
			p.line(dim, "   "+counted(len(causes)-i, "more cause")+": --json has all")
			return
		}
		p.prose(3, plain, "", yellow, cause.Message+p.bracketed(cause.Location))
		copied := strings.TrimPrefix(p.inlinedInto(cause.InlinedAt, cause.Display), ", ")
		if copied == "" {
			copied = "in " + cause.Display
		}
		p.prose(3, bold, "copy: ", cyan, copied)
		for _, note := range cause.Notes[:min(len(cause.Notes), shortNotes)] {
			p.prose(3, bold, "note: ", plain, note.Message+p.bracketed(note.Location))
		}
		for _, s := range cause.Suggestions[:min(len(cause.Suggestions), shortSuggestions)] {
			if s.Assumes != "" {
				s.Message += " (assumes " + s.Assumes + ")"
			}
			p.prose(3, green, "try:  ", plain, s.Message)
		}
	}
}
