package cedit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// A walker evaluates code on symbols. It knows a closed list of constructs, and any other makes the
// effects unknown.
type walker struct {
	*effects
	*frame
	code []*node
	// stored holds the pointers and the objects that the code's own variables and temporaries are given.
	stored map[*node][]assignment
	// budget counts down the nodes that may yet be visited.
	budget int
	// byReference is a lambda to read as if it captured so.
	byReference *node
	// survey is set while the pointers of a whole unit are gathered.
	survey *pointsTo
}

const walkBudget = 40000

// A frame is one activation of a function: the code's own, or that of a call from it.
type frame struct {
	caller *frame
	// callee and site are nil for the code's own frame. site is the call in the code.
	callee, site *node
	bound        map[*node]value
	self         place
	results      []value
	// guards counts the conditions around the present point, and jumped is set after a jump.
	guards int
	jumped bool
}

// A value is a number, or else the place that a pointer leads to or that holds a record.
type value struct {
	sum
	target  place
	isPlace bool
	// isRecord tells a record from a pointer, and isNull marks a null pointer.
	isRecord, isNull bool
}

func number(s sum) value { return value{sum: s} }

func pointerTo(p place) value { return value{sum: erratic(), target: p, isPlace: true} }

func recordAt(p place) value { return value{sum: erratic(), target: p, isPlace: true, isRecord: true} }

// An assignment gives a part of a variable a pointer or a record.
type assignment struct {
	steps []step
	value
}

func (w *walker) refuse(reason string) { w.unknown = cmp.Or(w.unknown, errors.New(reason)) }

func (w *walker) refuseNode(n *node) {
	switch {
	case n.Is("GCCAsmStmt", "MSAsmStmt"):
		w.refuse("the code has inline assembly")
	case n.Is("AtomicExpr"):
		w.refuse("the code has an atomic operation")
	case strings.HasPrefix(n.Kind, "Co") && !n.Is("CompoundLiteralExpr", "ConvertVectorExpr"):
		w.refuse("the code is a coroutine")
	default:
		w.refuse(fmt.Sprintf("the code has a construct that is not analysed (%s)", strings.TrimSpace(n.Kind+" "+n.Op)))
	}
}

func (w *walker) spend() bool {
	if w.budget--; w.budget < 0 {
		w.refuse("the code, with all that it calls, is too long to analyse")
	}
	return w.budget >= 0 && (w.unknown == nil || w.survey != nil)
}

func (w *walker) isInCode(n *node) bool {
	return slices.ContainsFunc(w.code, func(part *node) bool { return part.Holds(n) })
}

// isTemporary reports whether a root ends with a call or a full expression, so that no access to it matters.
func (w *walker) isTemporary(root *node) bool {
	if root == nil || root == self || root == errno || root.Is(clangast.FunctionKinds...) {
		return false
	}
	if root.Is(variableKinds...) {
		return isAutomatic(root) && root.Function() != nil && !root.Function().Holds(w.code[0])
	}
	return !root.Is("StringLiteral", "CXXNewExpr", "CallExpr")
}

// isPrivate reports whether a root is made by the code, so that all that it is given is seen.
func (w *walker) isPrivate(root *node) bool {
	return w.isTemporary(root) || w.survey == nil && isAutomatic(root) && w.isInCode(root)
}

func (w *walker) touch(p place, at *node, write bool) {
	if at.Type.Ordered {
		w.refuse("the code has a volatile or atomic access")
	}
	for _, option := range p.options() {
		w.indexesScratch = w.indexesScratch || option.isDirect() && option.isIndexed() && w.isPrivate(option.root)
		if !option.isDirect() || !w.isTemporary(option.root) {
			always := w.guards == 0 && !w.jumped && len(p.among) == 0
			w.accesses = append(w.accesses, access{option, write, cmp.Or(w.site, at), w.site != nil, always})
		}
	}
}

func (w *walker) leak(v value) {
	if v.isPlace && !v.isRecord {
		w.leaks = append(w.leaks, v.target.options()...)
	}
}

// assign notes that a place is given a value.
func (w *walker) assign(to place, v value) {
	for _, option := range to.options() {
		switch {
		case !v.isPlace:
		case option.isDirect() && w.isPrivate(option.root):
			if known := w.stored[option.root]; !slices.ContainsFunc(known, func(a assignment) bool {
				return a.target.isSame(v.target) && slices.EqualFunc(a.target.among, v.target.among, place.isSame) && (place{steps: a.steps}).isSame(place{steps: option.steps})
			}) {
				w.stored[option.root] = append(known, assignment{option.steps, v})
			}
		case v.isRecord && v.target.isDirect() && w.isPrivate(v.target.root):
			if v.target.root != option.root && w.spend() {
				for _, held := range w.stored[v.target.root] {
					w.assign(option.then(held.steps...), held.value)
				}
			}
		default:
			if w.leak(v); w.survey != nil && (w.callee == nil || w.callee.IsOwn()) {
				w.survey.flow(w.function, option, v)
			}
		}
	}
}

