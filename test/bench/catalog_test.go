package bench

import (
	"syscall"
	"testing"
	"time"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// BenchmarkCatalogMatching reads the workloads' remarks with and without matching them. It takes the
// CPU time of the whole process, as reading uses all cores.
func BenchmarkCatalogMatching(b *testing.B) {
	dir := b.TempDir()
	for _, source := range []string{"image.c", "json.cpp"} {
		testenv.Run(b, dir, testenv.Tool(b, "clang-22"), "-O2", "-c", "-fsave-optimization-record", testenv.Path(b, "testdata", "workloads", source))
	}
	files, err := input.Find([]string{dir + "/image.opt.yaml", dir + "/json.opt.yaml"})
	if err != nil {
		b.Fatal(err)
	}
	kinds := catalog.Builtin()
	read := func(declared func(*remark.Record) bool) time.Duration {
		start := processTime(b)
		reader := input.NewReader(files, input.Options{})
		for reader.Scan() {
			if !declared(reader.Record()) {
				b.Fatalf("undeclared: %s", reader.Record().Message())
			}
		}
		if reader.Err() != nil {
			b.Fatal(reader.Err())
		}
		return processTime(b) - start
	}
	const rounds = 31
	var matching, typing []float64
	for range rounds {
		alone := read(func(*remark.Record) bool { return true })
		matching = append(matching, ratio(read(func(r *remark.Record) bool { return kinds.KindOf(r) != nil }), alone))
		typing = append(typing, ratio(read(func(r *remark.Record) bool { return kinds.Match(r).Kind != nil }), alone))
	}
	atMost("reading YAML and matching each record / reading, CPU time", median(matching), 1.2)
	figure("reading YAML, matching and building typed values / reading, CPU time", median(typing))
}

func processTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
