package remedy

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

// Settings returns the flags that may pay for the whole of a program, given its hotspots. Their
// Promise is a part of all its time.
func (p *Planner) Settings(hotspots []result.Hotspot) []Hunch {
	if len(hotspots) == 0 {
		return nil
	}
	var looping, asserting, calling, rooting float64
	for i := range hotspots {
		h := &hotspots[i]
		callees := p.callees(h)
		weigh := func(total *float64, holds bool) {
			if holds {
				*total += h.Share
			}
		}
		weigh(&looping, h.Loop)
		weigh(&asserting, slices.Contains(callees, "__assert_fail"))
		weigh(&rooting, slices.Contains(callees, "sqrt") || slices.Contains(callees, "sqrtf"))
		weigh(&calling, len(callees) > 0 || !h.Loop)
	}
	var all hunches
	spot := p.Spot(&hotspots[0])
	if spot.family == "" || spot.family == compiler.Go {
		return nil
	}
	all.at(0.02+0.25*looping, false)(spot.featureLevel())
	if spot.family == compiler.Rustc {
		all.at(0.05, false)(flags("-Copt-level=3", "-Ccodegen-units=1"), nil)
		return all
	}
	all.at(0.05+0.1*looping, false)(flags("-O3"), nil)
	if len(p.units) > 1 && calling > 0 {
		all.at(0.3*calling, false)(spot.linkTime())
	}
	if change := flags("-DNDEBUG"); asserting > 0 {
		change.Assumes = "the assertions hold, and have no side effects"
		all.at(0.2*asserting, false)(change, nil)
	}
	if change := flags("-fno-math-errno"); rooting > 0 {
		change.Assumes = "the program does not read errno after a math function"
		all.at(0.3*rooting, false)(change, nil)
	}
	return all
}

// callees returns the symbols that a hotspot's function calls.
func (p *Planner) callees(h *result.Hotspot) (symbols []string) {
	var function *code.Function
	binary := p.binaryOf(h)
	if binary != nil {
		function = binary.FunctionAt(h.Ranges[0].Start())
	}
	if function == nil {
		return nil
	}
	for _, in := range binary.Disassemble(function).Instructions {
		symbols = appendNew(symbols, in.Callee)
	}
	return symbols
}
