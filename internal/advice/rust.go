package advice

import (
	"slices"
	"strings"
)

// inRust holds Rust's spelling of the catalog's remedies, by their action or first flag.
var inRust = map[string]Suggestion{
	"-fassociative-math": {Message: "keep eight partial results, over `chunks_exact(8)`, and combine them after the loop"},
	"always-inline":      {Message: "mark the callee `#[inline(always)]`"},
	"remove-noinline":    {Message: "remove `#[inline(never)]` from the callee"},
	"-march=native":      {Message: "compile for the processor's own vector instructions, with -Ctarget-cpu=native", Flags: []string{"-Ctarget-cpu=native"}},
	"-flto":              {Message: "build with -Clto=fat, or mark the callee `#[inline]`", Flags: []string{"-Clto=fat"}},
}

// forRust rewords the suggestions that name a feature of C or of clang, and drops those that Rust
// has no way to follow.
func forRust(suggestions []Suggestion) []Suggestion {
	kept := []Suggestion{}
	for _, s := range suggestions {
		key := s.Action
		if key == "" && len(s.Flags) > 0 {
			key = s.Flags[0]
		}
		if rust, ok := inRust[key]; ok {
			s.Message, s.Flags, s.Action = rust.Message, append([]string{}, rust.Flags...), ""
		} else if len(s.Flags) > 0 || slices.ContainsFunc([]string{"#pragma", "restrict", "__attribute__", "const "}, func(word string) bool {
			return strings.Contains(s.Message, word)
		}) {
			continue
		}
		kept = append(kept, s)
	}
	return kept
}
