// Package inspect tests the commands that look closely at one function: annotate and graph.
package inspect

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A program is app, with its remark files and profile, in a folder of its own.
type program struct {
	*testing.T
	dir string
}

// build runs a compiler, to which whyopt is a stranger, and samples the result.
func build(t *testing.T, compiler string, args ...string) program {
	p := program{t, t.TempDir()}
	testenv.Run(t, p.dir, slices.Concat([]string{testenv.Tool(t, compiler), "-O2", "-g", "-fsave-optimization-record", "-o", "app"}, args)...)
	p.whyopt("profile", "--", "./app")
	return p
}

func clang() string { return "clang-" + slices.Max(testenv.LLVMVersions()) }

func (p program) whyopt(args ...string) string {
	p.Helper()
	return testenv.Run(p, p.dir, append([]string{testenv.Whyopt(p)}, args...)...)
}

// ask runs annotate or graph on a function, with the remark files.
func (p program) ask(command, function string, flags ...string) string {
	p.Helper()
	return p.whyopt(append([]string{command, "app", function, "."}, flags...)...)
}

func decode[T any](t testing.TB, text string) *T {
	t.Helper()
	result := new(T)
	if err := json.Unmarshal([]byte(text), result); err != nil {
		t.Fatal(err)
	}
	return result
}

