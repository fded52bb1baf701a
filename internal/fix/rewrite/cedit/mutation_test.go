package cedit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// A precondition is a test in a file, and the text that takes it out.
type precondition struct{ file, test, removed string }

var preconditions = map[string]precondition{
	"a return skips the store":     {"localize.go", "case z.all.leaves != nil:", "case false:"},
	"the loop may not run":         {"localize.go", "if !isTested && !s.own.cannotFault(z.made...) {", "if !isTested && false {"},
	"a caller passes an alias":     {"place.go", "if u.pointsTo().meet(function, p, q) {", "if false {"},
	"a dependence runs backward":   {"dependence.go", "before[s][t] = d.mayBe(0, 1) ||", "before[s][t] = d.known[0] && d.mayBe(0, 1) ||"},
	"a counter is read later":      {"interchange.go", "|| !t.isDeadAfter(s.nest.counter, outer) || !t.isDeadAfter(inner.counter, loop) {", "{"},
	"the original changes":         {"readonly.go", "return !except(a) &&", "return false && !except(a) &&"},
	"a callback is not followed":   {"calls.go", "if isTarget && len(", "if false && isTarget && len("},
	"a read comes after the store": {"ranges.go", "isLoaded(a.at) && moving == nil &&", "isLoaded(a.at) &&"},
}

func TestTheDifferentialTestFailsWithoutAPrecondition(t *testing.T) {
	isSweep := os.Getenv("WHYOPT_TEST_SWEEP") != ""
	for name, p := range preconditions {
		t.Run(name, func(t *testing.T) {
			path, _ := filepath.Abs(p.file)
			text, err := os.ReadFile(path)
			if err != nil || strings.Count(string(text), p.test) != 1 {
				t.Fatalf("%s does not have %q once (%v)", p.file, p.test, err)
			}
			if !isSweep {
				return
			}
			dir := t.TempDir()
			overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {path: testenv.WriteFile(t, dir, p.file, strings.Replace(string(text), p.test, p.removed, 1))}})
			t.Setenv("WHYOPT_TEST_SWEEP", "100")
			ran := testenv.Try(t, ".", testenv.Tool(t, "go"), "test", "-vet=off", "-failfast", "-timeout=1h", "-overlay", testenv.WriteFile(t, dir, "overlay.json", string(overlay)), "-run", "TestNoEditChangesWhatCComputes", ".", "-optimize=false")
			if !strings.Contains(ran.Stdout, "a wrong patch") {
				t.Errorf("no wrong patch is found:\n%s%s", ran.Stdout, ran.Stderr)
			}
		})
	}
}
