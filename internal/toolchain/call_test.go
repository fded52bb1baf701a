package toolchain_test

import (
	"debug/elf"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/testenv"
)

var oddSources = []string{
	"shapes.cpp", `#include <new>
struct Shape { virtual ~Shape() {} virtual int area() const = 0; };
template <int N> struct Box : Shape { int area() const override { return N * N; } };
int sum(Shape **s, int n) { int t = 0; for (int i = 0; i < n; i++) t += s[i]->area(); return t; }
int main(int argc, char **) {
  Shape *s[] = {new Box<2>, new Box<3>};
  try { if ([&] { return sum(s, argc); }() > 5) throw 1; } catch (int) { return 1; }
}
`,
	"warn.c", "int f(void) { int unused; return 0; }\n",
	"bad.c", "int f(void) { return undeclared; }\n",
	"forced.c", "void g(int);\nvoid f(int n) {\n#pragma clang loop vectorize(enable)\n  for (int i = 0; i < n; i++) g(i);\n}\n",
	"data.S", ".data\n.globl answer\nanswer: .long 42\n.section .note.GNU-stack,\"\",@progbits\n",
	"all.h", "static inline int twice(int x) { return 2 * x; }\n",
	`odd $name's.c`, "const char *text = TEXT;\n",
	"flags.rsp", "-O3 \"-DTEXT=\\\"a b\\\"\"\r\n-c lib.c @more.rsp",
	"more.rsp", "-o 'from rsp.o'",
}

// Each call runs in two copies of a project, plainly and under whyopt.
func TestBuildIsUntouched(t *testing.T) {
	eachCompiler(t, func(t *testing.T, c cCompiler) {
		plain, wrapped := newProject(t, oddSources...), newProject(t, oddSources...)
		pch := map[bool][]string{true: {"-include-pch", "all.h.gch"}, false: {"-include", "all.h", "-Winvalid-pch"}}[c.carries()]
		for _, call := range [][]string{
			{c.cc, "-O3", "-Werror", "main.c", "lib.c", "-o", "app"},
			{c.cxx, "-O2", "-Werror", "shapes.cpp", "-o", "shapes"},
			{c.cc, "-O3", "-g", "-Werror", "-MD", "-c", "main.c", "lib.c", "data.S"},
			{c.cc, "-Werror", "main.o", "lib.o", "data.o", "-o", "linked"},
			{c.cc, "-Werror", "-c", "data.S", "-o", "alone.o"},
			{c.cc, "-Werror", "-E", "lib.c"},
			{c.cc, "-Werror", "-MM", "lib.c"},
			{c.cc, "-Werror", "-O3", "-x", "c-header", "all.h", "-o", "all.h.gch"},
			append([]string{c.cc, "-Werror", "-O3", "-c", "lib.c", "-o", "pch.o"}, pch...),
			{c.cc, "-O3", "-fstack-usage", "-c", "lib.c", "-o", "stack.o"},
			{c.cc, "-O2", "-Wall", "-c", "warn.c"},
			{c.cc, "-O2", "-Wall", "-Werror", "-c", "warn.c", "-o", "never.o"},
			{c.cc, "-O2", "-Werror", "-c", "forced.c"},
			{c.cc, "-O2", "-c", "bad.c"},
			{c.cc, "-O2", "-c", "missing.c"},
			{c.cc, "lib.o", "-o", "no-main"},
			{c.cc, "-O2", `-DTEXT="$HOME 'x'"`, "-c", `odd $name's.c`},
			{c.cc, "@flags.rsp"},
			{c.cc, "--version"},
			{c.cc},
		} {
			want, got := plain.try(call...), wrapped.try(append([]string{wrapped.whyopt, "build"}, call...)...)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%q (-plain +wrapped):\n%s", call, diff)
			}
		}
		if diff := cmp.Diff(plain.files(), wrapped.files()); diff != "" {
			t.Fatalf("files (-plain +wrapped):\n%s", diff)
		}
		for _, name := range plain.files() {
			switch filepath.Ext(name) {
			case "", ".o":
				wantSameImage(t, plain.path(name), wrapped.path(name))
			case ".d", ".su":
				if want, got := plain.run("cat", name), wrapped.run("cat", name); got != want && !c.carries() || got != want && filepath.Ext(name) == ".d" {
					t.Errorf("%s is %q, want %q", name, got, want)
				}
			}
		}
		wrapped.wantProgram("app", c.carries())
		wrapped.wantProgram("linked", c.carries())
		wrapped.wantRemarks("shapes", c.carries(), "shapes.cpp")
		for _, object := range []string{"pch.o", "stack.o", "from rsp.o"} {
			wrapped.wantRemarks(object, c.carries(), "lib.c")
		}
	})
}

