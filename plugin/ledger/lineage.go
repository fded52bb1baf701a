package ledger

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// A Lineage is the history of one piece of code. Lineages never change: each step makes a new one that
// points to the old, so clones share their past and have their own future. Zero is the empty lineage.
type Lineage uint32

// A Fate is a remark.Fate that code can have. Of two, the greater holds.
type Fate uint8

// The fates.
const (
	Kept Fate = iota
	Merged
	Folded
	Transformed
)

// Public returns the fate by its name.
func (f Fate) Public() remark.Fate {
	return [...]remark.Fate{remark.FateKept, remark.FateMerged, remark.FateFolded, remark.FateTransformed}[f]
}

// A Role is a remark.Role.
type Role uint8

// The roles. A loop with NoRole is scalar.
const (
	NoRole Role = iota
	Vector
	Remainder
	Fallback
	Checks
	Scalar
)

// Public returns the role by its name.
func (r Role) Public() remark.Role {
	return [...]remark.Role{"", remark.RoleVector, remark.RoleRemainder, remark.RoleFallback, remark.RoleChecks, remark.RoleScalar}[r]
}

// A Manner says how code bears a record. The zero Manner is exact and kept.
type Manner struct {
	Located bool
	Fate    Fate
}

// And returns the weaker of two manners in each respect.
func (m Manner) And(other Manner) Manner {
	return Manner{m.Located || other.Located, max(m.Fate, other.Fate)}
}

// An Entry is a record on one piece of code.
type Entry struct {
	Record, SupersededBy Ref
	Manner
	// Settled is set on a verdict and its reasons, which the family's next verdict supersedes.
	Settled bool
	// Part is set on an instruction that is one of many which stand for a loop. Role is then that
	// of the whole, and Depth the number of inlined calls between the loop and the instruction.
	Part  bool
	Role  Role
	Depth uint8
}

type step uint8

const (
	stepRole step = iota
	stepAdd
	stepChoice
	stepMerge
	stepPart
	stepList
)

type node struct {
	parent   Lineage
	operand  uint32
	callee   uint32
	position uint16
	step     step
	role     Role
	manner   Manner
	depth    uint8
}

func (l *Ledger) extend(lineage Lineage, n node) Lineage {
	if n.parent = lineage; n.step != stepRole {
		n.role = l.node(lineage).role
	}
	n.callee = cmp.Or(n.callee, l.node(lineage).callee)
	return Lineage(l.nodes.add(n))
}

func (l *Ledger) node(lineage Lineage) *node { return l.nodes.at(uint32(lineage)) }

// Role returns the role of a loop's lineage.
func (l *Ledger) Role(lineage Lineage) Role { return l.node(lineage).role }

// Calls returns the Callee of a lineage's latest record that has one, or zero.
func (l *Ledger) Calls(lineage Lineage) uint32 { return l.node(lineage).callee }

// WithRole returns a new lineage, even if the role is the same.
func (l *Ledger) WithRole(lineage Lineage, role Role) Lineage {
	return l.extend(lineage, node{step: stepRole, role: role})
}

// Add returns the lineage with a further record.
func (l *Ledger) Add(lineage Lineage, record Ref, manner Manner) Lineage {
	return l.extend(lineage, node{step: stepAdd, operand: uint32(record), callee: l.Fact(record).Callee, manner: manner})
}

// Merge returns the union of two lineages. Neither's verdicts supersede the other's.
func (l *Ledger) Merge(lineage, other Lineage, manner Manner) Lineage {
	if other == 0 || other == lineage {
		return lineage
	}
	return l.extend(lineage, node{step: stepMerge, operand: uint32(other), callee: l.Calls(other), manner: manner})
}

// AddPart returns the lineage of an instruction that now also stands for a part of a loop.
func (l *Ledger) AddPart(lineage, loop Lineage, fate Fate, depth uint8) Lineage {
	return l.extend(lineage, node{step: stepPart, operand: uint32(loop), manner: Manner{Fate: fate}, depth: depth})
}

