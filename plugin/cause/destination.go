//go:build llvm

package cause

import (
	"path"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// lastParameter is the index of the parameter for an operator's right operand, member or not.
const lastParameter = -2

// describeDestination says what the copy at a location is made for.
func (f *function) describeDestination(b *builder.AggregateCopy, location llvm.Location) {
	at := f.sources.at(location)
	file := at.file()
	if at.viaLibrary {
		if head, ok := eachElement(at.expression("copy")); ok && strings.Contains(file.Text(head.span), "pair") {
			b.Destination = new("a temporary of another type")
		} else {
			f.describeCallback(b, location)
		}
		return
	}
	_, notCaptured := file.Captures(at.pos())
	_, isMember := memberValue(at)
	written, index, notPassed := file.Argument(at.pos())
	operand, operator, side := operandAt(at)
	statement, _ := file.Statement(at.pos())
	switch {
	case notCaptured == nil:
		b.Destination = new("a lambda's capture")
	case isMember:
		b.Destination = new("a member")
	case operand != csource.Span{}:
		f.describeCall(b, at, csource.Call{Span: operator, Name: operator}, side)
	case notPassed == nil:
		f.describeCall(b, at, written, index)
	case strings.HasPrefix(file.Text(statement), "return "):
		b.Destination = new("the result")
	case len(file.Declared(at.pos())) > 0:
		b.Destination = new("a local variable")
	}
}

// memberValue returns what a constructor's initializer at a place gives its member.
func memberValue(at place) (csource.Span, bool) {
	file := at.file()
	call, err := file.Call(at.pos())
	if _, outside := file.Statement(at.pos()); err != nil || outside == nil || len(call.Arguments) != 1 {
		return csource.Span{}, false
	}
	before, _ := file.Neighbours(call.Span)
	return call.Arguments[0], file.Text(before) == ":" || file.Text(before) == ","
}

// directValue returns the value in parentheses of the variable that is declared at a place.
func directValue(at place) (csource.Span, bool) {
	call, err := at.file().Call(at.pos())
	if err != nil || len(call.Arguments) != 1 {
		return csource.Span{}, false
	}
	return call.Arguments[0], slices.Contains(at.file().Declared(at.pos()), call.Name)
}

// operandAt returns the object at a place if it is an operand of arithmetic or of a comparison, with
// the operator and the index of the parameter that it is for.
func operandAt(at place) (operand, operator csource.Span, index int) {
	file := at.file()
	spans, err := file.Accesses(at.pos())
	if err != nil {
		return operand, operator, 0
	}
	binds := func(token csource.Span) int {
		operation, err := file.Operation(file.Pos(token.Start))
		if err != nil || !operation.Contains(spans[0]) {
			return 0
		}
		return map[string]int{"*": 4, "/": 4, "%": 4, "+": 3, "-": 3, "<": 2, ">": 2, "==": 2, "!=": 2, "+=": 1, "-=": 1, "*=": 1}[file.Text(token)]
	}
	switch before, after := file.Neighbours(spans[0]); {
	case binds(after) > binds(before):
		return spans[0], after, 0
	case binds(before) > 0:
		return spans[0], before, lastParameter
	}
	return operand, operator, 0
}

// operandsOf splits the binary operation whose operator is at a place.
func operandsOf(at place, operation csource.Span) (left, right csource.Span) {
	file := at.file()
	for end := operation.Start; end < operation.End; {
		before, token := file.Neighbours(csource.Span{Start: end, End: end})
		if end = token.End; file.Pos(token.Start) == at.pos() {
			_, after := file.Neighbours(token)
			return csource.Span{Start: operation.Start, End: before.End}, csource.Span{Start: after.Start, End: operation.End}
		}
	}
	return operation, operation
}

// describeCall names the parameter that a written call's argument is for.
func (f *function) describeCall(b *builder.AggregateCopy, at place, written csource.Call, index int) {
	file := at.file()
	isTheCall := func(location llvm.Location) bool {
		pos := place{Location: location}.pos()
		return location.InlinedAt() == at.InlinedAt() && (pos == file.Pos(written.Start) || pos == file.Pos(written.Name.Start))
	}
	name := file.Text(written.Name)
	isNamed := func(subprogram llvm.Metadata) bool {
		source, definition, ok := f.sources.definition(subprogram)
		return ok && source.Text(definition.Name) == name
	}
	for block := range f.ir.Blocks() {
		for v := range block.Instructions() {
			location := v.Location()
			if v.Opcode().IsCall() && isTheCall(location) {
				switch callee := v.Called().AsFunction(); {
				case callee.IsNil():
					b.Callee = &catalog.IRValue{Name: name}
					return
				case strings.Contains(callee.Name(), name) || isNamed(callee.Subprogram()) || strings.HasSuffix(f.callee(callee).Name, "operator"+name):
					f.describeParameter(b, f.callee(callee), callee.Subprogram(), index)
					return
				}
			}
			// If the call has been inlined, some of the callee's code is left to use the copy.
			for ; !location.InlinedAt().IsNil(); location = location.InlinedAt().Location() {
				if isTheCall(location.InlinedAt().Location()) && isNamed(location.Subprogram()) {
					f.describeParameter(b, catalog.IRValue{}, location.Subprogram(), index)
					return
				}
			}
		}
	}
}

// describeCallback names the parameter of the user's function for which the standard library makes a
// copy, as for a predicate. The library calls that function on the line of the copy.
func (f *function) describeCallback(b *builder.AggregateCopy, copied llvm.Location) {
	if !callsBack(copied) {
		return
	}
	isBeside := func(call llvm.Location) bool {
		return call.Subprogram() == copied.Subprogram() && call.InlinedAt() == copied.InlinedAt() && call.Place().Line == copied.Place().Line
	}
	for block := range f.ir.Blocks() {
		for v := range block.Instructions() {
			location := v.Location()
			if v.Opcode().IsCall() && isBeside(location) {
				callee := v.Called().AsFunction()
				if callee.IsNil() && f.onlyTaker(b) || !callee.IsNil() && f.takesCopy(b, callee.Subprogram()) {
					return
				}
			}
			for ; !location.InlinedAt().IsNil(); location = location.InlinedAt().Location() {
				if isBeside(location.InlinedAt().Location()) && f.takesCopy(b, location.Subprogram()) {
					return
				}
			}
		}
	}
}

// callsBack knows the headers in which libstdc++ calls the functions that it is given.
func callsBack(at llvm.Location) bool {
	return slices.Contains([]string{"predefined_ops.h", "invoke.h", "stl_algo.h", "stl_numeric.h", "stl_tree.h"}, path.Base(at.Place().File))
}

// onlyTaker describes the parameter for which a call through a pointer makes a copy, if just one
// function of the module both has its address taken and takes that type by value.
func (f *function) onlyTaker(b *builder.AggregateCopy) bool {
	var takers []builder.AggregateCopy
	for candidate := range f.module.Functions() {
		for user := range candidate.Value().Users() {
			if user.Opcode().IsCall() && user.Called() == candidate.Value() {
				continue
			}
			if taker := *b; f.takesCopy(&taker, candidate.Subprogram()) {
				takers = append(takers, taker)
			}
			break
		}
	}
	if len(takers) == 1 {
		*b = takers[0]
	}
	return len(takers) == 1
}

// takesCopy describes a function's by-value parameter of the copy's type, if it has one.
func (f *function) takesCopy(b *builder.AggregateCopy, subprogram llvm.Metadata) bool {
	if _, isCopier := f.copiers[subprogram]; isCopier || b.Type == nil {
		return false
	}
	file, definition, ok := f.sources.definition(subprogram)
	if !ok {
		return false
	}
	for _, word := range []string{strings.TrimPrefix((*b.Type)[strings.LastIndexByte(*b.Type, ':')+1:], "basic_"), "auto"} {
		for index, p := range slices.Backward(definition.Parameters) {
			if p.Declarator == "" && p.Name.Start < p.Name.End && strings.Contains(file.Text(p.Span), word) {
				f.describeParameter(b, catalog.IRValue{}, subprogram, index)
				b.Value.Name = file.Text(p.Name)
				return true
			}
		}
	}
	return false
}

// describeParameter names the function that takes a copy, unless it turns out to take a reference. An
// inlined function has only its DISubprogram, and one of another file only its name.
func (f *function) describeParameter(b *builder.AggregateCopy, callee catalog.IRValue, subprogram llvm.Metadata, index int) {
	file, definition, ok := f.sources.definition(subprogram)
	if index == lastParameter {
		index = len(definition.Parameters) - 1
	}
	if ok && 0 <= index && index < len(definition.Parameters) {
		parameter := definition.Parameters[index]
		if parameter.Declarator != "" {
			return
		}
		if parameter.Name.Start < parameter.Name.End {
			b.Parameter = nameAt(file, subprogram.Declaration().File, parameter.Name)
		}
		if callee.Name == "" {
			callee = catalog.IRValue{Name: file.Line(definition.Name), Location: subprogram.Declaration()}
			if before, _ := file.Neighbours(definition.Name); file.Text(before) == "operator" {
				callee.Name = "operator" + callee.Name
			}
		}
	}
	if callee.Name != "" {
		b.Callee = &callee
	}
}
