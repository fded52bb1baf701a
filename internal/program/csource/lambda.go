package csource

// Captures returns the capture list, with its brackets, that starts at pos or holds it.
func (f *File) Captures(pos Pos) (Span, error) {
	i, err := f.tokenAt(pos)
	if err != nil {
		return Span{}, err
	}
	for _, open := range []int{i, f.parent(i)} {
		if f.lambdaBody(open) >= 0 {
			return f.span(open, f.partner(open)), nil
		}
	}
	return Span{}, ErrNotFound
}

// Lambda returns the lambda that starts on a line, if just one does. Its name is the variable that
// it initializes, or else all that comes before its body.
func (f *File) Lambda(line uint32) (found Function, _ error) {
	first, err := f.tokenAt(Pos{Line: line})
	if err != nil {
		return found, err
	}
	count := 0
	for i := first; i < len(f.tokens) && f.Pos(int(f.tokens[i].start)).Line == line; i++ {
		body := f.lambdaBody(i)
		if body < 0 {
			continue
		}
		count++
		found = Function{Span: f.span(i, f.partner(body)), Name: f.span(i, body-1), Body: f.span(body, f.partner(body))}
		if f.is(i-1, "=") && f.isName(i-2) {
			found.Name = f.span(i-2, i-2)
		}
		if open := f.next(i); f.is(open, "(") {
			for _, item := range f.list(open) {
				found.Parameters = append(found.Parameters, f.parameter(item))
			}
		}
	}
	if count != 1 {
		return Function{}, ErrNotFound
	}
	return found, nil
}

// lambdaBody returns the brace that opens the body, if token i starts a lambda, or else -1.
func (f *File) lambdaBody(i int) int {
	if !f.is(i, "[") || f.is(i+1, "[") || !f.is(i-1, "=", "(", ",", "{", "return") || !f.is(f.next(i), "(", "{") {
		return -1
	}
	for ; i < len(f.tokens) && !f.is(i, ";", ")", "}", "="); i = f.next(i) {
		if f.is(i, "{") && f.partner(i) > i {
			return i
		}
	}
	return -1
}
