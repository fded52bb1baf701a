package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// Without a binary, a hotspot is the missed optimizations of one function, or in a format that
// names no function, of one line.
type groupKey struct {
	// name is the function, or else the file.
	name       string
	line       uint32
	isFunction bool
}

type group struct {
	key            groupKey
	hotness        uint64
	score, routine int
	held           heldList
}

// mostHeld bounds the records that the findings of one group are made from.
const mostHeld = 50_000

// A grouper sorts records into groups, and keeps those that may give a finding.
type grouper struct {
	catalog *catalog.Catalog
	store   *store
	byKey   map[groupKey]*group
	groups  []*group
	last    *group
	// dropped counts the records that were past mostHeld.
	dropped int
}

func (g *grouper) add(record *remark.Record) {
	key := groupKey{name: record.Function, isFunction: true}
	if record.Function == "" {
		key = groupKey{name: record.Location.File, line: record.Location.Line}
	}
	if g.last == nil || g.last.key != key {
		if g.last = g.byKey[key]; g.last == nil {
			g.last = &group{key: key}
			g.byKey[key], g.groups = g.last, append(g.groups, g.last)
		}
	}
	own, kind := g.last, g.catalog.KindOf(record)
	score := worth(kind, record)
	if score > 0 {
		own.score, own.hotness = own.score+score, max(own.hotness, record.Hotness)
	}
	// A loop's verdict ends its run of reasons, even if it is a success.
	endsReasons := kind != nil && kind.Decides && kind.Anchor == catalog.AnchorLoop && own.score > 0
	switch {
	case score == 0 && (!endsReasons || own.held.count == mostHeld):
		own.routine++
	case own.held.count == mostHeld:
		g.dropped++
	default:
		g.store.add(&own.held, record)
	}
}

// rankRecords ranks the records of inputs that have no linked code.
func (s *Session) rankRecords() (*ranking, error) {
	r, held := &ranking{by: result.ByRemarks}, &store{}
	all := grouper{catalog: s.catalog, store: held, byKey: map[groupKey]*group{}}
	reader := input.NewReader(s.files, warnInto(&r.warnings))
	defer reader.Close()
	for ; reader.Scan(); r.records++ {
		all.add(reader.Record())
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	held.flush()
	if r.lost = reader.Lost(); r.lost > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("records lost to damage: %d; read: %d", r.lost, r.records))
	}
	if all.dropped > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("findings come from a function's first %d missed optimizations, which leaves out %d: whyopt list --function shows all", mostHeld, all.dropped))
	}
	groups := slices.DeleteFunc(all.groups, func(g *group) bool { return g.score == 0 })
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Or(cmp.Compare(b.hotness, a.hotness), cmp.Compare(b.score, a.score)) })
	if len(groups) > 0 && groups[0].hotness > 0 {
		r.by = result.ByCounts
	}
	r.entries = slices.Grow(r.entries, len(groups))
	for _, g := range groups {
		r.add(s.entryOf(g, held))
	}
	return r, nil
}

func (s *Session) entryOf(g *group, held *store) entry {
	return entry{
		names: func() []string { return []string{g.function(), symname.Qualified(g.function())} },
		isAt: func(q *Query) bool {
			records, _ := held.load(&g.held) // the hotspot would report the error, but the store is our own writing
			return slices.ContainsFunc(records, func(record *remark.Record) bool { return q.isAt(record.Location) })
		},
		hotspot: func() (result.Hotspot, error) {
			records, err := held.load(&g.held)
			return s.describeGroup(g, records), err
		},
	}
}

func (g *group) function() string {
	if g.key.isFunction {
		return g.key.name
	}
	return ""
}

// worth scores a record by how likely it is to be a chance missed. Zero is for a routine one.
func worth(kind *catalog.Kind, record *remark.Record) int {
	switch {
	case kind == nil && (record.Outcome == remark.Missed || record.Outcome == remark.Failed):
		return 1
	case kind == nil || kind.Weight == catalog.WeightInfo || slices.Contains(kind.Tags, "noise"):
		return 0
	case kind.Weight == catalog.WeightSymptom:
		return 1
	}
	return 10 * kind.Weight.Rank()
}

func (s *Session) describeGroup(g *group, records []*remark.Record) result.Hotspot {
	advice := s.advisor.AdviseRecords(records)
	findings, hidden := foldEqual(advice.Findings), advice.Hidden
	hidden.Routine += g.routine
	var location remark.Location
	if len(findings) > 0 && !findings[0].Location.IsZero() {
		location = findings[0].Location
	} else if at := slices.IndexFunc(records, func(r *remark.Record) bool { return !r.Location.IsZero() }); at >= 0 {
		location = s.sources.Locate(records[at].Location)
	}
	display := symname.Short(g.function())
	return result.Hotspot{
		Count: g.hotness, Score: g.score, Function: g.function(), Display: display, Frame: display,
		Location: location, Excerpt: s.sources.Excerpt(location),
		InlinedAt: []remark.Location{}, Ranges: []remark.Range{}, Findings: findings, Hidden: hidden, Bound: result.BoundUnknown,
	}
}

// foldEqual joins the findings that say the same at one place, as an inline function's do in each
// file that has it.
func foldEqual(findings []result.Finding) []result.Finding {
	type saying struct {
		message  string
		location remark.Location
	}
	folded, first := findings[:0], map[saying]int{}
	for _, f := range findings {
		if at, seen := first[saying{f.Message, f.Location}]; seen {
			folded[at].Records = append(folded[at].Records, f.Records...)
		} else {
			first[saying{f.Message, f.Location}], folded = len(folded), append(folded, f)
		}
	}
	return folded
}
