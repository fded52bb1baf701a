package generate

import (
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/explain"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
)

// Markdown returns a reference page with a section for each kind.
func Markdown(source, title string, declarations []tablegen.Declaration) ([]byte, error) {
	var p printer
	p.line("<!-- %s -->\n\n# Remarks: %s", banner(source), prose(title))
	for _, d := range declarations {
		p.markdownKind(&d.Kind)
	}
	return p.Bytes(), nil
}

// index returns the first page of the reference, which links to each kind on its source's page.
func index(sources []string, bySource map[string][]tablegen.Declaration) []byte {
	var p printer
	p.line("<!-- %s -->\n\n# Remarks\n", banner("*.td"))
	p.line("Every built-in kind, by the file that declares it. `whyopt explain KIND` shows the same text, and")
	p.line("[the catalog's manual](../catalog.md) says how to read a template.")
	for _, source := range sources {
		stem := tablegen.FileNamespace(source)
		p.line("\n## [%s](%s.md)\n\n| Kind | Outcome | Pass |\n|---|---|---|", prose(stem), stem)
		for _, d := range bySource[source] {
			fragment := strings.ToLower(strings.NewReplacer("/", "", ".", "").Replace(d.Name))
			p.line("| [%s](%s.md#%s) | %s | %s |", cell(d.Name), stem, fragment, d.Outcome, cell(strings.Join(d.Passes[:min(1, len(d.Passes))], "")))
		}
	}
	return p.Bytes()
}

func (p *printer) markdownKind(k *catalog.Kind) {
	p.line("\n## %s\n", prose(k.Name))
	p.line("    %s\n", strings.ReplaceAll(k.Template, "\n", `\n`))
	if k.Explanation != "" {
		p.line("%s\n", prose(k.Explanation))
	}
	for _, remedy := range k.Remedies {
		p.line("- Try: %s", prose(explain.Remedy(remedy)))
	}
	if len(k.Remedies) > 0 {
		p.line("")
	}
	if len(k.Args) > 0 {
		p.line("| Argument | Type | |\n|---|---|---|")
		for _, arg := range k.Args {
			p.line("| %s | `%s` | %s |", cell(arg.Key), arg.Type, cell(arg.Doc))
		}
		p.line("")
	}
	var facts []string
	for _, fact := range explain.Facts(k) {
		facts = append(facts, "**"+fact.Label+"** "+prose(fact.Text))
	}
	p.line("%s", strings.Join(facts, " · "))
}

// prose escapes what Markdown would take for markup, outside `code spans`.
func prose(text string) string {
	escape := strings.NewReplacer(`\`, `\\`, "<", `\<`, "*", `\*`, "_", `\_`, "[", `\[`, "&", `\&`)
	spans := strings.Split(text, "`")
	for i := range spans {
		if i%2 == 0 || i == len(spans)-1 {
			spans[i] = escape.Replace(spans[i])
		}
	}
	return strings.Join(spans, "`")
}

func cell(text string) string { return strings.NewReplacer("|", `\|`, "\n", " ").Replace(prose(text)) }
