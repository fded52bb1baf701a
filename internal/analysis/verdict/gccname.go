package verdict

import (
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// functionName returns the name by which a record's argument calls a function. GCC prints a whole
// declaration for C++, and marks a clone without the number that its symbol has.
func functionName(record *remark.Record, text string) string {
	if record.Producer != remark.GCC {
		return text
	}
	text, _, _ = strings.Cut(text, " [with ")
	if !strings.Contains(text, "(") {
		name, _, _ := strings.Cut(text, ".")
		return name
	}
	name := text[:outermost(text[:strings.LastIndexByte(text, ')')+1], func(c byte) bool { return c == '(' })]
	end := len(name)
	if operator := strings.LastIndex(name, "operator"); operator >= 0 {
		end = operator
	}
	if space := outermost(name[:end], func(c byte) bool { return c == ' ' }); space > 0 {
		name = name[space+1:]
	}
	return name
}

// outermost returns the last index outside all brackets at which a wanted byte is, or else 0. An
// opening bracket is outside its own pair.
func outermost(text string, wanted func(byte) bool) int {
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		switch text[i] {
		case ')', '>':
			depth++
		case '(', '<':
			depth--
		}
		if depth == 0 && wanted(text[i]) {
			return i
		}
	}
	return 0
}
