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
			if classes != nil && n.Is("CXXMethodDecl") && n.Has(clangast.Pattern) && n.IsOwn() && (n.Has(clangast.Virtual) || len(n.Parent.Bases) > 0) &&
				len(n.Parameters()) == len(function.Parameters()) {
				return nil, fmt.Errorf("a template has a method `%s`, which may have to match it for some types only", function.Name)
			}
			if !n.Is(clangast.FunctionKinds...) || n.Ref != nil || n.Has(clangast.Pattern) || n.At.File == nil {
				continue
			}
			if n.IsOwn() && (wouldOutrank(n, function) || classes == nil && hidesInherited(n, function)) {
				return nil, fmt.Errorf("another `%s` might come to match a call as well", function.Name)
			}
			isRelative := classOf(n) != nil && slices.Contains(classes, classOf(n).Name) && isSameSignature(n, function)
			if isRelative && !n.IsOwn() {
				return nil, fmt.Errorf("a library has fixed the type of `%s`", function.Name)
			}
			if isRelative || t.isSameFunction(n, function.First()) {
				f.members = append(f.members, n)
			}
		}
		if slices.ContainsFunc(f.declarations(), func(d *node) bool { return d.Child("ConstAttr") != nil }) {
			return nil, fmt.Errorf("`%s` is declared to read no memory", function.Name)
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

// wouldOutrank reports whether an overload has a reference that ties with a function's copy, but beats a const reference.
func wouldOutrank(overload, function *node) bool {
	if a, b := classOf(overload), classOf(function); (a == nil) != (b == nil) || a != nil && a.Name != b.Name || len(overload.Parameters()) != len(function.Parameters()) {
		return false
	}
	for i, p := range overload.Parameters() {
		if copied := function.Parameters()[i].Type; p.Type.Class == clangast.Reference && copied.Class == clangast.Named && !strings.HasPrefix(p.Type.Plain, "const ") &&
			slices.Contains([]string{copied.Plain, clangast.Unqualified(copied.Written)}, strings.TrimRight(p.Type.Plain, " &")) {
			return true
		}
	}
	return false
}

// hidesInherited reports whether a method has a function's signature, and by that hides one that a using-declaration brings to its class.
func hidesInherited(method, function *node) bool {
	return classOf(method) != nil && classOf(function) != nil && isSameSignature(method, function) &&
		slices.ContainsFunc(classOf(method).Children("UsingDecl"), func(using *node) bool { return strings.HasSuffix(using.Name, "::"+method.Name) })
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
		if f.isConverted(lambdaOf(member)) {
			return nil, errors.New("the lambda may be called through a pointer")
		}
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

// isConverted reports whether a lambda, which may be nil, is made a pointer to a function.
func (u *unit) isConverted(lambda *node) bool {
	return lambda != nil && lambda.Inner[0].Any(func(n *node) bool { return n.Is("CXXConversionDecl") && len(u.named[n]) > 0 })
}

func argumentsOf(call *node) []*node {
	if call.Is(callKinds...) {
		return callOf(call).arguments
	}
	return call.Inner
}

// checkSeen returns an error if a function's name stands where the syntax tree has no use of it, and a
// new signature would matter. In C that is anywhere, as in code for another configuration.
func (t *task) checkSeen(families []family, name string) error {
	seen, files := map[rewrite.Span]bool{}, map[*clangast.File]bool{}
	for _, f := range families {
		for n := range f.Root.All() {
			if n.End.File == nil || !n.End.File.Own {
				continue
			}
			if files[n.End.File] = true; n.Name == name {
				token := n.End.Offset
				if n.At.File != nil {
					token = n.At.Offset
				}
				seen[rewrite.Span{File: t.editor.spell(n.End.File.Path), Start: int(token)}] = true
			}
		}
	}
	for file := range files {
		s := t.open(t.editor.spell(file.Path))
		for i, token := range s.tokens {
			switch {
			case token.Text != name:
			case t.command.CXX && s.repeatsSignature(i):
				return errors.New("`" + name + "` is also named in a `decltype`, a specialization or an explicit instantiation")
			case !t.command.CXX && !seen[rewrite.Span{File: s.path, Start: token.Start}]:
				return errors.New("`" + name + "` is also named in code that this build leaves out, or in a macro")
			}
		}
	}
	return nil
}

// repeatsSignature reports whether a function's name is in a decltype, or in a declaration that picks
// one of a template's instantiations by its type.
func (s *source) repeatsSignature(name int) bool {
	for open := s.token(name).Parent; s.is(open, "(", "["); open = s.token(open).Parent {
		if s.is(open-1, "decltype") {
			return true
		}
	}
	first := s.head(name)
	if s.is(first, "extern") {
		first++
	}
	return s.is(first, "template") && (!s.is(first+1, "<") || s.is(first+2, ">"))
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
