package trial_test

import (
	"bufio"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/timing"
	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/testenv"
)

// These tests run real compilers, and check all that does not depend on the machine's clock.

// program returns a C program whose hot loop reloads its bound, with more statements in main.
func program(before, after string) string {
	return `#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
typedef struct { unsigned char *at; int size; unsigned char step, spare[2]; } Row;
static unsigned char bytes[4096];
__attribute__((noinline)) void raise_all(Row *row) {
  for (int i = 0; i < row->size; i++)
    row->at[i] += row->step;
}
int main(int argc, char **argv) {
  Row row = {bytes, sizeof bytes, 3};
  int rounds = 12001;
  ` + before + `
  for (int r = 0; r < rounds; r++) raise_all(&row);
  ` + after + `
}
`
}

const printsBytes = `printf("%d %d\n", row.at[1], row.at[row.size - 1]);`

// snapshot returns the content and the time of every file under dir.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		files[path] = info.ModTime().String() + string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// guarded returns the command of a try in dir. When the test ends, dir must be as it was, and the
// scratch files gone.
func guarded(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	before, scratch := snapshot(t, dir), t.TempDir()
	t.Cleanup(func() {
		if diff := cmp.Diff(before, snapshot(t, dir)); diff != "" {
			t.Errorf("the user's files changed:\n%s", diff)
		}
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("scratch files are left: %v", left)
		}
	})
	cmd := exec.Command(testenv.Whyopt(t), append([]string{"try", "--budget", "20m", "--top", "1", "--pairs", "3", "--deep=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "TMPDIR="+scratch)
	return cmd
}

func finish(t *testing.T, cmd *exec.Cmd) (answer trial.Result) {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil || json.Unmarshal(stdout, &answer) != nil {
		t.Fatalf("%q: %v\n%s%s", cmd.Args, err, stdout, &stderr)
	}
	t.Log(&stderr)
	return answer
}

// tried returns the first suggestion that was tried, and whose patch or flags have a text.
func tried(t *testing.T, answer trial.Result, text string) result.Suggestion {
	t.Helper()
	for _, h := range answer.Hotspots {
		for _, f := range h.Findings {
			for _, s := range f.Suggestions {
				if s.Trial != nil && strings.Contains(s.Patch+strings.Join(s.Flags, " "), text) {
					return s
				}
			}
		}
	}
	t.Fatalf("no trial has %q", text)
	return result.Suggestion{}
}

const hoisted = "size = row->size;"

func TestAPatchFlipsTheVerdictAndGitAppliesIt(t *testing.T) {
	compilers := []string{"gcc"}
	for _, version := range testenv.LLVMVersions() {
		compilers = append(compilers, "clang-"+version)
	}
	for _, compiler := range compilers {
		t.Run(compiler, func(t *testing.T) {
			dir, elsewhere, text := t.TempDir(), t.TempDir(), program(`if (scanf("%d", &rounds) != 1) abort();`, printsBytes+`puts(argv[0]); puts(__FILE__);`)
			source := testenv.WriteFile(t, dir, "my src/a$b.c", text)
			cmd := guarded(t, dir, "--json", testenv.Tool(t, compiler), "-O3", source, "-o", "app")
			cmd.Stdin = strings.NewReader("12001")
			answer := finish(t, cmd)
			s := tried(t, answer, hoisted)
			if !s.Trial.OutputSame || s.Trial.Runs == 0 || s.Assumes == "" || !answer.Try.OutputStable || answer.Hotspots[0].Location.File != source {
				t.Errorf("got %+v and %+v, at %v", s, s.Trial, answer.Hotspots[0].Location)
			}
			copied := testenv.WriteFile(t, elsewhere, "my src/a$b.c", text)
			testenv.Run(t, elsewhere, testenv.Tool(t, "git"), "apply", testenv.WriteFile(t, t.TempDir(), "patch", s.Patch))
			if patched, _ := os.ReadFile(copied); !strings.Contains(string(patched), hoisted) {
				t.Errorf("the patch gave\n%s", patched)
			}
		})
	}
}

func TestAChangeThatAltersAnOutputFileIsRefuted(t *testing.T) {
	dir := t.TempDir()
	// The row's own size is among the bytes that it raises, by way of text, which no edit can follow.
	testenv.WriteFile(t, dir, "a.c", program(
		`static Row own = {0, 3, 254}; char text[32]; sprintf(text, "%p", &own.size); sscanf(text, "%p", &own.at); raise_all(&own);`, `fprintf(fopen("result.txt", "w"), "%d\n", own.size);`))
	testenv.WriteFile(t, dir, "result.txt", "the user's own")
	answer := finish(t, guarded(t, dir, "--json", "--output", "result.txt", testenv.Tool(t, "gcc"), "-O2", "a.c"))
	if s := tried(t, answer, hoisted); s.Status != result.Refuted || s.Trial.OutputSame || !strings.Contains(s.Trial.Reason, `line 1 of result.txt is "16711169", not "1"`) {
		t.Errorf("got %+v, %+v", s, s.Trial)
	}
	if best := answer.Try.Best; best != nil && strings.Contains(best.Patch, hoisted) {
		t.Errorf("the winner is wrong: %+v", best)
	}
}

func TestRoundingIsNamedOrTolerated(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "sum.c", `#include <stdio.h>
float v[2000];
__attribute__((noinline)) float total(int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += v[i];
  return sum;
}
int main(void) {
  double all = 0;
  for (int r = 0; r < 30000; r++) v[r % 2000] = 1.f / (r + 1), all += total(1999 + r % 2);
  printf("%.9f\n", all);
}
`)
	clang := testenv.Tool(t, "clang-"+testenv.LLVMVersions()[0])
	strict := tried(t, finish(t, guarded(t, dir, "--json", clang, "-O2", "sum.c")), "fp reassociate(on)")
	if strict.Status != result.Refuted || !strings.Contains(strict.Trial.Reason, "differs only in rounding") {
		t.Errorf("without a tolerance: got %+v, %+v", strict, strict.Trial)
	}
	tolerant := tried(t, finish(t, guarded(t, dir, "--json", "--tolerance", "1e-3", clang, "-O2", "sum.c")), "fp reassociate(on)")
	if !tolerant.Trial.OutputSame {
		t.Errorf("with a tolerance: got %+v, %+v", tolerant, tolerant.Trial)
	}
}

func TestOutputThatVariesIsSaidTo(t *testing.T) {
	dir, gcc := t.TempDir(), testenv.Tool(t, "gcc")
	testenv.WriteFile(t, dir, "a.c", program("", printsBytes+`printf("process %d\n", getpid());`))
	answer := finish(t, guarded(t, dir, "--json", gcc, "-O3", "a.c"))
	s := tried(t, answer, hoisted)
	if answer.Try.OutputStable || answer.Try.Best != nil || s.Status == result.Measured || s.Trial.OutputSame || !strings.Contains(answer.Warnings[0], "differs between two runs") {
		t.Errorf("got %+v, %+v, %q", answer.Try, s.Trial, answer.Warnings)
	}
	if answer := finish(t, guarded(t, dir, "--json", "--ignore", "^process", gcc, "-O3", "a.c")); !tried(t, answer, hoisted).Trial.OutputSame {
		t.Errorf("with the line ignored: got %+v", answer.Try)
	}
}

func TestABuiltProjectIsRebuilt(t *testing.T) {
	isolations := map[string]string{"make": "auto", "cmake": "copy"}
	for name, c := range map[string]struct{ file, rules, build, first, app string }{
		"make":  {"Makefile", "app: a.o\n\tgcc -o $@ a.o\na.o: a.c\n\tgcc -O2 -c a.c\n", "make -j2", "make", "./app"},
		"cmake": {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app a.c)\n", "cmake --build out", "cmake -B out -DCMAKE_C_COMPILER=gcc -DCMAKE_C_FLAGS=-O2 && cmake --build out", "out/app"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Tool(t, name)
			dir := t.TempDir()
			testenv.WriteFile(t, dir, "a.c", program("", printsBytes+`fputs("ran", fopen("log", "w"));`))
			testenv.WriteFile(t, dir, c.file, c.rules)
			testenv.Run(t, dir, "sh", "-c", c.first)
			answer := finish(t, guarded(t, dir, "--json", "--isolation", isolations[name], "--build", c.build, "--", c.app))
			// The patch reveals a second blocker, so both it and a flag must reach the compiler.
			if s := tried(t, answer, "-fvect-cost-model"); !s.Trial.OutputSame || s.Trial.Runs == 0 || !strings.Contains(s.Patch, hoisted) {
				t.Errorf("got %+v, %+v", s, s.Trial)
			}
		})
	}
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	for _, how := range [][]string{{"gcc", "-O2", "a.c"}, {"--build", "gcc -O2 a.c", "--", "./a.out"}} {
		dir := t.TempDir()
		testenv.WriteFile(t, dir, "a.c", program("", printsBytes))
		cmd := guarded(t, dir, how...)
		stderr, err := cmd.StderrPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("cannot start", err)
		}
		for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "trying"); {
		}
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		rest, _ := io.ReadAll(stderr)
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("%q: %v\n%s", how, err, rest)
		}
	}
}

