//go:build llvm

package carry

import (
	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/irnode"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// An exported function lists what its code bears, in the order of a roster.
type exported struct {
	function llvm.Function
	lines    []exportedLine
}

type exportedLine struct {
	ledger.Entry
	onLoop   bool
	instance uint32
	// on is null for a line of the function.
	on llvm.Value
}

// export puts the records into the IR, which is about to be written.
func (u *Unit) export() {
	u.endPass()
	var functions []exported
	for f := range u.Session.Module.Functions() {
		u.own(f.Name())
		if e := u.gather(f); len(e.lines) > 0 {
			functions = append(functions, e)
		}
	}
	context := u.Session.Module.Context()
	chunks, id := u.finish()
	// A tool that only passes the IR on adds no unit.
	if u.builder.Len() > 0 || len(u.earlier.units) == 0 || u.endedEarlier() {
		u.earlier.units = append(u.earlier.units, context.Tuple(context.String(irnode.PackUnit(chunks))))
	}
	for _, unit := range u.earlier.units {
		u.Session.Module.AddNamed(irnode.Units, unit)
	}
	u.makeNodes(chunks, id)
	for _, e := range functions {
		u.attach(e, id)
	}
}

func (u *Unit) gather(f llvm.Function) exported {
	e := exported{function: f}
	add := func(lineage ledger.Lineage, line exportedLine) {
		for _, line.Entry = range u.books.Entries(lineage) {
			if line.onLoop {
				line.Role = u.books.Role(lineage)
			}
			u.books.Place(line.Entry)
			e.lines = append(e.lines, line)
		}
	}
	add(u.functions[f.Name()], exportedLine{})
	instances := u.Session.Instances(f)
	for i, key := range instanceKeys(instances) {
		add(u.lineageOfInstance(instances[i]), exportedLine{instance: key})
	}

	latches := map[llvm.Value]ledger.Lineage{}
	loops := u.Session.Loops(f)
	for i := range loops {
		if loop := &loops[i]; loop.Lineage() != 0 && len(loop.Latches()) > 0 {
			latches[loop.Latches()[0]] = ledger.Lineage(loop.Lineage())
			// A lineage is what brings the latch into the list below.
			if latch := u.Session.Describe(loop.Latches()[0]); latch.Lineage() == 0 {
				u.Session.SetLineage(latch.Value(), llvm.Lineage(u.books.WithRole(0, ledger.NoRole)))
			}
		}
	}
	instructions := u.Session.WithLineages(f)
	for i := range instructions {
		on := instructions[i].Value()
		add(ledger.Lineage(instructions[i].Lineage()), exportedLine{on: on})
		add(latches[on], exportedLine{on: on, onLoop: true})
	}
	return e
}

// makeNodes gives a node to each record that code bears and that did not come as one.
func (u *Unit) makeNodes(chunks []byte, id uint64) {
	context := u.Session.Module.Context()
	u.nodes = append(u.nodes, make([]node, u.books.Len()+1-len(u.nodes))...)
	u.decode(chunks, id, func(ref ledger.Ref, r *remark.Record) {
		if u.books.Fact(ref).Placed && u.nodes[ref].metadata.IsNil() {
			operand := irnode.Encode(catalog.Builtin(), r)
			u.nodes[ref] = node{makeMetadata(context, operand), operand.Hash()}
		}
	})
}

func (u *Unit) attach(e exported, id uint64) {
	context := u.Session.Module.Context()
	kind := context.Kind(irnode.Attachment)
	var (
		sum   checksum
		lines = make([]ledger.Line, len(e.lines))
		list  []llvm.Metadata
		at    remark.Location
	)
	for i, line := range e.lines {
		if len(list) == 0 && !line.on.IsNil() {
			at = line.on.Location().Place()
		}
		mention := u.books.Mention(line.Entry)
		lines[i] = ledger.Line{ID: mention.ID, SupersededBy: mention.SupersededBy, Entry: line.Entry, OnLoop: line.onLoop, Instance: line.instance}
		sum.add(u.nodes[line.Record], at)
		list = append(list, u.nodes[line.Record].metadata)
		if i+1 < len(e.lines) && e.lines[i+1].on == line.on {
			continue
		}
		if line.on.IsNil() {
			e.function.Attach(kind, context.Tuple(list...))
		} else {
			line.on.Attach(kind, context.Tuple(list...))
		}
		list = list[:0]
	}
	roster := ledger.Roster{Checksum: uint32(sum), Lines: lines}
	e.function.Attach(context.Kind(irnode.IDs), context.Tuple(context.String(string(roster.Encode(id)))))
}
