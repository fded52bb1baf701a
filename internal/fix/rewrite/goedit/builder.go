package goedit

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// buildString has the loops that only add to a string write to a strings.Builder.
func buildString(t *task) (string, error) {
	additions := nearby(t, func(n *ast.AssignStmt) bool { return t.added(n) != nil })
	return firstThat(t, additions, "the line adds to no local string", func(addition *ast.AssignStmt) (string, error) {
		v := t.variable(addition.Lhs[0])
		if !t.isSealed(v) || v.Kind() == types.ResultVar {
			return "", fmt.Errorf("`%s` can be read in another way than by its name", v.Name())
		}
		var loop ast.Stmt
		var inside []*ast.AssignStmt
		for _, around := range t.loopsAround(addition) {
			own := all(bodyOf(around), func(n *ast.AssignStmt) bool {
				_, isInBlock := t.parents[n].(*ast.BlockStmt)
				_, isInCase := t.parents[n].(*ast.CaseClause)
				return (isInBlock || isInCase) && t.added(n) != nil && t.variable(n.Lhs[0]) == v
			})
			if holds(around, v.Pos()) || t.checkPlace(around) != nil || t.isEndless(around) || has(around, func(jump *ast.BranchStmt) bool { return jump.Label != nil }) ||
				slices.ContainsFunc(t.uses(around, v), func(use *ast.Ident) bool {
					return !slices.ContainsFunc(own, func(n *ast.AssignStmt) bool { return holds(n, use.Pos()) })
				}) {
				break
			}
			loop, inside = around, own
		}
		if loop == nil {
			return "", fmt.Errorf("no loop does nothing with `%s` but add to it", v.Name())
		}
		qualifier, err := t.importStrings(loop)
		if err != nil {
			return "", err
		}
		builder := t.freshName("b", "builder")
		for _, n := range inside {
			var writes []string
			for _, part := range t.added(n) {
				writes = append(writes, builder+".WriteString("+t.quote(part)+")")
			}
			t.replace(n, strings.Join(writes, t.newline(n)))
		}
		t.before(loop, "var "+builder+" "+qualifier+".Builder", builder+".WriteString("+v.Name()+")")
		t.change(loop.End(), loop.End(), t.newline(loop)+v.Name()+" = "+builder+".String()")
		return "build `" + v.Name() + "` in a strings.Builder", nil
	})
}

// isEndless reports whether nothing after a loop is reached. A function may end in such a loop without a return.
func (t *task) isEndless(statement ast.Stmt) bool {
	loop, ok := statement.(*ast.ForStmt)
	return ok && loop.Cond == nil && !has(loop, func(jump *ast.BranchStmt) bool {
		for n := t.parents[jump]; n != loop; n = t.parents[n] {
			switch n.(type) {
			case *ast.ForStmt, *ast.RangeStmt, *ast.CaseClause, *ast.CommClause:
				return false
			}
		}
		return jump.Tok == token.BREAK
	})
}

// added returns the parts that a statement adds to the end of a string variable, or nil.
func (t *task) added(n *ast.AssignStmt) []ast.Expr {
	v := t.variable(n.Lhs[0])
	if len(n.Lhs) != 1 || v == nil || v.Type() != types.Typ[types.String] {
		return nil
	}
	var parts []ast.Expr
	rest := n.Rhs[0]
	for sum, ok := rest.(*ast.BinaryExpr); ok; sum, ok = rest.(*ast.BinaryExpr) {
		parts, rest = slices.Insert(parts, 0, sum.Y), sum.X
	}
	if n.Tok == token.ADD_ASSIGN {
		parts = slices.Insert(parts, 0, rest)
	} else if n.Tok != token.ASSIGN || t.variable(rest) != v {
		return nil
	}
	if slices.ContainsFunc(parts, func(part ast.Expr) bool { return len(t.uses(part, v)) > 0 }) {
		return nil
	}
	// Within one expression, a variable may be read after a call that stands to its right.
	if len(parts) > 1 && has(n, func(call *ast.CallExpr) bool {
		e := t.effectsOf(call)
		return e.unseen != nil || len(e.targets)+len(e.elements) > 0
	}) {
		if n.Tok == token.ADD_ASSIGN {
			return n.Rhs
		}
		return nil
	}
	return parts
}

// importStrings returns the name of that package at a node, and imports it if need be.
func (t *task) importStrings(at ast.Node) (string, error) {
	name, isImported := "strings", false
	for _, spec := range t.file.Imports {
		if t.PkgNameOf(spec).Imported().Path() == "strings" {
			name, isImported = t.PkgNameOf(spec).Name(), true
		}
	}
	_, object := t.pkg.Types.Scope().Innermost(at.Pos()).LookupParent(name, at.Pos())
	if _, isPackage := object.(*types.PkgName); isImported && !isPackage || !isImported && object != nil {
		return "", errors.New("the name `strings` means something else there")
	}
	switch first, _ := t.file.Decls[0].(*ast.GenDecl); {
	case isImported:
	case first == nil || first.Tok != token.IMPORT || len(first.Specs) == 0:
		t.change(t.file.Name.End(), t.file.Name.End(), "\n\nimport \"strings\"")
	case first.Lparen.IsValid():
		if t.lineOf(first.Specs[0].Pos()) == t.lineOf(first.Lparen) {
			t.change(first.Lparen+1, first.Lparen+1, `"strings"; `)
		} else {
			t.change(first.Lparen+1, first.Lparen+1, "\n\t\"strings\"")
		}
	default:
		t.replace(first.Specs[0], "(\n\t"+t.quote(first.Specs[0])+"\n\t\"strings\"\n)")
	}
	return name, nil
}
