package bench

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/testenv"
)

// BenchmarkSampling compares the program's own time, and that of whole commands, where whyopt's start
// and its writing of the profile count too. It takes many rounds, since single runs differ by more
// than the overhead.
func BenchmarkSampling(b *testing.B) {
	const rounds = 61
	dir, whyopt := b.TempDir(), testenv.Whyopt(b)
	testenv.Run(b, dir, testenv.Tool(b, "clang-22"), "-O2", "-o", "app", testenv.Path(b, "testdata", "workloads", "image.c"), "-lm")
	timed := func(prefix ...string) (own float64, whole time.Duration) {
		start := time.Now()
		text := testenv.Run(b, dir, append(prefix, "bash", "-c", "LC_ALL=C TIMEFORMAT=%R; { time ./app >/dev/null; } 2>&1")...)
		whole = time.Since(start)
		own, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			b.Fatal(err)
		}
		return own, whole
	}
	for _, method := range []struct {
		name  string
		limit float64
	}{{"ptrace", 1.10}, {"perf", 1.03}} {
		profile := []string{whyopt, "profile", "--method", method.name, "--"}
		if method.name == "perf" && testenv.Try(b, dir, append(profile, "true")...).Status != 0 {
			b.Skip("the kernel denies perf_event_open")
		}
		var own, whole []float64
		for range rounds {
			plainOwn, plainWhole := timed()
			sampledOwn, sampledWhole := timed(profile...)
			own, whole = append(own, sampledOwn/plainOwn), append(whole, ratio(sampledWhole, plainWhole))
		}
		atMost("image.c sampled with "+method.name+" / plain, the program's wall time", median(own), method.limit)
		atMost("image.c sampled with "+method.name+" / plain, the command's wall time", median(whole), method.limit)
	}
}
