package web

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A hotspot is the report's, with what else decides its rank where there is no profile.
type hotspot struct {
	result.Hotspot
	// Foreign is set if none of the lines that lead to its code is the user's own.
	Foreign bool `json:"foreign,omitzero"`
}

// hotspot returns the one with a rank, and names its files.
func (v *viewer) hotspot(rank int) (hotspot, error) {
	h, err := v.ranked.Hotspot(rank)
	v.nameFilesOf(&h)
	return hotspot{h, h.UserLine == nil && !h.Location.IsZero() && language.OwnerOf(h.Location.File) != language.User}, err
}

// hotspots returns a page of those that the filter selects, each with the first finding that it does.
func (v *viewer) hotspots(f filter) (p listPage[hotspot], _ error) {
	first, last := 1, v.ranked.Len()
	if !f.narrows() {
		// Only the page's own hotspots are worked out.
		first, last, p.Total = f.skip+1, min(last, f.skip+pageSize), f.skip
	}
	for rank := first; rank <= last; rank++ {
		h, err := v.hotspot(rank)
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
func findingsOrNone(h *hotspot) []result.Finding {
	if len(h.Findings) == 0 {
		return make([]result.Finding, 1)
	}
	return h.Findings
}

// failsOn returns the criteria that a hotspot's row does not meet if it shows a finding.
func (f filter) failsOn(h *hotspot, finding *result.Finding) criteria {
	texts, files := []string{h.Frame, h.Display, string(h.Bound), finding.Message, finding.Kind}, []string{}
	for _, location := range placesOf(h, finding) {
		texts, files = append(texts, location.String()), append(files, location.File)
	}
	return byText.unless(f.text.In(texts...)) | byFunction.unless(f.function.In(h.Frame, h.Display)) | byFile.unless(f.file.In(files...)) |
		f.failsOnChoices(string(finding.Outcome), finding.Tags, finding.Passes)
}

func placesOf(h *hotspot, finding *result.Finding) []remark.Location {
	return slices.DeleteFunc(append([]remark.Location{h.Location, finding.Location}, h.InlinedAt...), remark.Location.IsZero)
}

func (v *viewer) hotspotFacets(f filter) (facets, error) {
	counts, own := map[facet]int{}, map[facet]bool{}
	for rank := 1; rank <= v.ranked.Len(); rank++ {
		h, err := v.hotspot(rank)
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
