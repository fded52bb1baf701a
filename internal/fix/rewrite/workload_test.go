package rewrite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// changeEveryLoop makes each change that it can at each loop of the headers, writes those under dir,
// and returns the number of changes.
func changeEveryLoop(t *testing.T, dir string, headers []string, cxx bool, changes ...change) (made int) {
	draft := (&Project{Read: os.ReadFile}).Draft()
	for _, header := range headers {
		f, err := draft.open(header)
		if err != nil {
			t.Fatal(err)
		}
		for i := range f.tokens {
			if !f.is(i, "for", "while") {
				continue
			}
			site := Site{remark.Location{File: header, Line: f.pos(i).Line, Column: f.pos(i).Column}, cxx}
			for _, c := range changes {
				if attempt := draft.Clone(); c(attempt, site) == nil {
					draft, made = attempt, made+1
					break
				}
			}
		}
	}
	for path, text := range draft.Files() {
		testenv.WriteFile(t, dir, strings.TrimPrefix(path, "/usr/include/"), text)
	}
	return made
}

// The compiler and the program's own output judge the changes, on code that was not written for them.
func TestARealProgramSurvivesAChangeAtEveryLoop(t *testing.T) {
	headers, _ := filepath.Glob("/usr/include/stb/stb_image*.h")
	if len(headers) == 0 && os.Getenv("CI") == "" {
		t.Skip("libstb-dev is not installed")
	}
	dir, gcc, source := t.TempDir(), testenv.Tool(t, "gcc"), testenv.Path(t, "testdata", "workloads", "image.c")
	if made := changeEveryLoop(t, dir, headers, false, reorder, split, loadEarly, localize()); made < 50 {
		t.Errorf("only %d loops were changed", made)
	}
	testenv.Run(t, dir, gcc, "-Og", "-o", "before", source, "-lm")
	testenv.Run(t, dir, gcc, "-Og", "-o", "after", "-I.", source, "-lm")
	if before, after := testenv.Run(t, dir, "./before"), testenv.Run(t, dir, "./after"); before != after {
		t.Errorf("it prints %s, not %s", after, before)
	}
}
