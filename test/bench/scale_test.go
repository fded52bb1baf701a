package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/testenv"
)

// BenchmarkScale builds and reports on a generated project of 30 files. With WHYOPT_BENCH_SCALE=FOLDER
// it also does so for 300, and leaves them there.
func BenchmarkScale(b *testing.B) {
	for b.Loop() {
		measureScale(b, b.TempDir(), 30)
		if dir := os.Getenv("WHYOPT_BENCH_SCALE"); dir != "" {
			measureScale(b, dir, 300)
		}
	}
}

func measureScale(b *testing.B, dir string, files int) {
	whyopt, clang := testenv.Whyopt(b), testenv.Tool(b, "clang++-22")
	testenv.Run(b, "", whyopt, "plugin-path", clang)
	writeScaleProject(b, dir, files, 10)
	name := func(what string) string { return fmt.Sprintf("scale, %d files: %s", files, what) }
	size := func(file string) int64 {
		info, err := os.Stat(filepath.Join(dir, file))
		if err != nil {
			b.Fatal(err)
		}
		return info.Size()
	}
	testenv.Run(b, dir, "mkdir", "-p", "plain", "carried")

	// The two builds take turns, a few files at a time, so that drift falls on both alike.
	sources, _ := filepath.Glob(filepath.Join(dir, "*.cpp"))
	objects := func(folder string, sources []string) (paths []string) {
		for _, source := range sources {
			paths = append(paths, folder+"/"+strings.TrimSuffix(filepath.Base(source), ".cpp")+".o")
		}
		return paths
	}
	var plain, carried cost
	for some := range slices.Chunk(sources, 6) {
		plain.cpu += measure(b, dir, append([]string{"make", "-B", "-j2"}, objects("plain", some)...)...).cpu
		carried.cpu += measure(b, dir, append([]string{whyopt, "build", "make", "-B", "-j2"}, objects("carried", some)...)...).cpu
	}
	figure(name("compile CPU seconds, plain with line tables"), plain.cpu.Seconds())
	figure(name("compile CPU over plain"), ratio(carried.cpu, plain.cpu))

	link := func(folder string) []string {
		return append([]string{clang, "-fuse-ld=lld", "-o", folder + "/app"}, objects(folder, sources)...)
	}
	links := compare(b, dir, 5, link("plain"), append([]string{whyopt, "build"}, link("carried")...))
	figure(name("link CPU seconds, plain"), links[0].cpu.Seconds())
	figure(name("link CPU over plain"), ratio(links[1].cpu, links[0].cpu))
	figure(name("binary MB, plain with line tables"), float64(size("plain/app"))/1e6)
	figure(name("binary size over plain"), ratio(size("carried/app"), size("plain/app")))

	testenv.Run(b, dir, whyopt, "profile", "--", "carried/app")
	report := []string{whyopt, "report", "carried/app", "--profile", "whyopt.pprof"}
	var summary struct{ Records int64 }
	if err := json.Unmarshal([]byte(testenv.Run(b, dir, append(report, "--json")...)), &summary); err != nil || summary.Records == 0 {
		b.Fatalf("the report counts no records: %v", err)
	}
	figure(name("million records"), float64(summary.Records)/1e6)
	figure(name("bytes added for each record"), ratio(size("carried/app")-size("plain/app"), summary.Records))
	reported := compare(b, dir, 3, report)[0]
	atMost(name("report, seconds"), reported.wall.Seconds(), 2)
	figure(name("report, CPU seconds"), reported.cpu.Seconds())
	atMost(name("report, peak MB"), float64(reported.peakBytes)/1e6, 500)
	inEditor := []time.Duration{firstDiagnostics(b, dir), firstDiagnostics(b, dir), firstDiagnostics(b, dir)}
	atMost(name("the editor's first diagnostics, seconds"), median(inEditor).Seconds(), 1)
}
