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

// A phrase is a range of a file's tokens.
type phrase struct {
	*source
	first, end int
}

func (p phrase) has(spellings ...string) bool { return p.find(p.first, p.end, spellings...) >= 0 }

// says looks within words, and in either case, since a macro may stand for a keyword or an attribute.
func (p phrase) says(parts ...string) bool {
	return slices.ContainsFunc(p.tokens[p.first:p.end], func(token csource.Token) bool {
		word := strings.ReplaceAll(strings.ToLower(token.Text), "_", "")
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(word, part) })
	})
}

func (p phrase) forcesInlining() bool { return p.says("alwaysinline", "forceinline") }

func (p phrase) bearsOnInlining() bool {
	return p.forcesInlining() || p.says("noinline", "neverinline") || p.has("weak", "__weak__")
}

func (p phrase) namesTarget() bool {
	return p.says("attribute", "gnu") && p.has("target", "__target__", "target_clones", "__target_clones__")
}

// declarationsOf returns what the user's files in the task's unit show of the functions of a name, overloads
// among them: the words around each prototype and before each definition, and the bodies.
func (t *task) declarationsOf(name string) (specifiers, bodies []phrase) {
	paths := []string{t.source.path}
	if len(t.compiles) > 0 {
		paths = append(paths, t.editor.closure(t.draft, t.compiles[0])...)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if text, _ := t.draft.Text(path); !strings.Contains(text, name) {
			continue
		}
		s := t.open(path)
		for i, token := range s.tokens {
			if !token.Name || token.Text != name || !s.is(i+1, "(") {
				continue
			}
			before := phrase{s, s.head(i), i}
			if function, err := s.Function(s.Pos(token.Start)); err != nil {
				specifiers = append(specifiers, before, phrase{s, s.next(i + 1), max(s.next(i+1), s.find(i, len(s.tokens), ";", "{"))})
			} else if function.Name == token.Span {
				specifiers, bodies = append(specifiers, before), append(bodies, phrase{s, s.tokenFrom(function.Body.Start), s.tokenFrom(function.Body.End)})
			}
		}
	}
	return specifiers, bodies
}

func alwaysInline(t *task) (string, error) {
	s := t.source
	first, name, body, err := t.definitionAt()
	if err != nil {
		return "", err
	}
	own, static := phrase{s, first, name}, s.find(first, name, "static")
	specifiers, _ := t.declarationsOf(s.token(name).Text)
	specifiers = append(specifiers, own)
	switch {
	case slices.ContainsFunc(specifiers, phrase.bearsOnInlining):
		return "", errors.New("the function has an attribute that bears on inlining already")
	case slices.ContainsFunc(specifiers, phrase.namesTarget):
		return "", errors.New("the function is built for a target that its callers may lack")
	case s.is(first, "requires"):
		return "", errors.New("a `requires` clause stands where the attribute would")
	case t.isGCC && !t.canBeCopied(s.token(name).Text, phrase{s, body, s.next(body)}):
		return "", errors.New("GCC cannot inline a function that calls itself, or has `va_start`, `setjmp` or a computed `goto`")
	case t.isGCC && slices.ContainsFunc(t.compiles, interposes) && static < 0 && !own.says("inline", "constexpr") && s.isExported(first):
		return "", errors.New("GCC cannot inline a function that a shared library exports")
	}
	// GCC wants the keyword too, but on a function that is not static it would drop the definition.
	if static >= 0 && !own.says("inline") {
		defer t.insert(s.path, s.token(static).End, " inline")
	}
	for s.is(first, "[") || s.is(first, "extern") && !s.token(first+1).Word || s.is(first-1, "extern") {
		first = s.next(first)
	}
	t.insert(s.path, s.token(first).Start, "__attribute__((always_inline)) ")
	return "", nil
}

// canBeCopied reports whether a function's body shows nothing for which GCC fails a demand to inline it.
// That includes a call of itself through other functions that must be inlined.
func (t *task) canBeCopied(name string, body phrase) bool {
	for i := body.first; i < body.end; i++ {
		if body.is(i, "va_start", "setjmp", "_setjmp", "sigsetjmp") || body.is(i, "goto") && body.is(i+1, "*") {
			return false
		}
	}
	reached := map[string]bool{}
	for pending := body.callees(); len(pending) > 0; pending = pending[1:] {
		if callee := pending[0]; !reached[callee] {
			reached[callee] = true
			if specifiers, bodies := t.declarationsOf(callee); slices.ContainsFunc(specifiers, phrase.forcesInlining) {
				for _, forced := range bodies {
					pending = append(pending, forced.callees()...)
				}
			}
		}
	}
	return !reached[name]
}

// callees returns the names that code calls, other than on another object or in another scope.
func (p phrase) callees() (names []string) {
	for i := p.first; i < p.end; i++ {
		if p.token(i).Name && p.is(i+1, "(") && (!p.is(i-1, ".", "->", "::") || p.is(i-2, "this")) {
			names = append(names, p.token(i).Text)
		}
	}
	return names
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
