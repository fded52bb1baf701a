package contract

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var extend = flag.Bool("extend", false, "add what is new to the lists of promises in testdata")

// checkPinned compares what exists with a list of promises, a line each. The list only grows.
func checkPinned(t *testing.T, path string, existing []string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(existing, line) {
			t.Errorf("a promise is broken: %s", line)
		}
	}
	for _, line := range existing {
		if !slices.Contains(promised, line) {
			if promised = append(promised, line); !*extend {
				t.Errorf("new, and promised for good once released: %s\nto pin it: go test ./test/contract -extend", line)
			}
		}
	}
	if *extend {
		slices.Sort(promised)
		if err := os.WriteFile(path, []byte(strings.Join(promised, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
