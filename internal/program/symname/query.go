package symname

import "strings"

// A Match says how well a symbol fits what a user typed. Greater is better.
type Match int

// The kinds of match.
const (
	NoMatch   Match = iota
	MatchEnd        // get for lexer::get, or for main.get
	MatchName       // the name with all its scopes, also of a clone
	MatchFull       // the demangled name with its parameters
	MatchSymbol
)

// A Query is a function's name as a user typed it.
type Query struct {
	name, compact, word string
}

// NewQuery prepares to match many symbols against a name.
func NewQuery(name string) Query {
	q := Query{name: name, compact: withoutSpaces(name)}
	// A mangled symbol holds its identifiers verbatim, which spares demangling nearly all of them.
	plain := Short(name)
	words := strings.FieldsFunc(plain, isPunctuation)
	abbreviated := strings.HasPrefix(plain, "std::") || strings.HasPrefix(plain, "basic_")
	if len(words) > 0 && !strings.ContainsAny(plain, "{ ") && !strings.Contains(plain, "operator") && !abbreviated {
		q.word = words[len(words)-1]
	}
	return q
}

func withoutSpaces(s string) string { return strings.ReplaceAll(s, " ", "") }

// Match compares a symbol, or a name from debug information, with the query.
func (q Query) Match(symbol string) Match {
	switch {
	case symbol == "":
		return NoMatch
	case symbol == q.name:
		return MatchSymbol
	case !strings.Contains(symbol, q.word):
		return NoMatch
	case strings.ContainsAny(q.name, "(<") && withoutSpaces(Full(symbol)) == q.compact:
		return MatchFull
	}
	switch qualified := Qualified(symbol); {
	case qualified == q.name, Origin(symbol) == q.name:
		return MatchName
	case strings.HasSuffix(qualified, "::"+q.name), strings.HasSuffix(qualified, "."+q.name),
		strings.HasSuffix("."+strings.NewReplacer("(*", "", ")", "").Replace(qualified), "."+q.name):
		return MatchEnd
	}
	return NoMatch
}
