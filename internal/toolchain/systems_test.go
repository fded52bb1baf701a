package toolchain_test

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/testenv"
)

const makefile = `CFLAGS = -O2 -MD -Werror
app: main.o libtotal.a
	$(CC) $^ -o $@
libtotal.a: lib.o
	ar rcs $@ $^
`

const cmakeLists = `cmake_minimum_required(VERSION 3.20)
project(p C)
add_library(total SHARED lib.c)
target_precompile_headers(total PRIVATE <stddef.h>)
add_executable(app main.c)
target_link_libraries(app total)
`

// wantEachOnce checks that no call was wrapped twice.
func (p project) wantEachOnce(binary string) {
	p.t.Helper()
	if modules := p.section(binary).Modules(); len(modules) != 2 {
		p.t.Errorf("%s has %d modules, want 2", binary, len(modules))
	}
}

// wantCurrent checks that a binary knows where a source is, and what it now holds.
func (p project) wantCurrent(binary, source string) {
	p.t.Helper()
	want := section.SourceFile{Path: source, Hash: section.HashSource([]byte(p.run("cat", source)))}
	modules := p.section(binary).Modules()
	if !slices.ContainsFunc(modules, func(m section.Module) bool { return m.Directory == p.dir && slices.Contains(m.Files, want) }) {
		p.t.Errorf("%s lacks %+v: %+v", binary, want, modules)
	}
}

func TestMake(t *testing.T) {
	eachFamily(t, func(t *testing.T, c cCompiler) {
		whyopt := testenv.Whyopt(t)
		launcher := "CC='" + whyopt + "' build " + c.cc
		for name, command := range map[string][]string{
			"on PATH":            {"make", "-j4", "CC=" + c.cc},
			"by its full path":   {"make", "-j4", "CC=" + testenv.Tool(t, c.cc)},
			"behind a script":    {"make", "CC=" + disguise(t, c.cc, "")},
			"in a launcher too":  {"make", launcher},
			"in a nested build":  {whyopt, "build", "make", "CC=" + c.cc},
			"under another tool": {"stdbuf", "-oL", "make", "CC=" + c.cc},
		} {
			t.Run(name, func(t *testing.T) {
				p := newProject(t, "Makefile", makefile)
				p.build(command...)
				p.wantProgram("app", c.carries())
				p.wantEachOnce("app")
			})
		}
		p := newProject(t, "Makefile", makefile)
		for _, cc := range []string{launcher, "CC='" + whyopt + "' " + c.cc} {
			p.run("make", "-B", cc)
			p.wantProgram("app", c.carries())
		}
	})
}

func TestBuiltTreeIsReported(t *testing.T) {
	p := newProject(t, "Makefile", makefile)
	p.run("make")
	if stderr := p.buildNoisily("make"); !isOneLineWith(stderr, "already built") {
		t.Errorf("said %q", stderr)
	}
}

