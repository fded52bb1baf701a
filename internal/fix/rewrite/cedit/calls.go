package cedit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// An invocation is a call with its operands evaluated.
type invocation struct {
	site      *node
	operands  []*node
	arguments []value
	// object is that of a method, whose expression is receiver.
	object   place
	receiver *node
}

func (w *walker) call(n *node) value {
	c := callOf(n)
	in := invocation{site: n, operands: c.arguments, receiver: c.object}
	if c.object != nil {
		in.object = w.evaluate(c.object).target
	} else if c.callee == nil {
		w.evaluate(n.Inner[0])
	}
	if c.callee != nil && c.callee.Name == "__builtin_constant_p" {
		return number(erratic())
	}
	if w.pass(&in, c.callee); c.callee != nil && c.isMethodOf(containers, "at") { // the user has asked for this check
		w.quit(n)
	}
	if c.callee == nil || c.object != nil && w.isVirtual(c.callee) {
		return w.callAny(in, c.callee)
	}
	if result, ok := w.builtin(in, c.callee); ok {
		return result
	}
	return w.enter(in, c.callee)
}

func (w *walker) pass(in *invocation, callee *node) {
	for i, operand := range in.operands {
		in.arguments = append(in.arguments, w.evaluate(argumentFor(callee, i, operand)))
	}
}

// callAny follows a call through a pointer or a virtual table to each of the user's functions that it may reach.
func (w *walker) callAny(in invocation, method *node) value {
	for _, f := range w.Functions {
		isTarget := method != nil && f.Name == method.Name && classOf(f) != nil && classOf(f).Has(clangast.Polymorphic) ||
			method == nil && (lambdaOf(f) != nil && len(lambdaOf(f).Inner) == 1 || slices.ContainsFunc(w.named[f.First()], func(use *node) bool { return callAround(use) == nil }))
		if isTarget && len(f.Parameters()) == len(in.arguments) {
			w.maybe(func() { w.enter(in, f) })
		}
	}
	return w.lend(in, method)
}

func (w *walker) construct(n *node) value {
	made := place{root: n}
	in := invocation{site: n, operands: n.Inner, object: made}
	var constructors []*node
	for _, record := range w.records(n.Type) {
		for _, member := range record.Inner {
			for _, c := range append(member.Children("CXXConstructorDecl"), member) {
				if c.Is("CXXConstructorDecl") && c.Type.Written == n.Aux.Written && !c.Has(clangast.Pattern) && (c == member || member.Is("FunctionTemplateDecl")) {
					constructors = append(constructors, c)
				}
			}
		}
	}
	const most = 4
	if len(constructors) == 0 || len(constructors) > most || n.Type.Class == clangast.Array && !w.allRecords(n.Type, clangast.TriviallyCopyable) {
		w.pass(&in, nil)
		if w.lend(in, nil); !w.isInert(n.Type) || slices.ContainsFunc(w.records(n.Type), (*node).IsOwn) {
			w.refuse("the constructor of `" + n.Type.Written + "` is not in sight")
		}
		return recordAt(made)
	}
	w.pass(&in, constructors[0])
	for _, c := range constructors {
		w.enter(in, c)
	}
	return recordAt(made)
}

// allocate evaluates a new or a delete.
func (w *walker) allocate(n *node) value {
	in := invocation{site: n, operands: n.Inner}
	w.pass(&in, nil)
	w.lend(in, nil)
	if n.Is("CXXDeleteExpr") && !w.isInertName((&clangast.Type{Plain: strings.TrimRight(n.Last().Type.Plain, " *")}).Name()) {
		w.refuse("the destructor of what `" + n.Last().Type.Written + "` points to may do anything")
	}
	return pointerTo(place{root: n}.then(step{kind: element}))
}

