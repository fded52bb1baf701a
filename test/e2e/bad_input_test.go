package e2e

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/testenv"
)

const spin = `#include <stdlib.h>
volatile unsigned sink;
int main(int argc, char **argv) {
  unsigned x = argc;
  for (long i = atol(argv[1]); i > 0; i--)
    x = x * 31 + (x >> 7);
  sink = x;
  if (argc > 2) abort();
  return 0;
}
`

const spins = "100000000"

// profiled returns a project with spin.c built as app and profiled.
func profiled(t *testing.T) project {
	p := newProject(t)
	p.write("spin.c", spin)
	p.whyopt("build", testenv.Tool(t, "clang-22"), "-O2", "spin.c", "-o", "app")
	p.whyopt("profile", "--", "./app", spins)
	return p
}

// refuses checks that a command prints no result, and one line that has the parts.
func (p project) refuses(args []string, parts ...string) {
	p.Helper()
	result := p.try(args...)
	if result.Status != 2 || result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 {
		p.Errorf("%q: want status 2 and one line, got %+v", args, result)
	}
	mustContain(p.T, result.Stderr, parts...)
}

func TestUnusableInputsAreRefused(t *testing.T) {
	p := profiled(t)
	clang := testenv.Tool(t, "clang-22")

	p.whyopt("build", clang, "-O3", "-DNDEBUG", "-fno-unroll-loops", "spin.c", "-o", "other")
	p.refuses([]string{"report", "other", "--profile", "whyopt.pprof"}, "another binary", "whyopt profile")

	testenv.Run(t, p.dir, clang, "-O2", "-g", "spin.c", "-o", "plain")
	p.refuses([]string{"report", "plain"}, "plain", "whyopt build")

	testenv.Run(t, p.dir, "strip", "app", "-o", "stripped")
	p.refuses([]string{"report", "stripped"}, "stripped", "--debug-file")

	p.refuses([]string{"report", "missing"}, "missing")
	p.refuses([]string{"report", "app", "--profile", "spin.c"}, "spin.c")
	p.refuses([]string{"report", "app", "--top", "-1"}, "--top")
	p.refuses([]string{"report", "app", "whyopt.pprof"}, "--profile")
	p.refuses([]string{"explain", ""}, "catalog list")
	p.refuses([]string{"run", clang, "-O2", "-shared", "-fPIC", "spin.c"}, "library", "whyopt build")
	p.refuses([]string{"graph", "app", "main", "-o", "app"}, "one of the inputs")
	p.write("kinds.td", `include "whyopt/OptRemarks.td"`+"\n"+`def A : OptRemark<"A", Passed, "done", []>;`)
	p.refuses([]string{"catalog", "gen", "kinds.td", "--lang", "go", "-o", "kinds.td"}, "one of the inputs")

	p.write("other.yaml", "--- !Missed\nPass: inline\nName: NeverInline\nDebugLoc: {File: b.c, Line: 5, Column: 3}\nFunction: main\n...\n")
	mustContain(t, strings.Join(p.report("report", "plain", "other.yaml").Warnings, "\n"), "nothing in the remark files", "plain")

	path := filepath.Join(p.dir, "app")
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	content, _ := os.ReadFile(path)
	copy(content[file.Section(".debug_whyopt").Offset:], "garbage garbage")
	p.write("damaged", string(content))
	p.refuses([]string{"report", "damaged"}, "damaged", ".debug_whyopt")
	if said := p.try("list", "damaged").Stderr; strings.Count(said, "whyopt build") != 1 {
		t.Errorf("want the remedy once: %s", said)
	}
}

func TestStrippedBinaryWithItsDebugFile(t *testing.T) {
	p := profiled(t)
	want := p.report("report", "app", "--profile", "whyopt.pprof").Hotspots[0]
	testenv.Run(t, p.dir, "objcopy", "--only-keep-debug", "app", "app.debug")
	testenv.Run(t, p.dir, "strip", "app", "-o", "bare")
	testenv.Run(t, p.dir, "objcopy", "--add-gnu-debuglink=app.debug", "bare", "linked")
	for _, args := range [][]string{{"bare", "--debug-file", "app.debug"}, {"linked"}} {
		got := p.report("report", append(args, "--profile", "whyopt.pprof")...).Hotspots[0]
		if got.Location != want.Location || len(got.Findings) == 0 || got.Findings[0].Message != want.Findings[0].Message {
			t.Errorf("%q: got %+v, want %+v", args, got, want)
		}
	}
}

func TestChangedSourceIsNotQuoted(t *testing.T) {
	p := profiled(t)
	p.write("spin.c", "// a new first line\n"+spin)
	r := p.report("report", "app", "--profile", "whyopt.pprof")
	if r.Hotspots[0].Excerpt != "" {
		t.Errorf("quoted %q", r.Hotspots[0].Excerpt)
	}
	mustContain(t, strings.Join(r.Warnings, "\n"), "spin.c", "changed since the build", "rebuild")
}

func TestMovedSourceIsFoundByTheMap(t *testing.T) {
	p := profiled(t)
	p.write("moved/spin.c", spin)
	if err := os.Remove(filepath.Join(p.dir, "spin.c")); err != nil {
		t.Fatal(err)
	}
	mustContain(t, strings.Join(p.report("report", "app").Warnings, "\n"), "spin.c", "--source-map")
	r := p.report("report", "app", "--source-map", p.dir+"=moved")
	if mustContain(t, r.Hotspots[0].Excerpt, "for (long i"); len(r.Warnings) > 0 {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestRunSaysWhatWentWrong(t *testing.T) {
	p := newProject(t)
	p.write("spin.c", spin)
	p.write("broken.c", "int main() { return undeclared; }\n")
	clang := testenv.Tool(t, "clang-22")
	warnings := func(r *result.Report) string { return strings.Join(r.Warnings, "\n") }

	mustContain(t, warnings(p.report("run", clang, "-O0", "spin.c", "--", spins)), "-O0", "-O2")
	mustContain(t, warnings(p.report("run", clang, "-O2", "spin.c", "--", "1")), "too short", "more work")

	crashed := p.report("run", clang, "-O2", "spin.c", "--", spins, "crash")
	mustContain(t, warnings(crashed), "SIGABRT")
	if crashed.RankedBy != result.BySamples || crashed.Hotspots[0].Location.Line != 5 {
		t.Errorf("the crashed run is not reported: %+v", crashed)
	}

	result := p.try("run", clang, "-O2", "broken.c")
	if mustContain(t, result.Stderr, "undeclared", "whyopt: "); result.Status != 2 || result.Stdout != "" {
		t.Errorf("a compile error: %+v", result)
	}
}

func TestOddWordsPassIntact(t *testing.T) {
	p := newProject(t)
	const name, odd = `it's "$HOME" x.c`, `a 'b' "c" $d`
	p.write(name, `#include <stdio.h>
int main(int argc, char **argv) { printf("<%s|%s>", GREETING, argv[1]); for (volatile int i = 0; i < 50000000; i++); }`)
	result := p.try("run", testenv.Tool(t, "clang-22"), "-O2", `-DGREETING="$hi 'there'"`, name, "--", odd)
	mustContain(t, result.Stderr, `<$hi 'there'|`+odd+">")
	mustContain(t, result.Stdout, name+":2", `it'\''s "$HOME" x' main`)
}
