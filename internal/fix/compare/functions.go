package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/diff"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/fix/timing"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A Function has its own CPU time in one run, with that of the system's libraries beneath it.
type Function struct {
	Function   string  `json:"function"`
	OldSeconds float64 `json:"old_seconds"`
	NewSeconds float64 `json:"new_seconds"`
	// Moved is set if the two differ by more than sampling explains.
	Moved bool `json:"moved"`
	// Decisions are those that changed in its hot code, if it moved and both programs carry remarks.
	Decisions []diff.Change `json:"decisions,omitempty"`
}

// A heat counts a program's samples by the name of their function.
type heat struct {
	counts map[string]int64
	total  int64
	// first is the first of its profiles.
	first *profile.Profile
}

// nameOf is the same for a function and its clones, whatever hashes a build gave them.
func nameOf(symbol string) string { return symname.Short(symname.Origin(symbol)) }

// A module is one that the program brought itself, opened.
type module struct {
	layout *profile.Binary
	binary *code.Binary
}

func (h *heat) add(run *runner.Run, s *side, r *runner.Runner) {
	if h.first == nil {
		h.first, h.counts = run.Profile, map[string]int64{}
	}
	own := map[int]module{}
	for i, m := range run.Profile.Modules {
		isSystem := strings.HasPrefix(m.Path, "/usr/lib") || strings.HasPrefix(m.Path, "/lib")
		if m.IsBucket() || isSystem && string(r.Anonymous([]byte(m.Path))) != s.path {
			continue
		}
		// One that cannot be read still has its samples counted.
		layout, _ := profile.Identify(m.Path)
		if binary, err := code.Open(m.Path, code.Options{AllowStripped: true}); err == nil && layout != nil {
			defer binary.Close()
			own[i] = module{layout, binary}
		}
	}
	names := map[*code.Function]string{nil: join.NoFunction}
	for _, sample := range run.Profile.Samples {
		name := run.Profile.Modules[sample.Stack[0].Module].Name()
		for _, frame := range sample.Stack {
			m, isOwn := own[frame.Module]
			if !isOwn {
				continue
			}
			address, _ := frame.Address(m.layout.Address)
			function := m.binary.FunctionAt(remark.Address(address))
			if names[function] == "" {
				names[function] = nameOf(function.Whole().Symbol)
			}
			if name = names[function]; function == nil || !function.IsStub() {
				break
			}
		}
		h.counts[name], h.total = h.counts[name]+sample.Count, h.total+sample.Count
	}
}

// seconds returns a function's part of a run's time, and the variance of that from sampling.
func (h *heat) seconds(name string, whole float64) (seconds, variance float64) {
	total := float64(max(h.total, 1))
	share := float64(h.counts[name]) / total
	return share * whole, whole * whole * (share*(1-share) + 1/total) / total
}

// listFunctions takes work, the estimate for the CPU time as a whole.
func (c *comparison) listFunctions(r *Result, work timing.Estimate) {
	const leastShare, deviations = 0.01, 3
	names := maps.Clone(c.old.heat.counts)
	maps.Copy(names, c.new.heat.counts)
	least := leastShare * max(r.OldSeconds, r.NewSeconds)
	for name := range names {
		old, oldVariance := c.old.heat.seconds(name, r.OldSeconds)
		new, newVariance := c.new.heat.seconds(name, r.NewSeconds)
		if max(old, new) < least {
			continue
		}
		noise := deviations * math.Sqrt(oldVariance+newVariance)
		if outcome := work.Outcome(); outcome != timing.Faster && outcome != timing.Slower {
			noise += new * (work.High/work.Low - 1) // the totals differ only by chance
		}
		r.Functions = append(r.Functions, Function{Function: name, OldSeconds: old, NewSeconds: new, Moved: math.Abs(new-old) > max(least, noise)})
	}
	change := func(f Function) float64 { return math.Abs(f.NewSeconds - f.OldSeconds) }
	slices.SortFunc(r.Functions, func(a, b Function) int {
		if a.Moved != b.Moved {
			return map[bool]int{true: -1, false: 1}[a.Moved]
		}
		return cmp.Or(cmp.Compare(change(b), change(a)), strings.Compare(a.Function, b.Function))
	})
	if top := c.options.Top; top > 0 && len(r.Functions) > top {
		r.Functions, r.OmittedFunctions = r.Functions[:top], len(r.Functions)-top
	}
}

// explain gives each function that moved the hottest of the decisions that changed in it.
func (c *comparison) explain(r *Result) {
	const leastShare, most = 0.005, 3
	if !slices.ContainsFunc(r.Functions, func(f Function) bool { return f.Moved }) {
		return
	}
	// What was lost or won is hot on the slower side.
	slower := c.new.heat.first
	if r.Speedup > 1 {
		slower = c.old.heat.first
	}
	request := diff.Request{Old: c.old.path, New: c.new.path, Inputs: c.options.Inputs}
	request.Inputs.Profile = filepath.Join(c.Scratch, profilefile.DefaultFile)
	var changed *diff.Result
	err := profilefile.Save(slower, request.Inputs.Profile)
	if err == nil {
		changed, err = diff.Compare(request)
	}
	if err != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("no decisions are compared: %v", err))
		return
	}
	for _, change := range changed.Changes {
		at := slices.IndexFunc(r.Functions, func(f Function) bool { return f.Moved && f.Function == nameOf(change.Function) })
		if at < 0 || change.Share < leastShare || len(r.Functions[at].Decisions) == most {
			r.OmittedDecisions++
		} else {
			r.Functions[at].Decisions = append(r.Functions[at].Decisions, change)
		}
	}
}
