package report

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile"
)

// chain returns a stack's functions from the leaf outward. A library's nameless frames in a row are one.
func (st *stacks) chain(chain []link, stack []profile.Frame) []link {
	for _, frame := range stack {
		for _, l := range st.functionsAt(frame) {
			if len(chain) == 0 || !strings.HasPrefix(l.function, "[") || chain[len(chain)-1] != l {
				chain = append(chain, l)
			}
		}
	}
	return chain
}

// A functionTally counts samples for a FunctionTime.
type functionTally struct {
	self, total int64
	recursive   bool
	// startUp counts the samples in which it is no more than the way to the program's own code.
	startUp                   int64
	modules, callers, callees map[string]int64
	// sample is the last that was counted, from 1, and outermost its function's last place in that chain.
	sample, outermost int
}

type functionTallies map[string]*functionTally

func (t functionTallies) of(l link, count int64) *functionTally {
	if t[l.function] == nil {
		t[l.function] = &functionTally{modules: map[string]int64{}, callers: map[string]int64{}, callees: map[string]int64{}}
	}
	t[l.function].modules[l.module] += count
	return t[l.function]
}

func (st *stacks) tallyStacks(tallies functionTallies) {
	var chain []link
	for n, sample := range st.profile.Samples {
		chain = st.chain(chain[:0], sample.Stack)
		for i, l := range chain {
			f := tallies.of(l, sample.Count)
			if f.outermost = i; f.sample == n+1 {
				f.recursive = f.recursive || !strings.HasPrefix(l.function, "[")
				continue
			}
			if f.sample, f.total = n+1, f.total+sample.Count; i == 0 {
				f.self += sample.Count
			} else {
				f.callees[chain[i-1].function] += sample.Count
			}
		}
		if slices.ContainsFunc(chain, func(l link) bool { return l.own }) {
			for i := len(chain) - 1; !chain[i].own; i-- {
				tallies[chain[i].function].startUp += sample.Count
			}
		}
		for i, l := range chain[:len(chain)-1] {
			if f := tallies[l.function]; f.outermost == i {
				f.callers[chain[i+1].function] += sample.Count
			}
		}
	}
}

// tallyCalls reads a profile that has the cost of each call in place of stacks. That cannot be split
// among inlined functions.
func (st *stacks) tallyCalls(tallies functionTallies) {
	whole := func(frame profile.Frame) link {
		chain := st.chain(nil, []profile.Frame{frame})
		return chain[len(chain)-1]
	}
	for _, sample := range st.profile.Samples {
		tallies.of(whole(sample.Stack[0]), sample.Count).self += sample.Count
	}
	for _, call := range st.profile.Calls {
		if caller, callee := whole(call.From), whole(call.To); caller != callee {
			tallies.of(caller, 0).callees[callee.function] += call.Count
			tallies.of(callee, 0).callers[caller.function] += call.Count
		}
	}
	sum := func(counts map[string]int64) (sum int64) {
		for _, count := range counts {
			sum += count
		}
		return sum
	}
	for _, f := range tallies {
		f.total = min(max(sum(f.callers), f.self+sum(f.callees)), st.profile.Total())
	}
}

// mostFirst returns the keys by their counts.
func mostFirst[K cmp.Ordered](counts map[K]int64) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
}

// functions returns all functions that have time, by their total, and tells those that mostly start
// the program or a thread.
func (st *stacks) functions() (functions []result.FunctionTime, startUp map[string]bool) {
	tallies := functionTallies{}
	if len(st.profile.Calls) > 0 {
		st.tallyCalls(tallies)
	} else {
		st.tallyStacks(tallies)
	}
	all := float64(st.profile.Total())
	calls := func(counts map[string]int64) []result.CallTime {
		list := []result.CallTime{}
		for _, name := range mostFirst(counts) {
			list = append(list, result.CallTime{Function: name, Share: float64(counts[name]) / all})
		}
		return list
	}
	startUp = map[string]bool{}
	for name, f := range tallies {
		startUp[name] = 2*f.startUp > f.total
		functions = append(functions, result.FunctionTime{
			Function: name, Module: mostFirst(f.modules)[0], Self: float64(f.self) / all, Total: float64(f.total) / all,
			Recursive: f.recursive, Callers: calls(f.callers), Callees: calls(f.callees),
		})
	}
	slices.SortFunc(functions, func(a, b result.FunctionTime) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Self, b.Self), cmp.Compare(a.Function, b.Function))
	})
	return functions, startUp
}

// addFunctions gives a report the functions that a query asks for.
func addFunctions(r *result.Report, st *stacks, q *Query) error {
	if st == nil {
		return errors.New("--callers shows where the time goes, so it needs a profile: take one with whyopt profile, and name it with --profile")
	}
	functions, startUp := st.functions()
	for _, f := range functions {
		if (q.MinShare == 0 || f.Total >= q.MinShare && !startUp[f.Function]) && strings.Contains(f.Function, q.Function) && (q.TopFunctions == 0 || len(r.Functions) < q.TopFunctions) {
			r.Functions = append(r.Functions, f)
		} else {
			r.Omitted.Functions++
		}
	}
	if !st.profile.HasCallers() && st.profile.Total() > 0 {
		r.Warnings = append(r.Warnings, "the profile has no callers, so a total holds only what is inlined: take one with whyopt profile, or with perf record --call-graph dwarf")
	}
	return nil
}
