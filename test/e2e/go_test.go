package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/testenv"
)

func TestGoAllocationIsChargedToTheUsersLine(t *testing.T) {
	source, err := os.ReadFile("testdata/escape.go")
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t)
	p.write("go.mod", "module shapes\n\ngo 1.22\n")
	p.write("cmd/walk/main.go", string(source))
	p.whyopt("build", testenv.Tool(t, "go"), "build", "-trimpath", "shapes/cmd/walk")
	p.whyopt("profile", "--", "./walk")
	testenv.Run(t, p.dir, "./walk", "go.pprof")

	for _, profile := range []string{"whyopt.pprof", "go.pprof"} {
		r := p.report("report", "walk", "--profile", profile)
		top := r.Hotspots[0]
		if top.Function != "main.walk" || top.LibrarySamples < top.Samples || r.Samples.Other[join.GoRuntime] == 0 {
			t.Fatalf("%s: got %+v of %+v", profile, top, r.Samples)
		}
		f := top.Findings[0]
		if f.Kind != "go/Escapes" || f.Location.Line != 15 || len(f.Notes) == 0 || len(f.Suggestions) == 0 {
			t.Errorf("%s: got %+v", profile, f)
		}
		mustContain(t, f.Excerpt, "last = &point")
		for _, h := range r.Hotspots {
			if strings.HasPrefix(h.Function, "runtime.") {
				t.Errorf("%s: %s is a hotspot", profile, h.Function)
			}
		}
	}
}
