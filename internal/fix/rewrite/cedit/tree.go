package cedit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

type node = clangast.Node

var (
	loopKinds     = []string{"ForStmt", "WhileStmt", "DoStmt", "CXXForRangeStmt"}
	callKinds     = []string{"CallExpr", "CXXMemberCallExpr", "CXXOperatorCallExpr"}
	variableKinds = []string{"VarDecl", "ParmVarDecl", "DecompositionDecl"}
	castKinds     = []string{"ImplicitCastExpr", "CStyleCastExpr", "CXXStaticCastExpr", "CXXFunctionalCastExpr", "CXXReinterpretCastExpr", "CXXConstCastExpr"}
	// wrapperKinds stand for their last child, and do nothing.
	wrapperKinds = []string{"ParenExpr", "ConstantExpr", "ExprWithCleanups", "SubstNonTypeTemplateParmExpr", "CXXRewrittenBinaryOperator"}
)

// unwrapped returns an expression without its parentheses.
func unwrapped(n *node) *node {
	for n.Is(wrapperKinds...) && len(n.Inner) > 0 {
		n = n.Last()
	}
	return n
}

// bare returns an expression as it is written, without parentheses and implicit conversions.
func bare(n *node) *node {
	for n = unwrapped(n); n.Is("ImplicitCastExpr", "MaterializeTemporaryExpr", "CXXBindTemporaryExpr"); {
		n = unwrapped(n.Inner[0])
	}
	return n
}

// outside returns an expression with the parentheses around it.
func outside(n *node) *node {
	for n.Parent.Is(wrapperKinds...) {
		n = n.Parent
	}
	return n
}

func isCast(n *node, kinds ...string) bool { return n.Is(castKinds...) && slices.Contains(kinds, n.Op) }

func isOperator(n *node, operators ...string) bool {
	return n.Is("UnaryOperator", "BinaryOperator", "CompoundAssignOperator") && slices.Contains(operators, n.Op)
}

func isBinary(n *node, operators ...string) bool {
	return n.Is("BinaryOperator") && slices.Contains(operators, n.Op)
}

// stores reports whether an expression assigns to its first operand, or steps it.
func stores(n *node) bool { return n.Is("CompoundAssignOperator") || isOperator(n, "=", "++", "--") }

// isPassedByValue reports whether an object is given to std::min or its like, whose result is at once read.
func isPassedByValue(n *node) bool {
	for n = outside(n); n.Parent.Is("ImplicitCastExpr") && isCast(n.Parent, "NoOp"); {
		n = n.Parent
	}
	if !n.Type.Const || !n.Parent.Is("CallExpr") {
		return false
	}
	callee := callOf(n.Parent).callee
	return callee != nil && callee.InStd() && slices.Contains([]string{"min", "max", "clamp"}, callee.Name) && (isLoaded(n.Parent) || isPassedByValue(n.Parent))
}

// isLoaded reports whether an object is named only for its value.
func isLoaded(n *node) bool { return isCast(outside(n).Parent, "LValueToRValue") }

// isStored reports whether an object is named as the target of an assignment whose result is not
// used as an object.
func isStored(n *node) bool {
	n = outside(n)
	return stores(n.Parent) && n.Parent.Inner[0] == n && (!n.Parent.Has(clangast.LValue) || isLoaded(n.Parent) || isDiscarded(n.Parent))
}

// isDiscarded reports whether an expression is evaluated for its effects alone.
func isDiscarded(n *node) bool {
	n = outside(n)
	switch parent := n.Parent; {
	case isBinary(parent, ","):
		return parent.Inner[0] == n || isDiscarded(parent)
	case parent.Is("CompoundStmt"):
		return !parent.Parent.Is("StmtExpr")
	case parent.Is("IfStmt"):
		return parent.Inner[0] != n
	case parent.Is("WhileStmt"):
		return parent.Last() == n
	case parent.Is("DoStmt"):
		return parent.Inner[0] == n
	}
	return isCast(n.Parent, "ToVoid") || n.Parent.Is("ForStmt") && n.Parent.Inner[2] != n ||
		n.Parent.Is("CXXForRangeStmt", "CaseStmt", "DefaultStmt", "LabelStmt", "AttributedStmt")
}

