//go:build llvm

package carry

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/irnode"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// earlier is what came with the IR from earlier stages of the build.
type earlier struct {
	units []llvm.Metadata
	refs  map[remark.ID]ledger.Ref
	// borne holds the records that each function came with, by its symbol.
	borne map[string][]ledger.Ref
	// traces holds how each record would look in IR. It is made when a roster fails.
	traces map[remark.ID]trace
}

// An arrival is a node on an instruction, or on the function if that is null.
type arrival struct {
	*decodedNode
	on llvm.Value
}

// importIR takes the remarks out of the IR. While passes run, only lineages stand for them.
func (u *Unit) importIR() {
	m := u.Session.Module
	u.earlier = earlier{refs: map[remark.ID]ledger.Ref{}, borne: map[string][]ledger.Ref{}}
	seen := map[llvm.Metadata]bool{}
	for _, unit := range m.TakeNamed(irnode.Units) {
		if !seen[unit] {
			u.earlier.units, seen[unit] = append(u.earlier.units, unit), true
		}
	}
	instructions := m.WithAttachment(irnode.Attachment)
	reader, ids := newNodeReader(m), m.Context().Kind(irnode.IDs)
	for f := range m.Functions() {
		var arrivals []arrival
		for _, n := range reader.list(f, f.Attachment(reader.kind)) {
			arrivals = append(arrivals, arrival{decodedNode: n})
		}
		for ; len(instructions) > 0 && instructions[0].Block().Function() == f; instructions = instructions[1:] {
			on := instructions[0]
			for _, n := range reader.list(f, on.Attachment(reader.kind)) {
				arrivals = append(arrivals, arrival{n, on})
			}
			on.Attach(reader.kind, llvm.Metadata{})
		}
		roster := readOperand(reader.context, f.Attachment(ids), 1)
		if len(arrivals) == 0 && roster.Class == irnode.Other {
			continue
		}
		f.Attach(reader.kind, llvm.Metadata{})
		f.Attach(ids, llvm.Metadata{})
		a := &adoption{Unit: u, function: f}
		if lines, valid := linesFor(arrivals, roster); valid {
			a.resume(arrivals, lines)
		} else {
			a.reconcile(arrivals, lines)
		}
	}
	for f := range m.Declarations() {
		u.adoptDeclared(f, reader)
	}
}

// adoptDeclared makes records of the nodes on a function that has no body here, and so no code.
func (u *Unit) adoptDeclared(f llvm.Function, reader *nodeReader) {
	for _, n := range reader.list(f, f.Attachment(reader.kind)) {
		r := n.record
		if complete(&r, f, declarationOf(f)); u.admits(&r) {
			u.enterWithoutCode(&r, section.EndingKept)
		}
		f.Attach(reader.kind, llvm.Metadata{})
	}
}

// linesFor returns a roster's lines, and whether it is the one for these nodes.
func linesFor(arrivals []arrival, attachment irnode.Operand) ([]ledger.Line, bool) {
	if len(attachment.Elements) != 1 {
		return nil, false
	}
	roster, err := ledger.DecodeRoster([]byte(attachment.Elements[0].Text))
	if err != nil || len(roster.Lines) != len(arrivals) {
		return roster.Lines, false
	}
	var (
		sum checksum
		at  remark.Location
	)
	for i, a := range arrivals {
		if !a.on.IsNil() && (i == 0 || a.on != arrivals[i-1].on) {
			at = a.on.Location().Place()
		}
		sum.add(a.node, at)
	}
	return roster.Lines, uint32(sum) == roster.Checksum
}

// An adoption gives one function's nodes their lineages.
type adoption struct {
	*Unit
	function llvm.Function
	loops    map[llvm.Block]*llvm.Loop
}

// loopOf returns the innermost loop that holds an instruction, or nil.
func (a *adoption) loopOf(instruction llvm.Value) *llvm.Loop {
	if a.loops == nil {
		a.loops = map[llvm.Block]*llvm.Loop{}
		loops := a.Session.Loops(a.function)
		for i := range loops {
			for _, block := range loops[i].Blocks() {
				a.loops[block] = &loops[i]
			}
		}
	}
	return a.loops[instruction.Block()]
}

