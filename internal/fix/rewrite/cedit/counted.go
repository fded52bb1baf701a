package cedit

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// A counted loop is a for loop that steps one counter by a constant, from a start to a bound that
// it does not change.
type counted struct {
	loop, body, counter *node
	// start and bound are expressions, and test the comparison of the counter with the bound.
	start, bound, test *node
	// relation is that comparison with the counter on its left.
	relation string
	stride   int64
	// least and most bound the counter's values.
	least, most sum
}

var (
	errNotCounted = errors.New("the loop does not step one integer by a constant, up to a fixed bound")
	mirrored      = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
)

// initialized returns the one variable to which a for loop first gives a value, and that value.
func initialized(loop *node) (variable, value *node) {
	switch first := unwrapped(loop.Inner[0]); {
	case !loop.Is("ForStmt"):
	case first.Is("DeclStmt") && len(first.Inner) == 1 && first.Inner[0].Init() != nil:
		return first.Inner[0], first.Inner[0].Init()
	case isBinary(first, "=") && variableOf(first.Inner[0]) != nil:
		return variableOf(first.Inner[0]), first.Inner[1]
	}
	return nil, nil
}

// counted reads a loop, which the effects hold. Its start and its bound are not yet known to stay.
func (e *effects) counted(loop *node) (*counted, error) {
	parts := partsOf(loop)
	c := &counted{loop: loop, body: parts.body}
	const wide = 32
	if c.counter, c.start = initialized(loop); c.counter == nil || parts.condition == nil || parts.step == nil || parts.variable != nil ||
		c.counter.Type.Class != clangast.Integer || c.counter.Type.Bits < wide || !e.isSealed(c.counter) || c.start.Is("InitListExpr") {
		return nil, errNotCounted
	}
	switch step := unwrapped(parts.step); {
	case !stores(step) || variableOf(step.Inner[0]) != c.counter:
	case step.Is("UnaryOperator"):
		c.stride = map[string]int64{"++": 1, "--": -1}[step.Op]
	case e.values[step.Inner[1]].isConstant() && step.Inner[1].Type.Class == clangast.Integer:
		c.stride = map[string]int64{"+=": 1, "-=": -1}[step.Op] * e.values[step.Inner[1]].constant
	}
	if c.test = unwrapped(parts.condition); !c.test.Is("BinaryOperator") || c.test.Inner[0].Type.Class != clangast.Integer || c.stride == 0 {
		return nil, errNotCounted
	}
	if c.relation, c.bound = c.test.Op, c.test.Inner[1]; variableOf(c.test.Inner[0]) != c.counter {
		if c.relation, c.bound = mirrored[c.test.Op], c.test.Inner[0]; variableOf(c.test.Inner[1]) != c.counter {
			return nil, errNotCounted
		}
	}
	first, last := e.values[c.start].sum, e.values[c.bound].sum
	switch rises := c.stride > 0; {
	case rises && (c.relation == "<" || c.relation == "!=" && c.stride == 1):
		c.least, c.most = first, last.minus(constant(1))
	case rises && c.relation == "<=":
		c.least, c.most = first, last
	case !rises && (c.relation == ">" || c.relation == "!=" && c.stride == -1):
		c.least, c.most = last.plus(constant(1)), first
	case !rises && c.relation == ">=" && (c.counter.Type.Signed || last.isConstant() && last.constant >= -c.stride):
		c.least, c.most = last, first
	default:
		return nil, errNotCounted
	}
	if names(c.start, c.counter) || names(c.bound, c.counter) || !e.effectsOf(c.start, c.bound).isPure() ||
		slices.ContainsFunc(e.within(c.body), func(a access) bool { return a.write && a.root == c.counter }) {
		return nil, errNotCounted
	}
	return c, nil
}

// declares reports whether the counter ends with the loop.
func (c *counted) declares() bool { return c.loop.Holds(c.counter) }

// A nest is one counted loop, or two, whose iterations all run to their end.
type nest struct {
	*effects
	*counted
	// inner is set if the accesses are compared across both loops.
	inner *counted
}

// mostAccesses bounds the loops whose accesses are compared in pairs.
const mostAccesses = 600

// nestOf returns a loop whose statements may be moved, as far as their dependences allow.
func (t *task) nestOf(loop *node) (*nest, error) {
	e := t.effectsOf(loop)
	if err := e.runsThrough(); err != nil {
		return nil, err
	}
	c, err := e.counted(loop)
	switch {
	case err != nil:
		return nil, err
	case len(e.accesses) > mostAccesses:
		return nil, errors.New("the loop is too long to rearrange")
	case !e.keeps(c.start) || !e.keeps(c.bound):
		return nil, errors.New("the loop may change its own start or bound")
	}
	return &nest{effects: e, counted: c}, nil
}

// hotNest is nestOf the request's loop, which may have no pragma that the edit would have to follow.
func (t *task) hotNest() (*nest, error) {
	loop, err := t.loopAt(t.offset)
	if err != nil {
		return nil, err
	}
	if t.hasPragmas(partsOf(loop).body) {
		return nil, errors.New("the loop has a pragma in it")
	}
	return t.nestOf(loop)
}

