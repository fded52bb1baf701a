package cedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// algorithms call what they are given before they return, and keep no copy of it.
var algorithms = strings.Fields(`sort stable_sort partial_sort nth_element transform accumulate count_if find_if find_if_not any_of all_of none_of remove_if copy_if
	partition stable_partition lower_bound upper_bound binary_search min_element max_element generate generate_n inner_product merge unique make_heap push_heap pop_heap`)

// isOnlyCalled reports whether a lambda, where an expression names it, is used up by the end of that statement.
func (u *unit) isOnlyCalled(n *node, depth int) bool {
	for n = outside(n); n.Parent.Is("ImplicitCastExpr", "MaterializeTemporaryExpr", "CXXBindTemporaryExpr") || isCopy(n.Parent); {
		n = outside(n.Parent)
	}
	if !n.Parent.Is(callKinds...) || callOf(n.Parent).callee == nil {
		return false
	}
	c := callOf(n.Parent)
	const deepest = 3
	switch at, definition := slices.Index(c.arguments, n), u.Definition(c.callee); {
	case c.object == n:
		return c.callee.Name == "operator()"
	case c.callee.InStd():
		return c.object == nil && (slices.Contains(algorithms, c.callee.Name) || c.callee.Name == "for_each" && isDiscarded(n.Parent))
	case at >= 0 && definition != nil && at < len(definition.Parameters()) && depth < deepest && !u.isVirtual(c.callee):
		return !slices.ContainsFunc(u.named[definition.Parameters()[at]], func(use *node) bool { return use.Function() != definition || !u.isOnlyCalled(use, depth+1) })
	}
	return false
}

// useOf returns the effects of the statements in which a lambda can be called, as if it captured by reference.
func (t *task) useOf(lambda *node) (*effects, error) {
	errKept := errors.New("the lambda may be kept, and called later")
	holder := outside(lambda)
	for holder.Parent.Is("MaterializeTemporaryExpr", "CXXBindTemporaryExpr") || isCopy(holder.Parent) {
		holder = outside(holder.Parent)
	}
	var life []*node
	if v := holder.Parent; v.Is("VarDecl") {
		var err error
		if life, err = t.lifeOf(t.unit, v); err != nil || !isAutomatic(v) ||
			slices.ContainsFunc(t.named[v], func(use *node) bool { return use.Function() != v.Function() || !t.isOnlyCalled(use, 0) }) {
			return nil, errKept
		}
	} else if life = []*node{lambda.Around(callKinds...)}; !t.isOnlyCalled(lambda, 0) {
		return nil, errKept
	}
	all := t.walk(&walker{code: life, byReference: lambda})
	return all, all.unknown
}

// capturesOf returns the tokens of a lambda's brackets, and the first and last of each item between them.
func (t *task) capturesOf(lambda *node) (open int, items [][2]int) {
	s := t.source
	if open = s.tokenFrom(int(lambda.Begin.Offset)); lambda.Begin.Macro || !s.is(open, "[") {
		t.fail(errMacro)
		return open, nil
	}
	first := open + 1
	for i, end := first, s.token(open).Partner; i <= end; i = s.next(i) {
		if (i == end || s.is(i, ",")) && first < i {
			items, first = append(items, [2]int{first, i - 1}), i+1
		}
	}
	return open, items
}

// captureByReference has a lambda refer to the records that it copies.
func captureByReference(t *task) (string, error) {
	lambdas := t.near(t.anchor, func(n *node) bool { return n.Is("LambdaExpr") })
	if own := lambdaOf(t.function); own != nil {
		lambdas = append(lambdas, own)
	}
	return t.firstThat(lambdas, "the line has no lambda", func(t *task, lambda *node) (string, error) {
		all, err := t.useOf(lambda)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(bodiesOf(lambda), func(body *node) bool { return !isConstMethod(body) }) {
			return "", errors.New("the lambda is mutable, and needs its own copies")
		}
		open, items := t.capturesOf(lambda)
		var done []string
		for _, capture := range lambda.Inner[1:] {
			source := sourceOf(capture)
			if source == nil || source.Type.Class != clangast.Named || variableOf(source) == nil || t.isScalar(source.Type) {
				continue
			}
			v := variableOf(source)
			if !t.isInert(source.Type) || all.disturbs(all.places[source], source.Type, func(access) bool { return false }) ||
				slices.ContainsFunc(namings(lambda.Inner[0], v), func(use *node) bool { return !bare(source).Type.Const && !t.isSameIfMutable(use) }) {
				return "", fmt.Errorf("the lambda may need its own copy of `%s`", v.Name)
			}
			switch at := slices.IndexFunc(items, func(item [2]int) bool { return item[0] == item[1] && t.source.is(item[0], v.Name) }); {
			case t.source.is(open+1, "="):
				t.insert(t.source.path, t.source.token(t.source.token(open).Partner).Start, ", &"+v.Name)
			case at >= 0 && !(t.source.is(open+1, "&") && t.source.is(open+2, ",")):
				t.insert(t.source.path, t.source.token(items[at][0]).Start, "&")
			case at > 0:
				t.change(t.source.between(t.source.token(items[at][0]-1).Start, t.source.token(items[at][0]).End), "")
			default:
				continue
			}
			done = append(done, v.Name)
		}
		if len(done) == 0 {
			return "", errors.New("the lambda copies no record")
		}
		return "let the lambda capture " + rewrite.List(done) + " by reference", nil
	})
}

