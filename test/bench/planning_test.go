package bench

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// BenchmarkPlanning makes the library a part of the project, since no patch to a system header is even planned.
func BenchmarkPlanning(b *testing.B) {
	dir, source := b.TempDir(), testenv.Path(b, "testdata", "workloads", "json.cpp")
	if err := os.CopyFS(filepath.Join(dir, "nlohmann"), os.DirFS("/usr/include/nlohmann")); err != nil {
		b.Fatal(err)
	}
	command := []string{clangFor(b, source), "-O2", "-I.", source, "-o", "app"}
	plain := measure(b, dir, command...)
	testenv.Run(b, dir, slices.Concat([]string{testenv.Whyopt(b), "build"}, command)...)
	testenv.Run(b, dir, testenv.Whyopt(b), "profile", "-o", "profile", "./app")
	session, err := report.Open(report.Inputs{Paths: []string{filepath.Join(dir, "app")}, Profile: filepath.Join(dir, "profile")})
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	r, err := session.Report(report.Query{Top: 5})
	if err != nil {
		b.Fatal(err)
	}
	spent := func() time.Duration {
		var children syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children); err != nil {
			b.Fatal(err)
		}
		return processTime(b) + time.Duration(children.Utime.Nano()+children.Stime.Nano())
	}
	start, patches := spent(), 0
	planner := remedy.NewPlanner(b.Context(), session, remedy.Compiled{Units: []reuse.Unit{{Source: source, Family: language.Clang, Command: command, Dir: dir}}})
	for _, h := range r.Hotspots {
		spot := planner.Spot(&h)
		for _, f := range h.Findings {
			patches += len(slices.DeleteFunc(planner.Fill(spot, &f, dir), func(plan remedy.Plan) bool { return plan.Err != nil || plan.Change.Edit == nil }))
		}
		for _, hunch := range spot.Hunches() {
			if _, _, err := planner.Apply([]*remedy.Change{hunch.Change}, dir); err == nil && hunch.Edit != nil {
				patches++
			}
		}
	}
	atMost("planning json.cpp's top five hotspots: CPU time over a compile", ratio(spent()-start, plain.cpu), 2)
	figure("planning json.cpp's top five hotspots: patches", float64(patches))
}
