package goedit

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// outlineCold moves the block with which a function fails into another, so that the rest is cheaper to inline.
func outlineCold(t *task) (string, error) {
	signature := t.Defs[t.function.Name].(*types.Func).Signature()
	if signature.TypeParams() != nil || signature.RecvTypeParams() != nil || has(t.function, every[*ast.DeferStmt]) {
		return "", errors.New("the function is generic, or defers a call")
	}
	var blocks []*ast.BlockStmt
	for _, statement := range t.function.Body.List {
		if test, ok := statement.(*ast.IfStmt); ok && test.Else == nil && len(test.Body.List) > 0 && has(test.Body, func(call *ast.CallExpr) bool {
			callee, ok := t.callee(call).(*types.Func)
			return ok && (callee.Pkg() != t.pkg.Types || len(all(test.Body, every[*ast.CallExpr])) > 1)
		}) {
			blocks = append(blocks, test.Body)
		}
	}
	return firstThat(t, blocks, "the function has no `if` that makes a call and returns", func(block *ast.BlockStmt) (string, error) {
		last := block.List[len(block.List)-1]
		_, returns := last.(*ast.ReturnStmt)
		if final, ok := last.(*ast.ExprStmt); ok {
			_, returns = t.calls(final.X, "panic")
		}
		if !returns || has(block, every[*ast.BranchStmt]) || has(block, every[*ast.FuncLit]) ||
			has(block, func(r *ast.ReturnStmt) bool { return len(r.Results) == 0 && signature.Results().Len() > 0 }) ||
			has(block, func(id *ast.Ident) bool { return id.Name == "recover" || strings.HasPrefix(id.Name, "Caller") }) {
			return "", errors.New("the block does not plainly end its function")
		}
		return t.outline(block, signature)
	})
}

// spellOutside writes a type as the file can outside its functions.
func (t *task) spellOutside(typ types.Type) (string, error) {
	var failure error
	text := types.TypeString(typ, func(pkg *types.Package) string {
		for _, spec := range t.file.Imports {
			if name := t.PkgNameOf(spec); name.Imported() == pkg && name.Name() != "_" {
				return strings.TrimPrefix(name.Name(), ".")
			}
		}
		if pkg != t.pkg.Types {
			failure = fmt.Errorf("the file does not import %s", pkg.Path())
		}
		return ""
	})
	if !t.canName(typ) {
		failure = fmt.Errorf("the type `%s` cannot be named outside the function", text)
	}
	return text, failure
}

// canName reports whether no part of a type is local to the function, or private to another package.
func (t *task) canName(typ types.Type) bool {
	var names []types.Object
	var parts []types.Type
	switch typ := typ.(type) {
	case interface { // a defined type or an alias
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if holds(t.function, typ.Obj().Pos()) {
			return false
		}
		names, parts = append(names, typ.Obj()), slices.Collect(typ.TypeArgs().Types())
	case *types.Map:
		parts = append(parts, typ.Key(), typ.Elem())
	case interface{ Elem() types.Type }:
		parts = append(parts, typ.Elem())
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(typ.Params().Variables()), typ.Results().Variables()) {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for field := range typ.Fields() {
			names, parts = append(names, field), append(parts, field.Type())
		}
	case *types.Interface:
		parts = slices.Collect(typ.EmbeddedTypes())
		for method := range typ.ExplicitMethods() {
			names, parts = append(names, method), append(parts, method.Type())
		}
	}
	return !slices.ContainsFunc(names, func(name types.Object) bool {
		return name.Pkg() != nil && name.Pkg() != t.pkg.Types && !name.Exported()
	}) &&
		!slices.ContainsFunc(parts, func(part types.Type) bool { return !t.canName(part) })
}

func (t *task) outline(block *ast.BlockStmt, signature *types.Signature) (string, error) {
	var failure error
	spell := func(typ types.Type) string {
		text, err := t.spellOutside(typ)
		failure = cmp.Or(failure, err)
		return text
	}
	var arguments, parameters, results []string
	for _, use := range all(block, every[*ast.Ident]) {
		object := t.Uses[use]
		v, isVariable := object.(*types.Var)
		if object == nil || !holds(t.function, object.Pos()) || holds(block, object.Pos()) || object == t.Defs[t.function.Name] || isVariable && v.IsField() || slices.Contains(arguments, use.Name) {
			continue
		}
		// The block is the last to run, so a copy of a variable that nothing else reaches is as good.
		if !isVariable || !t.isSealed(v) || t.Scopes[block].Lookup(use.Name) != nil {
			return "", fmt.Errorf("the block needs the function's own `%s`", use.Name)
		}
		arguments, parameters = append(arguments, use.Name), append(parameters, use.Name+" "+spell(v.Type()))
	}
	for result := range signature.Results().Variables() {
		results = append(results, spell(result.Type()))
	}
	own := t.function.Name.Name
	name := t.freshName(lowerFirst(own) + "Cold")
	for t.pkg.Types.Scope().Lookup(name) != nil {
		name += "Path"
	}
	call, line := name+"("+strings.Join(arguments, ", ")+")", t.newline(block.List[0])
	if len(results) > 0 {
		call = "return " + call
	} else {
		call += line + "return"
	}
	result := strings.Join(results, ", ")
	if len(results) > 1 {
		result = "(" + result + ")"
	}
	body := t.quote(block)
	if !strings.Contains(body, "`") {
		body = strings.ReplaceAll(body, t.newline(block), "\n")
	}
	t.replace(block, "{"+line+call+t.newline(block)+"}")
	t.change(t.function.End(), t.function.End(), fmt.Sprintf("\n\n// %s is apart so that %s stays small enough to inline.\n//\n//go:noinline\nfunc %[1]s(%[3]s) %s",
		name, own, strings.Join(parameters, ", "), strings.TrimPrefix(result+" "+body, " ")))
	return "move the failing path of `" + own + "` into a function of its own", failure
}
