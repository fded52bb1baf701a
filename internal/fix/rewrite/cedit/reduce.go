package cedit

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// An update adds a term to a floating-point variable, or multiplies it by one.
type update struct {
	statement, term *node
	// operator is +, - or *, and wide is set if that is done in a wider type than the variable's.
	operator string
	wide     *clangast.Type
}

// updateOf reads the statement in which a variable is assigned at a use of it.
func updateOf(use *node) (u update, ok bool) {
	u.statement = outside(use).Parent
	computed := u.statement.Aux
	switch value := bare(u.statement.Last()); {
	case !isStored(use) || !isDiscarded(u.statement):
		return u, false
	case isOperator(u.statement, "+=", "-=", "*="):
		u.term, u.operator = u.statement.Last(), u.statement.Op[:1]
	case u.statement.Op == "=" && isBinary(value, "+", "-", "*") && variableOf(value.Inner[0]) == use.Ref:
		u.term, u.operator, computed = value.Inner[1], value.Op, value.Type
	case u.statement.Op == "=" && isBinary(value, "+", "*") && variableOf(value.Inner[1]) == use.Ref:
		u.term, u.operator, computed = value.Inner[0], value.Op, value.Type
	default:
		return u, false
	}
	if computed.Bits > use.Type.Bits {
		u.wide = computed
	}
	return u, computed.Class == clangast.Float && !names(u.term, use.Ref)
}

// A reduction is a local variable that a loop does nothing with but its updates.
type reduction struct {
	variable *node
	updates  []update
}

func (r reduction) isProduct() bool { return r.updates[0].operator == "*" }

func (t *task) reductionsOf(loop *node) (all []reduction) {
	var seen []*node
	for n := range partsOf(loop).body.All() {
		v := n.Ref
		if !n.Is("DeclRefExpr") || n.Type.Class != clangast.Float || !isStored(n) || slices.Contains(seen, v) || !t.isSealed(v) || loop.Holds(v) || v.Type.Class != clangast.Float ||
			len(t.hiddenIn(loop, v.Name)) > 0 {
			continue
		}
		seen = append(seen, v)
		r, uses := reduction{variable: v}, namings(loop, v)
		for _, use := range uses {
			if u, ok := updateOf(use); ok && partsOf(loop).body.Holds(use) && (len(r.updates) == 0 || r.isProduct() == (u.operator == "*")) {
				r.updates = append(r.updates, u)
			}
		}
		if !slices.ContainsFunc(uses, func(use *node) bool {
			return !slices.ContainsFunc(r.updates, func(u update) bool { return u.statement.Holds(use) })
		}) {
			all = append(all, r)
		}
	}
	return all
}

// checkReordering returns an error if code takes from a sum one of its own terms. That is done for
// the rounding error, which algebra would cancel.
func (t *task) checkReordering(code *node) error {
	sumOf := func(n *node) *node {
		if v := variableOf(n); v != nil {
			if n = v.Init(); len(namings(code, v)) > 0 {
				for _, use := range namings(code, v) {
					if isStored(use) && outside(use).Parent.Op == "=" && (n == nil || !isBinary(bare(n), "+", "-")) {
						n = outside(use).Parent.Last()
					}
				}
			}
		}
		if n != nil && isBinary(bare(n), "+", "-") {
			return bare(n)
		}
		return nil
	}
	isSame := func(a, b *node) bool {
		a, b = bare(a), bare(b)
		return a.Kind == b.Kind && a.Op == b.Op && isSameExpression(a, b)
	}
	for n := range code.All() {
		if !isBinary(n, "-") || n.Type.Class != clangast.Float {
			continue
		}
		for i, operand := range n.Inner {
			if whole := sumOf(operand); whole != nil && slices.ContainsFunc(whole.Inner, func(term *node) bool { return isSame(term, n.Inner[1-i]) }) {
				return errors.New("the code computes a rounding error, which reordering would make zero")
			}
		}
	}
	return nil
}

