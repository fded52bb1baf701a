package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

const projectMakefile = `SOURCES = $(wildcard *.c *.cpp)
$(OUT)/app: $(SOURCES:%=$(OUT)/%.o)
	$(LINK) $^ -lm -o $@
$(OUT)/%.o: %
	$(COMPILE) -O2 -w -c $< -o $@
`

// writeSmallFiles writes a C project of stb's smaller libraries, each a file. A run uses one of them.
func writeSmallFiles(b *testing.B, dir string) {
	for _, name := range strings.Fields("c_lexer divide ds dxt hexwave image_write include leakcheck perlin rect_pack sprintf herringbone_wang_tile") {
		testenv.WriteFile(b, dir, name+".c", fmt.Sprintf(
			"#include <stdio.h>\n#include <string.h>\n#define STB_%s_IMPLEMENTATION\n#include <stb/stb_%s.h>\n", strings.ToUpper(name), name))
	}
	testenv.WriteFile(b, dir, "main.c", `#include <stb/stb_sprintf.h>
int main(void) {
  char text[99];
  for (int i = 0; i < 1000000; i++) stbsp_snprintf(text, sizeof text, "%d %s %g", i, "is", i / 7.0);
}
`)
}

// BenchmarkProjects sets whole builds against plain ones with line tables, links included.
func BenchmarkProjects(b *testing.B) {
	generated := func(b *testing.B, dir string) { writeScaleProject(b, dir, 10, 1) }
	for _, project := range []struct {
		name, compiler string
		write          func(*testing.B, string)
		forProfile     float64
	}{
		{"small C files", "clang-22", writeSmallFiles, 1.05},
		{"small C files", "gcc", writeSmallFiles, 1.10},
		{"generated C++", "clang++-22", generated, 1.05},
		{"generated C++", "g++", generated, 1.10},
	} {
		b.Run(project.compiler, func(b *testing.B) {
			whyopt, dir, isClang := testenv.Whyopt(b), b.TempDir(), strings.HasPrefix(project.compiler, "clang")
			project.write(b, dir)
			testenv.WriteFile(b, dir, "Makefile", projectMakefile)
			testenv.Run(b, dir, "mkdir", "plain", "saved", "carried", "narrowed")
			if isClang {
				pluginPath(b, "22")
			}
			build := func(out, flags string, before ...string) []string {
				return append(before, "make", "-B", "OUT="+out, "COMPILE="+project.compiler+" -g1 "+flags, "LINK="+testenv.Tool(b, project.compiler))
			}
			testenv.Run(b, dir, build("plain", "")...)
			testenv.Run(b, dir, whyopt, "profile", "--deep=false", "--", "plain/app")
			ratios := cpuOverFirst(b, dir, 1, build("plain", ""), build("saved", "-fsave-optimization-record"),
				build("carried", "", whyopt, "build"), build("narrowed", "", whyopt, "build", "--profile", "whyopt.pprof"))
			name := project.name + ", " + project.compiler + ": "
			figure(name+"-fsave-optimization-record / plain, CPU time", ratios[1])
			atMost(name+"whyopt build / plain, CPU time", ratios[2], ratios[1]+0.05)
			atMost(name+"whyopt build --profile / plain, CPU time", ratios[3], project.forProfile)
			if size := ratio(objectBytes(b, dir, "carried"), objectBytes(b, dir, "plain")); isClang {
				figure(name+"objects / plain, bytes", size)
			} else {
				atMost(name+"objects / plain, bytes", size, 2.5)
			}
		})
	}
}

func objectBytes(b *testing.B, dir, folder string) (total int64) {
	objects, _ := filepath.Glob(filepath.Join(dir, folder, "*.o"))
	for _, object := range objects {
		total += bytesOf(b, object)
	}
	return total
}

// BenchmarkBigFunction checks that the plugin's share of a compile does not grow with a function.
func BenchmarkBigFunction(b *testing.B) {
	const head = "int g(int), a[100000]; struct B { int v[40]; }; void use(struct B);\nstatic inline int h(int v) { return v > 3 ? g(v) : v + a[v]; }\n"
	for _, shape := range []struct {
		name, start, line, end string
		count                  int
	}{
		{"copies", "void f(struct B *b, int n) { for (int i = 0; i < n; i++) {", "{ struct B t = b[#]; t.v[1] = i; use(t); }", "} }", 500},
		{"cases", "int f(int op, int *p) { for (;; op = *p++) switch (op) {", "case #: a[#] += g(#) + *p; break;", "default: return op; } }", 500},
		{"calls", "int f(int v) {", "v = h(v + #);", "return v; }", 500},
		{"loops", "void f(int n, float *p, float *q) {", "for (int i = 0; i < n; i++) p[i] += q[i + #] * a[#];", "}", 25},
	} {
		for _, count := range []int{shape.count, 4 * shape.count} {
			text := []string{head + shape.start}
			for i := range count {
				text = append(text, strings.ReplaceAll(shape.line, "#", fmt.Sprint(i)))
			}
			dir := b.TempDir()
			testenv.WriteFile(b, dir, "x.c", strings.Join(append(text, shape.end), "\n"))
			plain := []string{"clang-22", "-O2", "-gline-tables-only", "-c", "x.c", "-o"}
			ratios := cpuOverFirst(b, dir, 1, append(plain[:6:6], "plain.o"), append(plain[:6:6], "x.o", "-fpass-plugin="+pluginPath(b, "22")))
			figure(fmt.Sprintf("a function of %d %s: with the plugin / plain, CPU time", count, shape.name), ratios[1])
		}
	}
}
