package cedit

import (
	"cmp"
	"strconv"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// evaluate returns an expression's value. For an object, that is a pointer to it.
func (w *walker) evaluate(n *node) (v value) {
	if !w.spend() {
		return number(erratic())
	}
	if n.Has(clangast.LValue | clangast.XValue) {
		return pointerTo(w.locate(n))
	}
	if v = w.compute(n); w.callee == nil {
		w.values[n] = v
	}
	return v
}

// locate returns the object that an expression names, or the temporary that holds a record.
func (w *walker) locate(n *node) (p place) {
	if !w.spend() {
		return place{}
	}
	if p = w.address(n); w.callee == nil {
		w.places[n] = p
	}
	return p
}

func (w *walker) address(n *node) place {
	switch {
	case n.Is(wrapperKinds...) && len(n.Inner) > 0:
		return w.locate(n.Last())
	case n.Is("DeclRefExpr"):
		return w.variable(n)
	case n.Is("MemberExpr"):
		return w.member(n)
	case n.Is("ArraySubscriptExpr") && (n.Inner[0].Type.Class == clangast.Pointer || n.Inner[1].Type.Class == clangast.Pointer):
		return w.offset(w.evaluate(n.Inner[0]), w.evaluate(n.Inner[1])).target
	case n.Is("UnaryOperator") && n.Op == "*":
		return w.evaluate(n.Inner[0]).target
	case n.Is("StringLiteral", "PredefinedExpr"):
		return place{root: cmp.Or(n.Find("StringLiteral"), n)}
	case n.Is("MaterializeTemporaryExpr", "CompoundLiteralExpr"):
		w.assign(place{root: n}, w.evaluate(n.Last()))
		return place{root: n}
	case stores(n):
		return w.store(n)
	case isCast(n, "NoOp", "DerivedToBase", "UncheckedDerivedToBase", "BaseToDerived"):
		w.traps = w.traps || n.Op == "BaseToDerived"
		return w.locate(n.Inner[0])
	case isCast(n, "LValueBitCast"):
		return w.locate(n.Inner[0]).reinterpret()
	}
	return w.compute(n).target
}

func (w *walker) variable(n *node) place {
	switch declared := n.Ref; {
	case declared.Is("BindingDecl") && len(declared.Inner) > 0:
		return w.locate(declared.Last())
	case declared.Is(clangast.FunctionKinds...):
		return place{root: declared.First()}
	case !declared.Is(variableKinds...):
		w.refuseNode(n)
		return place{}
	}
	v := n.Ref.First()
	if v.Type.Class != clangast.Reference {
		return place{root: v}
	}
	if known, ok := w.lookUp(v); ok {
		w.touch(place{root: v}, n, false)
		return known.target
	}
	return w.follow(place{root: v})
}

// lookUp returns a variable's fixed value. A lambda sees those of the function that calls it.
func (w *walker) lookUp(v *node) (value, bool) {
	for f := w.frame; f != nil; f = f.caller {
		if known, ok := f.bound[v]; ok || f.callee == nil || lambdaOf(f.callee) == nil {
			return known, ok
		}
	}
	return value{}, false
}

func (w *walker) member(n *node) place {
	object := w.evaluate(n.Inner[0]).target
	switch {
	case n.Ref.Is("VarDecl"):
		return w.variable(n)
	case !n.Ref.Is("FieldDecl"):
		w.refuseNode(n)
		return place{}
	}
	field := object.then(step{kind: member, field: n.Ref})
	if n.Ref.Type.Class == clangast.Reference {
		w.touch(field, n.Inner[0], false)
		return w.follow(field)
	}
	return field
}

// offset adds a pointer and a number, in either order.
func (w *walker) offset(a, b value) value {
	if b.isPlace {
		a, b = b, a
	}
	return pointerTo(a.target.moved(b.sum))
}

func (w *walker) load(n *node) value {
	p := w.locate(n)
	w.touch(p, n, false)
	if p.root != nil && len(p.steps) == 0 && p.root.Is(variableKinds...) {
		if known, ok := w.lookUp(p.root); ok && p.root.Type.Class != clangast.Reference {
			return known
		}
		if initial := p.root.Init(); initial != nil && p.root.Is("VarDecl") && n.Type.Class == clangast.Integer && w.isImmutable(p.root) && w.isConstantExpression(initial) {
			return w.evaluate(initial)
		}
	}
	switch field := unwrapped(n); {
	case n.Type.Class == clangast.Pointer:
		return pointerTo(w.follow(p))
	case len(w.records(n.Type)) > 0:
		if !w.isInert(n.Type) && !w.command.CXX {
			w.refuse("the code copies a `" + n.Type.Written + "`, which has a volatile or atomic member")
		}
		return recordAt(p)
	case p.isDirect() && w.isTemporary(p.root), field.Is("MemberExpr") && field.Ref != nil && field.Ref.Has(clangast.BitField):
		return number(erratic())
	}
	return number(p.content())
}

// store evaluates an assignment, an increment or a decrement, and returns its target.
func (w *walker) store(n *node) place {
	given := number(erratic())
	if len(n.Inner) == 2 {
		given = w.evaluate(n.Inner[1])
	}
	target := w.locate(n.Inner[0])
	if n.Op == "=" {
		w.assign(target, given)
	} else {
		w.touch(target, n.Inner[0], false)
		w.traps = w.traps || n.Op == "/=" || n.Op == "%="
	}
	w.touch(target, n.Inner[0], true)
	return target
}

func (w *walker) compute(n *node) value {
	switch n.Kind {
	case "IntegerLiteral", "CharacterLiteral":
		if k, err := strconv.ParseInt(n.Op, 10, 32); err == nil {
			return number(constant(k))
		}
		return number(opaque(n.Op))
	case "CXXBoolLiteralExpr":
		return number(constant(map[string]int64{"true": 1}[n.Op]))
	case "FloatingLiteral":
		return number(opaque(n.Op + n.Type.Plain))
	case "CXXNullPtrLiteralExpr", "GNUNullExpr":
		return value{sum: erratic(), isNull: true}
	case "ImplicitValueInitExpr", "CXXScalarValueInitExpr", "TypeTraitExpr", "SizeOfPackExpr", "CXXNoexceptExpr", "OffsetOfExpr", "StringLiteral":
		return number(erratic())
	case "UnaryExprOrTypeTraitExpr":
		// Its operand is evaluated only if that has a variable length, and such a declaration is refused.
		if len(n.Inner) > 0 && n.Inner[0].Type.Class != clangast.Array {
			return number(opaque(n.Name + n.Inner[0].Type.Plain))
		} else if n.Aux.IsScalar() {
			return number(opaque(n.Name + n.Aux.Plain))
		} else if n.Aux.Class == clangast.Array && len(n.Inner) > 0 {
			w.refuseNode(n)
		}
		return number(erratic())
	case "DeclRefExpr":
		if n.Ref.Is("EnumConstantDecl") {
			return number(enumerator(n.Ref))
		}
		return pointerTo(w.variable(n))
	case "MemberExpr": // of a record that is no object, in C
		field := w.member(n)
		if n.Type.Class == clangast.Pointer {
			return pointerTo(w.follow(field))
		} else if len(w.records(n.Type)) > 0 {
			return recordAt(field)
		}
		return number(erratic())
	case "CXXThisExpr":
		return pointerTo(w.self)
	case "UnaryOperator":
		return w.unary(n)
	case "BinaryOperator", "CompoundAssignOperator":
		return w.binary(n)
	case "ConditionalOperator":
		return w.choose(n)
	case "CallExpr", "CXXMemberCallExpr", "CXXOperatorCallExpr", "UserDefinedLiteral":
		return w.call(n)
	case "CXXConstructExpr", "CXXTemporaryObjectExpr":
		return w.construct(n)
	case "CXXBindTemporaryExpr":
		w.destroy(n)
		return w.evaluate(n.Last())
	case "InitListExpr":
		return w.aggregate(n)
	case "LambdaExpr":
		for _, capture := range n.Inner[1:] {
			w.leak(w.evaluate(capture))
		}
		return recordAt(place{root: n})
	case "StmtExpr":
		if n.Type.Plain == "void" || n.Type.Class == clangast.Integer || n.Type.Class == clangast.Float {
			w.statement(n.Inner[0])
			return number(erratic())
		}
	case "CXXNewExpr", "CXXDeleteExpr":
		return w.allocate(n)
	case "CXXThrowExpr":
		for _, thrown := range n.Inner {
			w.leak(w.evaluate(thrown))
		}
		w.quit(n)
		w.exit(n)
		return number(erratic())
	}
	switch {
	case n.Is(castKinds...):
		return w.convert(n)
	case (n.Is(wrapperKinds...) || n.Is("CXXDefaultArgExpr", "CXXDefaultInitExpr", "CXXStdInitializerListExpr")) && len(n.Inner) > 0:
		return w.evaluate(n.Last())
	}
	w.refuseNode(n)
	for _, child := range n.Inner {
		// What is not understood may yet show where pointers lead.
		if w.survey != nil {
			w.statement(child)
		}
	}
	return number(erratic())
}

func enumerator(n *node) sum {
	var next int64
	for _, sibling := range n.Parent.Children("EnumConstantDecl") {
		if given := sibling.Find("ConstantExpr"); given != nil {
			var err error
			if next, err = strconv.ParseInt(given.Op, 10, 31); err != nil {
				break
			}
		} else if len(sibling.Inner) > 0 {
			break
		}
		if sibling == n {
			return constant(next)
		}
		next++
	}
	return place{root: n}.content()
}

func (w *walker) aggregate(n *node) value {
	var fields []*node
	records := w.records(n.Type)
	if len(records) == 1 && n.Type.Class == clangast.Named && records[0].Op != "union" && len(records[0].Bases) == 0 {
		fields = records[0].Children("FieldDecl")
	}
	for i, given := range n.Inner {
		v, part := w.evaluate(given), place{root: n}.reinterpret()
		switch {
		case n.Type.IsScalar() || n.Has(clangast.LValue|clangast.XValue):
			return v
		case len(fields) == len(n.Inner):
			part = place{root: n}.then(step{kind: member, field: fields[i]})
		case n.Type.Class == clangast.Array:
			part = place{root: n}.then(step{kind: element, index: erratic()})
		}
		w.assign(part, v)
	}
	if n.Type.IsScalar() {
		return number(erratic())
	}
	return recordAt(place{root: n})
}

func (w *walker) convert(n *node) value {
	operand := n.Last()
	switch n.Op {
	case "LValueToRValue":
		return w.load(operand)
	case "ArrayToPointerDecay":
		return pointerTo(w.locate(operand).then(step{kind: element}))
	case "BuiltinFnToFnPtr":
		return number(erratic())
	}
	v := w.evaluate(operand)
	switch n.Op {
	case "NoOp", "DerivedToBase", "UncheckedDerivedToBase", "BaseToDerived", "ConstructorConversion", "UserDefinedConversion", "FunctionToPointerDecay":
		w.traps = w.traps || n.Op == "BaseToDerived"
		return v
	case "BitCast":
		if v.isPlace {
			return pointerTo(v.target.reinterpret())
		}
		return value{sum: erratic(), isNull: v.isNull}
	case "NullToPointer":
		return value{sum: erratic(), isNull: true}
	case "IntegralToPointer":
		return pointerTo(place{})
	case "PointerToIntegral":
		w.leak(v)
		return number(erratic())
	case "IntegralCast", "IntegralToBoolean":
		from, to := operand.Type, n.Type
		const wide = 32
		if to.Class == clangast.Integer && (to.Bits >= wide && (from.Bits >= wide || from.Class == clangast.Named || to.Signed || !from.Signed) || v.equals(0) || v.equals(1)) {
			return v
		}
	case "FloatingToIntegral":
		w.traps = true
	case "ToVoid", "PointerToBoolean", "IntegralToFloating", "FloatingCast", "FloatingToBoolean", "VectorSplat":
	default:
		w.refuseNode(n)
	}
	return number(opaque(n.Op+n.Type.Plain, v.sum))
}

func (w *walker) unary(n *node) value {
	switch n.Op {
	case "&", "*":
		return w.evaluate(n.Inner[0])
	case "++", "--":
		return w.updated(n)
	case "__extension__", "+":
		return w.evaluate(n.Inner[0])
	case "-", "~", "!":
		switch operand := w.evaluate(n.Inner[0]); {
		case n.Op == "-" && n.Type.Class == clangast.Integer:
			return number(constant(0).minus(operand.sum))
		case n.Op == "!" && (operand.equals(0) || operand.equals(1)):
			return number(constant(1 - operand.constant))
		default:
			return number(opaque(n.Op+n.Type.Plain, operand.sum))
		}
	}
	w.refuseNode(n)
	return number(erratic())
}

// updated evaluates a store whose result is a value.
func (w *walker) updated(n *node) value {
	target := w.store(n)
	if n.Type.Class == clangast.Pointer {
		return pointerTo(w.follow(target).loosened())
	} else if len(w.records(n.Type)) > 0 {
		return recordAt(target)
	}
	return number(erratic())
}

func (w *walker) binary(n *node) value {
	if stores(n) {
		return w.updated(n)
	}
	a, b := w.evaluate(n.Inner[0]), value{}
	switch n.Op {
	case ",":
		return w.evaluate(n.Inner[1])
	case ".*", "->*", "<=>":
		w.refuseNode(n)
	case "&&", "||":
		if n.Op == "&&" && a.equals(0) && w.callee != nil {
			return a
		}
		w.maybe(func() { b = w.evaluate(n.Inner[1]) })
	default:
		b = w.evaluate(n.Inner[1])
	}
	switch isInteger := n.Type.Class == clangast.Integer; {
	case n.Type.Class == clangast.Pointer && n.Op == "+":
		return w.offset(a, b)
	case n.Type.Class == clangast.Pointer:
		return w.offset(a, number(constant(0).minus(b.sum)))
	case a.isPlace && b.isPlace:
		if w.callee == nil || w.callee.IsOwn() { // a container compares pointers into itself
			w.leak(a)
			w.leak(b)
		}
		return number(opaque(n.Op, addressOf(a.target), addressOf(b.target)))
	case isInteger && n.Op == "+":
		return number(a.plus(b.sum))
	case isInteger && n.Op == "-":
		return number(a.minus(b.sum))
	case isInteger && n.Op == "*":
		return number(a.times(b.sum))
	case isInteger && (n.Op == "/" || n.Op == "%"):
		isSafe := b.isConstant() && b.constant > 0
		if w.traps = w.traps || !isSafe; isSafe && a.isConstant() && a.constant >= 0 {
			return number(constant(map[string]int64{"/": a.constant / b.constant, "%": a.constant % b.constant}[n.Op]))
		}
	case isInteger && n.Op == "<<" && b.isConstant() && b.constant >= 0 && b.constant < 31 && a.isConstant():
		return number(a.times(constant(1 << b.constant)))
	}
	return number(opaque(n.Op+n.Inner[0].Type.Plain, a.sum, b.sum))
}

// addressOf returns a place's address as a number.
func addressOf(p place) sum {
	if !p.isExact() {
		return erratic()
	}
	address := *p.content().atoms()[0]
	address.key, address.variable = "&"+address.key, nil
	address.reads = append(address.reads[:len(p.pointers()):len(p.pointers())], address.reads[len(p.pointers())+1:]...)
	return address.sum()
}

func (w *walker) choose(n *node) value {
	condition := w.evaluate(n.Inner[0])
	var arms []value
	w.maybe(func() { arms = []value{w.evaluate(n.Inner[1]), w.evaluate(n.Inner[2])} })
	if !arms[0].isPlace && !arms[1].isPlace {
		return number(opaque("?"+n.Type.Plain, condition.sum, arms[0].sum, arms[1].sum))
	}
	return either(arms)
}

// either returns a value that may be any of some.
func either(values []value) value {
	if len(values) == 1 {
		return values[0]
	}
	joined := number(erratic())
	var targets []place
	for _, v := range values {
		if v.isPlace {
			joined, targets = v, append(targets, v.target)
		}
	}
	joined.target = oneOf(targets...)
	return joined
}