// follow returns what the pointer at a place leads to.
func (w *walker) follow(p place) place {
	return p.each(func(p place) place {
		if !p.isDirect() || !w.isPrivate(p.root) || w.ownsAll(p.root.Type) {
			return p.pointee()
		}
		if w.budget -= 20; !w.spend() || !p.root.Type.IsScalar() && len(w.stored[p.root]) == 0 {
			return place{}
		}
		var targets []place
		for _, given := range w.stored[p.root] {
			r, _ := w.relate(nil, place{root: p.root, steps: given.steps}, p)
			switch {
			case r == apart:
			case !given.isRecord && len(given.steps) > 0 && given.steps[0].kind == reinterpreted: // some pointer of the object
				targets = append(targets, given.target.reinterpret())
			case r == tangled || len(given.steps) > len(p.steps):
				targets = append(targets, place{})
			case !given.isRecord:
				targets = append(targets, given.target.loosened())
			case given.target.root != p.root:
				targets = append(targets, w.follow(given.target.then(p.steps[len(given.steps):]...)))
			}
		}
		return oneOf(targets...)
	})
}

// ownsAll reports whether a type is a container from which pointers lead only to memory of its own.
func (u *unit) ownsAll(typ *clangast.Type) bool {
	return u.isStandard(typ, containers...) && !strings.ContainsAny(typ.Plain, "*&") && !slices.ContainsFunc(typeWord().FindAllString(typ.Plain, -1), func(word string) bool {
		return !strings.HasSuffix(word, "::") && u.holdsPointers(&clangast.Type{Plain: word, Class: clangast.Named}, 0)
	})
}

func (w *walker) maybe(visit func()) {
	w.guards++
	visit()
	w.guards--
}

func (w *walker) statement(n *node) {
	if n.Kind == "" || !w.spend() {
		return
	}
	switch n.Kind {
	case "NullStmt":
	case "CompoundStmt", "DeclStmt":
		for _, child := range n.Inner {
			w.statement(child)
		}
	case "AttributedStmt":
		w.statement(n.Last())
	case "VarDecl", "DecompositionDecl":
		w.declare(n)
	case "TypedefDecl", "TypeAliasDecl", "StaticAssertDecl", "UsingDecl", "UsingDirectiveDecl", "UsingShadowDecl", "EnumDecl", "RecordDecl", "CXXRecordDecl", "FunctionDecl":
	case "IfStmt", "SwitchStmt":
		w.branch(n)
	case "ForStmt", "WhileStmt", "DoStmt", "CXXForRangeStmt":
		w.loop(n)
	case "CXXTryStmt":
		w.unseen = cmp.Or(w.unseen, w.site, n)
		for _, block := range n.Inner {
			if block.Is("CXXCatchStmt") {
				block = block.Last()
			}
			w.maybe(func() { w.statement(block) })
		}
	case "CaseStmt", "DefaultStmt":
		if w.callee == nil && !w.isInCode(n.Around("SwitchStmt")) {
			w.refuse("a `case` label leads into the code")
		}
		w.statement(n.Last())
	case "LabelStmt":
		if w.callee == nil && !w.isInCode(n.Function().Body()) {
			w.refuse("a label may lead into the code")
		}
		w.jumped = true
		w.statement(n.Last())
	case "BreakStmt", "ContinueStmt", "GotoStmt", "ReturnStmt":
		w.jump(n)
	default:
		w.evaluate(n)
	}
}

func (w *walker) branch(n *node) {
	arms := 1
	if n.Has(clangast.HasElse) {
		arms = 2
	}
	head := n.Inner[:len(n.Inner)-arms]
	if len(head) == 0 { // if consteval
		w.refuseNode(n)
		return
	}
	for _, part := range head[:len(head)-1] {
		w.statement(part)
	}
	condition := w.evaluate(head[len(head)-1])
	for i, arm := range n.Inner[len(head):] {
		// A library's checks for constant evaluation never run.
		if n.Is("SwitchStmt") || w.callee == nil || !condition.isConstant() || condition.equals(0) == (i == 1) || arm.Find("LabelStmt", "CaseStmt") != nil {
			w.maybe(func() { w.statement(arm) })
		}
	}
}

// loop takes the body of the code's own outermost loop as entered, and that of any other as guarded.
func (w *walker) loop(n *node) {
	parts := partsOf(n)
	visit := func(nodes ...*node) {
		for _, part := range nodes {
			if part != nil {
				w.statement(part)
			}
		}
	}
	visit(parts.setup...)
	if n.Is("DoStmt") {
		visit(parts.body, parts.condition)
		return
	}
	visit(parts.variable, parts.condition)
	if w.callee == nil && len(w.code) == 1 && w.code[0] == n {
		visit(parts.element, parts.body, parts.step)
	} else {
		w.maybe(func() { visit(parts.element, parts.body, parts.step) })
	}
}

// The parts of a loop, of which any but the body may be nil. variable is declared by the condition,
// and element by a range-based for.
type loopParts struct {
	setup                                    []*node
	variable, condition, step, element, body *node
}