func expectInOrder(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestEachCopyOfALoopHasItsRoleHeatAndRemarks(t *testing.T) {
	p := build(t, clang(), testenv.Path(t, "testdata", "slow", "two_sites.c"))
	expectInOrder(t, p.ask("annotate", "encode", "--profile", "whyopt.pprof"),
		"encode", "vector loop", "two_sites.c:13", "passed: vectorized", "s->data[i] = (s->data[i] ^ key) + 1;", "pxor",
		"remainder loop", "scalar loop", "two_sites.c:15", "not vectorized", "% │ │", "--full")

	a := decode[result.Annotation](t, p.ask("annotate", "encode", "--profile", "whyopt.pprof", "--json"))
	listing := testenv.Run(t, p.dir, testenv.Tool(t, "objdump"), "--disassemble=encode", "--no-show-raw-insn", "app")
	var byInstruction, byBlock int64
	for _, in := range a.Instructions {
		if byInstruction += in.Samples; !strings.Contains(listing, " "+strings.TrimPrefix(in.Address.String(), "0x")+":\t") {
			t.Errorf("objdump has no instruction at %v", in.Address)
		}
	}
	for _, block := range a.Blocks {
		byBlock += block.Samples
	}
	if a.Schema != result.AnnotationSchema || a.Share < 0.5 || byInstruction != a.Samples || byBlock != a.Samples || len(a.Instructions) != strings.Count(listing, ":\t") {
		t.Errorf("%s: share %.2f; %d samples, %d by instruction, %d by block; %d instructions", a.Schema, a.Share, a.Samples, byInstruction, byBlock, len(a.Instructions))
	}
	for _, loop := range a.Loops {
		if loop.Role == "" {
			continue
		}
		hot := a.InlinedAt(loop.Frame)[0].Line == 15
		vectorized := slices.ContainsFunc(loop.Remarks, func(id int) bool { return a.Remarks[id-1].Kind == "llvm/Vectorized" })
		if vectorized == hot || (loop.Role == remark.RoleScalar) != hot || (2*loop.Samples > a.Samples) != hot {
			t.Errorf("the loop %+v is vectorized: %t", loop, vectorized)
		}
	}

	inlined := decode[result.Annotation](t, p.ask("annotate", "mask", "--json"))
	if inlined.Inlined != "mask" || inlined.Function != "encode" || inlined.Profiled || len(inlined.Loops) != len(a.Loops)-1 {
		t.Errorf("mask gives %+v, with the loops %+v", inlined.Target, inlined.Loops)
	}
	if at := decode[result.Annotation](t, p.ask("annotate", a.Loops[0].Header.String(), "--json")); at.Function != "encode" {
		t.Errorf("an address in encode gives %s", at.Function)
	}
}

func TestACarriedBuildNeedsNoRemarkFilesAndShowsItsChecks(t *testing.T) {
	p := program{t, t.TempDir()}
	testenv.WriteFile(t, p.dir, "add.c", "void add(int *a, int *b, int n) {\n for (int i = 0; i < n; i++)\n  a[i] += b[i];\n}\nint main(void) {}\n")
	p.whyopt("build", testenv.Tool(t, clang()), "-O2", "add.c", "-o", "app")
	text := p.whyopt("annotate", "app", "add")
	expectInOrder(t, text, "run-time checks", "vector loop", "vectorized x4, interleaved x2  [llvm/Vectorized]", "a[i] += b[i];", "paddd")
	expectInOrder(t, text, "fallback loop")
	expectInOrder(t, p.whyopt("graph", "app", "add"), "digraph", " checks", "vector loop add.c:2")
}

func TestNamesThatFitSeveralFunctionsOrNone(t *testing.T) {
	source := testenv.WriteFile(t, t.TempDir(), "work.cpp", `
volatile long sink;
namespace app {
template <class T> __attribute__((noinline)) void spin(T n) { while (n--) sink = n; }
}
int main() { app::spin<int>(10); app::spin<long>(400000000); }
`)
	p := build(t, "g++", source)
	ran := testenv.Try(t, p.dir, testenv.Whyopt(t), "annotate", "app", "spin", ".", "--profile", "whyopt.pprof", "--json")
	if a := decode[result.Annotation](t, ran.Stdout); !strings.Contains(a.Function, "spinIl") || len(a.Others) != 1 || !strings.Contains(ran.Stderr, a.Others[0].Ranges[0].Start().String()) {
		t.Errorf("spin gives %+v, then %+v, and says %q", a.Target, a.Others, ran.Stderr)
	}
	for want, args := range map[string][]string{
		"did you mean app::spin?":  {"annotate", "app", "SPI", "."},
		`no function "0x1"`:        {"annotate", "app", "0x1", "."},
		`no function ""`:           {"annotate", "app", "", "."},
		"a binary and a function":  {"annotate", "app"},
		"carries no remarks":       {"annotate", "app", "main"},
		"hold no instructions":     {"annotate", "app-work.cpp.opt-record.json.gz", "main"},
		"a function or --calls":    {"graph", "app"},
		"--to png: use dot or svg": {"graph", "app", "main", "--to", "png"},
	} {
		if result := testenv.Try(t, p.dir, append([]string{testenv.Whyopt(t)}, args...)...); result.Status != 2 || result.Stdout != "" || !strings.Contains(result.Stderr, want) {
			t.Errorf("%q: %+v, want %q", args, result, want)
		}
	}
}

func TestColdCodeOfALongFunctionIsFoldedAndCounted(t *testing.T) {
	source := testenv.WriteFile(t, t.TempDir(), "long.c", "volatile int sink;\nint main(int n, char **v) {\n"+
		strings.Repeat("if (sink == 77) for (int i = 0; i < sink; i++) sink = 4242;\n", 60)+
		"for (int i = 0; i < 400000000; i++) sink = i;\n}\n")
	p := build(t, clang(), source)
	short, full := p.ask("annotate", "main", "--profile", "whyopt.pprof"), p.ask("annotate", "main", "--profile", "whyopt.pprof", "--full")
	expectInOrder(t, short, "cold instructions", "400000000", "remarks on cold code")
	if strings.Count(full, "$0x1092") < 60 || strings.Contains(short, "$0x1092") || strings.Contains(full, "not shown") {
		t.Errorf("short:\n%s\nfull:\n%s", short, full)
	}
	short, full = p.ask("graph", "main", "--profile", "whyopt.pprof"), p.ask("graph", "main", "--profile", "whyopt.pprof", "--full")
	if !strings.Contains(short, " cold") || strings.Count(short, "->") > 30 || strings.Count(full, "->") < 120 {
		t.Errorf("short:\n%s\nfull:\n%s", short, full)
	}
}
