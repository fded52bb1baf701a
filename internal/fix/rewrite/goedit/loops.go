package goedit

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
)

// indexRange has a range loop point to each element, in place of copying it.
func indexRange(t *task) (string, error) {
	return firstThat(t, t.loopsAround(t.around[0]), "the line is in no loop", func(statement ast.Stmt) (string, error) {
		loop, ok := statement.(*ast.RangeStmt)
		if !ok || loop.Tok != token.DEFINE || loop.Value == nil || t.variable(loop.Value) == nil {
			return "", errors.New("the loop declares no copy of its elements")
		}
		v, inside := t.variable(loop.Value), t.effectsOf(loop.Body)
		_, isSlice := t.TypeOf(loop.X).Underlying().(*types.Slice)
		_, isArray := t.TypeOf(loop.X).Underlying().(*types.Array)
		_, isStruct := v.Type().Underlying().(*types.Struct)
		_, isRow := v.Type().Underlying().(*types.Array)
		switch {
		case !isSlice && !isArray || !isStruct && !isRow:
			return "", errors.New("the loop is not over a slice or an array of structs or arrays")
		case inside.unseen != nil:
			return "", inside.unseen
		case !t.isSealed(v) || inside.assigns(v):
			return "", fmt.Errorf("`%s` is changed, captured or addressed", v.Name())
		case !inside.keeps(loop.X) || has(loop.X, func(id *ast.Ident) bool { return id.Name == v.Name() || id.Name == t.quote(loop.Key) }):
			return "", fmt.Errorf("the loop may change or hide `%s`", t.quote(loop.X))
		case inside.reaches(v.Type()):
			return "", errors.New("the loop may change an element while its copy is in use")
		case t.Scopes[loop.Body].Lookup(v.Name()) != nil:
			return "", fmt.Errorf("the body declares `%s` again", v.Name())
		}
		index := t.quote(loop.Key)
		if index == "_" {
			index = t.freshName("i", "j", "k", "index")
		}
		t.change(loop.Key.Pos(), loop.Value.End(), index)
		t.before(loop.Body.List[0], v.Name()+" := &"+t.quote(loop.X)+"["+index+"]")
		for _, use := range t.uses(loop.Body, v) {
			selector, isSelected := t.parents[use].(*ast.SelectorExpr)
			if indexed, ok := t.parents[use].(*ast.IndexExpr); (!isSelected || selector.X != use) && (!ok || indexed.X != use) {
				t.replace(use, "*"+v.Name())
			}
		}
		return "let `" + v.Name() + "` point to each element, in place of a copy", nil
	})
}

// reaches reports whether the code is seen to write a value of a type, or a part of one, other than in a local.
func (e *effects) reaches(element types.Type) bool {
	isPart := func(n ast.Expr) bool {
		for ; n != nil; n = e.whole(n) {
			var base types.Type
			switch part := ast.Unparen(n).(type) {
			case *ast.SelectorExpr:
				base = e.TypeOf(part.X)
			case *ast.IndexExpr:
				base = e.TypeOf(part.X)
			default:
				continue
			}
			if base == nil { // a package's variable
				continue
			}
			if pointer, ok := base.Underlying().(*types.Pointer); ok {
				base = pointer.Elem()
			}
			if types.Identical(base.Underlying(), element.Underlying()) || e.whole(n) == nil && contains(base, element) {
				return true
			}
		}
		return false
	}
	// A pointer to a part exists only if something takes it.
	var lent []types.Type
	for _, file := range e.pkg.Syntax {
		for _, n := range e.addressed(file) {
			if isPart(n) {
				lent = append(lent, e.TypeOf(n))
			}
		}
	}
	overlaps := func(written types.Type) bool {
		return contains(written, element) || slices.ContainsFunc(lent, func(part types.Type) bool { return contains(part, written) })
	}
	return slices.ContainsFunc(e.targets, func(target ast.Expr) bool {
		return e.TypeOf(target) != nil && !e.isSealed(e.variable(e.outermost(target))) && (isPart(target) || overlaps(e.TypeOf(target)))
	}) || slices.ContainsFunc(e.elements, func(slice ast.Expr) bool {
		elements, ok := e.TypeOf(slice).Underlying().(*types.Slice)
		return ok && overlaps(elements.Elem())
	})
}

