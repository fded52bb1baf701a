package web

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// hotspots returns a page of those that the filter selects, each with the first finding that it does.
func (v *viewer) hotspots(f filter) (p listPage[result.Hotspot], _ error) {
	first, last := 1, v.ranked.Len()
	if !f.narrows() {
		// Only the page's own hotspots are worked out.
		first, last, p.Total = f.skip+1, min(last, f.skip+pageSize), f.skip
	}
	for rank := first; rank <= last; rank++ {
		h, err := v.ranked.Hotspot(rank)
		if err != nil {
			return p, err
		}
		findings := findingsOrNone(&h)
		at := slices.IndexFunc(findings, func(finding result.Finding) bool { return f.failsOn(&h, &finding) == 0 })
		if at < 0 {
			continue
		}
		if p.Total++; p.Total > f.skip && len(p.Rows) < pageSize {
			h.Findings = h.Findings[at:min(at+1, len(h.Findings))]
			p.Rows = append(p.Rows, h)
		}
	}
	if !f.narrows() {
		p.Total = v.ranked.Len()
	}
	return p, nil
}

// findingsOrNone lets a blank finding stand in where there is none, so that names still select.
func findingsOrNone(h *result.Hotspot) []result.Finding {
	if len(h.Findings) == 0 {
		return make([]result.Finding, 1)
	}
	return h.Findings
}

// failsOn returns the criteria that a hotspot's row does not meet if it shows a finding.
func (f filter) failsOn(h *result.Hotspot, finding *result.Finding) criteria {
	texts, files := []string{h.Frame, h.Display, finding.Message, finding.Kind}, []string{}
	for _, location := range placesOf(h, finding) {
		texts, files = append(texts, location.String()), append(files, location.File)
	}
	return byText.unless(f.text.In(texts...)) | byFunction.unless(f.function.In(h.Frame, h.Display)) | byFile.unless(f.file.In(files...)) |
		f.failsOnChoices(string(finding.Outcome), finding.Tags, finding.Passes)
}

func placesOf(h *result.Hotspot, finding *result.Finding) []remark.Location {
	return slices.DeleteFunc(append([]remark.Location{h.Location, finding.Location}, h.InlinedAt...), remark.Location.IsZero)
}

func (v *viewer) hotspotFacets(f filter) (facets, error) {
	counts, own := map[facet]int{}, map[facet]bool{}
	for rank := 1; rank <= v.ranked.Len(); rank++ {
		h, err := v.ranked.Hotspot(rank)
		if err != nil {
			return facets{}, err
		}
		clear(own)
		for _, finding := range findingsOrNone(&h) {
			facetsOf(f.failsOn(&h, &finding), string(finding.Outcome), finding.Tags, finding.Passes,
				[]string{h.Frame, h.Display}, []string{h.Location.File}, func(each facet) { own[each] = true })
		}
		for each := range own {
			counts[each]++
		}
	}
	return newFacets(counts), nil
}
