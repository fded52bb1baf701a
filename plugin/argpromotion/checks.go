//go:build llvm

package argpromotion

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/carry"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
	"github.com/whyopt/whyopt/remark"
)

// A candidate is a pointer parameter that is used.
type candidate struct {
	function  llvm.Function
	parameter llvm.Value
	index     int
}

func (c candidate) position() uint32 { return uint32(c.index + 1) }

func usedPointers(f llvm.Function) (candidates []candidate) {
	for i, parameter := range f.Parameters() {
		if parameter.Type().Kind() == llvm.TypePointer && len(usersOf(parameter)) > 0 {
			candidates = append(candidates, candidate{f, parameter, i})
		}
	}
	return candidates
}

// usersOf returns a value's users, as a rule in the order of the code: LLVM lists the newest first.
func usersOf(v llvm.Value) []llvm.Value {
	users := slices.Collect(v.Users())
	slices.Reverse(users)
	return users
}

// A refusal is a remark with the instruction that blocks promotion, or null if it is the function.
type refusal struct {
	record  remark.Record
	blocker llvm.Value
}

func (r *refusal) report(u *carry.Unit, f llvm.Function) {
	if r.blocker.IsNil() {
		u.OnFunction(r.record, f)
	} else {
		u.OnInstruction(r.record, r.blocker)
	}
}

// describe names an instruction by its opcode, as LLVM's own remarks do.
func describe(v llvm.Value) catalog.IRValue {
	return catalog.IRValue{Name: v.OpcodeName(), Location: v.Location().Place()}
}

// checkFunction refuses a function whose signature may not change.
func checkFunction(f llvm.Function) *refusal {
	name := nameOf(f)
	fixed := func(reason string, blocker llvm.Value) *refusal {
		return &refusal{builder.PromotionOfFixedSignature{Function: name, Reason: reason}.Record(), blocker}
	}
	switch {
	case !f.IsInternal():
		return &refusal{record: builder.PromotionOfExported{Function: name}.Record()}
	case f.Value().HasConstantUsers():
		return &refusal{record: builder.PromotionOfIndirect{Function: name, Use: catalog.IRValue{Name: "a constant"}}.Record()}
	case f.IsVariadic():
		return fixed("its variable arguments", llvm.Value{})
	case f.Has("naked"):
		return fixed("the attribute naked", llvm.Value{})
	case f.Has("optnone"):
		return fixed("the attribute optnone", llvm.Value{})
	}
	for _, user := range usersOf(f.Value()) {
		if operands := user.Operands(); !user.Calls(f) || slices.Contains(operands[:len(operands)-1], f.Value()) {
			return &refusal{builder.PromotionOfIndirect{Function: name, Use: describe(user)}.Record(), user}
		}
		if user.IsMustTail() {
			return fixed("a musttail call", user)
		}
	}
	for block := range f.Blocks() {
		for v := range block.Instructions() {
			if v.IsMustTail() {
				return fixed("a musttail call", v)
			}
		}
	}
	return nil
}

var conventionAttributes = []string{"byval", "byref", "inalloca", "preallocated", "sret", "nest", "swiftself", "swiftasync", "swifterror"}

// checkParameter returns a load for the callers to copy, or else why there is none.
func (p *pass) checkParameter(c candidate, recursive bool) (model llvm.Value, refused *refusal) {
	loads := usersOf(c.parameter)
	if refused = checkUses(c, loads, recursive); refused != nil {
		return model, refused
	}
	analyses := p.open(c.function)
	defer analyses.Close()
	for _, load := range loads {
		if writer := writerBefore(analyses, load); !writer.IsNil() {
			return model, &refusal{builder.PromotionOfChangedValue{
				Position: c.position(), Function: nameOf(c.function), Writer: describe(writer), Load: describe(load),
			}.Record(), writer}
		}
	}
	// A load that always runs would have faulted anyway. Any other needs a pointer that is known to be good.
	if model = firstCertain(c.function, loads); !model.IsNil() {
		return model, nil
	}
	model = slices.MinFunc(loads, func(a, b llvm.Value) int { return a.Alignment() - b.Alignment() })
	if analyses.LoadableAt(c.parameter, model, c.function.Entry().First()) {
		return model, nil
	}
	for _, call := range usersOf(c.function.Value()) {
		caller := p.open(call.Block().Function())
		isSafe := caller.LoadableAt(call.Operand(c.index), model, call)
		if caller.Close(); !isSafe {
			return llvm.Value{}, &refusal{builder.PromotionOfUnsafeLoad{
				Position: c.position(), Function: nameOf(c.function), Load: describe(model), Call: describe(call),
			}.Record(), call}
		}
	}
	return model, nil
}

