package cedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// isOnlyRead reports whether an object's use means the same if the object is const.
func (u *unit) isOnlyRead(n *node) bool {
	n = outside(n)
	switch parent := n.Parent; {
	case n.Type.Const && n.Has(clangast.LValue|clangast.XValue), isCast(parent, "LValueToRValue", "ToVoid"), parent.Is("UnaryExprOrTypeTraitExpr"):
		return true
	case parent.Is("ImplicitCastExpr") && isCast(parent, "NoOp", "DerivedToBase", "UncheckedDerivedToBase"), parent.Is("MaterializeTemporaryExpr", "CXXBindTemporaryExpr"):
		return u.isOnlyRead(parent)
	case isCast(parent, "ArrayToPointerDecay"), isOperator(parent, "&") && parent.Is("UnaryOperator"):
		return u.isOnlyReadThrough(parent)
	case parent.Is("MemberExpr") && parent.Ref.Is("FieldDecl"):
		return parent.Ref.Type.Class == clangast.Reference || !parent.Has(clangast.LValue|clangast.XValue) && parent.Type.IsScalar() || u.isOnlyRead(parent)
	case parent.Is("MemberExpr") && callAround(parent) != nil:
		return u.isLookup(callAround(parent))
	case parent.Is("CXXOperatorCallExpr") && callOf(parent).object == n:
		return u.isLookup(parent)
	case parent.Is("VarDecl") && parent.Has(clangast.Implicit) && parent.Parent.Parent.Is("CXXForRangeStmt"):
		element := partsOf(parent.Parent.Parent).element.Inner[0]
		isCopied := element.Type.Class != clangast.Reference && u.isInert(element.Type)
		return (n.Type.Class == clangast.Array || u.isStandard(n.Type, containers...) && !vectorOfBool().MatchString(n.Type.Plain)) && (isCopied || element.Is("VarDecl") && u.startsWith(element, "auto") && u.areOnlyRead(element) ||
			element.Init() != nil && unwrapped(element.Init()).Type.Const)
	}
	return false
}

var vectorOfBool = pattern.Lazy(`vector<bool\b`)

// isLookup reports whether a call of a container's method has a const twin, and its result is only read.
func (u *unit) isLookup(n *node) bool {
	c := callOf(n)
	if c.isMethodOf(sequences, "data") {
		return u.isOnlyReadThrough(n)
	}
	if c.isMethodOf(containers, "begin", "end", "find", "lower_bound", "upper_bound") {
		return !vectorOfBool().MatchString(bare(c.object).Type.Plain) && u.isOnlyReadBy(n)
	}
	return (c.isMethodOf(sequences, "operator[]", "front", "back") || c.isMethodOf(containers, "at")) && n.Has(clangast.LValue) && u.isOnlyRead(n)
}

// isOnlyReadBy reports whether an iterator's use means the same if it is a const_iterator.
func (u *unit) isOnlyReadBy(iterator *node) bool {
	n := outside(iterator)
	for n.Parent.Is("MaterializeTemporaryExpr") || n.Parent.Is("ImplicitCastExpr") && isCast(n.Parent, "NoOp", "DerivedToBase", "UncheckedDerivedToBase") || isCopy(n.Parent) {
		n = outside(n.Parent)
	}
	if v := n.Parent; v.Is("VarDecl") {
		return u.startsWith(v, "auto") && len(v.Parent.Inner) == 1 && !slices.ContainsFunc(u.named[v], func(use *node) bool { return !u.isOnlyReadBy(use) })
	}
	if !n.Parent.Is(callKinds...) || callOf(n.Parent).callee == nil || !callOf(n.Parent).callee.InStd() {
		return false
	}
	switch use, name := n.Parent, callOf(n.Parent).callee.Name; {
	case name == "operator*":
		return u.isOnlyRead(use)
	case name == "operator->":
		return u.isOnlyReadThrough(use)
	case name == "operator++" || name == "operator--":
		return isDiscarded(use)
	case !slices.Contains(readers, name) || use.Find("LambdaExpr") != nil || u.needsMutable(use, map[*node]bool{}):
		return false
	default: // both ends of a range must change together
		return (use.Type.IsScalar() || u.isOnlyReadBy(use)) && (use.Is("CXXOperatorCallExpr") || len(use.Inner) < 3 ||
			use.Inner[1].Find("DeclRefExpr") != nil && use.Inner[2].Find("DeclRefExpr") != nil && use.Inner[1].Find("DeclRefExpr").Ref == use.Inner[2].Find("DeclRefExpr").Ref)
	}
}

// needsMutable reports whether a call of the library may come to code of the user's that takes no const object.
func (u *unit) needsMutable(code *node, visited map[*node]bool) bool {
	for n := range code.All() {
		switch {
		case n.Is("DeclRefExpr", "MemberExpr") && n.Ref.Is(clangast.FunctionKinds...):
			definition := u.Definition(n.Ref)
			if n.Ref.IsOwn() && takesMutable(n.Ref) {
				return true
			} else if definition != nil && !definition.IsOwn() && !visited[definition] {
				if visited[definition] = true; u.needsMutable(definition, visited) {
					return true
				}
			}
		case n.Is("DeclRefExpr") && n.Ref != nil && n.Ref.IsOwn() && (strings.Contains(n.Type.Plain, "(*)(") || strings.Contains(n.Type.Plain, "function<")):
			return true
		}
	}
	return false
}

