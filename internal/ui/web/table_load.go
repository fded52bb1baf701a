package web

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

type tableBuilder struct {
	table
	session *report.Session
	wording *wording.Writer
	// These find what was added before. knownFiles is by the compiler's spelling.
	knownWords, knownFiles map[string]word
	knownSites             map[callSite]chain
	// open holds the last record and those that it is nested in, outermost first.
	open []numbered

	// The rest are about the binary that is being read, if there is one.
	binary         *report.Binary
	atlas          report.Atlas
	knownFunctions map[remark.Address]int32
}

type numbered struct {
	id     remark.ID
	number int32
}

func loadTable(session *report.Session, ranked *report.Ranked) (*table, error) {
	b := &tableBuilder{
		table:   table{kinds: session.Catalog(), words: []string{""}, sites: make([]callSite, 1), functions: make([]functionRef, 1)},
		session: session, wording: wording.New(session.Catalog()),
		knownWords: map[string]word{"": 0}, knownFiles: map[string]word{}, knownSites: map[callSite]chain{},
	}
	if len(session.Binaries()) == 0 {
		if err := b.addAll(session.Records()); err != nil {
			return nil, err
		}
	}
	for _, binary := range session.Binaries() {
		b.binary, b.atlas, b.knownFunctions = &binary, ranked.Atlas(binary), map[remark.Address]int32{}
		if err := b.addAll(binary.Records()); err != nil {
			return nil, err
		}
	}
	t := b.table
	t.sort()
	return &t, nil
}

// byHeat makes rank 0, which stands for none, sort last.
func byHeat(rank int32) int64 { return int64(cmp.Or(rank, math.MaxInt32)) }

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (t *table) sort() {
	// A record and all that is nested in it go by the hottest of them.
	keys, outermost := make([]int64, len(t.entries)), make([]int32, len(t.entries))
	t.order = make([]int32, len(t.entries))
	for i, e := range t.entries {
		t.order[i], outermost[i], keys[i] = int32(i+1), int32(i), 2*byHeat(e.rank)+oneIf(e.superseded)
		if e.parent != 0 {
			outermost[i] = outermost[e.parent-1]
			keys[outermost[i]] = min(keys[outermost[i]], keys[i])
		}
	}
	slices.SortFunc(t.order, func(x, y int32) int {
		return cmp.Or(cmp.Compare(keys[outermost[x-1]], keys[outermost[y-1]]), cmp.Compare(x, y))
	})
}

func (b *tableBuilder) addAll(records iter.Seq2[*remark.Record, error]) error {
	for record, err := range records {
		if err != nil {
			return err
		}
		match, at := b.wording.Match(record), b.site(record.Location)
		e := entry{
			kind: b.word(wording.KindName(match.Kind, record)), pass: b.word(record.Pass), outcome: b.word(string(record.Outcome)),
			message: b.word(strings.TrimSpace(match.Message())), symbol: b.word(record.Function), function: b.word(b.wording.Name(record.Function)),
			file: at.file, line: at.line, column: at.column, inlinedAt: b.chain(record.InlinedAt),
			parent: b.nest(record), superseded: !record.SupersededBy.IsZero(),
		}
		if b.binary != nil {
			b.addCopies(&e, record)
		}
		b.entries = append(b.entries, e)
	}
	return nil
}

// addCopies adds a record's copies, the one that a reader most wants to see first.
func (b *tableBuilder) addCopies(e *entry, record *remark.Record) {
	start := len(b.copies)
	for _, c := range record.Copies {
		added := copyEntry{
			tie: b.word(string(c.Tie)), fate: b.word(string(c.Fate)), role: b.word(string(c.Role)), inlinedAt: b.chain(c.InlinedAt),
			rangesStart: int32(len(b.ranges)), superseded: !report.Stands(record, &c),
		}
		if len(c.Ranges) > 0 {
			added.function = b.function(c.Ranges[0].Start())
		}
		if added.function != 0 {
			added.rank, b.ranges = int32(b.atlas.RankAt(c.Ranges[0].Start())), append(b.ranges, c.Ranges...)
			if e.withCode++; byHeat(added.rank) < byHeat(e.rank) {
				e.rank = added.rank
			}
		}
		added.rangesEnd = int32(len(b.ranges))
		b.copies = append(b.copies, added)
	}
	own := b.copies[start:]
	slices.SortStableFunc(own, func(x, y copyEntry) int {
		return cmp.Or(cmp.Compare(oneIf(x.function == 0), oneIf(y.function == 0)), cmp.Compare(oneIf(x.superseded), oneIf(y.superseded)),
			cmp.Compare(byHeat(x.rank), byHeat(y.rank)))
	})
	if e.copiesEnd = int32(len(b.copies)); e.withCode > 0 {
		e.inlinedAt, e.host = own[0].inlinedAt, b.word(b.functions[own[0].function].Display)
	}
}

// function returns the index of the function at an address, or 0.
func (b *tableBuilder) function(address remark.Address) int32 {
	symbol, start, ok := b.binary.FunctionAt(address)
	if ok && b.knownFunctions[start] == 0 {
		b.knownFunctions[start] = int32(len(b.functions))
		b.functions = append(b.functions, functionRef{b.binary.Path(), start, b.wording.Name(symbol)})
	}
	if !ok {
		return 0
	}
	return b.knownFunctions[start]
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

func (b *tableBuilder) site(location remark.Location) callSite {
	if location.IsZero() {
		return callSite{}
	}
	file, ok := b.knownFiles[location.File]
	if !ok {
		file = b.word(b.session.Sources().Resolve(location.File))
		b.knownFiles[location.File] = file
	}
	return callSite{file: file, line: int32(location.Line), column: int32(location.Column)}
}

func (b *tableBuilder) chain(locations []remark.Location) (outer chain) {
	for _, location := range slices.Backward(locations) {
		site := b.site(location)
		site.outer = outer
		if outer = b.knownSites[site]; outer == 0 {
			outer = chain(len(b.sites))
			b.knownSites[site], b.sites = outer, append(b.sites, site)
		}
	}
	return outer
}

func (b *tableBuilder) word(text string) word {
	w, ok := b.knownWords[text]
	if !ok {
		w = word(len(b.words))
		b.knownWords[text], b.words = w, append(b.words, text)
	}
	return w
}
