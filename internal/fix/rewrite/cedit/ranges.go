package cedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// splitRange splits a loop at the iteration where a store meets a fixed element, or an access that
// runs the other way.
func splitRange(t *task) (string, error) {
	n, err := t.rising()
	if err != nil {
		return "", err
	}
	inside := n.within(n.body)
	var fixed []*node
	for _, a := range inside {
		if !a.write && !a.inCall && a.isExact() && a.at.Type.IsScalar() && isSubscript(unwrapped(a.at)) && !n.varies(a.steps[len(a.steps)-1].index) && n.changes(a.place) {
			fixed = append(fixed, a.at)
		}
	}
	if len(fixed) > 0 {
		return t.firstThat(fixed, "", func(t *task, element *node) (string, error) { return t.splitAtFixed(n, element) })
	}
	return t.splitAtCrossing(n)
}

// subscriptOf returns the last subscript of an access as it is written, and its value as
// stride * counter + rest.
func (n *nest) subscriptOf(a access) (written *node, stride int64, rest sum, ok bool) {
	at := unwrapped(a.at)
	if a.inCall || !isSubscript(at) || !a.isExact() || a.steps[len(a.steps)-1].kind != element || n.isRedirected(a.place) || bare(at.Last()).Type.Class != clangast.Integer {
		return nil, 0, sum{}, false
	}
	index := a.steps[len(a.steps)-1].index
	factor, rest := index.split(n.counter)
	// The index must be all that is written: a pointer that the body has moved adds to it.
	ok = factor.isConstant() && !n.varies(rest) && n.values[at.Last()].minus(index).equals(0) && !namesLocalOf(at.Last(), n.body)
	return at.Last(), factor.constant, rest, ok
}

func (t *task) splitAtFixed(n *nest, element *node) (string, error) {
	inside := n.within(n.body)
	read := inside[slices.IndexFunc(inside, func(a access) bool { return a.at == element && !a.write })]
	meeting, _, _, ok := n.subscriptOf(read)
	errOther := errors.New("the fixed element may change in more than one iteration, or before it is read")
	if !ok || !read.always || namesLocalOf(element, n.body) || !n.keeps(element) {
		return "", errOther
	}
	var moving *node
	with := substitution{}
	name := t.nameFor(t.quote(element), "value")
	for _, a := range inside {
		if !a.write && !a.inCall && a.key() == read.key() && isLoaded(a.at) && moving == nil && isSameType(a.at.Type, element.Type) {
			with[a.at] = name
		}
		if !a.write || n.distance(a, read).never {
			continue
		}
		written, stride, rest, ok := n.subscriptOf(a)
		least, _ := n.extent(rest.plus(place{root: n.counter}.content()))
		if r, _ := t.relate(t.function, a.place, read.place); !ok || r != aligned || stride != 1 || len(a.steps) != len(read.steps) || a.at.Around(loopKinds...) != n.loop ||
			!a.always && variableOf(written) != n.counter || moving != nil && !n.values[moving].minus(n.values[written].sum).equals(0) ||
			bare(written).Type.Signed && !bare(meeting).Type.Signed && (!least.isConstant() || least.constant < 0) {
			return "", errOther
		}
		moving = written
	}
	if with[element] == "" {
		return "", errOther
	}
	declaration := t.declaration(element.Type, name, t.quote(element), true)
	if moving == nil {
		guard, err := t.entry(n.loop, n.effects)
		for use := range with {
			t.replace(use, name)
		}
		t.surround(n.loop, surrounding{guard: guard, before: []string{declaration}, declares: true})
		return "read `" + t.quote(element) + "`, which the loop never reaches, before it", err
	}
	step, test := t.source.step(int(n.loop.Begin.Offset)), t.quote(n.test)
	var parts []string
	for _, condition := range []string{test + " && " + t.comparand(moving) + " <= " + t.comparand(meeting), test} {
		parts = append(parts, t.block(n.loop, "if ("+test+")", declaration, indented(t.resumed(n, condition)+t.bodyOf(n.loop, with), step)))
	}
	t.replaceByBlock(n, parts...)
	return "split the loop where it stores to `" + t.quote(element) + "`, and read that once in each part", nil
}

// resumed returns the header of a loop that goes on from the counter's value, under a condition.
func (t *task) resumed(n *nest, condition string) string {
	return "for (; " + condition + "; " + t.quote(partsOf(n.loop).step) + ")"
}

// replaceByBlock puts in a loop's place a block that starts its counter, and then has some statements.
// Their later lines are indented as for the loop.
func (t *task) replaceByBlock(n *nest, statements ...string) {
	start := t.textOf(t.statementSpan(n.loop.Inner[0]))
	step := t.source.step(int(n.loop.Begin.Offset))
	all := []string{start}
	for _, statement := range statements {
		all = append(all, indented(statement, step))
	}
	t.change(t.statementSpan(n.loop), strings.TrimSpace(t.block(n.loop, "", all...)))
}

func (t *task) splitAtCrossing(n *nest) (string, error) {
	errOther := errors.New("the loop's iterations depend on each other in another way than by two accesses that cross")
	var falling *node
	for _, pair := range n.carried() {
		if v := pair[0].root; t.isOutOfReach(pair[0].place) && len(pair[0].steps) == 0 && isSetFirst(statementsOf(n.body), v) {
			continue
		}
		up, down := pair[0], pair[1]
		if _, stride, _, _ := n.subscriptOf(up); stride < 0 {
			up, down = down, up
		}
		_, rise, offset, isUp := n.subscriptOf(up)
		written, fall, _, isDown := n.subscriptOf(down)
		if r, _ := t.relate(t.function, up.place, down.place); r != aligned || len(up.steps) != len(down.steps) || !isUp || !isDown || rise != 1 || fall != -1 || !offset.equals(0) ||
			!down.always || falling != nil && !n.values[falling].minus(n.values[written].sum).equals(0) {
			return "", errOther
		}
		falling = written
	}
	if falling == nil || !n.least.isConstant() || n.least.constant < 0 {
		return "", errOther
	}
	if err := t.checkPromise(n); err != nil {
		return "", err
	}
	last, ok := t.withoutCounter(bare(falling), n.counter)
	pragma, err := t.spellPragma(noOverlap)
	if !ok || err != nil || !isSameType(bare(falling).Type, n.counter.Type) {
		return "", errOther
	}
	if whole := bare(falling); !isPrimary(whole.Inner[0]) || variableOf(whole.Inner[1]) != n.counter {
		last = "(" + last + ")"
	}
	var parts []string
	for _, condition := range []string{t.quote(n.test) + " && " + n.counter.Name + " <= " + last + " / 2", t.quote(n.test)} {
		parts = append(parts, "#pragma "+pragma, t.resumed(n, condition)+t.bodyOf(n.loop, nil))
	}
	t.replaceByBlock(n, parts...)
	return "split the loop in the middle, where its two accesses cross", nil
}

// withoutCounter returns the text of a difference, less the term that is the counter.
func (t *task) withoutCounter(difference, counter *node) (string, bool) {
	if !isBinary(difference, "+", "-") || !isPlain(difference.Last()) && !t.isWritten(difference.Last()) {
		return "", false
	}
	left, right := difference.Inner[0], difference.Inner[1]
	if variableOf(right) == counter {
		return t.quote(left), difference.Op == "-" && !names(left, counter)
	}
	text, ok := t.withoutCounter(bare(left), counter)
	return text + " " + difference.Op + " " + t.quote(right), ok && !names(right, counter)
}
