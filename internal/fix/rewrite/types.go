package rewrite

import "slices"

// autoType starts the declaration of a variable that has the type of its value. In C it is marked
// as an extension, since a build may have -pedantic-errors.
func autoType(cxx bool) string {
	if cxx {
		return "auto "
	}
	return "__extension__ __auto_type "
}

// findAliases reads each typedef and alias declaration as a declaration of its name.
func (f *file) findAliases() map[string][]declaration {
	all := map[string][]declaration{}
	for i := range f.tokens {
		if f.is(i, "typedef") {
			for _, d := range f.declare(i + 1) {
				all[f.tokens[d.name].Text] = append(all[f.tokens[d.name].Text], d)
			}
		} else if f.is(i, "using") && f.is(i+2, "=") {
			d := declaration{name: i + 1}
			for j := i + 3; j < len(f.tokens) && !f.is(j, ";"); j = f.next(j) {
				d.words = append(d.words, f.tokens[j].Text)
				if f.is(j, "*") && !f.has(run{j, f.find(run{j, len(f.tokens) - 1}, ";")}, ">", ">>") {
					d.pointers++
				} else if f.is(j, "[") && f.is(f.next(j), ";", "[") {
					d.dimensions++
				}
			}
			all[f.tokens[i+1].Text] = append(all[f.tokens[i+1].Text], d)
		}
	}
	return all
}

// resolve adds to a declaration what the alias that names its type stands for, if that has one meaning.
func (l library) resolve(d declaration) declaration {
	const deepest = 4
	words := d.words
	for range deepest {
		var meanings []declaration
		for _, f := range l {
			for _, word := range words {
				meanings = append(meanings, f.aliases()[word]...)
			}
		}
		if len(meanings) != 1 || slices.Contains(words, "<") {
			break
		}
		words = meanings[0].words
		d.words, d.pointers, d.dimensions = slices.Concat(d.words, words), d.pointers+meanings[0].pointers, d.dimensions+meanings[0].dimensions
	}
	return d
}

// isGeneric reports whether a declaration's type is a template's parameter, which may be a number.
func (l library) isGeneric(d declaration) bool {
	return !d.says("<") && slices.ContainsFunc(l, func(f *file) bool {
		for i, token := range f.tokens {
			if token.Name && f.is(i-1, "class", "typename") && f.is(i-2, "<", ",") && d.says(token.Text) {
				return true
			}
		}
		return false
	})
}

// ownsArray reports whether a declaration is of a smart pointer. One that is indexed holds an array.
func (d declaration) ownsArray() bool {
	at := slices.Index(d.words, "<")
	return at > 0 && (d.words[at-1] == "unique_ptr" || d.words[at-1] == "shared_ptr")
}

// sameType reports whether two declarations name one type, apart from tags, scopes, aliases and const.
func (l library) sameType(a, b declaration) bool {
	meaning := func(d declaration) (names []string) {
		for i, word := range d.words {
			isQualifier := word == "::" || i+1 < len(d.words) && d.words[i+1] == "::"
			if !isQualifier && !slices.Contains([]string{"const", "struct", "class", "union", "register"}, word) {
				names = append(names, word)
			}
		}
		return names
	}
	expand := func(d declaration) declaration {
		return declaration{words: l.resolve(d).words[len(d.words):]}
	}
	x, y := meaning(a), meaning(b)
	return len(x) > 0 && (slices.Equal(x, y) || slices.Equal(x, meaning(expand(b))) || len(y) > 0 && slices.Equal(meaning(expand(a)), y))
}
