package terminal

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/remark"
)

// statusWidth is the width of the column of statuses.
const statusWidth = 11

// Trials writes the outcome of each trial under its hotspot, and then the best change in full.
func Trials(w io.Writer, style Style, result *trial.Result) error {
	p := &reportPage{page: page{Style: style}, report: result.Report}
	clock := "of CPU"
	if result.Try.Clock == trial.Wall {
		clock = "by the wall clock"
	}
	p.line(plain, fmt.Sprintf("baseline: %.3g s %s | %s in %.0f s", result.Try.Seconds, clock, counted(result.Try.Trials, "trial"), result.Try.Elapsed))
	for i := range result.Hotspots {
		p.WriteByte('\n')
		p.tried(&result.Hotspots[i])
	}
	p.WriteByte('\n')
	switch best := result.Try.Best; {
	case best != nil:
		p.best(best)
	case !result.Try.OutputStable:
		p.line(bold, "no gain is claimed: the program's output differs between two runs of the baseline")
	case result.Try.Trials == 0 && result.Try.Left == 0:
		p.line(bold, "nothing to try: no suggestion for these hotspots can be applied by a machine")
	default:
		p.line(bold, "no gain found")
	}
	return p.flush(w)
}

func (p *reportPage) tried(h *result.Hotspot) {
	p.put(bold, fmt.Sprintf("%-2d ", h.Rank))
	if p.report.RankedBy == result.BySamples {
		p.put(red, fmt.Sprintf("%.1f%%  ", 100*h.Share))
	}
	p.put(bold, h.Frame)
	p.line(cyan, strings.TrimRight("  "+p.place(h.Location)+p.chain(h), " "))
	p.shown = remark.Location{}
	p.excerpt(3, h.Location, h.Excerpt)
	var shown []string
	for i, f := range h.Findings {
		suggestions := slices.DeleteFunc(slices.Clone(f.Suggestions), func(s result.Suggestion) bool {
			return s.Status == result.Untried && (i > 0 || f.Minor) || slices.Contains(shown, s.Message)
		})
		if i == 0 || len(suggestions) > 0 {
			p.prose(3, plain, "", yellow, f.Message)
		}
		order := []result.Status{result.Measured, result.Confirmed, result.Refuted, result.Untried}
		slices.SortStableFunc(suggestions, func(a, b result.Suggestion) int {
			return cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status))
		})
		for _, s := range suggestions {
			p.outcome(&s)
			shown = append(shown, s.Message)
		}
	}
}

func (p *reportPage) outcome(s *result.Suggestion) {
	colour := map[result.Status]ink{result.Measured: green, result.Refuted: red, result.Untried: dim}[s.Status]
	p.prose(3, colour, fmt.Sprintf("%-*s", statusWidth, s.Status), plain, s.Message)
	detail := func(colour ink, text string) { p.prose(3+statusWidth, plain, "", colour, text) }
	switch {
	case s.Trial == nil:
	case s.Status == result.Measured:
		detail(bold, speedup(s.Trial))
	case s.Trial.Runs > 0:
		detail(dim, speedup(s.Trial)+": "+s.Trial.Reason)
	default:
		detail(dim, s.Trial.Reason)
	}
	if s.Assumes != "" && s.Status != result.Refuted {
		detail(dim, "assumes "+s.Assumes)
	}
}

func speedup(t *result.Trial) string {
	digits := 2
	if t.Speedup >= 10 {
		digits = 1
	}
	return fmt.Sprintf("%.*fx (%.*f to %.*f, %d pairs of runs)", digits, t.Speedup, digits, t.Interval[0], digits, t.Interval[1], t.Runs)
}

func (p *reportPage) best(s *result.Suggestion) {
	p.prose(0, green, "best:    ", bold, speedup(s.Trial)+": "+s.Trial.Reason)
	p.prose(0, bold, "change:  ", plain, s.Message)
	if s.Assumes != "" {
		p.prose(0, bold, "assumes: ", plain, s.Assumes+". Equal output on this input does not prove that.")
	}
	if len(s.Flags) > 0 {
		p.put(bold, "flags:   ")
		p.line(plain, process.ShellLine(s.Flags...))
	}
	if s.Patch == "" {
		return
	}
	p.prose(0, bold, "patch:   ", dim, "for git apply in "+s.PatchDir+" (--patch FILE writes it)")
	for line := range strings.Lines(s.Patch) {
		p.line(map[byte]ink{'+': green, '-': red, '@': cyan}[line[0]], strings.ReplaceAll(strings.TrimRight(line, "\t\r\n"), "\t", "    "))
	}
}
