//go:build llvm

package carry

import (
	"slices"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
)

// A selection indexes machine instructions, by position, for the search of what a subject became.
type selection struct {
	instructions []llvm.MachineInstruction
	stamps       map[llvm.Metadata]bool
	byLocation   map[llvm.Metadata][]int
	byAddress    map[llvm.Value][]int
	// byCallee holds only the calls that have no stamp.
	byCallee map[string][]int
}

func newSelection(instructions []llvm.MachineInstruction, subjects []llvm.Subject) *selection {
	s := &selection{
		instructions: instructions, stamps: make(map[llvm.Metadata]bool, len(subjects)),
		byLocation: make(map[llvm.Metadata][]int, len(instructions)/2), byAddress: map[llvm.Value][]int{}, byCallee: map[string][]int{},
	}
	for i := range subjects {
		s.stamps[subjects[i].Instruction().Location().Node()] = true
	}
	for i := range instructions {
		in := &instructions[i]
		node := in.Location().Node()
		if !node.IsNil() {
			s.byLocation[node] = append(s.byLocation[node], i)
		}
		for _, address := range in.Addresses() {
			if users := s.byAddress[address]; len(users) == 0 || users[len(users)-1] != i {
				s.byAddress[address] = append(users, i)
			}
		}
		if in.Callee() != "" && !s.stamps[node] {
			s.byCallee[in.Callee()] = append(s.byCallee[in.Callee()], i)
		}
	}
	return s
}

func (s *selection) filter(positions []int, keep func(*llvm.MachineInstruction) bool) (kept []int) {
	for _, position := range positions {
		if keep(&s.instructions[position]) {
			kept = append(kept, position)
		}
	}
	return kept
}

// tieSubjects ties the records of single instructions.
func (t *tying) tieSubjects() {
	if len(t.subjects) == 0 {
		return
	}
	s := newSelection(t.instructions, t.subjects)
	var gathered parts
	for i := range t.subjects {
		subject := &t.subjects[i]
		in := subject.Instruction()
		entries := slices.DeleteFunc(t.books.Entries(ledger.Lineage(in.Lineage())), func(e ledger.Entry) bool {
			if e.Part {
				gathered.add(e, in.Location(), s.byLocation[in.Location().Node()])
			}
			return e.Part
		})
		if len(entries) == 0 {
			continue
		}
		positions, manner := s.find(subject)
		for k := range entries {
			e := &entries[k]
			if len(positions) == 0 {
				t.books.End(*e, endingOf(in, manner))
			} else if callee := t.books.Fact(e.Record).Callee; callee != 0 && callee != hashCallee(t.instructions[positions[0]].Callee()) {
				e.Located = true // the call goes elsewhere now, or through a register
			}
		}
		t.add(copyOf{spans: spansOf(positions), inlinedAt: in.Location().InlinedAt(), manner: manner}, entries)
	}
	t.tieParts(&gathered)
}

func endingOf(in *llvm.Instruction, manner ledger.Manner) section.Ending {
	switch {
	case in.Value().IsNil():
		return section.EndingDeleted
	case manner.Fate == ledger.Folded:
		return section.EndingFolded
	}
	return section.EndingLost
}

// find returns the machine instructions that a subject became. A stamp alone does not prove it,
// since the code generator lends locations to the moves and branches that it adds.
func (s *selection) find(subject *llvm.Subject) ([]int, ledger.Manner) {
	in := subject.Instruction()
	stamped := s.byLocation[in.Location().Node()]
	switch opcode := in.Opcode(); {
	case in.Traits()&llvm.Calls != 0:
		return s.findCall(in, stamped)
	case opcode == "load":
		return s.findAccess(subject, stamped, llvm.Loads)
	case opcode == "store":
		return s.findAccess(subject, stamped, llvm.Stores)
	case len(stamped) > 0:
		return stamped, ledger.Manner{}
	}
	return s.findUsers(in.Value(), maxFolding), ledger.Manner{Located: true, Fate: ledger.Folded}
}

func (s *selection) findCall(in *llvm.Instruction, stamped []int) ([]int, ledger.Manner) {
	callee := in.Callee()
	calls := s.filter(stamped, func(m *llvm.MachineInstruction) bool { return m.Traits()&llvm.Calls != 0 })
	if direct := s.filter(calls, func(m *llvm.MachineInstruction) bool { return m.Callee() == callee }); len(direct) > 0 {
		return direct, ledger.Manner{}
	}
	if len(calls) > 0 {
		return calls, ledger.Manner{}
	}
	merged := s.filter(s.byCallee[callee], func(m *llvm.MachineInstruction) bool { return s.mayBeMerged(m, in.Location().Place().Line) })
	switch {
	case len(merged) > 0 && len(merged) <= maxMerged:
		return merged, ledger.Manner{Located: len(merged) > 1, Fate: ledger.Merged}
	case len(stamped) > 0 && len(merged) == 0:
		return stamped, ledger.Manner{Fate: ledger.Transformed} // an intrinsic, or a library call made inline
	}
	return nil, ledger.Manner{}
}

