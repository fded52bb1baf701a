package template

import (
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// Expand returns the pieces of the message that the template gives for the values: its wording
// under remark.TextKey, and a value for each hole.
//
// Holes with one key take its values in turn, and the last again when those run out. A clause is
// chosen when each of its own holes has a value; inside a repeated clause, one not yet taken. An
// optional clause with no hole is left out, and a required hole with no value stays empty.
func (t Template) Expand(values []remark.Arg) []remark.Arg {
	e := expander{values: values, taken: make([]bool, len(values))}
	e.sequence(t, false)
	return e.pieces
}

// Default returns the clause of a Choice for when none has values: the first without a hole, or else
// the first.
func (n Node) Default() Template {
	return n.Clauses[max(0, slices.IndexFunc(n.Clauses, func(c Template) bool { return len(c.Counts()) == 0 }))]
}

type expander struct {
	values, pieces []remark.Arg
	taken          []bool
}

// find returns the index of the value for a hole, or -1.
func (e *expander) find(key string, fresh bool) int {
	found := -1
	for i, value := range e.values {
		if value.Key != key {
			continue
		}
		if !e.taken[i] {
			return i
		}
		if !fresh {
			found = i
		}
	}
	return found
}

func (e *expander) sequence(t Template, fresh bool) {
	for _, node := range t {
		switch node.Op {
		case Literal:
			e.pieces = append(e.pieces, remark.Arg{Key: remark.TextKey, Value: node.Text})
		case Hole:
			if i := e.find(node.Text, false); i >= 0 {
				e.pieces, e.taken[i] = append(e.pieces, e.values[i]), true
			}
		case Choice:
			if !e.firstFilled(node.Clauses, fresh) {
				e.sequence(node.Default(), fresh)
			}
		case Optional:
			e.firstFilled(node.Clauses, fresh)
		case Repeated:
			for range e.values {
				if !e.firstFilled(node.Clauses, true) {
					break
				}
			}
		}
	}
}

// firstFilled expands the first clause that has values, and reports whether there was one.
func (e *expander) firstFilled(clauses []Template, fresh bool) bool {
	for _, clause := range clauses {
		if e.filled(clause, fresh) {
			e.sequence(clause, fresh)
			return true
		}
	}
	return false
}

func (e *expander) filled(clause Template, fresh bool) bool {
	some := false
	for _, node := range clause {
		if node.Op == Hole {
			if e.find(node.Text, fresh) < 0 {
				return false
			}
			some = true
		}
		for _, inner := range node.Clauses {
			some = some || e.filled(inner, fresh)
		}
	}
	return some
}
