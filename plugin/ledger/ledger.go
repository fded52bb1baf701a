// Package ledger keeps the books of the carry: which records each piece of code bears, which of
// them a later verdict overturned, and what became of those whose code is gone. It knows no LLVM.
package ledger

import (
	"iter"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/remark"
)

// A Ref names a record in a Ledger, from 1.
type Ref uint32

// A Fact is what the carry needs to know of a record.
type Fact struct {
	// ID has unit 0 for a record of the unit that is being built. It is zero for one that was dropped.
	ID remark.ID
	// Callee is a hash of the function that the subject must call, or zero.
	Callee uint32
	// Family is zero for a record that has none. Decides is as in the catalog.
	Family  uint16
	Decides bool

	// Ending and SupersededBy hold if no code turns out to bear the record.
	Ending       section.Ending
	SupersededBy Ref
	// Placed is set once some code that leaves the compiler bears it.
	Placed bool
	// Foreign is set on a record of an earlier stage whose definition may live on elsewhere.
	Foreign bool
}

// FinalEnding returns the ending to write for the record, or EndingUnknown if there is no news.
func (f *Fact) FinalEnding() section.Ending {
	switch {
	case f.Placed && f.ID.Unit == 0:
		return section.EndingDiscarded
	case f.Placed, f.Foreign && f.Ending <= section.EndingDeleted:
		return section.EndingUnknown
	}
	return max(f.Ending, section.EndingLost)
}

// A Ledger holds the records and lineages of one module.
type Ledger struct {
	facts    paged[Fact]
	nodes    paged[node]
	choices  [][]Ref
	lists    [][]Entry
	families map[string]uint16

	merged     map[Lineage][]Entry
	seen       []uint32 // by Ref: the last generation that met it
	generation uint32
}

// New returns an empty ledger.
func New() *Ledger {
	l := &Ledger{families: map[string]uint16{"": 0}, merged: map[Lineage][]Entry{}}
	l.facts.add(Fact{})
	l.nodes.add(node{})
	return l
}

// Family returns the number of a decision family.
func (l *Ledger) Family(name string) uint16 {
	number, ok := l.families[name]
	if !ok {
		number = uint16(len(l.families))
		l.families[name] = number
	}
	return number
}

// Enter adds a record.
func (l *Ledger) Enter(fact Fact) Ref { return Ref(l.facts.add(fact)) }

// Fact returns a record's fact, to read or change.
func (l *Ledger) Fact(record Ref) *Fact { return l.facts.at(uint32(record)) }

// Len returns the number of records.
func (l *Ledger) Len() int { return int(l.facts.length) - 1 }

// Facts yields all records, in order.
func (l *Ledger) Facts() iter.Seq2[Ref, *Fact] {
	return func(yield func(Ref, *Fact) bool) {
		for ref := Ref(1); uint32(ref) < l.facts.length && yield(ref, l.Fact(ref)); {
			ref++
		}
	}
}

// Mention returns an entry as the section holds it.
func (l *Ledger) Mention(e Entry) section.Mention {
	return section.Mention{ID: l.Fact(e.Record).ID, SupersededBy: l.Fact(e.SupersededBy).ID}
}

// Place notes that code which leaves the compiler bears an entry. The record counts as superseded
// while it is on every such piece of code.
func (l *Ledger) Place(e Entry) {
	if fact := l.Fact(e.Record); !fact.Placed || e.SupersededBy == 0 {
		fact.Placed, fact.SupersededBy = true, e.SupersededBy
	}
}

// End notes what became of one copy of a record. The ending that says most stands, and of equals
// the last.
func (l *Ledger) End(e Entry, ending section.Ending) {
	if fact := l.Fact(e.Record); ending >= fact.Ending && !fact.Placed {
		fact.Ending, fact.SupersededBy = ending, e.SupersededBy
	}
}

// EndAll is End for each record of a lineage. Code that was only a part of a subject ends nothing.
func (l *Ledger) EndAll(lineage Lineage, ending section.Ending) {
	for _, e := range l.Entries(lineage) {
		if !e.Part {
			l.End(e, ending)
		}
	}
}
