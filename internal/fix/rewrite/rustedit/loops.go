package rustedit

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/format/pattern"
)

const number = `(?:[ui](?:8|16|32|64|128|size)|f32|f64|bool)`

// The types that edits know, as compact spells them. Only a shared vector keeps its length.
var (
	sliceType       = pattern.Lazy(`^& (?:'\w+ )?(?:(?:mut )?\[ [^;]+ \]|Vec < .+ >)$`)
	numbersType     = pattern.Lazy(`^& (?:'\w+ )?(?:\[ ` + number + ` \]|Vec < ` + number + ` >)$`)
	changingType    = pattern.Lazy(`^& (?:'\w+ )?mut \[ ` + number + ` \]$`)
	valueMethod     = pattern.Lazy(`^(?:(?:wrapping|saturating)_\w+|min|max|abs)$`)
	vectorType      = pattern.Lazy(`^& (?:'\w+ )?mut Vec < .+ >$`)
	numberType      = pattern.Lazy(`^` + number + `$`)
	numberBinding   = pattern.Lazy(`^(?:: ` + number + `(?: = .+)?|= (?:(?:- )?\d\S*(?: \.)?|true|false|` + number + ` :: [A-Z_]+|.+ as ` + number + `))$`)
	floatDeclared   = pattern.Lazy(`^let mut \w+ (?:: f(?:32|64) = .+|= -? ?\d+\.\d+(?:_?f(?:32|64))?|= 0_?f(?:32|64)) ;$`)
	scaledSubscript = pattern.Lazy(`^(?:(\d+) \* (\w+)|(\w+) \* (\d+)|(\w+))(?: \+ (\d+))?$`)
)

// A count is a loop whose counter goes from zero to below a bound that nothing changes.
type count struct {
	loop
	counter, bound string
}

func (t *task) count() (count, error) {
	l, err := t.loopAt(t.function, t.at)
	if err != nil {
		return count{}, err
	}
	return t.countOf(l)
}

// countOf returns a count that has its loop, even with an error.
func (t *task) countOf(l loop) (count, error) {
	c := count{loop: l, counter: t.compact(l.pattern)}
	bound, fromZero := strings.CutPrefix(t.compact(c.walked), "0 .. ")
	slice, isLength := strings.CutSuffix(bound, " . len ( )")
	if !fromZero || !word().MatchString(c.counter) || t.isBound(c.body, c.counter) ||
		!(isLength && sliceType().MatchString(t.declaredType(t.function, slice))) && t.declaredType(t.function, bound) != "usize" {
		return c, errors.New("the loop does not count from zero to a parameter, or to the length of a slice that is one")
	}
	c.bound = t.quote(run{c.walked.first + 2, c.walked.end})
	return c, nil
}

// deeper indents a text's later lines, unless it has a literal that spans some.
func (t *task) deeper(r run, text string) string {
	if slices.ContainsFunc(t.tokens[r.first:r.end], func(t token) bool { return strings.Contains(t.text, "\n") }) {
		return text
	}
	return regexp.MustCompile(`\n([^\r\n])`).ReplaceAllString(text, "\n"+t.step()+"$1")
}

// isUnconditional reports whether every iteration that runs to its end evaluates a token.
func (t *task) isUnconditional(l loop, at int) bool {
	for open := t.token(at).parent; open >= l.body.first; open = t.token(open).parent {
		if t.is(open, "{") {
			return false
		}
	}
	statements := t.statements(l.body)
	own := statements[slices.IndexFunc(statements, func(r run) bool { return r.holds(at) })]
	return !t.has(run{own.first, at}, "&&", "||", "|", "else", "!")
}

// mayExit reports whether only some iterations call a function, which might be one that never returns.
func (t *task) mayExit(l loop) bool {
	for i := l.body.first; i < l.body.end; i++ {
		if word().MatchString(t.token(i).text) && t.is(i+1, "(") && !t.is(i-1, ".") && !t.is(i, "if", "while", "match", "in", "let", "mut") && !t.isUnconditional(l, i) {
			return true
		}
	}
	return false
}

