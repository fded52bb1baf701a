package toolchain_test

import (
	"os"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// The source includes a file behind the preprocessor's back, so only ccache's settings tell builds apart.
func TestCcacheKeepsItsOwnSettings(t *testing.T) {
	const source = `__asm__(".data\n.globl value\nvalue: .incbin \"value\"\n.text");
extern char value; int putchar(int);
int main(void) { putchar(value); }
`
	ccache := testenv.Tool(t, "ccache")
	eachFamily(t, func(t *testing.T, c cCompiler) {
		for name, second := range map[string][2]string{
			"extra files": {"extra_files_to_hash = value", "extra_files_to_hash = value"},
			"namespace":   {"namespace = one", "namespace = two"},
		} {
			t.Run(name, func(t *testing.T) {
				// Split, since ccache does not cache a source in which it sees the directive.
				p := newProject(t, "main.c", strings.Replace(source, ".incbin", `.inc" "bin`, 1))
				t.Setenv("CCACHE_DIR", p.path("cache"))
				for i, value := range []string{"1", "2"} {
					p.write("cache/ccache.conf", second[i], "value", value)
					p.build(ccache, c.cc, "-O2", "-c", "main.c")
					p.run(c.cc, "main.o", "-o", "app")
					if got := p.run("./app"); got != value {
						t.Errorf("build %s printed %s", value, got)
					}
				}
				if stats := p.run(ccache, "--print-stats"); !strings.Contains(stats, "\ncache_miss\t2\n") {
					t.Errorf("the builds were not cached:\n%s", stats)
				}
			})
		}
	})
}

func TestCcacheKeepsItsPrefixCommand(t *testing.T) {
	p := newProject(t)
	prefix := executable(t, "prefix", `exec "$@" -Dtotal=renamed`)
	p.write("cache/ccache.conf", "prefix_command = "+prefix)
	t.Setenv("CCACHE_DIR", p.path("cache"))
	p.build(testenv.Tool(t, "ccache"), "gcc", "-O3", "-c", "lib.c")
	if symbols := p.run("nm", "lib.o"); !strings.Contains(symbols, "renamed") {
		t.Errorf("the prefix did not run:\n%s", symbols)
	}
	p.wantRemarks("lib.o", false, "lib.c")
}

// Options before the compiler came with ccache 4.8, so a script stands in for that release.
func TestCcacheOptionsBeforeTheCompiler(t *testing.T) {
	ccache := executable(t, "ccache", `case $1 in hash_dir=false) shift; echo >>seen ;; esac; exec `+testenv.Tool(t, "ccache")+` "$@"`)
	eachFamily(t, func(t *testing.T, c cCompiler) {
		p := newProject(t)
		t.Setenv("CCACHE_DIR", t.TempDir())
		p.build(ccache, "namespace=mine", "hash_dir=false", c.cc, "-O3", "-c", "lib.c")
		p.wantRemarks("lib.o", c.carries(), "lib.c")
		if seen := p.run("cat", "seen"); seen != "\n" {
			t.Errorf("ccache got its option %d times", len(seen))
		}
	})
}

func executable(t *testing.T, name, code string) string {
	path := testenv.WriteFile(t, t.TempDir(), name, "#!/bin/sh\n"+code+"\n")
	if err := os.Chmod(path, 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestToolexecFromGoEnvIsKept(t *testing.T) {
	p := newProject(t, "go/go.mod", "module m\n", "go/m.go", "package m\n")
	t.Setenv("GOENV", p.path("env"))
	t.Setenv("GOFLAGS", "")
	p.run("go", "env", "-w", "GOFLAGS=-toolexec="+executable(t, "tool", `touch "`+p.path("ran")+`"; exec "$@"`))
	if stderr := p.buildNoisily("go", "-C", "go", "build"); !isOneLineWith(stderr, "-toolexec of its own") {
		t.Errorf("said %q", stderr)
	}
	p.run("cat", "ran")
}

func TestMissingTemporaryFolder(t *testing.T) {
	p := newProject(t, "Makefile", makefile)
	missing := []string{"env", "TMPDIR=" + p.path("missing"), p.whyopt, "build", "make", "-B", "CC=gcc"}
	p.run(missing...)
	p.wantProgram("app", false)

	t.Setenv("WHYOPT_CACHE", p.path("main.c/cache"))
	if got := p.try(missing...); got.Status != 0 || !isOneLineWith(got.Stderr, "set TMPDIR") {
		t.Errorf("without a cache too: %+v", got)
	}
}

func TestLimitedAddressSpace(t *testing.T) {
	for name, script := range map[string]string{
		"around a call":     `ulimit -v 400000; "$0" build gcc -O2 main.c lib.c -o app`,
		"around a launcher": `ulimit -v 400000; "$0" gcc -O2 main.c lib.c -o app`,
		"around a build":    `ulimit -v 400000; "$0" build --strict-flags make CC=gcc`,
		"inside a build":    `"$0" build sh -c 'ulimit -v 400000; make CC=gcc'`,
		"on a full path":    `"$0" build sh -c 'ulimit -v 400000; make CC=/usr/bin/gcc'`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "Makefile", makefile)
			if got := p.try("sh", "-c", script, p.whyopt); got.Status != 0 || !isOneLineWith(got.Stderr, "ulimit -v is 400000") || p.run("./app") != "7\n" {
				t.Errorf("got %+v", got)
			}
		})
	}
	p := newProject(t)
	if got := p.try("sh", "-c", `ulimit -v 400000; "$0" list app`, p.whyopt); got.Status != 2 || !isOneLineWith(got.Stderr, "1 GiB") {
		t.Errorf("another command gave %+v", got)
	}
}

func TestIgnoredSignalsStayIgnored(t *testing.T) {
	p := newProject(t)
	for _, trap := range []string{":", `trap "" PIPE QUIT`} {
		show := ` sh -c 'grep SigIgn /proc/self/status'`
		want := p.run("sh", "-c", trap+";"+show)
		if got := p.run("sh", "-c", trap+`; "$0" build`+show, p.whyopt); got != want {
			t.Errorf("after %s: got %q, want %q", trap, got, want)
		}
	}
}

func TestAPluginThatChangesCodeIsNotUsed(t *testing.T) {
	p, c := newProject(t), newestClang(t)
	changing := disguise(t, c.cc, `case "$*" in *-fpass-plugin*) set -- "$@" -fno-vectorize ;; esac`)
	if stderr := p.buildNoisily(changing, "-O2", "main.c", "lib.c", "-o", "app"); !isOneLineWith(stderr, "changed the code") {
		t.Errorf("said %q", stderr)
	}
	p.wantProgram("app", false)
}

// This is the recipe of docs/building.md.
func TestRemarksOutliveDwz(t *testing.T) {
	p, c := newProject(t), newestClang(t)
	p.build(c.cc, "-O2", "-gdwarf-4", "main.c", "lib.c", "-o", "app")
	p.run("objcopy", "--rename-section", ".debug_whyopt=.whyopt", "app")
	p.run(testenv.Tool(t, "dwz"), "app")
	p.run("objcopy", "--rename-section", ".whyopt=.debug_whyopt", "app")
	p.wantProgram("app", true)
}
