package web

import (
	"github.com/whyopt/whyopt/catalog"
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
	// InlinedAt and Host say where its first copy is, and Copies counts those that have code.
	InlinedAt []remark.Location `json:"inlined_at"`
	Host      string            `json:"host"`
	Copies    int32             `json:"copies"`
	// Within is the message of its parent.
	Within string `json:"within"`
}

// A word is an index into a table's words. Word 0 is empty.
type word = int32

// An entry is a row without pointers, so that millions cost the garbage collector nothing.
type entry struct {
	kind, pass, outcome, message, symbol, function, file, host word
	line, column, parent, children, rank                       int32
	inlinedAt                                                  chain
	// Its copies end where those of the next entry start. withCode of them come first.
	copiesEnd, withCode int32
	superseded          bool
}

// A chain is a list of call sites: the index of its innermost among a table's, or 0 if it is empty.
type chain = int32

type callSite struct {
	file         word
	line, column int32
	outer        chain
}

type copyEntry struct {
	tie, fate, role word
	inlinedAt       chain
	// function is an index into the table's, where 0 stands for none.
	function, rank         int32
	rangesStart, rangesEnd int32
	superseded             bool
}

// A functionRef is how the page asks for a function's code.
type functionRef struct {
	Binary  string         `json:"binary"`
	Address remark.Address `json:"address"`
	Display string         `json:"display"`
}

// A table holds all records, to be filtered and paged. It does not change once loaded.
type table struct {
	kinds     *catalog.Catalog
	words     []string
	entries   []entry // by number, less one
	sites     []callSite
	copies    []copyEntry
	ranges    []remark.Range
	functions []functionRef
	// order lists the numbers by rank, the overturned ones of each last, and then as they came. Nested
	// records follow their outermost one, as they came.
	order []int32
}

func (t *table) location(e *entry) remark.Location {
	return remark.Location{File: t.words[e.file], Line: uint32(e.line), Column: uint32(e.column)}
}

func (t *table) siteLocation(site callSite) remark.Location {
	return remark.Location{File: t.words[site.file], Line: uint32(site.line), Column: uint32(site.column)}
}

func (t *table) locations(c chain) (sites []remark.Location) {
	for ; c != 0; c = t.sites[c].outer {
		sites = append(sites, t.siteLocation(t.sites[c]))
	}
	return sites
}

// within returns the message of an entry's parent.
func (t *table) within(e *entry) word {
	if e.parent == 0 {
		return 0
	}
	return t.entries[e.parent-1].message
}

func (t *table) copiesOf(number int32) []copyEntry {
	var start int32
	if number > 1 {
		start = t.entries[number-2].copiesEnd
	}
	return t.copies[start:t.entries[number-1].copiesEnd]
}

func (t *table) row(number int32) row {
	e := &t.entries[number-1]
	return row{
		Number: number, Parent: e.parent, Children: e.children,
		Kind: t.words[e.kind], Pass: t.words[e.pass], Outcome: t.words[e.outcome], Message: t.words[e.message],
		Function: t.words[e.function], Location: t.location(e), Rank: e.rank, Superseded: e.superseded,
		InlinedAt: t.locations(e.inlinedAt), Host: t.words[e.host], Copies: e.withCode, Within: t.words[t.within(e)],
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
	s := t.newSelector(f)
	return t.page(f.skip, pageSize, func(e *entry) bool { return s.failsOn(e) == 0 })
}

func (t *table) children(parent, skip int) listPage[row] {
	return t.page(skip, pageSize, func(e *entry) bool { return int(e.parent) == parent })
}

func (t *table) tags(kind word) []string {
	if declared := t.kinds.Lookup(t.words[kind]); declared != nil {
		return declared.Tags
	}
	return nil
}

func (t *table) facets(f filter) facets {
	type class struct {
		outcome, kind, pass, function, file word
		fails                               criteria
	}
	s, classes := t.newSelector(f), map[class]int{}
	for i := range t.entries {
		e := &t.entries[i]
		classes[class{e.outcome, e.kind, e.pass, e.function, e.file, s.failsOn(e)}]++
	}
	counts := map[facet]int{}
	for c, count := range classes {
		one := func(w word) []string { return t.words[w : w+1] }
		facetsOf(c.fails, t.words[c.outcome], t.tags(c.kind), one(c.pass), one(c.function), one(c.file), func(each facet) { counts[each] += count })
	}
	return newFacets(counts)
}
