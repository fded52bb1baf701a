package goedit

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// effects are what a piece of code may write, what it calls included. Go's types say what each write can reach.
type effects struct {
	*source
	// targets are the expressions that are assigned to, and elements the slices whose elements are.
	targets, elements []ast.Expr
	// unseen is the first thing whose writes are not known.
	unseen  error
	entered []*ast.FuncDecl
}

// quietPackages have functions that call none of the user's code, and write nothing, when given only
// numbers and strings.
var quietPackages = []string{"math", "math/bits", "strings", "strconv", "unicode", "unicode/utf8", "errors", "fmt"}

func (s *source) effectsOf(code ast.Node) *effects {
	e := &effects{source: s}
	e.visit(code)
	return e
}

func (e *effects) visit(code ast.Node) {
	for n := range ast.Preorder(code) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			e.targets = append(e.targets, n.Lhs...)
		case *ast.IncDecStmt:
			e.targets = append(e.targets, n.X)
		case *ast.RangeStmt:
			e.targets = append(e.targets, slices.DeleteFunc([]ast.Expr{n.Key, n.Value}, func(target ast.Expr) bool { return target == nil })...)
			switch e.TypeOf(n.X).Underlying().(type) {
			case *types.Chan, *types.Signature, *types.Interface:
				e.refuse("the code ranges over a channel or a function")
			}
		case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
			e.refuse("the code works with other goroutines")
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				e.refuse("the code works with other goroutines")
			}
		case *ast.CallExpr:
			e.call(n)
		}
	}
}

func (e *effects) refuse(reason string) { e.unseen = cmp.Or(e.unseen, errors.New(reason)) }

// callee returns what a call names, or nil.
func (s *source) callee(call *ast.CallExpr) types.Object {
	switch named := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		return s.Uses[named]
	case *ast.SelectorExpr:
		return s.Uses[named.Sel]
	}
	return nil
}

func (s *source) calls(n ast.Expr, builtin string) (*ast.CallExpr, bool) {
	call, ok := ast.Unparen(n).(*ast.CallExpr)
	return call, ok && s.callee(call) == types.Universe.Lookup(builtin)
}

func (e *effects) call(call *ast.CallExpr) {
	if converted := e.Types[call.Fun]; converted.IsType() {
		if types.Identical(converted.Type.Underlying(), types.Typ[types.UnsafePointer]) {
			e.refuse("the code uses unsafe")
		}
		return
	}
	switch callee := e.callee(call).(type) {
	case *types.Builtin:
		if name := callee.Name(); name == "append" || name == "copy" || name == "clear" {
			e.elements = append(e.elements, call.Args[0])
		} else if callee.Pkg() != nil {
			e.refuse("the code uses unsafe")
		}
		return
	case *types.Func:
		if definition := e.definition(callee.Origin()); definition != nil {
			if !slices.Contains(e.entered, definition) {
				e.entered = append(e.entered, definition)
				e.visit(definition.Body)
			}
			return
		}
		if callee.Pkg() != nil && callee.Signature().Recv() == nil && slices.Contains(quietPackages, callee.Pkg().Path()) && !slices.ContainsFunc(call.Args, func(argument ast.Expr) bool {
			_, isBasic := types.Unalias(e.TypeOf(argument)).(*types.Basic)
			return !isBasic
		}) {
			return
		}
	}
	e.refuse(fmt.Sprintf("what `%s` does is not in sight", types.ExprString(call.Fun)))
}

func (s *source) definition(function *types.Func) *ast.FuncDecl {
	for _, file := range s.pkg.Syntax {
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Body != nil && s.Defs[f.Name] == function {
				return f
			}
		}
	}
	return nil
}

// contains reports whether a value of one type has, or is, one of another.
func contains(outer, inner types.Type) bool {
	if _, isParameter := outer.(*types.TypeParam); isParameter || types.Identical(outer.Underlying(), inner.Underlying()) {
		return true
	}
	switch whole := outer.Underlying().(type) {
	case *types.Array:
		return contains(whole.Elem(), inner)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(whole.Fields()), func(field *types.Var) bool { return contains(field.Type(), inner) })
	}
	return false
}

// variable returns the one that an expression is, or nil.
func (s *source) variable(n ast.Expr) *types.Var {
	id, _ := ast.Unparen(n).(*ast.Ident)
	v, _ := s.ObjectOf(id).(*types.Var)
	return v
}

func (s *source) uses(root ast.Node, v *types.Var) []*ast.Ident {
	return all(root, func(id *ast.Ident) bool { return s.Uses[id] == v })
}

// whole returns the array or the struct of which an expression is directly a part, or nil.
func (s *source) whole(part ast.Expr) ast.Expr {
	switch part := ast.Unparen(part).(type) {
	case *ast.SelectorExpr:
		if selection := s.Selections[part]; selection != nil && selection.Kind() == types.FieldVal && !selection.Indirect() {
			return part.X
		}
	case *ast.IndexExpr:
		if _, isArray := s.TypeOf(part.X).Underlying().(*types.Array); isArray {
			return part.X
		}
	}
	return nil
}

// outermost returns the object of which an expression is a part, short of any pointer.
func (s *source) outermost(part ast.Expr) ast.Expr {
	for s.whole(part) != nil {
		part = s.whole(part)
	}
	return part
}