func TestDebugLevel(t *testing.T) {
	eachFamily(t, func(t *testing.T, c cCompiler) {
		p := newProject(t)
		for flags, wantVariables := range map[string]bool{"-O2": false, "-O2 -g": true, "-O2 -g -g0": false, "-O2 -g0 -ggdb3": true, "-O2 -gdwarf-4 -gz": true} {
			p.build(append([]string{c.cc, "-c", "lib.c"}, strings.Fields(flags)...)...)
			dump := p.run("readelf", "--debug-dump=info", "lib.o")
			if !strings.Contains(dump, "DW_AT_stmt_list") || strings.Contains(dump, "DW_TAG_formal_parameter") != wantVariables {
				t.Errorf("%s: want line tables, and variables=%v; got\n%s", flags, wantVariables, dump)
			}
			p.wantRemarks("lib.o", c.carries(), "lib.c")
		}
	})
}

func TestSourceOnStdin(t *testing.T) {
	eachFamily(t, func(t *testing.T, c cCompiler) {
		p := newProject(t, oddSources...)
		p.run("sh", "-c", `"$0" build "$1" -O2 -x c -c - -o piped.o <lib.c`, p.whyopt, c.cc)
		if p.section("piped.o").Len() == 0 {
			t.Error("no records")
		}
		if result := p.try("sh", "-c", `cat bad.c | "$0" build "$1" -x c -c - -o bad.o`, p.whyopt, c.cc); result.Status != 1 || strings.Count(result.Stderr, "error:") != 1 {
			t.Errorf("a bad source gave %+v", result)
		}
	})
}

func TestDiagnosticsOnATerminal(t *testing.T) {
	eachFamily(t, func(t *testing.T, c cCompiler) {
		p := newProject(t, oddSources...)
		t.Setenv("TERM", "xterm")
		t.Setenv("NO_COLOR", "")
		call := c.cc + " -O2 -Wall -c warn.c"
		want := p.run(testenv.Tool(t, "script"), "-qc", call, "/dev/null")
		if got := p.run("script", "-qc", "'"+p.whyopt+"' build "+call, "/dev/null"); got != want || !strings.Contains(got, "\x1b[") {
			t.Errorf("got %q, want %q in colour", got, want)
		}
	})
}

// A build id is loaded, and so would move the code. This compiler's default is to have none.
func TestProgramAndLibraryWithoutABuildID(t *testing.T) {
	p := newProject(t,
		"lib.c", "float total(const float *v, int n) {\n  float t = 0;\n  for (int i = 0; i < n; i++) t += v[i];\n  return t;\n}\n",
		"main.c", "float total(const float *, int), v[4096];\nint main(void) { for (int i = 0; i < 60000; i++) v[0] = total(v, 4096); }\n")
	cc := disguise(t, gcc(t).cc, `[ "$1" = -v ] || set -- -Wl,--build-id=none "$@"`)
	p.build(cc, "-O3", "-shared", "-fPIC", "lib.c", "-o", "libtotal.so")
	p.build(cc, "-O3", "main.c", "./libtotal.so", "-o", "app")
	if notes := p.run("readelf", "-n", "app", "libtotal.so"); strings.Contains(notes, "Build ID") {
		t.Errorf("a build id was added:\n%s", notes)
	}
	p.run(p.whyopt, "profile", "--", "./app")
	var report reportOutline
	if err := json.Unmarshal([]byte(p.run(p.whyopt, "report", "--json", "app", "--profile", "whyopt.pprof")), &report); err != nil || !report.explains("total") {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestLinkTimeOptimization(t *testing.T) {
	eachCompiler(t, func(t *testing.T, c cCompiler) {
		modes := [][]string{{"-flto"}}
		if c.carries() {
			testenv.Tool(t, "ld.lld-"+c.llvm)
			modes = [][]string{{"-flto", "-fuse-ld=lld"}, {"-flto=thin", "-fuse-ld=lld", "-Wl,--thinlto-cache-dir=cache"}}
		}
		for _, mode := range modes {
			p := newProject(t)
			p.build(c.cc, "-O2", "-Werror", mode[0], "-c", "main.c", "lib.c")
			link := slices.Concat([]string{c.cc, "-O2", "-Werror", "main.o", "lib.o"}, mode)
			// The plain link fills the ThinLTO cache with code that has no remarks.
			p.run(append(link, "-o", "plain")...)
			p.build(append(link, "-o", "app")...)
			p.wantProgram("app", c.carries())
			wantSameImage(t, p.path("plain"), p.path("app"))
			if stray := slices.DeleteFunc(p.files(), func(name string) bool { return !strings.Contains(name, ".opt") }); len(stray) > 0 {
				t.Errorf("%q left %q", mode, stray)
			}
		}
	})
}

func TestLTOWithoutLLDFallsBack(t *testing.T) {
	p, c := newProject(t), newestClang(t)
	if stderr := p.buildNoisily(c.cc, "-O2", "-flto", "-fuse-ld=bfd", "main.c", "lib.c", "-o", "app"); !isOneLineWith(stderr, "-fuse-ld=lld") {
		t.Errorf("said %q", stderr)
	}
	p.wantProgram("app", false)
}

func isOneLineWith(text, part string) bool {
	return strings.Count(text, "\n") == 1 && strings.HasPrefix(text, "whyopt: ") && strings.Contains(text, part)
}

func TestCompileRunsWithoutAFailingPlugin(t *testing.T) {
	c := newestClang(t)
	for name, code := range map[string]string{
		"tight address space": `case "$*" in *lib.c*) ulimit -v 600000;; esac`,
		"crash":               `case "$*" in *lib.c*-fpass-plugin*) echo half a diagnostic >&2; kill -SEGV $$;; esac`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			if stderr := p.buildNoisily(disguise(t, c.cc, code), "-O2", "-c", "lib.c"); !isOneLineWith(stderr, "without remarks") {
				t.Errorf("said %q", stderr)
			}
			p.run(c.cc, "-O2", "-c", "lib.c", "-o", "plain.o")
			wantSameImage(t, p.path("plain.o"), p.path("lib.o"))
		})
	}
}

