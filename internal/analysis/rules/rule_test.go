package rules

import (
	"os"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/testenv"
)

func TestRulesNameDeclaredKinds(t *testing.T) {
	for _, r := range allRules {
		for _, name := range r.kinds {
			if catalog.Builtin().Lookup(string(name)) == nil {
				t.Errorf("the rule for %s reads %s, which is not declared", r.name, name)
			}
		}
	}
}

func TestPremisesAreDocumented(t *testing.T) {
	manual, err := os.ReadFile(testenv.Path(t, "docs", "catalog.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range premise.All {
		if !strings.Contains(string(manual), "`"+string(name)+"`") {
			t.Errorf("docs/catalog.md lacks the premise %s", name)
		}
	}
}
