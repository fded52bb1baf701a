package cedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// A swap is the interchange of a loop with the one around it.
type swap struct {
	*task
	nest *nest
	// statements are those of the outer body, of which the one at core is the inner loop, or guard: an if around it.
	statements []*node
	core       int
	guard      *node
	// accumulator is a scalar that the inner loop computes and target, which then stands for it, receives.
	accumulator, target *node
	// outerHeader and innerHeader are the headers in their new places.
	outerHeader, innerHeader string
}

// interchange swaps a loop with the one around it. Other statements of that get loops of their own.
func interchange(t *task) (string, error) {
	loop, err := t.loopAt(t.offset)
	if err != nil {
		return "", err
	}
	outer := loop.Around(loopKinds...)
	if outer == nil || outer.Function() != t.function {
		return "", errors.New("the loop is in no other")
	}
	if err := t.checkLoop(outer); err != nil {
		return "", err
	}
	if t.hasPragmas(outer) {
		return "", errors.New("a loop of the nest has a pragma")
	}
	s := &swap{task: t}
	if s.nest, err = t.nestOf(outer); err != nil {
		return "", err
	}
	inner, err := s.nest.effects.counted(loop)
	if err != nil {
		return "", err
	}
	s.statements = statementsOf(s.nest.body)
	s.core = slices.IndexFunc(s.statements, func(statement *node) bool { return statement.Holds(loop) })
	if core := s.statements[s.core]; core.Is("IfStmt") && !core.Has(clangast.HasElse|clangast.HasInit|clangast.Constexpr) && isPlain(core) && soleStatement(core.Last()) == loop {
		s.guard = core
	} else if soleStatement(core) != loop {
		return "", errors.New("the loop is not directly in the other")
	}
	if inner.counter == s.nest.counter || !t.isDeadAfter(s.nest.counter, outer) || !t.isDeadAfter(inner.counter, loop) {
		return "", errors.New("a counter is read after its loop")
	}
	if t.Argument == IfStrided && !s.gains(inner) {
		return "", errors.New("the inner loop walks memory in smaller steps than the outer one")
	}
	s.findAccumulator()
	if err := s.checkDistribution(); err != nil {
		return "", err
	}
	s.nest.inner = inner
	if err := s.checkOrder(); err != nil {
		return "", err
	}
	guard, err := s.headers()
	if err != nil {
		return "", err
	}
	s.write(guard)
	if len(s.statements) > 1 {
		return "give the nest's other statements loops of their own, and interchange the two loops", nil
	}
	return "interchange the two loops", nil
}

// IfStrided, as the argument of result.Interchange, declines unless more accesses gain than lose.
const IfStrided = "if-strided"

func (s *swap) gains(inner *counted) bool {
	// cost is 1 if a counter takes an access from row to row.
	cost := func(a access, counter *node) int {
		for i, part := range a.steps {
			if stride, _ := part.index.split(counter); !stride.equals(0) && (!stride.equals(1) || slices.ContainsFunc(a.steps[i+1:], func(later step) bool { return later.kind == element })) {
				return 1
			}
		}
		return 0
	}
	gain := 0
	for _, a := range s.nest.within(inner.body) {
		gain += cost(a, inner.counter) - cost(a, s.nest.counter)
	}
	return gain > 0
}

// findAccumulator looks for s = first; loop; target = f(s), where nothing else reaches s or the target.
func (s *swap) findAccumulator() {
	if s.core == 0 || s.core+1 == len(s.statements) || s.guard != nil {
		return
	}
	first, last := unwrapped(s.statements[s.core-1]), unwrapped(s.statements[s.core+1])
	var v, start *node
	if first.Is("DeclStmt") && len(first.Inner) == 1 {
		v, start = first.Inner[0], first.Inner[0].Init()
	} else if isBinary(first, "=") {
		v, start = variableOf(first.Inner[0]), first.Inner[1]
	}
	if v == nil || start == nil || start.Is("InitListExpr") || names(start, v) || !v.Type.IsScalar() || !s.isSealed(v) || !s.isDeadAfter(v, s.nest.loop) || !isBinary(last, "=") {
		return
	}
	target := unwrapped(last.Inner[0])
	stores := slices.DeleteFunc(s.nest.within(last), func(a access) bool { return !a.write })
	if !isSameType(target.Type, v.Type) || !isPrimary(target) || !names(last.Inner[1], v) || names(target, v) || namesLocalOf(target, s.nest.body) || len(stores) != 1 ||
		!stores[0].isExact() || target.Is("MemberExpr") && target.Ref.Has(clangast.BitField) || s.nest.distance(stores[0], stores[0]).isCarried() {
		return
	}
	for _, a := range s.nest.within(s.nest.body) {
		isElsewhere := a.root == v && !first.Holds(a.at) && !last.Holds(a.at) && !s.statements[s.core].Holds(a.at)
		isReached := (a.at != stores[0].at || !a.write) && !s.nest.distance(stores[0], a).never
		movesTarget := a.write && slices.ContainsFunc(s.nest.within(target), func(read access) bool { return !read.write && !s.nest.distance(a, read).never })
		if isElsewhere || isReached || movesTarget {
			return
		}
	}
	for declared := range s.nest.body.All() {
		if declared.Is("VarDecl") && hasOther(target, declared) {
			return
		}
	}
	s.accumulator, s.target = v, target
}

