package cedit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// An access is a read or a write of a place.
type access struct {
	place
	write bool
	// at is the expression that names the place, or if inCall is set, the call that reaches it.
	at     *node
	inCall bool
	// always is set if it is made whenever its statement's block is entered: for a loop's body, in
	// every iteration.
	always bool
}

// effects are all that a piece of code may do, what it calls included.
type effects struct {
	*unit
	function *node
	// accesses are in the order of evaluation.
	accesses []access
	// leaks are the places whose address is kept, compared or handed to code that is not in sight.
	leaks []place
	// unknown is the first construct that is not understood. Nothing else is complete if it is set.
	unknown error
	// unseen is the first call of code that is not in sight. The accesses have what it is lent.
	unseen *node
	// leaves is the first statement or call by which control may leave the code, but for its end and a
	// break; breaks and continues are those of the code's outermost loop.
	leaves, breaks, continues *node
	// quits is the first throw or call by which the user's code, at any depth, is seen to give up.
	quits *node
	// traps is set if it does what not every value allows: it divides integers or converts to them, casts to a
	// derived class, or calls a function that may overflow or never end.
	traps bool
	// indexesScratch is set if it has a varying subscript into a variable or a temporary of its own, which
	// thus stays in memory.
	indexesScratch bool
	// values holds what the code's own expressions come to, and places what its objects are.
	values map[*node]value
	places map[*node]place
	// varying holds the answers of varies.
	varying map[string]bool
}

// effectsOf analyses some statements or expressions of one function, which run in that order.
// The result may be shared.
func (u *unit) effectsOf(code ...*node) *effects {
	if len(code) > 1 || u.recurring {
		return u.walk(&walker{code: code})
	}
	const mostKept = 64
	if u.walked[code[0]] == nil {
		if len(u.walked) == mostKept {
			clear(u.walked)
		}
		u.walked[code[0]] = u.walk(&walker{code: code})
	}
	return u.walked[code[0]]
}

func (u *unit) walk(w *walker) *effects {
	code := w.code
	w.stored = map[*node][]assignment{}
	// A pointer may be assigned after it is used, and be used again in the next iteration.
	for range 2 {
		w.effects = &effects{unit: u, function: code[0].Function(), values: map[*node]value{}, places: map[*node]place{}, varying: map[string]bool{}}
		w.frame, w.budget = &frame{bound: map[*node]value{}, self: place{root: self}.pointee()}, walkBudget
		for _, n := range code {
			w.statement(n)
		}
		if len(w.stored) == 0 {
			break
		}
	}
	return w.effects
}

// understood returns an error unless all that the code does is known.
func (e *effects) understood() error {
	if e.unknown == nil && e.unseen != nil {
		return fmt.Errorf("what %s does is not in sight", describeCall(e.unseen))
	}
	return e.unknown
}

// runsThrough returns an error unless the code is understood, and ends only at its end.
func (e *effects) runsThrough() error {
	if jump := cmp.Or(e.leaves, e.breaks, e.continues); e.understood() == nil && jump != nil {
		return errors.New(describeJump(jump) + " may cut an iteration short")
	}
	return e.understood()
}

// isPure reports whether the code only reads.
func (e *effects) isPure() bool { return e.runsThrough() == nil && len(e.writes()) == 0 }

func (e *effects) writes() []access {
	return slices.DeleteFunc(slices.Clone(e.accesses), func(a access) bool { return !a.write })
}

// within returns the accesses that a part of the code makes.
func (e *effects) within(part *node) []access {
	return slices.DeleteFunc(slices.Clone(e.accesses), func(a access) bool { return !part.Holds(a.at) })
}

// meets reports whether the unit shows that two places may overlap at any two times.
func (e *effects) meets(p, q place) bool {
	r, pairs := e.relate(e.function, p, q)
	return r == tangled || r == aligned && !slices.ContainsFunc(pairs, func(pair [2]sum) bool {
		return pair[0].isConstant() && pair[1].isConstant() && pair[0].constant != pair[1].constant && !e.isRedirected(p)
	})
}

// isRedirected reports whether the code may change a pointer on the way to a place.
func (e *effects) isRedirected(p place) bool { return slices.ContainsFunc(p.pointers(), e.changes) }