func takesMutable(function *node) bool {
	return function.Is("CXXMethodDecl", "CXXConversionDecl") && function.First().Op != "static" && !isConstMethod(function) ||
		slices.ContainsFunc(function.Parameters(), func(p *node) bool {
			return p.Type.Class == clangast.Reference && !strings.HasPrefix(p.Type.Plain, "const ")
		})
}

// isOnlyReadThrough is isOnlyRead for what a pointer leads to.
func (u *unit) isOnlyReadThrough(pointer *node) bool {
	pointer = outside(pointer)
	switch parent := pointer.Parent; {
	case isConstOperand(pointer):
		return true
	case parent.Is("ArraySubscriptExpr"), isOperator(parent, "*"), parent.Is("MemberExpr") && parent.Ref.Is("FieldDecl"):
		return u.isOnlyRead(parent)
	case parent.Is("ImplicitCastExpr") && isCast(parent, "NoOp", "BitCast"), isBinary(parent, "+") && parent.Type.Class == clangast.Pointer:
		return u.isOnlyReadThrough(parent)
	}
	return false
}

// usesOf returns the places that name a variable, or one of its structured bindings.
func (u *unit) usesOf(v *node) []*node {
	uses := u.named[v]
	for _, binding := range v.Children("BindingDecl") {
		uses = slices.Concat(uses, u.named[binding])
	}
	return slices.DeleteFunc(slices.Clone(uses), v.Holds)
}

func (u *unit) areOnlyRead(v *node) bool {
	return !slices.ContainsFunc(u.usesOf(v), func(use *node) bool { return !u.isOnlyRead(use) })
}

// checkCopy returns an error unless a variable is a copy for which a const original can stand,
// given the effects of the code in which it lives.
func (t *task) checkCopy(u *unit, v *node, all *effects) error {
	function := outermost(v)
	s := t.open(t.editor.spell(function.Body().Begin.File.Path))
	start, end := int(function.Body().Begin.Offset), int(function.Body().End.Offset)
	copied := place{root: v}
	if !u.allRecords(v.Type, clangast.TriviallyCopyable) {
		copied = copied.withAll()
	}
	switch {
	case !u.isInert(v.Type):
		return fmt.Errorf("a copy of a `%s` may differ from the original, or do something when it is made", v.Type.Written)
	case all.unknown != nil:
		return all.unknown
	case !u.areOnlyRead(v) || slices.ContainsFunc(all.writes(), func(a access) bool { return a.root == v && a.at != v && (a.isDirect() || copied.deep) }):
		return fmt.Errorf("`%s` may be changed, or lent to code that may change it", v.Name)
	case slices.ContainsFunc(all.leaks, func(p place) bool { return p.root == v && (p.isDirect() || copied.deep) }):
		return fmt.Errorf("the address of `%s` is kept or compared", v.Name)
	case s.hasDirectives(start, end, "pragma"):
		return errors.New("the function has conditional compilation in it")
	}
	if !u.command.CXX { // in C++ a reference reads as the copy did
		if err := refuseHidden(u.hiddenUsesOf(v)); err != nil {
			return err
		}
	}
	// A type that is taken from the variable is in no node.
	for i := s.tokenFrom(int(function.Begin.Offset)); i < s.tokenFrom(end); i++ {
		if s.is(i, "decltype", "typeof", "__typeof__", "_Generic") && s.find(i, s.next(i+1), v.Name, "auto") >= 0 {
			return fmt.Errorf("a type is taken from `%s`", v.Name)
		}
	}
	return nil
}

// disturbs reports whether the code is seen to change or destroy an object of a type, other than by
// the accesses that are excepted.
func (e *effects) disturbs(original place, typ *clangast.Type, except func(access) bool) bool {
	if !e.allRecords(typ, clangast.TriviallyCopyable) {
		original = original.withAll()
	}
	watched := original.options()
	for _, option := range original.options() {
		// An element goes away when its container shrinks.
		if at := slices.IndexFunc(option.steps, func(s step) bool { return s.kind == member && s.field.InStd() || s.kind == reinterpreted }); at >= 0 && at < option.baseLength() {
			watched = append(watched, option.prefix(at))
		}
	}
	return slices.ContainsFunc(e.writes(), func(a access) bool {
		return !except(a) && slices.ContainsFunc(watched, func(p place) bool { return e.meets(a.place, p) })
	})
}

// sourceOf returns the object of which an expression makes a copy, or nil.
func sourceOf(initial *node) *node {
	for initial = unwrapped(initial); initial.Is("CXXBindTemporaryExpr"); {
		initial = unwrapped(initial.Last())
	}
	if isCopy(initial) || isCast(initial, "LValueToRValue") {
		return initial.Inner[0]
	}
	return nil
}

// hasTemporaries reports whether an object may lie in a temporary. A key that is looked up is none.
func hasTemporaries(object *node) bool {
	return object.Any(func(n *node) bool {
		if !n.Is("MaterializeTemporaryExpr", "CompoundLiteralExpr") {
			return false
		}
		lookup := n.Around("CXXMemberCallExpr", "CXXOperatorCallExpr")
		return !object.Holds(lookup) || callOf(lookup).callee == nil || !callOf(lookup).isMethodOf(containers, "at", "operator[]") || callOf(lookup).object.Holds(n)
	})
}
