package report

import (
	"path"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
)

// coverage is what a binary has records for, if some of it was built for a profile.
type coverage struct {
	narrowed bool
	// functions are the named ones, and sources the base names of the files that were recorded whole.
	functions, sources map[string]bool
}

func coverageOf(carried *section.Section) coverage {
	c := coverage{functions: map[string]bool{}, sources: map[string]bool{}}
	for _, module := range carried.Modules() {
		whole := true
		for _, property := range module.Properties {
			if property.Key == section.OnlyFunctionsProperty {
				c.narrowed, whole = true, false
				for symbol := range strings.FieldsSeq(property.Value) {
					c.functions[symbol] = true
				}
			}
		}
		c.sources[path.Base(module.Source)] = c.sources[path.Base(module.Source)] || whole
	}
	return c
}

// unrecorded warns of the hotspots that have no remarks because build --profile left them out.
func (s *Session) unrecorded(hotspots []*join.Hotspot) []string {
	covered := map[*join.Program]coverage{}
	for program, carried := range s.sections {
		if carried != nil {
			covered[program] = coverageOf(carried)
		}
	}
	const leastShare = 0.02 // a stray sample is no reason to build again
	var names []string
	seen := map[string]bool{}
	for _, h := range hotspots {
		c, function := covered[h.Program], h.Body.Function
		if !c.narrowed || seen[function.Symbol] || h.Program.Heat != nil && s.shareOf(h) < leastShare || c.functions[section.PlainSymbol(function.Symbol)] {
			continue
		}
		seen[function.Symbol] = true
		if unit := h.Program.Binary.UnitAt(function.Range.Start()); unit == nil || !c.sources[path.Base(unit.Name)] && language.OfUnit(unit.Producer, unit.Name).Language.IsC() {
			names = append(names, symname.Short(function.Symbol))
		}
	}
	if names = slices.Compact(names); len(names) == 0 {
		return nil
	}
	return []string{"there are no remarks for " + some(names) + ", which the profile of whyopt build --profile did not name: build again with a profile of this run, or with none"}
}