// checkOnce shows the compiler, before a loop, that the slices that it indexes are long enough. If
// every iteration indexes them all, that is an assertion. Else the loop stays for when one is short.
func checkOnce(t *task) (string, error) {
	c, err := t.count()
	if err != nil {
		return "", err
	}
	var tests, names []string
	var early []run
	isCertain := !t.mayLeave(c.body) && !t.mayExit(c.loop)
	always := map[string]bool{}
	for i := c.body.first; i < c.body.end; i++ {
		name, subscript := t.token(i).text, run{i + 2, t.token(i + 1).partner}
		if !t.is(i+1, "[") || t.is(i-1, ".", "::") || !sliceType().MatchString(t.declaredType(t.function, name)) {
			continue
		}
		parts := scaledSubscript().FindStringSubmatch(t.compact(subscript))
		if parts == nil || parts[2]+parts[3]+parts[5] != c.counter || name+".len()" == c.bound {
			continue
		}
		scale, _ := strconv.Atoi(cmp.Or(parts[1]+parts[4], "1"))
		offset, _ := strconv.Atoi(parts[6])
		test := c.bound + " <= " + name + ".len()"
		if offset >= scale {
			continue
		} else if scale > 1 {
			test += fmt.Sprint(" / ", scale)
		}
		if !slices.Contains(tests, test) {
			tests, names = append(tests, test), append(names, name)
		}
		// A slice may lack the end of its last group, unless the loop reads that too.
		always[test] = always[test] || offset == scale-1 && t.isUnconditional(c.loop, i)
		if scale == 1 && !t.isUnconditional(c.loop, i) && numbersType().MatchString(t.declaredType(t.function, name)) && !t.is(i-1, "&") && !t.is(subscript.end+1, ".") && !t.isInMacro(i) {
			early = append(early, run{i, subscript.end + 1})
		}
	}
	if len(early) > 0 {
		early = slices.SortedFunc(slices.Values(append(early, t.oldValues(c)...)), func(a, b run) int { return a.first - b.first })
	}
	line := t.newline(c.keyword)
	if len(tests) == 0 || strings.Contains(t.quote(run{t.body.first, c.keyword + 1}), tests[0]) {
		return "", errors.New("the loop indexes no slice parameter by its counter whose length is not yet checked")
	}
	message := "check the length of " + rewrite.List(slices.Compact(names)) + " once, before the loop"
	if isCertain && !slices.ContainsFunc(tests, func(test string) bool { return !always[test] }) {
		t.before(c.keyword, "assert!("+strings.Join(tests, " && ")+");"+line)
		return message, nil
	}
	if t.has(c.body, "static", "fn", "impl", "struct", "macro_rules") || t.is(c.keyword-1, ":") {
		return "", errors.New("the loop declares an item, and cannot be written twice")
	}
	// An element that is known to exist can be read before the test that guards it, so that the test becomes a choice.
	fast, done, locals := t.quote(run{c.keyword, c.body.first}), t.token(c.body.first-1).end, map[string]string{}
	var rest string
	for _, r := range early {
		name := t.token(r.first).text
		if locals[name] == "" {
			locals[name] = t.freshName(name + "_" + c.counter)
			fast += t.newline(c.body.first) + "let " + locals[name] + " = " + t.quote(r) + ";"
		}
		rest, done = rest+t.text[done:t.token(r.first).start]+locals[name], t.token(r.end-1).end
	}
	fast += rest + t.text[done:t.token(c.body.end).end]
	inner := line + t.step()
	t.replace(c.whole(), "if "+strings.Join(tests, " && ")+" {"+inner+t.deeper(c.whole(), fast)+line+"} else {"+inner+t.deeper(c.whole(), t.quote(c.whole()))+line+"}")
	return message + ", and keep the checked loop for when one is short", nil
}

