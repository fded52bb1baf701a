package contract

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestKnowledgeHasOneOwner(t *testing.T) {
	owners := map[string]*regexp.Regexp{
		"program/object":   regexp.MustCompile(`\belf\.(Open|NewFile)\(`),
		"program/language": regexp.MustCompile(`(==|!=|case|HasSuffix\(.*,) "\.(c|cc|cpp|rs|go)"|strings\.\w+\([\w.]+\.Producer,`),
	}
	for owner, knowledge := range owners {
		owned := false
		for _, p := range importGraph(t, module+"/internal/...") {
			for _, file := range p.GoFiles {
				text, err := os.ReadFile(file)
				if err != nil {
					t.Fatal(err)
				}
				switch found := knowledge.Find(text); {
				case found == nil:
				case strings.HasPrefix(p.PkgPath, module+"/internal/"+owner):
					owned = true
				default:
					t.Errorf("%s has %s, which is for %s to do", file, found, owner)
				}
			}
		}
		if !owned {
			t.Errorf("the pattern for %s does not match its own code", owner)
		}
	}
}
