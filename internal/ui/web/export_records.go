package web

// packedRecords holds a table's first records. They are stored by column, which compresses best.
// Text is an index into Strings, and a chain of call sites one into Sites.
type packedRecords struct {
	Strings []string           `json:"strings"`
	Columns map[string][]int32 `json:"columns"`
	// A site is its file, line and column, and the rest of its chain, which comes before it.
	Sites     [][4]int32    `json:"sites"`
	Functions []functionRef `json:"functions"`
	// Copies is parallel to the columns. A copy is its tie, fate, role, chain, rank, whether it was
	// overturned, and its function. The steps from that one's address to each bound of its ranges follow.
	Copies [][][]int64 `json:"copies"`
}

// A packer renumbers the words, chains and functions that the kept records use.
type packer struct {
	packedRecords
	table                *table
	words, chains, hosts map[int32]int32
}

func packRecords(t *table, kept []int32) packedRecords {
	p := &packer{
		packedRecords: packedRecords{Strings: []string{""}, Sites: make([][4]int32, 1), Functions: make([]functionRef, 1)},
		table:         t, words: map[word]int32{0: 0}, chains: map[chain]int32{0: 0}, hosts: map[int32]int32{0: 0},
	}
	p.Columns = map[string][]int32{"number": kept}
	column := func(name string, field func(*entry) int32) {
		values := make([]int32, len(kept))
		for i, number := range kept {
			values[i] = field(&t.entries[number-1])
		}
		p.Columns[name] = values
	}
	column("kind", func(e *entry) int32 { return p.word(e.kind) })
	column("pass", func(e *entry) int32 { return p.word(e.pass) })
	column("outcome", func(e *entry) int32 { return p.word(e.outcome) })
	column("file", func(e *entry) int32 { return p.word(e.file) })
	column("function", func(e *entry) int32 { return p.word(e.function) })
	column("host", func(e *entry) int32 { return p.word(e.host) })
	column("message", func(e *entry) int32 { return p.word(e.message) })
	column("within", func(e *entry) int32 { return p.word(t.within(e)) })
	column("inlined_at", func(e *entry) int32 { return p.chain(e.inlinedAt) })
	column("line", func(e *entry) int32 { return e.line })
	column("column", func(e *entry) int32 { return e.column })
	column("parent", func(e *entry) int32 { return e.parent })
	column("children", func(e *entry) int32 { return e.children })
	column("rank", func(e *entry) int32 { return e.rank })
	column("copies", func(e *entry) int32 { return e.withCode })
	column("superseded", func(e *entry) int32 { return int32(oneIf(e.superseded)) })
	for _, number := range kept {
		var copies [][]int64
		for _, c := range t.copiesOf(number) {
			copies = append(copies, p.copy(c))
		}
		p.Copies = append(p.Copies, copies)
	}
	return p.packedRecords
}

func (p *packer) copy(c copyEntry) (packed []int64) {
	for _, n := range [...]int32{p.word(c.tie), p.word(c.fate), p.word(c.role), p.chain(c.inlinedAt), c.rank, int32(oneIf(c.superseded)), p.function(c.function)} {
		packed = append(packed, int64(n))
	}
	at := p.table.functions[c.function].Address
	for _, r := range p.table.ranges[c.rangesStart:c.rangesEnd] {
		packed, at = append(packed, int64(r.Start()-at), int64(r.End()-r.Start())), r.End()
	}
	return packed
}

// renumbered returns the position in a list of what has an index in the table, and adds it the first time.
func renumbered[T any](known map[int32]int32, index int32, list *[]T, value func() T) int32 {
	at, ok := known[index]
	if !ok {
		added := value()
		at, *list = int32(len(*list)), append(*list, added)
		known[index] = at
	}
	return at
}

func (p *packer) word(w word) int32 {
	return renumbered(p.words, w, &p.Strings, func() string { return p.table.words[w] })
}

func (p *packer) chain(c chain) int32 {
	return renumbered(p.chains, c, &p.Sites, func() [4]int32 {
		site := p.table.sites[c]
		return [4]int32{p.word(site.file), site.line, site.column, p.chain(site.outer)}
	})
}

func (p *packer) function(index int32) int32 {
	return renumbered(p.hosts, index, &p.Functions, func() functionRef { return p.table.functions[index] })
}