// A count is a loop that counts from zero, by one, up to a bound that stays.
type count struct {
	counter *types.Var
	// bound is that as an int. It is the expression at node, or if isLength is set, its length.
	bound    string
	node     ast.Expr
	isLength bool
}

func (t *task) countOf(statement ast.Stmt, inside *effects) (c count, _ error) {
	errNotCounted := errors.New("the loop does not count from zero up to a bound that it leaves alone")
	isInt := func(n ast.Expr) bool { return types.AssignableTo(t.TypeOf(n), types.Typ[types.Int]) }
	switch loop := statement.(type) {
	case *ast.RangeStmt:
		if loop.Key != nil && loop.Tok == token.DEFINE && t.quote(loop.Key) != "_" {
			c.counter = t.variable(loop.Key)
		}
		switch t.TypeOf(loop.X).Underlying().(type) {
		case *types.Slice, *types.Array:
			c.node, c.isLength = loop.X, true
		case *types.Basic:
			if isInt(loop.X) {
				c.node = loop.X
			}
		}
	case *ast.ForStmt:
		start, _ := loop.Init.(*ast.AssignStmt)
		test, _ := loop.Cond.(*ast.BinaryExpr)
		step, _ := loop.Post.(*ast.IncDecStmt)
		if start == nil || test == nil || step == nil || start.Tok != token.DEFINE || len(start.Lhs) != 1 || t.quote(start.Rhs[0]) != "0" || test.Op != token.LSS || step.Tok != token.INC {
			return c, errNotCounted
		}
		if c.counter = t.variable(start.Lhs[0]); t.variable(test.X) == c.counter && t.variable(step.X) == c.counter && len(t.uses(test.Y, c.counter)) == 0 {
			c.node = test.Y
		}
	}
	if c.node == nil || !inside.keeps(c.node) || c.counter != nil && (!t.isSealed(c.counter) || t.effectsOf(bodyOf(statement)).assigns(c.counter)) || !t.isBuiltIn("len", statement) {
		return c, errNotCounted
	}
	if c.bound = t.quote(c.node); c.isLength {
		c.bound = "len(" + c.bound + ")"
	}
	return c, nil
}

