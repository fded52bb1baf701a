package rewrite

import (
	"slices"
	"strings"
)

// An access is one use of a variable, with all that is then selected from it: im->px[i].
type access struct {
	// path starts with the variable. A leading * comes after the steps that bind more tightly.
	path []step
	// written is set for the target of an assignment, ++ or --. exposed is set where the code may
	// change the object unseen: it takes its address, calls a method, or passes it as a reference.
	written, exposed bool
	// argument is set if the access is a whole argument of a call that may have effects.
	argument bool
	// called is the path that goes on through a method, which path then stops short of. getter is
	// set once such a call is known to be a plain read.
	called []step
	getter bool
}

// A step is a variable, a member, a subscript, a call or a dereference.
type step struct {
	// operator is "" for the variable, or one of . -> [ ( *
	operator string
	// text tells the step from others of its operator: a name, or what the brackets hold.
	text string
	// own is the step's own tokens, and whole the expression that it completes.
	own, whole run
}

func (a *access) root() string  { return a.path[0].text }
func (a *access) start() int    { return a.path[0].own.first }
func (a *access) whole() run    { return a.path[len(a.path)-1].whole }
func (a *access) changes() bool { return a.written || a.exposed }

func (s step) isMember() bool { return s.operator == "." || s.operator == "->" }

func (s step) equals(other step) bool { return s.operator == other.operator && s.text == other.text }

func (f *file) assigns(i int) bool {
	return f.is(i, "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--")
}

// accesses returns those that start in a run, the ones in subscripts and arguments too.
func (f *file) accesses(r run, cxx bool) (all []*access) {
	for i := r.first; i <= r.last; i++ {
		if f.tokens[i].Name && !f.is(i-1, ".", "->", "::") {
			all = append(all, f.access(i, cxx))
		}
	}
	return all
}

func (f *file) access(first int, cxx bool) *access {
	whole := run{first, first}
	for f.is(whole.last+1, "::") && f.token(whole.last+2).Word {
		whole.last += 2
	}
	a := &access{path: []step{{"", f.compact(whole), whole, whole}}}
	add := func(operator string, text run, own run) {
		whole = run{min(whole.first, own.first), max(whole.last, own.last)}
		a.path = append(a.path, step{operator, f.compact(text), own, whole})
	}
	for i := whole.last + 1; ; i = whole.last + 1 {
		if end := f.token(i).Partner; f.is(i, "[", "(") && end > i {
			add(f.tokens[i].Text, run{i + 1, end - 1}, run{i, end})
		} else if f.is(i, ".", "->") && f.token(i+1).Word {
			add(f.tokens[i].Text, run{i + 1, i + 1}, run{i, i + 1})
		} else if !f.isDereferenced(whole) {
			break
		} else if f.is(i+1, ".") {
			add("->", run{i + 2, i + 2}, run{whole.first - 2, i + 2})
		} else {
			star := whole.first - 1
			whole = run{star - 1, i}
			add("*", run{0, -1}, run{star, star})
		}
	}
	if star := whole.first - 1; f.is(star, "*") && f.tokens[star].Prefix && !f.is(whole.last+1, "++", "--") {
		add("*", run{0, -1}, run{star, star})
	}
	outer := whole
	for f.is(outer.first-1, "(") && f.token(outer.first-1).Partner == outer.last+1 && !f.token(outer.first-2).Word {
		outer = run{outer.first - 1, outer.last + 1}
	}
	before, after := outer.first-1, outer.last+1
	a.written = f.assigns(after) && (!f.is(before, "*") || f.is(after, "++", "--")) || f.is(before, "++", "--")
	open := f.token(outer.first).Parent
	a.argument = f.is(before, "(", ",") && f.is(after, ")", ",") && f.is(open, "(") && f.token(open-1).Name && !f.isPure(f.tokens[open-1].Text)
	a.exposed = f.is(before, "&") && f.tokens[before].Prefix || f.is(before, "sizeof") || f.is(open-1, "sizeof") || f.is(after, ".", "->", "[") ||
		cxx && (a.argument || f.is(before, "=", ":") && f.is(before-2, "&") && !f.has(run{before - 5, before}, "const"))
	if call := slices.IndexFunc(a.path, func(s step) bool { return s.operator == "(" }); call > 1 && !isQuery(a.path[call-1].text) && !f.isBound(a) {
		a.called, a.path, a.exposed = a.path, a.path[:call-1], true
	}
	return a
}

// isDereferenced reports whether an expression stands as p does in (*p).x, (*p)->x or (*p)[i].
func (f *file) isDereferenced(r run) bool {
	before := r.first - 3
	return f.is(r.first-1, "*") && f.is(r.first-2, "(") && f.is(r.last+1, ")") &&
		(f.is(r.last+2, "[") || f.is(r.last+2, ".", "->") && f.token(r.last+3).Word) &&
		(!f.token(before).Word || f.is(before, "return", "else", "do")) && !f.is(before, "]", ">") && (!f.is(before, ")") || f.endsHeader(before))
}

// compact returns a run's tokens without gaps, for comparing.
func (f *file) compact(r run) string {
	var text strings.Builder
	for i := r.first; i <= r.last; i++ {
		text.WriteString(f.tokens[i].Text)
	}
	return text.String()
}

// isQuery knows the methods by which a container tells its extent.
func isQuery(method string) bool { return method == "size" || method == "length" || method == "data" }

// isBound reports whether an access starts or ends the walk of an iterator: = v.begin() or != v.end().
func (f *file) isBound(a *access) bool {
	whole := a.whole()
	return f.is(whole.last-1, "(") && !slices.ContainsFunc(a.path[:len(a.path)-1], func(s step) bool { return s.operator == "(" }) &&
		(f.is(whole.first-1, "=") && f.is(whole.last-2, "begin", "cbegin") || f.is(whole.first-1, "!=", "<") && f.is(whole.last-2, "end", "cend"))
}

// A relation says how the objects of two paths lie to each other.
type relation int

const (
	apart  relation = iota
	nested          // one path starts with the other, or they are the same
	unsure          // they differ in a subscript, which may have the same value
)

func relate(a, b []step) relation {
	result := nested
	for i := range min(len(a), len(b)) {
		switch {
		case a[i].equals(b[i]):
		case i == 0, a[i].isMember() && b[i].isMember(), (a[i].operator == ".") != (b[i].operator == "."):
			return apart
		case a[i].operator == "->" && indexesPointee(b[i:]), b[i].operator == "->" && indexesPointee(a[i:]):
			return apart
		default:
			result = unsure
		}
	}
	return result
}

// indexesPointee reports whether steps go as in (*v)[i], which is to v->size() as v[i] is to v.size().
func indexesPointee(steps []step) bool {
	return len(steps) > 1 && steps[0].operator == "*" && steps[1].operator == "["
}
