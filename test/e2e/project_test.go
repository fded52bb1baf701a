package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/testenv"
)

// A project is a folder in which a user runs whyopt.
type project struct {
	*testing.T
	dir string
}

// newProject returns a folder with copies of files from the checkout.
func newProject(t *testing.T, files ...string) project {
	p := project{t, t.TempDir()}
	for _, file := range files {
		content, err := os.ReadFile(testenv.Path(t, file))
		if err != nil {
			t.Fatal(err)
		}
		p.write(filepath.Base(file), string(content))
	}
	return p
}

func (p project) write(name, content string) { testenv.WriteFile(p.T, p.dir, name, content) }

func (p project) try(args ...string) testenv.Result {
	p.Helper()
	return testenv.Try(p.T, p.dir, append([]string{testenv.Whyopt(p.T)}, args...)...)
}

func (p project) whyopt(args ...string) string {
	p.Helper()
	return testenv.Run(p.T, p.dir, append([]string{testenv.Whyopt(p.T)}, args...)...)
}

// report runs run or report with --json, and checks what holds for every report.
func (p project) report(command string, args ...string) *result.Report {
	p.Helper()
	var r result.Report
	if err := json.Unmarshal([]byte(p.whyopt(append([]string{command, "--json"}, args...)...)), &r); err != nil {
		p.Fatal(err)
	}
	counted := r.Samples.Attributed
	for _, n := range r.Samples.Other {
		counted += n
	}
	if counted != r.Samples.Total {
		p.Errorf("the samples do not add up: %+v", r.Samples)
	}
	var inHotspots int64
	for i, h := range r.Hotspots {
		if inHotspots += h.Samples; i > 0 && h.Share > r.Hotspots[i-1].Share {
			p.Errorf("hotspot %d is hotter than the one before it", i+1)
		}
	}
	if r.Omitted.Hotspots == 0 && r.RankedBy == result.BySamples && inHotspots != r.Samples.Attributed {
		p.Errorf("the hotspots hold %d samples, but %d are attributed", inHotspots, r.Samples.Attributed)
	}
	if len(r.Hotspots) == 0 {
		p.Fatalf("no hotspots: %+v", r)
	}
	return &r
}

func clangFor(t *testing.T, source, version string) string {
	if strings.HasSuffix(source, ".cpp") {
		return testenv.Tool(t, "clang++-"+version)
	}
	return testenv.Tool(t, "clang-"+version)
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