// isDeadAfter reports whether nothing reads the value that a loop leaves in a local variable.
func (u *unit) isDeadAfter(v, loop *node) bool {
	if loop.Holds(v) {
		return true
	}
	if !u.isSealed(v) || v.Function().Body().Find("LabelStmt") != nil {
		return false
	}
	// A loop around this one, within the variable's life, comes back to what stands before it.
	from := loop
	for around := loop.Around(loopKinds...); around != nil && !partsOf(around).body.Holds(v); around = around.Around(loopKinds...) {
		from = around
	}
	return !slices.ContainsFunc(slices.Concat(u.named[v], u.hiddenUsesOf(v)), func(use *node) bool {
		if use.Begin.Offset < from.Begin.Offset || loop.Holds(use) && from == loop || isStored(use) && outside(use).Parent.Op == "=" {
			return false
		}
		for around := use.Around("ForStmt"); around != nil; around = around.Around("ForStmt") {
			if variable, value := initialized(around); variable == v && !names(value, v) && (loop.Holds(around) || !around.Holds(loop)) && around.Find("CaseStmt", "DefaultStmt") == nil {
				return false
			}
			if body := partsOf(around).body; body.Holds(use) && isSetFirst(statementsOf(body), v) && (loop.Holds(around) || !around.Holds(loop)) && around.Find("CaseStmt", "DefaultStmt") == nil {
				return false
			}
		}
		return true
	})
}

// entry returns a condition that holds just if a loop's body is entered, and under which the whole loop
// may be skipped. It is empty if the body is always entered.
func (t *task) entry(loop *node, e *effects) (string, error) {
	errUnknown := errors.New("whether the loop runs at all cannot be tested before it")
	parts := partsOf(loop)
	switch {
	case loop.Is("DoStmt"), parts.condition == nil:
		return "", nil
	case loop.Is("CXXForRangeStmt"):
		walked := loop.Inner[1].Inner[0].Init()
		if walked.Type.Class == clangast.Array {
			return "", nil
		}
		if loop.Inner[0].Kind != "" || !t.isStandard(walked.Type, containers...) || !walked.Has(clangast.LValue) || !t.effectsOf(walked).isPure() {
			return "", errUnknown
		}
		return "!" + t.operand(walked) + ".empty()", nil
	case parts.variable != nil:
		return "", errUnknown
	}
	if down := bare(parts.condition); loop.Is("WhileStmt") && isOperator(down, "--") && down.Has(clangast.Postfix) {
		if v := variableOf(down.Inner[0]); v != nil && t.isDeadAfter(v, loop) {
			return v.Name + " != 0", nil
		}
	}
	if !t.effectsOf(parts.condition).isPure() {
		return "", errUnknown
	}
	if loop.Is("WhileStmt") || loop.Inner[0].Kind == "" {
		return t.quote(parts.condition), nil
	}
	v, first := initialized(loop)
	if v == nil || !t.isDeadAfter(v, loop) || !t.isSealed(v) || !t.effectsOf(first).isPure() || !v.Type.IsScalar() || first.Is("InitListExpr") {
		return "", errUnknown
	}
	if c, err := e.counted(loop); err == nil {
		return t.firstTest(c)
	}
	if !isSameType(bare(first).Type, v.Type) {
		return "", errUnknown
	}
	with := substitution{}
	for _, use := range namings(parts.condition, v) {
		with[use] = t.operand(first)
	}
	return t.rewritten(t.span(parts.condition), with), nil
}

// firstTest returns a counted loop's condition on its first value.
func (t *task) firstTest(c *counted) (string, error) {
	if c.least.isConstant() && c.most.isConstant() && 0 <= c.least.constant && c.least.constant <= c.most.constant && isLiteral(c.start) && isLiteral(c.bound) {
		return "", nil
	}
	return t.comparand(c.bound) + " " + mirrored[c.relation] + " " + t.firstValue(c), nil
}

func isLiteral(n *node) bool { return bare(n).Is("IntegerLiteral") && isPlain(bare(n)) }

// firstValue returns a counted loop's start, as a value that compares with the bound as the counter does.
func (t *task) firstValue(c *counted) string {
	written, bound := bare(c.start), bare(c.bound).Type
	k, err := strconv.Atoi(written.Op)
	if isSameType(written.Type, c.counter.Type) || written.Is("IntegerLiteral") && err == nil && k <= largest && written.Type.Signed && (c.counter.Type.Signed || !bound.Signed) {
		return t.comparand(c.start)
	}
	return t.cast(t.typeName(c.counter.Type), t.quote(c.start), isPrimary(c.start))
}

// restarted returns a text of some type as it may replace a loop's start, from which the counter may take its own type.
func (t *task) restarted(c *counted, text, typ string) string {
	if c.declares() && typ != c.counter.Type.Plain && t.count(c.counter, "auto")+t.count(c.counter, "__auto_type") > 0 {
		return t.cast(t.typeName(c.counter.Type), text, true)
	}
	return text
}

// comparand is quote with the parentheses that the text needs beside a comparison.
func (t *task) comparand(n *node) string {
	if written := bare(n); isBinary(written, "+", "-", "*", "/", "%") || written.Is("UnaryOperator", "CStyleCastExpr") {
		return t.quote(n)
	}
	return t.operand(n)
}

// isStandard reports whether a type is one of the standard library's classes.
func (u *unit) isStandard(typ *clangast.Type, classes ...string) bool {
	records := u.records(typ)
	return typ.Class == clangast.Named && len(records) > 0 && !slices.ContainsFunc(records, func(record *node) bool {
		return !record.InStd() || !slices.Contains(classes, record.Name)
	})
}

// shifted returns a variable's name plus a constant.
func shifted(name string, by int64) string {
	if by == 0 {
		return name
	}
	return name + cmp.Or(map[bool]string{true: " - "}[by < 0], " + ") + strings.TrimPrefix(strconv.FormatInt(by, 10), "-")
}
