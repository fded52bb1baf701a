package generate

import (
	"fmt"
	"go/format"
	"go/token"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
	"github.com/whyopt/whyopt/internal/kinds/template"
)

// Go returns a file of a Go package with a builder for each kind: a struct of the kind's arguments,
// whose method Record makes the remark.
func Go(source, packageName string, declarations []tablegen.Declaration) ([]byte, error) {
	if packageName = strings.ToLower(identifier(packageName)); token.IsKeyword(packageName) {
		packageName += "remarks"
	}
	if err := checkIdentifiers(declarations, []string{"Record"}); err != nil {
		return nil, err
	}
	var p printer
	p.line("// %s\n\npackage %s\n", banner(source), packageName)
	p.line("import (\n%q\n%q\n)", "github.com/whyopt/whyopt/catalog", "github.com/whyopt/whyopt/remark")
	for i := range declarations {
		if err := p.goBuilder(&declarations[i]); err != nil {
			return nil, err
		}
	}
	return format.Source(p.Bytes())
}

func (p *printer) goBuilder(d *tablegen.Declaration) error {
	parsed, err := template.Parse(d.Template)
	if err != nil {
		return err
	}
	name, counts := builderName(d), parsed.Counts()
	p.line("\n// %s builds the remark %s:\n//\n//\t%q", name, d.Name, d.Template)
	p.line("type %s struct {", name)
	for _, arg := range d.Args {
		if arg.Doc != "" {
			p.line("// %s", strings.ReplaceAll(arg.Doc, "\n", " "))
		}
		wrapper := map[template.Count]string{template.AtMostOnce: "*", template.Many: "[]"}[counts[arg.Key]]
		p.line("%s %s%s", identifier(arg.Key), wrapper, goType(arg.Type))
	}
	p.line("}\n")
	p.line("// Record returns the remark, for the caller to give a function and a location.")
	p.line("func (b %s) Record() remark.Record {", name)
	p.line("values := make([]remark.Arg, 0, %d)", len(d.Args))
	for _, arg := range d.Args {
		field := "b." + identifier(arg.Key)
		switch counts[arg.Key] {
		case template.Once:
			p.line("values = append(values, %s)", goArg(arg, field))
		case template.AtMostOnce:
			p.line("if %s != nil {\nvalues = append(values, %s)\n}", field, goArg(arg, "*"+field))
		case template.Many:
			p.line("for _, value := range %s {\nvalues = append(values, %s)\n}", field, goArg(arg, "value"))
		}
	}
	p.line("return remark.Record{\n%s,", fields("Producer", string(d.Producer), "Pass", passOf(d), "Name", d.Name, "Outcome", string(d.Outcome)))
	p.line("Args: catalog.Expand(%q, values...),\n}\n}", d.Template)
	return nil
}

func goType(t catalog.Type) string {
	switch t.Class() {
	case catalog.ClassValue, catalog.ClassFunction:
		return "catalog.IRValue"
	case catalog.ClassInt:
		return fmt.Sprint("int", t.Bits())
	case catalog.ClassUint:
		return fmt.Sprint("uint", t.Bits())
	case catalog.ClassFloat:
		return fmt.Sprint("float", t.Bits())
	case catalog.ClassArray:
		return "[]" + goType(t.Element())
	}
	return string(t)
}

func goArg(arg catalog.Arg, value string) string {
	constructor := "ScalarArg"
	switch arg.Type.Class() {
	case catalog.ClassValue, catalog.ClassFunction:
		constructor = "ValueArg"
	case catalog.ClassArray:
		constructor = "ArrayArg"
	}
	return fmt.Sprintf("catalog.%s(%q, %s)", constructor, arg.Key, value)
}
