package diff_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/analysis/diff"
	"github.com/whyopt/whyopt/internal/testenv"
)

// build compiles a source as app.c, or as app.cpp for a C++ compiler, and returns the binary.
func build(t *testing.T, source string, compiler ...string) string {
	t.Helper()
	dir, name := t.TempDir(), "app.c"
	if strings.Contains(compiler[0], "++") {
		name += "pp"
	}
	testenv.Tool(t, compiler[0])
	testenv.WriteFile(t, dir, name, source)
	testenv.Run(t, dir, slices.Concat([]string{testenv.Whyopt(t), "build"}, compiler, []string{name, "-o", "app"})...)
	return filepath.Join(dir, "app")
}

func slowCase(t *testing.T, name string) string {
	text, err := os.ReadFile(testenv.Path(t, "testdata", "slow", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// compare runs whyopt diff, and checks that it fails exactly when it lists a regression.
func compare(t *testing.T, args ...string) (result diff.Result) {
	t.Helper()
	out := testenv.Try(t, "", append([]string{testenv.Whyopt(t), "diff", "--json", "--fail-on-regression"}, args...)...)
	if err := json.Unmarshal([]byte(out.Stdout), &result); err != nil {
		t.Fatalf("%v\n%s", err, out.Stderr)
	}
	if out.Status != min(result.Regressions, 1) || result.Compared == 0 {
		t.Errorf("status %d with %d regressions among %d compared", out.Status, result.Regressions, result.Compared)
	}
	return result
}

// wantChanges compares the changes that are for better or worse, in order.
func wantChanges(t *testing.T, result diff.Result, want ...string) {
	t.Helper()
	var got []string
	for _, c := range result.Changes {
		if c.Effect != diff.Neutral {
			got = append(got, fmt.Sprintf("%s %s %s:%d", c.Effect, c.Decision, c.Frame, c.Location.Line))
		}
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("changes (-want +got):\n%s\nall: %+v", d, result.Changes)
	}
}

func TestSlowCasesAgainstTheirTwins(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		for name, want := range map[string]string{
			"alias.c":         "vectorize brighten:6",
			"fp_reduction.c":  "vectorize dot:7",
			"escape.c":        "vectorize scan:18",
			"carried_dep.c":   "vectorize advance:6",
			"two_sites.c":     "vectorize mask:7",
			"struct_copy.cpp": "copy bill:11",
		} {
			t.Run(name, func(t *testing.T) {
				compiler := "clang-" + version
				if strings.HasSuffix(name, ".cpp") {
					compiler = "clang++-" + version
				}
				slow := build(t, slowCase(t, name), compiler, "-O2")
				fixed := build(t, slowCase(t, strings.Replace(name, ".", ".fixed.", 1)), compiler, "-O2")
				wantChanges(t, compare(t, fixed, slow), "regression "+want)
				if back := compare(t, slow, fixed); back.Improvements != 1 || back.Regressions != 0 {
					t.Errorf("from slow to fixed: %+v", back)
				}
			})
		}
	})
}

func TestAddedCommentLinesChangeNothing(t *testing.T) {
	for _, compiler := range [][]string{{"clang-22", "-O2"}, {"gcc", "-O3"}} {
		source := slowCase(t, "two_sites.c")
		var moved strings.Builder
		for i, line := range slices.Collect(strings.Lines(source)) {
			moved.WriteString(strings.Repeat("// a comment\n", 10-i%4*3) + line)
		}
		result := compare(t, build(t, source, compiler...), build(t, moved.String(), compiler...))
		if len(result.Changes)+result.CallsAdded+result.CallsRemoved > 0 {
			t.Errorf("%s: %+v", compiler, result)
		}
	}
}

const (
	vectorLoop = "  for (int i = 0; i < n; i++) a[i] += 3;\n"
	scalarLoop = "  for (int i = 0; i < n; i++) b[i + 1] = b[i] * b[i] + 5;\n"
	brokenLoop = "  for (int i = 0; i < n; i++) a[i] += a[i - 1] >> 3;\n"
	// barrier keeps the compiler from making one loop of two.
	barrier = "  __asm__ volatile(\"\" ::: \"memory\");\n"
)

func withLoops(loops ...string) string {
	return "void f(int *a, int *b, int n) {\n" + strings.Join(loops, barrier) + "}\nint main(void) {}\n"
}

func TestLoopsOfOneFunctionAreToldApart(t *testing.T) {
	old := build(t, withLoops(vectorLoop, scalarLoop), "clang-22", "-O2")
	for name, c := range map[string]struct{ loops, want []string }{
		"swapped":          {[]string{scalarLoop, vectorLoop}, nil},
		"one added before": {[]string{scalarLoop, vectorLoop, scalarLoop}, nil},
		"one removed":      {[]string{scalarLoop}, nil},
		"one broken":       {[]string{brokenLoop, scalarLoop}, []string{"regression vectorize f:2"}},
		"broken and moved": {[]string{scalarLoop, brokenLoop}, []string{"regression vectorize f:4"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantChanges(t, compare(t, old, build(t, withLoops(c.loops...), "clang-22", "-O2")), c.want...)
		})
	}
}

func TestInliningAndFlags(t *testing.T) {
	const source = `ATTRIBUTE static int step(int x) { return x * x + 1; }
int walk(int x, int n) {
  while (n--) x = step(x);
  return x;
}
void add(int *a, int n) { for (int i = 0; i < n; i++) a[i] += 3; }
int main() {}
`
	for _, compiler := range []string{"clang-22", "gcc", "g++"} {
		t.Run(compiler, func(t *testing.T) {
			old := build(t, source, compiler, "-O3", "-DATTRIBUTE=")
			wantChanges(t, compare(t, old, build(t, source, compiler, "-O3", "-DATTRIBUTE=__attribute__((noinline))")), "regression inline walk:3")
			wantChanges(t, compare(t, old, build(t, source, compiler, "-O3", "-DATTRIBUTE=", "-fno-tree-vectorize")), "regression vectorize add:6")
		})
	}
}

func TestGoInlining(t *testing.T) {
	build := func(directive string) string {
		dir := t.TempDir()
		testenv.WriteFile(t, dir, "main.go", "package main\n\nimport \"os\"\n\n"+directive+
			"func step(x int) int { return x*x + 1 }\n\nfunc main() {\n\tx := step(len(os.Args)) // whyopt: expect inline\n\tos.Exit(x)\n}\n")
		testenv.Run(t, dir, testenv.Whyopt(t), "build", "go", "build", "-o", "app", "main.go")
		return filepath.Join(dir, "app")
	}
	old, new := build(""), build("//go:noinline\n")
	wantChanges(t, compare(t, old, new), "regression inline main.main:9")
	testenv.Run(t, "", testenv.Whyopt(t), "check", old)
	if out := testenv.Try(t, "", testenv.Whyopt(t), "check", new); out.Status != 1 {
		t.Errorf("check passes the call that is not inlined: %+v", out)
	}
}

func TestNewSpills(t *testing.T) {
	source := func(live int) string {
		var declare, update, sum strings.Builder
		for i := range live {
			fmt.Fprintf(&declare, "long s%d = a[%d]; ", i, i)
			fmt.Fprintf(&update, "s%d = s%d * a[i] + s%d; ", i, i, (i+1)%live)
			fmt.Fprintf(&sum, " ^ s%d", i)
		}
		return fmt.Sprintf("long mix(long *a, long n) { %s\nfor (long i = 0; i < n; i++) { %s}\nreturn 0%s; }\nint main(void) {}\n", &declare, &update, &sum)
	}
	flags := []string{"clang-22", "-O2", "-fno-slp-vectorize"}
	wantChanges(t, compare(t, build(t, source(3), flags...), build(t, source(40), flags...)), "regression spill mix:2")
}

func TestHottestChangeComesFirst(t *testing.T) {
	const source = `int data[4096];
__attribute__((noinline)) void cold(int n) { for (int i = 0; i < n; i++) data[i] += 3; }
__attribute__((noinline)) void hot(int n) { for (int i = 0; i < n; i++) data[i] ^= 5; }
int main(int argc, char **argv) {
  cold(argc);
  for (int r = 0; r < 100000; r++) hot(4000 + argc);
}
`
	vector, scalar := build(t, source, "clang-22", "-O2"), build(t, source, "clang-22", "-O2", "-fno-vectorize")
	wantChanges(t, compare(t, vector, scalar), "regression vectorize cold:2", "regression vectorize hot:3")
	profile := filepath.Join(t.TempDir(), "p.pprof")
	testenv.Run(t, "", testenv.Whyopt(t), "profile", "-o", profile, "--", scalar)
	wantChanges(t, compare(t, vector, scalar, "--profile", profile), "regression vectorize hot:3", "regression vectorize cold:2")
	wantChanges(t, compare(t, scalar, vector, "--profile", profile), "improvement vectorize hot:3", "improvement vectorize cold:2")
	if cut := compare(t, vector, scalar, "--top", "1"); len(cut.Changes) != 1 || cut.Regressions != 2 || cut.Omitted == 0 {
		t.Errorf("--top 1: %+v", cut)
	}
}

func TestSideFilesAndFormats(t *testing.T) {
	dir, whyopt := t.TempDir(), testenv.Whyopt(t)
	for folder, name := range map[string]string{"old": "alias.fixed.c", "new": "alias.c"} {
		source := testenv.WriteFile(t, dir, folder+"/a|b.c", slowCase(t, name))
		testenv.Run(t, filepath.Dir(source), testenv.Tool(t, "clang-22"), "-O2", "-g", "-foptimization-record-file=app.opt.yaml", source, "-o", "app")
	}
	at := func(name string) string { return filepath.Join(dir, name) }
	wantChanges(t, compare(t, at("old/app.opt.yaml"), at("new/app.opt.yaml")), "regression vectorize brighten:6")
	wantChanges(t, compare(t, at("old/app"), at("new/app"), "--old-remarks", at("old"), "--new-remarks", at("new")), "regression vectorize brighten:6")
	for flag, want := range map[string]string{
		"--top=5":    "regression  brighten  new/a|b.c:6\n   no longer vectorized\n   old: vectorized",
		"--markdown": "| **regression** |  | `brighten` at `new/a\\|b.c:6` | no longer vectorized | vectorized",
	} {
		if out := testenv.Run(t, dir, whyopt, "diff", "old/app.opt.yaml", "new/app.opt.yaml", flag); !strings.Contains(out, want) {
			t.Errorf("%s: no %q in\n%s", flag, want, out)
		}
	}
	mixed := testenv.Try(t, dir, whyopt, "diff", "old/app", "new/app.opt.yaml", "--old-remarks", "old")
	if mixed.Status != 2 || !strings.Contains(mixed.Stderr, "only one of") {
		t.Errorf("a binary against a remark file: %+v", mixed)
	}
}

func TestAnAllocationMovedIntoALoopIsOneRegression(t *testing.T) {
	const head = "#include <stdlib.h>\nvoid *volatile kept;\nint main(int n, char **v) {\n"
	for _, compiler := range []string{"clang-22", "gcc"} {
		before := build(t, head+"void *p = malloc(n);\nwhile (n--) kept = p;\n}", compiler, "-O2")
		after := build(t, head+"\nwhile (n--) kept = malloc(n);\n}", compiler, "-O2")
		wantChanges(t, compare(t, before, after), "regression allocation main:5")
	}
}

func TestAdviceThatLLVMFilesAsPassedIsNoChange(t *testing.T) {
	const source = "#include <stdlib.h>\nvolatile int v;\nint main(int n, char **_) { while (n--) v = VALUE; }\n"
	result := compare(t, build(t, source, "clang-22", "-O2", "-DVALUE=n"), build(t, source, "clang-22", "-O2", "-DVALUE=rand()"))
	if text, _ := json.Marshal(result); len(result.Changes) == 0 || strings.Contains(string(text), "advising") {
		t.Errorf("got %s", text)
	}
}

// Once escape is inlined, its loop is the only innermost one of scan, but it is not scan's old loop.
func TestAnInlinedLoopIsNotTakenForItsCallersLoop(t *testing.T) {
	const source = `volatile int sink;
#line 1 "/usr/include/scanner.h"
static __attribute__((HOW)) void escape(int n) {
                              while (n-- > 0) sink += n;
}
#line 1 "app.c"
void scan(const char *text) {
  for (; *text; text++)
    if (*text == 9) escape(text[1]); else sink = *text;
}
int main(void) {}
`
	for _, c := range compare(t, build(t, source, "clang-22", "-O1", "-DHOW=noinline"), build(t, source, "clang-22", "-O1", "-DHOW=always_inline")).Changes {
		if c.Old != nil && c.Old.Location.Line == 2 && c.Message == "a loop is gone" && c.Frame == "scan" {
			return
		}
	}
	t.Error("the loop of scan was paired with another")
}
