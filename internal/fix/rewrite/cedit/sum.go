package cedit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An atom is a value that is not broken down further: what a place holds, or the result of an
// operation that is not linear.
type atom struct {
	key string
	// reads are the places on which it depends, and variable is set if it is just a variable's value.
	reads    []place
	variable *node
	// erratic is set if nothing is known of it, so that it need not equal itself.
	erratic bool
}

// A term is a product of atoms, in the order of their keys, and a factor.
type term struct {
	atoms  []*atom
	factor int64
}

// A sum is a polynomial in atoms. It takes integers of 32 bits or more as unbounded: where two
// subscripts differ by a wrap-around, one of them is out of any array that a loop of this kind walks.
type sum struct {
	constant int64
	terms    map[string]term
}

// largest bounds the numbers in a sum, so that none wraps around in 32 bits.
const largest = 1<<31 - 1

func constant(n int64) sum { return sum{constant: n} }

func (a *atom) sum() sum { return sum{terms: map[string]term{a.key: {[]*atom{a}, 1}}} }

func erratic() sum { return (&atom{key: "?", erratic: true}).sum() }

func (s sum) isConstant() bool { return len(s.terms) == 0 }

func (s sum) equals(n int64) bool { return s.isConstant() && s.constant == n }

func (s sum) key() string {
	key := fmt.Sprint(s.constant)
	for _, name := range slices.Sorted(maps.Keys(s.terms)) {
		key += fmt.Sprintf("%+d%s", s.terms[name].factor, name)
	}
	return key
}

func (s sum) atoms() (all []*atom) {
	for _, t := range s.terms {
		all = append(all, t.atoms...)
	}
	return all
}

func (s sum) isErratic() bool {
	return slices.ContainsFunc(s.atoms(), func(a *atom) bool { return a.erratic })
}

func (s sum) plus(other sum) sum {
	total := sum{s.constant + other.constant, maps.Clone(s.terms)}
	if s.isErratic() || other.isErratic() || max(total.constant, -total.constant) > largest {
		return erratic()
	}
	for name, t := range other.terms {
		if total.terms == nil {
			total.terms = map[string]term{}
		}
		if t.factor += total.terms[name].factor; t.factor == 0 {
			delete(total.terms, name)
		} else if total.terms[name] = t; max(t.factor, -t.factor) > largest {
			return erratic()
		}
	}
	return total
}

func (s sum) minus(other sum) sum { return s.plus(other.times(constant(-1))) }

func (s sum) times(other sum) (product sum) {
	const mostTerms = 16
	if len(s.terms)*len(other.terms) > mostTerms {
		return erratic()
	}
	parts := func(s sum) []term { return append(slices.Collect(maps.Values(s.terms)), term{factor: s.constant}) }
	for _, a := range parts(s) {
		for _, b := range parts(other) {
			product = product.plus(term{slices.Concat(a.atoms, b.atoms), a.factor * b.factor}.sum())
		}
	}
	return product
}

func (t term) sum() sum {
	if len(t.atoms) == 0 || t.factor == 0 {
		return constant(t.factor)
	}
	atoms := slices.SortedFunc(slices.Values(t.atoms), func(a, b *atom) int { return strings.Compare(a.key, b.key) })
	var name string
	for _, a := range atoms {
		name += a.key
	}
	return sum{terms: map[string]term{name: {atoms, t.factor}}}
}

// split writes the sum as stride * variable + rest. The stride has the variable in it if the sum is
// not linear in that.
func (s sum) split(variable *node) (stride, rest sum) {
	rest = constant(s.constant)
	for _, t := range s.terms {
		if at := slices.IndexFunc(t.atoms, func(a *atom) bool { return a.variable == variable }); at >= 0 {
			stride = stride.plus(term{slices.Delete(slices.Clone(t.atoms), at, at+1), t.factor}.sum())
		} else {
			rest = rest.plus(t.sum())
		}
	}
	return stride, rest
}

// opaque returns the result of an operation on which nothing can be computed, but which is the same
// whenever its operands are.
func opaque(operation string, operands ...sum) sum {
	result := &atom{key: "(" + operation}
	for _, operand := range operands {
		if operand.isErratic() {
			return erratic()
		}
		result.key += " " + operand.key()
		for _, a := range operand.atoms() {
			result.reads = append(result.reads, a.reads...)
		}
	}
	const longest = 2000
	if result.key += ")"; len(result.key) > longest {
		return erratic()
	}
	return result.sum()
}
