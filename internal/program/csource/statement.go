package csource

import "slices"

// Statement returns the innermost statement around pos, with its semicolon.
func (f *File) Statement(pos Pos) (Span, error) {
	i, err := f.tokenAt(pos)
	if err != nil {
		return Span{}, err
	}
	path := f.statementsAround(i)
	if len(path) == 0 {
		return Span{}, ErrNotFound
	}
	s := path[len(path)-1]
	return f.span(s.first, s.last), nil
}

// A Loop is a for, while or do statement.
type Loop struct {
	Span
	// Header is the part in parentheses, with them. Body has its braces, if there are any.
	Header, Body Span
	// Statements are those directly in the body.
	Statements []Span
	// InBlock is false if the loop is the unbraced body of another statement, so that a statement
	// put before it needs braces around both.
	InBlock bool
}

// Loop returns the innermost loop around pos. Clang puts a loop at its keyword.
func (f *File) Loop(pos Pos) (Loop, error) {
	i, err := f.tokenAt(pos)
	if err != nil {
		return Loop{}, err
	}
	path := f.statementsAround(i)
	for n, s := range slices.Backward(path) {
		if f.isMacro(s.first) && (s.first == i || f.is(s.last, "}")) {
			return Loop{}, ErrMacro // it may well be a loop, and then the nearest
		}
		open := f.condition(s)
		if !f.is(s.first, "for", "while", "do") || open < 0 {
			continue
		}
		body := extent{f.next(open), s.last}
		if f.is(s.first, "do") {
			body = extent{s.first + 1, open - 2}
		}
		if body.first > body.last {
			break
		}
		loop := Loop{
			Span:    f.span(s.first, s.last),
			Header:  f.span(open, f.partner(open)),
			Body:    f.span(body.first, body.last),
			InBlock: n > 0 && f.is(path[n-1].first, "{"),
		}
		statements := []extent{body}
		if f.is(body.first, "{") {
			statements = f.children(body)
		}
		for _, statement := range statements {
			loop.Statements = append(loop.Statements, f.span(statement.first, statement.last))
		}
		return loop, nil
	}
	return Loop{}, ErrNotFound
}

// Declared returns the names that the declaration statement around pos declares.
func (f *File) Declared(pos Pos) []Span {
	i, err := f.tokenAt(pos)
	if err != nil {
		return nil
	}
	path := f.statementsAround(i)
	if len(path) == 0 {
		return nil
	}
	s := path[len(path)-1]
	if open := f.condition(s); open >= 0 {
		s = extent{open + 1, f.partner(open)}
	}
	var names []Span
	inValue := false
	for i := s.first; i < s.last && !f.is(i, ";"); i = max(f.next(i), f.templateEnd(i)+1) {
		inValue = f.is(i, "=", ":") || inValue && !f.is(i, ",")
		afterType := i > s.first && (f.isWord(i-1) || f.is(i-1, "*", "&", "&&", ",", ">", ">>", "}"))
		if !inValue && afterType && f.isName(i) && f.is(i+1, ";", ",", "=", "[", "(", "{", ":") {
			names = append(names, f.span(i, i))
		}
		if !inValue && f.is(i, "[") && (f.is(i-1, "auto") || f.is(i-1, "&", "&&", "const") && f.is(i-2, "auto", "const")) {
			return f.Names(f.span(i, max(i, f.partner(i)))) // a structured binding
		}
	}
	return names
}

// statementsAround returns the statements that hold token i, outermost first, starting with the
// body of its function.
func (f *File) statementsAround(i int) []extent {
	body, _ := f.functionAround(i)
	if body < 0 {
		return nil
	}
	path := []extent{{body, f.partner(body)}}
	for len(path) < maxNesting {
		s := path[len(path)-1]
		children := f.childrenOf.get(s, f.children)
		if n, _ := slices.BinarySearchFunc(children, i, func(c extent, i int) int { return c.last - i }); n < len(children) && children[n].holds(i) {
			path = append(path, children[n])
			continue
		}
		// The body of a lambda is a block inside an expression.
		block := -1
		for open := f.parent(i); open > s.first; open = f.parent(open) {
			if f.isBlock(open) {
				block = open
			}
		}
		if block < 0 {
			return path
		}
		path = append(path, extent{block, f.partner(block)})
	}
	return nil
}

