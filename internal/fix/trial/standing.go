package trial

import (
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/remark"
)

// An origin maps the locations of one build's report to the user's own source.
type origin func(remark.Location) remark.Location

func unchanged(location remark.Location) remark.Location { return location }

func (o origin) line(location remark.Location) string {
	location = o(location)
	return fmt.Sprint(location.File, ":", location.Line)
}

// place names a hotspot in terms that hold from one build to the next.
func (o origin) place(h *result.Hotspot) string {
	place := o.line(h.Location)
	for _, site := range h.InlinedAt {
		place += " < " + o.line(site)
	}
	return place
}

// facts returns what a finding holds against the code, with the records that some of its
// suggestions answer. Its wording is left out, as it has numbers and names that a patch changes.
func (o origin) facts(f *result.Finding, suggestions ...result.Suggestion) []string {
	facts := []string{f.Kind + " " + o.line(f.Location)}
	for _, s := range suggestions {
		for _, subject := range s.Subjects {
			callee, _ := subject.Arg("Callee")
			facts = append(facts, subject.Kind()+" "+o.line(subject.Location)+" "+callee.Value)
		}
	}
	return facts
}

// A standing is what holds at one hotspot, as far as a change is meant to undo it.
type standing struct {
	// place has the hotspot's inline chain, and line has not.
	place, line string
	vectorized  bool
	facts       []string
}

func (o origin) standing(h *result.Hotspot, facts []string) standing {
	return standing{o.place(h), o.line(h.Location), remedy.IsVectorized(h), facts}
}

// successor returns the hotspot of another build that has the same code, or nil. If the copy that
// was hot is gone, that is any copy.
func (o origin) successor(v standing, hotspots []result.Hotspot) *result.Hotspot {
	for _, isSame := range []func(h *result.Hotspot) bool{
		func(h *result.Hotspot) bool { return o.place(h) == v.place },
		func(h *result.Hotspot) bool { return o.line(h.Location) == v.line },
	} {
		for i := range hotspots {
			if isSame(&hotspots[i]) {
				return &hotspots[i]
			}
		}
	}
	return nil
}

// flips reports whether a standing no longer holds for its hotspot's successor, which may be nil.
func (o origin) flips(before standing, after *result.Hotspot) bool {
	if after == nil || remedy.IsVectorized(after) != before.vectorized {
		return true
	}
	var remaining []string
	for i := range after.Findings {
		remaining = append(remaining, o.facts(&after.Findings[i], after.Findings[i].Suggestions...)...)
	}
	return slices.ContainsFunc(before.facts, func(fact string) bool { return !slices.Contains(remaining, fact) })
}
