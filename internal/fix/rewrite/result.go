package rewrite

import (
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff"
)

// ReturnReference has the function at a site return a const reference, or in C a pointer to const,
// in place of a copy of an object that outlives the call. Prototypes and calls are changed to match,
// and a local that only holds the result refers to the original too.
func (d *Draft) ReturnReference(site Site) (Summary, error) {
	fn, err := d.function(site)
	if err != nil {
		return Summary{}, err
	}
	name := fn.title()
	result, ok := fn.resultType(fn.name)
	values := fn.returnedObjects()
	if !ok || len(values) == 0 || fn.has(run{fn.whole.first, fn.body.first}, "virtual", "override", "final", "->", "operator") {
		return Summary{}, fmt.Errorf("%s does not plainly return a copy of something that outlives it", name)
	}
	files := library(d.withHeaders(slices.Concat([]string{site.File}, d.project.Units)...))
	if len(files.definitions(name)) != 1 {
		return Summary{}, fmt.Errorf("%s has no one definition in the project", name)
	}
	for _, f := range files {
		edits, err := f.receiveReference(name, fn.compact(result), site.CXX)
		if f == fn.file && !site.CXX {
			for _, value := range values {
				edits = append(edits, f.takeAddress(value))
			}
		}
		if err == nil && len(edits) > 0 {
			err = d.edit(f, edits...)
		}
		if err != nil {
			return Summary{}, err
		}
	}
	return Summary{}, nil
}

// resultType returns the type before a function's name, if that is of a value.
func (f *file) resultType(name int) (run, bool) {
	last := name - 1
	for f.is(last, "::") && f.token(last-1).Name {
		last -= 2
	}
	first := last
	for depth := 0; first > 0; first-- {
		if f.is(first, ">", ">>") {
			depth += len(f.tokens[first].Text)
		} else if f.is(first, "<") {
			depth--
		} else if depth == 0 && !f.is(first, "::") && !f.is(first-1, "::", "struct", "union", "const", "typename") {
			break
		}
	}
	return run{first, last}, f.token(first).Word && !f.is(first, "return", "else")
}

// returnedObjects returns the values of a function's return statements, if each is an object that
// is neither a local nor reached from a parameter that is itself a copy.
func (fn *function) returnedObjects() (values []run) {
	for _, at := range fn.uses(fn.body, "return") {
		value := run{at + 1, fn.find(run{at, fn.body.last}, ";") - 1}
		if !fn.isObject(value) {
			return nil
		}
		root := fn.accesses(value, false)[0]
		if local, ok := fn.local(root.root(), at); ok && (fn.body.holds(local.name) || !local.reference && (local.pointers == 0 || len(root.path) == 1)) {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// receiveReference returns a file's edits for the declarations and calls of a function whose result,
// of a type that is spelled so, becomes a reference.
func (f *file) receiveReference(name, result string, cxx bool) (edits []udiff.Edit, _ error) {
	for i := range f.tokens {
		if !f.is(i, name) || !cxx && f.is(i-1, ".", "->") {
			continue
		}
		if !f.is(i+1, "(") {
			if !cxx {
				return nil, fmt.Errorf("%s may be called through a pointer", name)
			}
			continue
		}
		statement, outside := f.Statement(f.pos(i))
		if outside != nil {
			if specifiers, ok := f.resultType(i); ok && f.compact(specifiers) == result {
				edits = append(edits, f.refer(specifiers, cxx)...)
			}
			continue
		}
		call := run{i, f.tokens[i+1].Partner}
		switch held := f.referToResult(f.runOf(statement), call, cxx); {
		case held != nil:
			edits = append(edits, held...)
		case !cxx:
			edits = append(edits, insert(f.tokens[call.first].Start, "(*"), insert(f.tokens[call.last].End, ")"))
		}
	}
	return edits, nil
}

// referToResult returns the edits for a statement that only declares a local with a call's result,
// or nil if it does more or the local is changed.
func (f *file) referToResult(statement, call run, cxx bool) []udiff.Edit {
	declared := f.declare(statement.first)
	if len(declared) != 1 || call.last != statement.last-1 || !f.is(declared[0].name+1, "=") || !f.token(declared[0].name+2).Name {
		return nil
	}
	local, scope := declared[0], f.scope(declared[0])
	value := f.access(local.name+2, false)
	if path := slices.Concat(value.path, value.called); path[len(path)-1].own.first != call.first+1 || local.says("static") || !f.isPlainCopy(local, scope, cxx) {
		return nil
	}
	edits := f.refer(local.specifiers, cxx)
	if !cxx {
		edits = append(edits, f.dereference(run{statement.last, scope.last}, f.tokens[local.name].Text)...)
	}
	return edits
}
