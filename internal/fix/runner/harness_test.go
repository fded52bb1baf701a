package runner

import (
	"math"
	"regexp"
	"testing"
)

func printing(text string) *Run {
	return &Run{Output: Output{Streams: []Stream{{Name: "standard output", Content: []byte(text)}}}}
}

// Each harness prints its first text, and then the second when it takes half the time.
func TestAProgramsOwnFiguresAreTheClock(t *testing.T) {
	for name, c := range map[string]struct {
		options    Options
		slow, fast string
		seconds    float64
	}{
		"go": {
			Options{},
			"goos: linux\nBenchmarkA-2   \t 100\t  2000 ns/op\t 8 B/op\nBenchmarkB/x=1-2 \t 7\t 8000.0 ns/op\nPASS\n",
			"goos: linux\nBenchmarkA-2   \t 900\t  500 ns/op\t 8 B/op\nBenchmarkB/x=1-2 \t 7\t 8000.0 ns/op\nPASS\n", 4e-6,
		},
		"libtest": {
			Options{},
			"\nrunning 1 test\ntest sum::big ... bench:       1,200.50 ns/iter (+/- 31)\n\ntest result: ok. finished in 0.31s\n",
			"\nrunning 1 test\ntest sum::big ... bench:         600.25 ns/iter (+/- 2)\n\ntest result: ok. finished in 0.52s\n", 1200.5e-9,
		},
		"criterion": {
			Options{},
			"a very long name of a group/20\n                        time:   [1.1 ms 1.2 ms 1.3 ms]\nFound 3 outliers among 100 measurements (3.00%)\n",
			"a very long name of a group/20\n                        time:   [590 µs \x1b[1m600 µs\x1b[0m 610 µs]\n", 1.2e-3,
		},
		"google": {
			Options{},
			"------\nBenchmark    Time      CPU   Iterations\n------\nBM_Sum/8   30.0 us   29.9 us   2345 bytes_per_second=1G/s\nBM_Sum/8_stddev  1 us   1 us   3\n",
			"-------\nBenchmark     Time      CPU   Iterations\n-------\nBM_Sum/8   15.0 us   14.9 us   4690 bytes_per_second=2G/s\nBM_Sum/8_stddev  9 us   9 us   3\n", 30e-6,
		},
		"google as JSON": {
			Options{},
			`{"benchmarks": [{"name": "BM_A",` + "\n" + `"real_time": 4.0e+01,` + "\n" + `"time_unit": "ns"}]}`,
			`{"benchmarks": [{"name": "BM_A",` + "\n" + `"real_time": 2.0e+01,` + "\n" + `"time_unit": "ns"}]}`, 40e-9,
		},
		"a time": {Options{Metric: regexp.MustCompile(`^took ([\d.]+) s$`)}, "42\r\ntook 3 s\r\n", "42\r\ntook 1.5 s\r\n", 3},
		"a rate": {Options{Metric: regexp.MustCompile(`([\d,]+) rows/s`), IsRate: true}, "1,000 rows/s\n", "2,000 rows/s\n", 1e-3},
	} {
		c.options.Clock = Auto
		r, slow, fast := &Runner{Options: c.options}, printing(c.slow), printing(c.fast)
		if err := r.takeAsReference(slow); err != nil || r.Clock != Own {
			t.Errorf("%s: the clock is %s: %v", name, r.Clock, err)
			continue
		}
		if d := r.Difference(fast, false); math.Abs(r.Cost(slow)/c.seconds-1) > 1e-9 || math.Abs(r.Cost(slow)/r.Cost(fast)-2) > 1e-9 || d.Likeness != Identical {
			t.Errorf("%s: the costs are %g and %g, and the difference %+v", name, r.Cost(slow), r.Cost(fast), d)
		}
		if d := r.Difference(printing("nothing\n"), false); d.Likeness != Failed {
			t.Errorf("%s: a run without figures gives %+v", name, d)
		}
	}
}

func TestOtherLinesThanTheFiguresAreStillCompared(t *testing.T) {
	r := &Runner{Options: Options{Clock: Auto}}
	if err := r.takeAsReference(printing("sum 1\nBenchmarkA 1 5 ns/op\n")); err != nil {
		t.Fatal(err)
	}
	if d := r.Difference(printing("sum 2\nBenchmarkA 1 5 ns/op\n"), false); d.Likeness != Altered {
		t.Errorf("got %+v", d)
	}
}
