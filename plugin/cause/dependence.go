//go:build llvm

package cause

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// A dependence says that the sink touches what the source touched some iterations before. One of the
// two is a store. The sink may be a variable, if LLVM has replaced a load by the value last stored.
type dependence struct {
	source, sink *instruction
	distance     int64
}

// isBackward reports whether the sink comes first in the body, so that a vector loop would run it
// before its source.
func (d dependence) isBackward() bool { return d.distance > 0 && d.sink.order < d.source.order }

func (d dependence) kind() string {
	switch {
	case d.source.op != llvm.OpStore:
		return "write-after-read"
	case d.sink.op == llvm.OpStore:
		return "write-after-write"
	}
	return "read-after-write"
}

// between returns the dependence of two accesses that move alike, where x comes first in the body.
func (l *loop) between(x, y *access) (dependence, bool) {
	if !x.stores() && !y.stores() || x.Base != y.Base || !x.Affine || !y.Affine {
		return dependence{}, false
	}
	gap := l.Distance(x.pointer, y.pointer)
	ahead := gap.Steps
	if ahead == 0 && x.pointer != y.pointer {
		if !gap.BytesKnown || !x.StepKnown || x.Step != y.Step || x.Step == 0 || gap.Bytes%x.Step != 0 {
			return dependence{}, false
		}
		ahead = gap.Bytes / x.Step
	}
	if ahead > 0 {
		return dependence{y.instruction, x.instruction, ahead}, true
	}
	return dependence{x.instruction, y.instruction, -ahead}, true
}

// forwardedFrom returns the store whose value a variable hands to what was a load in the source.
func (l *loop) forwardedFrom(variable *instruction) *access {
	// Only a phi that replaces a load has a location.
	if !l.placeOf(variable).known() {
		return nil
	}
	initial, next := l.ends(variable)
	origins := l.origins(next)
	for _, store := range slices.Backward(l.accesses) {
		if !store.stores() || !store.Affine || !slices.Contains(origins, store.operands[0]) {
			continue
		}
		if initial.Opcode() == llvm.OpLoad && store.StepKnown {
			if gap := l.Distance(initial.Address(), store.pointer); gap.BytesKnown && gap.Bytes == store.Step {
				return store
			}
		}
		if load := l.quote(variable); load.root() != "" && load.root() == l.quote(store.instruction).root() {
			return store
		}
	}
	return nil
}

// dependences reports the accesses to one array that keep the iterations in order. It returns the
// ones at a known distance that it has reported.
func (l *loop) dependences(memory memoryFacts) (reported []dependence) {
	var known, blocking []dependence
	for _, in := range l.instructions {
		if l.isVariable(in) && !l.variables[in].Accepted {
			if store := l.forwardedFrom(in); store != nil {
				known = append(known, dependence{store.instruction, in, 1})
			}
		}
	}
	blocking = slices.Clone(known)
	if memory.Safe && len(known) == 0 {
		return nil
	}
	var unknown [][2]*access
	for i, x := range l.accesses {
		for _, y := range l.accesses[i+1:] {
			unsafe := !memory.Safe && (slices.Contains(memory.Pairs, [2]llvm.Value{x.Value, y.Value}) || slices.Contains(memory.Pairs, [2]llvm.Value{y.Value, x.Value}))
			d, ok := l.between(x, y)
			switch {
			case ok && d.distance == 0 && !l.reaches(x.block, y.block, llvm.Block{}):
			case ok:
				// Where LLVM has not looked, the load that tests for the end is no late load.
				isSure := !memory.Safe && d.isBackward() && d.distance == 1 && (memory.asked || d.source.op == llvm.OpStore)
				if known = append(known, d); unsafe && d.distance > 0 || isSure {
					blocking = append(blocking, d)
				}
			case unsafe, memory.asked && !memory.Safe && len(memory.Pairs) == 0 && l.sweepsOver(x, y):
				unknown = append(unknown, [2]*access{x, y})
			}
		}
	}
	// The nearest dependence of each source is the one that binds.
	slices.SortStableFunc(blocking, func(a, b dependence) int { return int(a.distance - b.distance) })
	for _, d := range blocking {
		if !slices.ContainsFunc(reported, func(r dependence) bool {
			return r.source == d.source && r.kind() == d.kind() && r.distance < d.distance
		}) {
			l.reportDependence(d, known)
		}
		reported = append(reported, d)
	}
	for i, pair := range unknown {
		if !slices.ContainsFunc(unknown[:i], func(other [2]*access) bool {
			return other[0].pointer == pair[1].pointer && other[1].pointer == pair[0].pointer ||
				other[0].pointer == pair[0].pointer && other[1].pointer == pair[1].pointer
		}) {
			l.reportUnknownDistance(pair[0], pair[1])
		}
	}
	return reported
}

// sweepsOver reports whether one access stays on an element of the array that the other moves through.
func (l *loop) sweepsOver(x, y *access) bool {
	if y.Invariant {
		x, y = y, x
	}
	return x.Invariant && y.Affine && (x.stores() || y.stores()) && l.inOneArray(x, y) && l.analyses.MayOverlap(x.Value, y.Value)
}

