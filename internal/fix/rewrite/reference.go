package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff"
)

// ByReference makes const references, or in C pointers to const, of the aggregates that a function
// takes by value and does not change. The site is in its definition, or else at a call of it. With
// a parameter named, the others are changed only if they are plainly just read. Prototypes and calls
// are changed to match.
func (d *Draft) ByReference(site Site, atCall bool, parameter string) (Summary, error) {
	if lambda, _, err := d.lambdaAround(site); err == nil && !atCall {
		return d.lambdaByReference(lambda, parameter)
	}
	files := library(d.withHeaders(slices.Concat([]string{site.File}, d.project.Units)...))
	fn, err := d.function(site)
	if atCall {
		fn, err = d.callee(site, files)
	}
	if err != nil {
		return Summary{}, err
	}
	name := fn.title()
	var indices []int
	var names []string
	for index, p := range fn.parameters {
		p = files.resolve(p)
		text := fn.token(p.name).Text
		isLent := slices.ContainsFunc(fn.accesses(fn.body, site.CXX), func(a *access) bool { return a.root() == text && a.exposed })
		if (text == parameter || files.isClass(p) && (parameter == "" || !isLent)) && fn.isPlainCopy(p, fn.body, site.CXX) {
			indices, names = append(indices, index), append(names, text)
		}
	}
	if len(indices) == 0 || parameter != "" && !slices.Contains(names, parameter) || fn.overrides() && !files.introduces(name) {
		return Summary{}, fmt.Errorf("%s takes no copy that it could safely do without", name)
	}
	if fn.has(fn.head(), "static") && !site.CXX && slices.Contains(d.project.Units, fn.path) {
		files = library{fn.file}
	}
	for _, f := range files {
		edits, err := f.passByReference(fn, indices, files, site.CXX)
		if err == nil && len(edits) > 0 {
			err = d.edit(f, edits...)
		}
		if err != nil {
			return Summary{}, err
		}
	}
	how := " by pointer to const"
	if site.CXX {
		how = " by const reference"
	}
	return Summary{"pass " + quoted(names) + " to `" + name + "`" + how, "the original does not change during the call"}, nil
}

func (fn *function) overrides() bool {
	return fn.has(fn.head(), "virtual") || fn.has(run{fn.name, fn.body.first}, "override", "final")
}

// introduces reports whether the library has a virtual function of a name in a class without a base,
// so that no class that it cannot see has fixed the function's type.
func (l library) introduces(name string) bool {
	for _, f := range l {
		for i, token := range f.tokens {
			class := token.Parent
			if f.is(i, "virtual") && f.is(class-2, "struct", "class") && f.is(f.find(run{i, len(f.tokens) - 1}, "(")-1, name) {
				return true
			}
		}
	}
	return false
}

// callee returns the definition of the first function of the project that the statement at a site
// calls. Of a virtual function it returns any.
func (d *Draft) callee(site Site, files library) (*function, error) {
	f, token, err := d.at(site)
	if err != nil {
		return nil, err
	}
	statement, err := f.Statement(f.pos(token))
	if err != nil {
		return nil, err
	}
	within := f.runOf(statement)
	for _, r := range []run{{token, within.last}, within} {
		for i := r.first; i <= r.last; i++ {
			if f.tokens[i].Name && f.is(i+1, "(") {
				if definitions := files.definitions(f.tokens[i].Text); len(definitions) == 1 || len(definitions) > 1 && files.introduces(f.tokens[i].Text) {
					return definitions[0], nil
				}
			}
		}
	}
	return nil, errors.New("the function that is called has no one definition in the project")
}

func (l library) definitions(name string) (found []*function) {
	for _, f := range l {
		for i := range f.tokens {
			if f.is(i, name) && f.is(i+1, "(") {
				if fn, err := f.function(i); err == nil && fn.name == i {
					found = append(found, fn)
				}
			}
		}
	}
	return found
}

// isPlainCopy reports whether a declaration is of a value that a run does not assign to or move
// from. Other changes to it are for the compiler to refuse, once it is const.
func (f *file) isPlainCopy(d declaration, scope run, cxx bool) bool {
	if d.name < 0 || d.pointers+d.dimensions > 0 || d.reference || d.ordered() {
		return false
	}
	name := f.tokens[d.name].Text
	return !slices.ContainsFunc(f.accesses(scope, cxx), func(a *access) bool {
		// C only warns when const is lost on the way to another function.
		isLent := !cxx && a.exposed && !f.has(run{a.start() - 2, a.start()}, "sizeof") && !f.isLentAsConst(a)
		return a.root() == name && a.start() != d.name && (a.written || isLent || f.is(a.start()-2, "move", "forward"))
	})
}