// reassociate lets the floating-point sums of a loop be taken in any order, and brings them to a
// form that the vectorizer knows.
func reassociate(t *task) (string, error) {
	t.plan.Rounds = true
	loop, err := t.loopAt(t.offset)
	if err != nil && t.isGCC {
		return "", err
	}
	if err != nil { // the sum is in a function that the loop calls
		block := t.function.Body()
		for n := range block.All() {
			if n.Is("CompoundStmt") && n.Function() == t.function && covers(n, t.offset) && !n.Begin.Macro {
				block = n
			}
		}
		return "", cmp.Or(t.checkReordering(t.function), t.licence(block))
	}
	if err := t.checkReordering(loop); err != nil {
		return "", err
	}
	if t.isGCC {
		return t.sumInLanes(loop)
	}
	body := partsOf(loop).body
	var messages []string
	var around surrounding
	for _, r := range t.reductionsOf(loop) {
		name := r.variable.Name
		wide := r.updates[0].wide
		// An exception, too, would pass the copy back.
		if all := t.effectsOf(loop); wide != nil && all.understood() == nil && all.leaves == nil && !slices.ContainsFunc(namings(loop, r.variable), func(use *node) bool { return !isPlain(use) }) {
			name = t.freshName(name + "_wide")
			around.before, around.declares = append(around.before, wide.Plain+" "+name+" = "+r.variable.Name+";"), true
			around.after = append(around.after, r.variable.Name+" = "+t.cast(r.variable.Type.Plain, name, true)+";")
			messages = append(messages, "accumulate `"+r.variable.Name+"` as a "+wide.Plain)
		}
		for _, u := range r.updates {
			if test := t.soleGuard(u, loop); test != nil {
				neutral := map[bool]string{false: "0", true: "1"}[r.isProduct()]
				t.change(t.statementSpan(test), name+" "+u.operator+"= "+t.condition(test.Inner[0])+" ? "+t.quote(u.term)+" : "+neutral+";")
				messages = append(messages, "update `"+r.variable.Name+"` in every iteration")
			} else if name != r.variable.Name {
				for _, use := range namings(u.statement, r.variable) {
					t.replace(use, name)
				}
			}
		}
	}
	if err := t.licence(body); err != nil {
		return "", err
	}
	if around.declares {
		t.surround(loop, around)
	}
	if len(messages) == 0 {
		return "", nil
	}
	return strings.Join(slices.Compact(messages), ", ") + ", and let its terms be reordered with `#pragma " + reassociatePragma + "`", nil
}

// soleGuard returns the if whose whole work is an update, if it can become a choice of the term.
func (t *task) soleGuard(u update, loop *node) *node {
	test := u.statement.Around("IfStmt")
	if test == nil || !loop.Holds(test) || test.Has(clangast.HasElse|clangast.HasInit|clangast.Constexpr) || soleStatement(test.Last()) != u.statement || !isPlain(test) ||
		!t.isWritten(u.term) || !t.isWritten(test.Inner[0]) || bare(u.term).Type.Class != clangast.Float || isConversion(bare(u.term)) ||
		isBinary(bare(u.term), ",") && !isPrimary(u.term) {
		return nil
	}
	return test
}

// condition returns an expression as it may stand before a question mark.
func (t *task) condition(n *node) string {
	if written := bare(n); written.Is("BinaryOperator", "UnaryOperator") && !stores(written) && written.Op != "," {
		return t.quote(n)
	}
	return t.operand(n)
}

// licence puts the pragma at the start of a block, or of a statement that it makes one.
func (t *task) licence(body *node) error {
	s := t.source
	if body.Is("CompoundStmt") {
		if body.Begin.Macro {
			return errMacro
		}
		first := s.token(s.tokenFrom(int(body.Begin.Offset)) + 1).Start
		if strings.Contains(s.text[body.Begin.Offset:first], "reassociate") {
			return errHasPragma
		}
		if end, ok := s.lineEnd(int(body.Begin.Offset) + 1); ok {
			t.insert(s.path, end, "\n#pragma "+reassociatePragma)
		} else {
			t.pragmaBefore(s, first, reassociatePragma)
		}
		return nil
	}
	span, loop := t.statementSpan(body), attributed(body).Parent
	opener := s.token(s.tokenFrom(span.Start) - 1).End
	indent := s.indent(int(loop.Begin.Offset))
	end, _ := s.lineEnd(span.End)
	if s.startsLine(span.Start) {
		t.insert(s.path, opener, " {\n#pragma "+reassociatePragma)
	} else {
		t.change(t.source.between(opener, span.Start), " {\n#pragma "+reassociatePragma+"\n"+indent+s.step(span.Start))
	}
	t.insert(s.path, end, "\n"+indent+"}")
	return nil
}
