package rules

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
)

// throughputRule says what a busy processor is doing, which is the best that is known where no other rule speaks.
var throughputRule = rule{name: "throughput", needs: ofSamples, run: func(s *study) []*draft {
	if s.waits.Behaviour == nil || s.busy() < longChain {
		return nil
	}
	counts := map[string]int{}
	var all, older int
	var work []bound.Culprit
	for in := range s.hotspot.Instructions(s.hotspot.Ranges) {
		runs := s.waits.Behaviour.Of(in).Runs
		if all += runs; runs > 0 {
			counts[sortOf(in)] += runs
			work = append(work, bound.Culprit{In: in, Share: float64(runs)})
		}
		if in.IsOlderForm() {
			older += runs
		}
	}
	sorts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	var mix []string
	for _, sort := range sorts[:min(len(sorts), 3)] {
		mix = append(mix, fmt.Sprintf("%d%% %s", percent(float64(counts[sort])/float64(all)), sort))
	}
	d := s.observe(builder.Busy{Count: uint32(math.Round(s.waits.Instructions)), Mix: strings.Join(mix, ", ")}, s.hotspot.Frame.Location, s.busy(), lastResort)
	if d.evidence = s.waits.Throughput.Evidence; 3*older < all {
		d.refuted = []premise{olderTarget}
	}
	if lines := s.byLine(work); len(lines) > furtherLines {
		for _, line := range lines[:furtherLines] {
			d.tell(s.observed(builder.HeavyLine{Percent: percent(line.Share / float64(all))}, s.lineOf(line.In)), asNote)
		}
	}
	s.tellCallers(d)
	return []*draft{d}
}}

func sortOf(in *code.Instruction) string {
	switch {
	case bound.CallingCost(in) > 0:
		return "calling and returning"
	case in.Flow != code.Next:
		return "branches"
	case in.Class.Has(code.Vector | code.Arithmetic), in.Class.Has(code.Shuffle):
		return "vector operations"
	case in.Class.Has(code.Float):
		return "scalar floating point"
	case in.Class.Has(code.Stack):
		return "stack accesses"
	case in.Class&(code.Load|code.Store) != 0:
		return "loads and stores"
	}
	return "integer operations and moves"
}
