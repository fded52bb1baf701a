package history_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/toolchain/history"
)

const source = `void unknown(const char * = "\nremark: not one");
namespace n {
static int first(const int *v) { int t = 0; for (int i = 0; i < 4; i++) t += v[i]; return t; }
int work(int *v, int n) {
  unknown();
  for (int i = 0; i < n; i++) v[i] *= 3;
  for (int i = 0; i < n; i++) v[v[i]] = i;
  return first(v);
}
void twin(int) {}
void twin(char) {}
}
`

func follow(t *testing.T, dir string, args ...string) (h history.History) {
	t.Helper()
	if err := json.Unmarshal([]byte(testenv.Run(t, dir, append([]string{testenv.Whyopt(t), "history", "--json"}, args...)...)), &h); err != nil {
		t.Fatal(err)
	}
	return h
}

func stepWith(t *testing.T, h history.History, kind string) *history.Step {
	t.Helper()
	for _, step := range h.Steps {
		for _, line := range step.Remarks {
			if line.Kind == kind {
				return step
			}
		}
	}
	t.Fatalf("no step of %s has %s", h.Display, kind)
	return nil
}

func TestHistory(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		dir, clang := t.TempDir(), testenv.Tool(t, "clang++-"+version)
		testenv.WriteFile(t, dir, "a b.cpp", source)
		testenv.WriteFile(t, dir, "other.cpp", "int main() {}")
		h := follow(t, dir, "work", "--diff-of", "loop-vectorize", clang, "-O2", "-g", "-Werror", "other.cpp", "a b.cpp", "-lm", "-o", "app")
		for kind, pass := range map[string]string{
			"llvm/NoDefinition": "InlinerPass", "llvm/Inlined": "InlinerPass", "llvm/Vectorized": "LoopVectorizePass",
			"llvm/MissedDetails": "LoopVectorizePass", "llvm/StackSize": "Prologue",
		} {
			if step := stepWith(t, h, kind); !strings.HasPrefix(step.Pass, pass) || step.Seconds == nil {
				t.Errorf("%s is at %+v", kind, step)
			}
		}
		for _, step := range h.Steps {
			if wanted := step.Pass == "LoopVectorizePass"; wanted != (step.Diff != "") || wanted != strings.Contains(step.Diff, "\n+vector.body:") || strings.Contains(step.Diff, "dbg") {
				t.Errorf("%s has the diff\n%s", step.Pass, step.Diff)
			}
		}
		if last := h.Steps[len(h.Steps)-1]; !h.Emitted || last.Scope != history.Machine || h.Source != "a b.cpp" || h.Seconds <= 0 {
			t.Errorf("got %+v, ending in %+v", h, last)
		}

		// Clang's own record file says which remarks there are, and in what order.
		testenv.Run(t, dir, clang, "-O2", "-c", "a b.cpp", "-fno-discard-value-names", "-foptimization-record-file="+dir+"/all.yaml")
		records, err := input.ReadAll([]string{dir + "/all.yaml"}, input.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var want, got []string
		for _, r := range records {
			if r.Function == h.Function && !slices.Contains([]string{"size-info", "asm-printer", "stack-frame-layout"}, r.Pass) {
				want = append(want, r.Name+" "+r.Location.String())
			}
		}
		for _, step := range h.Steps {
			for _, line := range step.Remarks {
				got = append(got, line.Name+" "+line.Location.String())
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("remarks (-clang +history):\n%s", diff)
		}

		h = follow(t, dir, "--diff", "n::first", clang, "-O2", "a b.cpp")
		if step := stepWith(t, h, "llvm/FullyUnrolled"); step.Pass != "LoopFullUnrollPass" || !step.Changed || step.Added == 0 || step.Seconds == nil {
			t.Errorf("the loop was unrolled by %+v", step)
		}
		if h.Emitted || len(h.Calls) != 1 || h.Calls[0].Kind != "llvm/Inlined" {
			t.Errorf("an inlined function ends as %+v", h)
		}
	})
}

func TestTextAndBadUse(t *testing.T) {
	dir, clang := t.TempDir(), testenv.Tool(t, "clang++-"+slices.Max(testenv.LLVMVersions()))
	testenv.WriteFile(t, dir, "x.cpp", source)
	for args, want := range map[string]testenv.Result{
		"work CLANG -O2 x.cpp":          {Stdout: "passed   x.cpp:6 vectorized loop"},
		"n::twin(char) CLANG -O0 x.cpp": {Stdout: "n::twin in x.cpp"},
		"twin CLANG -O2 x.cpp":          {Stderr: "n::twin(char)", Status: 2},
		"work -O2 x.cpp":                {Stderr: "name the compiler", Status: 2},
		"work CLANG -O2 gone.cpp":       {Stderr: "no such file", Status: 2},
		"work CLANG -O2":                {Stderr: "name a source", Status: 2},
		"work":                          {Stderr: "name a function", Status: 2},
	} {
		got := testenv.Try(t, dir, append([]string{testenv.Whyopt(t), "history"}, strings.Fields(strings.Replace(args, "CLANG", clang, 1))...)...)
		if got.Status != want.Status || !strings.Contains(got.Stdout, want.Stdout) || !strings.Contains(got.Stderr, want.Stderr) {
			t.Errorf("%s gave %+v, want %+v", args, got, want)
		}
	}
}
