package cedit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
)

// rising returns the hot loop if it counts up by one to a bound, and its body may be written twice.
func (t *task) rising() (*nest, error) {
	n, err := t.hotNest()
	if err != nil {
		return nil, err
	}
	if n.stride != 1 || n.relation == "!=" || t.hasPragmas(n.loop) || t.isC89() {
		return nil, errors.New("the loop does not plainly count up by one")
	}
	for declared := range n.body.All() {
		if declared.Is("VarDecl") && !isAutomatic(declared) || declared.Is("LambdaExpr") {
			return nil, errors.New("the loop has a static variable or a lambda, which must not be written twice")
		}
	}
	return n, nil
}

// bodyOf returns the text that follows a loop's header, with a substitution and some edits made.
func (t *task) bodyOf(loop *node, with substitution, edits ...rewrite.Edit) string {
	return t.rewritten(rewrite.Span{File: t.source.path, Start: t.header(loop).End, End: t.statementSpan(loop).End}, with, edits...)
}

// peel runs a loop's first iterations apart. In the rest, a variable that carries the counter over
// from an earlier iteration is the counter less a constant.
func peel(t *task) (string, error) {
	n, err := t.rising()
	if err != nil {
		return "", err
	}
	if !isLiteral(n.start) || !n.least.isConstant() || !t.isDeadAfter(n.counter, n.loop) {
		return "", errors.New("the loop does not start at a constant, or its counter is read after it")
	}
	statements := statementsOf(n.body)
	// lags holds, for each such variable, how far behind the counter it is at the top of the body.
	lags, assignedAt := map[*node]int64{}, map[*node]int{}
	for range statements {
		for i, statement := range statements {
			assignment := unwrapped(statement)
			if !isBinary(assignment, "=") {
				continue
			}
			v, from := variableOf(assignment.Inner[0]), variableOf(assignment.Inner[1])
			if v == nil || from == nil || from != n.counter && lags[from] == 0 || lags[v] != 0 || !t.isSealed(v) || n.loop.Holds(v) || !isSameType(v.Type, n.counter.Type) ||
				slices.ContainsFunc(n.writes(), func(a access) bool { return a.root == v && !assignment.Holds(a.at) }) {
				continue
			}
			if lags[v], assignedAt[v] = lags[from]+1, i; from != n.counter && assignedAt[from] < i {
				lags[v]--
			}
		}
	}
	with, deepest := substitution{}, int64(0)
	var peeled []string
	for i, statement := range statements {
		for use := range statement.All() {
			if v := use.Ref; use.Is("DeclRefExpr") && lags[v] > 0 && i <= assignedAt[v] && isLoaded(use) {
				if with[use], deepest = inPlaceOf(use, shifted(n.counter.Name, -lags[v]), false), max(deepest, lags[v]); !slices.Contains(peeled, v.Name) {
					peeled = append(peeled, v.Name)
				}
			}
			if use.Is("VarDecl") && use.Name == n.counter.Name {
				return "", errors.New("the loop's body hides its counter")
			}
		}
	}
	if deepest == 0 {
		return "", errors.New("no variable carries the counter over from an earlier iteration")
	}
	next := strconv.FormatInt(n.least.constant+deepest, 10)
	first := t.rewritten(t.header(n.loop), substitution{n.test: n.counter.Name + " < " + next + " && " + t.quote(n.test)}) + t.bodyOf(n.loop, nil)
	for use, text := range with {
		t.replace(use, text)
	}
	slices.SortFunc(t.plan.Edits, func(a, b rewrite.Edit) int { return a.Start - b.Start })
	t.replace(n.start, t.restarted(n.counted, next, "int"))
	t.surround(n.loop, surrounding{before: []string{first}})
	return fmt.Sprintf("run the loop up to %s apart, and in the rest write %s in terms of `%s`", next, rewrite.List(peeled), n.counter.Name), nil
}
