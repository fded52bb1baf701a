//go:build llvm

package carry

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
)

// tieInstances ties inlining records to the instructions of their instances, nested ones included.
func (t *tying) tieInstances() {
	type instance struct {
		llvm.Instance
		outer *instance
		spans []span
	}
	var all []*instance
	byNode := map[llvm.Metadata]*instance{}
	var find func(at llvm.Location) *instance
	find = func(at llvm.Location) *instance {
		if at.InlinedAt().IsNil() {
			return nil
		}
		found := byNode[at.InlinedAt()]
		if found == nil {
			found = &instance{Instance: llvm.Instance{Call: at.InlinedAt(), Callee: at.Subprogram()}, outer: find(at.InlinedAt().Location())}
			all, byNode[found.Call] = append(all, found), found
		}
		return found
	}
	previous := 0 // the end of the last instruction that has a location
	for i := range t.instructions {
		at := t.instructions[i].Location()
		if at.Node().IsNil() {
			continue
		}
		for in := find(at); in != nil; in = in.outer {
			if last := len(in.spans) - 1; last >= 0 && in.spans[last].end >= previous {
				in.spans[last].end = i + 1
			} else {
				in.spans = append(in.spans, span{i, i + 1})
			}
		}
		previous = i + 1
	}
	for _, in := range all {
		if lineage := t.lineageOfInstance(in.Instance); lineage != 0 {
			c := copyOf{spans: in.spans, manner: ledger.Manner{Fate: ledger.Transformed}}
			if in.outer != nil {
				c.inlinedAt = in.outer.Call
			}
			t.add(c, t.books.Entries(lineage))
		}
	}
}

// tieLoops ties each loop's records to the machine blocks that were made from its own.
func (t *tying) tieLoops() {
	loops := t.Session.Loops(t.function)
	if len(loops) == 0 {
		return
	}
	holders := map[llvm.Block][]int{}
	for i := range loops {
		for _, block := range loops[i].Blocks() {
			holders[block] = append(holders[block], i)
		}
	}
	spans := make([][]span, len(loops))
	previous := 0 // the end of the last instruction that has a block: a split edge has none
	for i := 0; i < len(t.instructions); {
		start, block := i, t.instructions[i].Block()
		for i < len(t.instructions) && t.instructions[i].Block() == block {
			i++
		}
		if block.IsNil() {
			continue
		}
		for _, loop := range holders[block] {
			if last := len(spans[loop]) - 1; last >= 0 && spans[loop][last].end == previous {
				spans[loop][last].end = i
			} else {
				spans[loop] = append(spans[loop], span{start, i})
			}
		}
		previous = i
	}
	lineages := make([]ledger.Lineage, len(loops))
	for i := range loops {
		lineages[i] = ledger.Lineage(loops[i].Lineage())
	}
	for _, late := range t.code.late[t.function] {
		if around := holders[late.block]; late.anchor == catalog.AnchorLoop && len(around) > 0 {
			i := around[len(around)-1]
			lineages[i] = t.books.Add(lineages[i], late.record, ledger.Manner{Located: loops[i].Header() != late.block})
		}
	}
	for i, lineage := range lineages {
		if len(spans[i]) == 0 {
			t.books.EndAll(lineage, section.EndingDeleted)
		}
		t.add(copyOf{spans: spans[i], inlinedAt: loops[i].Start().InlinedAt(), role: cmp.Or(t.books.Role(lineage), ledger.Scalar)}, t.books.Entries(lineage))
	}
}

// tieLate ties the remaining records of code generation by their location, or else their block.
func (t *tying) tieLate() {
	var (
		byPlace map[[2]uint32][]int
		byBlock map[llvm.Block][]int
	)
	for _, late := range t.code.late[t.function] {
		if t.books.Fact(late.record).Placed {
			continue
		}
		if marked, ok := t.code.marked[late.record]; ok {
			if i := slices.IndexFunc(t.instructions, func(m llvm.MachineInstruction) bool { return m.Identity() == marked }); i >= 0 {
				t.add(copyOf{spans: []span{{i, i + 1}}, inlinedAt: t.instructions[i].Location().InlinedAt()}, []ledger.Entry{{Record: late.record}})
				continue
			}
		}
		if byPlace == nil {
			byPlace, byBlock = map[[2]uint32][]int{}, map[llvm.Block][]int{}
			for i := range t.instructions {
				at, block := t.instructions[i].Location().Place(), t.instructions[i].Block()
				byPlace[[2]uint32{at.Line, at.Column}] = append(byPlace[[2]uint32{at.Line, at.Column}], i)
				byBlock[block] = append(byBlock[block], i)
			}
		}
		var positions []int
		if late.line != 0 && late.anchor != catalog.AnchorLoop {
			positions = slices.DeleteFunc(slices.Clone(byPlace[[2]uint32{late.line, late.column}]), func(i int) bool {
				return !late.block.IsNil() && t.instructions[i].Block() != late.block
			})
		} else if !late.block.IsNil() {
			positions = byBlock[late.block]
		}
		if len(positions) > 0 {
			c := copyOf{spans: spansOf(positions), inlinedAt: t.instructions[positions[0]].Location().InlinedAt(), manner: ledger.Manner{Located: true}}
			t.add(c, []ledger.Entry{{Record: late.record}})
		}
	}
}

// parts gathers the instructions that together stand for a loop, in each inlined instance.
type parts struct {
	order     []partKey
	positions map[partKey][]int
}

type partKey struct {
	entry     ledger.Entry
	inlinedAt llvm.Metadata
}

func (p *parts) add(e ledger.Entry, at llvm.Location, positions []int) {
	if len(positions) == 0 {
		return
	}
	inlinedAt := at.InlinedAt()
	for ; e.Depth > 0; e.Depth-- {
		inlinedAt = inlinedAt.Location().InlinedAt()
	}
	key := partKey{e, inlinedAt}
	if p.positions == nil {
		p.positions = map[partKey][]int{}
	}
	if p.positions[key] == nil {
		p.order = append(p.order, key)
	}
	p.positions[key] = append(p.positions[key], positions...)
}

func (t *tying) tieParts(p *parts) {
	// Instructions that lost their location lost their instance too. They join the record's other
	// instructions if those are all in one.
	homes := map[ledger.Entry][]partKey{}
	for _, key := range p.order {
		if !key.inlinedAt.IsNil() {
			homes[key.entry] = append(homes[key.entry], key)
		}
	}
	for _, key := range p.order {
		if home := homes[key.entry]; key.inlinedAt.IsNil() && len(home) > 0 {
			if len(home) == 1 {
				p.positions[home[0]] = append(p.positions[home[0]], p.positions[key]...)
			}
			delete(p.positions, key)
		}
	}
	for _, key := range p.order {
		slices.Sort(p.positions[key])
		t.add(copyOf{spans: spansOf(p.positions[key]), inlinedAt: key.inlinedAt, role: cmp.Or(key.entry.Role, ledger.Scalar)}, []ledger.Entry{key.entry})
	}
}
