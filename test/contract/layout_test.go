package contract

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// levels orders the groups under internal. A group imports from its own level and lower ones.
var levels = map[string]int{
	"testenv": 0, "kinds": 2, "format": 2, "program": 2, "profile": 3, "analysis": 4, "toolchain": 5, "fix": 6, "ui": 7,
}

// groupOf returns the folder under internal that holds a package, if one does.
func groupOf(importPath string) (string, bool) {
	rest, inside := strings.CutPrefix(importPath, module+"/internal/")
	group, _, _ := strings.Cut(rest, "/")
	return group, inside
}

func TestImportsRunOneWay(t *testing.T) {
	for _, p := range importGraph(t, module+"/internal/...") {
		group, _ := groupOf(p.PkgPath)
		level, known := levels[group]
		if !known {
			t.Errorf("%s is in none of the groups of docs/architecture.md", p.PkgPath)
		}
		for imported := range p.Imports {
			if other, inside := groupOf(imported); inside && levels[other] > level {
				t.Errorf("%s imports %s, whose group comes after its own", p.PkgPath, imported)
			}
		}
	}
}

// Views show what the session concludes, so that they cannot come to differ.
func TestViewsImportOnlyTheSessionAndItsResults(t *testing.T) {
	for _, p := range importGraph(t, module+"/internal/ui/...") {
		for imported := range p.Imports {
			for _, inner := range []string{"analysis/join", "analysis/locate", "analysis/rules", "program/code"} {
				if strings.HasPrefix(imported+"/", module+"/internal/"+inner+"/") {
					t.Errorf("%s imports %s: ask analysis/report instead", p.PkgPath, imported)
				}
			}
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
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Env:  append(os.Environ(), "CGO_ENABLED=1"), BuildFlags: []string{"-tags=llvm"},
	}
	loaded, err := packages.Load(config, pattern)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("listing the packages: %v", err)
	}
	return loaded
}
