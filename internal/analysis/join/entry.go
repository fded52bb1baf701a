package join

import (
	"fmt"
	"slices"
	"sync"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A way is a chain of calls, innermost first, with the samples that came by it.
type way struct {
	calls   []*code.Instruction
	samples int64
}

// WayIn returns the calls, innermost first, by which the user's code most often reached the hotspot's
// function: up to the first that is made from a frame of the user's. It is nil if no stack tells.
func (h *Hotspot) WayIn() []*code.Instruction {
	if h.Program.Heat == nil {
		return nil
	}
	return h.Program.Heat.wayIn(h.Body.Function)
}

// waysIn returns the lookup for WayIn. Few hotspots need it, so the stacks are read for each that asks.
func (d *distributor) waysIn() func(*code.Function) []*code.Instruction {
	var known sync.Map
	return func(function *code.Function) []*code.Instruction {
		if calls, ok := known.Load(function); ok {
			return calls.([]*code.Instruction)
		}
		ways := map[string]*way{}
		best := &way{}
		for _, sample := range d.profile.Samples {
			calls := d.callsAbove(sample.Stack, function)
			if calls == nil {
				continue
			}
			addresses := make([]remark.Address, len(calls))
			for i, call := range calls {
				addresses[i] = call.Address
			}
			key := fmt.Sprint(addresses)
			if ways[key] == nil {
				ways[key] = &way{calls: calls}
			}
			if ways[key].samples += sample.Count; ways[key].samples > best.samples {
				best = ways[key]
			}
		}
		known.Store(function, best.calls)
		return best.calls
	}
}

// callsAbove returns the way into a function, if that is the one that answers for a stack's sample.
func (d *distributor) callsAbove(stack []profile.Frame, function *code.Function) (calls []*code.Instruction) {
	var owner resolved
	at := slices.IndexFunc(stack, func(frame profile.Frame) (ok bool) {
		owner, ok = d.resolve(frame)
		return ok && owner.bucket == "" && !owner.function.IsStub()
	})
	if at < 0 || owner.function.Whole() != function {
		return nil
	}
	for _, frame := range stack[at+1:] {
		caller, ok := d.resolve(frame)
		if !ok || caller.heat != owner.heat || !caller.instruction.IsCall() {
			break
		}
		calls = append(calls, caller.instruction)
		if _, ok := d.modules[frame.Module].program.frameAt(caller.instruction.Address).Nearest(language.Library); ok {
			return calls
		}
	}
	return nil
}