// harmlessDistance is wider than any vector. The neighbouring arrays of one struct seem to depend on
// each other at such distances.
const harmlessDistance = 64

// dependents returns a function that gives the instructions which must wait for one.
func (l *loop) dependents(known []dependence) func(*instruction) []*instruction {
	edges := map[*instruction][]*instruction{}
	for _, d := range known {
		// Reading first, into a temporary, does away with the other kinds.
		if d.source.op == llvm.OpStore && d.sink.op != llvm.OpStore && d.distance < harmlessDistance {
			edges[d.source] = append(edges[d.source], d.sink)
		}
	}
	for _, in := range l.instructions {
		var branches []*instruction
		if in.op == llvm.OpStore {
			branches = l.guards(in)
		} else if in.op == llvm.OpPhi && !l.isVariable(in) {
			branches = l.branchesBefore(in.block)
		}
		for _, branch := range branches {
			edges[branch] = append(edges[branch], in)
		}
	}
	return func(in *instruction) []*instruction { return slices.Concat(in.users, edges[in]) }
}

func (l *loop) reportDependence(d dependence, known []dependence) {
	source, sink := l.quote(d.source), l.quote(d.sink)
	from, to, kind, distance := source.value(), sink.value(), d.kind(), uint32(d.distance)
	dependents := l.dependents(known)
	after := closure(d.sink, dependents)
	switch {
	case d.distance > 1 || !d.isBackward():
		l.add(illegal, sink.place, builder.StalledForwarding{Kind: kind, Distance: distance, Source: from, Sink: to})
	case d.source.op != llvm.OpStore:
		l.add(illegal, sink.place, builder.LateLoad{Kind: kind, Distance: distance, Source: from, Sink: to})
	case d.sink.op == llvm.OpStore:
		l.add(illegal, sink.place, builder.StoreOrder{Kind: kind, Distance: distance, Source: from, Sink: to})
	case after[d.source]:
		b := builder.Dependence{Kind: kind, Distance: distance, Source: from, Sink: to}
		for _, a := range l.accesses {
			if a.stores() && a.Affine && !a.isStrided() && !after[a.instruction] && !l.isOnCycle(a, known, dependents) {
				b.Separable = l.quote(a.instruction).optional()
				break
			}
		}
		l.add(illegal, sink.place, b)
	default:
		l.add(illegal, sink.place, builder.StatementOrder{Kind: kind, Distance: distance, Source: from, Sink: to, Movable: l.movable(d, known)})
	}
}

func (l *loop) isOnCycle(store *access, known []dependence, dependents func(*instruction) []*instruction) bool {
	return closure(store.instruction, dependents)[store.instruction] ||
		slices.ContainsFunc(known, func(d dependence) bool {
			return d.isBackward() && (d.source == store.instruction || d.sink == store.instruction)
		})
}

// movable returns the statement of a dependence's source, if it may go to the top of the body.
func (l *loop) movable(d dependence, known []dependence) *catalog.IRValue {
	statement := l.placeOf(d.source).expression("store")
	if l.opaque || !l.alwaysRuns(d.source) || statement.span.End == 0 {
		return nil
	}
	moved := l.slice(d.source.Value)
	for in := range moved {
		// A value from another statement, which may be one that was stored and so needs no load here.
		isShared := slices.ContainsFunc(in.users, func(user *instruction) bool {
			return user.op == llvm.OpStore && user != d.source && user.operands[0] == in.Value
		})
		own := l.placeOf(in)
		isElsewhere := own.known() && !l.follows(in.Value, true) && own.expression("").span != statement.span
		if isShared || isElsewhere || l.isVariable(in) && !l.variables[in].Induction {
			return nil
		}
	}
	if slices.ContainsFunc(known, func(e dependence) bool { return moved[e.sink] && !moved[e.source] && e.source.order < e.sink.order }) {
		return nil
	}
	return statement.optional()
}

func (l *loop) reportUnknownDistance(x, y *access) {
	if y.Invariant || !x.Invariant && y.stores() {
		x, y = y, x
	}
	first, second := l.quote(x.instruction), l.quote(y.instruction)
	switch {
	case l.reread[x.instruction] || l.reread[y.instruction] || !y.Affine || !x.Affine && !x.Invariant:
		// Other steps report these.
	case x.Invariant:
		l.add(illegal, first.place, builder.FixedElement{Fixed: first.value(), Moving: second.value()})
	default:
		why := "it depends on a value that is known only at run time"
		switch gap := l.Distance(x.pointer, y.pointer); {
		case x.StepKnown && y.StepKnown && x.Step*y.Step < 0:
			why = "they move in opposite directions"
		case x.StepKnown != y.StepKnown || x.Step != y.Step:
			why = "they move by different strides"
		case !gap.BytesKnown:
		case !x.StepKnown:
			l.add(illegal, first.place, builder.UnknownStride{Store: first.value(), Other: second.value()})
			return
		case x.Step != 0 && min(abs(gap.Bytes%x.Step), abs(x.Step)-abs(gap.Bytes%x.Step)) < max(x.size, y.size):
			why = "they overlap in part"
		default:
			return
		}
		l.add(illegal, first.place, builder.CrossingAccesses{Store: first.value(), Other: second.value(), Why: why})
	}
}