// oldValues returns the reads of row[i] in a body that is only row[i] = value, if row's length is the bound.
func (t *task) oldValues(c count) (reads []run) {
	name := t.token(c.body.first).text
	element := name + " [ " + c.counter + " ]"
	if len(t.statements(c.body)) != 1 || c.bound != name+".len()" || !strings.HasPrefix(t.compact(c.body), element+" = ") || !changingType().MatchString(t.declaredType(t.function, name)) {
		return nil
	}
	for _, i := range t.uses(c.body, name)[1:] {
		read := run{i, i + 4}
		isValue := t.is(read.end, "}", ")", ";", "+", "-", "*", "/", "^", "as") || t.is(read.end, ".") && valueMethod().MatchString(t.token(read.end+1).text)
		if t.compact(read) != element || !isValue || t.isInMacro(i) || t.is(i-1, "&", "mut", "(", "match", "=") {
			return nil
		}
		reads = append(reads, read)
	}
	return reads
}

const lanes = 8

// sumInLanes keeps partial sums of a loop whose last statement adds to a floating-point variable.
func sumInLanes(t *task) (string, error) {
	l, err := t.loopAt(t.function, t.at)
	if err != nil {
		return "", err
	}
	c, notCounted := t.countOf(l)
	walked := strings.TrimSuffix(t.compact(c.walked), " . iter ( )")
	if notCounted != nil && (!sliceType().MatchString(t.declaredType(t.function, walked)) || strings.Contains(t.declaredType(t.function, walked), "mut")) {
		return "", notCounted
	}
	statements := t.statements(c.body)
	if len(statements) == 0 || t.mayLeave(c.body) || t.isConst() || t.has(c.body, "static", "fn", "impl", "struct") {
		return "", errors.New("the loop has a jump, a macro or an item")
	}
	sum := statements[len(statements)-1]
	name := t.token(sum.first).text
	declaration, ok := t.previous(c.loop, name)
	if !t.is(sum.first+1, "+=") || len(t.uses(c.whole(), name)) != 1 || !ok || !t.is(declaration.first+2, name) || !floatDeclared().MatchString(t.compact(declaration)) {
		return "", errors.New("the loop does not end by adding to a floating-point variable that is declared before it, and not otherwise used")
	}
	parts, lane, chunk := t.freshName(name+"_lanes"), t.freshName("lane"), t.freshName("chunk")
	line := t.newline(c.keyword)
	outer, first := fmt.Sprintf("0..%s / %d", c.bound, lanes), fmt.Sprintf("%s * %d + %s", chunk, lanes, lane)
	rest := fmt.Sprintf("%s / %d * %[2]d..%[1]s", c.bound, lanes)
	if notCounted != nil {
		outer, first = fmt.Sprintf("%s.chunks_exact(%d)", walked, lanes), "&"+chunk+"["+lane+"]"
		rest = fmt.Sprintf("%s.chunks_exact(%d).remainder()", walked, lanes)
	}
	body := t.text[t.token(c.body.first-1).end:t.token(sum.first).start] + parts + "[" + lane + "]" + t.text[t.token(sum.first).end:t.token(c.body.end).end]
	inner := fmt.Sprintf("for %s in 0..%d {%s%slet %s = %s;%s", lane, lanes, line, t.step(), t.quote(c.pattern), first, body)
	t.before(c.keyword, fmt.Sprintf("let mut %s = [0.0; %d];%sfor %s in %s {%[3]s%[6]s%s%[3]s}%[3]sfor %[8]s in %[1]s {%[3]s%[6]s%[9]s += %[8]s;%[3]s}%[3]s",
		parts, lanes, line, chunk, outer, t.step(), t.deeper(c.whole(), inner), lane, name))
	t.replace(c.walked, rest)
	t.plan.Rounds = true
	return fmt.Sprintf("keep %d partial sums of `%s`, and add them up after the loop", lanes, name), nil
}