// groups returns the accesses before the core, in it, and after it, less those to scalars that do
// not link them.
func (s *swap) groups() (groups [3][]access) {
	for i, statement := range s.statements {
		own := slices.DeleteFunc(s.nest.accessesOf([]piece{{statement: statement}})[0], func(a access) bool {
			if a.root == nil || len(a.steps) > 0 {
				return false
			}
			for loop := a.at.Around("ForStmt"); statement.Holds(loop); loop = loop.Around("ForStmt") {
				if counter, start := initialized(loop); counter == a.root && !names(start, counter) && s.isDeadAfter(counter, loop) {
					return true
				}
			}
			return a.root == s.accumulator
		})
		group := min(max(i-s.core, -1), 1) + 1
		groups[group] = append(groups[group], own...)
	}
	return groups
}

func (s *swap) checkDistribution() error {
	if _, err := s.pieces(s.nest, s.statements, false); err != nil {
		return err
	}
	groups := s.groups()
	if before := s.nest.precedence(groups[:], nil, true); before[1][0] || before[2][0] || before[2][1] {
		return errors.New("the outer loop's other statements cannot run apart from the inner loop")
	}
	return nil
}

// checkOrder returns an error if an iteration may depend on one that would come to run after it.
func (s *swap) checkOrder() error {
	n := s.nest
	inside := n.within(n.inner.body)
	for _, a := range inside {
		if a.root != nil && len(a.steps) == 0 && (a.root == s.accumulator || s.isExactSum(a.root) || s.isPrivate(a.root)) {
			continue
		}
		for _, b := range inside {
			if d := n.distance(a, b); d.mayBe(0, 1) && d.mayBe(1, -1) || d.mayBe(0, -1) && d.mayBe(1, 1) {
				return errors.New("an iteration may depend on one that the new order would put after it")
			}
		}
	}
	if s.guard != nil && (!n.isSettled(s.guard.Inner[0]) || names(s.guard.Inner[0], n.inner.counter) || hasOther(s.guard.Inner[0], n.inner.counter)) {
		return errors.New("the nest may change the condition around its inner loop")
	}
	return nil
}

// isPrivate reports whether each iteration gives a variable a value before it reads it, and nothing
// reads it afterwards.
func (s *swap) isPrivate(v *node) bool {
	n := s.nest
	return s.isSealed(v) && isSetFirst(statementsOf(n.inner.body), v) && s.isDeadAfter(v, n.loop) &&
		!slices.ContainsFunc(namings(n.loop, v), func(use *node) bool { return !n.inner.body.Holds(use) })
}

// isSetFirst reports whether the first of some statements to name a variable just assigns to it.
func isSetFirst(statements []*node, v *node) bool {
	at := slices.IndexFunc(statements, func(statement *node) bool { return names(statement, v) })
	if at < 0 {
		return false
	}
	first := unwrapped(statements[at])
	return isBinary(first, "=") && variableOf(first.Inner[0]) == v && !names(first.Inner[1], v)
}

// isExactSum reports whether the inner loop only adds to a variable, in a type in which the order
// cannot matter: an unsigned one, or one that is too wide for its terms to overflow.
func (s *swap) isExactSum(v *node) bool {
	uses := namings(s.nest.inner.loop, v)
	const wide = 32
	return v.Type.Class == clangast.Integer && v.Type.Bits >= wide && s.isSealed(v) && len(uses) > 0 && !slices.ContainsFunc(uses, func(use *node) bool {
		update := outside(use).Parent
		if !isStored(use) || !isDiscarded(update) || update.Op != outside(uses[0]).Parent.Op {
			return true
		}
		if update.Op == "++" {
			return false
		}
		term := bare(update.Last()).Type
		return term.Class != clangast.Integer || !isOperator(update, "^=", "|=", "&=") && (update.Op != "+=" || v.Type.Signed && (v.Type.Bits == wide || term.Bits > wide))
	})
}

