package goedit

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// methodSymbol matches the symbol of a method of a type without parameters: its package, type and name.
var methodSymbol = pattern.Lazy(`^(.+)\.(?:\(\*)?(\w+)\)?\.(\w+)$`)

// assertType gives a loop a copy for the type that an interface usually holds, in which the calls
// are direct. The task's argument is the symbol of the method that they reach.
func assertType(t *task) (string, error) {
	parts := methodSymbol().FindStringSubmatch(t.argument)
	if parts == nil {
		return "", errors.New("the call's target is no method of a plain type")
	}
	calls := nearby(t, func(call *ast.CallExpr) bool {
		selector, ok := call.Fun.(*ast.SelectorExpr)
		return ok && selector.Sel.Name == parts[3] && t.Selections[selector] != nil && types.IsInterface(t.TypeOf(selector.X))
	})
	return firstThat(t, calls, "the line calls no such method of an interface", func(call *ast.CallExpr) (string, error) {
		v := t.variable(call.Fun.(*ast.SelectorExpr).X)
		if v == nil || !t.isSealed(v) {
			return "", errors.New("the interface is no local variable, or is captured or addressed")
		} else if _, isParameter := v.Type().(*types.TypeParam); isParameter {
			return "", fmt.Errorf("the type of `%s` is a parameter", v.Name())
		}
		loop := t.widestLoop(call, v)
		if loop == nil {
			return "", fmt.Errorf("no short loop around the call leaves `%s` alone", v.Name())
		} else if t.checkPlace(loop) != nil || has(loop, every[*ast.LabeledStmt]) {
			return "", errors.New("the loop has a label, or its function a goto")
		}
		concrete, err := t.spellHeld(parts[1], parts[2], v, loop)
		if err != nil {
			return "", err
		}
		name, ok, copied := t.freshName(lowerFirst(parts[2]), "concrete"), t.freshName("ok", "is"+parts[2]), t.quote(loop)
		for _, called := range slices.Backward(all(loop, every[*ast.CallExpr])) {
			if selector, isMethod := called.Fun.(*ast.SelectorExpr); isMethod && t.variable(selector.X) == v {
				copied = copied[:selector.X.Pos()-loop.Pos()] + name + copied[selector.X.End()-loop.Pos():]
			}
		}
		line := t.newline(loop)
		t.before(loop, fmt.Sprintf("if %s, %s := %s.(%s); %[2]s {", name, ok, v.Name(), concrete), copied, "} else {")
		t.change(loop.End(), loop.End(), line+"}")
		return fmt.Sprintf("give the loop a copy for when `%s` holds a `%s`, with direct calls", v.Name(), concrete), nil
	})
}

// widestLoop returns the outermost loop around a node that is short, and through which a variable keeps its value.
func (t *task) widestLoop(n ast.Node, v *types.Var) (widest ast.Stmt) {
	const mostLines = 40
	for _, loop := range t.loopsAround(n) {
		if holds(loop, v.Pos()) || t.effectsOf(loop).assigns(v) || t.lineOf(loop.End())-t.lineOf(loop.Pos()) > mostLines {
			break
		}
		widest = loop
	}
	return widest
}

// spellHeld names at a node the type, or else the pointer to it, that an interface may hold.
func (t *task) spellHeld(path, name string, v *types.Var, at ast.Node) (string, error) {
	means := func(word string, object types.Object) bool {
		_, found := t.pkg.Types.Scope().Innermost(at.Pos()).LookupParent(word, at.Pos())
		return found == object
	}
	var found types.Object
	spelt := name
	if own := t.pkg.Types.Scope().Lookup(name); path == t.pkg.PkgPath || path == "main" && t.pkg.Name == "main" {
		if means(name, own) {
			found = own
		}
	}
	for _, spec := range t.file.Imports {
		if imported := t.PkgNameOf(spec); imported.Imported().Path() == path && ast.IsExported(name) && means(imported.Name(), imported) {
			found, spelt = imported.Imported().Scope().Lookup(name), imported.Name()+"."+name
		}
	}
	if _, isType := found.(*types.TypeName); isType && !types.IsInterface(found.Type()) {
		if types.AssignableTo(found.Type(), v.Type()) {
			return spelt, nil
		} else if types.AssignableTo(types.NewPointer(found.Type()), v.Type()) {
			return "*" + spelt, nil
		}
	}
	return "", fmt.Errorf("`%s` cannot be named here as a type that `%s` holds", name, v.Name())
}
