package compiler

import (
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/toolchain/response"
)

func TestIsCompiler(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "cc c++ gcc g++-12 clang clang++-22 /opt/bin/clang-22.1 aarch64-linux-gnu-g++-12 x86_64-conda-linux-gnu-cc rustc go",
		false: "make gcc-ar gcc-ar-12 clang-format-22 clang-cpp-22 clang-cl-22 git-clang-format cargo gofmt gccgo ccache whyopt build-cc",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsCompiler(name) != want {
				t.Errorf("IsCompiler(%q) != %v", name, want)
			}
		}
	}
}

func TestParseC(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "saved.rsp", "\ufeff-c\r\n\"a b.c\" -o a\\ b.o\r\n")
	testenv.WriteFile(t, dir, "loop.rsp", "@loop.rsp")
	for _, c := range []struct {
		args            string
		stop            Stop
		sources, output string
	}{
		{"a.c b.cpp c.S d.o -lm", AtLink, "a.c,b.cpp", "a.out"},
		{"-c -MF x.c -MT y.c -include z.c dir/a.c", AtObject, "dir/a.c", "a.o"},
		{"-x c++ a.txt -x none b.txt -oapp", AtLink, "a.txt", "app"},
		{"-Xclang -E -S a.c", AtAssembly, "a.c", "a.s"},
		{"-c -E a.c -o a.i", AtQuery, "a.c", "a.i"},
		{"-xc-header a.c -o a.pch", AtObject, "", "a.pch"},
		{"-v -o x", AtQuery, "", "x"},
		{"@saved.rsp", AtObject, "a b.c", "a b.o"},
		{"@loop.rsp a.c", AtLink, "a.c", "a.out"},
		{"a.c -o", AtQuery, "a.c", "a.o"},
		{"-c -- -E.c", AtObject, "-E.c", "-E.o"},
	} {
		call := ParseC(strings.Fields(c.args), dir)
		sources := strings.Join(call.Sources(), ",")
		if output := call.OutputOf(sources); call.Stop != c.stop || sources != c.sources || output != c.output {
			t.Errorf("%s: got %v, %q, %q", c.args, call.Stop, sources, output)
		}
	}
}

// GCC is the oracle: it defines each word of the file as a macro's value.
func TestSplitWordsAgreesWithGCC(t *testing.T) {
	const text = `-DA="x y" '-DB=it"s' -DC=a\ b\\c` + "\r\n\t" + `-DD='' -DE="q\"r"`
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "flags", text)
	macros := func(args ...string) string {
		return testenv.Run(t, dir, slices.Concat([]string{testenv.Tool(t, "gcc"), "-E", "-dM", "-xc", "/dev/null"}, args)...)
	}
	if macros(response.SplitWords(text)...) != macros("@flags") {
		t.Errorf("GCC does not read %q", response.SplitWords(text))
	}
}

func TestParseRust(t *testing.T) {
	call := ParseRust(strings.Fields("--crate-name x --edition=2021 src/lib.rs --emit=dep-info,link -C opt-level=3 -Cdebuginfo=0 --test -L a -g"), "")
	if call.Source != "src/lib.rs" || !call.MakesCode() || !call.Optimizes() || !call.HasDebugInfo() || call.Value("--crate-name") != "x" {
		t.Errorf("got %+v", call)
	}
	for _, args := range []string{"-vV", "x.rs --emit=metadata", "- --print=cfg"} {
		if ParseRust(strings.Fields(args), "").MakesCode() {
			t.Errorf("%s makes code", args)
		}
	}
}

func TestWhenRustUsesThinLTO(t *testing.T) {
	for args, want := range map[string]bool{
		"-O": true, "-O -Ccodegen-units=4 --emit=obj": true, "-O -Clto=thin -Ccodegen-units=1": true, "-O --emit=dep-info,link": true,
		"-g": false, "-O -Ccodegen-units=1": false, "-O -Clto": false, "-O -Clto=off": false, "-O --emit=asm,link": false,
	} {
		if got := ParseRust(strings.Fields("x.rs "+args), "").UsesThinLTO(); got != want {
			t.Errorf("%s: got %t", args, got)
		}
	}
}
