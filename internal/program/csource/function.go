package csource

// A Function is a function's definition.
type Function struct {
	// Span starts at the specifiers, after any template head, and ends with the body.
	Span
	Name       Span
	Parameters []Parameter
	// Body has its braces.
	Body Span
}

// A Parameter is one declaration in a parameter list, less its default value.
type Parameter struct {
	Span
	// Name is empty, at the parameter's end, if there is none.
	Name Span
	// Declarator is "*", "&", "&&" or "[" for a pointer, reference or array, and else empty.
	Declarator string
}

// Function returns the definition whose head or body holds pos. With column 0, as in a function's
// own debug location, that is the definition whose name is on the line.
func (f *File) Function(pos Pos) (Function, error) {
	i, err := f.tokenAt(pos)
	if err != nil {
		return Function{}, err
	}
	body, open := f.functionAround(i)
	if body < 0 {
		for f.is(f.parent(i), "(") {
			i = f.parent(i)
		}
		for body = i; body < len(f.tokens) && !f.is(body, ";", "}") && f.parameterList(body) < 0; {
			body = f.next(body)
		}
		open = f.parameterList(body)
	}
	if open < 0 {
		return Function{}, ErrNotFound
	}
	if f.isMacro(open - 1) {
		return Function{}, ErrMacro
	}
	function := Function{
		Span: f.span(f.specifiersStart(body), f.partner(body)),
		Name: f.span(open-1, open-1),
		Body: f.span(body, f.partner(body)),
	}
	for _, item := range f.list(open) {
		if item.first < item.last || !f.is(item.first, "void") {
			function.Parameters = append(function.Parameters, f.parameter(item))
		}
	}
	return function, nil
}

func (f *File) parameter(item extent) Parameter {
	var p Parameter
	name, typed := -1, false
	for i := item.first; i <= item.last; i = max(f.next(i), f.templateEnd(i)+1) {
		switch {
		case f.is(i, "=") && i > item.first:
			item.last = i - 1
		case f.is(i, "*", "&", "&&", "["):
			p.Declarator = f.text(i)
		case f.is(i, "(") && f.is(i+1, "*", "&") && f.isName(f.partner(i)-1):
			p.Declarator, name = f.text(i+1), f.partner(i)-1
		case f.isName(i) && typed && !f.is(i-1, "::"):
			name = i
		case f.isWord(i) && !f.is(i, "const", "volatile", "struct", "class", "union", "enum", "typename"):
			typed = true
		}
	}
	p.Span = f.span(item.first, item.last)
	p.Name = Span{p.End, p.End}
	if name >= 0 {
		p.Name = f.span(name, name)
	}
	return p
}

// functionAround returns the brace and the parenthesis that open the body and the parameters of the
// outermost function around token i, or -1 for both.
func (f *File) functionAround(i int) (body, parameters int) {
	body, parameters = -1, -1
	for open := f.parent(i); open >= 0; open = f.parent(open) {
		if list := f.parameterOf.get(open, f.parameterList); list >= 0 {
			body, parameters = open, list
		}
	}
	return body, parameters
}

// parameterList returns the parenthesis that opens the parameters, if the brace opens a function's
// body, or else -1.
func (f *File) parameterList(brace int) int {
	if !f.is(brace, "{") || f.partner(brace) < 0 || f.is(f.next(brace), ",", "{") && !f.isBlock(brace) {
		return -1
	}
	list := -1
	for i := f.specifiersStart(brace); i < brace; i = f.next(i) {
		isOperator := f.is(i-2, "operator") || f.is(i-3, "operator") && f.is(i-1, ")", "]")
		switch {
		case f.is(i, "namespace", "class", "struct", "union", "enum", "=") && !f.is(i-1, "operator"):
			list = -1
		case f.is(i, ":", "->") && list >= 0:
			return list
		case f.is(i, "(") && f.partner(i) >= 0 && (f.isName(i-1) || isOperator || f.templateStart(i-1) >= 0):
			list = i
		}
	}
	return list
}

// specifiersStart returns the first token of the declaration that leads to a brace, after any
// access label and template head.
func (f *File) specifiersStart(brace int) int {
	i := brace - 1
	for i >= 0 && !f.is(i, ";", "{", "(") && !(f.is(i, ":") && f.is(i-1, "public", "private", "protected")) {
		if f.is(i, "}") && !f.is(i+1, ",", "{") { // else it is a member's initial value
			break
		}
		i = f.previous(i)
	}
	i++
	for f.is(i, "template") && f.is(i+1, "<") {
		i += 2
		for depth := 1; depth > 0 && i < brace; i = f.next(i) {
			if f.is(i, "<") {
				depth++
			} else if f.is(i, ">", ">>") {
				depth -= len(f.text(i))
			}
		}
	}
	return min(i, brace)
}
