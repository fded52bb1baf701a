package bench

import (
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// BenchmarkReport sets the report on image.c against opt-viewer on the same compile's YAML.
func BenchmarkReport(b *testing.B) {
	dir, whyopt, clang := b.TempDir(), testenv.Whyopt(b), testenv.Tool(b, "clang-22")
	source := testenv.Path(b, "testdata", "workloads", "image.c")
	testenv.Run(b, dir, whyopt, "build", clang, "-O2", source, "-lm", "-o", "app")
	testenv.Run(b, dir, whyopt, "profile", "./app")
	testenv.Run(b, dir, clang, "-O2", "-gline-tables-only", "-fsave-optimization-record", "-c", source)

	ours := compare(b, dir, 9, []string{whyopt, "report", "app", "--profile", "whyopt.pprof"})[0]
	// Debian's own Python is the one that has the viewer's libraries.
	viewer := measure(b, dir, "/usr/bin/python3", "/usr/lib/llvm-22/share/opt-viewer/opt-viewer.py", "-s", "/", "-o", "html", "image.opt.yaml")
	figure("report on image.c, seconds", ours.wall.Seconds())
	atLeast("opt-viewer.py / report on image.c, wall time", ratio(viewer.wall, ours.wall), 100)
}
