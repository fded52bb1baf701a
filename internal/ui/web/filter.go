package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/pattern"
)

// A filter narrows a list. Its empty fields select all. assets/filter.js selects in the same way.
type filter struct {
	// text is sought in all that a row shows, function in its names, and file in its paths.
	text, function, file pattern.Words
	outcome, tag, pass   string
	skip                 int
}

func (f filter) narrows() bool {
	return len(f.text)+len(f.function)+len(f.file) > 0 || cmp.Or(f.outcome, f.tag, f.pass) != ""
}

// A criteria is a set of a filter's fields.
type criteria uint8

const (
	byText criteria = 1 << iota
	byFunction
	byFile
	byOutcome
	byTag
	byPass
)

// unless returns the criteria if they are not met, and otherwise none.
func (c criteria) unless(met bool) criteria {
	if met {
		return 0
	}
	return c
}

// failsOnChoices returns those of outcome, tag and pass that a row does not meet.
func (f filter) failsOnChoices(outcome string, tags, passes []string) criteria {
	return byOutcome.unless(f.outcome == "" || f.outcome == outcome) |
		byTag.unless(f.tag == "" || slices.Contains(tags, f.tag)) |
		byPass.unless(f.pass == "" || slices.Contains(passes, f.pass))
}

// facets count, for each value of a filter, the rows that it would select with the other filters as
// they are. Of functions and files, they hold only the most common.
type facets struct {
	Outcome  map[string]int `json:"outcome"`
	Tag      map[string]int `json:"tag"`
	Pass     map[string]int `json:"pass"`
	Function map[string]int `json:"function"`
	File     map[string]int `json:"file"`
}

const mostSuggested = 200

// A facet is one value of one field.
type facet struct {
	field criteria
	value string
}

// facetsOf yields the values for which a row counts, given the criteria that it fails.
func facetsOf(fails criteria, outcome string, tags, passes, functions, files []string, yield func(facet)) {
	offer := func(field criteria, values ...string) {
		for _, value := range values {
			if fails&^field == 0 && value != "" {
				yield(facet{field, value})
			}
		}
	}
	offer(byOutcome, outcome)
	offer(byTag, tags...)
	offer(byPass, passes...)
	offer(byFunction, functions...)
	offer(byFile, files...)
}

func newFacets(counts map[facet]int) facets {
	fields := map[criteria]map[string]int{byOutcome: {}, byTag: {}, byPass: {}, byFunction: {}, byFile: {}}
	for f, count := range counts {
		fields[f.field][f.value] = count
	}
	return facets{fields[byOutcome], fields[byTag], fields[byPass], mostCommon(fields[byFunction]), mostCommon(fields[byFile])}
}

func mostCommon(counts map[string]int) map[string]int {
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for _, value := range values[min(len(values), mostSuggested):] {
		delete(counts, value)
	}
	return counts
}
