package cedit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// laneCount fills four vectors of floats at the lowest feature level, which hides their latency.
const laneCount = 16

// Lanes hold partial results of a loop side by side, which any compiler can put in vectors. The
// iterations keep their order.
type lanes struct {
	*task
	nest *nest
	// lane is the name of the variable that counts them.
	lane string
	// with and edits change the body for the lanes. before and after go around their loop.
	with          substitution
	edits         []rewrite.Edit
	before, after []string
}

func (t *task) lanesOf() (*lanes, error) {
	n, err := t.rising()
	if err != nil {
		return nil, err
	}
	if err := refuseHidden(t.hiddenIn(n.loop)); err != nil {
		return nil, err
	}
	isSafe := func(a access) bool { return t.isOutOfReach(a.place) }
	switch {
	case t.mayBeFolded(n.loop): // before C++20, such code has no array without a value
		return nil, errConstant
	case n.relation != "<" || !n.least.isConstant() || n.least.constant < 0:
		return nil, errors.New("the loop does not count from a constant to below its bound")
	// The bound comes to be tested less often, so it must stay whatever overlaps.
	case slices.ContainsFunc(n.writes(), func(a access) bool { return !isSafe(a) }) && slices.ContainsFunc(n.within(n.bound), func(a access) bool { return !isSafe(a) }):
		return nil, errors.New("a store of the loop may change its bound")
	}
	l := &lanes{task: t, nest: n, lane: t.freshName("lane"), with: substitution{}}
	for _, use := range namings(n.body, n.counter) {
		l.with[use] = inPlaceOf(use, n.counter.Name+" + "+l.lane, false)
	}
	return l, nil
}

func (l *lanes) each() string {
	return fmt.Sprintf("for (int %s = 0; %[1]s < %d; %[1]s++)", l.lane, laneCount)
}

// add gives a variable lanes that start with a value, and returns the present one.
func (l *lanes) add(v *node, typeName, first string) string {
	if typeName == "auto" {
		typeName = "decltype(" + v.Name + ")"
	}
	name := l.freshName(v.Name + "_lanes")
	own := name + "[" + l.lane + "]"
	l.before = append(l.before, fmt.Sprintf("%s %s[%d];", typeName, name, laneCount), l.each()+" "+own+" = "+first+";")
	return own
}

// write replaces the loop. The last statements come after its remaining iterations.
func (l *lanes) write(last ...string) {
	n, step := l.nest, l.source.step(int(l.nest.loop.Begin.Offset))
	header := fmt.Sprintf("for (; %s && %s - %s >= %d; %[3]s += %[4]d)", l.quote(n.test), l.comparand(n.bound), n.counter.Name, laneCount)
	main := l.block(n.loop, header, indented(l.each()+l.bodyOf(n.loop, l.with, l.edits...), step))
	l.replaceByBlock(n, slices.Concat(l.before, []string{main}, l.after, []string{l.resumed(n, l.quote(n.test)) + l.bodyOf(n.loop, nil)}, last)...)
}

// sumInLanes reorders a loop's sums in the source, for a compiler that has no pragma for it.
func (t *task) sumInLanes(loop *node) (string, error) {
	l, err := t.lanesOf()
	if err != nil {
		return "", err
	}
	reductions := t.reductionsOf(loop)
	if len(reductions) == 0 {
		return "", errors.New("the loop has no floating-point sum in a local variable")
	}
	for _, r := range reductions {
		neutral, operator := "0", " += "
		if r.isProduct() {
			neutral, operator = "1", " *= "
		}
		own := l.add(r.variable, t.typeName(r.variable.Type), neutral)
		for _, use := range namings(loop, r.variable) {
			l.with[use] = own
		}
		l.after = append(l.after, l.each()+" "+r.variable.Name+operator+own+";")
	}
	l.write()
	return fmt.Sprintf("keep %d partial results of `%s`, and combine them after the loop", laneCount, reductions[0].variable.Name), nil
}

// An extreme is a statement that gives a variable a value if that compares so with it.
type extreme struct {
	statement, variable, value *node
	relation                   string
	// others are the further assignments that are then made.
	others []*node
}

