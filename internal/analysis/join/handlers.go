package join

import (
	"maps"
	"slices"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// leastHandlers is the number of ways from which a jump in a loop is an interpreter's dispatch.
const leastHandlers = 8

// findDispatch notes the blocks that end in a dispatch. Threaded code has one in each handler. A much
// smaller switch is a part of the handler that holds it.
func (d *partition) findDispatch() {
	ways := func(block *code.Block) int {
		if block.Loop == nil || block.Last().Flow != code.IndirectJump {
			return 0
		}
		return len(block.Successors)
	}
	most := 0
	for _, block := range d.body.Blocks {
		most = max(most, ways(block))
	}
	for _, block := range d.body.Blocks {
		if ways(block) >= max(leastHandlers, most/2) {
			d.dispatch = append(d.dispatch, block)
		}
	}
}

// dispatches reports whether a loop is an interpreter's, whose iterations have little in common.
func (d *partition) dispatches(loop *code.Loop) bool {
	return slices.ContainsFunc(d.dispatch, func(block *code.Block) bool { return loop.Encloses(block.Loop) })
}

// handlerOwners maps each block that only one way of a dispatch leads to, to the first block of that way.
func (d *partition) handlerOwners() map[*code.Block]*code.Block {
	shared := d.body.Entry
	owners := map[*code.Block]*code.Block{shared: shared}
	pending := []*code.Block{shared}
	for _, block := range d.dispatch {
		for _, entry := range block.Successors {
			if owners[entry] == nil {
				owners[entry], pending = entry, append(pending, entry)
			}
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		block := pending[0]
		for _, next := range block.Successors {
			owner := owners[block]
			if owners[next] != nil && owners[next] != owner {
				owner = shared
			}
			if owners[next] != next && owners[next] != owner {
				owners[next], pending = owner, append(pending, next)
			}
		}
	}
	maps.DeleteFunc(owners, func(_, owner *code.Block) bool { return owner == shared })
	return owners
}

// claimHandlers makes a hotspot of each handler, at its hottest line in the function that dispatches.
func (d *partition) claimHandlers() {
	if len(d.dispatch) == 0 {
		return
	}
	jump, owners := d.dispatch[0].Last(), d.handlerOwners()
	home := d.frameAt(jump.Address).Instance
	places := newPlacer()
	handlers := map[*code.Block]*Hotspot{}
	for _, block := range d.body.Blocks {
		entry := owners[block]
		if entry == nil {
			continue
		}
		d.indices([]remark.Range{block.Range}, func(i int) {
			if d.owners[i] != nil {
				return
			}
			frame, ok := d.frames[i].Within(home)
			if !ok {
				frame = d.frames[i]
			}
			if handlers[entry] == nil {
				handlers[entry] = d.add(frame)
				handlers[entry].Dispatch = jump
			}
			d.owners[i] = handlers[entry]
			places.note(handlers[entry], frame, d.samples(i))
		})
	}
}
