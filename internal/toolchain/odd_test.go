package toolchain_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/testenv"
)

// Each of these calls would behave differently if whyopt's flags were simply put after it.
func TestAddedFlagsHaveNoSideEffects(t *testing.T) {
	clang, gcc := newestClang(t), gcc(t)
	for _, c := range []struct {
		cCompiler
		args, output string
	}{
		{gcc, "-MMD -c lib.c", "lib.o"},
		{gcc, "-MD main.c lib.c", "a.out"},
		{gcc, "-c lib.c -I", ""},
		{clang, "-c lib.c -o", ""},
		{clang, "-gsplit-dwarf -c lib.c", "lib.o"},
		{clang, "-save-temps -c lib.c", "lib.o"},
		{clang, "-g0 -c -- lib.c", "lib.o"},
		{clang, "@inputs.rsp", "lib.o"},
	} {
		t.Run(c.args, func(t *testing.T) {
			plain, wrapped := newProject(t, "inputs.rsp", "-c -- lib.c"), newProject(t, "inputs.rsp", "-c -- lib.c")
			call := append([]string{c.cc, "-O2"}, strings.Fields(c.args)...)
			if diff := cmp.Diff(plain.try(call...), wrapped.try(append([]string{wrapped.whyopt, "build"}, call...)...)); diff != "" {
				t.Errorf("(-plain +wrapped):\n%s", diff)
			}
			if diff := cmp.Diff(plain.files(), wrapped.files()); diff != "" {
				t.Errorf("files (-plain +wrapped):\n%s", diff)
			}
			if c.output != "" {
				wrapped.wantRemarks(c.output, c.carries(), "lib.c")
			}
		})
	}
}

func TestDebugLevelIsNeverLowered(t *testing.T) {
	p, clang := newProject(t, "debug.cfg", "-g"), newestClang(t).cc
	for _, call := range [][]string{{clang, "--config", "./debug.cfg"}, {clang, "-gdwarf64"}, {gcc(t).cc, "-gbtf"}} {
		p.build(append(call, "-O2", "-c", "lib.c")...)
		if !strings.Contains(p.run("readelf", "--debug-dump=info", "lib.o"), "DW_TAG_formal_parameter") {
			t.Errorf("%q lost its variables", call)
		}
	}
}

func TestBPFGetsNoTypeSection(t *testing.T) {
	p := newProject(t, "probe.c", "int probe(int x) { return x + 1; }")
	p.build(newestClang(t).cc, "--target=bpf", "-O2", "-c", "probe.c")
	if sections := p.run("readelf", "-SW", "probe.o"); strings.Contains(sections, ".BTF") || !strings.Contains(sections, ".debug_whyopt") {
		t.Errorf("the sections are\n%s", sections)
	}
}

func TestOutputThroughALink(t *testing.T) {
	p := newProject(t, "real.o", "")
	if err := os.Symlink("real.o", p.path("lib.o")); err != nil {
		t.Fatal(err)
	}
	p.build(gcc(t).cc, "-O2", "-c", "lib.c")
	p.wantRemarks("real.o", false, "lib.c")
}

func TestLostRemarksAreAnnounced(t *testing.T) {
	p, c := newProject(t, "start.c", "int start(int x) { return x + 1; }"), newestClang(t)
	testenv.Tool(t, "ld.lld-"+c.llvm)
	for args, want := range map[string]string{
		"--target=x86_64-windows-msvc -nostdlib -fuse-ld=lld -Wl,-entry:start,-subsystem:console": "cannot hold",
		"--target=arm64-apple-macos -c":                     "cannot hold",
		"--target=wasm32 -nostdlib -flto -Wl,--no-entry":    "wasm-ld loads no plugin",
		"-fembed-bitcode -c":                                "-fembed-bitcode",
		"-shared -flto -fuse-ld=lld -Wl,--lto-partitions=2": "--lto-partitions",
	} {
		if stderr := p.buildNoisily(append([]string{c.cc, "-O2", "start.c"}, strings.Fields(args)...)...); !isOneLineWith(stderr, want) {
			t.Errorf("%s said %q", args, stderr)
		}
	}
}

func TestCallThatNamesAnotherCopyOfThePlugin(t *testing.T) {
	p, c := newProject(t), newestClang(t)
	testenv.Tool(t, "ld.lld-"+c.llvm)
	p.run("cp", strings.TrimSpace(p.run(p.whyopt, "plugin-path", c.cc)), ".")
	p.build(c.cc, "-O2", "-flto", "-fuse-ld=lld", "-fpass-plugin=./whyopt.so", "-Wl,--load-pass-plugin=./whyopt.so", "main.c", "lib.c", "-o", "app")
	p.wantProgram("app", true)
}

// A second try would find the pipe empty, and succeed.
func TestErrorsThatComeThroughAPipe(t *testing.T) {
	p, c := newProject(t), newestClang(t)
	for text, flags := range map[string]string{"#error": "-include /dev/stdin", "-fno-such-flag": "@/dev/stdin"} {
		if result := p.try("sh", "-c", `echo "$2" | "$0" build "$1" -c lib.c $3`, p.whyopt, c.cc, text, flags); result.Status != 1 {
			t.Errorf("%s gave %+v", flags, result)
		}
	}
}