// reslice checks once, before a loop, the bounds of the slices that each iteration indexes by its counter.
func reslice(t *task) (string, error) {
	loops := t.loopsAround(t.around[0])
	if len(loops) == 0 {
		return "", errors.New("the line is in no loop")
	}
	loop, body := loops[0], bodyOf(loops[0])
	inside := t.effectsOf(body)
	c, err := t.countOf(loop, inside)
	switch {
	case err != nil:
		return "", err
	case inside.unseen != nil:
		return "", inside.unseen
	case leaves(body) || slices.ContainsFunc(inside.entered, func(callee *ast.FuncDecl) bool { return panics(callee.Body) }):
		return "", errors.New("the loop may end before it reaches its bound")
	}
	if err := t.checkPlace(loop); err != nil {
		return "", err
	}
	isDeclaredInside := func(n ast.Node) bool {
		return has(n, func(id *ast.Ident) bool { return t.Uses[id] != nil && holds(loop, t.Uses[id].Pos()) })
	}
	indexes := all(body, func(n *ast.IndexExpr) bool {
		if c.counter == nil || t.variable(n.Index) != c.counter {
			return false
		}
		_, isSlice := t.TypeOf(n.X).Underlying().(*types.Slice)
		return isSlice && inside.keeps(n.X) && !isDeclaredInside(n.X) && !(c.isLength && t.quote(n.X) == t.quote(c.node)) && "len("+t.quote(n.X)+")" != c.bound
	})
	var texts, names []string
	for _, n := range indexes {
		if text := t.quote(n.X); t.isUnconditional(n, body) && !slices.Contains(texts, text) {
			last := text[strings.LastIndexByte(text, '.')+1:]
			if texts = append(texts, text); last == text {
				names = append(names, text)
			} else {
				names = append(names, t.freshName(lowerFirst(last), last+"Slice"))
			}
		}
	}
	if len(texts) == 0 {
		return "", errors.New("no slice is indexed by the counter in every iteration, and left alone")
	}
	bound, line := t.freshName("n", "count"), t.newline(loop)+"\t"
	value := c.bound
	if !c.isLength && t.isIntOnlyInPlace(c.node) {
		if !t.isBuiltIn("int", loop) {
			return "", errors.New("the name `int` means something else there")
		}
		value = "int(" + value + ")"
	}
	head := "if " + bound + " := " + value + "; " + bound + " > 0 {"
	for i, text := range texts {
		if names[i] != text {
			head += line + names[i] + " := " + text
		}
	}
	for _, name := range names {
		head += line + "_ = " + name + "[" + bound + "-1]"
	}
	t.change(loop.Pos(), loop.Pos(), head+line)
	if !c.isLength {
		t.replace(c.node, bound)
	}
	for _, n := range indexes {
		if at := slices.Index(texts, t.quote(n.X)); at >= 0 && names[at] != texts[at] {
			t.replace(n.X, names[at])
		}
	}
	t.change(loop.End(), loop.End(), t.newline(loop)+"}")
	return "check the bounds of " + rewrite.List(texts) + " once, before the loop", nil
}

// isIntOnlyInPlace reports whether a bound is a constant, such as 1e6, that may give a variable another type than int.
func (t *task) isIntOnlyInPlace(bound ast.Expr) bool {
	return t.Types[bound].Value != nil && (has(bound, func(literal *ast.BasicLit) bool { return literal.Kind != token.INT }) || has(bound, func(id *ast.Ident) bool {
		constant, ok := t.Uses[id].(*types.Const)
		return ok && types.Default(constant.Type()) != types.Typ[types.Int]
	}))
}

// preallocate makes an empty slice with room for all that the loop after it appends.
func preallocate(t *task) (string, error) {
	appends := nearby(t, func(n *ast.AssignStmt) bool {
		call, ok := t.calls(n.Rhs[0], "append")
		return ok && n.Tok == token.ASSIGN && len(n.Lhs) == 1 && !call.Ellipsis.IsValid() && len(call.Args) > 1 && t.variable(n.Lhs[0]) != nil && t.variable(n.Lhs[0]) == t.variable(call.Args[0])
	})
	return firstThat(t, appends, "the line appends to no local slice", func(appending *ast.AssignStmt) (string, error) {
		v, loops := t.variable(appending.Lhs[0]), t.loopsAround(appending)
		if len(loops) == 0 || !t.isSealed(v) || has(t.function, func(call *ast.CallExpr) bool { _, ok := t.calls(call, "cap"); return ok }) {
			return "", errors.New("the slice is no local that a loop appends to, or its capacity is asked for")
		}
		loop, body := loops[0], bodyOf(loops[0])
		c, err := t.countOf(loop, t.effectsOf(body))
		if err != nil {
			return "", err
		}
		if has(body, every[*ast.ReturnStmt]) || has(body, func(jump *ast.BranchStmt) bool { return jump.Tok != token.CONTINUE || jump.Label != nil }) {
			return "", errors.New("the loop may end long before its bound")
		}
		// Two slices that are taken from it would come to share their elements.
		if slices.ContainsFunc(t.uses(loop, v), func(use *ast.Ident) bool { return !t.isOnlyMeasuredOrAppended(use, v) }) || t.isAppendedTwice(v, loop) {
			return "", fmt.Errorf("another slice may share the elements of `%s`", v.Name())
		}
		typ, value, isAdjacent := t.emptyBefore(v, loop)
		if typ == nil || t.checkPlace(loop) != nil || !t.isBuiltIn("make", loop) {
			return "", fmt.Errorf("`%s` is not declared empty before the loop", v.Name())
		}
		room := c.bound
		if each := len(appending.Rhs[0].(*ast.CallExpr).Args) - 1; each > 1 {
			if _, isSum := c.node.(*ast.BinaryExpr); isSum {
				room = "(" + room + ")"
			}
			room = fmt.Sprint(each, "*", room)
		}
		_, isLength := t.calls(c.node, "len")
		made := "make(" + t.quote(typ) + ", 0, " + room + ")"
		switch line := t.newline(loop); {
		case value == nil && (leaves(body) || !t.isUnconditional(appending, body)):
			return "", fmt.Errorf("`%s` stays nil if nothing is appended", v.Name())
		case value != nil && isAdjacent && (c.isLength || isLength): // any other bound may be negative, and make would panic
			t.replace(value, made)
		case !t.meansTheSame(typ, loop):
			return "", fmt.Errorf("`%s` means something else at the loop", t.quote(typ))
		default:
			t.before(loop, "if "+c.bound+" > 0 {"+line+"\t"+v.Name()+" = "+made+line+"}")
		}
		return "make room in `" + v.Name() + "` before the loop", nil
	})
}

