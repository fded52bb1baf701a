package cedit

import (
	"errors"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

var errConstant = errors.New("the code may have to run at compile time, which the edited code could not")

// mayBeFolded reports whether the compiler may have to evaluate some code: it is in a constant
// expression, in a constexpr function, or in a lambda that one of those calls.
func (u *unit) mayBeFolded(code *node) bool {
	function := code.Function()
	if function == nil || isInConstant(code) {
		return true
	}
	lambda := lambdaOf(function)
	if lambda == nil || !function.Has(clangast.Constexpr) {
		return function.Has(clangast.Constexpr)
	}
	// Every lambda is constexpr that can be, so it goes by its uses.
	holder := lambda.Around("VarDecl")
	return u.mayBeFolded(lambda) || holder != nil && slices.ContainsFunc(u.named[holder], isInConstant)
}

// isInConstant reports whether code is, within its function, part of an expression that must be
// constant, or that makes a variable fit for one.
func isInConstant(code *node) bool {
	isRunTime := func(v *node) bool { return v.Is("ParmVarDecl", "BindingDecl") || v.Is("VarDecl") && !v.Type.Const }
	for n := code; n != code.Function(); n = n.Parent {
		isFit := n.Is("VarDecl") && n.Type.Const && n.Type.Class == clangast.Integer && !mentions(n, isRunTime) && n.Find("CXXThisExpr") == nil
		if isFit || n.Is("ConstantExpr", "StaticAssertDecl") || n.Is("VarDecl") && (n.Has(clangast.Constexpr) || !isAutomatic(n)) {
			return true
		}
	}
	return false
}
