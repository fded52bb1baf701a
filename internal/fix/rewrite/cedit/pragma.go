package cedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
)

const (
	noOverlap         = "vectorize(assume_safety)"
	reassociatePragma = "clang fp reassociate(on)"
)

var (
	errHasPragma = errors.New("the loop has a pragma for that already")
	// Each iteration has an array of its own in the source, but the compiler gives them all one slot of the stack.
	errScratch   = errors.New("the iterations index a local array, which the lanes of a vector would share")
	errRegrouped = errors.New("an iteration comes back to a part of an element that it has stored, which clang would reorder")
)

// textualEdit returns the edit for an action that tokens can decide, or nil. With a syntax tree, a
// promise to the compiler is first checked against the code.
func textualEdit(action result.Action, hasTree bool) edit {
	switch {
	case action.Verb == result.AlwaysInline:
		return alwaysInline
	case action.Verb == result.RemoveNoinline:
		return removeNoinline
	case action.Verb == result.LoopPragma && (action.Argument != noOverlap || !hasTree):
		return loopPragma
	}
	return nil
}

// pragmaBefore puts a pragma on a line of its own before the token at an offset.
func (t *task) pragmaBefore(s *source, offset int, pragma string) {
	if s.startsLine(offset) {
		t.insert(s.path, s.lineStart(offset), "#pragma "+pragma+"\n")
		return
	}
	t.change(s.between(len(strings.TrimRight(s.text[:offset], " \t")), offset), "\n#pragma "+pragma+"\n"+s.indent(offset)+s.step(offset))
}

// spellPragma returns an option of #pragma clang loop as the task's compiler takes it.
func (t *task) spellPragma(option string) (string, error) {
	count, unrolls := strings.CutPrefix(strings.TrimSuffix(option, ")"), "unroll_count(")
	switch {
	case !t.isGCC:
		return "clang loop " + option, nil
	case option == noOverlap:
		return "GCC ivdep", nil
	case unrolls:
		return "GCC unroll " + count, nil
	}
	return "", errors.New("GCC has no such pragma")
}

func loopPragma(t *task) (string, error) {
	pragma, err := t.spellPragma(t.Argument)
	if err != nil {
		return "", err
	}
	s := t.source
	loop, err := s.Loop(s.Pos(s.token(s.tokenFrom(t.offset)).Start))
	if err != nil {
		return "", err
	}
	option, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(pragma, "clang loop "), "GCC "), "(")
	option, _, _ = strings.Cut(strings.Replace(option, "_", " ", 1), " ")
	if pragmas := s.pragmasBefore(loop.Start); strings.Contains(pragmas, option) || strings.Contains(pragmas, "omp ") {
		return "", errHasPragma
	}
	t.pragmaBefore(s, loop.Start, pragma)
	t.plan.Scope = append(t.plan.Scope, rewrite.Span{File: s.path, Start: s.token(s.tokenFrom(loop.Start) - 1).End, End: loop.End})
	t.plan.Rounds = !t.isGCC && strings.HasPrefix(t.Argument, "vectorize") && !strings.HasSuffix(t.Argument, "(disable)")
	return "put `#pragma " + pragma + "` before the loop", nil
}

// checkPromise returns an error if the compiler, told that the iterations are independent, may get a single one wrong.
func (t *task) checkPromise(n *nest) error {
	if n.indexesScratch {
		return errScratch
	}
	if !t.isGCC && n.mayRegroup() {
		return errRegrouped
	}
	return nil
}

// mayRegroup reports whether clang may swap a store with a later access to its place in the same iteration.
// It makes one access of those to neighbouring parts of an element, at the first load or at the last store,
// and under the pragma it looks for no dependence that is in the way.
func (n *nest) mayRegroup() bool {
	inside := slices.DeleteFunc(n.within(n.body), func(a access) bool { return n.isOutOfReach(a.place) })
	hasNeighbour := func(a access, among []access) bool {
		return n.leavesGaps(a) && slices.ContainsFunc(among, func(b access) bool { return b.write == a.write && b.root == a.root && !b.isSame(a.place) })
	}
	for i, store := range inside {
		if !store.write {
			continue
		}
		// A load of just what was stored is gone by then, unless a store between them seems to overlap.
		isForwarded, sinks := store.always && store.isExact(), hasNeighbour(store, inside[i+1:])
		for j := i + 1; j < len(inside); j++ {
			later := inside[j]
			isSame := later.isSame(store.place) && later.isExact()
			if n.distance(store, later).mayBe(0, 0) && !(isSame && (later.write || isForwarded)) &&
				(sinks && hasNeighbour(store, inside[j+1:]) || !later.write && hasNeighbour(later, inside[:i])) {
				return true
			}
			if later.write && isForwarded {
				r, pairs := n.relate(n.function, store.place, later.place)
				isForwarded = r == apart || r == aligned && !slices.ContainsFunc(pairs, func(pair [2]sum) bool { return !pair[0].minus(pair[1]).isConstant() })
			}
		}
	}
	return false
}

// leavesGaps reports whether an access moves by a fixed step that is more than its own size.
func (n *nest) leavesGaps(a access) bool {
	for i, s := range a.steps {
		if stride, _ := s.index.split(n.counter); i >= a.baseLength() && stride.isConstant() && stride.constant != 0 {
			by := stride.constant * n.stride
			return i < len(a.steps)-1 || max(by, -by) > 1
		}
	}
	return false
}

// assumeSafety tells the compiler that a loop's iterations are independent, unless the code shows
// that they are not, or leaves that to its data.
func assumeSafety(t *task) (string, error) {
	loop, err := t.loopAt(t.offset)
	if err != nil {
		return "", err
	}
	n, err := t.nestOf(loop)
	if err != nil {
		return "", err
	}
	if err := t.checkPromise(n); err != nil {
		return "", err
	}
	for _, pair := range n.carried() {
		a, b := pair[0], pair[1]
		r, subscripts := t.relate(t.function, a.place, b.place)
		// What remains is a distance that only the caller knows, as between a[i] and a[i + k].
		isOpen := r == aligned && !n.distance(a, b).known[0] && !n.isRedirected(a.place) && slices.ContainsFunc(subscripts, func(pair [2]sum) bool {
			stride, _ := pair[0].split(n.counter)
			return !stride.equals(0) && !n.varies(pair[0], n.counter) && !n.varies(pair[1].minus(pair[0]))
		})
		// A scatter alone keeps its order in a vector too.
		isScatter := a.at == b.at && b.write && !a.inCall && r == aligned && slices.ContainsFunc(subscripts, func(pair [2]sum) bool { return n.varies(pair[0], n.counter) })
		// The pragma does not bear on registers, in which no indexed array is.
		isInRegister := t.isOutOfReach(a.place) && !a.isIndexed() && !b.isIndexed()
		if !isOpen && !isScatter && !isInRegister {
			return "", errors.New("one iteration may touch what another writes")
		}
	}
	if err := t.checkReordering(loop); err != nil {
		return "", err
	}
	return loopPragma(t)
}
