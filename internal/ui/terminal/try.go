package terminal

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/timing"
	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/remark"
)

// statusWidth is the width of the column of outcomes.
const statusWidth = 14

// Trials writes the outcome of each trial under its hotspot, and then the best change in full.
func Trials(w io.Writer, style Style, r *trial.Result) error {
	p, t := &reportPage{page: page{Style: style}, report: r.Report}, &r.Try
	p.line(plain, fmt.Sprintf("baseline: %.3g s, timed by %s | %s in %.0f s", t.Seconds, clockOf(t.Clock, t.Figures), counted(t.Trials, "trial"), t.Elapsed))
	for i := range r.Hotspots {
		p.WriteByte('\n')
		p.tried(&r.Hotspots[i])
	}
	if len(r.Hotspots) == 0 {
		for _, idea := range t.Ideas {
			p.outcome(&idea)
		}
	}
	p.WriteByte('\n')
	var open []string
	if t.Inconclusive > 0 {
		open = append(open, fmt.Sprint(t.Inconclusive, " undecided"))
	}
	if t.Left > 0 {
		open = append(open, fmt.Sprint(t.Left, " untried"))
	}
	advice := strings.Join(open, " and ") + "; more --pairs would settle them"
	if t.Needed > 0 {
		advice = fmt.Sprintf("%s; --budget %v should settle them", strings.Join(open, " and "), t.Needed)
	}
	switch {
	case t.Best != nil:
		if len(open) > 0 {
			p.prose(0, dim, "open:    ", dim, "of the other changes, "+advice)
		}
		p.best(t.Best)
	case !t.OutputStable:
		p.line(bold, "no gain is claimed: the program's output differs between two runs of the baseline")
	case len(open) > 0:
		p.prose(0, yellow, "inconclusive: ", bold, "of the changes, "+advice)
	case t.Errors > 0:
		p.prose(0, red, "error: ", bold, counted(t.Errors, "change")+" could not be tested, and no other gains")
	case t.Trials == 0:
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
			return s.Trial == nil && s.Because == "" && (i > 0 || f.Minor) || slices.Contains(shown, s.Message+fmt.Sprint(s.Scopes))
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
			shown = append(shown, s.Message+fmt.Sprint(s.Scopes))
		}
	}
}

func (p *reportPage) outcome(s *result.Suggestion) {
	colour := map[result.Status]ink{result.Measured: green, result.Refuted: red, result.Untried: dim}[s.Status]
	if s.Trial != nil && s.Trial.Result == result.TrialError {
		colour = red
	}
	p.prose(3, colour, fmt.Sprintf("%-*s", statusWidth, s.Label()), plain, s.Message+p.scopes(s))
	detail := func(colour ink, text string) { p.prose(3+statusWidth, plain, "", colour, text) }
	switch t := s.Trial; {
	case t == nil:
	case s.Status == result.Measured:
		detail(bold, speedup(t))
	case t.Budget > 0 && t.Runs > 0:
		detail(dim, fmt.Sprintf("%s: %s; --budget %v should decide it", speedup(t), t.Reason, timing.Budget(t.Budget)))
	case t.Runs > 0:
		detail(dim, speedup(t)+": "+t.Reason)
	default:
		detail(dim, t.Reason)
	}
	if s.Declined != "" {
		detail(dim, "no patch: "+s.Declined)
	}
	if s.Because != "" && s.Status != result.Refuted {
		detail(dim, "since "+s.Because)
	}
	if s.Assumes != "" && s.Status != result.Refuted {
		detail(dim, "assumes "+s.Assumes)
	}
}

// scopes names the files that some of a suggestion's flags are kept to.
func (p *reportPage) scopes(s *result.Suggestion) string {
	var parts []string
	for _, scope := range s.Scopes {
		files := counted(len(scope.Files), "hot file")
		if len(scope.Files) == 1 {
			files = filepath.Base(scope.Files[0])
		}
		if len(scope.Flags) < len(s.Flags) {
			files += " for " + process.ShellLine(scope.Flags...)
		}
		parts = append(parts, "only in "+files)
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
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
	p.prose(0, bold, "change:  ", plain, s.Message+p.scopes(s))
	if s.Assumes != "" {
		p.prose(0, bold, "assumes: ", plain, s.Assumes+". Equal output on this input does not prove that.")
	}
	if len(s.Flags) > 0 {
		p.put(bold, "flags:   ")
		p.line(plain, process.ShellLine(s.Flags...))
	}
	for _, step := range s.Keep {
		p.prose(0, bold, "to keep: ", plain, step)
	}
	if s.Patch == "" {
		return
	}
	p.prose(0, bold, "patch:   ", dim, "for git apply in "+s.PatchDir+" (--patch FILE writes it)")
	for line := range strings.Lines(s.Patch) {
		p.line(map[byte]ink{'+': green, '-': red, '@': cyan}[line[0]], strings.ReplaceAll(strings.TrimRight(line, "\t\r\n"), "\t", "    "))
	}
}
