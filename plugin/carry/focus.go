//go:build llvm

package carry

import (
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/filter"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// A focus narrows a unit to the functions that the user named and what is inlined into them. Which
// those are is known only after the optimizer, so until then it takes in all that they may call.
type focus struct {
	// named are those of this module. wanted is nil in a unit that records everything.
	named, wanted filter.Functions
	// inlined holds the callees that went into each function.
	inlined map[string][]string
}

func (u *Unit) beginFocus() {
	if u.plugin.functions == nil {
		return
	}
	u.focus = focus{named: filter.Functions{}, wanted: filter.Functions{}, inlined: map[string][]string{}}
	bodies := map[string][]llvm.Function{}
	for f := range u.Session.Module.Functions() {
		name := section.PlainSymbol(f.Name())
		if bodies[name] = append(bodies[name], f); u.plugin.functions.Has(name) {
			u.focus.named.Add(name)
		}
	}
	u.focus.spread(func(name string) (callees []string) {
		for _, f := range bodies[name] {
			for _, list := range []func(llvm.Function) []llvm.Instruction{u.Session.BareCalls, u.Session.WithLineages} {
				for _, call := range list(f) {
					callees = append(callees, call.Callee())
				}
			}
		}
		return callees
	})
	u.module.Properties = append(u.module.Properties, u.focus.named.Property())
	llvm.BeSelective()
}

// spread sets wanted to the named functions and all that can be reached from them.
func (f *focus) spread(next func(name string) []string) {
	f.wanted = maps.Clone(f.named)
	for pending := slices.Collect(maps.Keys(f.named)); len(pending) > 0; pending = pending[1:] {
		for _, callee := range next(pending[0]) {
			if callee != "" && !f.wanted.Has(callee) {
				f.wanted.Add(callee)
				pending = append(pending, section.PlainSymbol(callee))
			}
		}
	}
}

func (f *focus) noteInlining(r *remark.Record) {
	if f.wanted != nil {
		caller := strings.Clone(section.PlainSymbol(r.Function))
		f.inlined[caller] = append(f.inlined[caller], strings.Clone(calleeOf(r)))
	}
}

// Wants reports whether the remarks of a function are to be made.
func (u *Unit) Wants(f llvm.Function) bool {
	return u.focus.wanted == nil || u.focus.wanted.Has(f.Name())
}

// narrowFocus drops the records of the callees that stayed calls, and numbers the rest anew.
func (u *Unit) narrowFocus() {
	if u.focus.wanted == nil || len(u.earlier.units) > 0 { // which do not tell what their stage inlined
		return
	}
	u.focus.spread(func(name string) []string { return u.focus.inlined[name] })
	chunks, id := u.builder.Finish(u.module)
	u.builder = section.Builder{}
	clear(u.frames)
	u.decode(chunks, id, func(ref ledger.Ref, r *remark.Record) {
		if fact := u.books.Fact(ref); u.focus.wanted.Has(r.Function) {
			fact.ID.Index = u.builder.Add(r)
		} else {
			fact.ID = remark.ID{}
		}
	})
}