// List returns the lineage that has just these entries, which it keeps.
func (l *Ledger) List(entries []Entry) Lineage {
	l.lists = append(l.lists, entries)
	list := node{step: stepList, operand: uint32(len(l.lists) - 1)}
	for _, e := range entries {
		list.callee = cmp.Or(l.Fact(e.Record).Callee, list.callee)
	}
	return l.extend(0, list)
}

// A Choice holds the records that one run of a pass made about instructions that it describes
// alike. Passes go through a block in order, so with one record for each instruction every tie is
// known. With any other number, each record is located at all of them.
type Choice uint32

// MaxCandidates is the most instructions that a Choice may have.
const MaxCandidates = 1<<16 - 1

// maxDoubt is the most instructions that a record is located at. More would say nothing.
const maxDoubt = 16

// NewChoice returns a choice among a number of instructions, with its first record.
func (l *Ledger) NewChoice(candidates int, first Ref) Choice {
	l.choices = append(l.choices, []Ref{Ref(candidates), first})
	return Choice(len(l.choices) - 1)
}

// AddCandidate returns the lineage for the instruction at a position of a choice.
func (l *Ledger) AddCandidate(lineage Lineage, choice Choice, position int) Lineage {
	return l.extend(lineage, node{step: stepChoice, operand: uint32(choice), callee: l.Fact(l.choices[choice][1]).Callee, position: uint16(position)})
}

// Choose adds a record to a choice.
func (l *Ledger) Choose(choice Choice, record Ref) {
	l.choices[choice] = append(l.choices[choice], record)
}

// Entries returns a lineage's records in the order in which they came, in a slice of the caller's own.
// It is meant for when no choice is open any more.
func (l *Ledger) Entries(lineage Lineage) []Entry {
	var buffer [32]Lineage
	path := buffer[:0]
	for ; lineage != 0; lineage = l.node(lineage).parent {
		path = append(path, lineage)
	}
	for _, at := range path {
		if n := l.node(at); n.step == stepMerge || n.step == stepPart {
			if _, known := l.merged[Lineage(n.operand)]; !known {
				l.merged[Lineage(n.operand)] = l.Entries(Lineage(n.operand))
			}
		}
	}
	l.generation++
	l.seen = append(l.seen, make([]uint32, l.Len()+1-len(l.seen))...)
	entries := make([]Entry, 0, len(path))
	for _, at := range slices.Backward(path) {
		entries = l.apply(entries, *l.node(at))
	}
	return entries
}

func (l *Ledger) apply(entries []Entry, n node) []Entry {
	switch n.step {
	case stepAdd:
		entries = l.decide(entries, Ref(n.operand), n.manner)
	case stepChoice:
		candidates, records := int(l.choices[n.operand][0]), l.choices[n.operand][1:]
		if len(records) == candidates {
			return l.decide(entries, records[n.position], Manner{})
		}
		if candidates > maxDoubt {
			break
		}
		// A record that may be about another instruction overturns nothing on this one.
		for _, record := range records {
			entries = l.include(entries, Entry{Record: record, Manner: Manner{Located: true}, Settled: true})
		}
	case stepMerge, stepPart:
		for _, e := range l.merged[Lineage(n.operand)] {
			if e.Part {
				continue
			}
			if e.Manner = e.And(n.manner); n.step == stepPart {
				e.Part, e.Role, e.Depth = true, l.Role(Lineage(n.operand)), n.depth
			}
			entries = l.include(entries, e)
		}
	case stepList:
		for _, e := range l.lists[n.operand] {
			entries = l.include(entries, e)
		}
	}
	return entries
}

func (l *Ledger) include(entries []Entry, e Entry) []Entry {
	if l.seen[e.Record] == l.generation {
		return entries
	}
	l.seen[e.Record] = l.generation
	return append(entries, e)
}

func (l *Ledger) decide(entries []Entry, record Ref, manner Manner) []Entry {
	fact := l.Fact(record)
	if fact.Decides {
		for i := range entries {
			e := &entries[i]
			if e.SupersededBy != 0 || e.Part || l.Fact(e.Record).Family != fact.Family {
				continue
			}
			if e.Settled {
				e.SupersededBy = record
			}
			e.Settled = true
		}
	}
	return l.include(entries, Entry{Record: record, Manner: manner, Settled: fact.Decides})
}
