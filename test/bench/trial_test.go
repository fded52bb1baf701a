package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	comparing "github.com/whyopt/whyopt/internal/fix/compare"
	"github.com/whyopt/whyopt/internal/fix/timing"
	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/testenv"
)

func answerOf[T any](b *testing.B, dir string, args ...string) (answer T) {
	if err := json.Unmarshal([]byte(testenv.Run(b, dir, append([]string{testenv.Whyopt(b)}, args...)...)), &answer); err != nil {
		b.Fatal(err)
	}
	return answer
}

func BenchmarkTrialCost(b *testing.B) {
	dir := b.TempDir()
	writeScaleProject(b, dir, 30, 10)
	testenv.WriteFile(b, dir, "Makefile", "CXX = clang++-22\nCXXFLAGS = -O2\napp: $(patsubst %.cpp,%.o,$(wildcard *.cpp))\n\t$(CXX) $^ -o $@\n")
	source, err := os.ReadFile(filepath.Join(dir, "part1.cpp"))
	if err != nil {
		b.Fatal(err)
	}
	patched := strings.Replace(string(source), "void filter0(Image &m)", "void filter0(Image &__restrict m)", 1)
	testenv.WriteFile(b, dir, "idea.patch", udiff.Unified("a/part1.cpp", "b/part1.cpp", string(source), patched))
	clean := measure(b, dir, "make", "-j2").wall.Seconds()
	t := answerOf[trial.Result](b, dir, "try", "--json", "--deep=false", "--budget", "30m", "--pairs", "5", "--change", "idea.patch", "--build", "make -j2", "--", "./app").Try
	if t.Ideas[0].Trial.Runs == 0 {
		b.Fatalf("the patch was not timed: %+v", t.Ideas[0].Trial)
	}
	figure("30 files: a clean build without whyopt, seconds", clean)
	atMost("30 files: the build of a patch's trial, over that", t.Ideas[0].Trial.BuildSeconds/clean, 0.2)
	figure("30 files: all of try after its first build, with 5 pairs, over that", (t.Elapsed-t.BuildSeconds)/clean)
}

// spinner builds a program whose time is in proportion to its steps, and returns its path.
func spinner(b *testing.B, dir string, steps float64) string {
	name := filepath.Join(dir, fmt.Sprintf("spin%012.0f", steps))
	testenv.WriteFile(b, dir, "spin.c", `#include <stdio.h>
unsigned table[1 << 14];
int main(void) {
  unsigned x = 1;
  for (long i = 0; i < STEPS; i++) x = x * 1664525 + (table[x >> 18] += i);
  puts("done");
}
`)
	testenv.Run(b, dir, testenv.Tool(b, "gcc"), "-O2", fmt.Sprintf("-DSTEPS=%.0f", steps), "spin.c", "-o", name)
	return name
}

// busyNeighbour keeps a processor and its caches busy until the benchmark ends. It returns the steps
// that a spinner then takes in a second.
func busyNeighbour(b *testing.B, dir string) float64 {
	neighbour := exec.Command("sh", "-c", "exec gzip </dev/urandom >/dev/null")
	if err := neighbour.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { neighbour.Process.Kill(); neighbour.Wait() })
	const steps = 5e7
	return steps / compare(b, dir, 3, []string{spinner(b, dir, steps)})[0].cpu.Seconds()
}

// BenchmarkFalseClaims gives compare's rule real timings. The program is short, so that 200 duels
// take two minutes; that makes its noise the larger.
func BenchmarkFalseClaims(b *testing.B) {
	const duels, mostPairs, seconds = 200, 40, 0.005
	dir := b.TempDir()
	program, claims := spinner(b, dir, seconds*busyNeighbour(b, dir)), 0
	for range duels {
		runs := 0
		e, err := timing.Duel{
			Time: func(bool) (float64, error) {
				cmd := exec.Command(program)
				runs++
				if err := cmd.Run(); err != nil {
					return 0, err
				}
				return cpuOf(cmd).Seconds(), nil
			},
			HasRoom: func() bool { return runs < 2*mostPairs },
		}.Run()
		if err != nil {
			b.Fatal(err)
		}
		if outcome := e.Outcome(); outcome == timing.Faster || outcome == timing.Slower {
			claims++
		}
	}
	atMost("200 duels of a program with itself, beside a neighbour: claims", ratio(claims, duels), 0.02)
}

func BenchmarkSmallGain(b *testing.B) {
	const comparisons, seconds = 10, 0.3
	dir := b.TempDir()
	steps := seconds * busyNeighbour(b, dir)
	old, new, found := spinner(b, dir, steps), spinner(b, dir, steps/1.05), 0
	for range comparisons {
		if answerOf[comparing.Result](b, dir, "compare", "--json", "--budget", "60s", old, new).Result == timing.Faster {
			found++
		}
	}
	atLeast("10 comparisons with a gain of 5% on 0.3 s, beside a neighbour: found", ratio(found, comparisons), 0.8)
}
