package filter

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/remark"
)

// FunctionsVariable is the environment variable that names a file of symbols, one a line. Remarks
// are then recorded only for those functions and what is inlined into them.
const FunctionsVariable = "WHYOPT_FUNCTIONS"

// Functions is a set of symbols. A nil one stands for all.
type Functions map[string]bool

// ReadFunctions reads the file that the variable names, or returns nil if it names none.
func ReadFunctions(path string) (Functions, error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FunctionsVariable, err)
	}
	functions := Functions{}
	for symbol := range strings.FieldsSeq(strings.TrimPrefix(string(text), "\ufeff")) {
		functions.Add(symbol)
	}
	return functions, nil
}

// Add puts a function into the set, and with it the clones and parts that compilers make of it.
func (f Functions) Add(symbol string) { f[strings.Clone(section.PlainSymbol(symbol))] = true }

// Has reports whether a function is in the set.
func (f Functions) Has(symbol string) bool { return f == nil || f[section.PlainSymbol(symbol)] }

// Property returns the set as the property of a module that has only these functions' records.
func (f Functions) Property() remark.Field {
	return remark.Field{Key: section.OnlyFunctionsProperty, Value: strings.Join(slices.Sorted(maps.Keys(f)), "\n")}
}
