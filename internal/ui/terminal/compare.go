package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/diff"
	"github.com/whyopt/whyopt/internal/fix/compare"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/fix/timing"
)

// Compare writes how a new program fares against an old one.
func Compare(w io.Writer, style Style, r *compare.Result) error {
	p := page{Style: style}
	p.prose(0, plain, "", map[timing.Outcome]ink{timing.Faster: green, timing.Slower: red, timing.Same: bold, timing.Inconclusive: yellow}[r.Result], r.Summary())
	switch {
	case r.OutputSame:
		p.prose(0, bold, "output: ", plain, "the same")
	case !r.OutputStable:
		p.prose(0, bold, "output: ", yellow, "cannot be checked, since that of "+r.Old+" differs from run to run")
	default:
		p.prose(0, plain, "", red, r.Difference)
	}
	if r.Runs == 0 {
		return p.flush(w)
	}
	p.prose(0, bold, "clock:  ", plain, clockOf(r.Clock, r.Figures))
	p.WriteByte('\n')
	row := func(colour ink, old, new float64, name string) {
		p.line(colour, fmt.Sprintf("%8.3f s %8.3f s %+8.3f s  %s", old, new, new-old, name))
	}
	p.line(dim, fmt.Sprintf("%10s %10s %10s  %s", "old", "new", "change", "CPU time in"))
	row(bold, r.OldSeconds, r.NewSeconds, "all")
	steady := 0
	for _, f := range r.Functions {
		if !f.Moved {
			steady++
			continue
		}
		row(map[bool]ink{true: green, false: red}[f.NewSeconds < f.OldSeconds], f.OldSeconds, f.NewSeconds, f.Function)
		for _, c := range f.Decisions {
			p.prose(4, plain, "", yellow, c.Message+p.bracketed(c.Location))
			if c.Effect == diff.Regression {
				p.side("   new: ", c.New, false)
			} else {
				p.side("   old: ", c.Old, false)
			}
		}
	}
	var rest []string
	if steady > 0 {
		rest = append(rest, counted(steady, "hot function")+" within the noise (--json)")
	}
	if r.OmittedFunctions > 0 {
		rest = append(rest, counted(r.OmittedFunctions, "more function")+" (--top 0)")
	}
	if r.OmittedDecisions > 0 {
		rest = append(rest, counted(r.OmittedDecisions, "changed decision")+" of less weight (whyopt diff)")
	}
	if len(rest) > 0 {
		p.WriteByte('\n')
		p.prose(0, dim, "not shown: ", dim, strings.Join(rest, ", "))
	}
	return p.flush(w)
}

func clockOf(clock runner.Clock, figures string) string {
	switch clock {
	case runner.Wall:
		return "the wall clock"
	case runner.Own:
		return figures
	}
	return "CPU time"
}
