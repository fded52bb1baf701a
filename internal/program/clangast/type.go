package clangast

import (
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// A Type is the type of an expression or a declaration.
type Type struct {
	// Written keeps the aliases of the source. Plain has those at the top level resolved, and no
	// qualifiers there.
	Written, Plain string
	Class          Class
	// Bits is the least width that a number has on any target. Signed is set for an integer that is
	// not unsigned.
	Bits          int
	Signed, Const bool
	// Ordered is set if it is volatile or atomic, so that each access must be made as it is written.
	Ordered bool
}

// A Class is a kind of type.
type Class uint8

// The classes. Named covers records and enumerations, and Other all that is not understood.
const (
	Other Class = iota
	Integer
	Float
	Pointer
	Reference
	Array
	Named
)

// IsScalar reports whether it is a number or a pointer.
func (t *Type) IsScalar() bool { return t.Class == Integer || t.Class == Float || t.Class == Pointer }

var integerBits = map[string]int{
	"bool": 1, "_Bool": 1, "char": 8, "signed char": 8, "char8_t": 8, "short": 16, "char16_t": 16, "int": 32, "char32_t": 32,
	"long": 64, "long long": 64, "__int128": 128,
}

var (
	floatBits  = map[string]int{"float": 32, "double": 64, "long double": 80}
	qualifiers = pattern.Lazy(`(?:\b(?:const|volatile|restrict|__restrict)\b ?)+$`)
	leading    = pattern.Lazy(`^(?:(?:const|volatile) )+`)
	// A declarator in parentheses, as of a pointer to an array or to a function.
	nested = pattern.Lazy(`\(([*&]+)((?: ?(?:const|volatile|restrict|__restrict))*)\)`)
)

// Unqualified returns a type's text less the qualifiers at its top level.
func Unqualified(text string) string {
	bare, _ := splitQualifiers(text)
	return bare
}

func splitQualifiers(text string) (bare, found string) {
	outer := withoutArguments(text)
	if at := nested().FindStringSubmatchIndex(outer); at != nil {
		return text[:at[4]] + text[at[5]:], text[at[4]:at[5]]
	}
	if strings.ContainsAny(outer, "*&") {
		found = qualifiers().FindString(text)
		return strings.TrimSpace(strings.TrimSuffix(text, found)), found
	}
	found = leading().FindString(text)
	return text[len(found):], found
}

// withoutArguments blanks what angle brackets hold, and the places that stand for missing names.
func withoutArguments(text string) string {
	blanked, depth, unnamed := []byte(text), 0, false
	for i, c := range blanked {
		rest := text[i:]
		unnamed = unnamed || strings.HasPrefix(rest, "(unnamed ") || strings.HasPrefix(rest, "(anonymous ") || strings.HasPrefix(rest, "(lambda ")
		if c == '<' {
			depth++
		}
		if depth > 0 || unnamed {
			blanked[i] = '`'
		}
		if c == '>' && depth > 0 {
			depth--
		}
		unnamed = unnamed && c != ')'
	}
	return string(blanked)
}

func parseType(written, resolved string) *Type {
	bare, found := splitQualifiers(resolved)
	t := &Type{Written: written, Plain: bare, Const: strings.Contains(found, "const")}
	outer := withoutArguments(bare)
	t.Ordered = strings.Contains(found, "volatile") || strings.HasPrefix(outer, "_Atomic") && !strings.HasSuffix(outer, "*")
	number, unsigned := strings.CutPrefix(bare, "unsigned ")
	switch declarator := nested().FindStringSubmatch(outer); {
	case strings.Contains(outer, "__attribute__") && !strings.HasSuffix(outer, "*"), strings.Contains(outer, "::*"):
	case strings.HasSuffix(outer, "&"), declarator != nil && strings.HasSuffix(declarator[1], "&"):
		t.Class = Reference
	case strings.HasSuffix(outer, "*"), declarator != nil && strings.Index(outer, declarator[0]) == strings.IndexByte(outer, '('):
		t.Class = Pointer
	case strings.HasSuffix(outer, "]"):
		t.Class = Array
	case integerBits[number] > 0:
		t.Class, t.Bits = Integer, integerBits[number]
		t.Signed = !unsigned && t.Bits > 1 && !strings.HasSuffix(number, "_t")
	case floatBits[bare] > 0:
		t.Class, t.Bits = Float, floatBits[bare]
	case !strings.ContainsAny(outer, "(") && bare != "void" && bare != "" && !strings.HasPrefix(bare, "_Complex") && !strings.HasPrefix(bare, "`"):
		t.Class = Named
	}
	return t
}

// Name returns the last name of a record or an enumeration, without its scope and arguments.
// A lambda's is all of its text.
func (t *Type) Name() string {
	if strings.HasPrefix(t.Plain, "(lambda at ") {
		return t.Plain
	}
	outer, _, _ := strings.Cut(withoutArguments(t.Plain), "[")
	return strings.Trim(outer[strings.LastIndexAny(outer, ": ")+1:], "`")
}