func TestBadUseIsNamed(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.c", "int main(void) { return 0; }")
	testenv.WriteFile(t, dir, "broken.c", "int main(void) { return }")
	testenv.WriteFile(t, dir, "hangs.c", "#include <unistd.h>\nint main(void) { fork(); for (;;) pause(); }")
	testenv.WriteFile(t, dir, "crashes.c", "int main(void) { __builtin_trap(); }")
	for args, want := range map[string]string{
		"":                            "name the sources",
		"--build true":                "name the program to run",
		"--build true ./app":          "put -- before",
		"--build false -- ./app":      "--root",
		"--budget soon gcc a.c":       "use a time above zero",
		"--tolerance -1 gcc a.c":      "relative difference",
		"--patch a.c gcc a.c":         "source file",
		"--output none.txt gcc a.c":   "writes no such file",
		"gcc broken.c":                "mend the errors above",
		"gcc crashes.c":               "crashes as it is",
		"--change none.patch gcc a.c": "no such file",
		"--change a.c gcc a.c":        "no unified diff",
		"--flags O3 gcc a.c":          "give a compiler's flags",
		"--metric took gcc a.c":       "no group",
		"--metric (took) gcc a.c":     "no line that the program prints",
		"--isolation jail gcc a.c":    "unknown isolation",
		"--timeout 0.2 gcc hangs.c":   "raise --timeout",
		"--budget 200ms gcc hangs.c":  "raise --budget",
	} {
		cmd := guarded(t, dir, strings.Fields(args)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("%s: status %d, and no %q in\n%s", args, cmd.ProcessState.ExitCode(), want, out)
		}
	}
}

