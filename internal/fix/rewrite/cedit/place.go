package cedit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// A place is an object, as the way to it from a variable. im->px[i] is im, followed, element 0,
// member px, followed, element i. A reference is a pointer here.
type place struct {
	// root is a variable, self, a temporary's expression, or a function for its result. If it is
	// nil the place is one of among, or with none of those, anywhere.
	root  *node
	steps []step
	among []place
	// deep is set if it stands also for all that it owns or points to.
	deep bool
}

// The roots that are no node of a tree: the pointer this, and errno.
var (
	self  = &node{Kind: "this", Type: &clangast.Type{}}
	errno = &node{Kind: "errno", Type: &clangast.Type{}}
)

type stepKind uint8

const (
	member stepKind = iota
	element
	followed
	// reinterpreted goes on with another type, and so may be anywhere in the object.
	reinterpreted
)

type step struct {
	kind  stepKind
	field *node
	index sum
}

func (p place) isAnywhere() bool { return p.root == nil && len(p.among) == 0 }

// options returns the places that p may be.
func (p place) options() []place {
	if len(p.among) > 0 {
		return p.among
	}
	return []place{p}
}

func oneOf(places ...place) place {
	const most = 12
	var all []place
	for _, p := range places {
		for _, option := range p.options() {
			if len(all) <= most && !slices.ContainsFunc(all, option.isSame) {
				all = append(all, option)
			}
		}
	}
	switch {
	case len(all) == 1:
		return all[0]
	case len(all) > most:
		return place{}
	}
	return place{among: all}
}

// each applies a change to all the places that p may be.
func (p place) each(change func(place) place) place {
	var changed []place
	for _, option := range p.options() {
		if !option.isAnywhere() {
			option = change(option)
		}
		changed = append(changed, option)
	}
	if len(changed) == 1 {
		return changed[0]
	}
	return oneOf(changed...)
}

func (p place) then(steps ...step) place {
	return p.each(func(p place) place { return place{root: p.root, steps: slices.Concat(p.steps, steps)} })
}

func (p place) pointee() place { return p.then(step{kind: followed}, step{kind: element}) }

func (p place) withAll() place {
	return p.each(func(p place) place { return place{root: p.root, steps: p.steps, deep: true} })
}

// moved returns the place some elements on.
func (p place) moved(by sum) place {
	return p.each(func(p place) place {
		last := len(p.steps) - 1
		switch {
		case by.equals(0):
			return p
		case last < 0 || p.steps[last].kind != element:
			return p.reinterpret()
		}
		return place{root: p.root, steps: append(slices.Clone(p.steps[:last]), step{kind: element, index: p.steps[last].index.plus(by)})}
	})
}

// loosened returns any element of the array that the place is in.
func (p place) loosened() place {
	return p.each(func(p place) place {
		if last := len(p.steps) - 1; last >= 0 && p.steps[last].kind == element {
			return p.moved(erratic())
		}
		return p
	})
}

// reinterpret returns what a converted pointer to the place may reach: all of its array, or else all
// of the object that it is a member of.
func (p place) reinterpret() place {
	return p.each(func(p place) place {
		keep := len(p.steps)
		for keep > 0 && p.steps[keep-1].kind == element {
			keep--
		}
		if keep == len(p.steps) || keep > 0 && p.steps[keep-1].kind == reinterpreted {
			keep = p.baseLength()
		}
		return place{root: p.root, steps: append(slices.Clone(p.steps[:keep]), step{kind: reinterpreted}, step{kind: element, index: erratic()})}
	})
}

// baseLength returns the number of steps up to the last pointer that is followed.
func (p place) baseLength() int {
	n := len(p.steps)
	for n > 0 && p.steps[n-1].kind != followed {
		n--
	}
	return n
}

// isDirect reports whether the place lies within its root.
func (p place) isDirect() bool { return p.root != nil && p.baseLength() == 0 }

// isIndexed reports whether a subscript on the way to the place is no constant.
func (p place) isIndexed() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return !s.index.isConstant() })
}

func (p place) prefix(n int) place { return place{root: p.root, steps: p.steps[:n:n]} }

// pointers returns the places of the pointers that are followed on the way.
func (p place) pointers() (all []place) {
	for n, s := range p.steps {
		if s.kind == followed {
			all = append(all, p.prefix(n))
		}
	}
	return all
}

func (p place) key() string {
	key := fmt.Sprintf("%p", p.root)
	for _, s := range p.steps {
		switch s.kind {
		case member:
			key += fmt.Sprintf(".%p", s.field)
		case element:
			key += "[" + s.index.key() + "]"
		default:
			key += fmt.Sprint("*", s.kind)
		}
	}
	return key
}