// headers works out the new headers, and returns the condition under which the inner one may be
// evaluated first.
func (s *swap) headers() (guard string, _ error) {
	outer, inner := s.nest.counted, s.nest.inner
	s.outerHeader, s.innerHeader = s.textOf(s.header(inner.loop)), s.textOf(s.header(outer.loop))
	if slices.ContainsFunc(outer.loop.Inner[:4], func(part *node) bool { return hasOther(part, inner.counter) || names(part, inner.counter) }) ||
		slices.ContainsFunc(s.hiddenIn(inner.loop, outer.counter.Name), func(use *node) bool { return !inner.body.Holds(use) }) ||
		namesLocalOf(inner.start, outer.body) || namesLocalOf(inner.bound, outer.body) || namesLocalOf(partsOf(inner.loop).step.Last(), outer.body) && partsOf(inner.loop).step.Is("CompoundAssignOperator") {
		return "", errors.New("the header of one loop names what the other declares")
	}
	// In a triangle the outer counter is the inner loop's start, or its bound.
	isTriangle := outer.stride == 1 && inner.stride == 1 && outer.relation == "<" && inner.relation == "<" && isSameType(outer.counter.Type, inner.counter.Type) &&
		isLiteral(outer.start)
	fixed := []*node{inner.start, inner.bound}
	switch test := s.quote(outer.test); {
	case s.nest.keeps(inner.start) && s.nest.keeps(inner.bound):
	case isTriangle && variableOf(inner.start) == outer.counter && s.nest.keeps(inner.bound):
		s.outerHeader = s.rewritten(s.header(inner.loop), substitution{inner.start: s.restarted(inner, s.quote(outer.start), bare(outer.start).Type.Plain)})
		s.innerHeader = s.rewritten(s.header(outer.loop), substitution{outer.test: outer.counter.Name + " <= " + inner.counter.Name + " && " + test})
		fixed = fixed[1:]
	case isTriangle && variableOf(inner.bound) == outer.counter && isLiteral(inner.start) && outer.least.constant <= inner.least.constant+1 && isSameType(bare(outer.bound).Type, bare(inner.bound).Type):
		s.outerHeader = s.rewritten(s.header(inner.loop), substitution{inner.bound: s.comparand(outer.bound)})
		s.innerHeader = s.rewritten(s.header(outer.loop), substitution{outer.start: inner.counter.Name + " + 1"})
		fixed = fixed[:1]
	default:
		return "", errors.New("the bounds of the inner loop depend on the outer one")
	}
	if s.effectsOf(fixed...).cannotFault(slices.Concat(s.nest.within(outer.start), s.nest.within(outer.bound))...) && !slices.ContainsFunc(fixed, mayOverflow) && !mayRunAway(inner, fixed) {
		return "", nil
	}
	if s.guard != nil {
		return "", errors.New("the inner loop's bound may not exist where its condition fails")
	}
	return s.firstTest(outer)
}

// mayRunAway reports whether a loop that is meant to be empty may instead run through all its counter's
// values: it starts past a bound that it must meet, or one of some limits wraps around below zero.
func mayRunAway(c *counted, limits []*node) bool {
	var wraps func(n *node) bool
	seen := map[*node]bool{}
	wraps = func(n *node) bool {
		if v := n.Ref; n.Is("DeclRefExpr") && v.Is("VarDecl") && isAutomatic(v) && v.Init() != nil && v.Type.Class == clangast.Integer && !seen[v] {
			seen[v] = true
			return v.Init().Any(wraps)
		}
		return n.Type.Class == clangast.Integer && !n.Type.Signed && n.Find("DeclRefExpr", "MemberExpr") != nil &&
			(isOperator(n, "-") || isCast(n, "IntegralCast") && n.Last().Type.Signed)
	}
	return c.relation == "!=" && (c.counter.Type.Signed || c.stride < 0 || !c.least.equals(0)) ||
		slices.ContainsFunc(limits, func(limit *node) bool { return limit.Any(wraps) })
}

func (s *swap) write(guard string) {
	outer, inner := s.nest.counted, s.nest.inner
	swaps := []rewrite.Edit{{Span: s.header(inner.loop), Text: s.innerHeader}}
	if s.guard != nil {
		swaps = []rewrite.Edit{{Span: s.header(s.guard), Text: s.innerHeader}, {Span: s.header(inner.loop), Text: s.textOf(s.header(s.guard))}}
	}
	around := surrounding{guard: guard}
	if len(s.statements) == 1 {
		s.plan.Edits = append(append(s.plan.Edits, swaps...), rewrite.Edit{Span: s.header(outer.loop), Text: s.outerHeader})
	} else {
		with := substitution{}
		for _, use := range namings(outer.body, s.accumulator) {
			with[use] = s.quote(s.target)
		}
		var texts []string
		for i, passage := range s.passages(s.statements) {
			statement := s.statements[i]
			switch {
			case s.accumulator != nil && statement.Holds(s.accumulator):
				declared := rewrite.Span{File: passage.File, Start: s.span(statement).Start, End: s.span(s.accumulator.Init()).Start}
				if !s.source.is(s.source.tokenFrom(declared.End)-1, "=") {
					s.fail(errors.New("the accumulator's first value is not given with ="))
				}
				texts = append(texts, s.rewritten(passage, with, rewrite.Edit{Span: declared, Text: s.quote(s.target) + " = "}))
			case s.accumulator != nil && i == s.core+1 && variableOf(unwrapped(statement).Last()) == s.accumulator:
			default:
				texts = append(texts, s.rewritten(passage, with, slices.Clone(swaps)...))
			}
		}
		header := s.textOf(s.header(outer.loop))
		if s.core > 0 {
			around.before = []string{s.block(outer.loop, header, texts[:s.core]...)}
		}
		if rest := texts[s.core+1:]; len(rest) > 0 {
			around.after = []string{s.block(outer.loop, header, rest...)}
		}
		s.change(s.statementSpan(outer.loop), s.block(outer.loop, s.outerHeader, strings.TrimSpace(texts[s.core])))
	}
	if guard != "" || len(s.statements) > 1 {
		s.surround(outer.loop, around)
	}
}