func (t *task) isOnlyMeasuredOrAppended(use *ast.Ident, v *types.Var) bool {
	switch parent := t.parents[use].(type) {
	case *ast.AssignStmt:
		call, ok := t.calls(parent.Rhs[0], "append")
		return ok && len(parent.Lhs) == 1 && parent.Lhs[0] == use && t.variable(call.Args[0]) == v
	case *ast.CallExpr:
		assignment, isAssigned := t.parents[parent].(*ast.AssignStmt)
		_, measures := t.calls(parent, "len")
		return measures || isAssigned && t.variable(assignment.Lhs[0]) == v && parent.Args[0] == use
	case *ast.IndexExpr:
		return !slices.ContainsFunc(t.addressed(t.function), func(n ast.Expr) bool { return t.outermost(n) == parent })
	}
	return false
}

// isAppendedTwice reports whether the function, after a loop, appends to a slice for another variable.
func (t *task) isAppendedTwice(v *types.Var, loop ast.Stmt) bool {
	return has(t.function, func(call *ast.CallExpr) bool {
		_, ok := t.calls(call, "append")
		return ok && call.Pos() > loop.End() && t.variable(call.Args[0]) == v && !t.isOnlyMeasuredOrAppended(ast.Unparen(call.Args[0]).(*ast.Ident), v)
	})
}

// emptyBefore returns the type and any value with which the last statement before a loop to name a
// slice declares it empty.
func (t *task) emptyBefore(v *types.Var, loop ast.Stmt) (typ, value ast.Expr, isAdjacent bool) {
	block, ok := t.parents[loop].(*ast.BlockStmt)
	if !ok {
		return nil, nil, false
	}
	earlier := block.List[:slices.Index(block.List, loop)]
	for i, statement := range slices.Backward(earlier) {
		if len(t.uses(statement, v)) > 0 {
			break
		}
		for _, spec := range all(statement, func(spec *ast.ValueSpec) bool { return holds(spec, v.Pos()) && len(spec.Values) == 0 }) {
			return spec.Type, nil, false
		}
		if declaration, ok := statement.(*ast.AssignStmt); ok && holds(statement, v.Pos()) && len(declaration.Lhs) == 1 {
			value = declaration.Rhs[0]
			if literal, ok := value.(*ast.CompositeLit); ok && len(literal.Elts) == 0 {
				return literal.Type, value, i == len(earlier)-1
			} else if call, ok := t.calls(value, "make"); ok && len(call.Args) == 2 && t.quote(call.Args[1]) == "0" {
				return call.Args[0], value, i == len(earlier)-1
			}
		}
	}
	return nil, nil, false
}
