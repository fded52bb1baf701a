package buildflags

import (
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A unit stores settings in groups, each a property with one of these keys. Its value is the source
// and then NAME=VALUE for each flag, with a zero byte between them. A function's property
// functionKey gives the position of its group among the unit's, where that is not 0.
const (
	moduleKey   = "flags.module"
	functionKey = "flags.function"
	separator   = "\x00"
)

// Property encodes the settings of one level that come from one source.
func Property(level Level, settings []Setting) remark.Field {
	var words []string
	for i, setting := range settings {
		if i == 0 {
			words = append(words, setting.Source)
		}
		words = append(words, setting.Flag+"="+setting.Value)
	}
	return remark.Field{Key: keyOf(level), Value: strings.Join(words, separator)}
}

func keyOf(level Level) string {
	if level == Module {
		return moduleKey
	}
	return functionKey
}

// Groups decodes the properties of a unit that hold settings of a level.
func Groups(level Level, properties []remark.Field) (groups [][]Setting) {
	for _, property := range properties {
		if property.Key != keyOf(level) {
			continue
		}
		words := strings.Split(property.Value, separator)
		var group []Setting
		for _, word := range words[1:] {
			flag, value, _ := strings.Cut(word, "=")
			group = append(group, Setting{flag, value, words[0]})
		}
		groups = append(groups, group)
	}
	return groups
}

// Reference returns the properties of a function whose group has a position in its unit.
func Reference(position int) []remark.Field {
	if position == 0 {
		return nil
	}
	return []remark.Field{{Key: functionKey, Value: strconv.Itoa(position)}}
}

// Referred returns the group that a function's properties refer to, or nil.
func Referred(groups [][]Setting, properties []remark.Field) []Setting {
	var position uint64
	for _, property := range properties {
		if property.Key == functionKey {
			position, _ = strconv.ParseUint(property.Value, 10, 32)
		}
	}
	if position >= uint64(len(groups)) {
		return nil
	}
	return groups[position]
}
