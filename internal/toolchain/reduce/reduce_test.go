package reduce_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/toolchain/reduce"
)

const (
	sums = `void unknown(void);
float sum(const float *v, int n) {
  float t = 0;
  for (int i = 0; i < n; i++) t += v[i];
  return t;
}
void call(void) { unknown(); }
`
	victim = `int victim(int a, int b) { return a * b; }
void fill(int *v, int n) { for (int i = 0; i < n; i++) v[i] = i; }
`
	driver = "int victim(int, int);\nint main(void) { return victim(6, 7) != 42; }\n"
)

func newFolder(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "it's $here")
	for name, text := range map[string]string{"sums.c": sums, "victim.c": victim, "main.c": driver, "bad.c": "int f(void) { return x; }"} {
		testenv.WriteFile(t, dir, name, text)
	}
	t.Setenv("TMPDIR", dir)
	return dir
}

func runJSON[Result any](t *testing.T, dir string, args ...string) (result Result) {
	t.Helper()
	if err := json.Unmarshal([]byte(testenv.Run(t, dir, append([]string{testenv.Whyopt(t), "reduce", "--json"}, args...)...)), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

// The line at the head of the IR is run as a reader of the bug report would run it.
func TestReducedIRGivesTheRemark(t *testing.T) {
	versions := testenv.LLVMVersions()
	for i, c := range []struct{ kind, function, tool, want string }{
		{"NoDefinition", "call", "opt", "because its definition is unavailable"},
		{"CantReorderFPOps", "sum", "opt", "cannot prove it is safe to reorder floating-point operations"},
		{"StackSize", "call", "llc", "stack bytes in function"},
	} {
		// Each reduction takes seconds, so the versions take turns.
		version, dir := versions[i%len(versions)], newFolder(t)
		r := runJSON[reduce.Reduction](t, dir, "--kind", c.kind, "--function", c.function, "--output", "small case.ll", testenv.Tool(t, "clang-"+version), "-O2", "-g", "sums.c")
		saved, err := os.ReadFile(filepath.Join(dir, "small case.ll"))
		if err != nil || string(saved) != r.IR || r.Lines > 25 || r.Lines >= r.OriginalLines || r.Command[0] != c.tool+"-"+version || len(r.Command[1]) > 30 {
			t.Fatalf("%s: %v, %+v", c.kind, err, r)
		}
		line := strings.TrimPrefix(strings.Split(r.IR, "\n")[1], "; ")
		if got := testenv.Run(t, dir, "sh", "-c", line+" 2>&1"); !strings.Contains(got, c.want) {
			t.Errorf("%s printed %q", line, got)
		}
	}
}

func TestBisectFindsAPlantedPass(t *testing.T) {
	version, dir := slices.Max(testenv.LLVMVersions()), newFolder(t)
	flags := strings.Fields(testenv.Run(t, dir, testenv.Tool(t, "llvm-config-"+version), "--cxxflags"))
	testenv.Run(t, dir, slices.Concat([]string{"clang++-" + version, "-shared", "-fPIC", "-o", "bad.so", testenv.Path(t, "internal/toolchain/reduce/testdata/bad_pass.cpp")}, flags)...)
	build := []string{"clang-" + version, "-O2", "-fpass-plugin=./bad.so", "main.c", "victim.c", "-o", "app"}
	b := runJSON[reduce.Bisection](t, dir, append([]string{"--bisect", "--test", "./app", "--output", "before.ll"}, build...)...)
	if c := b.Culprit; c.Pass != "PlantedPass" || c.On != "victim" || c.Source != "victim.c" || b.Builds > 12 {
		t.Errorf("got %+v", b)
	}
	testenv.Run(t, dir, "grep", "-q", " mul ", "before.ll")
	for status, flags := range [][]string{b.Good, b.Bad} {
		testenv.Run(t, dir, slices.Concat(build, flags)...)
		if got := testenv.Try(t, dir, "./app").Status; got != status {
			t.Errorf("with %q the program exits with %d", flags, got)
		}
	}
}

func TestBisectOneSource(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		b := runJSON[reduce.Bisection](t, newFolder(t), "--bisect", "--test", `! grep -q '<4 x i32>' "$1"`, testenv.Tool(t, "clang-"+version), "-O2", "-S", "-emit-llvm", "victim.c")
		if c := b.Culprit; c.Pass != "loop-vectorize" && c.Pass != "LoopVectorizePass" || c.On != "fill" {
			t.Errorf("got %+v", b)
		}
	})
}

func TestBadUse(t *testing.T) {
	dir, clang := newFolder(t), testenv.Tool(t, "clang-"+slices.Max(testenv.LLVMVersions()))
	for args, want := range map[string]string{
		"CLANG -O2 sums.c": "name the remark",
		"--bisect --test true --output sums.c CLANG -O2 sums.c":    "one of the inputs",
		"--bisect CLANG -O2 sums.c":                                "go together",
		"--kind Inlined --function sum CLANG -O2 sums.c":           "llvm/CantReorderFPOps",
		"--kind Inlined --function sum CLANG sums.c":               "add -O2",
		"--kind Inlined --function other CLANG -O2 sums.c":         `defines no function "other"`,
		"--kind Inlined --function f CLANG -O2 bad.c":              "undeclared identifier",
		"--kind Inlined --function sum gcc -O2 sums.c":             "only clang's",
		"--bisect --test true CLANG -O2 -c sums.c":                 "nothing to bisect",
		"--bisect --test false CLANG -O2 -c sums.c":                "no pass is to blame",
		"--bisect --test true CLANG -O2 -c bad.c":                  "undeclared identifier",
		"--bisect --test true CLANG -O2 sums.c":                    "undefined reference",
		"--bisect --test yes --timeout 50ms CLANG -O2 -c victim.c": "did not end within 50ms",
	} {
		result := testenv.Try(t, dir, append([]string{testenv.Whyopt(t), "reduce"}, strings.Fields(strings.Replace(args, "CLANG", clang, 1))...)...)
		if result.Status != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s gave %+v, want %q", args, result, want)
		}
	}
}
