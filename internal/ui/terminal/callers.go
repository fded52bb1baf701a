package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
)

// shortCalls is how many callers, and callees, a function shows unless all are asked for.
const shortCalls = 3

// Callers writes a report's functions by total time, and then the path to each of its hotspots.
func Callers(w io.Writer, style Style, r *result.Report, full bool) error {
	p := &reportPage{page: page{Style: style}, report: r, full: full}
	p.summary()
	p.WriteByte('\n')
	p.line(dim, " total    self  function (shares of all samples)")
	for _, f := range r.Functions {
		p.put(red, fmt.Sprintf("%5.1f%%  ", 100*f.Total))
		p.put(plain, fmt.Sprintf("%5.1f%%  ", 100*f.Self))
		p.put(bold, f.Function)
		if f.Recursive {
			p.put(dim, ", recursive")
		}
		p.WriteByte('\n')
		p.calls("from:  ", f.Callers)
		p.calls("calls: ", f.Callees)
	}
	if n := r.Omitted.Functions; n > 0 {
		p.line(dim, counted(n, "more function")+": --top N shows more, --function NAME one, --full all their calls")
	}
	if cut := r.Samples.CutShort; cut > 0 {
		p.prose(0, dim, "", dim, percent(float64(cut)/float64(r.Samples.Total))+" of the stacks are cut short, so the totals of their outer callers are too low")
	}
	for i := range r.Hotspots {
		h := &r.Hotspots[i]
		p.WriteByte('\n')
		p.put(bold, fmt.Sprintf("%-2d ", h.Rank))
		p.put(red, fmt.Sprintf("%.1f%%  ", 100*h.Share))
		p.put(bold, h.Frame)
		p.line(cyan, strings.TrimRight("  "+p.place(h.Location)+p.chain(h), " "))
		p.callPath(h)
	}
	return p.flush(w)
}

func (p *reportPage) calls(label string, calls []result.CallTime) {
	var parts []string
	for i, call := range calls {
		if !p.full && i == shortCalls {
			parts = append(parts, fmt.Sprintf("and %d more", len(calls)-i))
			break
		}
		parts = append(parts, fmt.Sprintf("%s %.1f%%", call.Function, 100*call.Share))
	}
	if len(parts) > 0 {
		p.prose(18, dim, label, plain, strings.Join(parts, ", "))
	}
}

// callPath says through which calls most of a hotspot's time came.
func (p *reportPage) callPath(h *result.Hotspot) {
	var steps []string
	share := percent(1)
	for _, caller := range h.Path {
		step := caller.Function + " at " + p.place(caller.Location)
		if now := percent(caller.Share); now != share {
			step, share = step+" ("+now+" of its time)", now
		}
		steps = append(steps, step)
	}
	if len(steps) > 0 {
		p.prose(3, dim, "from: ", plain, strings.Join(steps, " < "))
	}
}