// isSameIfMutable reports whether a const object's use means the same if it is not const.
func (u *unit) isSameIfMutable(n *node) bool {
	n = outside(partAround(n))
	var invoked *node
	if n.Parent.Is("MemberExpr") {
		invoked = callAround(n.Parent)
	} else if n.Parent.Is("CXXOperatorCallExpr") && callOf(n.Parent).object == n {
		invoked = n.Parent
	}
	switch {
	case invoked == nil:
		return isLoaded(n)
	case callOf(invoked).isMethodOf(sequences, "operator[]", "at", "front", "back"):
		return invoked.Has(clangast.LValue) && u.isSameIfMutable(invoked)
	}
	callee := callOf(invoked).callee
	return !slices.ContainsFunc(u.methods[callee.Name], func(other *node) bool { return classOf(other) == classOf(callee) && !isConstMethod(other) })
}

// captureValues has a lambda hold the numbers and pointers that it has references to. Of a container
// that it only indexes, it holds the pointer to the elements.
func captureValues(t *task) (string, error) {
	lambda := lambdaOf(t.function)
	if lambda == nil {
		return "", ErrNoSlot
	}
	all, err := t.useOf(lambda)
	if err != nil {
		return "", err
	}
	if err := all.understood(); err != nil {
		return "", err
	}
	open, items := t.capturesOf(lambda)
	var added, values []string
	for _, capture := range lambda.Inner[1:] {
		v := variableOf(capture)
		if v == nil || !capture.Has(clangast.LValue) || lambda.Function() != v.Function() {
			continue
		}
		uses := namings(lambda.Inner[0], v)
		uses = slices.DeleteFunc(uses, func(use *node) bool { return use.Function().Has(clangast.Pattern) })
		// The tree has no use in a type, in an assert that is left out, or in a discarded arm of an if constexpr.
		areAllSeen := len(t.hiddenIn(lambda, v.Name)) == 0 && !slices.ContainsFunc(namings(lambda.Inner[0], v), func(written *node) bool {
			return !slices.ContainsFunc(uses, func(use *node) bool { return use.Begin == written.Begin })
		})
		item, value := v.Name, v.Name
		isWritten := v.Is("ParmVarDecl") || v.Init() != nil
		switch {
		case capture.Type.IsScalar() && !capture.Type.Ordered && isWritten && !all.changes(all.places[capture]) && !slices.ContainsFunc(uses, func(use *node) bool { return !isLoaded(use) }):
		case t.isStandard(capture.Type, "vector") && areAllSeen && !t.hasStandard("++11", "++0x") && !all.changes(all.places[capture]) && !slices.ContainsFunc(uses, func(use *node) bool {
			subscript := use.Around(callKinds...)
			return subscript == nil || !t.indexesContiguous(subscript) || bare(subscript.Inner[1]) != use || !t.effectsOf(subscript).isPure() && t.effectsOf(subscript).leaves != nil
		}):
			item, value = v.Name+" = "+v.Name+".data()", v.Name+".data()"
		default:
			continue
		}
		if at := slices.IndexFunc(items, func(item [2]int) bool { return item[1] == item[0]+1 && t.source.is(item[1], v.Name) }); at < 0 {
			added = append(added, item)
		} else if !t.source.is(open+1, "=") {
			t.change(t.source.between(t.source.token(items[at][0]).Start, t.source.token(items[at][1]).End), item)
		} else {
			continue
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		return "", ErrNoSlot
	}
	if len(added) > 0 {
		t.insert(t.source.path, t.source.token(t.source.token(open).Partner).Start, ", "+strings.Join(added, ", "))
	}
	return "let the lambda capture " + rewrite.List(values) + " by value", nil
}
