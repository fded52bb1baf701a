package toolchain_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// Each function has a loop, so every compiler remarks on each. The argument chooses which is hot.
var focusFiles = []string{
	"Makefile", "CFLAGS = -O3\napp: main.o hot.o cold.o\n\t$(CC) $^ -o $@\n",
	"main.c", `float hot(float *, int), cold(float *, int), v[4096];
int main(int argc, char **argv) { v[0] = argc > 1 ? cold(v, 4096) : hot(v, 4096); }`,
	"hot.c", `static float sum(float *v, int n) { float t = 0; for (int i = 0; i < n; i++) t += v[i]; return t; }
float hot(float *v, int n) { for (int i = 0; i < 20000; i++) v[1] = sum(v, n); return v[1]; }
void unused(float *v, int n) { for (int i = 1; i < n; i++) v[i] += v[i - 1]; }`,
	"cold.c", `float cold(float *v, int n) {
  for (int k = 0; k < 20000; k++) for (int i = 1; i < n; i++) v[i] += v[i - 1];
  return v[1];
}`,
}

func TestBuildForAProfile(t *testing.T) {
	eachFamily(t, func(t *testing.T, c cCompiler) {
		for name, flags := range map[string]string{"with line tables": "CFLAGS=-O3 -g1", "with symbols alone": "CFLAGS=-O3"} {
			t.Run(name, func(t *testing.T) {
				p := newProject(t, focusFiles...)
				p.run("make", "CC="+c.cc, flags)
				p.run(p.whyopt, "profile", "--", "./app")
				p.run("sh", "-c", "mv app plain; rm *.o; make cold.o CC="+c.cc+"; mv cold.o cold.plain")

				p.build("--profile", "whyopt.pprof", "make", "CC="+c.cc)
				p.run("cmp", "cold.o", "cold.plain")
				functions := map[string]bool{}
				for record, err := range p.section("hot.o").All() {
					if err != nil {
						t.Fatal(err)
					}
					functions[record.Function] = true
				}
				if !functions["hot"] || functions["unused"] {
					t.Errorf("there are records of %q", slices.Sorted(maps.Keys(functions)))
				}

				p.run(p.whyopt, "profile", "--", "./app")
				if report := p.try(p.whyopt, "report", "app", "--profile", "whyopt.pprof"); !strings.Contains(report.Stdout, "reduction") ||
					strings.Contains(report.Stdout+report.Stderr, "no remarks for hot") {
					t.Errorf("the named function is not explained: %+v", report)
				}
				p.run(p.whyopt, "profile", "--", "./app", "cold")
				if report := p.try(p.whyopt, "report", "app", "--profile", "whyopt.pprof"); !strings.Contains(report.Stdout+report.Stderr, "no remarks for cold") {
					t.Errorf("nothing says why the other has no remarks: %+v", report)
				}
			})
		}
	})
}

func TestBuildForAProfileThatNamesNothing(t *testing.T) {
	p := newProject(t, focusFiles...)
	p.run("gcc", "-O3", "-s", "main.c", "hot.c", "cold.c", "-o", "app")
	p.run(p.whyopt, "profile", "--", "./app")
	// The C library has symbols where its debug files are installed.
	got := p.try(p.whyopt, "build", "--profile", "whyopt.pprof", "make", "CC=gcc")
	if !isOneLineWith(got.Stderr, "names no function") && !isOneLineWith(got.Stderr, "holds a function of the profile") {
		t.Errorf("got %+v", got)
	}
}
