package bench

import (
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// BenchmarkWrapper measures what whyopt itself adds to a compile: the other side is the compiler
// with the flags that whyopt would give it.
func BenchmarkWrapper(b *testing.B) {
	whyopt, clang, dir := testenv.Whyopt(b), testenv.Tool(b, "clang-22"), b.TempDir()
	plugin := strings.TrimSpace(testenv.Run(b, dir, whyopt, "plugin-path", clang))
	testenv.WriteFile(b, dir, "x.c", "int f(int x) { return x + 1; }\n")
	const files = 10
	testenv.WriteFile(b, dir, "Makefile", "all:\n"+strings.Repeat("\t$(CC) -O2 -c x.c\n", files))
	flags := " -gline-tables-only -fpass-plugin=" + plugin
	for b.Loop() {
		one := compare(b, dir, 41,
			[]string{clang, "-O2", "-c", "x.c", "-gline-tables-only", "-fpass-plugin=" + plugin},
			[]string{whyopt, "build", clang, "-O2", "-c", "x.c"})
		atMost("wrapper: CPU ms added to a compile, as a launcher", (one[1].cpu-one[0].cpu).Seconds()*1000, 15)
		atMost("wrapper: wall ms added to a compile, as a launcher", (one[1].wall-one[0].wall).Seconds()*1000, 15)
		many := compare(b, dir, 7,
			[]string{"make", "CC=" + clang + flags},
			[]string{whyopt, "build", "make", "CC=clang-22"},
			[]string{whyopt, "build", "make", "CC=" + clang})
		atMost("wrapper: CPU ms added to a compile, found on PATH", (many[1].cpu-many[0].cpu).Seconds()*1000/files, 15)
		atMost("wrapper: CPU ms added to a compile, named by its full path", (many[2].cpu-many[0].cpu).Seconds()*1000/files, 15)
	}
}
