package web

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/kinds/explain"
	"github.com/whyopt/whyopt/remark"
)

const (
	pageSize = 50
	// The picture of the time has no room for more hotspots than this, or for cooler ones.
	mostTiles  = 60
	leastShare = 0.002
)

// errUnknown is wrapped when the page asks for what the inputs do not have.
var errUnknown = errors.New("the inputs have no")

// A viewer answers the page's questions, in the shapes that assets/types.d.ts describes. It is
// safe for concurrent use.
type viewer struct {
	session *report.Session
	title   string
	ranked  *report.Ranked
	heat    func() map[string]*fileHeat
	table   func() (*table, error)
	// loaded is set once table answers without a wait.
	loaded atomic.Bool
	// named holds the files that the page was told of. No other is ever read for it.
	named sync.Map
}

func newViewer(session *report.Session, title string) (*viewer, error) {
	ranked, err := session.Ranked()
	if err != nil {
		return nil, err
	}
	v := &viewer{session: session, title: title, ranked: ranked}
	v.heat = sync.OnceValue(func() map[string]*fileHeat { return heatByFile(session) })
	v.table = sync.OnceValues(func() (*table, error) {
		defer v.loaded.Store(true)
		t, err := loadTable(session, ranked)
		if err == nil {
			v.nameAll(t)
		}
		return t, err
	})
	return v, nil
}

// A listPage is one page of a list.
type listPage[T any] struct {
	Total int `json:"total"`
	Rows  []T `json:"rows"`
}

type overview struct {
	Title    string         `json:"title"`
	RankedBy result.Ranking `json:"ranked_by"`
	Samples  result.Samples `json:"samples"`
	Records  int            `json:"records"`
	Lost     int            `json:"lost"`
	Hotspots int            `json:"hotspots"`
	Warnings []string       `json:"warnings"`
	Tiles    []tile         `json:"tiles"`
	PageSize int            `json:"page_size"`
}

// A tile is a hotspot in brief, with the outcome of its first finding.
type tile struct {
	Rank     int             `json:"rank"`
	Share    float64         `json:"share"`
	Display  string          `json:"display"`
	Frame    string          `json:"frame"`
	Location remark.Location `json:"location,omitzero"`
	Outcome  remark.Outcome  `json:"outcome,omitempty"`
}

func (v *viewer) overview() (*overview, error) {
	query := report.Query{Top: mostTiles, MinShare: leastShare}
	if v.session.Samples().Total == 0 {
		query.Top = 1
	}
	r, err := v.session.Report(query)
	if err != nil {
		return nil, err
	}
	o := &overview{
		Title: v.title, RankedBy: r.RankedBy, Samples: r.Samples, Records: r.Records, Lost: r.LostRecords,
		Hotspots: len(r.Hotspots) + r.Omitted.Hotspots, Warnings: r.Warnings, PageSize: pageSize,
	}
	for _, h := range r.Hotspots {
		t := tile{Rank: h.Rank, Share: h.Share, Display: h.Display, Frame: h.Frame, Location: h.Location}
		if len(h.Findings) > 0 {
			t.Outcome = h.Findings[0].Outcome
		}
		if t.Share > 0 {
			o.Tiles = append(o.Tiles, t)
		}
	}
	return o, nil
}

// leastInFlame is the part of all samples below which a frame is left out of the flame graph.
const leastInFlame = 0.0002

type stacks struct {
	Root    *result.Flame `json:"root"`
	Notices []string      `json:"notices"`
}

func (v *viewer) stacks() (s stacks, err error) {
	samples := v.session.Samples()
	if int64(leastInFlame*float64(samples.Total)) > 1 {
		s.Notices = append(s.Notices, fmt.Sprintf("Frames under %g%% count for their callers.", 100*leastInFlame))
	}
	if samples.CutShort > 0 {
		s.Notices = append(s.Notices, fmt.Sprintf("The outer callers of %s were not found.", wording.Counted(int(samples.CutShort), "sample")))
	}
	s.Root, err = v.ranked.Flame(leastInFlame)
	return s, err
}

type explanation struct {
	Name        string   `json:"name"`
	Explanation string   `json:"explanation"`
	Facts       []fact   `json:"facts"`
	Remedies    []string `json:"remedies"`
	Tags        []string `json:"tags"`
	// Arguments are the keys that the remedies write as <Key>, where a remark has a value.
	Arguments []string `json:"arguments"`
}

type fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

func (v *viewer) explain(name string) explanation {
	kind := v.session.Catalog().Lookup(name)
	if kind == nil {
		return explanation{Name: name, Explanation: "No catalog declares this kind, so the compiler's own words are all that is known of it. " +
			"`--catalog FILE.td` adds kinds."}
	}
	e := explanation{Name: name, Explanation: kind.Explanation, Tags: kind.Tags}
	for _, arg := range kind.Args {
		e.Arguments = append(e.Arguments, arg.Key)
	}
	for _, f := range explain.Facts(kind) {
		e.Facts = append(e.Facts, fact(f))
	}
	for _, remedy := range kind.Remedies {
		e.Remedies = append(e.Remedies, explain.Remedy(remedy))
	}
	return e
}