// enter evaluates a callee's body, or else takes the call as one of code that is not in sight.
func (w *walker) enter(in invocation, callee *node) value {
	if class := classOf(callee); class != nil && callee.Has(clangast.Defaulted) && class.Has(clangast.TriviallyCopyable) && len(in.arguments) == 1 &&
		(callee.Is("CXXConstructorDecl") || callee.Name == "operator=") {
		if class.IsOwn() && !class.Parent.Is("LambdaExpr") && !w.isInertRecord(class) || class.Parent.Is("LambdaExpr") && len(class.Parent.Inner) > 1 && !w.canFollow(class.Parent) {
			w.refuse("the code copies a `" + class.Name + "`, which may change by itself")
		}
		w.touch(in.arguments[0].target, in.operands[0], false)
		w.touch(in.object, cmp.Or(in.receiver, in.site), true)
		w.assign(in.object, recordAt(in.arguments[0].target))
		return pointerTo(in.object)
	}
	definition := w.Definition(callee)
	switch {
	case callee.Is("CXXDestructorDecl"), callee.Has(clangast.Defaulted) && len(in.arguments) == 1 && classOf(callee) != nil:
		// What these do to the members is in no body.
		if class := classOf(callee); class.Name == "" && !w.isInertRecord(class) || class.Name != "" && !w.isInertName(class.Name) {
			w.refuse("copying or destroying a `" + classOf(callee).Name + "` may do anything")
		}
		return w.lend(in, callee)
	case definition == nil && callee.Has(clangast.Defaulted) && len(in.arguments) == 0:
		return number(erratic())
	case definition == nil, definition.Child("WeakAttr", "NakedAttr", "TargetClonesAttr") != nil, len(definition.Parameters()) != len(in.arguments):
		return w.lend(in, callee)
	case w.survey != nil && definition.IsOwn():
		return w.survey.call(w, in, definition)
	case lambdaOf(definition) != nil && !w.canFollow(lambdaOf(definition)):
		w.refuse("the code calls a lambda that has copies of its own")
	}
	depth := 0
	for f := w.frame; f.callee != nil; f = f.caller {
		// A function that calls itself does again what it has done, to what it is now lent.
		if depth++; f.callee == definition {
			return w.lend(in, callee)
		}
	}
	if definition.IsOwn() || w.callee != nil && !w.callee.IsOwn() {
		return w.activate(in, definition)
	}
	// Of a library, only what is short and plain is followed. The rest is known by what it is lent.
	const libraryBudget = 400
	before, frame, budget := *w.effects, *w.frame, w.budget
	w.budget, w.unknown, w.unseen = min(budget, libraryBudget), nil, nil
	result := w.activate(in, definition)
	isPlain := w.understood() == nil
	w.budget, w.unknown, w.unseen = budget-(min(budget, libraryBudget)-max(w.budget, 0))/8, before.unknown, before.unseen
	if isPlain {
		return result
	}
	*w.effects, *w.frame = before, frame
	return w.lend(in, callee)
}

// canFollow reports whether a lambda's body may be read as if it named the variables that it captures.
func (w *walker) canFollow(lambda *node) bool {
	return lambda == w.byReference || !slices.ContainsFunc(lambda.Inner[1:], func(capture *node) bool {
		v := variableOf(capture)
		return !capture.Is("CXXThisExpr") && (v == nil || !capture.Has(clangast.LValue) && !w.isImmutable(v))
	}) && !mentions(lambda.Inner[0], func(v *node) bool { return v.Is("VarDecl") && v.Function() == nil && lambda.Holds(v) })
}

func (w *walker) activate(in invocation, definition *node) value {
	w.frame = &frame{
		caller: w.frame, callee: definition, site: cmp.Or(w.site, in.site), bound: map[*node]value{}, self: in.object, guards: w.guards, jumped: w.jumped,
	}
	defer func() { w.frame = w.caller }()
	if lambdaOf(definition) != nil {
		if w.self = (place{}); outermost(definition) == outermost(w.code[0]) {
			w.self = place{root: self}.pointee()
		}
	}
	if definition.Holds(w.code[0]) && w.survey == nil {
		// The variables of this activation could not be told from those of the code's own.
		w.recur(definition)
		return w.lend(in, definition)
	}
	w.traps = w.traps || definition.IsOwn() && (mayOverflow(definition.Body()) || mayNotEnd(definition.Body()))
	for i, parameter := range definition.Parameters() {
		w.bind(parameter, in.arguments[i], true)
	}
	for _, initializer := range definition.Children("CXXCtorInitializer") {
		target := w.self
		if initializer.Ref != nil {
			target = target.then(step{kind: member, field: initializer.Ref})
		}
		if given := initializer.Last(); given.Is("CXXDefaultInitExpr") && len(given.Inner) == 0 && initializer.Ref.Init() != nil {
			w.assign(target, w.evaluate(initializer.Ref.Init()))
		} else {
			w.assign(target, w.evaluate(given))
		}
	}
	w.statement(definition.Body())
	return either(w.results)
}

// recur notes what the code's own function does, when it is called again, beyond what it is lent.
func (w *walker) recur(function *node) {
	if w.recurring {
		return
	}
	w.recurring = true
	again := w.effectsOf(function.Body())
	w.recurring = false
	w.unknown = cmp.Or(w.unknown, again.unknown)
	for _, a := range again.accesses {
		if !a.isDirect() || !isAutomatic(a.root) {
			w.accesses = append(w.accesses, access{place: a.loosened(), write: a.write, at: w.site, inCall: true})
		}
	}
}
