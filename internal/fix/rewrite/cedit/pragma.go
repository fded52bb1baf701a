package cedit

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/csource"
)

const (
	noOverlap         = "vectorize(assume_safety)"
	reassociatePragma = "clang fp reassociate(on)"
)

var errHasPragma = errors.New("the loop has a pragma for that already")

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
		if !isOpen && !isScatter && !t.isOutOfReach(a.place) {
			return "", errors.New("one iteration may touch what another writes")
		}
	}
	if err := t.checkReordering(loop); err != nil {
		return "", err
	}
	return loopPragma(t)
}

// definitionAt returns the tokens before the name of the function that is defined at the task's offset.
func (t *task) definitionAt() (first, name int, _ error) {
	s := t.source
	at := csource.Pos{Line: s.Pos(t.offset).Line}
	if t.anchor.Column != 0 {
		at = s.Pos(s.token(s.tokenFrom(t.offset)).Start)
	}
	function, err := s.Function(at)
	if err != nil {
		return 0, 0, err
	}
	t.plan.Scope = append(t.plan.Scope, rewrite.Span{File: s.path, Start: function.Start, End: function.Name.End})
	return s.tokenFrom(function.Start), s.tokenFrom(function.Name.Start), nil
}

// find returns the first token in a range that has one of the spellings, or -1.
func (s *source) find(first, end int, spellings ...string) int {
	for i := first; i < end; i++ {
		if s.is(i, spellings...) {
			return i
		}
	}
	return -1
}

func alwaysInline(t *task) (string, error) {
	s := t.source
	first, name, err := t.definitionAt()
	if err != nil {
		return "", err
	}
	if s.find(first, name, "always_inline", "__always_inline__", "noinline", "__noinline__", "weak", "__weak__") >= 0 {
		return "", errors.New("the function has an attribute that bears on inlining already")
	}
	// GCC wants the keyword too, but on a function that is not static it would drop the definition.
	if static := s.find(first, name, "static"); static >= 0 && s.find(first, name, "inline", "__inline", "__inline__") < 0 {
		defer t.insert(s.path, s.token(static).End, " inline")
	}
	for s.is(first, "[") || s.is(first, "extern") && !s.token(first+1).Word || s.is(first-1, "extern") {
		first = s.next(first)
	}
	t.insert(s.path, s.token(first).Start, "__attribute__((always_inline)) ")
	return "", nil
}

func removeNoinline(t *task) (string, error) {
	s := t.source
	head, name, err := t.definitionAt()
	first := s.find(head, name, "noinline", "__noinline__")
	if err != nil || first < 0 {
		return "", cmp.Or(err, errors.New("the definition does not spell out the attribute"))
	}
	last := first
	if s.is(first-1, "::") {
		first -= 2
	}
	switch {
	case s.is(last+1, ","):
		last++
	case s.is(first-1, ","):
		first--
	case s.is(first-3, "__attribute__"):
		first, last = first-3, last+2
	case s.is(first-2, "["):
		first, last = first-2, last+2
	default:
		return "", errors.New("the attribute is in a macro")
	}
	t.change(rewrite.Span{File: s.path, Start: s.token(first).Start, End: s.token(last + 1).Start}, "")
	return "", nil
}
