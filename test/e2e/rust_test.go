package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

func TestRustFindingsSpeakRust(t *testing.T) {
	rustc := testenv.Tool(t, "rustc")
	p := newProject(t)
	source, err := os.ReadFile("../../examples/dot.rs")
	if err != nil {
		t.Fatal(err)
	}
	p.write("dot.rs", string(source))

	p.whyopt("build", rustc, "-Cincremental=kept", "dot.rs", "-o", "slow")
	slow := p.report("report", "slow", "--function", "dot::dot")
	mustContain(t, strings.Join(slow.Warnings, "\n"), "Rust code", "--release")

	if built := p.try("build", rustc, "-O", "dot.rs"); strings.Contains(built.Stderr, "source location only") {
		t.Skip("this rustc has no plugin")
	}
	unoptimized := slow.Hotspots[0].Findings[0]
	mustContain(t, unoptimized.Message+unoptimized.Suggestions[0].Message, "in dot.rs", "--release")
	f := p.report("report", "dot", "--at", "dot.rs:11").Hotspots[0].Findings[0]
	if mustContain(t, f.Message, "`sum += a[i] * b[i]`"); strings.Contains(f.Suggestions[0].Assumes, "file") {
		t.Errorf("a change to one loop assumes %q", f.Suggestions[0].Assumes)
	}
	mustContain(t, p.whyopt("annotate", "dot", "dot::dot"), "`sum += a[i] * b[i]`")
}

func TestRustAllocationIsChargedToTheUsersLine(t *testing.T) {
	p := newProject(t, "test/e2e/testdata/grow.rs")
	top := p.report("run", testenv.Tool(t, "rustc"), "-O", "grow.rs").Hotspots[0]
	if f := top.Findings[0]; top.Share < 0.8 || f.Kind != "whyopt/Idiom/Growth" || f.Location.Line != 9 {
		t.Errorf("want the allocator's time at the push, got %+v", top)
	}
	for _, f := range top.Findings {
		for _, s := range f.Suggestions {
			if strings.Contains(s.Message, "inline(never)") || strings.Contains(s.Message, " in C ") {
				t.Errorf("%s suggests %q", f.Kind, s.Message)
			}
		}
	}
}

func TestRustHasRemediesOfItsOwn(t *testing.T) {
	p := newProject(t, "test/e2e/testdata/remedies.rs")
	if built := p.try("build", testenv.Tool(t, "rustc"), "-O", "remedies.rs"); strings.Contains(built.Stderr, "source location only") {
		t.Skip("this rustc has no plugin")
	}
	for function, want := range map[string]string{
		"gather": "zip their iterators", "positive": "else { 0.0 }", "largest": "if x > m",
		"doubled": "`extend`", "refilled": "a loop of its own",
	} {
		var suggested string
		for _, f := range p.report("report", "remedies", "--function", "remedies::"+function).Hotspots[0].Findings {
			for _, s := range f.Suggestions {
				suggested += s.Message + "\n"
			}
		}
		if mustContain(t, suggested, want); strings.Contains(suggested, "C++") || strings.Contains(suggested, "#[inline") {
			t.Errorf("%s is advised in C++, or to change the standard library: %s", function, suggested)
		}
	}
}
