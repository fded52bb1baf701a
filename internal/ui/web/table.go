package web

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

// A row is a record as the page shows it. Numbers count the inputs' records from 1.
type row struct {
	Number   int32           `json:"number"`
	Parent   int32           `json:"parent"`
	Children int32           `json:"children"`
	Kind     string          `json:"kind"`
	Pass     string          `json:"pass"`
	Outcome  string          `json:"outcome"`
	Message  string          `json:"message"`
	Function string          `json:"function"`
	Location remark.Location `json:"location,omitzero"`
	// Rank is that of the hottest hotspot in which a copy of the record starts, or 0.
	Rank       int32 `json:"rank"`
	Superseded bool  `json:"superseded"`
}

// A word is an index into a table's words.
type word = int32

// An entry is a row without pointers, so that millions cost the garbage collector nothing.
type entry struct {
	kind, pass, outcome, message, symbol, function, file word
	line, column, parent, children, rank                 int32
	superseded                                           bool
}

// A table holds all records, to be filtered and paged. It does not change once loaded.
type table struct {
	kinds   *catalog.Catalog
	words   []string
	entries []entry // by number, less one
	// order lists the numbers by rank, the overturned ones of each last, and then as they came.
	order []int32
}

type tableBuilder struct {
	table
	session *report.Session
	wording *wording.Writer
	known   map[string]word
	// open holds the last record and those that it is nested in, outermost first.
	open []numbered
}

type numbered struct {
	id     remark.ID
	number int32
}

func loadTable(session *report.Session, code []*join.Hotspot) (*table, error) {
	b := &tableBuilder{table: table{kinds: session.Catalog()}, session: session, wording: wording.New(session.Catalog()), known: map[string]word{}}
	if len(session.Programs()) == 0 {
		if err := b.addAll(session.Records(), nil); err != nil {
			return nil, err
		}
	}
	for _, program := range session.Programs() {
		if err := b.addAll(program.Records.All(), join.NewAtlas(program, code)); err != nil {
			return nil, err
		}
	}
	t := b.table
	t.order = make([]int32, len(t.entries))
	for i := range t.order {
		t.order[i] = int32(i + 1)
	}
	slices.SortFunc(t.order, func(x, y int32) int {
		return cmp.Or(cmp.Compare(t.entries[x-1].place(), t.entries[y-1].place()), cmp.Compare(x, y))
	})
	return &t, nil
}

// place is an entry's key in a table's order.
func (e *entry) place() int64 {
	place := 2 * int64(cmp.Or(e.rank, math.MaxInt32))
	if e.superseded {
		place++
	}
	return place
}

func (b *tableBuilder) addAll(records iter.Seq2[*remark.Record, error], atlas join.Atlas) error {
	for record, err := range records {
		if err != nil {
			return err
		}
		match, location := b.wording.Match(record), b.session.Sources().Locate(record.Location)
		e := entry{
			kind: b.word(wording.KindName(match.Kind, record)), pass: b.word(record.Pass), outcome: b.word(string(record.Outcome)),
			message: b.word(strings.TrimSpace(match.Message())), symbol: b.word(record.Function), function: b.word(b.wording.Name(record.Function)),
			file: b.word(location.File), line: int32(location.Line), column: int32(location.Column),
			parent: b.nest(record), superseded: !record.SupersededBy.IsZero(),
		}
		for _, c := range record.Copies {
			if len(c.Ranges) == 0 {
				continue
			}
			if index, ok := atlas.IndexAt(c.Ranges[0].Start()); ok && (e.rank == 0 || int32(index) < e.rank) {
				e.rank = int32(index + 1)
			}
		}
		b.entries = append(b.entries, e)
	}
	return nil
}

