package rewrite

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A countedLoop is a for loop that steps one counter by a constant, and whose body has no effect
// but its assignments to variables and their elements.
type countedLoop struct {
	*loop
	counter string
	// direction is 1 if the counter rises, and -1 if it falls.
	direction int
}

var errNotCounted = errors.New("the loop is not a plain counted one, free of calls and jumps")

func (l *loop) counted() (*countedLoop, error) {
	clauses := l.split(l.header.first, ";")
	if !l.is(l.extent.first, "for") || len(clauses) != 3 || len(l.directives(l.extent)) > 0 ||
		l.has(l.block, "break", "continue", "return", "goto", "throw", "asm", "__asm__", "static") {
		return nil, errNotCounted
	}
	c := &countedLoop{loop: l}
	for _, a := range l.all {
		if d, _ := l.local(a.root(), a.start()); l.hasEffects(a) || a.exposed || d.ordered() || l.declares(a) && (d.pointers > 0 || d.reference) {
			return nil, errNotCounted
		}
		if clauses[2].holds(a.start()) {
			c.counter = a.root()
		}
	}
	stride := strings.TrimRight(strings.Replace(l.compact(clauses[2]), c.counter, "", 1), "0123456789")
	c.direction = map[string]int{"++": 1, "+=": 1, "--": -1, "-=": -1}[stride]
	if c.direction == 0 || !c.isRepeatable(clauses[0]) {
		return nil, errNotCounted
	}
	return c, nil
}

// isRepeatable reports whether the header would count the same if it ran again after the body, and
// whether each store is to an access that is understood.
func (c *countedLoop) isRepeatable(initial run) bool {
	var stores, assignments int
	var starts bool
	for i := c.extent.first; i <= c.extent.last; i++ {
		if c.assigns(i) {
			assignments++
		}
	}
	for _, a := range c.all {
		switch inHeader := c.header.holds(a.start()); {
		case !a.written:
			continue
		case inHeader != (a.root() == c.counter):
			return false
		case !inHeader && slices.ContainsFunc(c.all, func(b *access) bool { return c.header.holds(b.start()) && relate(a.path, b.path) != apart }):
			return false
		}
		stores, starts = stores+1, starts || initial.holds(a.start()) && len(c.uses(initial, c.counter)) == 1
	}
	return starts && stores == assignments
}

// distance returns how far along the loop's direction a's element lies ahead of b's in one
// iteration: if that is positive, a reaches each element first.
func (c *countedLoop) distance(a, b *access) (distance int, known bool) {
	if len(a.path) != len(b.path) {
		return 0, false
	}
	moving := 0
	for n, s := range a.path {
		other := b.path[n]
		baseA, offsetA, movesA := c.affine(s)
		baseB, offsetB, movesB := c.affine(other)
		switch {
		case movesA && movesB && baseA == baseB:
			moving, distance = moving+1, (offsetA-offsetB)*c.direction
		case !s.equals(other) || s.operator == "[" && c.varies(s.own, ""):
			return 0, false
		}
	}
	return distance, moving == 1
}

// affine reads a subscript as the counter, plus what the loop does not change, plus a constant.
func (c *countedLoop) affine(s step) (base string, offset int, ok bool) {
	inner := run{s.own.first + 1, s.own.last - 1}
	if s.operator != "[" || c.varies(inner, c.counter) {
		return "", 0, false
	}
	if n, err := strconv.Atoi(c.compact(run{inner.last - 1, inner.last})); err == nil && c.is(inner.last-1, "+", "-") {
		offset, inner.last = n, inner.last-2
	}
	uses := c.uses(inner, c.counter)
	if len(uses) != 1 || c.has(inner, "<<", ">>", "&", "|", "^", "?", "<", ">", "==") {
		return "", 0, false
	}
	at := uses[0]
	return c.compact(inner), offset, c.tokens[at].Parent == s.own.first && c.is(at-1, "[", "+") && c.is(at+1, "]", "+", "-")
}

// varies reports whether an expression names anything that the loop writes, but for one variable.
func (c *countedLoop) varies(r run, except string) bool {
	return slices.ContainsFunc(c.all, func(a *access) bool {
		return (a.written || c.declares(a)) && a.root() != except && len(c.uses(r, a.root())) > 0
	})
}

// statementOf returns the index of the body's statement that has an access, or -1.
func (l *loop) statementOf(a *access) int {
	return slices.IndexFunc(l.statements, func(r run) bool { return r.holds(a.start()) })
}

// precedence returns, for each two statements, whether some instance of the first must run before
// one of the second, at any remove. With glued set, statements that share a temporary do both.
func (c *countedLoop) precedence(glued bool) [][]bool {
	before := make([][]bool, len(c.statements))
	for i := range before {
		before[i] = make([]bool, len(c.statements))
	}
	for _, a := range c.all {
		for _, b := range c.all {
			s, t := c.statementOf(a), c.statementOf(b)
			isTemporary := c.declares(a) && a.root() != c.counter
			if s < 0 || t < 0 || s == t || !a.written && !b.written && !isTemporary || relate(a.path, b.path) == apart {
				continue
			}
			distance, known := c.distance(a, b)
			if isTemporary {
				distance, known = 0, !glued
			}
			before[s][t] = before[s][t] || !known || distance > 0 || distance == 0 && s < t
		}
	}
	for via := range before {
		for s := range before {
			for t := range before {
				before[s][t] = before[s][t] || before[s][via] && before[via][t]
			}
		}
	}
	return before
}

// schedule groups the statements that are on a cycle, and orders the groups so that every
// dependence runs forward. A statement moves up only if an earlier one must follow it.
func schedule(before [][]bool) (groups [][]int) {
	placed := make([]bool, len(before))
	var place func(t int)
	place = func(t int) {
		if placed[t] {
			return
		}
		var group []int
		for s := range before {
			if s == t || before[s][t] && before[t][s] {
				group, placed[s] = append(group, s), true
			}
		}
		for s := range before {
			if before[s][t] {
				place(s)
			}
		}
		groups = append(groups, group)
	}
	for t := range before {
		place(t)
	}
	return groups
}
