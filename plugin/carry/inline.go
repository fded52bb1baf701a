//go:build llvm

package carry

import (
	"hash/maphash"
	"slices"

	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// inlining keeps the records of inlined calls with their instances. An instance is known by the
// node that its locations are inlined at. When its function is inlined in turn, LLVM makes new nodes
// without a word, and those are known by their path: the calls that lead to them.
type inlining struct {
	byNode map[llvm.Metadata]int32
	// byPath holds the last event with a path.
	byPath map[uint64]int32
	events []inlineEvent
	// lineages holds those of all inlined calls, with or without an instance.
	lineages []ledger.Lineage
	seed     maphash.Seed
}

type inlineEvent struct {
	lineage ledger.Lineage
	// twin is the event before this one with the same path, or 0.
	twin int32
}

func newInlining() inlining {
	return inlining{byNode: map[llvm.Metadata]int32{}, byPath: map[uint64]int32{}, events: make([]inlineEvent, 1), seed: maphash.MakeSeed()}
}

func (u *Unit) anchorInlined(r *remark.Record, block llvm.Block) {
	instance := u.Session.AdoptInlined(block, r.Location.Line, r.Location.Column)
	u.own(calleeOf(r))
	u.focus.noteInlining(r)
	call := u.takeCall(r, instance)
	lineage := u.books.Merge(0, call.lineage, ledger.Manner{Located: true})
	if u.admits(r) {
		at := call.location
		if !instance.Call.IsNil() {
			at = instance.Call
		}
		lineage = u.books.Add(lineage, u.enter(r, at.Location().InlinedAt()), ledger.Manner{})
	}
	u.inlining.add(instance, lineage)
}

// takeCall takes the call that has just been inlined out of the deletions.
func (u *Unit) takeCall(r *remark.Record, instance llvm.Instance) (call deletion) {
	recent, callee := u.takeDeletions(), hashCallee(calleeOf(r))
	for i, d := range slices.Backward(recent) {
		at := d.location.Location()
		if place := at.Place(); place.Line == r.Location.Line && place.Column == r.Location.Column && u.books.Calls(d.lineage) == callee &&
			(instance.Call.IsNil() || instance.Call.Location().InlinedAt() == at.InlinedAt()) {
			recent[i] = deletion{}
			return d
		}
	}
	return deletion{lineage: u.formerCall(instance.Call.Location(), calleeOf(r))}
}

func (n *inlining) add(instance llvm.Instance, lineage ledger.Lineage) {
	if lineage == 0 {
		return
	}
	n.lineages = append(n.lineages, lineage)
	if instance.Call.IsNil() {
		return
	}
	var path uint64
	for _, path = range n.paths(instance) {
	}
	n.events = append(n.events, inlineEvent{lineage, n.byPath[path]})
	n.byNode[instance.Call], n.byPath[path] = int32(len(n.events)-1), int32(len(n.events)-1)
}

// paths yields each call that leads to an instance, from the innermost, with a hash of the way from
// the function that holds the call.
func (n *inlining) paths(instance llvm.Instance) func(yield func(llvm.Metadata, uint64) bool) {
	type step struct {
		inner        uint64
		caller       llvm.Metadata
		line, column uint32
	}
	return func(yield func(llvm.Metadata, uint64) bool) {
		path := maphash.Comparable(n.seed, instance.Callee)
		for node := instance.Call; !node.IsNil(); {
			call := node.Location()
			path = maphash.Comparable(n.seed, step{path, call.Subprogram(), call.Place().Line, call.Place().Column})
			if !yield(node, path) {
				return
			}
			node = call.InlinedAt()
		}
	}
}

// lineageOfInstance returns the records of the inlining that made an instance.
func (u *Unit) lineageOfInstance(instance llvm.Instance) ledger.Lineage {
	n := &u.inlining
	if event, own := n.byNode[instance.Call]; own {
		return n.events[event].lineage
	}
	// The instance came along with the nearest one that was made here, and was made before that.
	var found []int32
	arrival := int32(len(n.events))
	for node, path := range n.paths(instance) {
		if event, own := n.byNode[node]; own {
			arrival = event
			break
		}
		for event := n.byPath[path]; event != 0; event = n.events[event].twin {
			found = append(found, event)
		}
	}
	found = slices.DeleteFunc(found, func(event int32) bool { return event > arrival })
	const maxTwins = 16
	var lineage ledger.Lineage
	if len(found) <= maxTwins {
		for _, event := range found {
			lineage = u.books.Merge(lineage, n.events[event].lineage, ledger.Manner{Located: len(found) > 1})
		}
	}
	return lineage
}