// adopt makes new records of the nodes that a front end wrote.
func (a *adoption) adopt(arrivals []arrival) {
	for _, n := range arrivals {
		r, at := n.record, llvm.Location{}
		if n.on.IsNil() {
			complete(&r, a.function, declarationOf(a.function))
		} else {
			at = n.on.Location()
			complete(&r, a.function, at.Place())
		}
		if !a.admits(&r) {
			continue
		}
		ref := a.enter(&r, at.InlinedAt())
		a.setNode(ref, n.node)
		if n.on.IsNil() {
			name := strings.Clone(a.function.Name())
			a.functions[name] = a.books.Add(a.functions[name], ref, ledger.Manner{})
		} else if loop := a.subjectLoop(&r, n.on); loop != nil {
			a.Session.SetLoopLineage(loop, llvm.Lineage(a.books.Add(ledger.Lineage(loop.Lineage()), ref, ledger.Manner{})))
		} else {
			described := a.Session.Describe(n.on)
			a.addTo(&described, ref, ledger.Manner{})
		}
	}
}

// subjectLoop returns the loop that a remark is about: by its kind, or by being on a latch.
func (a *adoption) subjectLoop(r *remark.Record, on llvm.Value) *llvm.Loop {
	byKind := a.ruleOf(r).Anchor == catalog.AnchorLoop
	if !byKind && on.Block().Terminator() != on {
		return nil
	}
	if loop := a.loopOf(on); loop != nil && (byKind || slices.Contains(loop.Latches(), on)) {
		return loop
	}
	return nil
}

func (u *Unit) setNode(ref ledger.Ref, n node) {
	if missing := int(ref) + 1 - len(u.nodes); missing > 0 {
		u.nodes = append(u.nodes, make([]node, missing)...)
	}
	u.nodes[ref] = n
}

// resume takes up the records of an earlier stage where that left them.
func (a *adoption) resume(arrivals []arrival, lines []ledger.Line) {
	var instances map[uint32]llvm.Instance
	name := strings.Clone(a.function.Name())
	for start, end := 0, 0; start < len(lines); start = end {
		on, first := arrivals[start].on, lines[start]
		var entries []ledger.Entry
		for ; end < len(lines) && arrivals[end].on == on && lines[end].OnLoop == first.OnLoop && lines[end].Instance == first.Instance; end++ {
			entries = append(entries, a.resumeEntry(lines[end], arrivals[end].decodedNode))
			a.earlier.borne[name] = append(a.earlier.borne[name], entries[len(entries)-1].Record)
		}
		switch lineage := a.books.List(entries); {
		case first.Instance != 0:
			if instances == nil {
				instances = a.instancesByKey()
			}
			a.inlining.add(instances[first.Instance], lineage)
		case on.IsNil():
			a.functions[name] = lineage
		case !first.OnLoop:
			a.Session.SetLineage(on, llvm.Lineage(lineage))
		case a.loopOf(on) != nil:
			a.Session.SetLoopLineage(a.loopOf(on), llvm.Lineage(a.books.WithRole(lineage, first.Entry.Role)))
		}
	}
}

func (a *adoption) instancesByKey() map[uint32]llvm.Instance {
	instances := a.Session.Instances(a.function)
	byKey := make(map[uint32]llvm.Instance, len(instances))
	for i, key := range instanceKeys(instances) {
		byKey[key] = instances[i]
	}
	return byKey
}

func (u *Unit) resumeEntry(line ledger.Line, n *decodedNode) ledger.Entry {
	e := line.Entry
	e.Record, e.SupersededBy = u.refOf(line.ID), u.refOf(line.SupersededBy)
	u.describeFact(u.books.Fact(e.Record), &n.record)
	u.setNode(e.Record, n.node)
	return e
}

func (u *Unit) refOf(id remark.ID) ledger.Ref {
	ref := u.earlier.refs[id]
	if ref == 0 && !id.IsZero() {
		ref = u.books.Enter(ledger.Fact{ID: id, Foreign: true})
		u.earlier.refs[id] = ref
	}
	return ref
}

// own makes this unit answer for the records that a function came with, because its code lives on
// here. Those of a definition that the linker set aside stay as their own unit left them.
func (u *Unit) own(symbol string) {
	for _, ref := range u.earlier.borne[symbol] {
		u.books.Fact(ref).Foreign = false
	}
	delete(u.earlier.borne, symbol)
}

// endedEarlier reports whether a record of an earlier stage lost its code in this one.
func (u *Unit) endedEarlier() bool {
	for _, fact := range u.books.Facts() {
		if fact.ID.Unit != 0 && fact.FinalEnding() > section.EndingDiscarded {
			return true
		}
	}
	return false
}

// earlierChunks returns the units that came with the IR.
func (u *Unit) earlierChunks() (chunks []byte) {
	for _, unit := range u.earlier.units {
		var err error
		if chunks, err = irnode.UnpackUnit(chunks, readOperand(u.Session.Module.Context(), unit, 1)); err != nil {
			warn("%s: %v; its remarks are left out", u.module.Source, err)
		}
	}
	return chunks
}
