package cedit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// passByReference makes const references, or in C pointers to const, of the records that a function
// takes by value and does not change. The request is at the function's head, or at a call of it.
func passByReference(t *task) (string, error) {
	if t.offset <= int(t.function.Body().Begin.Offset) || t.anchor.Column == 0 && t.source.lineStart(t.offset) <= int(t.function.At.Offset) {
		return t.referParameters(t.function)
	}
	calls := t.near(t.anchor, func(n *node) bool {
		return n.Is(callKinds...) && callOf(n).callee != nil && callOf(n).callee.IsOwn() && slices.ContainsFunc(callOf(n).callee.Parameters(), t.isRecordByValue)
	})
	return t.firstThat(calls, "the line passes no record by value to a function of the project", func(t *task, call *node) (string, error) {
		if isInstantiation(callOf(call).callee) && !callOf(call).callee.Parent.Is("CXXRecordDecl") {
			return "", fmt.Errorf("`%s` is a template, whose other instantiations are not known here", callOf(call).callee.Name)
		}
		return t.referParameters(callOf(call).callee)
	})
}

func (t *task) isRecordByValue(parameter *node) bool {
	return parameter.Type.Class == clangast.Named && len(t.records(parameter.Type)) > 0
}

func (t *task) referParameters(function *node) (string, error) {
	families, err := t.familiesOf(function)
	if err != nil {
		return "", err
	}
	if err := t.checkSeen(families, function.Name); err != nil {
		return "", err
	}
	var done []string
	var refusal error
	for index, parameter := range function.Parameters() {
		if !t.isRecordByValue(parameter) {
			continue
		}
		name, err := t.checkParameter(families, index)
		if err != nil && (slices.Contains(t.Names, name) || slices.Contains(t.Names, parameter.Name)) {
			return "", err
		}
		// Another parameter that is small and trivial is best left in its registers.
		if refusal = cmp.Or(refusal, err); err != nil || len(t.Names) > 0 && !slices.Contains(t.Names, name) && t.isSmall(parameter.Type) {
			continue
		}
		done = append(done, name)
		for _, f := range families {
			t.referParameter(f, index)
		}
	}
	if len(done) == 0 {
		return "", cmp.Or(refusal, fmt.Errorf("`%s` takes no record by value", function.Name))
	}
	t.dropRepeats()
	how, callee := " by pointer to const", "`"+function.Name+"`"
	if t.command.CXX {
		how = " by const reference"
	}
	if lambdaOf(function) != nil {
		callee = "the lambda"
	}
	return "pass " + rewrite.List(done) + " to " + callee + how, nil
}

// isSmall reports whether a record is trivial, and no more than two scalars.
func (t *task) isSmall(typ *clangast.Type) bool {
	return !slices.ContainsFunc(t.records(typ), func(record *node) bool {
		fields := record.Children("FieldDecl")
		return !record.Has(clangast.TriviallyCopyable) || len(record.Bases) > 0 || len(fields) > 2 || slices.ContainsFunc(fields, func(field *node) bool { return !t.isScalar(field.Type) })
	})
}

// checkParameter returns a parameter's name, and an error unless every definition can do with a
// reference, and every call can give one.
func (t *task) checkParameter(families []family, index int) (name string, _ error) {
	defined, writes := map[string]bool{}, false
	for _, f := range families {
		for _, definition := range f.definitions() {
			parameter := definition.Parameters()[index]
			name, defined[definition.Symbol] = cmp.Or(name, parameter.Name), true
			all := f.effectsOf(codeOf(definition)...)
			if err := t.checkCopy(f.unit, parameter, all); err != nil {
				return name, err
			}
			if definition.Name == "operator=" {
				return name, fmt.Errorf("`%s` may be the object that is assigned to", name)
			}
			writes = writes || slices.ContainsFunc(all.writes(), func(a access) bool { return !a.isDirect() || !isAutomatic(a.root) || a.root.Function() != definition })
		}
	}
	for _, f := range families {
		for _, member := range f.members {
			if !defined[member.Symbol] && !member.Has(clangast.Pure) {
				return name, fmt.Errorf("a definition of `%s` is not in sight", member.Name)
			}
		}
		calls, err := f.calls()
		if err != nil {
			return name, err
		}
		for _, call := range calls {
			if err := f.checkArgument(call, index, writes); err != nil {
				return name, err
			}
		}
	}
	return name, nil
}

// checkArgument returns an error if a call is seen to need its copy.
func (f family) checkArgument(call *node, index int, calleeWrites bool) error {
	arguments := argumentsOf(call)
	if index >= len(arguments) {
		return fmt.Errorf("a call has no argument %d", index+1)
	}
	var callee *node
	if call.Is(callKinds...) {
		callee = callOf(call).callee
	}
	source := sourceOf(argumentFor(callee, index, arguments[index]))
	switch {
	case source == nil, bare(source).Is("CallExpr", "CXXTemporaryObjectExpr", "CXXConstructExpr", "CXXFunctionalCastExpr") && !bare(source).Has(clangast.LValue|clangast.XValue):
		return nil
	case source.Has(clangast.XValue) && !f.allRecords(source.Type, clangast.TriviallyCopyable):
		return fmt.Errorf("a caller moves its argument, and may count on it being left empty")
	case !calleeWrites && !slices.ContainsFunc(arguments, func(other *node) bool {
		return other != arguments[index] && other.Find(callKinds...) != nil || other.Any(stores)
	}):
		return nil
	case call.Function() == nil:
		return fmt.Errorf("a call outside any function passes an object that may change")
	}
	all := f.effectsOf(call)
	if all.unknown != nil {
		return all.unknown
	}
	if all.disturbs(all.places[source], source.Type, func(a access) bool { return arguments[index].Holds(a.at) }) {
		return fmt.Errorf("a call in `%s` may change the original while it is in use", call.Function().Name)
	}
	return nil
}

func (t *task) referParameter(f family, index int) {
	for _, declaration := range f.declarations() {
		if index >= len(declaration.Parameters()) {
			t.fail(fmt.Errorf("a declaration of `%s` has no prototype", declaration.Name))
			return
		}
		t.referVariable(f.unit, declaration.Parameters()[index])
	}
	calls, _ := f.calls()
	for _, call := range calls {
		if t.restsOn(call); !f.command.CXX {
			t.takeAddress(cmp.Or(sourceOf(argumentsOf(call)[index]), argumentsOf(call)[index]))
		}
	}
}
