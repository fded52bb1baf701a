package trial_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/testenv"
)

// countingCompiler puts a gcc on PATH that notes the sources of each compile, and returns a function
// that lists those. The list is in whyopt's cache, the one place where a trial's writes last.
func countingCompiler(t *testing.T) (compiled func() []string) {
	gcc, bin, cache := testenv.Tool(t, "gcc"), t.TempDir(), t.TempDir()
	testenv.Whyopt(t)
	script := "#!/bin/sh\nfor word; do case $word in *.c) echo $word >>" + cache + "/compiled;; esac; done\nexec " + gcc + " \"$@\"\n"
	if err := os.WriteFile(filepath.Join(bin, "gcc"), []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("WHYOPT_CACHE", cache)
	return func() []string {
		text, _ := os.ReadFile(filepath.Join(cache, "compiled"))
		return slices.Sorted(strings.FieldsSeq(string(text)))
	}
}

func TestATrialCompilesOnlyWhatItChanges(t *testing.T) {
	for name, build := range map[string]string{"a Makefile that knows no headers": "make", "one call": "gcc -O2 main.c a.c cold.c -Wl,-O1,--strip-all -o app"} {
		t.Run(name, func(t *testing.T) {
			eachIsolation(t, func(t *testing.T, isolation string) {
				dir, compiled := t.TempDir(), countingCompiler(t)
				testenv.WriteFile(t, dir, "Makefile", "CC = gcc\nCFLAGS = -O2\napp: main.o a.o cold.o\n\tgcc -s $^ -o $@\n")
				testenv.WriteFile(t, dir, "step.h", "#define STEP(x) (x * 3 + 1)\n")
				testenv.WriteFile(t, dir, "a.c", "#include \"step.h\"\nunsigned work(unsigned x) { for (int i = 0; i < 9000000; i++) x = STEP(x) ^ i; return x; }\n")
				testenv.WriteFile(t, dir, "cold.c", "int cold(void) { return 1; }\n")
				testenv.WriteFile(t, dir, "main.c", "unsigned work(unsigned);\nint main(void) { return !work(1); }\n")
				patch := testenv.WriteFile(t, t.TempDir(), "p", "--- step.h\n+++ step.h\n@@ -1 +1 @@\n-#define STEP(x) (x * 3 + 1)\n+#define STEP(x) (x * 5 + 1)\n")
				wantTimed(t, finish(t, guarded(t, dir, "--json", "--isolation", isolation, "--change", patch, "--build", build, "--", "./app")).Try.Ideas[0])
				if got := compiled(); !slices.Equal(got, []string{"a.c", "a.c", "cold.c", "main.c"}) {
					t.Errorf("compiled %q", got)
				}
			})
		})
	}
}

func TestWhatIsSoAlreadyOrLeavesTheHotCodeCostsNoBuild(t *testing.T) {
	const source = "int main(int n, char **v) { unsigned x = n; for (unsigned i = 0; i < 30000000; i++) x = (x * x + i) ^ (x >> 7); return x == 7; }\n"
	for level, wantsO3 := range map[string]bool{"-O2": true, "-O3": false} {
		dir, compiled := t.TempDir(), countingCompiler(t)
		testenv.WriteFile(t, dir, "a.c", source)
		testenv.WriteFile(t, dir, "cold.c", "int cold(int *v, int n) { int sum = 0; while (n--) sum += *v++; return sum; }\n")
		answer := finish(t, guarded(t, dir, "--json", "--build", "gcc "+level+" a.c cold.c", "--", "./a.out"))
		hasO3 := false
		for _, f := range answer.Hotspots[0].Findings {
			for _, s := range f.Suggestions {
				if slices.Equal(s.Flags, []string{"-O3"}) && s.Trial != nil {
					if hasO3 = true; s.Status != result.Refuted || s.Trial.Runs > 0 || !strings.Contains(s.Trial.Reason, "the code is the same") {
						t.Errorf("%s: got %+v, %+v", level, s, s.Trial)
					}
				}
			}
		}
		if cold := strings.Count(strings.Join(compiled(), " "), "cold.c"); hasO3 != wantsO3 || cold > 1 && !slices.ContainsFunc(trials(answer), reachesAll) {
			t.Errorf("%s: -O3 is tried: %t; cold.c is compiled %d times", level, hasO3, cold)
		}
	}
}

const (
	// These make a hot loop in one file that calls and branches in another, and allocates. Levers go by
	// samples, so it runs long enough for each of the three to get some.
	branchingMain = `#include <stdio.h>
#include <stdlib.h>
int step(int);
void *volatile kept;
int main(int argc, char **argv) {
  int x = 27, rounds = argc > 1 ? atoi(argv[1]) : 10000000;
  for (int i = 0; i < rounds; i++) { x = step(step(step(x))) + (i & 7); kept = malloc(16 + i % 64); free(kept); }
  printf("%d\n", x);
  return rounds < 0;
}
`
	branchingStep = "int step(int x) { if (x % 5 == 0) return x / 5 + 3; if (x > 9999) return x % 97; return x & 1 ? 3 * x + 1 : x / 2; }\n"
)

func TestWholeProgramLevers(t *testing.T) {
	for compiler, want := range map[string][]string{"gcc": {"-fprofile-use", "-flto", "libjemalloc"}, "clang-22": {"-fprofile-use", "-flto=thin"}} {
		t.Run(compiler, func(t *testing.T) {
			dir := t.TempDir()
			testenv.WriteFile(t, dir, "main.c", branchingMain)
			testenv.WriteFile(t, dir, "step.c", branchingStep)
			testenv.WriteFile(t, dir, "Makefile", "CFLAGS = -O2 -Werror\napp: main.o step.o\n\t$(CC) $^ -o $@\n")
			answer := finish(t, guarded(t, dir, "--json", "--train", "1000", "--build", "make CC="+testenv.Tool(t, compiler), "--", "./app"))
			for _, flag := range want {
				at := slices.IndexFunc(trials(answer), func(s result.Suggestion) bool { return s.Trial.Runs > 0 && strings.Contains(s.Flags[0], flag) })
				if at < 0 {
					t.Errorf("%s is not timed", flag)
					continue
				}
				s := trials(answer)[at]
				if place := "in the Makefile"; s.Because == "" || !s.Trial.OutputSame || !strings.Contains(s.Keep[0], place) && !strings.Contains(s.Message, "input of --train") {
					t.Errorf("%s: got %+v, %+v", flag, s, s.Trial)
				}
			}
		})
	}
}

func TestUnderCargoLTOIsASettingOfTheProfile(t *testing.T) {
	testenv.Tool(t, "cargo")
	dir := t.TempDir()
	manifest := func(name, more string) string {
		return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n" + more
	}
	testenv.WriteFile(t, dir, "Cargo.toml", "[workspace]\nmembers = [\"app\", \"mixer\"]\nresolver = \"2\"\n")
	testenv.WriteFile(t, dir, "mixer/Cargo.toml", manifest("mixer", ""))
	testenv.WriteFile(t, dir, "mixer/src/lib.rs", "pub fn mix(v: &[u32], i: usize) -> u32 { v[i % 3] ^ 5 }\n")
	testenv.WriteFile(t, dir, "app/Cargo.toml", manifest("app", "[dependencies]\nmixer = { path = \"../mixer\" }\n"))
	testenv.WriteFile(t, dir, "app/src/main.rs", "fn main() {\n    let n: usize = std::env::args().nth(1).unwrap().parse().unwrap();\n"+
		"    println!(\"{}\", (0..n).fold(0u32, |sum, i| sum.wrapping_add(mixer::mix(&[1, 2, 3], i))));\n}\n")
	s := finish(t, guarded(t, dir, "--json", "--flags", "-C lto=thin", "cargo", "run", "--release", "-p", "app", "--bin", "app", "--", "9000000")).Try.Ideas[0]
	if wantTimed(t, s); !slices.Equal(s.Keep, []string{`in Cargo.toml, under [profile.release]: lto = "thin"`}) {
		t.Errorf("to keep it: %q", s.Keep)
	}
}

func TestAGoBenchmarkIsTimedByItsOwnFigures(t *testing.T) {
	eachIsolation(t, func(t *testing.T, isolation string) {
		dir := t.TempDir()
		testenv.WriteFile(t, dir, "go.mod", "module example.com/m\n\ngo 1.24\n")
		testenv.WriteFile(t, dir, "sum/size.txt", "")
		testenv.WriteFile(t, dir, "sum/sum.go", "package sum\n\nconst rounds = 100000\n\nfunc Sum(x int) int {\n\tfor range rounds {\n\t\tx = x*x + 1\n\t}\n\treturn x\n}\n")
		// It prints figures that no clock disturbs, and needs its own folder.
		testenv.WriteFile(t, dir, "sum/sum_test.go", `package sum

import ("os"; "testing")

func BenchmarkSum(b *testing.B) {
	if _, err := os.Stat("size.txt"); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		Sum(3)
	}
	b.ReportMetric(rounds, "ns/op")
}
`)
		patch := testenv.WriteFile(t, t.TempDir(), "p", "--- a/sum/sum.go\n+++ b/sum/sum.go\n@@ -3 +3 @@\n-const rounds = 100000\n+const rounds = 25000\n")
		answer := finish(t, guarded(t, dir, "--json", "--isolation", isolation, "--change", patch, testenv.Tool(t, "go"), "test", "-run", "^$", "-bench", "Sum", "-benchtime", "30ms", "./sum"))
		if best := answer.Try.Best; answer.Try.Clock != runner.Own || best == nil || best.Trial.Speedup < 3.99 || best.Trial.Speedup > 4.01 {
			t.Errorf("got %+v, %+v", answer.Try, answer.Try.Ideas[0].Trial)
		}
	})
}
