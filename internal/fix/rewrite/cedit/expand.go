package cedit

import (
	"errors"
	"slices"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// expandAccessors writes out a loop's calls of functions whose body is one object or one assignment,
// where they hide a fixed address that localize could then see.
func expandAccessors(t *task) (string, error) {
	loop, err := t.loopAt(t.offset)
	if err != nil {
		return "", err
	}
	all := t.effectsOf(loop)
	if err := all.understood(); err != nil {
		return "", err
	}
	var callees []string
	var visit func(n *node)
	visit = func(n *node) {
		hides := n.Is("CallExpr", "CXXMemberCallExpr") && !all.keeps(n) && slices.ContainsFunc(all.accesses, func(a access) bool {
			return a.at == n && a.inCall && a.isExact() && !t.isOutOfReach(a.place) && !slices.ContainsFunc(a.steps, func(s step) bool { return all.varies(s.index) })
		})
		if attempt := *t; hides && isPlain(n) {
			if text, ok := attempt.expansion(n); ok && attempt.err == nil {
				if t.replace(n, text); !slices.Contains(callees, callOf(n).callee.Name) {
					callees = append(callees, callOf(n).callee.Name)
				}
				return
			}
		}
		for _, child := range n.Inner {
			if !n.Is("LambdaExpr") {
				visit(child)
			}
		}
	}
	visit(loop)
	if len(callees) == 0 {
		return "", errors.New("the loop calls no accessor that can be written out")
	}
	return "write out " + rewrite.List(callees) + " in the loop", nil
}

// expansion returns the text that may stand for a call.
func (t *task) expansion(n *node) (string, bool) {
	c := callOf(n)
	if c.callee == nil || t.Definition(c.callee) == nil {
		return "", false
	}
	callee := t.Definition(c.callee)
	value, home := soleStatement(callee.Body()), outermost(t.function)
	if value.Is("ReturnStmt") && len(value.Inner) == 1 {
		// It must be an object that is returned with no conversion. A reference to its value would come to see it change.
		if value = unwrapped(value.Inner[0]); isCast(value, "LValueToRValue") && value.Type.IsScalar() {
			value = unwrapped(value.Inner[0])
		}
		if !value.Has(clangast.LValue) || !isPrimary(value) || value.Is(castKinds...) || !isSameType(value.Type, n.Type) || isBitField(value) ||
			!n.Has(clangast.LValue) && (!n.Type.IsScalar() || temporaryOf(n) != nil) {
			return "", false
		}
	} else if value == nil || !stores(value) || !isDiscarded(n) {
		return "", false
	}
	// The callee's names must mean the same in the caller: both are in one class, or in one scope.
	isOwnMethod := c.object != nil && bare(c.object).Is("CXXThisExpr") && classOf(callee) == classOf(home) && isConstMethod(callee) == isConstMethod(home)
	isNeighbour := c.object == nil && callee.Is("FunctionDecl") && home.Is("FunctionDecl") && callee.First().Parent == home.First().Parent && callee.Begin.Offset < home.Begin.Offset
	if !isOwnMethod && !isNeighbour || t.isVirtual(callee) || !callee.IsOwn() || callee.Child("NoInlineAttr", "WeakAttr") != nil || isInstantiation(callee) != isInstantiation(home) ||
		callee.Parent.Is("FunctionTemplateDecl") || len(c.arguments) != len(callee.Parameters()) || t.function != home || home.Find("UsingDecl", "UsingDirectiveDecl") != nil {
		return "", false
	}
	with := substitution{}
	for m := range value.All() {
		at := slices.Index(callee.Parameters(), m.Ref)
		switch {
		case m.Begin.Macro || m.End.Macro || m.Is("LambdaExpr", "PredefinedExpr", "StmtExpr", "UnaryExprOrTypeTraitExpr") || m.Is(castKinds[1:]...) && !plainType().MatchString(m.Type.Written):
			return "", false
		case m.Is("DeclRefExpr") && at >= 0:
			text, ok := t.argumentText(c.arguments[at], m)
			if with[m] = text; !ok {
				return "", false
			}
		case m.Is("DeclRefExpr", "MemberExpr") && (m.Is("DeclRefExpr") || bare(m.Inner[0]).Has(clangast.Implicit)):
			for declared := range home.All() {
				if declared.Name == m.Name && declared.Is("VarDecl", "ParmVarDecl", "BindingDecl", "EnumConstantDecl", "TypedefDecl", "FunctionDecl") {
					return "", false
				}
			}
		}
	}
	// The arguments come to be evaluated within the body, any number of times.
	writes := t.effectsOf(n)
	if slices.ContainsFunc(c.arguments, func(argument *node) bool { return !writes.keeps(argument) }) {
		return "", false
	}
	if value.Any(stores) && t.isUnsequenced(n, writes) {
		return "", false
	}
	span := t.span(value)
	t.restsOn(callee)
	return t.rewritten(span, with), !t.open(span.File).hasDirectives(span.Start, span.End)
}

// isUnsequenced reports whether the expression around a call also touches what the call writes. Only
// as a call is it sure to run wholly before or after that.
func (t *task) isUnsequenced(call *node, own *effects) bool {
	whole := call
	for whole.Parent.Type.Plain != "" && !whole.Parent.Is(variableKinds...) {
		whole = whole.Parent
	}
	all := t.effectsOf(whole)
	return slices.ContainsFunc(all.accesses, func(a access) bool {
		isOrdered := call.Holds(a.at) || a.inCall && a.at.Holds(call)
		return !isOrdered && slices.ContainsFunc(own.writes(), func(b access) bool { return all.meets(a.place, b.place) })
	})
}

// argumentText returns an argument as it may stand for a use of its parameter, with the conversion
// that passing it makes.
func (t *task) argumentText(argument, use *node) (string, bool) {
	parameter, written := use.Ref, bare(argument)
	if argument.Is("CXXDefaultArgExpr") {
		return "", false
	}
	text := inPlaceOf(use, t.quote(argument), isPrimary(argument))
	if parameter.Type.Class == clangast.Reference {
		return text, argument.Has(clangast.LValue) && written.Has(clangast.LValue) && isSameType(written.Type, use.Type) && written.Type.Const == use.Type.Const
	}
	switch {
	case !isLoaded(use) || !parameter.Type.IsScalar():
		return "", false
	case isSameType(written.Type, parameter.Type) && !isBitField(written):
		return text, true
	case parameter.Type.Class == clangast.Pointer: // in C, const makes no difference to what is read
		return text, !t.command.CXX && parameter.Type.Plain == "const "+written.Type.Plain
	}
	return t.cast(t.typeName(parameter.Type), t.quote(argument), isPrimary(argument)), true
}

// isBitField reports whether an expression is one, and so is promoted by its width and not by its type.
func isBitField(n *node) bool { return n.Is("MemberExpr") && n.Ref.Has(clangast.BitField) }
