package cedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

func isAppend(n *node) bool {
	if !n.Is("CXXMemberCallExpr", "CXXOperatorCallExpr") {
		return false
	}
	c := callOf(n)
	return c.isMethodOf([]string{"vector", "basic_string"}, "push_back", "emplace_back") || c.isMethodOf([]string{"basic_string"}, "operator+=") && c.arguments[0].Type.Class == clangast.Integer
}

// reserve makes room in an empty container for all that the loops after it append.
func reserve(t *task) (string, error) {
	return t.firstThat(t.near(t.anchor, isAppend), "the line appends to no std::vector or std::string", func(t *task, appending *node) (string, error) {
		c := callOf(appending)
		container := bare(c.object)
		if !t.isInert(container.Type) && !c.arrow {
			return "", errors.New("moving the elements, as growth does, runs code that may do anything")
		}
		if t.source.count("capacity", int(t.function.Body().Begin.Offset), int(t.function.End.Offset)) > 0 {
			return "", errors.New("the function asks for a capacity")
		}
		var loops []*node
		for loop := appending.Around(loopKinds...); loop != nil && loop.Function() == t.function; loop = loop.Around(loopKinds...) {
			if loops = append(loops, loop); t.isEmptyBefore(container, loop) {
				return t.reserveBefore(loops, appending)
			}
		}
		// To reserve a little more each time would make growth quadratic.
		return "", fmt.Errorf("`%s` is not known to be empty before a loop that appends to it", t.quote(container))
	})
}

// isEmptyBefore reports whether the last statement before a loop to name a container declares it
// empty, or clears it.
func (t *task) isEmptyBefore(container, loop *node) bool {
	block, named := attributed(loop).Parent, container.Find("DeclRefExpr", "MemberExpr")
	if !block.Is("CompoundStmt") || named == nil || t.function.Body().Find("LabelStmt") != nil {
		return false
	}
	for _, statement := range slices.Backward(block.Inner[:slices.Index(block.Inner, attributed(loop))]) {
		statement = unwrapped(statement)
		if v := variableOf(container); v != nil && statement.Is("DeclStmt") && statement.Holds(v) {
			return isAutomatic(v) && v.Init() != nil && unwrapped(v.Init()).Is("CXXConstructExpr") && len(unwrapped(v.Init()).Inner) == 0 && len(namings(statement, v)) == 0
		}
		if statement.Is("CXXMemberCallExpr") && callOf(statement).isMethodOf(sequences, "clear") && isSameExpression(bare(callOf(statement).object), container) &&
			t.quote(bare(callOf(statement).object)) == t.quote(container) {
			return true
		}
		isLocal := variableOf(container) != nil && isAutomatic(variableOf(container)) && variableOf(container).Type.Class == clangast.Named
		if isLocal && names(statement, named.Ref) || !isLocal && !statement.Is("DeclStmt") || !isLocal && t.effectsOf(statement).understood() != nil {
			return false
		}
	}
	return false
}

