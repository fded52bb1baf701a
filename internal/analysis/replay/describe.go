package replay

import (
	"fmt"
	"math"
	"strings"

	"github.com/whyopt/whyopt/internal/program/code"
)

// leastRuns is the fewest from which a rate is worth printing.
const leastRuns = 4

// Describe says in a few words what is notable in an instruction's habit, or nothing.
func (b *Behaviour) Describe(in *code.Instruction) string {
	h := b.Of(in)
	if h.Runs < leastRuns {
		return ""
	}
	var parts []string
	say := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	rate := func(count int) string { return fmt.Sprintf("%d%%", 100*count/h.Runs) }
	taken := 0
	for next, count := range h.Next {
		if next == nil || next.Address != in.Range().End() {
			taken += count
		}
	}
	say(in.Flow == code.Branch, fmt.Sprintf("taken %d of %d", taken, h.Next.Total()))
	say(in.Flow != code.Branch && len(h.Next) == 1, "one target")
	say(in.Flow != code.Branch && len(h.Next) > 1, fmt.Sprint(len(h.Next), " targets"))
	say(20*h.Mispredicted >= h.Runs, "unpredictable "+rate(h.Mispredicted))
	if a := h.Access; a != nil && !in.Class.Has(code.Stack) && (in.Class.Has(code.Load) || in.Class.Has(code.Store)) {
		say(a.Pattern == Fixed, "one address")
		moves := [...]string{Sequential: "sequential", Strided: fmt.Sprint("stride ", a.Stride), Scattered: "scattered", Chased: "pointer chase"}
		say(a.Pattern != Fixed, moves[a.Pattern]+" over "+Size(a.Footprint))
		say(a.Sharing != nil, "line shared with another thread")
	}
	say(len(h.Stalls) > 0, "half overlaps a store "+rate(h.Stalls.Total()))
	say(h.Effects.Divisor.Bytes > 0 && h.NewDivisors == 0, "divisor never changed")
	say(h.Effects.Divisor.Bytes > 0 && h.NewDivisors > 0, "divisor changed "+rate(h.NewDivisors))
	return strings.Join(parts, ", ")
}

// Size returns an estimate of bytes to the one or two digits that it is good for.
func Size(bytes uint64) string {
	size, units := float64(bytes), []string{"bytes", "KB", "MB", "GB"}
	for ; size >= 1000 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	if size >= 100 {
		size = 10 * math.Round(size/10)
	}
	return fmt.Sprintf("%.0f %s", size, units[0])
}
