package generate

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/whyopt/whyopt/internal/kinds/tablegen"
)

// Patterns returns globs for the files that Files makes, relative to the checkout.
func Patterns() []string {
	return []string{"catalog/*_gen.go", "internal/kinds/builder/*_gen.go", "docs/remarks/*.md"}
}

// Files returns all that is generated from a checkout's own catalog, by path within the checkout:
// for each .td file its table and its page of the reference, and for whyopt's own kinds their
// builders; and the index of the reference.
func Files(ctx context.Context, root string) (map[string][]byte, error) {
	sources, err := filepath.Glob(filepath.Join(root, "catalog", "*.td"))
	if err != nil {
		return nil, err
	}
	bySource := map[string][]tablegen.Declaration{}
	var all []tablegen.Declaration
	for _, source := range sources {
		if bySource[source], err = tablegen.Load(ctx, source, ""); err != nil {
			return nil, err
		}
		all = append(all, bySource[source]...)
	}
	if problems := tablegen.Check(all); len(problems) > 0 {
		return nil, problems
	}
	files := map[string][]byte{"docs/remarks/README.md": index(sources, bySource)}
	for source, declarations := range bySource {
		stem := tablegen.FileNamespace(source)
		if files["catalog/"+stem+"_gen.go"], err = table(source, declarations); err != nil {
			return nil, err
		}
		if files["docs/remarks/"+stem+".md"], err = Markdown(source, stem, declarations); err != nil {
			return nil, err
		}
		if strings.HasPrefix(stem, "whyopt") {
			if files["internal/kinds/builder/"+stem+"_gen.go"], err = Go(source, "builder", declarations); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}
