package web

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/explain"
	"github.com/whyopt/whyopt/internal/program/source"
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
	// code lists the hotspots by rank, and after the ranked ones their copies that never ran. It is
	// empty without a binary.
	code   []*join.Hotspot
	ranked int
	// copies holds the ranks of the hotspots that were made from each source.
	copies map[join.Source][]int
	table  func() (*table, error)
	// loaded is set once table answers without a wait.
	loaded atomic.Bool
	// named holds the files that the page was told of. No other is ever read for it.
	named sync.Map
}

func newViewer(session *report.Session, title string) (*viewer, error) {
	hot, err := session.Code()
	if err != nil {
		return nil, err
	}
	cold, err := session.ColdCopies()
	if err != nil {
		return nil, err
	}
	v := &viewer{session: session, title: title, code: slices.Concat(hot, cold), ranked: len(hot), copies: map[join.Source][]int{}}
	for i, h := range v.code {
		v.copies[h.Source()] = append(v.copies[h.Source()], i+1)
	}
	v.table = sync.OnceValues(func() (*table, error) {
		defer v.loaded.Store(true)
		return loadTable(session, hot)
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
		Title: v.title, RankedBy: r.RankedBy, Samples: r.Samples, Records: r.Records,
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

// A filter narrows a list. Its empty fields select all.
type filter struct {
	text, outcome, tag, pass string
	skip                     int
}

func (f filter) narrows() bool { return cmp.Or(f.text, f.outcome, f.tag, f.pass) != "" }

func (v *viewer) hotspots(f filter) (listPage[result.Hotspot], error) {
	r, err := v.session.Report(report.Query{
		Skip: f.skip, Top: pageSize, Text: f.text,
		Outcomes: listOf(remark.Outcome(f.outcome)), Tags: listOf(f.tag), Passes: listOf(f.pass),
	})
	if err != nil {
		return listPage[result.Hotspot]{}, err
	}
	for i := range r.Hotspots {
		// The list shows no more, and a function may have thousands.
		h := &r.Hotspots[i]
		h.Findings = h.Findings[:min(len(h.Findings), 1)]
	}
	return listPage[result.Hotspot]{r.Selected, r.Hotspots}, nil
}

func listOf[T ~string](value T) []T {
	if value == "" {
		return nil
	}
	return []T{value}
}

// name lets the page ask for the files of these locations, which come from the inputs.
func (v *viewer) name(locations ...remark.Location) {
	for _, location := range locations {
		if !location.IsZero() {
			v.named.Store(location.File, true)
		}
	}
}

type sourceText struct {
	Lines   []string `json:"lines"`
	Problem string   `json:"problem,omitempty"`
}

func (v *viewer) source(file string) sourceText {
	if _, ok := v.named.Load(file); !ok {
		return sourceText{Problem: "The inputs do not name this file here."}
	}
	lines, err := v.session.Sources().Lines(file)
	switch {
	case err == nil:
		return sourceText{Lines: lines}
	case errors.Is(err, source.ErrOutside):
		return sourceText{Problem: "This file is outside the source roots. Allow its folder with --source-root DIR."}
	case errors.Is(err, source.ErrChanged):
		return sourceText{Problem: "This file has changed since the build, so its lines would mislead. Rebuild, and profile again."}
	case errors.Is(err, fs.ErrNotExist):
		return sourceText{Problem: "This file is not found. If the sources have moved, say where with --source-map OLD=NEW."}
	}
	return sourceText{Problem: err.Error()}
}

type explanation struct {
	Name        string   `json:"name"`
	Explanation string   `json:"explanation"`
	Facts       []fact   `json:"facts"`
	Remedies    []string `json:"remedies"`
	Tags        []string `json:"tags"`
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
	for _, f := range explain.Facts(kind) {
		e.Facts = append(e.Facts, fact(f))
	}
	for _, remedy := range kind.Remedies {
		e.Remedies = append(e.Remedies, explain.Remedy(remedy))
	}
	return e
}

// nearLines is how far from a record the others of its file are shown with it.
const nearLines = 30

// A recordDetail is a record with those that are near it in its file.
type recordDetail struct {
	Row    row           `json:"row"`
	Nearby listPage[row] `json:"nearby"`
}

// record returns the record with a number.
func (v *viewer) record(number int) (d recordDetail, _ error) {
	t, err := v.table()
	if err != nil {
		return d, err
	}
	if number < 1 || number > len(t.entries) {
		return d, fmt.Errorf("%w remark %d", errUnknown, number)
	}
	d.Row = t.row(int32(number))
	v.name(d.Row.Location)
	own := &t.entries[number-1]
	d.Nearby = t.page(0, mostRemarks, func(e *entry) bool {
		return e.file == own.file && e.line > 0 && max(e.line-own.line, own.line-e.line) <= nearLines
	})
	return d, nil
}
