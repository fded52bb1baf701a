package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// inRust holds Rust's spelling of the catalog's remedies, by their action or first flag. One
// without an assumption keeps the catalog's.
var inRust = map[string]result.Suggestion{
	"-fassociative-math": {Message: "keep eight partial results, over `chunks_exact(8)`, and combine them after the loop", Assumes: "a result that differs in rounding is acceptable"},
	"always-inline":      {Message: "mark the callee `#[inline(always)]`"},
	"remove-noinline":    {Message: "remove `#[inline(never)]` from the callee"},
	"-march=native":      {Message: "compile for the processor's own vector instructions, with -Ctarget-cpu=native", Flags: []string{"-Ctarget-cpu=native"}},
	"-O2":                {Message: "build with -Copt-level=3, the default of cargo's --release", Flags: []string{"-Copt-level=3"}},
	"-flto":              {Message: "build with -Clto=fat, or mark the callee `#[inline]`", Flags: []string{"-Clto=fat"}},
}

// rustRemedies replaces all remedies of the kinds for which Rust needs another change than C.
var rustRemedies = map[string]result.Suggestion{
	"whyopt/HotBoundsCheck": {
		Message: "before the loop, cut the slices to one length, or zip their iterators",
		Assumes: "a slice that is too short may panic before the loop has done any work",
	},
	"whyopt/ConditionalReduction": {
		Message: "let the condition choose the operand, as in `sum += if c { x } else { 0.0 }` (1.0 for a product), and keep eight partial results, over `chunks_exact(8)`",
		Assumes: "a result that differs in rounding is acceptable",
	},
	"whyopt/FloatExtreme": {
		Message: "keep eight partial results, over `chunks_exact(8)`, each updated as in `m = if x > m { x } else { m }` (< for a minimum), and combine them after the loop",
		Assumes: "no value is a NaN, and the sign of zero does not matter",
	},
}

// forRust rewords the suggestions that name a feature of C or of clang, and drops those that Rust
// has no way to follow.
func forRust(kind string, suggestions []result.Suggestion) []result.Suggestion {
	if rust, ok := rustRemedies[kind]; ok && len(suggestions) > 0 {
		rust.Flags, rust.Status, rust.Subjects = []string{}, result.Untried, suggestions[0].Subjects
		return []result.Suggestion{rust}
	}
	kept := []result.Suggestion{}
	for _, s := range suggestions {
		key := s.Action.String()
		if key == "" && len(s.Flags) > 0 {
			key = s.Flags[0]
		}
		if rust, ok := inRust[key]; ok {
			s.Message, s.Flags, s.Action = rust.Message, append([]string{}, rust.Flags...), result.Action{}
			s.Assumes = cmp.Or(rust.Assumes, s.Assumes)
		} else if len(s.Flags) > 0 || slices.ContainsFunc([]string{"#pragma", "restrict", "__attribute__", "const ", " in C "}, func(word string) bool {
			return strings.Contains(s.Message, word)
		}) {
			continue
		}
		kept = append(kept, s)
	}
	return kept
}

// quote returns a value's text, with Rust's source in place of the plugin's description of it. An
// instruction of the standard library is quoted by the user's call that leads there.
func (a *Advisor) quote(record *remark.Record, value catalog.Value) string {
	at := value.Location
	if at == record.Location {
		at = userLocation(record)
	}
	return a.Sources.Quote(value.Text, at)
}
