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
