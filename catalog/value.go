package catalog

import (
	"math"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A Type is the type of an argument, as a catalog spells it: i8 to i64, u8 to u64, f32, f64, bool,
// string, value, function, or an array of integers such as i64[].
type Type string

// A Class groups the types that differ only in width.
type Class uint8

// The classes.
const (
	ClassUnknown Class = iota
	ClassString
	ClassValue    // an IR value, kept as its name and location
	ClassFunction // a value whose name is a symbol, which may be mangled
	ClassInt
	ClassUint
	ClassFloat
	ClassBool
	ClassArray
)

// Class returns the class of the type.
func (t Type) Class() Class {
	switch t {
	case "string":
		return ClassString
	case "value":
		return ClassValue
	case "function":
		return ClassFunction
	case "i8", "i16", "i32", "i64":
		return ClassInt
	case "u8", "u16", "u32", "u64":
		return ClassUint
	case "f32", "f64":
		return ClassFloat
	case "bool":
		return ClassBool
	case "i8[]", "i16[]", "i32[]", "i64[]", "u8[]", "u16[]", "u32[]", "u64[]":
		return ClassArray
	}
	return ClassUnknown
}

// Bits returns the width of a number or of an array's elements, and 0 for other types.
func (t Type) Bits() int {
	switch t.Class() {
	case ClassInt, ClassUint, ClassFloat, ClassArray:
		bits, _ := strconv.Atoi(string(t.Element()[1:]))
		return bits
	}
	return 0
}

// Element returns the type of an array's elements. Any other type is its own.
func (t Type) Element() Type { return Type(strings.TrimSuffix(string(t), "[]")) }

// acceptor returns the test for the type's text, or nil if any text will do.
func (t Type) acceptor() func(string) bool {
	switch t.Class() {
	case ClassInt:
		limit := uint64(1) << (t.Bits() - 1)
		return func(text string) bool {
			if digits, negative := strings.CutPrefix(text, "-"); negative {
				return isDecimal(digits, limit)
			}
			return isDecimal(text, limit-1)
		}
	case ClassUint:
		limit := uint64(math.MaxUint64) >> (64 - t.Bits())
		return func(text string) bool { return isDecimal(text, limit) }
	case ClassFloat:
		return isFloat
	case ClassBool:
		return func(text string) bool { return text == "true" || text == "false" || text == "1" || text == "0" }
	case ClassArray:
		accepts := t.Element().acceptor()
		return func(text string) bool {
			for _, element := range elements(text) {
				if !accepts(element) {
					return false
				}
			}
			return text != ""
		}
	}
	return nil
}

// isDecimal spares the matcher strconv's cost, and the error that it allocates for each miss.
func isDecimal(text string, limit uint64) bool {
	const safeDigits = 19
	if len(text) > safeDigits {
		n, err := strconv.ParseUint(text, 10, 64)
		return err == nil && n <= limit
	}
	var n uint64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return false
		}
		n = 10*n + uint64(digit)
	}
	return text != "" && n <= limit
}

func isFloat(text string) bool {
	// LLVM writes floats as 1.500000e+00, and its register allocator writes many.
	if len(text) == 12 && text[1] == '.' && text[8] == 'e' && (text[9] == '+' || text[9] == '-') {
		return text[0]-'0' <= 9 && isDecimal(text[2:8], math.MaxUint64) && isDecimal(text[10:], math.MaxUint64)
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// elements splits "[1, 2]", whose brackets may be left out.
func elements(text string) []string {
	if len(text) >= 2 && text[0] == '[' && text[len(text)-1] == ']' {
		text = text[1 : len(text)-1]
	}
	if text == "" {
		return nil
	}
	return strings.Split(strings.ReplaceAll(text, ", ", ","), ",")
}

// A Value is a typed argument of a record. Its accessors return zero for text of another class.
type Value struct {
	Key  string
	Type Type
	// Text is the value as the compiler wrote it.
	Text     string
	Location remark.Location
}

// Int returns a signed integer.
func (v Value) Int() int64 {
	n, _ := strconv.ParseInt(v.Text, 10, 64)
	return n
}

// Uint returns an unsigned integer.
func (v Value) Uint() uint64 {
	n, _ := strconv.ParseUint(v.Text, 10, 64)
	return n
}

// Float returns any number.
func (v Value) Float() float64 {
	f, _ := strconv.ParseFloat(v.Text, 64)
	return f
}

// Bool returns a boolean.
func (v Value) Bool() bool { return v.Text == "true" || v.Text == "1" }

// Elements returns the integers of an array.
func (v Value) Elements() []Value {
	var values []Value
	for _, text := range elements(v.Text) {
		values = append(values, Value{Key: v.Key, Type: v.Type.Element(), Text: text})
	}
	return values
}

// Literal returns a number, boolean or array in JSON's syntax. It reports false for a value that
// JSON holds as a string: text, an IR value, or a float that is not finite.
func (v Value) Literal() (string, bool) {
	switch v.Type.Class() {
	case ClassInt:
		return strconv.FormatInt(v.Int(), 10), true
	case ClassUint:
		return strconv.FormatUint(v.Uint(), 10), true
	case ClassFloat:
		if f := v.Float(); !math.IsInf(f, 0) && !math.IsNaN(f) {
			return strconv.FormatFloat(f, 'g', -1, 64), true
		}
	case ClassBool:
		return strconv.FormatBool(v.Bool()), true
	case ClassArray:
		var literals []string
		for _, element := range v.Elements() {
			literal, _ := element.Literal()
			literals = append(literals, literal)
		}
		return "[" + strings.Join(literals, ",") + "]", true
	}
	return "", false
}
