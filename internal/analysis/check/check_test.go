package check_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/analysis/check"
	"github.com/whyopt/whyopt/internal/testenv"
)

// build compiles the source as app.c, and returns its folder.
func build(t *testing.T, source string, compiler ...string) string {
	t.Helper()
	dir := t.TempDir()
	testenv.Tool(t, compiler[0])
	testenv.WriteFile(t, dir, "app.c", source)
	testenv.Run(t, dir, slices.Concat([]string{testenv.Whyopt(t), "build"}, compiler, []string{"app.c", "-o", "app"})...)
	return dir
}

func wantRun(t *testing.T, dir string, args []string, status int, texts ...string) {
	t.Helper()
	out := testenv.Try(t, dir, append([]string{testenv.Whyopt(t), "check"}, args...)...)
	if out.Status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(out.Stdout+out.Stderr, text) }) {
		t.Errorf("want status %d and %q, got status %d:\n%s%s", status, texts, out.Status, out.Stdout, out.Stderr)
	}
}

func TestEachAssertionGetsItsStatus(t *testing.T) {
	source, err := os.ReadFile("testdata/asserted.c")
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, match := range regexp.MustCompile(`whyopt: (\w+) (.*) -- \[(\w+)\]`).FindAllStringSubmatch(string(source), -1) {
		for name := range strings.FieldsSeq(strings.ReplaceAll(match[2], ",", "")) {
			want = append(want, match[1]+" "+name+" "+match[3])
		}
	}
	compilers := [][]string{{"gcc", "-O3"}}
	for _, version := range testenv.LLVMVersions() {
		compilers = append(compilers, []string{"clang-" + version, "-O2"})
	}
	for _, compiler := range compilers {
		t.Run(compiler[0], func(t *testing.T) {
			dir := build(t, string(source), compiler...)
			var result check.Result
			if err := json.Unmarshal([]byte(testenv.Try(t, dir, testenv.Whyopt(t), "check", "app", "--json").Stdout), &result); err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, a := range result.Assertions {
				got = append(got, fmt.Sprint(a.Verb, " ", a.Name, " ", a.Status))
			}
			if d := cmp.Diff(want, got); d != "" {
				t.Errorf("(-want +got):\n%s\n%s", d, testenv.Try(t, dir, testenv.Whyopt(t), "check", "app", "--all").Stdout)
			}
			wantRun(t, dir, []string{"app"}, 1,
				"app.c:8: failed: expect vectorize: not vectorized in 1 of 2 copies", "\n   not vectorized", "copy: inlined at app.c:21 in body", "matches no code")
		})
	}
}

const holds = "void add(int *a, int n) {\r\n  // whyopt: expect vectorize\r\n#pragma clang loop interleave_count(1)\r\n" +
	"  for (int i = 0; i < n; i++) a[i] += 3;\r\n}\r\nint main(void) {}\r\n"

func TestStatuses(t *testing.T) {
	wantRun(t, build(t, holds, "clang-22", "-O2"), []string{"app"}, 0, "1 passed, 0 failed")
	wantRun(t, build(t, holds, "clang-22", "-O0"), []string{"app"}, 1, "0 passed, 1 failed")
	wantRun(t, build(t, "int main(void) {}\n", "clang-22", "-O2"), []string{"app"}, 0, "no assertion in 1 source file")
	misspelt := "int main(void) {} // whyopt: expect vectorise\n// whyopt: expects inline\n// whyopt: forbid\n"
	wantRun(t, build(t, misspelt, "clang-22", "-O2"), []string{"app"}, 2, `"vectorise" is no optimization`, "3 invalid")
}

func TestSourcesThatCannotBeTrustedDoNotPass(t *testing.T) {
	dir := build(t, holds, "clang-22", "-O2")
	testenv.WriteFile(t, dir, "app.c", "\n"+holds)
	wantRun(t, dir, []string{"app"}, 2, "has changed since the build")

	elsewhere := filepath.Dir(testenv.WriteFile(t, t.TempDir(), "app.c", holds))
	if err := os.Remove(filepath.Join(dir, "app.c")); err != nil {
		t.Fatal(err)
	}
	wantRun(t, dir, []string{"app"}, 2, "cannot find", "--source-map")
	wantRun(t, dir, []string{"app", "--source-map", dir + "=" + elsewhere}, 0, "1 passed")
}

func TestStraightLineCodeIsVectorizedForBothVerbs(t *testing.T) {
	const source = "void add(int *a) {\n// whyopt: expect vectorize\n// whyopt: forbid vectorize\na[0] += 2, a[1] += 2, a[2] += 2, a[3] += 2;\n}\nint main(void) {}\n"
	wantRun(t, build(t, source, "clang-22", "-O2"), []string{"app"}, 1, "failed: forbid vectorize", "1 passed, 1 failed")
}

func TestAnAssertionInADiscardedFunctionFails(t *testing.T) {
	const source = "static int twice(int x) { return x + x; }\nint dead(int *a, int n) {\n  int s = twice(n); // whyopt: expect inline\n" +
		"  for (int i = 0; i < n; i++) s += a[i]; // whyopt: expect vectorize\n  return s;\n}\nint main(void) {}\n"
	flags := []string{"clang-22", "-O2", "-ffunction-sections", "-fuse-ld=lld"}
	wantRun(t, build(t, source, flags...), []string{"app"}, 0, "2 passed, 0 failed")
	wantRun(t, build(t, source, append(flags, "-Wl,--gc-sections")...), []string{"app"}, 1, "0 passed, 2 failed", "not linked")
}