// nest returns the number of the record that the next one is nested in, or 0.
func (b *tableBuilder) nest(record *remark.Record) (parent int32) {
	depth := slices.IndexFunc(b.open, func(outer numbered) bool { return outer.id == record.Parent }) + 1
	if depth > 0 && !record.Parent.IsZero() {
		parent = b.open[depth-1].number
		b.entries[parent-1].children++
	}
	b.open = append(b.open[:depth], numbered{record.ID, int32(len(b.entries) + 1)})
	return parent
}

func (b *tableBuilder) word(text string) word {
	w, ok := b.known[text]
	if !ok {
		w = word(len(b.words))
		b.known[text], b.words = w, append(b.words, text)
	}
	return w
}

func (t *table) location(e *entry) remark.Location {
	return remark.Location{File: t.words[e.file], Line: uint32(e.line), Column: uint32(e.column)}
}

func (t *table) row(number int32) row {
	e := &t.entries[number-1]
	return row{
		Number: number, Parent: e.parent, Children: e.children,
		Kind: t.words[e.kind], Pass: t.words[e.pass], Outcome: t.words[e.outcome], Message: t.words[e.message],
		Function: t.words[e.function], Location: t.location(e), Rank: e.rank, Superseded: e.superseded,
	}
}

// page returns the selected records from skip on, at most limit of them.
func (t *table) page(skip, limit int, selected func(*entry) bool) (p listPage[row]) {
	for _, number := range t.order {
		if selected(&t.entries[number-1]) {
			if p.Total++; p.Total > skip && len(p.Rows) < limit {
				p.Rows = append(p.Rows, t.row(number))
			}
		}
	}
	return p
}

// records returns what the filter selects. Without one, nested records are left to children.
func (t *table) records(f filter) listPage[row] {
	if !f.narrows() {
		return t.children(0, f.skip)
	}
	text := strings.ToLower(f.text)
	mentions := t.memoized(func(word string) bool { return strings.Contains(strings.ToLower(word), text) })
	tagged := t.memoized(func(kind string) bool { return slices.Contains(t.tags(kind), f.tag) })
	mayBeLine := strings.ContainsAny(text, ":0123456789")
	return t.page(f.skip, pageSize, func(e *entry) bool {
		return (f.outcome == "" || t.words[e.outcome] == f.outcome) && (f.pass == "" || t.words[e.pass] == f.pass) &&
			(f.tag == "" || tagged(e.kind)) &&
			(mentions(e.kind) || mentions(e.function) || mentions(e.file) || mentions(e.message) ||
				mayBeLine && strings.Contains(strings.ToLower(t.location(e).String()), text))
	})
}

func (t *table) children(parent, skip int) listPage[row] {
	return t.page(skip, pageSize, func(e *entry) bool { return int(e.parent) == parent })
}

// memoized returns a test that looks at each word once.
func (t *table) memoized(test func(string) bool) func(word) bool {
	results := make([]struct{ known, passed bool }, len(t.words))
	return func(w word) bool {
		if !results[w].known {
			results[w].known, results[w].passed = true, test(t.words[w])
		}
		return results[w].passed
	}
}

func (t *table) tags(kind string) []string {
	if declared := t.kinds.Lookup(kind); declared != nil {
		return declared.Tags
	}
	return nil
}

// facets count, for each filter, the records that have each of its values.
type facets struct {
	Outcome map[string]int `json:"outcome"`
	Tag     map[string]int `json:"tag"`
	Pass    map[string]int `json:"pass"`
}

func (t *table) facets() facets {
	counts := map[[3]word]int{}
	for _, e := range t.entries {
		counts[[3]word{e.outcome, e.kind, e.pass}]++
	}
	f := facets{map[string]int{}, map[string]int{}, map[string]int{}}
	for key, count := range counts {
		f.Outcome[t.words[key[0]]] += count
		for _, tag := range t.tags(t.words[key[1]]) {
			f.Tag[tag] += count
		}
		f.Pass[t.words[key[2]]] += count
	}
	delete(f.Pass, "")
	return f
}
