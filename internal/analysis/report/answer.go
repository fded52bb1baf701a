package report

import (
	"slices"
	"strings"
	"sync"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
)

// A ranking is all hotspots in order. Each is worked out only when a query needs it.
type ranking struct {
	by       result.Ranking
	records  int
	lost     int
	entries  []entry
	code     []*join.Hotspot
	warnings []string
	// stacks returns nil without a profile.
	stacks func() *stacks
}

type entry struct {
	share float64
	// names returns the symbol, its short form and the frame's.
	names func() []string
	// isAt reports whether the hotspot is at the query's location.
	isAt    func(*Query) bool
	hotspot func() (result.Hotspot, error)
}

func (r *ranking) add(e entry) {
	e.hotspot = sync.OnceValues(e.hotspot)
	r.entries = append(r.entries, e)
}

func (s *Session) rank() (*ranking, error) {
	if len(s.programs) > 0 {
		return s.rankCode()
	}
	r, err := s.rankRecords()
	if err == nil {
		r.stacks = func() *stacks { return nil }
	}
	return r, err
}

// Report answers a query. The caller may change the report, but not its slices of locations and ranges.
func (s *Session) Report(q Query) (*result.Report, error) {
	all, err := s.ranking()
	if err != nil {
		return nil, err
	}
	r := &result.Report{
		Schema: result.Schema, RankedBy: all.by, Samples: s.samples, Records: all.records, LostRecords: all.lost + s.lost,
		Profile: s.inputs.Profile, Hotspots: []result.Hotspot{},
	}
	var selected int
	for i, e := range all.entries {
		h, ok, err := q.answer(e, selected >= q.Skip && (q.Top == 0 || len(r.Hotspots) < q.Top))
		if err != nil {
			return nil, err
		}
		if ok {
			selected++
		}
		if h == nil {
			r.Omitted.Hotspots++
			r.Omitted.Share += e.share
			continue
		}
		h.Rank = i + 1
		r.Hotspots = append(r.Hotspots, *h)
	}
	r.Selected = selected
	r.Warnings = slices.Concat(s.warnings, all.warnings, s.sourceWarnings())
	if q.Callers {
		return r, addFunctions(r, all.stacks(), &q)
	}
	return r, nil
}

// answer reports whether the query selects an entry. If it does and show is set, it returns the
// hotspot with the selected findings.
func (q *Query) answer(e entry, show bool) (_ *result.Hotspot, selected bool, _ error) {
	if e.share > 0 && e.share < q.MinShare || q.At.File != "" && !e.isAt(q) ||
		q.Function != "" && !slices.ContainsFunc(e.names(), func(name string) bool { return strings.Contains(name, q.Function) }) {
		return nil, false, nil
	}
	if !show && !q.filtersFindings() {
		return nil, true, nil
	}
	h, err := e.hotspot()
	if err != nil {
		return nil, false, err
	}
	findings := []result.Finding{}
	for _, f := range h.Findings {
		if q.selects(&h, &f) {
			f.Suggestions = slices.Clone(f.Suggestions)
			findings = append(findings, f)
		}
	}
	if len(findings) == 0 && q.filtersFindings() {
		return nil, false, nil
	}
	if !show {
		return nil, true, nil
	}
	h.Findings = findings
	return &h, true, nil
}
