package bench

import (
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// BenchmarkSampling compares whole runs, so whyopt's start and its writing of the profile count too.
func BenchmarkSampling(b *testing.B) {
	dir, whyopt := b.TempDir(), testenv.Whyopt(b)
	testenv.Run(b, dir, testenv.Tool(b, "clang-22"), "-O2", "-o", "app", testenv.Path(b, "testdata", "workloads", "image.c"), "-lm")
	commands := [][]string{{"./app"}, {whyopt, "profile", "--method", "ptrace", "./app"}}
	perf := []string{whyopt, "profile", "--method", "perf", "./app"}
	if testenv.Try(b, dir, perf...).Status == 0 {
		commands = append(commands, perf)
	}
	costs := compare(b, dir, 9, commands...)
	atMost("profile image.c with ptrace / plain run, wall time", ratio(costs[1].wall, costs[0].wall), 1.10)
	if len(costs) > 2 {
		atMost("profile image.c with perf_event_open / plain run, wall time", ratio(costs[2].wall, costs[0].wall), 1.03)
	}
}