func TestBuildPassesOnStatusAndStreams(t *testing.T) {
	p := newProject(t)
	want := testenv.Result{Stdout: "a 'b' $c\n", Stderr: "--help\n", Status: 42}
	if got := p.try(p.whyopt, "build", "sh", "-c", `echo "$0" | cat; echo $1 >&2; exit 42`, "a 'b' $c", "--help"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := p.try(p.whyopt, "build", "sh", "-c", "kill -TERM $$"); got.Status != 128+int(syscall.SIGTERM) {
		t.Errorf("a killed build gave %+v", got)
	}
	if got := p.try(p.whyopt, "build", "sh", "-c", "grep TracerPid /proc/self/status"); got.Stdout != "TracerPid:\t0\n" {
		t.Errorf("a build's own programs are traced: %+v", got)
	}
}

func TestNoticeComesOnceAndNotOnTheCompilersStderr(t *testing.T) {
	p := newProject(t)
	stderr := p.buildNoisily("sh", "-c", "for i in 1 2; do gcc -O2 -s main.c lib.c 2>>log; done")
	if log := p.run("cat", "log"); !isOneLineWith(stderr, "strips") || log != "" {
		t.Errorf("whyopt said %q and the compiler %q", stderr, log)
	}
}

func TestCMake(t *testing.T) {
	testenv.Tool(t, "cmake")
	testenv.Tool(t, "ninja")
	eachFamily(t, func(t *testing.T, c cCompiler) {
		check := func(p project) {
			p.wantRemarks("out/app", c.carries(), "main.c")
			p.wantRemarks("out/libtotal.so", c.carries(), "lib.c")
			p.run("out/app")
		}
		configure := []string{"cmake", "-GNinja", "-Bout", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON"}
		t.Run("configured beforehand", func(t *testing.T) {
			p := newProject(t, "CMakeLists.txt", cmakeLists)
			p.run(append(configure, "-DCMAKE_C_COMPILER="+testenv.Tool(t, c.cc))...)
			p.build("cmake", "--build", "out")
			check(p)
			if out := p.run("ninja", "-C", "out"); !strings.Contains(out, "no work") {
				t.Errorf("the tree is not current afterwards:\n%s", out)
			}

			p.run("cmake", "out", "-DCMAKE_C_COMPILER_LAUNCHER="+p.whyopt+";build")
			p.run("cmake", "--build", "out", "--clean-first")
			check(p)
		})
		t.Run("configured under whyopt", func(t *testing.T) {
			p := newProject(t, "CMakeLists.txt", cmakeLists)
			p.build(append(configure, "-DCMAKE_C_COMPILER="+c.cc)...)
			p.run("ninja", "-C", "out")
			check(p)
		})
	})
}

func TestHotLoopInASharedLibrary(t *testing.T) {
	eachFamily(t, func(t *testing.T, c cCompiler) {
		p := newProject(t,
			"lib.c", "float total(const float *v, int n) {\n  float t = 0;\n  for (int i = 0; i < n; i++) t += v[i];\n  return t;\n}\n",
			"main.c", "float total(const float *, int), v[4096];\nint main(void) { for (int i = 0; i < 60000; i++) v[0] = total(v, 4096); }\n")
		p.build(c.cc, "-O3", "-shared", "-fPIC", "lib.c", "-o", "libtotal.so")
		p.build(c.cc, "-O3", "main.c", "./libtotal.so", "-o", "app")
		p.run(p.whyopt, "profile", "--", "./app")
		var report reportOutline
		if err := json.Unmarshal([]byte(p.run(p.whyopt, "report", "--json", "app", "--profile", "whyopt.pprof")), &report); err != nil || !report.explains("total") {
			t.Errorf("got %+v, %v", report, err)
		}
	})
}

func TestMeson(t *testing.T) {
	testenv.Tool(t, "meson")
	p, c := newProject(t, "meson.build", "project('p', 'c')\nexecutable('app', 'main.c', link_with: static_library('total', 'lib.c'))\n"), newestClang(t)
	// Meson puts /usr/bin/ccache before the compiler of its own accord.
	t.Setenv("CCACHE_DIR", t.TempDir())
	p.run("env", "CC="+testenv.Tool(t, "ccache")+" "+c.cc, "meson", "setup", "--buildtype=release", "out")
	p.build("meson", "compile", "-C", "out")
	p.wantProgram("out/app", true)
}

func TestConfigureFindsTheSame(t *testing.T) {
	testenv.Tool(t, "autoconf")
	p := newProject(t, "Makefile.in", "CC = @CC@\nDEFS = @DEFS@ @CFLAGS@\n"+makefile, "configure.ac", `AC_INIT([p], [1])
AC_PROG_CC
AC_LANG_WERROR
AC_CHECK_HEADER([no/such.h], [AC_DEFINE([WRONG])], [], [/**/])
AC_CHECK_SIZEOF([long], [], [#include <stdio.h>])
AC_CHECK_FUNCS([getpid no_such_function])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
`)
	p.run("autoconf")
	eachFamily(t, func(t *testing.T, c cCompiler) {
		p.t = t
		want := p.run("./configure", "CC="+c.cc) + p.run("cat", "Makefile")
		if got := p.run(p.whyopt, "build", "./configure", "CC="+c.cc) + p.run("cat", "Makefile"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		p.build("make", "-B")
		p.wantProgram("app", c.carries())
	})
}

func TestCcache(t *testing.T) {
	ccache := testenv.Tool(t, "ccache")
	eachFamily(t, func(t *testing.T, c cCompiler) {
		links := t.TempDir()
		if err := os.Symlink(ccache, filepath.Join(links, c.cc)); err != nil {
			t.Fatal(err)
		}
		for name, command := range map[string][]string{
			"by name":          {"make", "-B", "CC=ccache " + c.cc},
			"by its full path": {"make", "-B", "CC=" + ccache + " " + testenv.Tool(t, c.cc)},
			"as the compiler":  {"make", "-B", "CC=" + filepath.Join(links, c.cc)},
			"untraced":         {"stdbuf", "-oL", "make", "-B", "CC=" + ccache + " " + c.cc},
		} {
			t.Run(name, func(t *testing.T) {
				p := newProject(t, "Makefile", makefile)
				t.Setenv("CCACHE_DIR", t.TempDir())
				p.run(command...) // these objects, without remarks, must not be served
				p.build(command...)
				p.run(ccache, "--zero-stats")
				if name != "untraced" { // where ccache takes whyopt for the compiler
					p.run("touch", p.whyopt) // as go build does when it finds the program current
				}
				p.build(command...)
				if stats := p.run(ccache, "--print-stats"); !strings.Contains(stats, "\ncache_miss\t0\n") || strings.Count(stats, "_cache_hit\t0\n") == 2 {
					t.Errorf("the second build did not hit:\n%s", stats)
				}
				p.wantProgram("app", c.carries())
				p.wantEachOnce("app")

				p.write("lib.c", "\n\n\n\n\n\n\n\n"+libraryC)
				p.build(command...)
				records, err := p.section("app").InFile("lib.c")
				if err != nil || len(records) == 0 || records[0].Location.Line <= 8 {
					t.Errorf("after an edit, the remarks are stale or gone: %v, %v", records, err)
				}

				// The preprocessor's output is the same after this edit.
				p.write("lib.c", "\n\n\n\n\n\n\n\n"+libraryC+"// a comment\n")
				p.build(command...)
				p.wantCurrent("app", "lib.c")

				p.run(command...)
				if strings.Contains(p.run("readelf", "-S", "app"), "whyopt") {
					t.Error("a plain build got whyopt's objects")
				}
			})
		}
	})
}

// startDistcc starts a server for one compiler on the loopback interface and returns the path of its log.
func startDistcc(t *testing.T, compiler string) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().(*net.TCPAddr)
	free.Close()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server := exec.Command(testenv.Tool(t, "distccd"), "--daemon", "--no-detach", "--no-fork", "--log-stderr", "--log-level=info",
		"--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", strconv.Itoa(address.Port))
	allowed := testenv.WriteFile(t, sharedFolder(t), "compilers", testenv.Tool(t, compiler)+"\n")
	server.Env, server.Stderr = append(os.Environ(), "DISTCC_CMDLIST="+allowed), log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Process.Kill(); server.Wait() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if text, _ := os.ReadFile(log.Name()); strings.Contains(string(text), "listening on") {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("distccd did not start:\n%s", text)
		}
	}
	t.Setenv("DISTCC_HOSTS", address.String())
	t.Setenv("DISTCC_FALLBACK", "0")
	t.Setenv("DISTCC_DIR", t.TempDir())
	return log.Name()
}

// sharedFolder returns a temporary folder that other users can read.
func sharedFolder(t *testing.T) string {
	dir := t.TempDir()
	for _, folder := range []string{dir, filepath.Dir(dir)} {
		if err := os.Chmod(folder, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestDistcc(t *testing.T) {
	c := newestClang(t)
	log := startDistcc(t, c.cc)
	p := newProject(t, "Makefile", makefile)

	// The server runs as another user, who may not see the plugin in this one's home.
	private := strings.TrimSpace(p.run(p.whyopt, "plugin-path", c.cc))
	cache := sharedFolder(t)
	p.run("mkdir", cache+"/plugins")
	p.run("cp", "-r", filepath.Dir(private), cache+"/plugins")
	t.Setenv("WHYOPT_CACHE", cache)
	p.build("make", "CC=distcc "+c.cc)
	p.wantProgram("app", true)
	p.wantCurrent("app", "lib.c")
	if text := p.run("cat", log); strings.Count(text, "COMPILE_OK") != 2 {
		t.Errorf("the server did not compile both files:\n%s", text)
	}

	p.build("make", "-B", "CC=distcc gcc")
	p.wantProgram("app", false)
}