// isLentAsConst reports whether an access is the operand of an & that is passed to a pointer to const.
func (f *file) isLentAsConst(a *access) bool {
	argument := run{a.start() - 1, a.whole().last}
	open := f.token(argument.first).Parent
	callees := library{f}.definitions(f.token(open - 1).Text)
	if !f.is(open, "(") || len(callees) != 1 {
		return false
	}
	index := slices.Index(f.split(open, ","), argument)
	return index >= 0 && index < len(callees[0].parameters) && callees[0].parameters[index].says("const")
}

// refer returns the edits that make a declaration refer to a constant. It may have no name.
func (f *file) refer(specifiers run, cxx bool) (edits []udiff.Edit) {
	if !f.has(specifiers, "const") {
		edits = append(edits, insert(f.tokens[specifiers.first].Start, "const "))
	}
	sign := "*"
	if cxx {
		sign = "&"
	}
	if name := f.token(specifiers.last + 1); name.Name {
		return append(edits, insert(name.Start, sign))
	}
	return append(edits, insert(f.tokens[specifiers.last].End, " "+sign))
}

// dereference returns the edits that a C variable's uses need once it is a pointer.
func (f *file) dereference(scope run, name string) (edits []udiff.Edit) {
	for _, i := range f.uses(scope, name) {
		if f.is(i+1, ".") {
			edits = append(edits, f.replace(run{i + 1, i + 1}, "->"))
		} else if f.is(i-1, "&") && f.tokens[i-1].Prefix {
			edits = append(edits, f.replace(run{i - 1, i}, name))
		} else {
			edits = append(edits, f.replace(run{i, i}, "(*"+name+")"))
		}
	}
	return edits
}

// passByReference returns a file's edits for a function whose parameters become references.
func (f *file) passByReference(fn *function, indices []int, files library, cxx bool) (edits []udiff.Edit, _ error) {
	name := fn.tokens[fn.name].Text
	for i := range f.tokens {
		if !f.is(i, name) || !cxx && f.is(i-1, ".", "->") || !fn.tokens[fn.name].Word && !f.has(run{i - 2, i}, "operator") {
			continue
		}
		_, outside := f.Statement(f.pos(i))
		if !f.is(i+1, "(") {
			if !cxx && outside == nil || f.is(i-1, "=", "&") {
				return nil, fmt.Errorf("%s may be called through a pointer", name)
			}
			continue
		}
		items := f.parameterRuns(i+1, outside != nil)
		if len(items) != len(fn.parameters) {
			continue
		}
		for _, index := range indices {
			switch item := items[index]; {
			case item.last < item.first:
			case outside != nil:
				if specifiers, ok := f.typeOf(item, fn.parameters[index], files); ok {
					edits = append(edits, f.refer(specifiers, cxx)...)
				}
			case !cxx:
				if !f.isObject(item) {
					return nil, fmt.Errorf("an argument of %s has no address", name)
				}
				edits = append(edits, f.takeAddress(item))
			}
		}
	}
	if f == fn.file && !cxx {
		for _, index := range indices {
			edits = append(edits, f.dereference(fn.body, f.tokens[fn.parameters[index].name].Text)...)
		}
	}
	return edits, nil
}

// typeOf returns the specifiers of a prototype's parameter, if it is a value of the same type as p.
func (f *file) typeOf(item run, p declaration, files library) (run, bool) {
	if at := f.find(item, "="); at >= 0 {
		item.last = at - 1
	}
	// The last word is the parameter's name, unless it has none.
	for _, specifiers := range []run{item, {item.first, item.last - 1}} {
		var d declaration
		for i := specifiers.first; i <= specifiers.last; i++ {
			d.words = append(d.words, f.tokens[i].Text)
		}
		if (specifiers == item || f.token(item.last).Name) && files.sameType(d, p) {
			return specifiers, true
		}
	}
	return run{}, false
}

// takeAddress returns the edit that makes a pointer of a C object.
func (f *file) takeAddress(object run) udiff.Edit {
	if f.is(object.first, "*") {
		return f.replace(run{object.first, object.first}, "")
	}
	return insert(f.tokens[object.first].Start, "&")
}

// parameterRuns splits a list at its commas, but in a declaration not at those of template arguments.
func (f *file) parameterRuns(open int, declares bool) (items []run) {
	for _, part := range f.split(open, ",") {
		if last := len(items) - 1; declares && last >= 0 && f.has(items[last], "<") && f.closingAngle(f.find(items[last], "<")) >= part.first {
			items[last].last = part.last
		} else {
			items = append(items, part)
		}
	}
	return items
}

// isObject reports whether a C expression is a variable, or a part of one or of what it points to.
func (f *file) isObject(r run) bool {
	first := r.first
	if f.is(first, "*") {
		first++
	}
	if !f.token(first).Name {
		return false
	}
	a := f.access(first, false)
	return a.whole() == r && !f.is(r.last, ")")
}

