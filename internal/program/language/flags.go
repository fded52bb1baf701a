package language

import (
	"slices"
	"strings"
)

// HasFlags reports whether a DWARF producer lists all of some flags, of which there is at least one.
// A later flag may overturn a level of optimization, so those never count.
func HasFlags(producer string, flags []string) bool {
	words := strings.Fields(producer)
	return len(flags) > 0 && !slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-O") || !slices.Contains(words, flag) })
}

// HasCheapVectorModel reports whether GCC, by its DWARF producer, vectorized only loops that need no run-time check.
func HasCheapVectorModel(producer string) bool {
	level, model := "", ""
	for word := range strings.FieldsSeq(producer) {
		switch name, isModel := strings.CutPrefix(word, "-fvect-cost-model="); {
		case isModel:
			model = name
		case strings.HasPrefix(word, "-O"):
			level = word
		case model == "" && (word == "-ftree-vectorize" || word == "-ftree-loop-vectorize"):
			model = "cheap"
		}
	}
	return model == "very-cheap" || model == "" && level == "-O2"
}
