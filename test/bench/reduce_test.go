package bench

import (
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// BenchmarkReduce cuts a missed vectorization of the image workload down for a bug report.
func BenchmarkReduce(b *testing.B) {
	for b.Loop() {
		module := testenv.Run(b, b.TempDir(), testenv.Whyopt(b), "reduce", "--kind", "UnsafeDep", "--function", "stbir__resample_horizontal_upsample",
			testenv.Tool(b, "clang-22"), "-O2", testenv.Path(b, "testdata/workloads/image.c"))
		atMost("reduce: lines of IR for a missed vectorization in image.c", float64(strings.Count(module, "\n")), 59)
	}
}