func partsOf(loop *node) (p loopParts) {
	part := func(i int) *node {
		if i < 0 || loop.Inner[i].Kind == "" {
			return nil
		}
		return loop.Inner[i]
	}
	switch n := len(loop.Inner); loop.Kind {
	case "ForStmt":
		return loopParts{setup: loop.Inner[:1], variable: part(1), condition: part(2), step: part(3), body: part(4)}
	case "WhileStmt":
		return loopParts{variable: part(n - 3), condition: part(n - 2), body: part(n - 1)}
	case "DoStmt":
		return loopParts{body: part(0), condition: part(1)}
	}
	return loopParts{setup: loop.Inner[:4], condition: part(4), step: part(5), element: part(6), body: part(7)}
}

func (w *walker) jump(n *node) {
	target := n.Around(loopKinds...)
	if n.Is("BreakStmt") {
		target = n.Around(append([]string{"SwitchStmt"}, loopKinds...)...)
	}
	if n.Is("ReturnStmt") && len(n.Inner) > 0 {
		result := w.evaluate(n.Inner[0])
		if w.results = append(w.results, result); w.callee == nil {
			w.assign(place{root: w.function}, result)
		}
	}
	switch {
	case n.Is("ReturnStmt", "GotoStmt"):
		if w.callee == nil {
			w.leaves = cmp.Or(w.leaves, n)
		}
	case w.callee != nil || w.isInCode(target) && target != w.code[0]:
		// All that it skips is guarded already, but in a do loop.
		if !target.Is("DoStmt") {
			return
		}
	case n.Is("BreakStmt"):
		w.breaks = cmp.Or(w.breaks, n)
	default:
		w.continues = cmp.Or(w.continues, n)
	}
	w.jumped = true
}

// exit notes a call or a throw that may not come back.
func (w *walker) exit(n *node) {
	w.leaves = cmp.Or(w.leaves, w.site, n)
	for f := w.frame; f != nil; f = f.caller {
		f.jumped = true
	}
}

// quit notes a throw, or a call that never comes back, unless it is one of a library's own checks.
func (w *walker) quit(n *node) {
	if w.callee == nil || w.callee.IsOwn() {
		w.quits = cmp.Or(w.quits, w.site, n)
	}
}

func (w *walker) declare(v *node) {
	initial := v.Init()
	switch {
	case !isAutomatic(v):
		if initial != nil && !w.isConstantExpression(initial) {
			w.refuse("the code initializes the static variable `" + v.Name + "`")
		}
		return
	case v.Child("CleanupAttr") != nil:
		w.refuse("`" + v.Name + "` has a cleanup function")
	case v.Type.Class == clangast.Array && strings.ContainsFunc(v.Type.Plain[strings.LastIndexByte(v.Type.Plain, '['):], func(c rune) bool { return !strings.ContainsRune("[]0123456789", c) }):
		w.refuse("`" + v.Name + "` has a variable length")
	}
	first := number(erratic())
	if initial != nil {
		first = w.evaluate(initial)
	}
	w.bind(v, first, initial != nil)
	for _, binding := range v.Children("BindingDecl") {
		if holder := binding.Child("VarDecl"); holder != nil {
			w.declare(holder)
		}
	}
	w.destroy(v)
}

// bind gives a variable or a parameter its first value.
func (w *walker) bind(v *node, first value, isGiven bool) {
	w.touch(place{root: v}, v, true)
	w.assign(place{root: v}, first)
	if isGiven && !first.isRecord && (v.Type.Class == clangast.Reference || w.isImmutable(v) && v.Type.IsScalar()) {
		w.bound[v] = first
	}
}

// destroy notes the end of a variable or a temporary.
func (w *walker) destroy(n *node) {
	if !w.allRecords(n.Type, clangast.TrivialDestructor) {
		if w.unseen = cmp.Or(w.unseen, w.site, n); !w.isInert(n.Type) {
			w.refuse("the destructor of `" + n.Type.Written + "` may do anything")
		}
	}
}

// isConstantExpression reports whether an expression is made of literals, enumerators and constants.
func (u *unit) isConstantExpression(expression *node) bool {
	for n := range expression.All() {
		switch {
		case n.Is("DeclRefExpr"):
			v := n.Ref
			if !v.Is("EnumConstantDecl", "FunctionDecl") && !(v.Is("VarDecl") && u.command.CXX && v.Type.Const && !v.Type.Ordered && isLoaded(n) &&
				v.Init() != nil && !v.Holds(n) && u.isConstantExpression(v.Init())) {
				return false
			}
		case stores(n) || isOperator(n, "*", "&") && n.Is("UnaryOperator"):
			return false
		case !n.Is(wrapperKinds...) && !n.Is(castKinds...) && !n.Is("IntegerLiteral", "FloatingLiteral", "CharacterLiteral", "StringLiteral", "CXXBoolLiteralExpr",
			"CXXNullPtrLiteralExpr", "GNUNullExpr", "InitListExpr", "ImplicitValueInitExpr", "UnaryOperator", "BinaryOperator", "ConditionalOperator"):
			return false
		}
	}
	return true
}
