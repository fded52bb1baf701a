package csource

// Accesses returns the expressions that a load or store at pos may stand for, longest first.
// Clang puts an element at the start of its subscript expression, so "rows[i][j]", "rows[i]" and
// "rows" share one place; a member at its name; and an assignment's target at the operator.
func (f *File) Accesses(pos Pos) ([]Span, error) {
	i, err := f.tokenAt(pos)
	switch {
	case err != nil:
		return nil, err
	case f.isMacro(i):
		return nil, ErrMacro
	case f.isAssignment(i):
		return f.spans(f.unaryStart(i-1), i-1)
	case f.is(i, "++", "--") && !f.isPrefixOperator(i):
		return f.spans(f.postfixStart(i-1), i-1)
	case f.is(i, "++", "--"):
		return f.spans(i+1, f.unaryEnd(i+1))
	case f.is(i, "*") && f.isPrefixOperator(i):
		return f.spans(i, f.unaryEnd(i))
	case f.isName(i) && f.is(i-1, ".", "->"):
		return f.spans(f.postfixStart(i), f.callEnd(i))
	case !f.isName(i) && !f.is(i, "("):
		return nil, ErrNotFound
	}
	var found []Span
	for last := f.postfixEnd(i); last >= i; last = f.previous(last) {
		whole := last == f.next(i)-1 || f.isName(last) && f.is(last-1, "::") || f.is(last, ")") && !f.is(last+1, ".", "->")
		if f.is(last, "]") || whole && !f.is(last+1, "(", "::") {
			found = append(found, f.span(i, last))
		}
	}
	if found == nil {
		return nil, ErrNotFound
	}
	return found, nil
}

// A Call is a call expression.
type Call struct {
	Span
	// Name is the last identifier before the arguments, and is where clang puts a member call.
	Name      Span
	Arguments []Span
}

// Call returns the call that a compiler puts at pos: clang at its callee, and GCC at its parenthesis.
func (f *File) Call(pos Pos) (Call, error) {
	i, err := f.tokenAt(pos)
	if err != nil {
		return Call{}, err
	}
	if f.isMacro(i) {
		return Call{}, ErrMacro
	}
	if f.is(i, "(") && (f.isName(i-1) || f.templateStart(i-1) >= 0) {
		return f.callAt(i)
	}
	for open, last := i+1, f.postfixEnd(i); open < last; open = f.next(open) {
		if f.is(open, "(") {
			return f.callAt(open)
		}
	}
	return Call{}, ErrNotFound
}

// Argument returns the innermost call that has pos in its arguments, and that argument's index.
func (f *File) Argument(pos Pos) (Call, int, error) {
	i, err := f.tokenAt(pos)
	if err != nil {
		return Call{}, 0, err
	}
	call, err := f.callAt(f.parent(i))
	for index, argument := range call.Arguments {
		if argument.Contains(f.span(i, i)) {
			return call, index, err
		}
	}
	return Call{}, 0, ErrNotFound
}

func (f *File) callAt(open int) (Call, error) {
	if !f.is(open, "(") || f.partner(open) < 0 {
		return Call{}, ErrNotFound
	}
	name := open - 1
	if less := f.templateStart(name); less >= 0 {
		name = less - 1
	}
	first := f.postfixStart(name)
	if first < 0 {
		return Call{}, ErrNotFound
	}
	call := Call{Span: f.span(first, f.partner(open)), Name: f.span(name, name)}
	for _, item := range f.list(open) {
		call.Arguments = append(call.Arguments, f.span(item.first, item.last))
	}
	return call, nil
}

// Operation returns the binary operation whose operator is at pos, with its two nearest operands.
func (f *File) Operation(pos Pos) (Span, error) {
	i, err := f.tokenAt(pos)
	if err != nil {
		return Span{}, err
	}
	first, last := f.unaryStart(i-1), f.unaryEnd(i+1)
	if f.tokens[i].class != punctuation || first < 0 || last < 0 {
		return Span{}, ErrNotFound
	}
	return f.span(first, last), nil
}

// Expression returns the full expression around pos: a statement without its semicolon, a
// condition, or one clause of a for.
func (f *File) Expression(pos Pos) (Span, error) {
	i, err := f.tokenAt(pos)
	if err != nil {
		return Span{}, err
	}
	path := f.statementsAround(i)
	if len(path) == 0 {
		return Span{}, ErrNotFound
	}
	s := path[len(path)-1]
	open := f.condition(s)
	if open < 0 {
		if f.is(s.last, ";") && s.last > s.first {
			s.last--
		}
		return f.span(s.first, s.last), nil
	}
	// Clang puts a loop's branch at its keyword, which here stands for the condition.
	var clauses []extent
	for first, end := open+1, f.partner(open); first < end; {
		last := first
		for last < end && !f.is(last, ";") {
			last = f.next(last)
		}
		clauses = append(clauses, extent{first, min(last, end) - 1})
		first = last + 1
	}
	for n, c := range clauses {
		isCondition := n == min(1, len(clauses)-1)
		if c.first <= c.last && (c.holds(i) || isCondition && (i <= open || i >= f.partner(open))) {
			return f.span(c.first, c.last), nil
		}
	}
	return Span{}, ErrNotFound
}

