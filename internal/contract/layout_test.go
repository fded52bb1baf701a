package contract

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/whyopt/whyopt/internal/testenv"
)

var layoutRow = regexp.MustCompile("(?m)^\\| `([\\w/.]+)` \\|")

// TestImportsRunOneWay holds the code to the table in the architecture page: each package has a
// row, or is below one's folder, and imports only from its own row and earlier ones.
func TestImportsRunOneWay(t *testing.T) {
	page, err := os.ReadFile(testenv.Path(t, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, match := range layoutRow.FindAllSubmatch(page, -1) {
		rows = append(rows, string(match[1]))
	}
	rowOf := func(importPath string) int {
		dir := strings.TrimPrefix(importPath, module+"/")
		for ; strings.Contains(dir, "/") && !slices.Contains(rows, dir); dir = dir[:strings.LastIndexByte(dir, '/')] {
		}
		if dir == module || importPath == module {
			return slices.Index(rows, "sources.go")
		}
		return slices.Index(rows, dir)
	}
	used := map[int]bool{}
	for _, p := range importGraph(t, module+"/...") {
		row := rowOf(p.PkgPath)
		if used[row] = true; row < 0 {
			t.Errorf("docs/architecture.md has no row for %s", p.PkgPath)
			continue
		}
		for imported := range p.Imports {
			if strings.HasPrefix(imported, module) && rowOf(imported) > row {
				t.Errorf("%s imports %s, which comes after it in docs/architecture.md", p.PkgPath, imported)
			}
		}
	}
	for row, dir := range rows {
		if !used[row] {
			t.Errorf("docs/architecture.md lists %s, which holds no package", dir)
		}
	}
}

// The plugin is built on users' machines from embedded sources, with no download.
func TestPluginImportsOnlyThisModule(t *testing.T) {
	packages.Visit(importGraph(t, module+"/plugin"), nil, func(p *packages.Package) {
		if p.Module != nil && p.Module.Path != module {
			t.Errorf("the plugin depends on %s", p.PkgPath)
		}
	})
}

func importGraph(t *testing.T, pattern string) []*packages.Package {
	config := &packages.Config{
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Env:  append(os.Environ(), "CGO_ENABLED=1"), BuildFlags: []string{"-tags=llvm22"},
	}
	loaded, err := packages.Load(config, pattern)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("listing the packages: %v", err)
	}
	return loaded
}
