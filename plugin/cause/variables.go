//go:build llvm

package cause

import (
	"regexp"
	"slices"

	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// A chain is the way from a variable's value in one iteration to its value in the next.
type chain struct {
	variable *instruction
	// steps holds the instructions on that way, with the variable. It is empty if there is no way.
	steps set
	// ordered lists the steps in the order of the body, without the variables.
	ordered []*instruction
}

func (l *loop) chainOf(variable *instruction) chain {
	c := chain{variable: variable, steps: set{}}
	before := closure(variable, func(in *instruction) []*instruction {
		inputs := l.inputs(in)
		if in.op == llvm.OpPhi && !l.isVariable(in) {
			inputs = append(inputs, l.branchesBefore(in.block)...)
		}
		return inputs
	})
	for in := range closure(variable, func(in *instruction) []*instruction { return in.users }) {
		if before[in] {
			c.steps[in] = true
		}
	}
	c.ordered = slices.DeleteFunc(c.steps.inOrder(), l.isVariable)
	return c
}

// only reports whether every step passes one of the tests.
func (c chain) only(tests ...func(*instruction) bool) bool {
	return !slices.ContainsFunc(c.ordered, func(in *instruction) bool {
		return !slices.ContainsFunc(tests, func(test func(*instruction) bool) bool { return test(in) })
	})
}

var (
	assignment   = regexp.MustCompile(`[^=!<>]=[^=]|<<=|>>=|\+\+|--`)
	isChoice     = is(llvm.OpSelect, llvm.OpPhi)
	isComparison = is(llvm.OpICmp, llvm.OpFCmp, llvm.OpBr)
)

func isExtreme(in *instruction) bool {
	return in.op == llvm.OpCall && hasPrefix(calleeName(in.Value), "llvm.smax", "llvm.smin", "llvm.umax", "llvm.umin", "llvm.maxnum", "llvm.minnum")
}

// adds reports whether a step adds something from outside the chain to the chain's value.
func (l *loop) adds(c chain) func(*instruction) bool {
	return func(in *instruction) bool {
		carried := slices.DeleteFunc(l.inputs(in), func(from *instruction) bool { return !c.steps[from] })
		if len(carried) != 1 {
			return false
		}
		switch in.op {
		case llvm.OpAdd, llvm.OpFAdd:
			return true
		case llvm.OpSub, llvm.OpFSub, llvm.OpGetElementPtr:
			return in.operands[0] == carried[0].Value
		}
		return in.op == llvm.OpCall && hasPrefix(calleeName(in.Value), "llvm.fmuladd", "llvm.fma.") && in.operands[2] == carried[0].Value
	}
}

// update quotes the statement that changes a variable.
func (l *loop) update(c chain) quote {
	steps := slices.DeleteFunc(slices.Clone(c.ordered), func(in *instruction) bool { return isChoice(in) || isComparison(in) || isCast(in) })
	for _, step := range steps {
		if q := l.placeOf(step).expression("update"); assignment.MatchString(q.text) {
			return q
		}
	}
	q := l.placeOf(append(steps, c.ordered...)...).expression("update")
	if len(steps) > 0 {
		return q.guarded() // the update has been hoisted out of an if, and has the location of the test
	}
	return q
}

// use returns an instruction outside a chain that needs one of its intermediate values, or nil.
func (l *loop) use(c chain) *instruction {
	uses := set{}
	for step := range c.steps {
		for _, user := range step.users {
			// The vectorizer moves the store of a running result to a fixed address out of the loop.
			if a := l.accessOf(user.Value); !c.steps[user] && (a == nil || !a.stores() || !a.Invariant) {
				uses[user] = true
			}
		}
	}
	if located := uses.first(func(in *instruction) bool { return l.placeOf(in).known() }); located != nil {
		return located
	}
	return uses.first(func(*instruction) bool { return true })
}

func (l *loop) pointerChases() {
	for _, variable := range l.instructions {
		if !l.isVariable(variable) || l.variables[variable].Accepted || l.reread[variable] {
			continue
		}
		_, next := l.ends(variable)
		for _, origin := range l.origins(next) {
			load := l.byValue[origin]
			if load == nil || load.op != llvm.OpLoad || !l.slice(load.operands[0])[variable] {
				continue
			}
			l.blamed[variable], l.blamed[load] = true, true
			q := l.quote(load)
			l.add(illegal, q.place, builder.PointerChase{Load: q.value()})
		}
	}
}

// isSplitCounter reports whether a variable's next value joins copies of one increment.
func (l *loop) isSplitCounter(variable *instruction) bool {
	if !l.isVariable(variable) || l.variables[variable].Accepted {
		return false
	}
	_, next := l.ends(variable)
	var increments []*instruction
	for _, origin := range l.origins(next) {
		if in := l.byValue[origin]; in == nil || in.op != llvm.OpPhi || in == variable {
			increments = append(increments, in)
		}
	}
	return len(increments) > 1 && !slices.ContainsFunc(increments, func(in *instruction) bool {
		return in == nil || in.op != llvm.OpAdd || in.operands[0] != variable.Value || !slices.Equal(in.operands, increments[0].operands)
	})
}

func (l *loop) hasSplitCounter() bool { return slices.ContainsFunc(l.instructions, l.isSplitCounter) }

// carriedVariables reports the variables that keep the iterations in order, less those that stand for
// a dependence through memory.
func (l *loop) carriedVariables(dependences []dependence) {
	var chains, reductions []chain
	for _, variable := range l.instructions {
		if !l.isVariable(variable) || l.reread[variable] || l.blamed[variable] || wideType(variable.Type()) != "" {
			continue
		}
		_, next := l.ends(variable)
		switch phi := l.variables[variable]; {
		case slices.ContainsFunc(dependences, func(d dependence) bool { return d.sink == variable || d.source.Value == next }):
		case !phi.Accepted:
			chains = append(chains, l.chainOf(variable))
		case phi.Ordered.IsNil():
		case phi.Induction:
			q := l.update(l.chainOf(variable))
			l.add(illegal, q.place, builder.FloatInduction{Update: q.value()})
		default:
			reductions = append(reductions, l.chainOf(variable))
		}
	}
	l.orderedReductions(reductions)
	// An extreme goes first, since it explains the variables that hold its position.
	slices.SortStableFunc(chains, func(a, b chain) int { return toInt(l.findsExtreme(b)) - toInt(l.findsExtreme(a)) })
	done := set{}
	for _, c := range chains {
		if !done[c.variable] {
			for step := range c.steps {
				done[step] = true
			}
			l.reportChain(c, done)
		}
	}
}

func reductionName(c chain) string {
	if c.steps.first(is(llvm.OpFMul)) != nil {
		return "product"
	}
	return "sum"
}

// findsExtreme reports whether a variable is replaced by each value that compares above or below it.
func (l *loop) findsExtreme(c chain) bool {
	if !c.only(isChoice, isComparison, isCast, isExtreme) {
		return false
	}
	if c.steps.first(isExtreme) != nil {
		return true
	}
	comparison := c.steps.first(is(llvm.OpICmp, llvm.OpFCmp))
	return comparison != nil && slices.ContainsFunc(c.ordered, func(choice *instruction) bool {
		return isChoice(choice) && slices.ContainsFunc(l.inputs(choice), func(kept *instruction) bool {
			return !c.steps[kept] && slices.ContainsFunc(comparison.operands, func(compared llvm.Value) bool { return l.areAlike(kept.Value, compared) })
		})
	})
}

// areAlike reports whether two values are one expression, which the loop may compute twice.
func (l *loop) areAlike(a, b llvm.Value) bool {
	x, y := l.byValue[a], l.byValue[b]
	switch {
	case a == b:
		return true
	case x == nil || y == nil || x.op == llvm.OpPhi || y.op == llvm.OpPhi:
		return false
	case isCast(x):
		return l.areAlike(x.operands[0], b)
	case isCast(y):
		return l.areAlike(a, y.operands[0])
	}
	return x.op == y.op && slices.EqualFunc(x.operands, y.operands, l.areAlike)
}

func (l *loop) reportChain(c chain, done set) {
	if len(c.ordered) == 0 {
		l.lateDefinition(c.variable)
		return
	}
	update, use, adds := l.update(c), l.use(c), l.adds(c)
	isFloat := c.variable.Type().Kind() == llvm.TypeFloat || c.variable.Type().Kind() == llvm.TypeDouble
	choice := c.steps.first(func(in *instruction) bool { return isChoice(in) && !l.isVariable(in) })
	isSum := c.only(adds, isChoice, isCast) && slices.ContainsFunc(c.ordered, adds) && c.steps.first(func(in *instruction) bool { return l.isVariable(in) && in != c.variable }) == nil
	isProduct := isFloat && c.only(is(llvm.OpFMul), isChoice) && c.steps.first(is(llvm.OpFMul)) != nil
	switch {
	case l.isSplitCounter(c.variable):
		l.blamed[c.variable] = true
		condition := l.condition(choice)
		l.add(illegal, condition.place, builder.SplitCounter{Condition: condition.value()})
	case l.findsExtreme(c):
		l.extreme(c, isFloat, done)
	case c.only(isChoice, isCast) && choice != nil:
		condition := l.condition(choice)
		b := builder.LastValue{Update: condition.value()}
		if use != nil {
			b.Use = l.placeOf(use).expression("use").optional()
		}
		l.add(illegal, condition.place, b)
	case isSum && len(l.reread) > 0 && choice == nil && l.stepsByRereadValues(c):
		l.blamed[c.variable] = true
	case isSum && l.conditionalIndex(c, choice != nil):
	case (isSum || isProduct) && use != nil:
		l.blamed[c.variable] = true
		l.add(illegal, update.place, builder.RunningValue{Update: update.value(), Use: l.placeOf(use).expression("use").value()})
	case (isSum || isProduct) && isFloat && choice != nil:
		condition := l.condition(choice)
		l.add(illegal, update.place, builder.ConditionalReduction{Operation: reductionName(c), Update: update.value(), Condition: condition.value()})
	case (isSum || isProduct) && isFloat && c.steps.first(isCast) != nil:
		l.add(illegal, update.place, builder.MixedReduction{Update: update.value()})
	case (isSum || isProduct) && isFloat && !c.ordered[0].MayReassociate():
		l.add(illegal, update.place, builder.Reduction{Operation: reductionName(c), Update: update.value()})
	case isSum || isProduct:
		// A plain sum that LLVM rejects for the sake of something else, such as an exit that reads it.
	default:
		l.blamed[c.variable] = true
		l.add(illegal, update.place, builder.Recurrence{Update: update.value()})
	}
}

// stepsByRereadValues reports whether a sum would be a counter if its step were read only once.
func (l *loop) stepsByRereadValues(c chain) bool {
	return !slices.ContainsFunc(c.ordered, func(step *instruction) bool {
		return slices.ContainsFunc(l.inputs(step), func(from *instruction) bool { return !c.steps[from] && !l.follows(from.Value, false) })
	})
}

func (l *loop) extreme(c chain, isFloat bool, done set) {
	// What the running extreme is compared for, besides finding the next one.
	decided := closure(c.variable, func(in *instruction) []*instruction {
		if in.op == llvm.OpBr {
			return slices.DeleteFunc(slices.Clone(l.instructions), func(phi *instruction) bool {
				return phi.op != llvm.OpPhi || l.isVariable(phi) || !slices.Contains(l.branchesBefore(phi.block), in)
			})
		}
		if in == c.variable || c.steps[in] || isComparison(in) || isChoice(in) && !l.isVariable(in) {
			return in.users
		}
		return nil
	})
	hasPosition := false
	for in := range decided {
		if l.isVariable(in) && in != c.variable && l.chainOf(in).only(isChoice, isCast) {
			done[in], hasPosition = true, true
		}
	}
	test := l.placeOf(decided.first(is(llvm.OpICmp, llvm.OpFCmp)), c.ordered[0]).expression("test")
	switch use := l.use(c); {
	case hasPosition:
		l.add(illegal|unprofitable, test.place, builder.IndexOfExtreme{Update: test.value()})
	case use != nil:
		update := l.update(c)
		l.add(illegal, update.place, builder.RunningValue{Update: update.value(), Use: l.placeOf(use).expression("use").value()})
	case isFloat:
		l.add(illegal, test.place, builder.FloatExtreme{Update: test.value()})
	}
}

// conditionalIndex reports a sum that is the position of an access and grows only in some iterations.
func (l *loop) conditionalIndex(c chain, hasChoice bool) bool {
	addsTest := slices.ContainsFunc(c.ordered, func(step *instruction) bool {
		return slices.ContainsFunc(l.inputs(step), func(from *instruction) bool {
			return !c.steps[from] && isCast(from) && from.operands[0].Type().String() == "i1"
		})
	})
	if !hasChoice && !addsTest {
		return false
	}
	for _, a := range l.accesses {
		if l.slice(a.pointer)[c.variable] {
			update := l.update(c)
			l.blamed[c.variable] = true
			l.add(illegal, update.place, builder.ConditionalIndex{Access: l.quote(a.instruction).value(), Update: update.value()})
			return true
		}
	}
	return false
}

// lateDefinition reports a value from the previous iteration that is used before it is computed anew.
func (l *loop) lateDefinition(variable *instruction) {
	_, next := l.ends(variable)
	definition := l.byValue[next]
	if l.wrapAround(variable) || definition == nil || l.isVariable(definition) {
		return
	}
	// A counter that aliasing keeps in memory comes back through a load, and that has its record.
	if slices.ContainsFunc(l.inputs(definition), func(from *instruction) bool { return l.reread[from] }) && l.follows(next, false) {
		l.blamed[variable] = true
		return
	}
	use := closure(variable, func(in *instruction) []*instruction {
		if in != variable && l.isVariable(in) {
			return nil
		}
		return in.users
	}).first(func(in *instruction) bool {
		return in.order < definition.order && (in.op == llvm.OpLoad || in.op == llvm.OpStore || in.op == llvm.OpBr || in.op.IsCall() && !l.analyses.Call(in.Value).Widens)
	})
	// A load that tests for the end runs ahead only because the loop has been rotated.
	if use != nil && !l.opaque && (definition.op != llvm.OpLoad || len(l.UncountedExits()) == 0) {
		update := l.placeOf(definition).expression("update")
		l.blamed[variable] = true
		l.add(illegal, update.place, builder.LateDefinition{Use: l.placeOf(use).expression("use").value(), Update: update.value()})
	}
}

// wrapAround reports an index that trails the counter, and starts from some other value.
func (l *loop) wrapAround(variable *instruction) bool {
	trailed := variable
	for range len(l.variables) {
		_, next := l.ends(trailed)
		if trailed = l.slice(next).first(l.isVariable); trailed == nil || !l.follows(next, true) && trailed.Value != next {
			return false
		}
		if !l.variables[trailed].Induction {
			continue
		}
		for _, a := range l.accesses {
			if l.slice(a.pointer)[variable] {
				q := l.quote(a.instruction)
				l.blamed[variable] = true
				l.add(illegal, q.place, builder.WrapAround{Access: q.value()})
				return true
			}
		}
		break
	}
	return false
}