// checkUses refuses a parameter unless its users are plain loads of one scalar type.
func checkUses(c candidate, users []llvm.Value, recursive bool) *refusal {
	position, name := c.position(), nameOf(c.function)
	for _, attribute := range conventionAttributes {
		if c.function.ParameterHas(c.index, attribute) {
			return &refusal{record: builder.PromotionOfSpecialPointer{Position: position, Function: name, Attribute: attribute}.Record()}
		}
	}
	if at := slices.IndexFunc(users, func(v llvm.Value) bool { return v.Opcode() != llvm.OpLoad }); at >= 0 {
		return &refusal{builder.PromotionOfUsedPointer{Position: position, Function: name, Use: describe(users[at])}.Record(), users[at]}
	}
	scalars := []llvm.TypeKind{llvm.TypeInteger, llvm.TypeFloat, llvm.TypeDouble, llvm.TypeExtended, llvm.TypeQuad, llvm.TypePointer}
	for _, load := range users {
		var record remark.Record
		switch t := load.Type(); {
		case load.IsVolatile():
			record = builder.PromotionOfOrderedLoad{Position: position, Function: name, Load: describe(load), Order: "volatile"}.Record()
		case load.IsAtomic():
			record = builder.PromotionOfOrderedLoad{Position: position, Function: name, Load: describe(load), Order: "atomic"}.Record()
		case t != users[0].Type():
			other := users[0].Type().String()
			record = builder.PromotionOfType{Position: position, Function: name, Load: describe(load), Type: t.String(), Other: &other}.Record()
		case !slices.Contains(scalars, t.Kind()):
			record = builder.PromotionOfType{Position: position, Function: name, Load: describe(load), Type: t.String()}.Record()
		case recursive && t.Kind() == llvm.TypePointer:
			record = builder.PromotionInRecursion{Position: position, Function: name, Load: describe(load)}.Record()
		default:
			continue
		}
		return &refusal{record, load}
	}
	return nil
}

// writerBefore returns an instruction on some path from the entry to a load that may change what it
// reads, or null.
func writerBefore(analyses analysis.Function, load llvm.Value) llvm.Value {
	writes := func(v llvm.Value) bool { return analysis.WritesMemory(v) && analyses.MayWrite(v, load) }
	for v := range load.Block().Instructions() {
		if v == load {
			break
		}
		if writes(v) {
			return v
		}
	}
	// If a loop leads back to the load's own block, what follows the load comes before it too.
	seen := map[llvm.Block]bool{}
	for work := load.Block().Predecessors(); len(work) > 0; work = work[1:] {
		if block := work[0]; !seen[block] {
			seen[block], work = true, append(work, block.Predecessors()...)
			for v := range block.Instructions() {
				if writes(v) {
					return v
				}
			}
		}
	}
	return llvm.Value{}
}

// firstCertain returns the first of some loads that runs whenever the function is called, or null.
func firstCertain(f llvm.Function, loads []llvm.Value) llvm.Value {
	seen := map[llvm.Block]bool{}
	for next := []llvm.Block{f.Entry()}; len(next) == 1 && !seen[next[0]]; next = next[0].Successors() {
		seen[next[0]] = true
		for v := range next[0].Instructions() {
			if slices.Contains(loads, v) {
				return v
			}
			if !analysis.AlwaysContinues(v) {
				return llvm.Value{}
			}
		}
	}
	return llvm.Value{}
}
