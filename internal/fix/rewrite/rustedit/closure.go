package rustedit

import (
	"errors"
	"fmt"
	"slices"
)

// checkClosure returns an error unless a loop's body means the same in a closure.
func (t *task) checkClosure(l loop) error {
	if t.mayLeave(l.body) || t.isConst() {
		return errors.New("the loop has a jump or a macro, which a closure would change")
	}
	// A closure cannot give a variable its first value.
	for _, i := range t.uses(run{t.body.first, l.keyword}, "let") {
		if t.is(t.skipTo(i, "=", ";"), ";") {
			return errors.New("the function declares a variable without a value")
		}
	}
	// Nor can it move out of one, or keep a unique borrow of it. A loop that does so must also assign the variable.
	for _, i := range t.uses(run{t.keyword, l.keyword}, "mut") {
		name := t.token(i + 1).text
		if !t.is(i-1, "&") && (len(t.uses(l.body, name)) > 1 || t.has(l.body, "&")) && t.assigns(l.body, name) && !t.bindsNumber(i+1) {
			return fmt.Errorf("the loop may move or reborrow `%s`, which a closure cannot", name)
		}
	}
	if t.capturesFields {
		return nil
	}
	for _, i := range t.uses(run{t.body.first, l.keyword}, "let") {
		for end := min(t.skipTo(i, ";"), l.keyword); i < end; i++ {
			name := t.token(i).text
			if !t.is(i-1, ".") && (t.isField(i+1) || t.is(i-1, "=", "*", "&", "mut") && t.is(i+1, ";")) && slices.ContainsFunc(t.uses(l.body, name), func(use int) bool { return t.isField(use + 1) }) {
				return fmt.Errorf("before edition 2021 a closure borrows all of `%s`, of which a part may be lent", name)
			}
		}
	}
	return nil
}

// isField reports whether a token is the dot before a field.
func (t *task) isField(dot int) bool { return t.is(dot, ".") && !t.is(dot+2, "(", "::") }

// assigns reports whether a run has `=` after a variable or a field of it, alone, in parentheses or in a tuple.
func (t *task) assigns(r run, name string) bool {
	return slices.ContainsFunc(t.uses(r, name), func(i int) bool {
		for {
			switch {
			case t.is(i+1, "."):
				i += 2
			case t.is(i+1, ",", ")") && t.is(t.token(i).parent, "("):
				i = t.token(t.token(i).parent).partner
			default:
				return t.is(i+1, "=")
			}
		}
	})
}

// bindsNumber reports whether the variable that a token declares is plainly a number.
func (t *task) bindsNumber(name int) bool {
	rest := run{name + 1, t.skipTo(name, ";", ",")}
	return numberBinding().MatchString(t.compact(rest)) ||
		t.is(rest.first, "=") && numberType().MatchString(t.declaredType(t.function, t.compact(run{rest.first + 1, rest.end})))
}

func (t *task) isConst() bool { return t.has(run{t.head(t.keyword), t.keyword}, "const") }

// forEach lets an inclusive range run its own loop, which tests for the last value only once.
func forEach(t *task) (string, error) {
	l, err := t.loopAt(t.function, t.at)
	switch dots := t.skipTo(l.walked.first, "..=", "{"); {
	case err != nil:
		return "", err
	case !t.is(dots, "..="):
		return "", errors.New("the loop is not over an inclusive range")
	}
	if err := t.checkClosure(l); err != nil {
		return "", err
	}
	t.replace(run{l.keyword, l.body.first}, "("+t.quote(l.walked)+").for_each(|"+t.quote(l.pattern)+"| {")
	t.replace(run{l.body.end, l.body.end + 1}, "});")
	return "walk the inclusive range with for_each, which tests for its end once", nil
}