// addressed returns the expressions whose address some code takes, in any way.
func (s *source) addressed(root ast.Node) (found []ast.Expr) {
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				found = append(found, n.X)
			}
		case *ast.SliceExpr:
			if _, isArray := s.TypeOf(n.X).Underlying().(*types.Array); isArray {
				found = append(found, n.X)
			}
		case *ast.SelectorExpr:
			if selection := s.Selections[n]; selection != nil && selection.Kind() == types.MethodVal {
				_, wantsPointer := selection.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer)
				if _, isPointer := s.TypeOf(n.X).Underlying().(*types.Pointer); wantsPointer && !isPointer {
					found = append(found, n.X)
				}
			}
		}
	}
	return found
}

// isSealed reports whether a variable is a local that only its own name reaches, in its own function.
func (s *source) isSealed(v *types.Var) bool {
	if v == nil || v.IsField() || v.Parent() == nil || v.Parent() == v.Pkg().Scope() {
		return false
	}
	for _, file := range s.pkg.Syntax {
		for _, declaration := range file.Decls {
			if holds(declaration, v.Pos()) {
				return !slices.ContainsFunc(s.addressed(declaration), func(n ast.Expr) bool { return s.variable(s.outermost(n)) == v }) &&
					!has(declaration, func(closure *ast.FuncLit) bool { return !holds(closure, v.Pos()) && len(s.uses(closure, v)) > 0 })
			}
		}
	}
	return false
}

// assigns reports whether the code names a variable, or a part of it, as a target.
func (e *effects) assigns(v *types.Var) bool {
	return slices.ContainsFunc(e.targets, func(target ast.Expr) bool { return e.variable(e.outermost(target)) == v })
}

// keeps reports whether an expression is a constant, a variable, a field the length of one or a sum of
// such, which the code cannot change.
func (e *effects) keeps(n ast.Expr) bool {
	if call, ok := e.calls(n, "len"); ok {
		_, isSlice := e.TypeOf(call.Args[0]).Underlying().(*types.Slice)
		return e.Types[n].Value != nil || (isSlice || types.Identical(e.TypeOf(call.Args[0]).Underlying(), types.Typ[types.String])) && e.keeps(call.Args[0])
	}
	var object *types.Var
	switch n := ast.Unparen(n).(type) {
	case *ast.Ident:
		if object = e.variable(n); e.isSealed(object) {
			return !e.assigns(object)
		}
	case *ast.BinaryExpr:
		return (n.Op == token.ADD || n.Op == token.SUB || n.Op == token.MUL) && e.keeps(n.X) && e.keeps(n.Y)
	case *ast.SelectorExpr:
		if selection := e.Selections[n]; selection != nil && selection.Kind() == types.FieldVal && len(selection.Index()) == 1 && e.keeps(n.X) {
			object = selection.Obj().(*types.Var)
		}
	}
	if object == nil || e.unseen != nil {
		return e.Types[n].Value != nil
	}
	held := object.Type()
	return !slices.ContainsFunc(e.elements, func(slice ast.Expr) bool {
		elements, ok := e.TypeOf(slice).Underlying().(*types.Slice)
		return !ok || contains(elements.Elem(), held) && !types.Identical(elements.Elem(), held)
	}) && !slices.ContainsFunc(e.targets, func(target ast.Expr) bool {
		written := e.TypeOf(target)
		if written == nil || !contains(written, held) || e.isSealed(e.variable(e.outermost(target))) {
			return false
		}
		switch target := ast.Unparen(target).(type) {
		case *ast.Ident:
			return e.variable(target) == object || !types.Identical(written, held)
		case *ast.SelectorExpr: // two struct types may be converted into each other
			return target.Sel.Name == object.Name() || !types.Identical(written, held)
		case *ast.IndexExpr: // an element is no variable and no field
			return !types.Identical(written, held)
		}
		return true
	})
}

// leaves reports whether a loop's body has a statement that may cut an iteration short.
func leaves(body *ast.BlockStmt) bool {
	return has(body, every[*ast.ReturnStmt]) || has(body, every[*ast.BranchStmt]) || panics(body)
}

func panics(body *ast.BlockStmt) bool {
	return has(body, func(call *ast.CallExpr) bool {
		id, _ := call.Fun.(*ast.Ident)
		return id != nil && id.Name == "panic"
	})
}

// isUnconditional reports whether a node is evaluated whenever a block around it runs to its end.
func (s *source) isUnconditional(n ast.Node, body *ast.BlockStmt) bool {
	for ; n != body; n = s.parents[n] {
		switch parent := s.parents[n].(type) {
		case *ast.BinaryExpr:
			if (parent.Op == token.LAND || parent.Op == token.LOR) && parent.Y == n {
				return false
			}
		case *ast.IfStmt:
			if parent.Cond != n && parent.Init != n {
				return false
			}
		case *ast.CallExpr: // the length of an array is a constant, whose operand is not evaluated
			if s.Types[parent].Value != nil {
				return false
			}
		case *ast.ForStmt, *ast.RangeStmt, *ast.CaseClause, *ast.CommClause, *ast.FuncLit, nil:
			return false
		}
	}
	return true
}