// variableOf returns the variable that an expression is, or nil.
func variableOf(n *node) *node {
	if n = bare(n); n.Is("DeclRefExpr") && n.Ref.Is(variableKinds...) {
		return n.Ref.First()
	}
	return nil
}

// isAutomatic reports whether a variable is made anew in each call of its function.
func isAutomatic(v *node) bool {
	return v.Is(variableKinds...) && v.Function() != nil && v.Op != "static" && v.Op != "extern" && !v.Has(clangast.ThreadLocal)
}

// outermost returns the function that holds a node, past any lambdas.
func outermost(n *node) *node {
	for n.Function() != nil {
		n = n.Function()
	}
	return n
}

// mentions reports whether an expression names a declaration of which a test holds.
func mentions(n *node, test func(declaration *node) bool) bool {
	return n.Any(func(m *node) bool {
		return m.Is("DeclRefExpr") && m.Ref != nil && test(m.Ref.First())
	})
}

func names(n, declaration *node) bool {
	return mentions(n, func(other *node) bool { return other == declaration })
}

// namings returns the places at or below n that name a declaration.
func namings(n, declaration *node) (found []*node) {
	for m := range n.All() {
		if m.Is("DeclRefExpr") && m.Ref != nil && m.Ref.First() == declaration {
			found = append(found, m)
		}
	}
	return found
}

// statementsOf returns the statements of a block, or else the one statement.
func statementsOf(n *node) []*node {
	if n.Is("CompoundStmt") {
		return n.Inner
	}
	return []*node{n}
}

// soleStatement returns the one statement that a block comes to, or nil.
func soleStatement(n *node) *node {
	for n.Is("CompoundStmt") {
		if len(n.Inner) != 1 {
			return nil
		}
		n = n.Inner[0]
	}
	return unwrapped(n)
}

// A call is a call's parts. The callee is nil if it is reached through a pointer, and the object
// unless it is a method's.
type call struct {
	callee, object *node
	// arrow is set if the object is given by a pointer.
	arrow     bool
	arguments []*node
}

// argumentFor returns what a callee, which may be nil, is given at an index: the operand, or the default that it stands for.
func argumentFor(callee *node, index int, operand *node) *node {
	switch {
	case !operand.Is("CXXDefaultArgExpr"):
		return operand
	case len(operand.Inner) > 0:
		return operand.Last()
	case callee != nil && index < len(callee.Parameters()):
		return cmp.Or(callee.Parameters()[index].Init(), operand)
	}
	return operand
}

func callOf(n *node) call {
	c, named := call{arguments: n.Inner[1:]}, bare(n.Inner[0])
	if !named.Is("DeclRefExpr", "MemberExpr") || !named.Ref.Is(clangast.FunctionKinds...) {
		return c
	}
	if c.callee = named.Ref; named.Is("MemberExpr") {
		c.object, c.arrow = named.Inner[0], named.Has(clangast.Arrow)
	} else if n.Is("CXXOperatorCallExpr") && !c.callee.Is("FunctionDecl") {
		c.object, c.arguments = c.arguments[0], c.arguments[1:]
	}
	return c
}

// callAround returns the call whose callee a name is, or nil.
func callAround(name *node) *node {
	for name.Parent.Is("ParenExpr") || isCast(name.Parent, "FunctionToPointerDecay") {
		name = name.Parent
	}
	if name.Parent.Is(callKinds...) && name.Parent.Inner[0] == name {
		return name.Parent
	}
	return nil
}

// classOf returns the record of which a function is a member, or nil.
func classOf(method *node) *node {
	if method.Is("FunctionDecl") {
		return nil
	}
	return method.First().Around(clangast.RecordKinds...)
}

// isMethodOf reports whether a call is of one of the methods, in one of the standard library's classes.
func (c call) isMethodOf(classes []string, methods ...string) bool {
	return c.object != nil && c.callee.InStd() && slices.Contains(classes, classOf(c.callee).Name) && slices.Contains(methods, c.callee.Name)
}

