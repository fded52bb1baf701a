package rewrite

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// lambda returns the lambda that starts on a token's line, as a function, with its capture list.
func (f *file) lambda(token int) (fn *function, captures run, _ error) {
	found, err := f.Lambda(f.pos(token).Line)
	if err != nil {
		return nil, run{}, err
	}
	fn = f.declared(found)
	return fn, run{fn.whole.first, f.tokens[fn.whole.first].Partner}, nil
}

// lambdaAround returns the innermost lambda that holds the token at a site.
func (d *Draft) lambdaAround(site Site) (*function, run, error) {
	f, token, err := d.at(site)
	if err != nil {
		return nil, run{}, err
	}
	f.pureOnce.Do(f.findPure)
	for at := token; at >= 0; at = f.tokens[at].Parent {
		if fn, captures, err := f.lambda(at); err == nil && fn.whole.holds(token) {
			return fn, captures, nil
		}
	}
	return nil, run{}, errors.New("the code is in no lambda")
}

// CaptureByReference has the lambda at a site refer to the variables that it copies.
func (d *Draft) CaptureByReference(site Site) (Summary, error) {
	fn, captures, err := d.lambdaAround(site)
	if err != nil {
		return Summary{}, err
	}
	outer, err := fn.function(captures.first)
	if err != nil || fn.has(run{captures.last, fn.body.first}, "mutable") || fn.is(captures.first-1, "return") {
		return Summary{}, errors.New("the lambda needs its own copies")
	}
	items := fn.split(captures.first, ",")
	var edits []udiff.Edit
	for _, item := range items {
		local, isLocal := outer.local(fn.token(item.first).Text, captures.first)
		switch {
		case item.first != item.last:
		case fn.is(item.first, "=") && len(items) == 1:
			edits = append(edits, fn.replace(item, "&"))
		case isLocal && local.pointers == 0 && !local.arithmetic() && !fn.is(captures.first+1, "&", "="):
			edits = append(edits, insert(fn.tokens[item.first].Start, "&"))
		}
	}
	if len(edits) == 0 {
		return Summary{}, errors.New("the lambda names no object that it could refer to")
	}
	return Summary{}, d.edit(fn.file, edits...)
}

// CaptureValues has the lambda at a site hold the values of the blamed expressions, where it has
// references to them. Of a container that it only indexes, it holds the pointer to the elements.
func (d *Draft) CaptureValues(site Site, blamed []string) (Summary, error) {
	fn, captures, err := d.lambdaAround(site)
	if err != nil {
		return Summary{}, err
	}
	var items, values []string
	for _, item := range fn.split(captures.first, ",") {
		if item.first <= item.last {
			items = append(items, fn.spelling(item))
		}
	}
	accesses := fn.accesses(fn.body, true)
	for _, text := range blamed {
		name, isContainer := strings.CutSuffix(text, ".data()")
		needsOriginal := slices.ContainsFunc(accesses, func(a *access) bool {
			isIndexed := len(a.path) > 1 && a.path[1].operator == "["
			return a.root() == name && !isIndexed && (isContainer || a.changes())
		})
		if _, isOwn := fn.local(name, fn.body.last); isOwn || needsOriginal || len(fn.uses(fn.body, name)) == 0 {
			continue
		}
		items = slices.DeleteFunc(items, func(item string) bool { return item == name || item == "&"+name })
		items, values = append(items, name+" = "+text), append(values, text)
	}
	if len(values) == 0 {
		return Summary{}, ErrNoSlot
	}
	return Summary{"let the lambda capture " + quoted(values) + " by value", "nothing changes " + quoted(values) + " while the lambda is in use"},
		d.edit(fn.file, fn.replace(captures, "["+strings.Join(items, ", ")+"]"))
}

// lambdaByReference makes const references of a lambda's parameter, and of the others of its type.
func (d *Draft) lambdaByReference(fn *function, parameter string) (Summary, error) {
	named, _ := fn.local(parameter, fn.body.first)
	var edits []udiff.Edit
	var names []string
	for _, p := range fn.parameters {
		if slices.Equal(p.words, named.words) && fn.isPlainCopy(p, fn.body, true) {
			edits, names = append(edits, fn.refer(p.specifiers, true)...), append(names, fn.tokens[p.name].Text)
		}
	}
	if !slices.Contains(names, parameter) {
		return Summary{}, errors.New("the lambda takes no copy that it could safely do without")
	}
	return Summary{"pass " + quoted(names) + " to the lambda by const reference", "the original does not change during the call"}, d.edit(fn.file, edits...)
}