func (t *task) extremeOf(statement *node) (e extreme, ok bool) {
	e.statement = unwrapped(statement)
	var test, assignment *node
	switch s := e.statement; {
	case s.Is("IfStmt") && !s.Has(clangast.HasElse|clangast.HasInit):
		test = bare(s.Inner[0])
		for _, inner := range statementsOf(s.Last()) {
			if inner = unwrapped(inner); !isBinary(inner, "=") || variableOf(inner.Inner[0]) == nil {
				return e, false
			} else if names(test, variableOf(inner.Inner[0])) && assignment == nil {
				assignment, e.value = inner, inner.Last()
			} else {
				e.others = append(e.others, inner)
			}
		}
	case isBinary(s, "=") && bare(s.Last()).Is("ConditionalOperator") && variableOf(bare(s.Last()).Last()) == variableOf(s.Inner[0]):
		assignment, test, e.value = s, bare(bare(s.Last()).Inner[0]), bare(s.Last()).Inner[1]
	case isBinary(s, "=") && bare(s.Last()).Is("CallExpr"):
		c := callOf(bare(s.Last()))
		if c.callee == nil || !c.callee.InStd() || len(c.arguments) != 2 || variableOf(c.arguments[0]) != variableOf(s.Inner[0]) {
			return e, false
		}
		assignment, e.value, e.relation = s, c.arguments[1], map[string]string{"max": ">", "min": "<"}[c.callee.Name]
	}
	if assignment == nil {
		return e, false
	}
	if e.variable = variableOf(assignment.Inner[0]); test != nil && isBinary(test, "<", ">", "<=", ">=") {
		for i, relation := range []string{test.Op, mirrored[test.Op]} {
			if compared := test.Inner[i]; variableOf(test.Inner[1-i]) == e.variable && t.isWritten(compared) && t.isWritten(e.value) && t.quote(bare(compared)) == t.quote(bare(e.value)) {
				e.relation = relation
			}
		}
	}
	// A value that is narrowed when it is assigned would compare differently the next time.
	return e, e.relation != "" && e.variable != nil && e.variable.Type.Class == clangast.Float && t.isSealed(e.variable) && !names(e.value, e.variable) &&
		t.effectsOf(e.value).isPure() && !t.deducesOther(e.value) && (isSameType(bare(e.value).Type, e.variable.Type) || t.isAbsolute(bare(e.value), e.variable.Type))
}

// isAbsolute reports whether an expression is fabs of a value of a type, which thus holds it exactly.
func (t *task) isAbsolute(n *node, typ *clangast.Type) bool {
	return n.Is("CallExpr") && len(n.Inner) == 2 && callOf(n).callee != nil && callOf(n).callee.Name == "fabs" && !callOf(n).callee.IsOwn() && isSameType(bare(n.Last()).Type, typ)
}

// extremeInLanes finds a floating-point minimum or maximum in lanes. A NaN is passed over as before.
func extremeInLanes(t *task) (string, error) {
	l, err := t.lanesOf()
	if err != nil {
		return "", err
	}
	n := l.nest
	var found []extreme
	var last []string
	for _, statement := range statementsOf(n.body) {
		e, ok := t.extremeOf(statement)
		if !ok || n.loop.Holds(e.variable) || slices.ContainsFunc(namings(n.loop, e.variable), func(use *node) bool { return !statement.Holds(use) }) {
			continue
		}
		v := e.variable.Name
		if len(e.others) > 0 {
			search, err := l.search(e)
			if err != nil {
				return "", err
			}
			last = []string{search}
		}
		own, value := l.add(e.variable, t.typeName(e.variable.Type), v), t.freshName("value")
		choice := []string{
			t.declaration(e.variable.Type, value, t.rewritten(t.span(e.value), l.with), true),
			fmt.Sprintf("%s = %s %s %[1]s ? %[2]s : %[1]s;", own, value, e.relation),
		}
		edit := rewrite.Edit{Span: t.statementSpan(statement), Text: choice[0] + "\n" + t.source.indent(int(statement.Begin.Offset)) + choice[1]}
		if !n.body.Is("CompoundStmt") {
			edit.Start, edit.Text = t.header(n.loop).End, t.block(n.loop, "", choice...)
		}
		l.edits = append(l.edits, edit)
		l.after = append(l.after, fmt.Sprintf("%s %s = %s %s %[2]s ? %[3]s : %[2]s;", l.each(), v, own, e.relation))
		found = append(found, e)
	}
	if len(found) == 0 {
		return "", errors.New("the loop keeps no floating-point minimum or maximum in a local variable")
	}
	l.write(last...)
	return fmt.Sprintf("find `%s` in %d lanes, and combine them after the loop", found[0].variable.Name, laneCount), nil
}

// search returns a second loop, which makes an extreme's other assignments where it is first found.
func (l *lanes) search(e extreme) (string, error) {
	n := l.nest
	isAssigned := func(v *node) bool {
		return slices.ContainsFunc(n.writes(), func(a access) bool { return a.root == v && v != n.counter })
	}
	if len(statementsOf(n.body)) != 1 || len(e.relation) != 1 || !l.isDeadAfter(n.counter, n.loop) || mentions(e.value, isAssigned) || slices.ContainsFunc(e.others, func(other *node) bool {
		return !l.isSealed(variableOf(other.Inner[0])) || mentions(other.Last(), isAssigned) || !l.effectsOf(other.Last()).isPure()
	}) {
		return "", errors.New("the loop does more with its minimum or maximum than note where it is")
	}
	v := e.variable.Name
	first := l.freshName(v + "_before")
	l.before = append(l.before, l.declaration(e.variable.Type, first, v, true))
	var assignments []string
	for _, statement := range statementsOf(e.statement.Last()) {
		assignments = append(assignments, l.textOf(l.statementSpan(statement)))
	}
	step := l.source.step(int(n.loop.Begin.Offset))
	match := l.block(n.loop, "if ("+l.comparand(e.value)+" == "+v+")", append(assignments, "break;")...)
	header := fmt.Sprintf("for (%s = %s; %s != %s && %s; %s)", n.counter.Name, l.quote(n.start), v, first, l.quote(n.test), l.quote(partsOf(n.loop).step))
	return l.block(n.loop, header, indented(match, step)), nil
}