func TestClangWithoutAPlugin(t *testing.T) {
	p, c := newProject(t), newestClang(t)
	cc := disguise(t, c.cc, `[ "$*" = -v ] && { $real -v 2>&1 | sed 's/clang version [0-9]*/clang version 17/'; exit; }`)
	for _, args := range []string{"main.c lib.c -o together", "-c main.c lib.c", "-c lib.c -o one.o"} {
		if stderr := p.buildNoisily(append([]string{cc, "-O2", "-Werror"}, strings.Fields(args)...)...); !isOneLineWith(stderr, "no plugin for LLVM 17") {
			t.Errorf("%s said %q", args, stderr)
		}
	}
	p.build(cc, "main.o", "one.o", "-o", "apart")
	p.wantProgram("together", false)
	p.wantProgram("apart", false)
	if diff := cmp.Diff(strings.Fields("apart lib.c lib.o main.c main.o one.o together"), p.files()); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
	p.buildNoisily(cc, "-O2", "-c", "lib.c", "-foptimization-record-file=mine.yaml")
	p.wantRemarks("lib.o", false, "lib.c")
	p.run("grep", "-q", "Vectorized", "mine.yaml")
}

func TestUsersOwnRecordFile(t *testing.T) {
	eachCompiler(t, func(t *testing.T, c cCompiler) {
		plain, wrapped := newProject(t), newProject(t)
		call := []string{c.cc, "-O2", "-g", "-fsave-optimization-record", "-c", "lib.c", "-o", "out.o"}
		plain.run(call...)
		wrapped.build(call...)
		if diff := cmp.Diff(plain.files(), wrapped.files()); diff != "" {
			t.Errorf("files (-plain +wrapped):\n%s", diff)
		}
		wrapped.wantRemarks("out.o", c.carries(), "lib.c")
	})
}

func TestOtherTargets(t *testing.T) {
	for machine, call := range map[elf.Machine][]string{elf.EM_AARCH64: {"aarch64-linux-gnu-gcc"}, elf.EM_386: {"x86_64-linux-gnu-gcc", "-m32"}} {
		testenv.Tool(t, call[0])
		p := newProject(t)
		p.build(append(call, "-O2", "-c", "lib.c")...)
		p.wantRemarks("lib.o", false, "lib.c")
		if result := p.try("readelf", "-a", "lib.o"); result.Stderr != "" {
			t.Errorf("%v: readelf objects: %s", machine, result.Stderr)
		}
	}
}

func TestUnwritableCacheCostsOnlyTheExactTie(t *testing.T) {
	p, c := newProject(t), newestClang(t)
	t.Setenv("WHYOPT_CACHE", filepath.Join(os.DevNull, "cache"))
	if stderr := p.buildNoisily(c.cc, "-O2", "-c", "lib.c"); !isOneLineWith(stderr, "WHYOPT_CACHE") {
		t.Errorf("said %q", stderr)
	}
	p.wantRemarks("lib.o", false, "lib.c")
}

func TestBadUse(t *testing.T) {
	p := newProject(t)
	for args, want := range map[string]string{
		"build": "name the build", "build clang-3 x.c": "not installed", "build ./nothing": "no such program", "build no-such-make": "not installed",
		"plugin-path gcc": "not built on LLVM", "plugin-path 14": "no plugin for LLVM 14",
	} {
		if result := p.try(append([]string{p.whyopt}, strings.Fields(args)...)...); result.Status != 2 || !isOneLineWith(result.Stderr, want) {
			t.Errorf("%s gave %+v, want %q", args, result, want)
		}
	}
}