// isSame is whether the keys are equal.
func (p place) isSame(q place) bool {
	return p.root == q.root && slices.EqualFunc(p.steps, q.steps, func(a, b step) bool {
		return a.kind == b.kind && a.field == b.field && a.index.constant == b.index.constant && maps.EqualFunc(a.index.terms, b.index.terms, func(a, b term) bool { return a.factor == b.factor })
	})
}

// isExact reports whether the place is known, given the values that lead to it.
func (p place) isExact() bool {
	return p.root != nil && !slices.ContainsFunc(p.steps, func(s step) bool { return s.kind == reinterpreted || s.index.isErratic() })
}

// content returns the number that the place holds.
func (p place) content() sum {
	if !p.isExact() {
		return erratic()
	}
	loaded := &atom{key: "<" + p.key() + ">", reads: append(p.pointers(), p)}
	for _, s := range p.steps {
		for _, a := range s.index.atoms() {
			loaded.reads = append(loaded.reads, a.reads...)
		}
	}
	if len(p.steps) == 0 {
		loaded.variable = p.root
	}
	return loaded.sum()
}

// A relation says how two places lie to each other. A later one is closer.
type relation uint8

const (
	// apart places never overlap.
	apart relation = iota
	// unrelated places are reached by different pointers, and nothing in the unit shows that they overlap.
	unrelated
	// aligned places are reached in one way, and overlap just if each pair of their subscripts is equal.
	aligned
	// tangled places may overlap in any way.
	tangled
)

// relate compares two places of a function. For aligned ones it returns the pairs of subscripts.
func (u *unit) relate(function *node, p, q place) (relation, [][2]sum) {
	if p.root == nil || q.root == nil {
		return u.relateOptions(function, p, q), nil
	}
	if p.root == q.root {
		var pairs [][2]sum
		n, shared := 0, min(len(p.steps), len(q.steps))
		for ; n < shared && p.steps[n].kind == q.steps[n].kind && p.steps[n].field == q.steps[n].field && p.steps[n].kind != reinterpreted; n++ {
			if p.steps[n].kind == element {
				pairs = append(pairs, [2]sum{p.steps[n].index, q.steps[n].index})
			}
		}
		within := p.baseLength() <= n && q.baseLength() <= n
		switch {
		case n == shared && (within || p.deep && n == len(p.steps) || q.deep && n == len(q.steps)):
			return aligned, pairs
		case n < shared && !areSeparate(p.steps[n], q.steps[n]):
			return tangled, nil
		case n < shared && p.followsLibraryPointer(n) && q.followsLibraryPointer(n):
			return tangled, nil
		case within && !p.deep && !q.deep:
			return apart, nil
		}
	} else if p.isDirect() && q.isDirect() && !p.deep && !q.deep {
		if isAlias(p.root) || isAlias(q.root) {
			return tangled, nil
		}
		return apart, nil
	}
	if u.isOutOfReach(p) || u.isOutOfReach(q) {
		return apart, nil
	}
	if u.pointsTo().meet(function, p, q) {
		return tangled, nil
	}
	return unrelated, nil
}

func (u *unit) relateOptions(function *node, p, q place) (closest relation) {
	for _, a := range p.options() {
		for _, b := range q.options() {
			if a.isAnywhere() || b.isAnywhere() {
				if !u.isOutOfReach(a) && !u.isOutOfReach(b) {
					return tangled
				}
			} else if r, _ := u.relate(function, a, b); r >= aligned {
				return tangled
			} else {
				closest = max(closest, r)
			}
		}
	}
	return closest
}

// isOutOfReach reports whether no pointer leads to a place.
func (u *unit) isOutOfReach(p place) bool {
	return p.isDirect() && !p.deep && (p.root == self || p.root == errno || p.root.Type.Class == clangast.Reference || u.isSealed(p.root))
}

// followsLibraryPointer reports whether a step is to a pointer in one of the standard library's objects, and
// the place is behind that. Those of one object, such as a vector's start and end, lead into the same memory.
func (p place) followsLibraryPointer(n int) bool {
	return p.baseLength() > n && isLibraryPointer(p.steps[n].field)
}

func isLibraryPointer(field *node) bool {
	return field.Is("FieldDecl") && field.InStd() && field.Type.Class == clangast.Pointer
}

// areSeparate reports whether two different steps from one object lead to different parts of it.
func areSeparate(a, b step) bool {
	return a.kind == member && b.kind == member && a.field.Parent.Op != "union" && b.field.Parent.Op != "union"
}

func isAlias(variable *node) bool {
	return variable.Child("AliasAttr", "AsmLabelAttr", "WeakRefAttr") != nil
}
