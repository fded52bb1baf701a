package terminal

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/explain"
)

// WriteKinds writes a line for each kind: its name, outcome, pass and message.
func WriteKinds(w io.Writer, style Style, kinds []*catalog.Kind) error {
	p := page{Style: style}
	for _, k := range kinds {
		pass := "-"
		if len(k.Passes) > 0 {
			pass = k.Passes[0]
		}
		p.put(bold, fmt.Sprintf("%-44s ", k.Name))
		p.put(plain, fmt.Sprintf("%-8s  %-20s  ", k.Outcome, pass))
		p.line(dim, strings.TrimSpace(explain.Generic(k.Template)))
	}
	return p.flush(w)
}

// WriteExplanations writes all that the catalog knows of some of its kinds.
func WriteExplanations(w io.Writer, style Style, c *catalog.Catalog, kinds []*catalog.Kind) error {
	const readable = 100
	p := page{Style: style}
	p.Width = min(cmp.Or(p.Width, readable), readable)
	for i, k := range kinds {
		if i > 0 {
			p.WriteByte('\n')
		}
		p.explanation(k)
	}
	if len(kinds) == 1 {
		var names []string
		for _, other := range explain.Related(c, kinds[0]) {
			names = append(names, other.Name)
		}
		if len(names) > 0 {
			p.prose(2, dim, "see also: ", dim, strings.Join(names, ", "))
		}
	}
	return p.flush(w)
}

func (p *page) explanation(k *catalog.Kind) {
	p.line(bold, k.Name)
	if k.Template != "" {
		p.prose(2, plain, "", cyan, strings.TrimSpace(explain.Generic(k.Template)))
	}
	if k.Explanation != "" {
		for paragraph := range strings.SplitSeq(k.Explanation, "\n\n") {
			p.WriteByte('\n')
			p.prose(2, plain, "", plain, paragraph)
		}
	}
	if len(k.Remedies) > 0 {
		p.WriteByte('\n')
	}
	for _, remedy := range k.Remedies {
		p.prose(2, green, "try: ", plain, explain.Remedy(remedy))
	}
	p.WriteByte('\n')
	for _, arg := range k.Args {
		p.prose(2, cyan, "<"+arg.Key+"> ", plain, strings.TrimSuffix(string(arg.Type)+": "+arg.Doc, ": "))
	}
	var facts []string
	for _, fact := range explain.Facts(k) {
		facts = append(facts, fact.Label+": "+fact.Text)
	}
	for some := range slices.Chunk(facts, 5) {
		p.prose(2, plain, "", dim, strings.Join(some, "; "))
	}
}