// declarationAt returns the local variable that the statement, or the loop header, at a site declares.
func (d *Draft) declarationAt(site Site) (*function, declaration, error) {
	f, token, err := d.at(site)
	if err != nil {
		return nil, declaration{}, err
	}
	fn, err := f.function(token)
	if err != nil {
		return nil, declaration{}, err
	}
	if names := f.Declared(f.pos(token)); len(names) == 1 {
		if local, ok := fn.local(f.Text(names[0]), f.runOf(names[0]).first); ok && fn.body.holds(local.name) {
			return fn, local, nil
		}
	}
	return nil, declaration{}, errors.New("the statement does not declare just one variable")
}

// ReferLocal makes the local copy that is declared at a site refer to its original.
func (d *Draft) ReferLocal(site Site) (Summary, error) {
	if l, err := d.loop(site); err == nil && site.CXX && l.pos(l.header.last).Line >= site.Line {
		if specifiers, ok := l.pairDeclaration(); ok {
			return Summary{"let the loop refer to each element, in place of a copy", "the element does not change during its iteration"},
				d.edit(l.file, udiff.Edit{Start: l.tokens[specifiers.first].Start, End: l.tokens[specifiers.last+1].Start, New: "const auto &"})
		}
	}
	fn, local, err := d.declarationAt(site)
	if err != nil {
		return Summary{}, err
	}
	scope, name := fn.scope(local), fn.tokens[local.name].Text
	value := run{local.name + 2, fn.find(scope, ";") - 1}
	isDirect := fn.is(local.name+1, "(", "{") && len(fn.split(local.name+1, ",")) == 1 && fn.token(local.name+2).Name
	if !fn.isPlainCopy(local, scope, site.CXX) || local.says("static") || !fn.is(local.name+1, "=", ":") && !isDirect || !site.CXX && !fn.isObject(value) {
		return Summary{}, fmt.Errorf("%s is not a plain copy that stays as it is", name)
	}
	if fn.changesOriginal(local, site.CXX) {
		return Summary{}, fmt.Errorf("the original changes while %s is in use", name)
	}
	edits := fn.refer(local.specifiers, site.CXX)
	if !site.CXX {
		edits = append(append(edits, fn.takeAddress(value)), fn.dereference(run{value.last + 1, scope.last}, name)...)
	}
	return Summary{"let `" + name + "` refer to the original, in place of a copy", "the original does not change while `" + name + "` is in use"}, d.edit(fn.file, edits...)
}

// pairDeclaration returns what precedes the names in a range-based for that takes each element as a
// pair or by a structured binding, and assigns to none of it. Only auto is sure to be the element's type.
func (l *loop) pairDeclaration() (run, bool) {
	parts := l.split(l.header.first, ":")
	declared := parts[0]
	names := run{declared.last, declared.last}
	if l.is(declared.last, "]") {
		names.first = l.tokens[declared.last].Partner
	}
	specifiers := run{declared.first, names.first - 1}
	isPair := l.has(specifiers, "pair") || names.first < names.last && !l.has(specifiers, "&", "&&")
	return specifiers, len(parts) == 2 && isPair && !l.has(declared, ";") && !slices.ContainsFunc(l.accesses(l.block, true), func(a *access) bool {
		return l.has(names, a.root()) && (a.written || l.is(a.start()-2, "move"))
	})
}

// changesOriginal reports whether the text assigns to what a local was copied from, or to a part of
// it, while the local may yet be read.
func (fn *function) changesOriginal(local declaration, cxx bool) bool {
	first := local.name + 2
	if fn.is(first, "*") {
		first++
	}
	if !fn.token(first).Name {
		return false
	}
	original, scope := fn.access(first, cxx), fn.scope(local)
	live := run{original.whole().last + 1, scope.last}
	if uses := fn.uses(scope, fn.tokens[local.name].Text); !fn.has(live, "for", "while", "goto") {
		live.last = uses[len(uses)-1]
	}
	return slices.ContainsFunc(fn.accesses(live, cxx), func(a *access) bool {
		// To step a pointer leaves what it pointed to as it was.
		steps := len(a.path) < len(original.path) && original.path[len(a.path)].operator != "."
		return a.written && !steps && relate(a.path, original.path) != apart
	})
}

// StaticTable makes the local that is declared at a site, with a constant value, static and const.
func (d *Draft) StaticTable(site Site) error {
	fn, local, err := d.declarationAt(site)
	if err != nil {
		return err
	}
	scope := fn.scope(local)
	value := run{local.name, fn.find(scope, ";")}
	for _, a := range fn.accesses(run{local.name + 1, scope.last}, false) {
		_, isVariable := fn.local(a.root(), a.start())
		if value.holds(a.start()) && (isVariable || fn.hasEffects(a)) || fn.is(local.name, a.root()) && a.changes() {
			return errors.New("the table is not constant")
		}
	}
	text := "static const "
	if local.says("const") || local.pointers > 0 {
		text = "static "
	}
	return d.edit(fn.file, insert(fn.tokens[local.specifiers.first].Start, text))
}
