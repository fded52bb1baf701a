package rewrite

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// ExpandAccessors writes out the calls that the loop at a site makes of the project's free functions,
// and of its own class's methods, whose body is one expression. Localize can then see their accesses.
func (d *Draft) ExpandAccessors(site Site) (names []string, _ error) {
	const deepest = 4
	for range deepest {
		l, err := d.loop(site)
		if err != nil {
			return nil, err
		}
		files := library(d.withHeaders(l.path))
		var edits []udiff.Edit
		done := -1
		for _, a := range l.all {
			if a.start() <= done || len(a.path) < 2 || a.path[1].operator != "(" {
				continue
			}
			if text, ok := l.expansion(a, files); ok {
				edits, done = append(edits, l.replace(a.path[1].whole, text)), a.path[1].whole.last
				if !slices.Contains(names, a.root()) {
					names = append(names, a.root())
				}
			}
		}
		if len(edits) == 0 {
			break
		}
		if err := d.edit(l.file, edits...); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return nil, errors.New("the loop calls no accessor that can be written out")
	}
	return names, nil
}

// expansion returns the text that may stand for a call. Only an object or an assignment to one will
// do, since any other value may be converted on its return.
func (l *loop) expansion(call *access, files library) (string, bool) {
	definitions := files.definitions(call.root())
	if _, isLocal := l.local(call.root(), call.start()); isLocal || len(definitions) == 0 {
		return "", false
	}
	fn := definitions[0]
	value, ok := fn.soleExpression()
	arguments := l.split(call.path[1].own.first, ",")
	if len(fn.parameters) == 0 {
		arguments = nil
	}
	if !ok || len(arguments) != len(fn.parameters) || slices.ContainsFunc(definitions, func(other *function) bool {
		own, _ := other.soleExpression() // a const overload is often the same
		return other.compact(own) != fn.compact(value)
	}) {
		return "", false
	}
	texts := map[int]string{}
	for _, a := range fn.accesses(value, l.cxx) {
		index := slices.IndexFunc(fn.parameters, func(p declaration) bool { return fn.is(p.name, a.root()) })
		if index < 0 {
			if _, isHidden := l.local(a.root(), call.start()); isHidden {
				return "", false
			}
			continue
		}
		if len(a.path) == 1 && a.changes() {
			return "", false
		}
		if texts[a.start()], ok = l.argumentText(arguments[index], fn, fn.parameters[index], value); !ok {
			return "", false
		}
	}
	var text strings.Builder
	for i := value.first; i <= value.last; i++ {
		if i > value.first && fn.tokens[i].Start > fn.tokens[i-1].End {
			text.WriteByte(' ')
		}
		if argument, ok := texts[i]; ok {
			text.WriteString(argument)
		} else {
			text.WriteString(fn.tokens[i].Text)
		}
	}
	return text.String(), true
}

// soleExpression returns the object that a function returns, or the assignment that it makes, if its
// body is no more than that.
func (fn *function) soleExpression() (run, bool) {
	value := run{fn.body.first + 1, fn.body.last - 2}
	if !fn.is(value.last+1, ";") || fn.has(value, ";", "{", "?") || len(fn.directives(fn.body)) > 0 ||
		fn.has(run{fn.whole.first, fn.body.first}, "virtual", "override", "noinline") || fn.is(fn.whole.first-1, ">") {
		return value, false
	}
	if fn.is(value.first, "return") {
		value.first++
		return value, fn.isObject(value)
	}
	return value, fn.has(fn.head(), "void") && fn.token(value.first).Name && fn.access(value.first, false).written
}

// argumentText returns an argument as it may stand for its parameter in a value, with the conversion
// that passing it makes.
func (l *loop) argumentText(argument run, fn *function, p declaration, value run) (string, bool) {
	if argument.last < argument.first || l.has(argument, "=", "++", "--", "+=", "-=") ||
		l.has(argument, "(") && len(fn.uses(value, fn.tokens[p.name].Text)) > 1 {
		return "", false
	}
	text := l.spelling(argument)
	if argument.first < argument.last {
		text = "(" + text + ")"
	}
	if p.pointers+p.dimensions > 0 || p.reference {
		return text, true
	}
	if local, ok := l.local(text, argument.first); ok && local.pointers == 0 && slices.Equal(local.words, p.words) {
		return text, true
	}
	return "(" + fn.spelling(p.specifiers) + ")" + text, p.arithmetic()
}
