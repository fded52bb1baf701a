package cedit

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/csource"
)

// definitionAt returns the first token of the function that is defined at the task's offset, that of its name, and its body's brace.
func (t *task) definitionAt() (first, name, body int, _ error) {
	s := t.source
	at := csource.Pos{Line: s.Pos(t.offset).Line}
	if t.anchor.Column != 0 {
		at = s.Pos(s.token(s.tokenFrom(t.offset)).Start)
	}
	function, err := s.Function(at)
	if err != nil {
		return 0, 0, 0, err
	}
	t.plan.Scope = append(t.plan.Scope, rewrite.Span{File: s.path, Start: function.Start, End: function.Name.End})
	return s.tokenFrom(function.Start), s.tokenFrom(function.Name.Start), s.tokenFrom(function.Body.Start), nil
}

func alwaysInline(t *task) (string, error) {
	s := t.source
	first, name, body, err := t.definitionAt()
	if err != nil {
		return "", err
	}
	// says looks within words, and in either case, since a macro may stand for the keyword or the attribute.
	says := func(parts ...string) bool {
		return slices.ContainsFunc(s.tokens[first:name], func(token csource.Token) bool {
			word := strings.ReplaceAll(strings.ToLower(token.Text), "_", "")
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(word, part) })
		})
	}
	static := s.find(first, name, "static")
	switch {
	case says("alwaysinline", "forceinline", "noinline", "neverinline") || s.find(first, name, "weak", "__weak__") >= 0:
		return "", errors.New("the function has an attribute that bears on inlining already")
	case says("attribute", "gnu") && s.find(first, name, "target", "__target__", "target_clones", "__target_clones__") >= 0:
		return "", errors.New("the function is built for a target that its callers may lack")
	case s.is(first, "requires"):
		return "", errors.New("a `requires` clause stands where the attribute would")
	case t.isGCC && !s.canBeCopied(name, body):
		return "", errors.New("GCC cannot inline a function that calls itself, or has `va_start`, `setjmp` or a computed `goto`")
	case t.isGCC && slices.ContainsFunc(t.compiles, interposes) && static < 0 && !says("inline", "constexpr") && s.isExported(first):
		return "", errors.New("GCC cannot inline a function that a shared library exports")
	}
	// GCC wants the keyword too, but on a function that is not static it would drop the definition.
	if static >= 0 && !says("inline") {
		defer t.insert(s.path, s.token(static).End, " inline")
	}
	for s.is(first, "[") || s.is(first, "extern") && !s.token(first+1).Word || s.is(first-1, "extern") {
		first = s.next(first)
	}
	t.insert(s.path, s.token(first).Start, "__attribute__((always_inline)) ")
	return "", nil
}

// canBeCopied reports whether a function's body shows nothing for which GCC fails a demand to inline it.
func (s *source) canBeCopied(name, body int) bool {
	for s.is(name+1, "::") {
		name += 2
	}
	for i := body; i < s.token(body).Partner; i++ {
		isOwn := !s.is(i-1, ".", "->", "::") || s.is(i-2, "this")
		if s.is(i, s.token(name).Text) && s.is(i+1, "(") && isOwn || s.is(i, "va_start", "setjmp", "_setjmp", "sigsetjmp") || s.is(i, "goto") && s.is(i+1, "*") {
			return false
		}
	}
	return true
}

// isExported reports whether the definition that starts at a token is no template's, and is in no class or unnamed namespace.
func (s *source) isExported(first int) bool {
	for open := s.token(first).Parent; open >= 0; open = s.token(open).Parent {
		if !s.opensNamespace(open) || s.is(open-1, "namespace") {
			return false
		}
	}
	return !s.is(first-1, ">", ">>")
}

// interposes reports whether a compile lets another library's function take the place of one that its unit exports.
func interposes(c Compile) bool {
	return (slices.Contains(c.Flags, "-fPIC") || slices.Contains(c.Flags, "-fpic")) && !slices.Contains(c.Flags, "-fvisibility=hidden") && !slices.Contains(c.Flags, "-fno-semantic-interposition")
}

func removeNoinline(t *task) (string, error) {
	s := t.source
	head, name, _, err := t.definitionAt()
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
