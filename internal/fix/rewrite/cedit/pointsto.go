package cedit

import (
	"maps"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// pointsTo holds where the pointers of a unit are seen to lead, whatever the order of its statements.
// It is evidence that two places overlap, and never proof that they do not: an edit whose assumption
// the unit itself contradicts is not made.
type pointsTo struct {
	*unit
	flows []flow
	// calls holds the operands of each call of a function.
	calls map[*node][]binding
	cells map[*object]map[*node]targets
	roots map[rootKey]*object
	grown bool
}

// mostTargets bounds the work. A pointer that leads to more is taken to lead anywhere.
const mostTargets = 64

// anywhere stands alone in such a pointer's targets, and meets all others.
var anywhere = target{}

// include adds targets, and reports whether that changed anything.
func (t targets) include(more targets) bool {
	if t[anywhere] {
		return false
	}
	before := len(t)
	if maps.Copy(t, more); t[anywhere] || len(t) > mostTargets {
		clear(t)
		t[anywhere] = true
		return true
	}
	return len(t) > before
}

// A flow gives a place of a function a pointer, or the pointers of a record.
type flow struct {
	function *node
	to       place
	from     value
	// caller is the function in which from is meant, if that is another.
	caller *node
}

// A binding is what one call gives to the parameters and to self.
type binding struct {
	caller   *node
	operands map[*node]value
}

// An object is a variable or an allocation. Each pointer also leads to an object of its own, which
// stands for what comes from outside the unit.
type object struct {
	depth int
	// outside holds those of the object's pointers.
	outside map[*node]*object
}

// A target is an object, or one member of it.
type target struct {
	*object
	field *node
}

type (
	targets map[target]bool
	rootKey struct{ root, function *node }
)

func (u *unit) pointsTo() *pointsTo {
	if u.pointers != nil {
		return u.pointers
	}
	p := &pointsTo{unit: u, calls: map[*node][]binding{}, cells: map[*object]map[*node]targets{}, roots: map[rootKey]*object{}}
	u.pointers = p
	survey := func(function, code *node, visit func(*walker)) {
		w := &walker{code: []*node{code}, stored: map[*node][]assignment{}, budget: 10 * walkBudget, survey: p}
		w.effects = &effects{unit: u, function: function, values: map[*node]value{}, places: map[*node]place{}}
		w.frame = &frame{bound: map[*node]value{}, self: place{root: self}.pointee()}
		visit(w)
	}
	for _, f := range u.Functions {
		survey(f, f.Body(), func(w *walker) {
			for _, initializer := range f.Children("CXXCtorInitializer") {
				if given := w.evaluate(initializer.Last()); initializer.Ref != nil {
					w.assign(w.self.then(step{kind: member, field: initializer.Ref}), given)
				}
			}
			w.statement(f.Body())
			for n := range f.Body().All() {
				if n.Is("VarDecl") && !isAutomatic(n) && n.Init() != nil {
					w.assign(place{root: n.First()}, w.evaluate(n.Init()))
				}
			}
		})
	}
	for _, v := range u.Variables {
		if v.Init() != nil {
			survey(nil, v, func(w *walker) { w.assign(place{root: v.First()}, w.evaluate(v.Init())) })
		}
	}
	p.solve()
	return p
}

func (p *pointsTo) flow(function *node, to place, from value) {
	p.flows = append(p.flows, flow{function, to, from, function})
}

// call notes a call of one of the user's functions, and returns its result.
func (p *pointsTo) call(w *walker, in invocation, callee *node) value {
	given := binding{w.function, map[*node]value{}}
	for i, parameter := range callee.Parameters() {
		if argument := in.arguments[i]; argument.isRecord {
			before := len(p.flows)
			p.copyInto(w, place{root: parameter}, argument.target, 0)
			for i := before; i < len(p.flows); i++ {
				p.flows[i].function = callee
			}
		} else if argument.isPlace {
			given.operands[parameter] = argument
		}
	}
	if in.object.root != nil && lambdaOf(callee) == nil {
		given.operands[self] = pointerTo(in.object)
		if w.isTemporary(in.object.root) { // a constructor's object, which is then copied to its variable
			w.stored[in.object.root] = append(w.stored[in.object.root], assignment{value: recordAt(place{root: constructed(in.object.root)})})
			given.operands[self] = pointerTo(place{root: constructed(in.object.root)})
		}
	}
	for root, operand := range given.operands {
		p.flows = append(p.flows, flow{callee, place{root: root}, operand, w.function})
	}
	p.calls[callee] = append(p.calls[callee], given)
	switch result := (place{root: callee}); {
	case in.site.Type.Plain == "void *": // an allocator, most often
		return pointerTo(place{root: in.site}.then(step{kind: element}))
	case in.site.Has(clangast.LValue|clangast.XValue) || in.site.Type.Class == clangast.Pointer:
		return pointerTo(result.pointee())
	case len(p.records(in.site.Type)) > 0:
		return recordAt(result)
	}
	return number(erratic())
}

// constructed returns the variable that a constructor's call makes, or else a stand-in for it.
func constructed(call *node) *node {
	if parent := outside(call).Parent; call.Parent != nil && parent.Is("VarDecl") {
		return parent.First()
	}
	return &node{Kind: "CXXNewExpr", Type: call.Type}
}

// copyInto notes that a parameter is a copy of a record, which may be a temporary of the caller's.
func (p *pointsTo) copyInto(w *walker, parameter, source place, depth int) {
	const deepest = 4
	if !source.isDirect() || !w.isTemporary(source.root) {
		p.flow(w.function, parameter, recordAt(source))
		return
	}
	for _, held := range w.stored[source.root] {
		if !held.isRecord {
			p.flow(w.function, parameter.then(held.steps...), held.value)
		} else if depth < deepest {
			p.copyInto(w, parameter.then(held.steps...), held.target, depth+1)
		}
	}
}

func (p *pointsTo) solve() {
	const mostRounds = 12
	for round := 0; round == 0 || p.grown && round < mostRounds; round++ {
		p.grown = false
		for _, f := range p.flows {
			sources, _ := p.resolve(f.caller, f.from.target, nil)
			holders, field := p.resolve(f.function, f.to, nil)
			if f.from.isRecord {
				p.copyRecords(holders, sources)
				continue
			}
			for holder := range holders {
				p.add(holder.object, cellOf(holder, field), sources)
			}
		}
	}
}

// copyRecords gives each holder the pointers of all the sources.
func (p *pointsTo) copyRecords(holders, sources targets) {
	all := &object{}
	if sources[anywhere] {
		p.cells[all] = map[*node]targets{nil: {anywhere: true}}
	}
	grown := p.grown
	for source := range objectsOf(sources) {
		for field, held := range p.cells[source] {
			p.add(all, field, held)
		}
	}
	p.grown = grown
	for holder := range objectsOf(holders) {
		for field, held := range p.cells[all] {
			p.add(holder, field, held)
		}
	}
	delete(p.cells, all)
}

func objectsOf(some targets) map[*object]bool {
	objects := map[*object]bool{}
	for t := range some {
		objects[t.object] = true
	}
	return objects
}

// cellOf names the pointer within an object: by the last member on the way to it, if there is one.
func cellOf(holder target, field *node) *node {
	if field == nil {
		return holder.field
	}
	return field
}

func (p *pointsTo) add(holder *object, field *node, more targets) {
	if p.cells[holder] == nil {
		p.cells[holder] = map[*node]targets{}
	}
	if p.cells[holder][field] == nil {
		p.cells[holder][field] = targets{}
	}
	p.grown = p.cells[holder][field].include(more) || p.grown
}

func (p *pointsTo) rootOf(root, function *node) *object {
	key := rootKey{root: root}
	if root == self && function != nil {
		key.function = outermost(function)
	}
	if p.roots[key] == nil {
		p.roots[key] = &object{}
	}
	return p.roots[key]
}

// resolve returns the objects that a place may be in, and the last member on the way within them.
// Some parameters may have their targets given.
func (p *pointsTo) resolve(function *node, at place, given map[*node]targets) (found targets, last *node) {
	found = targets{}
	if at.root == nil {
		for _, option := range at.among {
			more, _ := p.resolve(function, option, given)
			found.include(more)
		}
		return found, nil
	}
	found[target{object: p.rootOf(at.root, function)}] = true
	for n, s := range at.steps {
		next := targets{}
		switch {
		case s.kind == followed && n == 0 && given[at.root] != nil:
			next, last = given[at.root], nil
		case s.kind == followed:
			for t := range found {
				p.pointees(t.object, cellOf(t, last), next)
				if isLibraryPointer(last) { // code that is not followed knows the pointer only by its object
					next.include(p.cells[t.object][t.field])
				}
			}
			last = nil
		case s.kind == member:
			for t := range found {
				if t != anywhere && t.field == nil && s.field.Parent.Op != "union" {
					t.field = s.field
				}
				next[t] = true
			}
			last = cellFor(s.field)
		default:
			continue
		}
		found = next
	}
	return found, last
}

// cellFor gives one name to the pointers of a record of the standard library, which lead into one block.
func cellFor(field *node) *node {
	if !isLibraryPointer(field) {
		return field
	}
	fields := field.Parent.Children("FieldDecl")
	return fields[slices.IndexFunc(fields, isLibraryPointer)]
}

func (p *pointsTo) pointees(holder *object, field *node, into targets) {
	const deepest = 3
	if holder == anywhere.object {
		into.include(targets{anywhere: true})
		return
	}
	into.include(p.cells[holder][field])
	if field != nil {
		into.include(p.cells[holder][nil])
		into.include(p.cells[anywhere.object][field])
	}
	if holder.depth < deepest && holder.outside[field] == nil {
		if holder.outside == nil {
			holder.outside = map[*node]*object{}
		}
		holder.outside[field] = &object{depth: holder.depth + 1}
		p.add(holder, field, targets{{object: holder.outside[field]}: true})
	}
	if own := holder.outside[field]; own != nil {
		into.include(targets{{object: own}: true})
	}
}

// reach returns the objects of a place, and if it is deep, those that they point to.
func (p *pointsTo) reach(function *node, at place, given map[*node]targets) targets {
	found, _ := p.resolve(function, at, given)
	if !at.deep {
		return found
	}
	all := maps.Clone(found)
	for t := range found {
		for _, held := range p.cells[t.object] {
			maps.Copy(all, held)
		}
	}
	return all
}

// meet reports whether two places of a function are seen to overlap in some call of it.
func (p *pointsTo) meet(function *node, a, b place) bool {
	if function == nil {
		return true
	}
	if !overlap(p.reach(function, a, nil), p.reach(function, b, nil)) {
		return false
	}
	// A function that is called as f(x, y) and as f(y, x) has its parameters apart in each.
	for _, call := range p.calls[function] {
		given := p.operands(call)
		if overlap(p.reach(function, a, given), p.reach(function, b, given)) {
			return true
		}
	}
	return len(p.calls[function]) == 0
}

// operands returns the targets of those of a call's parameters that are only ever stepped.
func (p *pointsTo) operands(call binding) map[*node]targets {
	given := map[*node]targets{}
	for root, operand := range call.operands {
		isAssigned := slices.ContainsFunc(p.named[root], func(use *node) bool { return isOperator(outside(use).Parent, "=", "&") && !isLoaded(use) })
		if root == self || root.Type.Class == clangast.Reference || !isAssigned {
			given[root], _ = p.resolve(call.caller, operand.target, nil)
		}
	}
	return given
}

func overlap(a, b targets) bool {
	if a[anywhere] || b[anywhere] {
		return true
	}
	for t := range a {
		for other := range b {
			// Members of different records may be one within the other.
			if t.object == other.object && (t.field == nil || other.field == nil || t.field == other.field || t.field.Parent != other.field.Parent) {
				return true
			}
		}
	}
	return false
}