// changes reports whether the unit shows that the code may write a place.
func (e *effects) changes(p place) bool {
	key := fmt.Sprint(p.key(), p.deep)
	answer, ok := e.varying[key]
	if !ok || p.root == nil {
		e.varying[key] = true
		answer = slices.ContainsFunc(e.accesses, func(a access) bool { return a.write && e.meets(a.place, p) })
		e.varying[key] = answer
	}
	return answer
}

// varies reports whether a value may change while the code runs, but for its counters.
func (e *effects) varies(s sum, counters ...*node) bool {
	return slices.ContainsFunc(s.atoms(), func(a *atom) bool {
		return a.erratic || !(a.variable != nil && slices.Contains(counters, a.variable)) && slices.ContainsFunc(a.reads, e.changes)
	})
}

// keeps reports whether an expression only reads, and only what the code leaves as it is. Of an
// object, that is said of its address.
func (e *effects) keeps(expression *node) bool {
	own := e.effectsOf(expression)
	return own.isPure() && !slices.ContainsFunc(own.accesses, func(a access) bool { return e.changes(a.place) })
}

// cannotFault reports whether code that only reads may run where the source does not run it, given
// some accesses that are made there.
func (e *effects) cannotFault(made ...access) bool {
	return e.isPure() && !e.traps && !slices.ContainsFunc(e.accesses, func(a access) bool { return !isValid(a.place, made) })
}

// mayOverflow reports whether code has arithmetic that not all values allow.
func mayOverflow(code *node) bool {
	return code.Any(func(n *node) bool {
		return isOperator(n, "<<", ">>") && !bare(n.Last()).Is("IntegerLiteral") || n.Type.Class == clangast.Integer && n.Type.Signed && isOperator(n, "+", "-", "*", "<<") && n.Find("DeclRefExpr", "MemberExpr") != nil
	})
}

// mayNotEnd reports whether code has a loop or a jump, other than a macro's do and while.
func mayNotEnd(code *node) bool {
	return code.Any(func(n *node) bool {
		return n.Is("GotoStmt") || n.Is(loopKinds...) && !n.Is("CXXForRangeStmt") && !(n.Is("DoStmt") && bare(n.Last()).Op == "0")
	})
}

// isValid reports whether a place is sure to exist: it is a member of a variable, of what a
// reference or this stands for, or of an object that one of the accesses touches.
func isValid(p place, made []access) bool {
	if !p.isExact() || p.root.Child("WeakAttr") != nil {
		return false
	}
	if isPunned(p) {
		return slices.ContainsFunc(made, func(a access) bool { return a.always && a.key() == p.key() })
	}
	n := len(p.steps)
	for n > 0 && p.steps[n-1].kind == member {
		n--
	}
	if n == 0 || n == 2 && p.steps[1].index.equals(0) && p.steps[0].kind == followed && (p.root == self || p.root.Type.Class == clangast.Reference) {
		return true
	}
	// A program may allocate only as much of a union as the member that it uses.
	for i := n; i < len(p.steps); i++ {
		if p.steps[i].field.Parent.Op == "union" {
			n = i + 1
		}
	}
	object := p.prefix(n)
	return slices.ContainsFunc(made, func(a access) bool { return a.always && len(a.steps) >= n && a.prefix(n).key() == object.key() })
}

// isPunned reports whether a place is a bool or an enumeration in a union. Another member's bytes
// need be no value of that type, and would not survive a load and a store.
func isPunned(p place) bool {
	var last *node
	isShared := false
	for _, s := range p.steps[p.baseLength():] {
		if s.kind == member {
			last, isShared = s.field, isShared || s.field.Parent.Op == "union"
		}
	}
	return isShared && (last.Type.Bits == 1 || last.Type.Class == clangast.Named)
}

func describeCall(n *node) string {
	if n.Is(callKinds...) && callOf(n).callee != nil {
		return "the call of `" + callOf(n).callee.Name + "`"
	} else if n.Is(callKinds...) {
		return "a call through a pointer"
	} else if n.Is("CXXTryStmt") {
		return "a `try` block"
	}
	return "making or destroying a `" + n.Type.Written + "`"
}

func describeJump(n *node) string {
	keyword, ok := map[string]string{"ReturnStmt": "return", "GotoStmt": "goto", "BreakStmt": "break", "ContinueStmt": "continue", "CXXThrowExpr": "throw"}[n.Kind]
	if ok {
		return "a `" + keyword + "`"
	}
	return describeCall(n)
}
