package remedy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/rewrite/cedit"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A Hunch is a change that no suggestion asks for, which is worth a trial and no more.
type Hunch struct {
	*Change
	// Promise is a guess at the part of its hotspot's time that the change may save.
	Promise float64
	// Answers is set if it is another way to deal with the hotspot's first finding.
	Answers bool
}

type hunches []Hunch

// at returns a function that adds a change with that promise, if there is a change.
func (all *hunches) at(promise float64, answers bool) func(*Change, error) {
	return func(change *Change, err error) {
		for c := change; c != nil; c = c.Fallback {
			c.Blind = true
		}
		if err == nil {
			*all = append(*all, Hunch{change, promise, answers})
		}
	}
}

// Hunches returns the changes that suit the spot's source. They find the causes that GCC and a
// clang without the plugin leave unsaid, and stand in for patches to a library.
func (s Spot) Hunches() []Hunch {
	var all hunches
	guess := func(promise float64, answers bool, verb result.Verb, argument string, at remark.Location) {
		all.at(promise, answers)(s.edit(rewrite.Request{Action: result.Action{Verb: verb, Argument: argument}, At: at}))
	}
	if !s.isC() {
		// Each of these declines unless the code has its form.
		verbs := map[language.Compiler][]result.Verb{
			language.GoCompiler: {result.RangeIndex, result.StringBuilder, result.Preallocate, result.Reslice},
			language.Rustc:      {result.ForEach, result.Reslice, result.Reserve, result.Reassociate, result.LintFix},
		}
		for _, at := range s.places() {
			for _, verb := range verbs[s.family] {
				guess(0.3, true, verb, "", at)
			}
		}
		if s.family == language.Rustc && !s.Loop {
			guess(0.3, true, result.AlwaysInline, "", s.Location)
		}
		return all
	}
	if s.Loop {
		guess(0.5, true, result.Interchange, cedit.IfStrided, s.Location)
	}
	if s.Loop && !IsVectorized(s.Hotspot) {
		all.at(0.4, true)(s.localize(nil, s.Location))
		for _, verb := range []result.Verb{result.MoveStatement, result.LoadEarly, result.SplitRange, result.Peel, result.Extreme} {
			guess(0.3, true, verb, "", s.Location)
		}
		guess(0.2, true, result.SplitLoop, "", s.Location)
		if s.family == language.GCC {
			guess(0.2, true, result.Reassociate, "", s.Location)
		}
		guess(0.1, true, result.Restrict, "", s.Location)
		if s.Bound != result.BoundCall && s.Bound != result.BoundLibrary {
			guess(0.04, false, result.LoopPragma, "unroll_count(4)", s.Location)
		}
	} else if s.Loop {
		guess(0.04, false, result.LoopPragma, "interleave_count(4)", s.Location)
	}
	for i, f := range s.Findings {
		for _, name := range arguments(&f, result.Promote) {
			guess(0.12, i == 0, cedit.CopyLocal, name, s.Location)
		}
		if slices.Contains(f.Tags, "copy") || f.Kind == "whyopt/LibraryTime" || slices.Contains(f.Tags, "library") {
			guess(0.4, i == 0, result.ConstRef, "", f.Location)
			guess(0.3, i == 0, result.ConstRefLocal, "", f.Location)
			guess(0.2, i == 0, result.Reserve, "", f.Location)
		}
		if i == 0 && !f.Minor && slices.ContainsFunc(f.Suggestions, func(s result.Suggestion) bool { return s.Action.Verb == result.AlwaysInline }) {
			all.at(0.6, true)(s.inlineLimit(&f), nil)
		}
	}
	return all
}

// places returns the spot's own, and that of its first finding.
func (s Spot) places() []remark.Location {
	if len(s.Findings) > 0 && !s.Findings[0].Location.IsZero() {
		return []remark.Location{s.Findings[0].Location, s.Location}
	}
	return []remark.Location{s.Location}
}

// inlineLimit lets the whole program inline functions that cost as much as a finding's callee.
func (s Spot) inlineLimit(f *result.Finding) *Change {
	const step = 1000
	limit := step
	for _, suggestion := range f.Suggestions {
		for _, subject := range suggestion.Subjects {
			argument, _ := subject.Arg("Cost")
			if cost, err := strconv.Atoi(argument.Value); err == nil {
				limit = max(limit, (cost/step+1)*step)
			}
		}
	}
	change := flags(fmt.Sprint("-mllvm=-inline-threshold=", limit))
	if s.family == language.GCC {
		change = flags(fmt.Sprint("-finline-limit=", limit))
	}
	change.Group, change.Assumes = "inline limit", "larger code is acceptable"
	return change
}

// WithoutPatch returns flags that do what a suggestion's edit would, for source that cannot be
// patched, or nil.
func (s Spot) WithoutPatch(suggestion *result.Suggestion) *Change {
	if s.family != language.Clang || len(suggestion.Subjects) == 0 {
		return nil
	}
	var change *Change
	switch suggestion.Action {
	case result.Action{Verb: result.AlwaysInline}:
		callee, _ := suggestion.Subjects[0].Arg("Callee")
		if subject := suggestion.Subjects[0]; callee.Value == "" || strings.HasPrefix(subject.Name, "whyopt/") {
			return nil // such a record names the function as the source does
		}
		change = flags("-mllvm=-force-attribute=" + callee.Value + ":alwaysinline")
		change.Message = "force the inlining of " + symname.Short(callee.Value) + " with a flag"
		change.Assumes = suggestion.Assumes
	case result.Action{Verb: result.LoopPragma, Argument: "vectorize(disable)"}:
		change = flags("-fno-vectorize")
	case result.Action{Verb: result.LoopPragma, Argument: "interleave_count(1)"}:
		change = flags("-mllvm=-force-vector-interleave=1")
	}
	return change
}
