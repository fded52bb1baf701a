package csource

// A Token is a word, a literal or an operator outside comments and directives.
type Token struct {
	Span
	Text string
	// Word is set for identifiers and keywords, and Name for identifiers alone.
	Word, Name bool
	// Macro is set for a name that is known to be one, and Prefix for a prefix operator.
	Macro, Prefix bool
	// Partner is the index of the matching bracket, and Parent that of the innermost open bracket
	// around the token. Each is -1 if there is none.
	Partner, Parent int
}

// Tokens returns the file's tokens in order.
func (f *File) Tokens() []Token {
	tokens := make([]Token, len(f.tokens))
	for i := range tokens {
		tokens[i] = Token{f.span(i, i), f.text(i), f.isWord(i), f.isName(i), f.isMacro(i), f.isPrefixOperator(i), f.partner(i), f.parent(i)}
	}
	return tokens
}