// An extent is a run of tokens, both ends included.
type extent struct{ first, last int }

func (e extent) holds(i int) bool { return e.first <= i && i <= e.last }

// list splits what a bracket holds at its commas.
func (f *File) list(open int) []extent {
	var items []extent
	for first, end := open+1, f.partner(open); first < end; {
		last := first
		for last < end && !f.is(last, ",") {
			last = max(f.next(last), f.templateEnd(last)+1)
		}
		if last > first {
			items = append(items, extent{first, min(last, end) - 1})
		}
		first = last + 1
	}
	return items
}

func (f *File) spans(first, last int) ([]Span, error) {
	if first < 0 || last < first {
		return nil, ErrNotFound
	}
	return []Span{f.span(first, last)}, nil
}

func (f *File) isAssignment(i int) bool {
	return f.is(i, "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")
}

// endsOperand reports whether token i can be the last of an operand.
func (f *File) endsOperand(i int) bool {
	for f.is(i, "++", "--") {
		i--
	}
	if f.is(i, ")") {
		open := f.partner(i)
		isCast := f.is(i-1, "*") || f.isWord(i-1) && isKeyword(f.text(i-1))
		return open >= 0 && !f.is(open-1, "if", "for", "while", "switch") && (!isCast || f.is(open-1, "sizeof"))
	}
	return f.isName(i) || f.is(i, "]") || i >= 0 && f.tokens[i].class == literal
}

func (f *File) isPrefixOperator(i int) bool {
	return f.is(i, "*", "&", "-", "+", "!", "~", "++", "--") && !f.endsOperand(i-1)
}

// postfixStart returns the first token of the path, such as "a.b[i]->c", that ends at last, or -1.
func (f *File) postfixStart(last int) int {
	for i := last; f.endsOperand(i); {
		before := f.previous(i)
		switch {
		case f.is(i, "++", "--", "]"), f.is(i, ")") && f.endsOperand(before):
			i = before
		case f.is(i, ")") && f.templateStart(before) >= 0:
			i = f.templateStart(before) - 1
		case f.is(before, ".", "->"), f.is(before, "::") && f.isName(before-1):
			i = before - 1
		default:
			return before + 1
		}
	}
	return -1
}

// unaryStart is postfixStart with the dereferences and casts before the path.
func (f *File) unaryStart(last int) int {
	first := f.postfixStart(last)
	for first > 0 {
		switch open := f.partner(first - 1); {
		case f.isPrefixOperator(first - 1):
			first--
		case f.is(first-1, ")") && open >= 0 && f.isPrefixOperator(open-1):
			first = open
		default:
			return first
		}
	}
	return first
}

// postfixEnd returns the last token of the path that starts at first, or -1.
func (f *File) postfixEnd(first int) int {
	if first >= len(f.tokens) || f.tokens[first].class == punctuation && (!f.is(first, "(") || f.partner(first) < 0) {
		return -1
	}
	for last := f.next(first) - 1; ; {
		switch next := last + 1; {
		case f.is(next, "[", "(") && f.partner(next) > next:
			last = f.partner(next)
		case f.is(next, ".", "->", "::") && f.isWord(next+1):
			last += 2
		case f.is(next, "++", "--"):
			last++
		case f.templateEnd(next) >= 0 && f.is(f.templateEnd(next)+1, "(", "::"):
			last = f.templateEnd(next)
		default:
			return last
		}
	}
}

// unaryEnd is postfixEnd after any prefix operators and casts.
func (f *File) unaryEnd(first int) int {
	for {
		end := f.partner(first)
		switch {
		case f.is(first, "*", "&", "-", "+", "!", "~", "++", "--"):
			first++
		case f.is(first, "(") && end >= 0 && (!f.endsOperand(end) || f.isName(end+1)):
			first = end + 1
		default:
			return f.postfixEnd(first)
		}
	}
}

// callEnd returns the end of the arguments that follow a name, or the name if none do.
func (f *File) callEnd(name int) int {
	if f.is(name+1, "(") {
		return max(name, f.partner(name+1))
	}
	return name
}

// maxTemplateTokens bounds the search for the other end of a template argument list.
const maxTemplateTokens = 48

// templateEnd returns the ">" that closes the template arguments opened at less, or -1. They are
// told from comparisons by holding nothing but types and numbers.
func (f *File) templateEnd(less int) int {
	if !f.is(less, "<") || !f.isName(less-1) {
		return -1
	}
	depth := 0
	for i := less; i < min(less+maxTemplateTokens, len(f.tokens)); i++ {
		switch {
		case f.is(i, "<"):
			depth++
		case f.is(i, ">", ">>"):
			if depth -= len(f.text(i)); depth <= 0 {
				return i
			}
		case f.tokens[i].class == punctuation && !f.is(i, "::", ",", "*", "&"):
			return -1
		}
	}
	return -1
}

// templateStart is the inverse of templateEnd.
func (f *File) templateStart(greater int) int {
	if f.is(greater, ">", ">>") {
		for less := max(0, greater-maxTemplateTokens); less < greater; less++ {
			if f.templateEnd(less) == greater {
				return less
			}
		}
	}
	return -1
}
