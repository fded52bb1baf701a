package compare_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/fix/compare"
	"github.com/whyopt/whyopt/internal/fix/timing"
	"github.com/whyopt/whyopt/internal/testenv"
)

// The program prints a figure that is given when it is built, so that no result depends on a clock.
const source = `#include <stdio.h>
#include <stdlib.h>
unsigned char bytes[8192];
__attribute__((noinline)) void raise_all(int step) {
  for (int i = 0; i < 8192; i++) bytes[i] += step;
}
__attribute__((noinline)) void never_run(int step) {
  for (int i = 0; i < 8192; i++) bytes[i] ^= step;
}
int main(int argc, char **argv) {
  if (argc > 2) never_run(argc);
  for (int r = atoi(argv[1]); r > 0; r--) raise_all(r);
  printf("%s %d\ntook %d ms\n", argv[0], bytes[9] + OFFSET, FIGURE);
  fputs("new", fopen("log", "w"));
  return STATUS;
}
`

func TestCompare(t *testing.T) {
	dir, whyopt, clang := t.TempDir(), testenv.Whyopt(t), testenv.Tool(t, "clang-22")
	testenv.WriteFile(t, dir, "a.c", source)
	log := testenv.WriteFile(t, dir, "log", "the user's own")
	build := func(line string) {
		words := strings.Fields(line)
		testenv.Run(t, dir, append([]string{whyopt, "build", clang, "-w", "-O2", "-DOFFSET=0", "-DSTATUS=0", "a.c", "-o"}, words...)...)
	}
	build("scalar -DFIGURE=100 -fno-vectorize -fno-slp-vectorize")
	build("vector -DFIGURE=10")
	build("wrong -DFIGURE=10 -DOFFSET=1")
	build("failing -DFIGURE=1 -DSTATUS=3")
	testenv.Run(t, dir, "strip", "scalar", "-o", "stripped")
	run := func(line string, status int) (r compare.Result) {
		t.Helper()
		got := testenv.Try(t, dir, append([]string{whyopt, "compare", "--json", "--budget", "20m", "--pairs", "9", "--metric", `took (\d+) ms`}, strings.Fields(line)...)...)
		if err := json.Unmarshal([]byte(got.Stdout), &r); err != nil || got.Status != status {
			t.Fatalf("%s: %+v", line, got)
		}
		return r
	}

	r := run("--fail-on-slowdown=50 vector ./scalar -- 20000", 1)
	if f := r.Functions[0]; r.Result != timing.Slower || !r.OutputSame || f.Function != "raise_all" || !f.Moved || f.NewSeconds < 5*f.OldSeconds ||
		len(f.Decisions) == 0 || f.Decisions[0].Decision != "vectorize" || r.OmittedDecisions == 0 {
		t.Errorf("a lost vector loop gives %+v", r)
	}
	if r := run("--fail-on-slowdown=5000 --pairs 3 vector stripped -- 100", 0); r.Result != timing.Slower || !r.OutputSame {
		t.Errorf("a stripped binary gives %+v", r)
	}
	if r := run("--fail-on-slowdown --fail-on-output-change vector wrong -- 100", 1); r.Result != timing.Same || r.OutputSame || !strings.Contains(r.Difference, "line 1") {
		t.Errorf("other output gives %+v", r)
	}
	if r := run("--fail-on-slowdown vector failing -- 100", 1); r.Result != timing.Inconclusive || r.Speedup != 0 || !strings.Contains(r.Difference, "exit status is 3") {
		t.Errorf("a failure gives %+v", r)
	}
	if text, _ := os.ReadFile(log); string(text) != "the user's own" {
		t.Errorf("the user's file holds %q", text)
	}
	for line, want := range map[string]string{"vector": "two programs", "vector scalar 100": "-- before", "vector gone": "no such file", "vector a.c": "no program that can be run"} {
		if got := testenv.Try(t, dir, append([]string{whyopt, "compare"}, strings.Fields(line)...)...); got.Status != 2 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: %+v", line, got)
		}
	}
}
