package rules

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// The sorts of link in a dependence chain.
const (
	integerLink = iota
	floatLink
	dividerLink
	loadLink
	storeLink
)

// longChain is the part of the time from which a chain is worth a finding: the model is not finer.
const longChain = 0.25

var chainRule = rule{name: "dependence chains", needs: ofSamples, run: func(s *study) []*draft {
	wait := &s.waits.Latency
	saves := wait.ShareOf(s.isUnexplained)
	if saves < longChain || s.waits.Cycles < 1.5*s.waits.Ideal {
		return nil
	}
	shares := map[int]float64{}
	for _, c := range wait.Culprits {
		if s.isUnexplained(c.In) {
			shares[s.linkOf(c.In)] += c.Share
		}
	}
	shares[dividerLink] *= 2 // they are few, and so easier to remove than the operations between them
	link := slices.MaxFunc(slices.Sorted(maps.Keys(shares)), func(a, b int) int { return cmp.Compare(shares[a], shares[b]) })
	slowest := s.byLine(slices.DeleteFunc(slices.Clone(wait.Culprits), func(c bound.Culprit) bool { return !s.isUnexplained(c.In) || s.linkOf(c.In) != link }))[0].In
	at := s.lineOf(slowest)
	b := builder.IntegerChain{Step: quoted(s.Sources.Expression(at)), Cycles: rounded(s.waits.Cycles), Ideal: rounded(s.waits.Ideal)}
	kinds := [...]recordBuilder{
		integerLink: b, floatLink: builder.FloatChain(b), dividerLink: builder.DividerChain(b),
		loadLink: builder.LoadChain(b), storeLink: builder.StoreChain(b),
	}
	d := s.observe(kinds[link], at, saves, modelled)
	d.evidence, d.measures = wait.Evidence, wait
	s.tellInlining(d, slowest)
	// A loop that is vectorized, or split by hand, has had the usual remedy.
	if slices.ContainsFunc(s.items, func(it *item) bool { return it.is(partialSums) }) || 2*s.hotspot.Part(remark.RoleVector).Samples > s.hotspot.Samples && slowest.Class.Has(code.Vector) {
		d.weight = remote
	}
	return []*draft{d}
}}

func (s *study) linkOf(in *code.Instruction) int {
	switch habit := s.waits.Behaviour.Of(in); {
	case in.Class.Has(code.FloatDivide):
		return dividerLink
	case in.Class.Has(code.Float):
		return floatLink
	case 2*habit.Forwarded > habit.Runs:
		return storeLink
	case habit.Effects.Loads && habit.Effects.Operation == code.OpMove:
		return loadLink
	}
	return integerLink
}

// rounded keeps two digits of an estimate, or its whole part.
func rounded(estimate float64) float32 {
	if estimate < 10 {
		return float32(math.Round(10*estimate) / 10)
	}
	return float32(math.Round(estimate))
}
