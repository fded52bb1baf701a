//go:build llvm

package cause

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
)

// leastCopyBytes is the size from which a copy is more than a few moves.
const leastCopyBytes = 64

// plainCopies returns the copies of whole objects that are made byte for byte.
func (f *function) plainCopies(calls []llvm.Value) (costs []cost) {
	for _, call := range calls {
		if hasPrefix(calleeName(call), "llvm.memcpy", "llvm.memmove") {
			costs = f.blockCopy(costs, call)
		}
	}
	// An argument's copy is joined only to those that share its first operand.
	byOperand := map[llvm.Value][]int{}
	note := func(from int) {
		for i := from; i < len(costs); i++ {
			byOperand[costs[i].calls[0].Operand(0)] = append(byOperand[costs[i].calls[0].Operand(0)], i)
		}
	}
	note(0)
	for _, call := range calls {
		if hasPrefix(calleeName(call), "llvm.") {
			continue
		}
		for i, argument := range call.Arguments() {
			if t := call.ByValueType(i); !t.IsNil() && f.module.SizeOf(t) >= leastCopyBytes {
				known := len(costs)
				costs = f.argumentCopy(costs, byOperand[argument], call, i)
				note(known)
			}
		}
	}
	return slices.DeleteFunc(costs, func(c cost) bool { return c.calls == nil })
}

// blockCopy adds a memcpy that stands for an assignment, an initialization or an argument.
func (f *function) blockCopy(costs []cost, call llvm.Value) []cost {
	size, isConstant := call.Operand(2).AsInteger()
	if !isConstant || size < leastCopyBytes || !f.copierOf(call).at.IsNil() {
		return costs
	}
	at, to, from, bytes := f.sources.of(call), call.Operand(0), call.Operand(1), uint64(size)
	hasFields := !call.Attachment(f.module.Context().Kind("tbaa.struct")).IsNil()
	if !hasFields || !at.known() {
		if c, ok := f.inlinedArgumentCopy(call, bytes); ok {
			return append(costs, c)
		}
	}
	if !at.known() {
		return costs
	}
	if from.IsReadOnlyGlobal() && hasPrefix(from.Name(), "__const.") && to.Opcode() == llvm.OpAlloca {
		_, name, _ := strings.Cut(strings.TrimPrefix(from.Name(), "__const."), ".")
		name, _, _ = strings.Cut(name, ".")
		return append(costs, cost{located(builder.TableCopy{Local: f.localName(to, name), Bytes: bytes}, at), []llvm.Value{call}})
	}
	object := f.typeOfSize(bytes, to, from)
	// Without either sign of an aggregate, it is a plain memcpy or a loop that LLVM made one of.
	if object.IsNil() && !hasFields && !f.isWholeObject(at) {
		return costs
	}
	b := builder.AggregateCopy{Value: copied(at).value(), Means: "memcpy", Type: typeName(object), Bytes: &bytes}
	f.describeDestination(&b, call.Location())
	return append(costs, cost{located(b, at), []llvm.Value{call}})
}

// inlinedArgumentCopy recognizes the memcpy that the inliner makes for a byval argument. That has some
// location in the inlined function, often with no line, and fills a local that nothing declares.
func (f *function) inlinedArgumentCopy(call llvm.Value, bytes uint64) (cost, bool) {
	location, local := call.Location(), call.Operand(0)
	at := f.sources.at(location.InlinedAt().Location())
	if !at.known() || local.Opcode() != llvm.OpAlloca || f.module.SizeOf(local.ObjectType()) != bytes {
		return cost{}, false
	}
	start, class := f.sources.of(lifetimeStart(local)), typeName(local.ObjectType())
	if start.Node() != at.Node() && start.Node() != location.Node() && len(start.file().Declared(start.pos())) > 0 {
		return cost{}, false
	}
	file, definition, isDefined := f.sources.definition(location.Subprogram())
	written, err := at.file().Call(at.pos())
	if !isDefined || err != nil || class == nil || len(written.Arguments) != len(definition.Parameters) {
		return cost{}, false
	}
	name := (*class)[strings.LastIndexByte(*class, ':')+1:]
	hasType := func(p csource.Parameter) bool { return p.Declarator == "" && strings.Contains(file.Text(p.Span), name) }
	index := slices.IndexFunc(definition.Parameters, hasType)
	if index < 0 {
		return cost{}, false
	}
	b := builder.AggregateCopy{Value: at.quote(written.Arguments[index], nil, "").value(), Means: "memcpy", Type: class, Bytes: &bytes}
	if slices.ContainsFunc(definition.Parameters[index+1:], hasType) {
		b.Value, b.Callee = at.call().value(), nameAt(file, location.Subprogram().Declaration().File, definition.Name)
	} else {
		f.describeParameter(&b, catalog.IRValue{}, location.Subprogram(), index)
	}
	return cost{located(b, at), []llvm.Value{call}}, true
}

// isWholeObject reports whether the source at a memcpy names one object, with no subscript of a loop
// and no call.
func (f *function) isWholeObject(at place) bool {
	spans, err := at.file().Accesses(at.pos())
	return err == nil && !at.viaLibrary && at.file().Pos(spans[0].Start) == at.pos() && !strings.HasSuffix(at.file().Text(spans[0]), ")")
}

