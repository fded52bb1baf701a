package rewrite

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/csource"
)

// A declaration is what the text says of one variable, member or parameter.
type declaration struct {
	// specifiers is the type before any * or &, and name the token that is declared.
	specifiers run
	name       int
	// words are those of the specifiers.
	words                []string
	pointers, dimensions int
	reference, bitField  bool
}

func (d declaration) says(words ...string) bool {
	return slices.ContainsFunc(d.words, func(word string) bool { return slices.Contains(words, word) })
}

// ordered reports whether each access must be made as it is written.
func (d declaration) ordered() bool {
	return slices.ContainsFunc(d.words, func(word string) bool {
		return word == "volatile" || word == "_Atomic" || strings.HasPrefix(word, "atomic")
	})
}

// containers counts the nested standard containers that keep their elements in a row.
func (d declaration) containers() (n int) {
	for _, word := range d.words {
		if slices.Contains([]string{"vector", "array", "string", "string_view", "span"}, word) {
			n++
		}
	}
	return n
}

// arithmetic reports whether the specifiers name a type that is known to be a number.
func (d declaration) arithmetic() bool {
	return !d.says("<") && (d.says("char", "short", "int", "long", "signed", "unsigned", "float", "double", "bool", "_Bool", "byte", "enum") ||
		slices.ContainsFunc(d.words, func(word string) bool {
			return strings.HasSuffix(word, "_t") && (strings.Contains(word, "int") || strings.Contains(word, "size") || word == "ptrdiff_t")
		}))
}

// findDeclarations reads each statement and member that has the form of a declaration, and the
// parameters of no function.
func (f *file) findDeclarations() map[string][]declaration {
	all := map[string][]declaration{}
	for i := range f.tokens {
		afterLabel := f.is(i-1, ":") && f.is(i-2, "public", "private", "protected")
		if i == 0 || afterLabel || f.is(i-1, ";", "{", "}") || f.is(i-1, "(") && f.is(i-2, "for", "if", "while") {
			for _, d := range f.declare(i) {
				if !f.is(d.name+1, ")") {
					all[f.tokens[d.name].Text] = append(all[f.tokens[d.name].Text], d)
				}
			}
		}
	}
	return all
}

// declare reads the declaration or the parameter that starts at a token, if one does.
func (f *file) declare(first int) (declared []declaration) {
	i, names := first, 0
specifiers:
	for ; ; i++ {
		switch {
		case f.is(i, "return", "goto", "else", "do", "case", "delete", "new", "throw", "using", "typedef", "sizeof", "namespace", "template", "operator"):
			return nil
		case f.is(i, "__attribute__", "alignas", "_Alignas"):
			i = f.next(i+1) - 1
		case f.is(i, "::"):
			names--
		case f.is(i, "<") && f.token(i-1).Name:
			if i = f.closingAngle(i); i < 0 {
				return nil
			}
		case f.token(i).Word:
			names++
		default:
			break specifiers
		}
	}
	if !f.is(i, "*", "&", "&&") {
		i, names = i-1, names-1
	}
	if names < 1 || f.is(i-1, "struct", "class", "union", "enum") {
		return nil
	}
	common := declaration{specifiers: run{first, i - 1}}
	for _, token := range f.tokens[first:i] {
		common.words = append(common.words, token.Text)
	}
	for {
		d := common
		for ; f.is(i, "*", "&", "&&", "const", "volatile", "restrict", "__restrict", "__restrict__"); i++ {
			switch {
			case f.is(i, "*"):
				d.pointers++
			case f.is(i, "&", "&&"):
				d.reference = true
			case !f.is(i, "const"):
				d.words = append(slices.Clip(d.words), f.tokens[i].Text)
			}
		}
		if !f.token(i).Name || !f.is(i+1, ";", ",", "=", "[", "{", ":", "(", ")", "__attribute__") {
			return declared
		}
		d.bitField = f.is(i+1, ":") && f.is(f.tokens[i].Parent, "{")
		for d.name, i = i, i+1; f.is(i, "["); i = f.next(i) {
			d.dimensions++
		}
		declared = append(declared, d)
		for i < len(f.tokens) && !f.is(i, ",", ";", ")", "}") && !f.is(i-1, "}") {
			i = f.next(i)
		}
		if !f.is(i, ",") {
			return declared
		}
		i++
	}
}

