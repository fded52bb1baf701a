// Package goedit plans edits to Go on go/types. A file that gofmt leaves as it is stays so.
package goedit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
)

// An Editor loads packages with the go command on PATH. It is safe for concurrent use.
type Editor struct {
	Context context.Context
	loaded  rewrite.Memo[[2]string, *source]
}

// A source is a file with its package.
type source struct {
	*types.Info
	pkg  *packages.Package
	file *ast.File
	// parents holds the node around each node of the package.
	parents map[ast.Node]ast.Node
}

// A task is the planning of one edit.
type task struct {
	*source
	path, text string
	// argument is the action's.
	argument string
	// around holds the nodes at the request's place, the innermost first.
	around   []ast.Node
	line     int
	function *ast.FuncDecl
	edits    []udiff.Edit
	fresh    []string
}

var edits = map[result.Verb]func(*task) (string, error){
	result.RangeIndex: indexRange, result.Preallocate: preallocate, result.Reserve: preallocate, result.Reslice: reslice,
	result.StringBuilder: buildString, result.OutlineCold: outlineCold, result.AssertType: assertType,
}

// Plan implements rewrite.Editor.
func (e *Editor) Plan(draft *rewrite.Draft, r rewrite.Request) (rewrite.Plan, error) {
	change, at := edits[r.Verb], cmp.Or(r.At, r.Loop)
	if change == nil {
		return rewrite.Plan{}, fmt.Errorf("there is no edit %q for Go", r.Verb)
	}
	offset, err := draft.Offset(at)
	if err != nil {
		return rewrite.Plan{}, err
	}
	t := &task{path: at.File, argument: r.Argument}
	t.text, _ = draft.Text(at.File)
	if t.source, err = e.loaded.Get([2]string{at.File, draft.Fingerprint()}, func() (*source, error) { return e.load(at.File, draft.Overlay()) }); err != nil {
		return rewrite.Plan{}, err
	}
	pos := t.file.FileStart + token.Pos(offset)
	t.around, _ = astutil.PathEnclosingInterval(t.file, pos, pos)
	if t.function, _ = t.around[max(len(t.around)-2, 0)].(*ast.FuncDecl); t.function == nil || t.function.Body == nil {
		return rewrite.Plan{}, fmt.Errorf("line %d is in no function", at.Line)
	}
	t.line = t.lineOf(pos)
	plan := rewrite.Plan{}
	if plan.Message, err = change(t); err != nil {
		return rewrite.Plan{}, err
	}
	slices.SortStableFunc(t.edits, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	changed, err := udiff.Apply(t.text, t.edits)
	if err != nil {
		return rewrite.Plan{}, err
	}
	if clean, _ := format.Source([]byte(t.text)); string(clean) == t.text {
		formatted, err := format.Source([]byte(changed))
		if err != nil {
			return rewrite.Plan{}, err
		}
		if string(formatted) != changed {
			t.edits = udiff.Lines(t.text, string(formatted))
		}
	}
	for _, edit := range t.edits {
		plan.Edits = append(plan.Edits, rewrite.Edit{Span: rewrite.Span{File: t.path, Start: edit.Start, End: edit.End}, Text: edit.New})
	}
	return plan, nil
}

func (e *Editor) load(path string, changed map[string]string) (*source, error) {
	config := &packages.Config{
		Context: e.Context, Dir: filepath.Dir(path), Tests: strings.HasSuffix(path, "_test.go"), Overlay: map[string][]byte{},
		Mode: packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo | packages.NeedImports | packages.NeedCompiledGoFiles,
	}
	for name, text := range changed {
		config.Overlay[name] = []byte(text)
	}
	failure := errors.New("it is in no package, or uses cgo")
	// A file that is run by its name may share its folder with other programs.
	for _, pattern := range []string{"file=" + path, path} {
		loaded, err := packages.Load(config, pattern)
		failure = cmp.Or(err, failure)
		for _, pkg := range loaded {
			if at := slices.Index(pkg.CompiledGoFiles, path); len(pkg.Errors) > 0 {
				failure = pkg.Errors[0]
			} else if at >= 0 && len(pkg.Syntax) == len(pkg.CompiledGoFiles) {
				return newSource(pkg, pkg.Syntax[at]), nil
			}
		}
	}
	return nil, fmt.Errorf("the types of %s are not known: %w", filepath.Base(path), failure)
}

func newSource(pkg *packages.Package, file *ast.File) *source {
	s := &source{pkg.TypesInfo, pkg, file, map[ast.Node]ast.Node{}}
	for _, f := range pkg.Syntax {
		ast.PreorderStack(f, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 {
				s.parents[n] = stack[len(stack)-1]
			}
			return true
		})
	}
	return s
}

func (t *task) offset(pos token.Pos) int { return int(pos - t.file.FileStart) }

func (t *task) lineOf(pos token.Pos) int { return t.pkg.Fset.PositionFor(pos, false).Line }