// copied quotes the object that is copied at a place. Clang puts an assignment at its operator or at
// its right side, and other copies at the expression.
func copied(at place) quote {
	file := at.file()
	whole := at.expression("copy")
	if element, ok := eachElement(whole); ok {
		return element
	}
	if at.viaLibrary {
		return at.call()
	}
	if list, err := file.Captures(at.pos()); err == nil {
		if spans, err := file.Accesses(at.pos()); err == nil {
			list = spans[0]
		}
		return at.quote(list, nil, "")
	}
	if value, ok := memberValue(at); ok {
		return at.quote(value, nil, "")
	}
	if value, ok := directValue(at); ok {
		return at.quote(value, nil, "")
	}
	if call, index, err := file.Argument(at.pos()); err == nil {
		return at.quote(call.Arguments[index], nil, "")
	}
	if operand, _, _ := operandAt(at); operand != (csource.Span{}) {
		return at.quote(operand, nil, "")
	}
	text := file.Text(whole.span)
	if left, right, ok := strings.Cut(text, "="); ok && !strings.ContainsAny(left, "({") && !strings.HasPrefix(right, "=") {
		return at.quote(csource.Span{Start: whole.span.End - len(strings.TrimLeft(right, " \t\r\n")), End: whole.span.End}, nil, "")
	}
	if spans, err := file.Accesses(at.pos()); err == nil {
		return at.quote(spans[0], nil, "")
	}
	return whole
}

// eachElement words the head of a range-based for, where its place is before the colon or at it.
func eachElement(head quote) (quote, bool) {
	file := head.file()
	text := file.Text(head.span)
	colon := strings.IndexByte(strings.ReplaceAll(text, "::", "__"), ':')
	if colon < 0 || strings.ContainsAny(text[:colon], "?=(") {
		return head, false
	}
	if at, limit := head.pos(), file.Pos(head.span.Start+colon); at.Line > limit.Line || at.Line == limit.Line && at.Column > limit.Column {
		return head, false
	}
	head.text = "each element of " + strings.Join(strings.Fields(text[colon+1:]), " ")
	return head, true
}

// typeOfSize returns the struct of a size that starts at one of some pointers, or null.
func (f *function) typeOfSize(size uint64, pointers ...llvm.Value) llvm.Type {
	var search func(t llvm.Type) llvm.Type
	search = func(t llvm.Type) (found llvm.Type) {
		if t.IsNil() || f.module.SizeOf(t) < size {
			return found
		}
		if t.Kind() == llvm.TypeStruct && f.module.SizeOf(t) == size {
			return t
		}
		for _, element := range t.Elements() {
			if inner := search(element); !inner.IsNil() {
				if !found.IsNil() && found != inner {
					return llvm.Type{}
				}
				found = inner
			}
		}
		return found
	}
	for _, pointer := range pointers {
		for _, v := range []llvm.Value{pointer, analysis.UnderlyingObject(pointer)} {
			if t := search(v.ObjectType()); !t.IsNil() {
				return t
			}
		}
	}
	return llvm.Type{}
}

// argumentCopy adds the copy that a call itself makes of a byval argument. Where clang has already
// copied the value to a temporary, the call joins that record, which is among the candidates. A cost
// that gives way is left without calls.
func (f *function) argumentCopy(costs []cost, candidates []int, call llvm.Value, position int) []cost {
	at, t := f.sources.of(call), call.ByValueType(position)
	calls := []llvm.Value{call}
	for _, i := range candidates {
		c := costs[i]
		if c.calls == nil {
			continue
		}
		if _, ok := c.record.Arg("Callee"); ok {
			costs[i].calls = append(c.calls, call)
			return costs
		}
		// A copy that only aligns the value has the call's location, and is better told of as the call's.
		if at.known() && c.record.Location == at.Place() && hasPrefix(calleeName(c.calls[0]), "llvm.mem") {
			calls, costs[i].calls = append(c.calls, call), nil
			break
		}
	}
	if !at.known() {
		return costs
	}
	b := builder.AggregateCopy{Means: "memcpy", Type: typeName(t), Bytes: new(f.module.SizeOf(t))}
	value, index := at.quote(csource.Span{}, csource.ErrNotFound, "argument"), -1
	callee := call.Called().AsFunction()
	if at.viaLibrary {
		b.Value = at.call().value()
		f.describeCallback(&b, call.Location())
		return append(costs, cost{located(b, at), calls})
	}
	written, err := at.file().Call(at.pos())
	if err == nil {
		// The IR may have a result slot and `this` in front. A small struct that is split in two also
		// shifts the arguments after it, so count from whichever end has none.
		index = sourceIndex(call, position, len(written.Arguments))
		if value = at.call(); index >= 0 {
			value = at.quote(written.Arguments[index], nil, "")
		}
	} else if operation, err := at.file().Operation(at.pos()); err == nil {
		left, right := operandsOf(at, operation)
		if value, index = at.quote(left, nil, ""), 0; position == len(call.Arguments())-1 {
			value, index = at.quote(right, nil, ""), lastParameter
		}
	}
	b.Value = value.value()
	if !callee.IsNil() {
		f.describeParameter(&b, f.callee(callee), callee.Subprogram(), index)
	} else if err == nil {
		b.Callee = &catalog.IRValue{Name: at.file().Text(written.Name)}
	}
	return append(costs, cost{located(b, at), calls})
}

// sourceIndex returns which of the arguments in the source an argument in the IR is, or -1.
func sourceIndex(call llvm.Value, position, written int) int {
	arguments := call.Arguments()
	hidden := len(arguments) - written
	isPointer := func(v llvm.Value) bool { return v.Type().Kind() == llvm.TypePointer }
	if hidden < 0 || hidden > min(2, position) || slices.ContainsFunc(arguments[:hidden], func(v llvm.Value) bool { return !isPointer(v) }) {
		return -1
	}
	return position - hidden
}