// reserveBefore takes the loops around an append, from the innermost.
func (t *task) reserveBefore(loops []*node, appending *node) (string, error) {
	outer, container := loops[len(loops)-1], bare(callOf(appending).object)
	all := t.effectsOf(outer)
	switch jump := outer.Find("BreakStmt", "ReturnStmt", "GotoStmt", "CXXThrowExpr"); {
	case all.unknown != nil:
		return "", all.unknown
	case jump != nil && !(jump.Is("BreakStmt") && jump.Around(append([]string{"SwitchStmt"}, loopKinds...)...).Is("SwitchStmt") && len(loops) == 1 && outer.Find("ReturnStmt", "GotoStmt") == nil):
		return "", errors.New(describeJump(jump) + " may end the loop long before its bound")
	case !t.effectsOf(container).isPure() || namesLocalOf(container, outer):
		return "", errors.New("the container is not the same in each iteration")
	case len(loops) > 1 && maySkip(outer, loops[0]):
		return "", errors.New("the inner loop's bound may not exist where that loop is skipped")
	}
	var guards []string
	var factors []factor
	for _, loop := range slices.Backward(loops) {
		if err := t.checkLoop(loop); err != nil {
			return "", err
		}
		guard, count, err := t.tripCount(loop, all, outer)
		if err != nil {
			return "", err
		}
		// A count from bad input may be more than any memory holds, which a container's size is not.
		if all.quits != nil && !strings.HasSuffix(count.text, ".size()") {
			return "", errors.New(describeJump(all.quits) + " may end the loop long before its bound")
		}
		if factors = append(factors, count); guard != "" {
			guards = append(guards, guard)
		}
	}
	appends := 0
	for n := range loops[0].All() {
		if isAppend(n) && n.Around(loopKinds...) == loops[0] && isSameExpression(bare(callOf(n).object), container) && !isGuarded(n, loops[0]) {
			appends++
		}
	}
	if appends > 1 {
		factors = append(factors, factor{fmt.Sprint(appends), true})
	}
	statement := t.operand(container) + map[bool]string{false: ".", true: "->"}[callOf(appending).arrow] + "reserve(" + product(factors) + ");"
	if len(guards) > 0 {
		statement = "if (" + strings.Join(guards, " && ") + ") " + statement
	}
	t.surround(outer, surrounding{before: []string{statement}})
	return "reserve room in `" + t.quote(container) + "` before the loop", nil
}

// maySkip reports whether an iteration of a loop may pass over one within it.
func maySkip(outer, inner *node) bool {
	return outer.Any(func(n *node) bool { return n.Is("ContinueStmt") && !inner.Holds(n) }) ||
		inner.Around("IfStmt", "SwitchStmt") != outer.Around("IfStmt", "SwitchStmt")
}

// A factor is an expression's text.
type factor struct {
	text      string
	isPrimary bool
}

// product multiplies in size_t.
func product(factors []factor) string {
	var texts []string
	for i, f := range factors {
		switch {
		case len(factors) > 1 && i == 0 && !(f.isPrimary && strings.HasSuffix(f.text, ".size()")):
			f.text = "static_cast<std::size_t>(" + f.text + ")"
		case len(factors) > 1 && !f.isPrimary:
			f.text = "(" + f.text + ")"
		}
		texts = append(texts, f.text)
	}
	return strings.Join(texts, " * ")
}

// tripCount returns how often a loop runs, as it can be computed before one around it, and the
// condition under which that holds.
func (t *task) tripCount(loop *node, all *effects, outer *node) (guard string, _ factor, _ error) {
	errUnknown := errors.New("the number of iterations is not known before the loop")
	isKnown := func(n *node) bool { return all.keeps(n) && !namesLocalOf(n, outer) }
	hasInner := partsOf(loop).body.Find(loopKinds...) != nil // whose bound need exist only if this loop runs
	if loop.Is("CXXForRangeStmt") {
		walked := loop.Inner[1].Inner[0].Init()
		if !t.isStandard(walked.Type, append([]string{"span", "basic_string_view"}, containers...)...) || !walked.Has(clangast.LValue) || !isKnown(walked) ||
			loop != outer && !t.effectsOf(walked).cannotFault() {
			return "", factor{}, errUnknown
		}
		if hasInner {
			guard = t.operand(walked) + ".size() > 0"
		}
		return guard, factor{t.operand(walked) + ".size()", true}, nil
	}
	c, err := all.counted(loop)
	if err != nil || c.stride < 0 || c.relation == "!=" || !isKnown(c.start) || !isKnown(c.bound) || !c.least.isConstant() || c.least.constant < 0 {
		return "", factor{}, errUnknown
	}
	count := t.argument(c.bound)
	if c.least.constant != 0 {
		count = t.comparand(c.bound) + " - " + t.operand(c.start)
	}
	if c.stride > 1 {
		count = fmt.Sprintf("(%s) / %d", count, c.stride)
	}
	if c.relation == "<=" || c.stride > 1 {
		count = "(" + count + ") + std::size_t(1)"
	}
	if bare(c.bound).Type.Signed || c.least.constant != 0 || hasInner {
		guard, err = t.firstTest(c)
	}
	return guard, factor{count, count == t.argument(c.bound) && isPrimary(bare(c.bound))}, err
}
