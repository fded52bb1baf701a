package rustedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// previous returns the last statement before a loop to name a variable.
func (t *task) previous(l loop, name string) (found run, ok bool) {
	open := t.token(l.keyword).parent
	for _, statement := range t.statements(run{open + 1, l.keyword}) {
		if len(t.uses(statement, name)) > 0 || t.mayLeave(statement) && ok && t.has(statement, "!") && strings.Contains(t.quote(statement), name) {
			found, ok = statement, true
		}
	}
	return found, ok
}

// reserve makes room in a vector for what a loop pushes. Where that is the loop's last act, it
// extends the vector from the range, which also spares each push its test.
func reserve(t *task) (string, error) {
	c, err := t.count()
	if err != nil {
		return "", err
	}
	statements := t.statements(c.body)
	at := slices.IndexFunc(statements, func(r run) bool {
		return t.is(r.first+1, ".") && t.is(r.first+2, "push") && t.next(r.first+3) == r.end-1
	})
	if at < 0 || t.mayLeave(c.body) || t.has(t.body, "capacity") {
		return "", errors.New("the loop does not push in every iteration, or a capacity is asked for")
	}
	push := statements[at]
	name := t.token(push.first).text
	declaration, _ := t.previous(c.loop, name)
	empty, isNew := t.emptyVector(declaration, name)
	typ := t.parameterType(t.function, name)
	if isNew {
		typ = run{declaration.first + 3, empty.first - 1}
	}
	if !isNew && !vectorType().MatchString(t.compact(typ)) || t.isBound(c.body, name) || name == c.counter || t.hasOwnVec() {
		return "", fmt.Errorf("`%s` is not plainly a Vec", name)
	}
	value := run{push.first + 4, push.end - 2}
	if t.is(value.end-1, ",") {
		value.end--
	}
	returns, isTyped := t.resultType(value, typ)
	switch between := (run{declaration.end, c.keyword}); {
	case at == len(statements)-1 && len(t.uses(c.body, name)) == 1 && isTyped && t.mayEndBlock(value, c.body) && t.checkClosure(c.loop) == nil:
		t.replace(run{c.keyword, c.body.first}, name+".extend(("+t.quote(c.walked)+").map(|"+c.counter+"| "+returns+"{")
		t.replace(push, t.quote(value))
		t.replace(run{c.body.end, c.body.end + 1}, "}));")
		return "extend `" + name + "` from the range, which makes room once", nil
	case isNew && !t.mayLeave(between) && !t.has(between, "{"): // a test on the way may be what rejects a huge bound
		t.replace(empty, "Vec::with_capacity("+c.bound+")")
	default:
		t.before(c.keyword, name+".reserve("+c.bound+");"+t.newline(c.keyword))
	}
	return "make room in `" + name + "` before the loop", nil
}

// emptyVector returns the value with which a statement declares a variable, if that is a new Vec.
func (t *task) emptyVector(declaration run, name string) (run, bool) {
	text := t.compact(declaration)
	for _, value := range []string{"Vec :: new ( )", "vec ! [ ]"} {
		if strings.HasPrefix(text, "let mut "+name+" ") && strings.HasSuffix(text, "= "+value+" ;") {
			return run{declaration.end - 1 - len(strings.Fields(value)), declaration.end - 1}, true
		}
	}
	return run{}, false
}

// resultType returns what a closure's head must say for a value to have the type that push gives it, in a
// vector whose type is written as some tokens. Unlike push, extend neither infers nor coerces its elements.
func (t *task) resultType(value, vector run) (text string, ok bool) {
	if t.skipTo(t.next(value.first), "+", "-", "*", "/", "%", "^") < value.end && !t.is(value.first, "|", "||", "move") ||
		t.is(value.end-2, "as") && numberType().MatchString(t.token(value.end-1).text) {
		return "", true
	}
	open := t.skipTo(vector.first, "<")
	if open >= vector.end || !t.is(open-1, "Vec") || !t.is(vector.end-1, ">") || t.has(vector, "_", "impl") {
		return "", false
	}
	return "-> " + t.quote(run{open + 1, vector.end - 1}) + " ", true
}

// mayEndBlock reports whether an argument means the same as the last expression of the block around it.
// There a leading `if` or `match` ends at its brace, and temporaries outlive the block's variables.
func (t *task) mayEndBlock(value, block run) bool {
	var hasLocal, mayBorrow bool
	for i := value.first; i < value.end; i++ {
		text := t.token(i).text
		if !t.is(i-1, ".") {
			hasLocal = hasLocal || word().MatchString(text) && t.isBound(run{block.first, value.first}, text)
		} else if t.is(i+1, "(", "::") && !valueMethod().MatchString(text) {
			mayBorrow = true
		}
	}
	return len(t.statements(value)) == 1 && !t.has(value, "&") && !(hasLocal && mayBorrow)
}
