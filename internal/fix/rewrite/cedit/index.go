package cedit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
	"github.com/whyopt/whyopt/internal/program/csource"
)

// widenIndex gives a loop's counter the width of an address. Outside subscripts it keeps its old type.
func widenIndex(t *task) (string, error) {
	loop, err := t.loopAt(t.offset)
	if err != nil {
		return "", err
	}
	all := t.effectsOf(loop)
	if all.unknown != nil {
		return "", all.unknown
	}
	c, err := all.counted(loop)
	if err != nil {
		return "", err
	}
	old := c.counter.Type
	fits := func(n *node) bool {
		return isSameType(bare(n).Type, old) || bare(n).Is("IntegerLiteral") && bare(n).Type.Bits == old.Bits
	}
	const narrow = 32
	if old.Bits != narrow || !c.declares() || c.counter.At.Macro || c.stride < 0 || c.relation == "!=" || !fits(c.start) || !fits(c.bound) || t.count(loop, "decltype")+t.count(loop, "typeof") > 0 {
		return "", errors.New("the loop does not declare a 32-bit counter that rises between bounds of its own type")
	}
	// Once it is wider than an unsigned bound, a negative counter is no longer above that.
	if old.Signed && !bare(c.bound).Type.Signed && (!c.least.isConstant() || c.least.constant < 0) {
		return "", errors.New("the counter may be negative, and is compared as unsigned")
	}
	wide := map[bool]string{false: "size_t", true: "ptrdiff_t"}[old.Signed]
	if !slices.ContainsFunc(t.TypesNamed(wide), func(alias *node) bool {
		return alias.Around("NamespaceDecl", "CXXRecordDecl", "ClassTemplateSpecializationDecl") == nil
	}) {
		wide = map[bool]string{false: "unsigned long", true: "long"}[old.Signed]
	}
	subscripts := 0
	for _, use := range namings(c.body, c.counter) {
		whole := outside(use)
		for isCast(whole.Parent, "LValueToRValue") || whole.Parent.Is("ParenExpr") || isBinary(whole.Parent, "+", "-", "*") && whole.Parent.Type.Class == clangast.Integer {
			whole = whole.Parent
		}
		if whole.Parent.Is("ImplicitCastExpr") && isSubscript(whole.Parent.Parent) {
			whole = whole.Parent
		}
		switch parent := whole.Parent; {
		case parent.Is("ArraySubscriptExpr"), isBinary(parent, "+") && parent.Type.Class == clangast.Pointer,
			parent.Is("CXXOperatorCallExpr") && callOf(parent).isMethodOf(sequences, "operator[]"):
			subscripts++
		case use.Around("UnaryExprOrTypeTraitExpr") != nil:
			return "", errors.New("the loop takes the size of its counter")
		default:
			t.replace(use, t.cast(t.typeName(old), use.Name, true))
		}
	}
	if subscripts == 0 {
		return "", errors.New("the counter is in no subscript")
	}
	t.change(t.source.between(t.span(c.counter).Start, t.source.token(t.source.tokenFrom(int(c.counter.At.Offset))-1).End), wide)
	return "make `" + c.counter.Name + "` a `" + wide + "`", nil
}

// ahead is how many iterations early an address is asked for: about a cache miss's worth of a short loop.
const ahead = 16

// prefetch asks for the address of a load some iterations before it is made.
func prefetch(t *task) (string, error) {
	loads := t.near(t.anchor, func(n *node) bool {
		return (isSubscript(n) || isOperator(n, "*") && n.Is("UnaryOperator") || n.Is("MemberExpr") && n.Has(clangast.Arrow) && !bare(n.Inner[0]).Is("CXXThisExpr")) &&
			n.Has(clangast.LValue) && n.Around(loopKinds...) != nil && !(n.Is("MemberExpr") && (!n.Ref.Is("FieldDecl") || n.Ref.Has(clangast.BitField)))
	})
	return t.firstThat(loads, "the line has no load in a loop", func(t *task, load *node) (string, error) {
		loop := load.Around(loopKinds...)
		if err := t.checkLoop(loop); err != nil {
			return "", err
		}
		n, err := t.nestOf(loop)
		if err != nil {
			return "", err
		}
		if n.stride != 1 || n.relation != "<" || !n.body.Holds(load) || isGuarded(load, loop) || t.count(loop, "__builtin_prefetch") > 0 {
			return "", errors.New("the load is not made in every iteration of a loop that counts up by one")
		}
		if t.mayBeFolded(loop) {
			return "", errConstant
		}
		f := &foresight{task: t, nest: n}
		address := f.text(load)
		switch {
		case f.refusal != nil:
			return "", f.refusal
		case !f.isScattered:
			return "", errors.New("the address moves evenly, which the processor foresees by itself")
		}
		test := fmt.Sprintf("%s - %s > %d", t.comparand(n.bound), n.counter.Name, ahead)
		if !n.least.isConstant() && n.counter.Type.Signed || n.least.constant < 0 { // the difference might overflow
			test = n.counter.Name + " >= 0 && " + test
		}
		t.prepend(loop, "if ("+test+") __builtin_prefetch(&"+address+");")
		return fmt.Sprintf("ask for `%s` %d iterations before it is needed", t.quote(load), ahead), nil
	})
}

// A foresight writes an expression as it will be some iterations on.
type foresight struct {
	*task
	nest *nest
	// isScattered is set if the expression reads an element or mixes the counter's bits.
	isScattered bool
	refusal     error
}

func (f *foresight) text(expression *node) string {
	n, own := f.nest, f.effectsOf(expression)
	if !own.isPure() {
		f.refusal = errors.New("computing the address does more than read")
	}
	isSet := func(a access) bool {
		return a.root != nil && a.isDirect() && (a.root == n.counter || n.body.Holds(a.root))
	}
	for _, a := range n.within(expression) {
		if a.write || a.at == expression && expression.Has(clangast.LValue) || isSet(a) {
			continue
		}
		if n.changes(a.place) || a.isAnywhere() {
			f.refusal = errors.New("the loop may change what the address is computed from")
		}
		f.isScattered = f.isScattered || slices.ContainsFunc(a.steps, func(s step) bool { return n.varies(s.index) })
	}
	with := substitution{}
	for m := range expression.All() {
		f.isScattered = f.isScattered || (m.Is("CallExpr") || isBinary(m, "%", "^", "&", ">>")) && names(m, n.counter)
		switch v := m.Ref; {
		case !m.Is("DeclRefExpr") || v == nil:
		case v == n.counter && isLoaded(m):
			with[m] = inPlaceOf(m, shifted(v.Name, ahead), false)
		case !n.loop.Holds(v):
		case v.Is("VarDecl") && v.Init() != nil && !v.Init().Is("InitListExpr") && f.isImmutable(v) && v.Type.IsScalar() && isLoaded(m) && !names(v.Init(), v):
			text, isSimple := f.text(v.Init()), isPrimary(v.Init()) && variableOf(v.Init()) == nil
			if (!isSameType(bare(v.Init()).Type, v.Type) || isBitField(bare(v.Init()))) && (v.Type.Class != clangast.Pointer || isCast(v.Init(), "BitCast")) {
				text, isSimple = f.cast(f.typeName(v.Type), text, isSimple), f.command.CXX
			}
			with[m] = inPlaceOf(m, text, isSimple)
		default:
			f.refusal = errors.New("the address depends on `" + v.Name + "`, which is not known early")
		}
	}
	early := f.rewritten(f.span(expression), with)
	return newSource("", early).Line(csource.Span{End: len(early)})
}
