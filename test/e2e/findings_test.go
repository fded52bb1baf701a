package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/testenv"
)

func TestStandardLibraryLoopPointsAtTheUsersLine(t *testing.T) {
	p := newProject(t, "test/e2e/testdata/accumulate.cpp")
	top := p.report("run", testenv.Tool(t, "clang++-22"), "-O2", "accumulate.cpp").Hotspots[0]
	if top.Location.Line != 5 || top.Origin == nil || !strings.HasSuffix(top.Origin.Location.File, "stl_numeric.h") {
		t.Fatalf("got %+v", top)
	}
	if s := top.Findings[0].Suggestions; len(s) != 1 || !slices.Contains(s[0].Flags, "-fassociative-math") {
		t.Errorf("want the flags and no pragma, got %+v", s)
	}
}

func TestPartialSumsAreNoFault(t *testing.T) {
	top := newProject(t, "test/e2e/testdata/parts.cpp").report("run", testenv.Tool(t, "clang++-22"), "-O2", "parts.cpp").Hotspots[0]
	if f := top.Findings[0]; f.Kind != "whyopt/PartialSums" || len(f.Suggestions) > 0 {
		t.Errorf("got %+v", f)
	}
}

func TestArraysThatOverlapAreNotCalledRestrict(t *testing.T) {
	f := newProject(t, "test/e2e/testdata/overlap.c").report("run", testenv.Tool(t, "clang-22"), "-O2", "overlap.c").Hotspots[0].Findings[0]
	if f.Kind != "whyopt/VectorBodyCold/Fallback" || slices.ContainsFunc(f.Suggestions, func(s result.Suggestion) bool { return strings.Contains(s.Message, "restrict") }) {
		t.Errorf("got %+v", f)
	}
}

func TestRankingWithoutProfile(t *testing.T) {
	p := newProject(t)
	p.write("app.c", `float a[64][64];
__attribute__((noinline)) float deep(int n) { float s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) s += a[i][j]; return s; }
__attribute__((noinline)) float busy(int n) { float s = 0; for (int i = 0; i < n; i++) s += a[0][i % 64]; return s; }
int main(int argc, char **argv) { return deep(argc + 1) + busy(argc * 100000); }
`)
	clang := testenv.Tool(t, "clang-22")
	p.whyopt("build", clang, "-O2", "app.c", "-o", "app")
	if r := p.report("report", "app"); r.RankedBy != result.ByLoopDepth || r.Hotspots[0].Frame != "deep" {
		t.Errorf("want the deepest loop first, got %+v", r)
	}
	testenv.Run(t, p.dir, clang, "-O2", "-fprofile-instr-generate", "app.c", "-o", "counting")
	testenv.Run(t, p.dir, "./counting")
	testenv.Run(t, p.dir, testenv.Tool(t, "llvm-profdata-22"), "merge", "default.profraw", "-o", "app.profdata")
	p.whyopt("build", clang, "-O2", "-fprofile-instr-use=app.profdata", "app.c", "-o", "app")
	if r := p.report("report", "app"); r.RankedBy != result.ByCounts || r.Hotspots[0].Frame != "busy" {
		t.Errorf("want the loop that ran most first, got %+v", r)
	}
}

func TestCostlyChecksNameTheAccessesThatTheyCompare(t *testing.T) {
	p := newProject(t, "test/e2e/testdata/guarded.c")
	f := findingOf(t, p.report("run", testenv.Tool(t, "clang-22"), "-O2", "guarded.c"), "mix")
	if !slices.ContainsFunc(f.Notes, func(n result.Note) bool {
		return strings.HasPrefix(n.Message, "run-time checks guard the store to `left[i]`") && n.Location.Line == 5
	}) {
		t.Errorf("want a note at the guarded store, got %+v", f)
	}
}

