package bench

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/testenv"
)

func clangFor(b *testing.B, source string) string {
	if filepath.Ext(source) == ".cpp" {
		return testenv.Tool(b, "clang++-22")
	}
	return testenv.Tool(b, "clang-22")
}

// tryOn returns the best gain that try measures within its default budget, or 1, and the result.
func tryOn(b *testing.B, source string) (float64, trial.Result) {
	var result trial.Result
	text := testenv.Run(b, b.TempDir(), testenv.Whyopt(b), "try", "--json", clangFor(b, source), "-O2", source, "-lm")
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		b.Fatal(err)
	}
	if best := result.Try.Best; best != nil && best.Trial.OutputSame {
		return best.Trial.Speedup, result
	}
	return 1, result
}

// tryOnTwins sets what try gains on each slow program of a folder against what its fixed twin does.
func tryOnTwins(b *testing.B, folder string) {
	twins, err := filepath.Glob(testenv.Path(b, "testdata", folder, "*.fixed.*"))
	if err != nil || len(twins) == 0 {
		b.Fatalf("no programs in %s: %v", folder, err)
	}
	for _, twin := range twins {
		dir, source := b.TempDir(), strings.Replace(twin, ".fixed.", ".", 1)
		testenv.Run(b, dir, clangFor(b, source), "-O2", source, "-lm", "-o", "slow")
		testenv.Run(b, dir, clangFor(b, source), "-O2", twin, "-lm", "-o", "fixed")
		costs := compare(b, dir, 5, []string{"./slow"}, []string{"./fixed"})
		gain, _ := tryOn(b, source)
		atLeast("try "+filepath.Base(source)+": speed-up, against half the fixed twin's", gain, math.Round(50*ratio(costs[0].cpu, costs[1].cpu))/100)
	}
}

func BenchmarkTrySlowCases(b *testing.B) { tryOnTwins(b, "slow") }
func BenchmarkTryVariants(b *testing.B)  { tryOnTwins(b, "try") }

func BenchmarkTryWorkloads(b *testing.B) {
	gain, result := tryOn(b, testenv.Path(b, "testdata", "workloads", "json.cpp"))
	atLeast("try json.cpp: speed-up", gain, 1.15)
	figure("try json.cpp: seconds", result.Try.Elapsed)
	gain, result = tryOn(b, testenv.Path(b, "testdata", "workloads", "image.c"))
	figure("try image.c: speed-up", gain)
	figure("try image.c: seconds", result.Try.Elapsed)
}
