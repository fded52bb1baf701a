package argpromotion_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

var update = flag.Bool("update", false, "rewrite testdata/*.out.ll")

func pluginPath(t *testing.T, version string) string {
	return strings.TrimSpace(testenv.Run(t, ".", testenv.Whyopt(t), "plugin-path", "clang-"+version))
}

// opt returns the start of a command that runs opt with the plugin.
func opt(t *testing.T, version string) []string {
	return []string{testenv.Tool(t, "opt-"+version), "-load-pass-plugin=" + pluginPath(t, version)}
}

// with returns a command with further arguments.
func with(command []string, arguments ...string) []string { return slices.Concat(command, arguments) }

func recordsOf(t *testing.T, file string) []*remark.Record {
	records, err := input.ReadAll([]string{file}, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return records
}

var moduleHeading = regexp.MustCompile(`(?m)^(; ModuleID|source_filename).*\n+`)

// TestGolden holds each x.ll to x.out.ll, and each function's remarks to the comments above it:
// "; want KIND TEXT", where the message must contain the text. opt verifies its output.
func TestGolden(t *testing.T) {
	files, err := filepath.Glob("testdata/*.out.ll")
	if err != nil || len(files) == 0 {
		t.Fatalf("no test data: %v", err)
	}
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		command := opt(t, version)
		print := func(t *testing.T, passes, file string) string {
			return moduleHeading.ReplaceAllString(testenv.Run(t, ".", with([]string{"env", "WHYOPT_ATTACH=off"}, with(command, "-S", passes, file)...)...), "")
		}
		for _, golden := range files {
			file := strings.Replace(golden, ".out.ll", ".ll", 1)
			t.Run(filepath.Base(file), func(t *testing.T) {
				got := print(t, "-passes=go-argpromotion", file)
				if *update {
					testenv.WriteFile(t, ".", golden, got)
				}
				if diff := cmp.Diff(print(t, "-passes=verify", golden), got); diff != "" {
					t.Errorf("IR (-want +got):\n%s", diff)
				}
				output := filepath.Join(t.TempDir(), "out.ll")
				testenv.Run(t, ".", with(command, "-S", "-passes=go-argpromotion,verify-remarks", file, "-o", output)...)
				checkRemarks(t, file, recordsOf(t, output))
			})
		}
	})
}

var wantsAndFunction = regexp.MustCompile(`(?m)((?:^; want .*\n)+)define [^@]*@(\w+)`)

func checkRemarks(t *testing.T, file string, records []*remark.Record) {
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range wantsAndFunction.FindAllStringSubmatch(string(source), -1) {
		for line := range strings.Lines(match[1]) {
			kind, text, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "; want ")), " ")
			at := slices.IndexFunc(records, func(r *remark.Record) bool {
				function, _ := r.Arg("Function")
				return function.Value == match[2] && r.Kind() == "whyopt/"+kind && strings.Contains(r.Message(), text) && catalog.Builtin().KindOf(r) != nil
			})
			if at < 0 {
				t.Errorf("%s: missing %s %s", match[2], kind, text)
			} else {
				records = slices.Delete(records, at, at+1)
			}
		}
	}
	for _, r := range records {
		t.Errorf("surplus %s: %s", r.Kind(), r.Message())
	}
}

const program = `static int twice(int x) { return 2 * x; }
static __attribute__((noinline)) int deep(int ***p) { return twice(***p); }
static __attribute__((noinline)) int late(int *p, int *out) {
  *out = 0;
  return *p;
}
int main(void) {
  int x = 20, *px = &x, **ppx = &px;
  int sum = deep(&ppx);
  return sum + late(&x, px) + 2;
}
`

// TestFromSource follows a C program, with debug info and another pass's remarks, to its binary.
func TestFromSource(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		dir, clang, command := t.TempDir(), testenv.Tool(t, "clang-"+version), opt(t, version)
		testenv.WriteFile(t, dir, "p.c", program)
		testenv.Run(t, dir, clang, "-O1", "-g", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "p.c")
		result := testenv.Try(t, dir, with(command, "-S", "-passes=function(sroa),cgscc(inline),go-argpromotion", "-time-passes", "p.ll", "-o", "out.ll")...)
		if result.Status != 0 || !regexp.MustCompile(`(?m)\) +go-argpromotion$`).MatchString(result.Stderr) {
			t.Fatalf("status %d, and -time-passes should list the pass:\n%s", result.Status, result.Stderr)
		}
		if output, _ := os.ReadFile(filepath.Join(dir, "out.ll")); !regexp.MustCompile(`define internal i32 @deep\(i32 %\w+\)`).Match(output) {
			t.Errorf("deep does not take an int:\n%s", output)
		}
		if status := testenv.Try(t, dir, testenv.Tool(t, "lli-"+version), "out.ll").Status; status != 42 {
			t.Errorf("the program returns %d, want 42", status)
		}
		records := recordsOf(t, filepath.Join(dir, "out.ll"))
		for _, want := range []struct {
			name, function string
			line           uint32
		}{{"Inlined", "deep", 2}, {"NeverInline", "main", 9}, {"whyopt/ArgumentPromoted", "deep", 2}, {"whyopt/PromotionOfChangedValue", "late", 4}} {
			if !slices.ContainsFunc(records, func(r *remark.Record) bool {
				return r.Name == want.name && r.Function == want.function && r.Location.Line == want.line
			}) {
				t.Errorf("no record %+v", want)
			}
		}

		testenv.Run(t, dir, with(command, "-S", "-O2", "p.ll", "-o", "unasked.ll")...)
		for _, r := range recordsOf(t, filepath.Join(dir, "unasked.ll")) {
			if r.Pass == "go-argpromotion" {
				t.Errorf("the pass ran unasked: %s", r.Message())
			}
		}
	})
}