func TestGCCsReasonForAMixedReductionLeads(t *testing.T) {
	p := newProject(t)
	p.write("app.c", `double a[4096];
__attribute__((noinline)) double sum(int n) {
  double s = 0;
  for (int i = 0; i < n; i++) s += a[i] / (i + 1);
  return s;
}
int main(int argc, char **argv) { return sum(argc); }
`)
	gcc := testenv.Tool(t, "gcc")
	p.whyopt("build", gcc, "-O3", "app.c", "-o", "app")
	f := p.report("report", "app", "--function", "sum").Hotspots[0].Findings[0]
	if f.Kind != "gcc/MixedWidthReduction" || len(f.Notes) > 0 {
		t.Fatalf("got %+v", f)
	}
	p.whyopt(append([]string{"build", gcc, "-O3", "app.c", "-o", "app"}, f.Suggestions[0].Flags...)...)
	mustContain(t, p.whyopt("list", "app", "--function", "sum", "--count-by", "kind"), "gcc/Vectorized")
}

func TestRemarkFilesThatTheBinaryCarriesAreWarnedOf(t *testing.T) {
	for _, c := range []struct{ compiler, files string }{{"clang-22", "%s.opt.yaml"}, {"gcc", "%s.c.opt-record.json.gz"}} {
		p := newProject(t)
		p.write("app.c", "int total(int *, int);\nint main(int n, char **v) { int s = 0; while (n--) s += total((int *)v, n); return s; }\n")
		p.write("lib.c", "int total(int *v, int n) { int s = 0; while (n--) s += v[n]; return s; }\n")
		compiler := testenv.Tool(t, c.compiler)
		testenv.Run(t, p.dir, compiler, "-O2", "-g", "-fsave-optimization-record", "-c", "app.c", "lib.c")
		p.whyopt("build", compiler, "-O2", "app.c", "lib.o", "-o", "app")
		for source, repeated := range map[string]bool{"app": true, "lib": false} {
			for _, command := range []string{"report", "list"} {
				result := p.try(command, "app", fmt.Sprintf(c.files, source))
				if result.Status != 0 || strings.Contains(result.Stderr, "count twice") != repeated {
					t.Errorf("%s, %s with the remarks of %s: %s", c.compiler, command, source, result.Stderr)
				}
			}
		}
	}
}

func TestGCCsRecursionAndTripCountRecordsAreDeclared(t *testing.T) {
	p := newProject(t)
	p.write("app.c", `static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int fill(int *a, unsigned n) { for (unsigned i = 0; i <= n; i++) a[i] = 1; return fib(n); }
`)
	testenv.Run(t, p.dir, testenv.Tool(t, "gcc"), "-O2", "-fsave-optimization-record", "-c", "app.c")
	mustContain(t, p.whyopt("list", ".", "--count-by", "kind"), "gcc/RecursionNotInlined", "gcc/AssumedTripCount")
}

func TestGCCsRefusalNamesTheHotCalleeAndStaysOnItsCalls(t *testing.T) {
	p := newProject(t, "test/e2e/testdata/refused.cpp")
	p.whyopt("build", testenv.Tool(t, "g++"), "-O2", "--param=max-inline-insns-single=5", "refused.cpp", "-o", "app")
	p.whyopt("profile", "./app")
	top := p.report("report", "app", "--profile", "whyopt.pprof").Hotspots[0]
	if top.Frame != "Mixer::step" || len(top.Findings) == 0 || top.Findings[0].Kind != "gcc/InlineLimit" || top.Findings[0].Location.Line != 20 {
		t.Fatalf("got %+v", top)
	}
	mustContain(t, top.Findings[0].Notes[0].Message, "by this call in main")

	// The macro gives the call of strtol the location of the refused one.
	var call string
	var refusals int
	for line := range strings.Lines(p.whyopt("annotate", "app", "main")) {
		if strings.Contains(line, " 0x") {
			call = line
		} else if strings.Contains(line, "step is not inlined") {
			refusals++
			mustContain(t, call, "<Mixer::step")
		}
	}
	if refusals != 3 {
		t.Errorf("%d calls have the refusal, want 3", refusals)
	}
}
