package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A target is code that a name may stand for.
type target struct {
	result.Target
	program  *join.Program
	function *code.Function
	// instances are the inlined copies that were asked for, or nil for the whole function.
	instances []*code.Instance
}

var errNoBinary = errors.New("remark files hold no instructions: name a linked binary as the first input")

// findTargets returns what a name or an address may stand for, hottest first. There is at least one.
func (s *Session) findTargets(name string) ([]*target, error) {
	if len(s.programs) == 0 {
		return nil, errNoBinary
	}
	var targets []*target
	for _, program := range s.programs {
		targets = append(targets, wholeTargets(program, name)...)
	}
	// Reading every function's inlined calls is slow, so the cold ones come last.
	for _, program := range s.programs {
		targets = append(targets, inlinedTargets(program, name, sampledFunctions(program))...)
	}
	// Line tables alone give an inlined function no scope.
	unscoped := name[strings.LastIndexByte(name, ':')+1:]
	for _, sought := range slices.Compact([]string{name, unscoped}) {
		for i := 0; len(targets) == 0 && i < len(s.programs); i++ {
			targets = inlinedTargets(s.programs[i], sought, s.programs[i].Binary.Functions())
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s has no function %q, inlined or not%s", s.programs[0].Binary.Path, name, s.similar(name))
	}
	slices.SortStableFunc(targets, func(a, b *target) int { return cmp.Compare(b.Samples, a.Samples) })
	return targets, nil
}

func wholeTargets(program *join.Program, name string) (targets []*target) {
	var functions []*code.Function
	if address := remark.Address(0); strings.HasPrefix(name, "0x") && address.UnmarshalText([]byte(name)) == nil {
		if function := program.Binary.FunctionAt(address); function != nil {
			functions = append(functions, function.Whole())
		}
	} else {
		functions = program.Binary.Find(name)
	}
	for _, function := range functions {
		targets = append(targets, newTarget(program, function, function.Ranges()))
	}
	return targets
}

func inlinedTargets(program *join.Program, name string, hosts []*code.Function) (targets []*target) {
	query := symname.NewQuery(name)
	for _, host := range hosts {
		if host.Parent != nil {
			continue
		}
		var instances []*code.Instance
		var ranges []remark.Range
		for in := range program.Binary.InstanceOf(host).All() {
			if in.Parent != nil && len(in.Ranges) > 0 && max(query.Match(in.Symbol), query.Match(in.Name)) != symname.NoMatch {
				instances, ranges = append(instances, in), append(ranges, in.Ranges...)
			}
		}
		if len(instances) > 0 {
			t := newTarget(program, host, joinRanges(ranges))
			t.instances, t.Inlined = instances, instanceName(instances[0], host)
			targets = append(targets, t)
		}
	}
	return targets
}

func newTarget(program *join.Program, function *code.Function, ranges []remark.Range) *target {
	t := &target{program: program, function: function}
	t.Target = result.Target{Binary: program.Binary.Path, Function: function.Symbol, Display: symname.Short(function.Symbol), Ranges: ranges}
	if heat := program.Heat; heat != nil {
		for _, r := range ranges {
			for _, in := range program.Binary.Disassemble(function).InstructionsIn(r) {
				t.Samples += heat.Own[in.Address] + heat.Library[in.Address]
			}
		}
	}
	return t
}

func joinRanges(ranges []remark.Range) (joined []remark.Range) {
	slices.SortFunc(ranges, func(a, b remark.Range) int { return cmp.Compare(a.Start(), b.Start()) })
	for _, r := range ranges {
		joined = code.AppendRange(joined, r)
	}
	return joined
}

func instanceName(in *code.Instance, host *code.Function) string {
	if in.Parent == nil {
		return symname.Short(host.Symbol)
	}
	return symname.Short(cmp.Or(in.Symbol, in.Name))
}

// sampledFunctions returns the functions that have samples, by address.
func sampledFunctions(program *join.Program) []*code.Function {
	if program.Heat == nil {
		return nil
	}
	functions := map[*code.Function]bool{}
	for _, samples := range []map[remark.Address]int64{program.Heat.Own, program.Heat.Library} {
		for address := range samples {
			functions[program.Binary.FunctionAt(address).Whole()] = true
		}
	}
	return slices.SortedFunc(maps.Keys(functions), func(a, b *code.Function) int { return cmp.Compare(a.Range.Start(), b.Range.Start()) })
}

// similar ends the message for a name that was not found.
func (s *Session) similar(name string) string {
	var names []string
	for _, function := range s.programs[0].Binary.Functions() {
		if function.IsStub() || !strings.Contains(strings.ToLower(function.Symbol), strings.ToLower(name)) {
			continue
		}
		if names = append(names, symname.Short(function.Symbol)); len(names) > 1000 {
			break
		}
	}
	if len(names) == 0 {
		return ": whyopt report names the hot ones"
	}
	slices.Sort(names)
	return ": did you mean " + some(slices.Compact(names)) + "?"
}
