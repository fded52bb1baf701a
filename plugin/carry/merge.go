//go:build llvm

package carry

import (
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
)

// merges follows instructions that give way to others, or to nothing.
type merges struct {
	last    merge
	deleted []deletion
	// calls holds the calls among the first indexed deletions.
	calls   map[callKey]ledger.Lineage
	indexed int
}

// A merge is remembered because GVN replaces a load first, and says so afterwards.
type merge struct {
	old, replacement llvm.Value
	before           ledger.Lineage
	manner           ledger.Manner
}

type deletion struct {
	location llvm.Metadata
	lineage  ledger.Lineage
}

// Replaced gives the replacement the union of both lineages, if it does what the old instruction did.
func (u *Unit) Replaced(old, replacement *llvm.Instruction) llvm.Lineage {
	manner, inherits := inheritance(old, replacement)
	if !inherits {
		return replacement.Lineage()
	}
	if old.Opcode() == "load" && u.code == nil {
		u.takeDeletions()
		u.merges.last = merge{old.Value(), replacement.Value(), ledger.Lineage(replacement.Lineage()), manner}
	}
	return llvm.Lineage(u.books.Merge(ledger.Lineage(replacement.Lineage()), ledger.Lineage(old.Lineage()), manner))
}

func inheritance(old, replacement *llvm.Instruction) (manner ledger.Manner, inherits bool) {
	if old.Value().IsNil() {
		return ledger.Manner{Located: true, Fate: ledger.Merged}, true
	}
	if old.Value() == replacement.Value() || replacement.Opcode() == "phi" && old.Opcode() != "phi" {
		return manner, false
	}
	// A pass that rewrites an instruction makes a new one, which nothing uses yet.
	rewritten := replacement.Lineage() == 0 && !replacement.Value().IsUsed() &&
		(replacement.Location().Node() == old.Location().Node() || replacement.Location().Node().IsNil())
	switch same := doesTheSame(old, replacement); {
	case same && rewritten:
		return ledger.Manner{}, true
	case same:
		return ledger.Manner{Fate: ledger.Merged}, true
	case rewritten:
		return ledger.Manner{Located: true, Fate: ledger.Transformed}, true
	}
	if old.Opcode() != replacement.Opcode() || old.Traits()&llvm.Calls != 0 {
		return manner, false
	}
	// Accesses that were sunk into one take their address from a phi.
	return ledger.Manner{Located: true, Fate: ledger.Merged}, replacement.Value().Address().IsPhi()
}

func doesTheSame(a, b *llvm.Instruction) bool {
	if a.Traits()&b.Traits()&llvm.Calls != 0 {
		return a.Callee() == b.Callee() || a.Callee() == "" // a function with new parameters takes the old one's name
	}
	return a.Opcode() == b.Opcode() && a.Value().Address() == b.Value().Address()
}

func (u *Unit) addTo(i *llvm.Instruction, ref ledger.Ref, manner ledger.Manner) {
	lineage := u.books.Add(ledger.Lineage(i.Lineage()), ref, manner)
	u.Session.SetLineage(i.Value(), llvm.Lineage(lineage))
	// Both instructions have lineages, so with no deletion since, both still exist.
	if last := u.merges.last; last.old == i.Value() && len(u.takeDeletions()) == 0 {
		u.Session.SetLineage(last.replacement, llvm.Lineage(u.books.Merge(last.before, lineage, last.manner)))
	}
	u.merges.last = merge{}
}

// takeDeletions notes the deletions since the last call, and returns them.
func (u *Unit) takeDeletions() []deletion {
	known := len(u.merges.deleted)
	for _, d := range u.Session.TakeDeletions() {
		u.merges.deleted = append(u.merges.deleted, deletion{d.Location(), ledger.Lineage(d.Lineage())})
		u.merges.last = merge{}
	}
	return u.merges.deleted[known:]
}

// A callKey stands for a call whose instruction is gone.
type callKey struct {
	subprogram, inlinedAt llvm.Metadata
	line, column, callee  uint32
}

func keyOfCall(at llvm.Location, callee uint32) callKey {
	return callKey{at.Subprogram(), at.InlinedAt(), at.Place().Line, at.Place().Column, callee}
}

// formerCall returns the lineage of a deleted call with a location and a callee. When a function loses
// a parameter its calls are made anew, and an old one whose result is unused is not replaced.
func (u *Unit) formerCall(at llvm.Location, callee string) ledger.Lineage {
	u.takeDeletions()
	m := &u.merges
	for ; m.indexed < len(m.deleted); m.indexed++ {
		if d := m.deleted[m.indexed]; u.books.Calls(d.lineage) != 0 {
			m.calls[keyOfCall(d.location.Location(), u.books.Calls(d.lineage))] = d.lineage
		}
	}
	if at.Place().Line == 0 {
		return 0
	}
	return m.calls[keyOfCall(at, hashCallee(callee))]
}

// adoptRebuilt gives a call that has no lineage that of its former self.
func (u *Unit) adoptRebuilt(call *llvm.Instruction) {
	if former := u.formerCall(call.Location(), call.Callee()); former != 0 {
		u.Session.SetLineage(call.Value(), llvm.Lineage(u.books.Merge(0, former, ledger.Manner{Located: true})))
		*call = u.Session.Describe(call.Value())
	}
}

func (u *Unit) adoptRebuiltCalls() {
	for f := range u.Session.Module.Functions() {
		calls := u.Session.BareCalls(f)
		for i := range calls {
			u.adoptRebuilt(&calls[i])
		}
	}
}

func (u *Unit) endDeleted() {
	u.takeDeletions()
	ended := map[ledger.Lineage]bool{}
	for _, d := range u.merges.deleted {
		if !ended[d.lineage] {
			ended[d.lineage] = true
			u.books.EndAll(d.lineage, section.EndingDeleted)
		}
	}
	for _, lineage := range u.inlining.lineages {
		u.books.EndAll(lineage, section.EndingTransformed)
	}
	for _, lineage := range u.unrolled {
		u.books.EndAll(lineage, section.EndingTransformed)
	}
	for _, lineage := range u.functions {
		u.books.EndAll(lineage, section.EndingDeleted)
	}
}
