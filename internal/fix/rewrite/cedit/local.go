package cedit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// referLocal makes a local copy refer to its original.
func referLocal(t *task) (string, error) {
	copies := t.near(t.anchor, func(n *node) bool {
		return n.Is("VarDecl", "DecompositionDecl") && !n.Has(clangast.Implicit) && isAutomatic(n) && n.Init() != nil && len(t.records(bare(n.Init()).Type)) > 0
	})
	return t.firstThat(copies, "the line declares no copy of a record", func(t *task, v *node) (string, error) {
		source, converts := sourceOf(v.Init()), false
		if made := bare(v.Init()); source == nil && v.Parent.Parent.Is("CXXForRangeStmt") && made.Is("CXXConstructExpr") && len(made.Inner) == 1 && t.arePairsAlike(made.Type, made.Inner[0].Type) {
			source, converts = made.Inner[0], true
		}
		if source == nil || !source.Has(clangast.LValue) || hasTemporaries(source) || v.Type.Class != clangast.Named && !converts {
			return "", fmt.Errorf("`%s` is no plain copy of an object that outlives it", v.Name)
		}
		life, err := t.lifeOf(t.unit, v)
		if err != nil {
			return "", err
		}
		all := t.effectsOf(life...)
		if err := t.checkCopy(t.unit, v, all); err != nil {
			return "", err
		}
		original := all.places[source]
		except := func(a access) bool { return a.root == v || v.Holds(a.at) || isBookkeeping(a) }
		if loop := v.Parent.Parent; loop.Is("CXXForRangeStmt") {
			// An element of a standard container changes only if that does.
			walked := loop.Inner[1].Inner[0].Init()
			if whole := all.places[walked]; original.root == nil && t.isStandard(walked.Type, containers...) || all.disturbs(whole, walked.Type, except) {
				original = whole.withAll()
			}
		}
		if original.isAnywhere() || all.disturbs(original, source.Type, except) {
			return "", errors.New("the original may change while the copy is in use")
		}
		switch {
		case converts:
			if slices.ContainsFunc(t.named[v], func(use *node) bool {
				return !outside(use).Parent.Is("MemberExpr") || !outside(use).Parent.Ref.Is("FieldDecl")
			}) {
				return "", fmt.Errorf("`%s` is used as a pair of another type than the element's", v.Name)
			}
			t.change(t.source.between(t.span(v).Start, int(v.At.Offset)), "const auto &")
		case !t.command.CXX:
			t.takeAddress(source)
			fallthrough
		default:
			t.referVariable(t.unit, v)
		}
		if v.Is("DecompositionDecl") {
			return "let the names refer to the original, in place of a copy", nil
		}
		return "let `" + v.Name + "` refer to the original, in place of a copy", nil
	})
}

// isBookkeeping reports whether an access is to a variable that a range-based for has made itself.
func isBookkeeping(a access) bool {
	return a.isDirect() && a.root.Is("VarDecl") && a.root.Has(clangast.Implicit)
}

// arePairsAlike reports whether two types are pairs that differ only in const.
func (t *task) arePairsAlike(a, b *clangast.Type) bool {
	words := func(typ *clangast.Type) (found []string) {
		for _, word := range typeWord().FindAllString(typ.Plain, -1) {
			switch word {
			case "const", "std::", "__cxx11::":
			case "string":
				found = append(found, "basic_string", "char")
			default:
				found = append(found, word)
			}
		}
		return found
	}
	return t.isStandard(a, "pair") && t.isStandard(b, "pair") && slices.Equal(words(a), words(b))
}

// lifeOf returns the statements in which a local variable is declared and may be used.
func (t *task) lifeOf(u *unit, v *node) ([]*node, error) {
	declaration := v.Parent
	block := declaration.Parent
	if block.Is("CXXForRangeStmt") {
		return []*node{block}, nil
	}
	if !declaration.Is("DeclStmt") || len(declaration.Inner) != 1 || !block.Is("CompoundStmt") {
		return nil, fmt.Errorf("`%s` is not declared in a statement of its own", v.Name)
	}
	life := block.Inner[slices.Index(block.Inner, declaration):]
	// It lives on in a pointer or a reference that is taken from it.
	uses := u.usesOf(v)
	if slices.ContainsFunc(uses, func(use *node) bool { return !isLoaded(partAround(use)) && !yieldsNumber(use) }) || block.Find("LabelStmt") != nil {
		return life, nil
	}
	for len(life) > 1 && !slices.ContainsFunc(uses, life[len(life)-1].Holds) {
		life = life[:len(life)-1]
	}
	return life, nil
}

// yieldsNumber reports whether an object is used in a call of the library whose result is a number.
func yieldsNumber(use *node) bool {
	call := use.Around(callKinds...)
	return call != nil && callOf(call).object != nil && callOf(call).object.Holds(use) && callOf(call).callee.InStd() &&
		(call.Type.Class == clangast.Integer || call.Type.Class == clangast.Float) && (!call.Has(clangast.LValue) || isLoaded(call))
}

// makeStatic makes a local table with a constant value static and const.
func makeStatic(t *task) (string, error) {
	tables := t.near(t.anchor, func(n *node) bool {
		return n.Is("VarDecl") && isAutomatic(n) && n.Init() != nil && !t.isScalar(n.Type) && n.Type.Class != clangast.Reference
	})
	return t.firstThat(tables, "the line declares no table", func(t *task, v *node) (string, error) {
		if !t.isConstantExpression(v.Init()) || !t.allRecords(v.Type, clangast.TriviallyCopyable) || v.Op != "" || v.Child("CleanupAttr") != nil {
			return "", fmt.Errorf("the value of `%s` is not a constant", v.Name)
		}
		if outermost(t.function).Has(clangast.Constexpr) || t.function.Has(clangast.Constexpr) && lambdaOf(t.function) == nil {
			return "", errors.New("a constexpr function can have no static variable")
		}
		life, err := t.lifeOf(t.unit, v)
		if err != nil {
			return "", err
		}
		if err := t.checkCopy(t.unit, v, t.effectsOf(life...)); err != nil {
			return "", err
		}
		if slices.ContainsFunc(t.named[v], func(use *node) bool { return use.Function() != t.function }) {
			return "", fmt.Errorf("a lambda captures `%s`", v.Name)
		}
		start, name := t.span(v).Start, t.source.tokenFrom(int(v.At.Offset))
		switch {
		case t.source.is(name-1, "*"):
			t.insert(t.source.path, start, "static ")
			t.insert(t.source.path, t.source.token(name).Start, "const ")
		case v.Type.Const || t.source.is(name-1, "const"):
			t.insert(t.source.path, start, "static ")
		default:
			t.insert(t.source.path, start, "static const ")
		}
		return "", nil
	})
}