// isConstMethod reports whether a method leaves its object const.
func isConstMethod(method *node) bool {
	depth, signature := 0, method.Type.Written
	for i, c := range signature {
		if c == '(' || c == '<' {
			depth++
		} else if c == ')' || c == '>' && !strings.HasSuffix(signature[:i], "-") {
			if depth--; depth == 0 && c == ')' && strings.HasPrefix(signature[i:], ") const") {
				return true
			}
		}
	}
	return false
}

// lambdaOf returns the lambda whose body a function is, or nil.
func lambdaOf(function *node) *node {
	if class := classOf(function); class != nil && class.Parent.Is("LambdaExpr") {
		return class.Parent
	}
	return nil
}

// bodiesOf returns a lambda's call operator, or the instantiations of a generic one's.
func bodiesOf(lambda *node) (bodies []*node) {
	for n := range lambda.Inner[0].All() {
		if n.Is("CXXMethodDecl") && n.Name == "operator()" && !n.Has(clangast.Pattern) && lambdaOf(n) == lambda && n.Body() != nil {
			bodies = append(bodies, n)
		}
	}
	return bodies
}

// isCopy reports whether an expression constructs an object from another of its type.
func isCopy(n *node) bool {
	return n.Is("CXXConstructExpr") && len(n.Inner) == 1 && n.Inner[0].Has(clangast.LValue|clangast.XValue) && isSameType(n.Type, n.Inner[0].Type)
}

func isSameType(a, b *clangast.Type) bool { return a.Plain == b.Plain }

// isConversion reports whether an expression is the implicit call of a conversion function, whose text is its object's.
func isConversion(n *node) bool {
	return n.Is("CXXMemberCallExpr") && n.Parent.Is("ImplicitCastExpr") && isCast(n.Parent, "UserDefinedConversion")
}

// isArrow reports whether an expression is the call of an operator->, whose text is no expression.
func isArrow(n *node) bool {
	return n.Is("CXXOperatorCallExpr") && callOf(n).callee != nil && callOf(n).callee.Name == "operator->"
}

// isRewritten reports whether an expression is a step by which C++20 gets a comparison from == or <=>, and so has no text.
func isRewritten(n *node) bool {
	if comparison := n.Around("CXXRewrittenBinaryOperator"); comparison != nil {
		for m := range comparison.All() {
			if m.Is("CXXOperatorCallExpr") && callOf(m).callee != nil && slices.Contains([]string{"operator==", "operator<=>"}, callOf(m).callee.Name) {
				return m == n || !m.Holds(n)
			}
		}
		return true
	}
	return false
}

// codeOf returns all that a function's definition runs: its body, and a constructor's initializers.
func codeOf(definition *node) []*node {
	code := []*node{definition.Body()}
	for _, initializer := range definition.Children("CXXCtorInitializer") {
		code = append(code, initializer.Last())
	}
	return code
}

// temporaryOf returns the temporary that is made of a value for a reference to bind to, or nil.
func temporaryOf(value *node) *node {
	for value = outside(value); isCast(value.Parent, "NoOp"); {
		value = outside(value.Parent)
	}
	if value.Parent.Is("MaterializeTemporaryExpr") {
		return value.Parent
	}
	return nil
}

// isPrimary reports whether an expression binds as tightly as a name does.
func isPrimary(n *node) bool {
	for n.Is("ImplicitCastExpr", "ExprWithCleanups", "MaterializeTemporaryExpr", "ConstantExpr") {
		n = n.Inner[0]
	}
	if isConversion(n) {
		return isPrimary(callOf(n).object)
	}
	if n.Is("CXXOperatorCallExpr") {
		callee := callOf(n).callee
		return callee != nil && (callee.Name == "operator[]" || callee.Name == "operator()")
	}
	return n.Is("DeclRefExpr", "MemberExpr", "ArraySubscriptExpr", "ParenExpr", "CallExpr", "CXXMemberCallExpr", "CXXThisExpr", "IntegerLiteral", "FloatingLiteral",
		"CharacterLiteral", "CXXStaticCastExpr", "CXXFunctionalCastExpr", "SubstNonTypeTemplateParmExpr")
}

// isSubscript reports whether an expression indexes an array, a pointer or a class.
func isSubscript(n *node) bool {
	return n.Is("ArraySubscriptExpr") || n.Is("CXXOperatorCallExpr") && callOf(n).callee != nil && callOf(n).callee.Name == "operator[]"
}