func (t *task) quote(n ast.Node) string { return t.text[t.offset(n.Pos()):t.offset(n.End())] }

func (t *task) change(start, end token.Pos, text string) {
	t.edits = append(t.edits, udiff.Edit{Start: t.offset(start), End: t.offset(end), New: text})
}

func (t *task) replace(n ast.Node, text string) { t.change(n.Pos(), n.End(), text) }

// newline returns a line break, and the indentation of a node's line.
func (t *task) newline(n ast.Node) string {
	line := t.text[strings.LastIndexByte(t.text[:t.offset(n.Pos())], '\n')+1:]
	return "\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// before puts lines before a statement.
func (t *task) before(statement ast.Node, lines ...string) {
	t.change(statement.Pos(), statement.Pos(), strings.Join(append(lines, ""), t.newline(statement)))
}

// freshName returns the first of some names that the function does not use, or a variant of the last.
func (t *task) freshName(wishes ...string) string {
	isTaken := func(name string) bool {
		return token.IsKeyword(name) || slices.Contains(t.fresh, name) || has(t.function, func(id *ast.Ident) bool {
			selector, ok := t.parents[id].(*ast.SelectorExpr)
			return id.Name == name && (!ok || selector.Sel != id)
		})
	}
	for n := 2; ; n++ {
		if at := slices.IndexFunc(wishes, func(name string) bool { return !isTaken(name) }); at >= 0 {
			t.fresh = append(t.fresh, wishes[at])
			return wishes[at]
		}
		wishes = []string{fmt.Sprint(strings.TrimRight(wishes[len(wishes)-1], "0123456789"), n)}
	}
}

// isBuiltIn reports whether a name has its universal meaning at a node.
func (t *task) isBuiltIn(name string, at ast.Node) bool {
	_, object := t.pkg.Types.Scope().Innermost(at.Pos()).LookupParent(name, at.Pos())
	return object == types.Universe.Lookup(name)
}

// meansTheSame reports whether each name in an expression has, at another node, the meaning that it has in place.
func (t *task) meansTheSame(n ast.Expr, at ast.Node) bool {
	return !has(n, func(id *ast.Ident) bool {
		if selector, ok := t.parents[id].(*ast.SelectorExpr); ok && selector.Sel == id || t.Uses[id] == nil {
			return false
		}
		_, object := t.pkg.Types.Scope().Innermost(at.Pos()).LookupParent(id.Name, at.Pos())
		return object != t.Uses[id]
	})
}

func lowerFirst(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToLower(first)) + name[size:]
}

// all returns the nodes of a type at or below one, of which a test holds.
func all[T ast.Node](root ast.Node, test func(T) bool) (found []T) {
	for n := range ast.Preorder(root) {
		if typed, ok := n.(T); ok && test(typed) {
			found = append(found, typed)
		}
	}
	return found
}

func has[T ast.Node](root ast.Node, test func(T) bool) bool { return len(all(root, test)) > 0 }

func every[T ast.Node](T) bool { return true }

func holds(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// loopsAround returns the loops around a node within its function, the innermost first.
func (s *source) loopsAround(n ast.Node) (loops []ast.Stmt) {
	for ; n != nil; n = s.parents[n] {
		switch loop := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			loops = append(loops, loop.(ast.Stmt))
		case *ast.FuncLit:
			return loops
		}
	}
	return loops
}

// nearby returns the nodes of a type on the request's line, and then those in the loop around it.
func nearby[T ast.Node](t *task, test func(T) bool) []T {
	found := all(t.function, func(n T) bool { return t.lineOf(n.Pos()) <= t.line && t.line <= t.lineOf(n.End()) && test(n) })
	if loops := t.loopsAround(t.around[0]); len(found) == 0 && len(loops) > 0 {
		return all(loops[0], test)
	}
	return found
}

// firstThat tries an edit on each candidate until one goes ahead, or else gives the first one's reason.
func firstThat[T any](t *task, candidates []T, none string, change func(T) (string, error)) (string, error) {
	var first error
	for _, candidate := range candidates {
		message, err := change(candidate)
		if err == nil {
			return message, nil
		}
		first, t.edits, t.fresh = cmp.Or(first, err), nil, nil
	}
	return "", cmp.Or(first, errors.New(none))
}

// checkPlace returns an error unless statements and declarations may stand around a loop.
func (t *task) checkPlace(loop ast.Stmt) error {
	if _, isLabeled := t.parents[loop].(*ast.LabeledStmt); isLabeled || has(t.function, func(jump *ast.BranchStmt) bool { return jump.Tok == token.GOTO }) {
		return errors.New("the loop has a label, or its function a goto")
	}
	return nil
}

func bodyOf(loop ast.Stmt) *ast.BlockStmt {
	if counted, ok := loop.(*ast.ForStmt); ok {
		return counted.Body
	}
	return loop.(*ast.RangeStmt).Body
}
