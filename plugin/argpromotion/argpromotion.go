//go:build llvm

// Package argpromotion passes a pointer argument by value where the function only loads from it.
// It runs as opt -passes=go-argpromotion, and docs/writing-a-pass.md walks through it.
package argpromotion

import (
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/carry"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
)

type pass struct {
	unit     *carry.Unit
	module   llvm.Module
	analyses llvm.Analyses
	// emptied holds the functions that have given their body to a successor. They go last, since LLVM
	// caches analyses by a function's address, which a new function could reuse.
	emptied []llvm.Function
}

// Run promotes what it can in a module, and says why it leaves each other pointer parameter.
func Run(u *carry.Unit, m llvm.Module, analyses llvm.Analyses) (changed bool) {
	p := &pass{unit: u, module: m, analyses: analyses}
	// Promoting in a callee turns its callers' calls into loads, so callees go first.
	for _, c := range bottomUp(m) {
		for again := true; again; {
			again = false
			for i := range c.functions {
				for p.promoteOne(&c.functions[i], c.recursive) {
					again = true
				}
			}
		}
		// Only now is a refusal final.
		for _, f := range c.functions {
			p.explain(f, c.recursive)
		}
	}
	for _, f := range p.emptied {
		f.Delete()
	}
	return len(p.emptied) > 0
}

// promoteOne promotes the first parameter that allows it, and replaces the function by its successor.
func (p *pass) promoteOne(f *llvm.Function, recursive bool) bool {
	candidates := usedPointers(*f)
	if len(candidates) == 0 || checkFunction(*f) != nil {
		return false
	}
	for _, c := range candidates {
		if model, refused := p.checkParameter(c, recursive); refused == nil {
			*f = p.promote(c, model)
			return true
		}
	}
	return false
}

func (p *pass) explain(f llvm.Function, recursive bool) {
	candidates := usedPointers(f)
	if len(candidates) == 0 {
		return
	}
	if refused := checkFunction(f); refused != nil {
		refused.report(p.unit, f)
		return
	}
	for _, c := range candidates {
		if _, refused := p.checkParameter(c, recursive); refused != nil {
			refused.report(p.unit, f)
		}
	}
}

// promote moves the loads of a parameter into the callers, as copies of one of them.
func (p *pass) promote(c candidate, model llvm.Value) llvm.Function {
	calls, loads, loaded := usersOf(c.function.Value()), usersOf(c.parameter), model.Type()
	successor := c.function.WithParameterType(c.index, loaded)
	// What the function reaches through a pointer that it used to load now counts as argument memory.
	movesEffects := loaded.Kind() == llvm.TypePointer
	if movesEffects {
		successor.RemoveAttribute("memory")
	}
	for _, call := range calls {
		call.Redirect(successor, c.index, call.LoadBefore(call.Operand(c.index), model))
		if movesEffects {
			call.RemoveCallAttribute("memory")
		}
	}
	for _, load := range loads {
		load.ReplaceWith(successor.Parameters()[c.index])
	}
	p.emptied = append(p.emptied, c.function)
	p.unit.OnFunction(builder.ArgumentPromoted{
		Position: c.position(), Function: nameOf(successor), Type: loaded.String(), Calls: uint32(len(calls)),
	}.Record(), successor)
	return successor
}

func (p *pass) open(f llvm.Function) analysis.Function {
	return analysis.OpenInModule(f, p.module, p.analyses)
}

func nameOf(f llvm.Function) catalog.IRValue {
	value := catalog.IRValue{Name: strings.Clone(f.Name())}
	if subprogram := f.Subprogram(); !subprogram.IsNil() {
		value.Location = subprogram.Declaration()
	}
	return value
}
