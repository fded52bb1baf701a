package cedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// A family is a function in one unit, with those that override it or that it overrides. Their
// signatures must change together.
type family struct {
	*unit
	// members are their first declarations.
	members []*node
}

// familiesOf returns a function's family in each unit that may name it.
func (t *task) familiesOf(function *node) ([]family, error) {
	if lambdaOf(function) != nil {
		return []family{{t.unit, []*node{function}}}, nil
	}
	word, _, _ := strings.Cut(function.Name, "<")
	if strings.HasPrefix(word, "operator") && identifier().FindString(word) != word {
		word = "operator"
	}
	units, err := t.unitsNaming(word)
	if err != nil {
		return nil, err
	}
	var classes []string
	if t.isVirtual(function) {
		classes = relatives(units, classOf(function).Name)
	}
	var families []family
	for _, u := range units {
		f := family{unit: u}
		for n := range u.Root.All() {
			if n.Name != function.Name {
				continue
			}
			isOverloadTemplate := n.Is("FunctionTemplateDecl") && n.IsOwn() && !isInstantiation(function)
			if isOverloadTemplate && (classOf(function) == nil || n.Parent == classOf(function)) {
				return nil, fmt.Errorf("a template named `%s` might come to be the better match", function.Name)
			}
			if !n.Is(clangast.FunctionKinds...) || n.Ref != nil || n.Has(clangast.Pattern) || n.At.File == nil {
				continue
			}
			isRelative := classOf(n) != nil && slices.Contains(classes, classOf(n).Name) && isSameSignature(n, function)
			if isRelative && !n.IsOwn() {
				return nil, fmt.Errorf("a library has fixed the type of `%s`", function.Name)
			}
			if isRelative || t.isSameFunction(n, function.First()) {
				f.members = append(f.members, n)
			}
		}
		families = append(families, f)
	}
	return families, nil
}

// isSameFunction compares first declarations, which may be of different units.
func (t *task) isSameFunction(a, b *node) bool {
	isInternal := b.Is("FunctionDecl") && b.Op == "static" || strings.Contains(b.Symbol, "_GLOBAL__N") || b.Function() != nil && !b.Is("FunctionDecl")
	isSamePlace := a.At.Offset == b.At.Offset && t.editor.spell(a.At.File.Path) == t.editor.spell(b.At.File.Path)
	return a == b || a.Symbol != "" && a.Symbol == b.Symbol && (isSamePlace || !isInternal && a.Op != "static" || !isInternal && !a.Is("FunctionDecl"))
}

func isSameSignature(a, b *node) bool {
	return isConstMethod(a) == isConstMethod(b) && slices.EqualFunc(a.Parameters(), b.Parameters(), func(p, q *node) bool {
		// A difference of spelling must not hide an overrider, so only the outline of a type counts.
		return p.Type.Class == q.Type.Class && (p.Type.Class == clangast.Pointer || p.Type.Class == clangast.Reference || p.Type.Name() == q.Type.Name())
	})
}

// relatives returns the names of the classes that are linked to one by inheritance.
func relatives(units []*unit, name string) []string {
	var links [][2]string
	for _, u := range units {
		for n := range u.Root.All() {
			for _, base := range n.Bases {
				if n.Has(clangast.Polymorphic) && n.IsOwn() {
					links = append(links, [2]string{n.Name, base.Name()}, [2]string{base.Name(), n.Name})
				}
			}
		}
	}
	found := []string{name}
	for i := 0; i < len(found); i++ {
		for _, link := range links {
			if link[0] == found[i] && !slices.Contains(found, link[1]) {
				found = append(found, link[1])
			}
		}
	}
	return found
}

// declarations returns all that are written for the family: for an instantiation, its template's.
func (f family) declarations() (all []*node) {
	for _, member := range f.members {
		written := f.Declarations(member)
		if isInstantiation(member) {
			for n := range f.Root.All() {
				if n.Is(clangast.FunctionKinds...) && n.Has(clangast.Pattern) && slices.ContainsFunc(f.Declarations(member), func(own *node) bool { return own.At == n.At }) {
					written = f.Declarations(n)
				}
			}
		}
		all = append(all, written...)
	}
	return all
}

func (f family) definitions() (all []*node) {
	for _, member := range f.members {
		if definition := f.Definition(member); definition != nil {
			all = append(all, definition)
		}
	}
	return all
}

// calls returns those of the family, or an error if a member is named in another way.
func (f family) calls() (calls []*node, _ error) {
	for _, member := range f.members {
		for _, use := range f.named[member] {
			switch {
			case use.Function() != nil && use.Function().Has(clangast.Pattern):
			case callAround(use) == nil:
				return nil, fmt.Errorf("`%s` may be called through a pointer", member.Name)
			default:
				calls = append(calls, callAround(use))
			}
		}
		for n := range f.Root.All() {
			if !member.Is("CXXConstructorDecl") {
				break
			}
			if n.Is("CXXConstructExpr", "CXXTemporaryObjectExpr") && n.Aux.Written == member.Type.Written && n.Type.Name() == classOf(member).Name {
				calls = append(calls, n)
			}
		}
	}
	return calls, nil
}

func argumentsOf(call *node) []*node {
	if call.Is(callKinds...) {
		return callOf(call).arguments
	}
	return call.Inner
}

// checkSeen returns an error if a function's name stands where the syntax tree has no node for it, as
// in code for another configuration. In C, a call there would no longer compile.
func (t *task) checkSeen(families []family, name string) error {
	if t.command.CXX {
		return nil
	}
	seen := map[rewrite.Span]bool{}
	for _, f := range families {
		for n := range f.Root.All() {
			if token := max(n.At.Offset, n.End.Offset); n.Name == name && n.End.File != nil && n.End.File.Own {
				if n.At.File != nil {
					token = n.At.Offset
				}
				seen[rewrite.Span{File: t.editor.spell(n.End.File.Path), Start: int(token)}] = true
			}
		}
	}
	for span := range seen {
		for _, token := range t.open(span.File).tokens {
			if token.Text == name && !seen[rewrite.Span{File: span.File, Start: token.Start}] {
				return errors.New("`" + name + "` is also named in code that this build leaves out, or in a macro")
			}
		}
	}
	return nil
}

// dropRepeats removes the edits that several units, or several instantiations, have each made.
func (t *task) dropRepeats() {
	var kept []rewrite.Edit
	for _, e := range t.plan.Edits {
		if !slices.Contains(kept, e) {
			kept = append(kept, e)
		}
	}
	t.plan.Edits = kept
}