// closingAngle returns the end of the template arguments that a < opens, or -1.
func (f *file) closingAngle(less int) int {
	depth := 0
	for i := less; i < len(f.tokens) && !f.is(i, ";", "{", "}", ")", "&&", "||"); i = f.next(i) {
		if f.is(i, "<") {
			depth++
		} else if f.is(i, ">", ">>") {
			if depth -= len(f.tokens[i].Text); depth <= 0 {
				return i
			}
		}
	}
	return -1
}

// A function is a definition, with its parameters in order.
type function struct {
	*file
	whole, body run
	name        int
	parameters  []declaration
}

// function returns the definition around a token, ready for its accesses to be read.
func (f *file) function(token int) (*function, error) {
	f.pureOnce.Do(f.findPure)
	return f.definition(token)
}

func (f *file) definition(token int) (*function, error) {
	found, err := f.Function(f.pos(token))
	if err != nil {
		return nil, err
	}
	return f.declared(found), nil
}

func (f *file) declared(found csource.Function) *function {
	fn := &function{file: f, whole: f.runOf(found.Span), body: f.runOf(found.Body), name: f.runOf(found.Name).first}
	for _, p := range found.Parameters {
		d := declaration{name: -1}
		if declared := f.declare(f.runOf(p.Span).first); len(declared) > 0 {
			d = declared[0]
		}
		fn.parameters = append(fn.parameters, d)
	}
	return fn
}

// title returns the function's name, which for an operator is several tokens.
func (fn *function) title() string {
	if first := fn.find(fn.head(), "operator"); first >= 0 {
		return fn.spelling(run{first, fn.name})
	}
	return fn.tokens[fn.name].Text
}

// local returns the local variable or parameter that a name means at a token.
func (fn *function) local(name string, at int) (declaration, bool) {
	for _, d := range slices.Backward(fn.declarations()[name]) {
		if fn.body.holds(d.name) && d.name <= at && fn.scope(d).holds(at) {
			return d, true
		}
	}
	for _, d := range fn.parameters {
		if fn.is(d.name, name) {
			return d, true
		}
	}
	return declaration{}, false
}

// scope returns the tokens that can see a local declaration.
func (f *file) scope(d declaration) run {
	open := f.tokens[d.name].Parent
	if f.is(open, "(") {
		if statement, err := f.Statement(f.pos(open - 1)); err == nil {
			return run{d.name, f.runOf(statement).last}
		}
	}
	return run{d.name, f.token(open).Partner}
}

// A library is the files that a function can see, its own first.
type library []*file

// nonlocal returns the members and globals of a name.
func (l library) nonlocal(name string) (found []declaration) {
	for _, f := range l {
		for _, d := range f.declarations()[name] {
			if _, err := f.Statement(f.pos(d.name)); err != nil && !f.is(d.name+1, "(") {
				found = append(found, d)
			}
		}
	}
	return found
}

// isClass reports whether a declaration's specifiers are known to name a struct or a class.
func (l library) isClass(d declaration) bool {
	if d.arithmetic() || d.says("struct", "class", "union", "<", "std") {
		return !d.arithmetic()
	}
	for _, f := range l {
		for i, token := range f.tokens {
			if token.Name && d.says(token.Text) && (f.is(i-1, "struct", "class", "union") || f.is(i-1, "}") && f.is(i+1, ";") && f.is(i-2, ";")) {
				return true
			}
		}
	}
	return false
}
