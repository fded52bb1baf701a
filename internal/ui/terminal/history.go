package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/toolchain/history"
	"github.com/whyopt/whyopt/remark"
)

// History writes a function's steps, each with its remarks and any diff.
func History(w io.Writer, style Style, h *history.History) error {
	p := &page{Style: style}
	changed := 0
	for _, step := range h.Steps {
		if step.Changed {
			changed++
		}
	}
	p.put(bold, h.Display)
	p.line(plain, fmt.Sprintf(" in %s: %s in %.1f ms, of which %s changed it", h.Source, counted(h.Executions, "pass execution"), 1000*h.Seconds, thousands(changed)))
	p.line(dim, fmt.Sprintf("%5s %8s %11s %6s  %s", "#", "ms", "lines", "size", "pass"))
	for _, step := range h.Steps {
		p.step(step)
	}
	if len(h.Calls) > 0 {
		p.line(bold, "calls to it")
		p.remarkLines(h.Calls)
	}
	if !h.Emitted {
		p.line(dim, "no machine code was made for it: it was deleted, or this compile ends in IR")
	}
	return p.flush(w)
}

func (p *page) step(s *history.Step) {
	var time, lines, size string
	if s.Seconds != nil {
		time = fmt.Sprintf("%.3f", 1000**s.Seconds)
	}
	if s.Added+s.Removed > 0 {
		lines = fmt.Sprintf("+%d -%d", s.Added, s.Removed)
	} else if !s.Changed {
		lines = "unchanged"
	}
	if s.Instructions > 0 {
		size = thousands(s.Instructions)
	}
	p.put(plain, fmt.Sprintf("%5d %8s %11s %6s  ", s.Number, time, lines, size))
	p.put(bold, s.Pass)
	if s.Scope != history.Function {
		p.put(dim, "  "+strings.TrimSpace(string(s.Scope)+" "+s.Loop))
	}
	p.WriteByte('\n')
	p.remarkLines(s.Remarks)
	for line := range strings.Lines(s.Diff) {
		p.line(map[byte]ink{'+': green, '-': red, '@': cyan}[line[0]], strings.TrimSuffix(line, "\n"))
	}
}

// remarkLines writes records in order, and a run of equal ones once.
func (p *page) remarkLines(lines []jsonl.Line) {
	const indent = 8
	for i := 0; i < len(lines); {
		line, run := lines[i], 1
		for i+run < len(lines) && lines[i+run].Message == line.Message && lines[i+run].Location == line.Location {
			run++
		}
		text := strings.TrimSpace(fmt.Sprintf("%s %s [%s]", p.place(line.Location), strings.TrimSpace(line.Message), line.Kind))
		if run > 1 {
			text += fmt.Sprintf(" (%d times)", run)
		}
		colour := map[remark.Outcome]ink{remark.Passed: green, remark.Missed: yellow, remark.Failed: red}[line.Outcome]
		p.prose(indent, colour, fmt.Sprintf("%-9s", line.Outcome), plain, text)
		i += run
	}
}
