// Package filter reads the setting that switches attachment off or narrows it.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/remark"
)

// Variable is the environment variable that holds the setting.
const Variable = "WHYOPT_ATTACH"

// LeftOutProperty is the property of a module that counts the records which a filter turned away.
const LeftOutProperty = "left-out"

// A Filter says which records to attach. The zero Filter admits all.
type Filter struct {
	Off                 bool
	passes, kinds, tags []string
}

// Parse reads "all", "off", or terms such as "pass=licm,kind=TooCostly,tag=vectorize", of which a
// record must meet one. With an error it returns the zero Filter.
func Parse(setting string) (Filter, error) {
	var f Filter
	switch setting {
	case "", "all":
		return f, nil
	case "off":
		return Filter{Off: true}, nil
	}
	lists := map[string]*[]string{"pass": &f.passes, "kind": &f.kinds, "tag": &f.tags}
	for term := range strings.SplitSeq(setting, ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(term), "=")
		if lists[key] == nil || value == "" {
			return Filter{}, fmt.Errorf("%s has %q, but takes off, all, or a list of pass=NAME, kind=NAME and tag=NAME", Variable, term)
		}
		*lists[key] = append(*lists[key], value)
	}
	return f, nil
}

// Admits reports whether a record is to be attached.
func (f *Filter) Admits(r *remark.Record) bool {
	if len(f.passes)+len(f.kinds)+len(f.tags) == 0 || slices.Contains(f.passes, r.Pass) {
		return true
	}
	if len(f.kinds)+len(f.tags) == 0 {
		return false
	}
	kind := catalog.Builtin().KindOf(r)
	if kind == nil {
		kind = &catalog.Kind{Name: r.Kind()}
	}
	return slices.ContainsFunc(f.kinds, kind.Is) || slices.ContainsFunc(f.tags, func(tag string) bool { return slices.Contains(kind.Tags, tag) })
}
