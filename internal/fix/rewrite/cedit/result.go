package cedit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// returnReference has a function return a const reference, or in C a pointer to const, in place of
// a copy of an object that outlives the call. A local that only holds the result refers to it too.
func returnReference(t *task) (string, error) {
	function := t.function
	all := t.effectsOf(function.Body())
	if all.unknown != nil {
		return "", all.unknown
	}
	errNotPlain := fmt.Errorf("`%s` does not plainly return a copy of something that outlives it", function.Name)
	var sources []*node
	for n := range function.Body().All() {
		if !n.Is("ReturnStmt") || n.Function() != function {
			continue
		}
		if len(n.Inner) == 0 || sourceOf(n.Inner[0]) == nil {
			return "", errNotPlain
		}
		source := sourceOf(n.Inner[0])
		if !source.Has(clangast.LValue) || source.Type.Class != clangast.Named || !t.isInert(source.Type) || hasTemporaries(source) ||
			slices.ContainsFunc(all.places[source].options(), func(p place) bool { return !outlivesCall(p) }) {
			return "", errNotPlain
		}
		sources = append(sources, source)
	}
	if len(sources) == 0 || t.isVirtual(function) || lambdaOf(function) != nil || !function.Is("FunctionDecl", "CXXMethodDecl") || isInstantiation(function) {
		return "", errNotPlain
	}
	if slices.ContainsFunc(all.writes(), func(a access) bool { return !a.isDirect() || !isAutomatic(a.root) }) {
		return "", fmt.Errorf("`%s` writes to memory, and a later call may change what an earlier one returned", function.Name)
	}
	families, err := t.familiesOf(function)
	if err != nil {
		return "", err
	}
	if err := t.checkSeen(families, function.Name); err != nil {
		return "", err
	}
	for _, f := range families {
		calls, err := f.calls()
		if err != nil {
			return "", err
		}
		for _, call := range calls {
			if err := t.receive(f.unit, call); err != nil {
				return "", err
			}
		}
		for _, declaration := range f.declarations() {
			t.referResult(f.unit, declaration)
		}
	}
	for _, source := range sources {
		if !t.command.CXX {
			t.takeAddress(source)
		}
	}
	t.dropRepeats()
	return "", nil
}

// outlivesCall reports whether a place is in no local, and is reached through no parameter that is a copy.
func outlivesCall(p place) bool {
	switch {
	case p.root == self:
		return true
	case p.root.Is("ParmVarDecl"):
		return len(p.steps) > 0 && p.steps[0].kind == followed
	}
	return p.root.Is("VarDecl") && !isAutomatic(p.root)
}

func (t *task) referResult(u *unit, declaration *node) {
	s := t.open(t.editor.spell(declaration.At.File.Path))
	first, name := s.tokenFrom(int(declaration.Begin.Offset)), s.tokenFrom(int(declaration.At.Offset))
	for s.is(name-1, "::") && s.token(name-2).Name {
		name -= 2
	}
	for s.is(first, "static", "inline", "extern", "constexpr", "friend", "__attribute__", "(", "[") {
		first = s.next(first)
	}
	if s.find(first, name, "auto", ",") >= 0 && s.find(first, name, "<") < 0 || s.is(name-1, "::", ")") || first >= name {
		t.fail(errors.New("the result's type is not written before the function's name"))
	}
	if slices.ContainsFunc(declaration.Parent.Inner, func(other *node) bool {
		return other != declaration && other.Is("FunctionDecl", "CXXMethodDecl", "VarDecl", "FieldDecl") && other.Begin == declaration.Begin
	}) {
		t.fail(errors.New("the result's type is shared with another declaration"))
	}
	t.refer(u, declaration, s.is(first, "const") || s.is(name-1, "const"), first, name)
}

// receive checks that a call can do with a reference, and makes the changes that it needs.
func (t *task) receive(u *unit, call *node) error {
	function := call.Function()
	if function == nil {
		return errors.New("a call is outside any function")
	}
	t.restsOn(call)
	errUse := fmt.Errorf("the call at line %d, in `%s`, needs a result of its own", t.open(t.editor.spell(call.End.File.Path)).Pos(int(call.End.Offset)).Line, function.Name)
	result := outside(call)
	for result.Parent.Is("CXXBindTemporaryExpr") || isCast(result.Parent, "NoOp") && result.Parent.Is("ImplicitCastExpr") && !result.Has(clangast.LValue|clangast.XValue) ||
		result.Parent.Is("MaterializeTemporaryExpr") && isCopy(outside(result.Parent).Parent) || isCopy(result.Parent) {
		result = outside(result.Parent)
	}
	whole := result
	for whole.Parent.Type.Plain != "" && !whole.Parent.Is(variableKinds...) && !whole.Parent.Is(clangast.FunctionKinds...) {
		whole = whole.Parent
	}
	isFleeting := hasTemporaries(call)
	isUndisturbed := func(holder *node, code ...*node) bool {
		all := u.effectsOf(code...)
		return all.unknown == nil && !slices.ContainsFunc(all.accesses, func(read access) bool {
			return read.at == call && !t.isOutOfReach(read.place) && all.disturbs(read.place, call.Type, func(a access) bool { return a.at == holder || isBookkeeping(a) })
		})
	}
	holder := whole.Parent
	switch {
	case holder.Is("VarDecl") && whole == result && holder.Type.Class == clangast.Named:
		// The variable is a copy, as before, unless it can refer.
		attempt := *t
		if life, err := t.lifeOf(u, holder); err == nil && isAutomatic(holder) && !isFleeting && isUndisturbed(holder, life...) && attempt.checkCopy(u, holder, u.effectsOf(life...)) == nil {
			if attempt.referVariable(u, holder); attempt.err == nil {
				*t = attempt
				return nil
			}
		}
	case holder.Is("ReturnStmt") && whole == result:
		if s := t.open(t.editor.spell(call.End.File.Path)); s.count("decltype", int(function.Begin.Offset), int(function.Body().Begin.Offset)) > 0 {
			return errUse
		}
	case holder.Is(variableKinds...) && holder.Type.Class != clangast.Integer && holder.Type.Class != clangast.Float && !(holder.Type.Class == clangast.Named && u.isStandard(holder.Type, containers...)):
		// A reference has kept the temporary alive, and comes to see the original.
		life, err := t.lifeOf(u, holder)
		if err != nil || isFleeting || !isAutomatic(holder) || !u.isOnlyRead(result) || !isUndisturbed(holder, life...) {
			return errUse
		}
	case !u.isOnlyRead(result) && !isCopied(result) || !isUndisturbed(nil, whole) && !isCopied(result):
		return errUse
	}
	if !u.command.CXX {
		t.dereference(call)
	}
	return nil
}

// isCopied reports whether a record's value goes straight into a parameter or, in C, an assignment.
func isCopied(result *node) bool {
	parent := result.Parent
	return !result.Has(clangast.LValue|clangast.XValue) && (parent.Is(callKinds...) && slices.Contains(callOf(parent).arguments, result) && !slices.ContainsFunc(parent.Inner, func(other *node) bool {
		return other != result && other != parent.Inner[0] && other.Find(callKinds...) != nil
	}) || isBinary(parent, "=") && parent.Last() == result)
}