func (s *selection) findAccess(subject *llvm.Subject, stamped []int, access llvm.Traits) ([]int, ledger.Manner) {
	in, address := subject.Instruction(), subject.Address()
	accesses := s.filter(stamped, func(m *llvm.MachineInstruction) bool { return m.Traits()&access != 0 })
	if own := s.filter(accesses, func(m *llvm.MachineInstruction) bool { return slices.Contains(m.Addresses(), address) }); len(own) > 0 {
		return own, ledger.Manner{}
	}
	// An access that was folded into arithmetic has that one's location, and one that was merged
	// with its like has none of theirs. Both keep their memory operands.
	all := s.filter(s.byAddress[address], func(m *llvm.MachineInstruction) bool { return m.Traits()&access != 0 })
	near := s.filter(all, func(m *llvm.MachineInstruction) bool { return m.Block() == subject.Block() })
	switch inBlock, inFunction := countAccesses(subject, len(all) > 0); {
	case len(near) > 0 && inBlock == 1 && (inFunction == 1 || len(near) == 1):
		return near, ledger.Manner{Fate: s.fateOfShared(near[0])}
	case len(all) > 0 && inFunction == 1:
		return all, ledger.Manner{Fate: s.fateOfShared(all[0])}
	case len(accesses) > 0:
		return accesses, ledger.Manner{Located: true}
	case len(near) > 0:
		return near, ledger.Manner{Located: true, Fate: s.fateOfShared(near[0])}
	case len(stamped) > 0:
		return stamped, ledger.Manner{Located: true, Fate: ledger.Transformed}
	}
	line := in.Location().Place().Line
	if merged := s.filter(all, func(m *llvm.MachineInstruction) bool { return s.mayBeMerged(m, line) }); len(merged) > 0 && len(merged) <= maxMerged {
		return merged, ledger.Manner{Located: true, Fate: ledger.Merged}
	}
	if users := s.findUsers(in.Value(), maxFolding); len(users) > 0 {
		return users, ledger.Manner{Located: true, Fate: ledger.Folded}
	}
	return nil, ledger.Manner{}
}

func (s *selection) fateOfShared(position int) ledger.Fate {
	if addresses := s.instructions[position].Addresses(); slices.ContainsFunc(addresses, func(a llvm.Value) bool { return a != addresses[0] }) {
		return ledger.Merged
	}
	return ledger.Folded
}

// maxMerged is the most instructions at which a subject is located when any may be the merged one.
const maxMerged = 8

// mayBeMerged reports whether tail merging may have made an instruction from one at a line and
// others. It leaves a location that is none of theirs.
func (s *selection) mayBeMerged(m *llvm.MachineInstruction, line uint32) bool {
	own := m.Location().Place().Line
	return (own == 0 || own == line) && !s.stamps[m.Location().Node()]
}

// countAccesses counts the IR instructions that do what a subject does at the same address.
func countAccesses(subject *llvm.Subject, wanted bool) (inBlock, inFunction int) {
	if !wanted {
		return 0, 0
	}
	// The uses of a global are all over the module. Past this many, the answer is "several".
	const maxUsers = 256
	own, f, users := subject.Instruction().Value(), subject.Block().Function(), 0
	for user := range subject.Address().Users() {
		if users++; users > maxUsers {
			return 2, 2
		}
		if user.Address() != subject.Address() || user.IsStore() != own.IsStore() || user.Block().Function() != f {
			continue
		}
		if inFunction++; user.Block() == subject.Block() {
			inBlock++
		}
	}
	return inBlock, inFunction
}

// maxFolding is the number of IR instructions through which one may be folded into another.
const maxFolding = 3

// findUsers returns the machine instructions of what uses a value that needed none of its own.
func (s *selection) findUsers(value llvm.Value, depth int) (positions []int) {
	if value.IsNil() || depth == 0 {
		return nil
	}
	const maxUsers = 8
	users := 0
	for user := range value.Users() {
		if users++; users > maxUsers {
			break
		}
		block := user.Block()
		inBlock := func(m *llvm.MachineInstruction) bool { return m.Block() == block }
		found := s.filter(s.byLocation[user.Location().Node()], inBlock)
		if len(found) == 0 && user.Address() == value {
			found = s.filter(s.byAddress[value], inBlock)
		}
		if len(found) == 0 && !user.IsPhi() {
			found = s.findUsers(user, depth-1)
		}
		positions = append(positions, found...)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}
