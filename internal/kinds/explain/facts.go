// Package explain presents the kinds of a catalog to people.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// A Fact is one short property of a kind.
type Fact struct{ Label, Text string }

// Facts returns the short properties that a kind has.
func Facts(k *catalog.Kind) []Fact {
	passes := slices.DeleteFunc(slices.Clone(k.Passes), func(pass string) bool { return pass == "" })
	family := k.Family
	if family != "" && !k.Decides {
		family += " (gives a reason)"
	}
	return slices.DeleteFunc([]Fact{
		{"outcome", string(k.Outcome)},
		{"pass", strings.Join(passes, ", ")},
		{"scope", string(k.Scope)},
		{"layer", string(k.Layer)},
		{"anchor", string(k.Anchor)},
		{"family", family},
		{"weight", string(k.Weight)},
		{"tags", strings.Join(k.Tags, ", ")},
		{"versions", strings.ReplaceAll(strings.Trim(fmt.Sprint(k.Versions), "[]"), " ", ", ")},
	}, func(f Fact) bool { return f.Text == "" })
}

// Remedy returns a kind's remedy as one sentence, with its condition and its assumption.
func Remedy(r catalog.Remedy) string {
	text := Generic(r.Message)
	if r.IfContains != "" {
		text = fmt.Sprintf("if <%s> has %q, %s", r.IfKey, r.IfContains, text)
	} else if r.IfKey != "" {
		text = fmt.Sprintf("if the remark gives <%s>, %s", r.IfKey, text)
	}
	if whom := slices.Concat(r.Languages, r.Compilers); len(whom) > 0 {
		text += " [" + strings.Join(whom, ", ") + "]"
	}
	if r.Assumes != "" {
		text += " (assumes " + Generic(r.Assumes) + ")"
	}
	return text
}

// Generic renders a template with <Key> for each hole.
func Generic(source string) string {
	parsed, err := template.Parse(source)
	if err != nil {
		return source
	}
	var values []remark.Arg
	for key := range parsed.Counts() {
		values = append(values, remark.Arg{Key: key, Value: "<" + key + ">"})
	}
	return (&remark.Record{Args: parsed.Expand(values)}).Message()
}