// maxNesting bounds the depth of statements that a look-up follows.
const maxNesting = 256

// children returns the statements directly within s.
func (f *File) children(s extent) []extent {
	first, last := s.first+1, s.last
	switch open := f.condition(s); {
	case f.is(s.first, "{"):
		last--
	case f.is(s.first, "do") && open >= 0:
		last = open - 2
	case open >= 0:
		first = f.next(open)
	case f.is(s.first, "try"):
	case f.isName(s.first) && f.is(s.first+1, "(") && f.is(f.next(s.first+1), "{"):
		first = f.next(s.first + 1)
	default:
		return nil
	}
	var children []extent
	for first = f.skipLabels(first); first <= last; {
		end := min(f.statementEnd(first, 0), last)
		children = append(children, extent{first, end})
		first = f.skipLabels(end + 1)
	}
	return children
}

// skipLabels steps over what may precede a statement without being one.
func (f *File) skipLabels(i int) int {
	for {
		switch {
		case f.is(i, "else"):
			i++
		case f.is(i, "[") && f.is(i+1, "["):
			i = f.next(i)
		case (f.isName(i) || f.is(i, "default")) && f.is(i+1, ":"):
			i += 2
		case f.is(i, "case"):
			for i < len(f.tokens) && !f.is(i, ":") {
				i++
			}
			i++
		default:
			return i
		}
	}
}

// condition returns the parenthesis that opens a control statement's condition, or -1.
func (f *File) condition(s extent) int {
	open := -1
	switch {
	case f.is(s.first, "if") && f.is(s.first+1, "constexpr"):
		open = s.first + 2
	case f.is(s.first, "if", "for", "while", "switch", "catch"):
		open = s.first + 1
	case f.is(s.first, "do"):
		open = f.partner(s.last - 1)
	}
	if open <= s.first || !f.is(open, "(") || f.partner(open) < 0 {
		return -1
	}
	return open
}

// statementEnd returns the last token of the statement that starts at first.
func (f *File) statementEnd(first, depth int) int {
	if first >= len(f.tokens) || depth > maxNesting {
		return len(f.tokens) - 1
	}
	body := func(i int) int { return f.statementEnd(f.skipLabels(i), depth+1) }
	switch {
	case f.is(first, "{"):
		return f.next(first) - 1
	case f.is(first, "try"):
		return body(first + 1)
	case f.is(first, "do"):
		return min(f.next(body(first+1)+2), len(f.tokens)-1)
	}
	if open := f.condition(extent{first, first}); open >= 0 {
		last := body(f.next(open))
		if f.is(first, "if") && f.is(last+1, "else") {
			return body(last + 2)
		}
		return last
	}
	if f.isName(first) && f.is(first+1, "(") {
		// A macro that stands for the head of a statement, or for a whole one with its semicolon.
		switch next := f.next(first + 1); {
		case f.is(next, "{"):
			return f.next(next) - 1
		case f.isWord(next) && isKeyword(f.text(next)):
			return next - 1
		}
	}
	last := first
	for !f.is(last, ";") && f.next(last) < len(f.tokens) && !f.is(f.next(last), "}") {
		last = f.next(last)
	}
	return f.next(last) - 1
}

// isBlock tells a brace that holds statements from one that holds initial values.
func (f *File) isBlock(open int) bool {
	end := f.partner(open)
	return f.is(open, "{") && end > open && (f.is(end-1, ";") || f.is(open+1, "if", "for", "while", "switch"))
}
