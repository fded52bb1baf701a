package generate

import (
	"fmt"
	"go/format"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
)

// table returns the file of package catalog that holds one source's kinds. They are static data, so
// cost nothing at start-up. The tag nokinds lets the generator build while the tables are stale.
func table(source string, declarations []tablegen.Declaration) ([]byte, error) {
	var p printer
	variable := "kindsOf" + identifier(tablegen.FileNamespace(source))
	p.line("// %s\n\n//go:build !nokinds\n\npackage catalog\n", banner(source))
	p.line("func init() { declared = append(declared, %s) }\n", variable)
	p.line("var %s = []Kind{", variable)
	for _, d := range declarations {
		p.kind(&d.Kind)
	}
	p.line("}")
	return format.Source(p.Bytes())
}

func (p *printer) kind(k *catalog.Kind) {
	p.line("{\n%s,", fields("Name", k.Name, "Outcome", string(k.Outcome), "Producer", string(k.Producer), "RemarkName", k.RemarkName))
	p.line("Template: %q,", k.Template)
	list(p, "Args", "Arg", k.Args, func(a catalog.Arg) string {
		return fields("Key", a.Key, "Type", string(a.Type), "Doc", a.Doc)
	})
	p.line("Passes: %#v, Fallback: %t, Versions: %#v,", k.Passes, k.Fallback, k.Versions)
	p.line("%s, Tags: %#v,", fields("Scope", string(k.Scope), "Layer", string(k.Layer), "Weight", string(k.Weight)), k.Tags)
	p.line("Rule: Rule{%s, Decides: %t},", fields("Anchor", string(k.Anchor), "Family", k.Family), k.Decides)
	if k.Headline != "" {
		p.line("Headline: %q,", k.Headline)
	}
	if k.Preamble != "" {
		p.line("Preamble: %q,", k.Preamble)
	}
	list(p, "Notes", "Note", k.Notes, func(n catalog.Note) string { return fields("Key", n.Key, "Message", n.Message) })
	p.line("Explanation: %q,", k.Explanation)
	list(p, "Remedies", "Remedy", k.Remedies, func(r catalog.Remedy) string {
		return texts("Flags", r.Flags) + texts("Languages", r.Languages) + texts("Compilers", r.Compilers) + texts("Premises", r.Premises) +
			fields("Message", r.Message, "Assumes", r.Assumes, "Action", r.Action, "IfKey", r.IfKey, "IfContains", r.IfContains)
	})
	p.line("},")
}

// fields formats pairs of a field's name and its value, less those that are empty.
func fields(pairs ...string) string {
	var set []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			set = append(set, pairs[i]+": "+strconv.Quote(pairs[i+1]))
		}
	}
	return strings.Join(set, ", ")
}

func list[T any](p *printer, field, elementType string, elements []T, format func(T) string) {
	if len(elements) == 0 {
		return
	}
	p.line("%s: []%s{", field, elementType)
	for _, element := range elements {
		p.line("{%s},", format(element))
	}
	p.line("},")
}

// texts formats a field that is a list of strings, with its comma, unless the list is empty.
func texts(field string, values []string) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprintf("%s: %#v, ", field, values)
}
