package cedit

import (
	"errors"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// refer makes a declaration one of a reference to const, or in C of a pointer to const.
func (t *task) refer(u *unit, declaration *node, isConst bool, first, name int) {
	if declaration.Begin.File == nil || declaration.At.Macro || declaration.Begin.Macro && declaration.Is(variableKinds...) || !declaration.IsOwn() {
		t.fail(errMacro)
		return
	}
	s, sign := t.open(t.editor.spell(declaration.At.File.Path)), "*"
	if u.command.CXX {
		sign = "&"
	}
	if !isConst {
		t.insert(s.path, s.token(first).Start, "const ")
	}
	switch end := s.token(name - 1).End; {
	case s.is(name-1, "...", "(") || s.find(first, name, "register") >= 0,
		declaration.Is("VarDecl") && (declaration.Has(clangast.Constexpr) || s.is(name-1, declaration.Type.Name()) && strings.HasSuffix(declaration.Type.Plain, ">")):
		t.fail(errors.New("the declaration is of a form that cannot refer"))
	case s.hugsTypes():
		t.insert(s.path, end, sign)
	case s.is(name, ",", ")", "=") || end == s.token(name).Start:
		t.insert(s.path, end, " "+sign)
	default:
		t.insert(s.path, s.token(name).Start, sign)
	}
	t.restsOn(declaration)
}

// referVariable is refer for a variable or a parameter. In C its uses follow.
func (t *task) referVariable(u *unit, v *node) {
	if v.Begin.File == nil || v.At.File == nil {
		t.fail(errMacro)
		return
	}
	s := t.open(t.editor.spell(v.At.File.Path))
	t.refer(u, v, v.Type.Const, s.tokenFrom(int(v.Begin.Offset)), s.tokenFrom(int(v.At.Offset)))
	for _, use := range u.named[v] {
		if !u.command.CXX {
			t.dereference(use)
		}
	}
}

// dereference changes the use of a record in C, once its expression is a pointer.
func (t *task) dereference(use *node) {
	span := t.span(use)
	s := t.open(span.File)
	switch next, parent := s.tokenFrom(span.End), use.Parent; {
	case !isPlain(use):
		t.fail(errMacro)
	case parent.Is("MemberExpr") && s.is(next, "."):
		t.change(s.between(s.token(next).Start, s.token(next).End), "->")
	case isOperator(parent, "&") && isPlain(parent):
		t.change(s.between(int(parent.Begin.Offset), span.Start), "")
	default:
		t.insert(s.path, span.Start, "*")
	}
}

// takeAddress makes a pointer of an object in C.
func (t *task) takeAddress(object *node) {
	span := t.span(object)
	switch v := variableOf(object); {
	case !object.Has(clangast.LValue) || v != nil && v.Op == "register":
		t.fail(errors.New("a record that is passed or returned has no address"))
	case isPacked(object):
		t.fail(errors.New("a member of a packed record may not be aligned"))
	case isOperator(object, "*") && isPlain(object):
		s, gap := t.open(span.File), ""
		if before := s.token(s.tokenFrom(span.Start) - 1); before.Word && before.End == span.Start { // return*p
			gap = " "
		}
		span.End = span.Start + 1
		t.change(span, gap)
	default:
		t.insert(span.File, span.Start, "&")
	}
}

func isPacked(object *node) bool {
	return object.Any(func(n *node) bool {
		return n.Is("MemberExpr") && n.Ref.Is("FieldDecl") && (n.Ref.Child("PackedAttr") != nil || n.Ref.Parent.Child("PackedAttr", "MaxFieldAlignmentAttr") != nil)
	})
}
