package language

import (
	"slices"
	"strconv"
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

// HasVectorizerOff reports whether GCC, by its DWARF producer, optimized at -O2 but tried no loop for vectors.
func HasVectorizerOff(producer string) bool {
	words := strings.Fields(producer)
	if len(words) < 3 || words[0] != "GNU" {
		return false
	}
	const firstAtO2 = 12
	major, _, _ := strings.Cut(words[2], ".")
	version, err := strconv.Atoi(major)
	level, isOn := "", err != nil || version >= firstAtO2
	for _, word := range words {
		switch word {
		case "-ftree-vectorize", "-ftree-loop-vectorize":
			isOn = true
		case "-fno-tree-vectorize", "-fno-tree-loop-vectorize":
			isOn = false
		default:
			if strings.HasPrefix(word, "-O") {
				level = word
			}
		}
	}
	return level == "-O2" && !isOn
}
