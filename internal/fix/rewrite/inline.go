package rewrite

import (
	"errors"

	"github.com/aymanbagabas/go-udiff"
)

func (d *Draft) function(site Site) (*function, error) {
	f, token, err := d.at(site)
	if err != nil {
		return nil, err
	}
	return f.function(token)
}

// head returns a function's tokens before its name.
func (fn *function) head() run { return run{fn.whole.first, fn.name - 1} }

// AlwaysInline marks the function that is defined at a site.
func (d *Draft) AlwaysInline(site Site) error {
	fn, err := d.function(site)
	if err != nil {
		return err
	}
	if fn.has(fn.head(), "always_inline", "__always_inline__", "noinline", "__noinline__") {
		return errors.New("the function has an attribute on inlining already")
	}
	// GCC wants the keyword too, but on a function that is not static it would drop the definition.
	text := "__attribute__((always_inline)) "
	if fn.has(fn.head(), "static") && !fn.has(fn.head(), "inline", "__inline", "__inline__") {
		text += "inline "
	}
	first := fn.whole.first
	for fn.is(first, "[") || fn.is(first, "extern") && !fn.token(first+1).Word || fn.is(first-1, "extern") {
		first = fn.next(first)
	}
	return d.edit(fn.file, insert(fn.tokens[first].Start, text))
}

// RemoveNoinline takes that attribute off the function that is defined at a site.
func (d *Draft) RemoveNoinline(site Site) error {
	fn, err := d.function(site)
	if err != nil {
		return err
	}
	at := fn.find(fn.head(), "noinline", "__noinline__")
	if at < 0 {
		return errors.New("the definition does not spell out the attribute")
	}
	cut := run{at, at}
	if fn.is(at-1, "::") {
		cut.first -= 2
	}
	switch {
	case fn.is(cut.last+1, ","):
		cut.last++
	case fn.is(cut.first-1, ","):
		cut.first--
	case fn.is(cut.first-3, "__attribute__"):
		cut = run{cut.first - 3, cut.last + 2}
	case fn.is(cut.first-2, "["):
		cut = run{cut.first - 2, cut.last + 2}
	default:
		return errors.New("the attribute is in a macro")
	}
	return d.edit(fn.file, udiff.Edit{Start: fn.tokens[cut.first].Start, End: fn.tokens[cut.last+1].Start})
}