// trials returns the suggestions that were tried, and have flags.
func trials(answer trial.Result) (all []result.Suggestion) {
	for _, h := range answer.Hotspots {
		for _, f := range h.Findings {
			for _, s := range f.Suggestions {
				if s.Trial != nil && len(s.Flags) > 0 {
					all = append(all, s)
				}
			}
		}
	}
	return all
}

// reachesAll reports whether a suggestion's flags went to every file, or it gained so that others may have.
func reachesAll(s result.Suggestion) bool {
	return len(s.Flags) > 0 && len(s.Scopes) == 0 && s.Trial.Runs > 0 || s.Trial.Speedup >= timing.LeastGain
}

func TestTheProgramsOutputIsShownOnlyIfItFailsOrIsAskedFor(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.c", "#include <stdio.h>\nint main(int argc, char **argv) { puts(\"chat\" \"ter\"); fputs(\"com\" \"plaint\\n\", stderr); return argc - 1; }\n")
	for args, isShown := range map[string]bool{"gcc a.c": false, "gcc a.c -- fail": true, "--show-output gcc a.c": true} {
		out, err := guarded(t, dir, append([]string{"--flags", "-DNOTHING"}, strings.Fields(args)...)...).CombinedOutput()
		if err != nil || strings.Contains(string(out), "chatter") != isShown || strings.Contains(string(out), "complaint") != isShown {
			t.Errorf("%s: %v\n%s", args, err, out)
		}
	}
}
