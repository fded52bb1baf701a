package catalog

import (
	"fmt"
	"strings"

	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// An IRValue is what a remark keeps of an instruction, variable or function. Generated builders
// take one for each argument of type value or function.
type IRValue struct {
	Name     string
	Location remark.Location
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// ScalarArg returns a number, boolean or string as an argument of a record.
func ScalarArg[T integer | float32 | float64 | bool | string](key string, value T) remark.Arg {
	return remark.Arg{Key: key, Value: fmt.Sprint(value)}
}

// ArrayArg returns integers as an argument of a record, written [1, 2].
func ArrayArg[T integer](key string, values []T) remark.Arg {
	return remark.Arg{Key: key, Value: strings.ReplaceAll(fmt.Sprint(values), " ", ", ")}
}

// ValueArg returns an IR value as an argument of a record.
func ValueArg(key string, value IRValue) remark.Arg {
	return remark.Arg{Key: key, Value: value.Name, Location: value.Location}
}

// Expand returns the pieces of the message that a template gives for these values, as Record.Args
// holds them. An optional clause appears when its holes have values, and a repeated one until they
// run out. A malformed template is taken as plain wording.
func Expand(source string, values ...remark.Arg) []remark.Arg {
	parsed, err := template.Parse(source)
	if err != nil {
		return []remark.Arg{{Key: remark.TextKey, Value: source}}
	}
	return parsed.Expand(values)
}
