package cedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// selectValue has the compiler choose a value where it would jump.
func selectValue(t *task) (string, error) {
	branches := t.near(t.anchor, func(n *node) bool {
		return n.Is("ConditionalOperator") || n.Is("IfStmt") && !n.Has(clangast.HasInit|clangast.Constexpr) && n.Inner[0].Type.IsScalar()
	})
	return t.firstThat(branches, "the line has no `if` or `?:`", func(t *task, branch *node) (string, error) {
		test := branch.Inner[0]
		for n := range test.All() {
			if n.Is("DeclRefExpr") && (n.Name == "__builtin_unpredictable" || strings.HasPrefix(n.Name, "__builtin_expect")) {
				return "", errors.New("the condition has a hint already")
			}
		}
		if message, err := t.firstThat([]*node{branch}, "", (*task).appendAlways); err == nil {
			return message, nil
		}
		if arms := t.effectsOf(branch.Inner[1:]...); arms.runsThrough() != nil || branch.Find(loopKinds...) != nil {
			return "", errors.New("the arms of the branch do more than compute values")
		}
		if !t.isGCC && t.mayBeFolded(branch) {
			return "", errConstant
		}
		hint := "__builtin_unpredictable(" + t.truth(test) + ")"
		if t.isGCC {
			hint = "__builtin_expect_with_probability(" + t.truth(test) + ", 1, 0.5)"
		}
		t.replace(test, hint)
		return "tell the compiler that `" + t.quote(test) + "` cannot be predicted, so that it selects a value", nil
	})
}

// truth returns a condition as 0 or 1. Parts that are safe to evaluate are joined without a branch.
func (t *task) truth(test *node) string {
	written := bare(test)
	switch {
	case isConversion(written): // it may be explicit, and the class may have an operator! of its own
		return t.cast("bool", t.quote(test), true)
	case isBinary(written, "&&", "||") && isPlain(written) && t.effectsOf(written.Inner[0]).isPure() && t.canSpeculate(written.Last(), t.effectsOf(written.Inner[0]).accesses):
		return "(" + t.truth(written.Inner[0]) + ") " + written.Op[:1] + " (" + t.truth(written.Last()) + ")"
	case isBinary(written, ","): // it needs the parentheses below
	case isOperator(written, "<", ">", "<=", ">=", "==", "!=", "&&", "||", "!"), written.Type.Bits == 1:
		if t.isWritten(written) {
			return t.quote(written)
		}
		return t.quote(test)
	}
	return "!!" + t.operand(test)
}

// canSpeculate reports whether an expression may be evaluated where it is not, after some accesses.
func (t *task) canSpeculate(expression *node, made []access) bool {
	own := t.effectsOf(expression)
	// Another thread may write what a condition has guarded, and a local may have no value yet.
	return own.cannotFault(made...) && !mayOverflow(expression) && !slices.ContainsFunc(own.accesses, func(a access) bool {
		isSet := t.isOutOfReach(a.place) && (a.root.Is("ParmVarDecl") || a.root.Init() != nil)
		return !isSet && !slices.ContainsFunc(made, func(b access) bool { return b.always && b.key() == a.key() })
	})
}

// appendAlways rewrites if (c) out[n++] = v so that every value is stored, to a spare place if c fails.
func (t *task) appendAlways(branch *node) (string, error) {
	errForm := errors.New("the branch is no plain append")
	if !branch.Is("IfStmt") || branch.Has(clangast.HasElse) || t.isC89() || t.function.Has(clangast.Constexpr) || t.hasPragmas(branch) {
		return "", errForm
	}
	test, statements := branch.Inner[0], statementsOf(branch.Last())
	if len(statements) == 0 || len(statements) > 2 || !isBinary(unwrapped(statements[0]), "=") {
		return "", errForm
	}
	target, value := unwrapped(unwrapped(statements[0]).Inner[0]), unwrapped(statements[0]).Last()
	if !target.Is("ArraySubscriptExpr") && !isOperator(target, "*") || !target.Type.IsScalar() || target.Type.Ordered {
		return "", errForm
	}
	position, advance := bare(target.Last()), bare(target.Last())
	if len(statements) == 2 {
		advance = unwrapped(statements[1])
	} else if advance.Has(clangast.Postfix) {
		position = advance.Last()
	}
	cursor, tested := variableOf(position), t.effectsOf(test)
	if cursor == nil || !isOperator(advance, "++") || variableOf(advance.Last()) != cursor || !t.isSealed(cursor) || cursor.Type.Bits == 1 || !tested.isPure() ||
		!t.canSpeculate(value, tested.accesses) || names(value, cursor) && len(statements) == 1 || !t.canSpeculate(position, nil) ||
		target.Is("ArraySubscriptExpr") && !t.canSpeculate(target.Inner[0], tested.accesses) {
		return "", errForm
	}
	address, element := cursor.Name, t.typeName(target.Type)
	if target.Is("ArraySubscriptExpr") {
		address = "&" + t.quote(target.Inner[0]) + "[" + cursor.Name + "]"
	}
	if element == "auto" || strings.Contains(element, "(") {
		return "", errForm
	}
	keep, spare, places := t.freshName("keep"), t.freshName("spare"), t.freshName("places")
	lines := []string{
		"const int " + keep + " = " + t.truth(test) + ";",
		element + " " + spare + ";",
		strings.Replace(element+" *const ", "* *", "**", 1) + places + "[2] = {&" + spare + ", " + address + "};",
		"*" + places + "[" + keep + "] = " + t.quote(value) + ";",
	}
	t.change(t.statementSpan(branch), cursor.Name+" += "+keep+";")
	t.surround(branch, surrounding{before: lines, declares: true})
	return "store `" + t.quote(value) + "` whatever `" + t.quote(test) + "` is, to a spare variable if that fails, so that nothing branches", nil
}
