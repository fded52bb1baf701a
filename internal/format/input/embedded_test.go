package input

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

const loop = "void NAME(int *restrict a, int *b, int n) { for (int i = 0; i < n; i++) a[i] += b[i]; }"

func compileLoop(t *testing.T, dir, name string, flags ...string) string {
	testenv.WriteFile(t, dir, name+".c", strings.ReplaceAll(loop, "NAME", name))
	testenv.Run(t, dir, append([]string{testenv.Whyopt(t), "build", testenv.Tool(t, "clang-22"), "-O2", "-c", name + ".c"}, flags...)...)
	return filepath.Join(dir, name+".o")
}

func TestArchivesHoldTheirMembersRecords(t *testing.T) {
	dir := t.TempDir()
	first, second := compileLoop(t, dir, "first"), compileLoop(t, dir, "one_with_a_name_too_long_for_the_header")
	testenv.WriteFile(t, dir, "notes", "odd")
	want := readClean(t, first, second)
	for name, flags := range map[string][]string{"gnu.a": {"rc"}, "thin.a": {"rcT"}, "bsd.a": {"--format=bsd", "rc"}} {
		testenv.Run(t, dir, slices.Concat([]string{testenv.Tool(t, "llvm-ar-22")}, flags, []string{name, "first.o", "notes", filepath.Base(second)})...)
		formattest.Same(t, want, readClean(t, filepath.Join(dir, name)))
	}
	if err := os.Truncate(first, 200); err != nil {
		t.Fatal(err)
	}
	records, warnings := read(t, filepath.Join(dir, "thin.a"))
	if formattest.Same(t, readClean(t, second), records); len(warnings) != 1 || !strings.Contains(warnings[0], "member first.o is lost") {
		t.Errorf("warnings: %q", warnings)
	}
}

// The call's own relocation shows where it is.
func TestEachEncodingOfRelocations(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "calls.c", `void one(int), two(int);
void first(int n) { one(n); one(n + 1); }
void second(int n) { one(0); for (int i = 0; i < n; i++) two(i); one(2); }
`)
	for _, flags := range []string{
		"--target=x86_64 -Wa,--crel,--allow-experimental-crel", "--target=i386 -Wa,--crel,--allow-experimental-crel",
		"--target=i386", "--target=riscv64", "--target=loongarch64 -mrelax -mcmodel=normal", "--target=avr -mmcu=atmega328",
	} {
		testenv.Run(t, dir, append([]string{testenv.Whyopt(t), "build", testenv.Tool(t, "clang-22"), "-O2", "-c", "calls.c"}, strings.Fields(flags)...)...)
		var want remark.Address
		for line := range strings.Lines(testenv.Run(t, dir, testenv.Tool(t, "llvm-readelf-22"), "-r", "calls.o")) {
			if words := strings.Fields(line); slices.Contains(words, "two") {
				fmt.Sscanf(words[0], "%x", &want)
			}
		}
		if !slices.ContainsFunc(readClean(t, filepath.Join(dir, "calls.o")), func(r *remark.Record) bool {
			callee, _ := r.Arg("Callee")
			return r.Name == "NoDefinition" && callee.Value == "two" &&
				slices.ContainsFunc(r.Copies[0].Ranges, func(code remark.Range) bool { return code.Contains(want) })
		}) {
			t.Errorf("%s: no record is tied to the call at %#x", flags, want)
		}
	}
}

func TestWebAssembly(t *testing.T) {
	dir := t.TempDir()
	objects := []string{compileLoop(t, dir, "kept", "--target=wasm32", "-msimd128"), compileLoop(t, dir, "dropped", "--target=wasm32", "-msimd128")}
	testenv.Run(t, dir, testenv.Tool(t, "wasm-ld-22"), "--no-entry", "--export=kept", "-o", "linked.wasm", objects[0], objects[1])
	vectorized := func(path string) map[string]bool {
		hasCode := map[string]bool{}
		for _, r := range readClean(t, path) {
			if r.Name == "Vectorized" {
				hasCode[r.Function] = slices.ContainsFunc(r.Copies, func(c remark.Copy) bool { return len(c.Ranges) > 0 })
			}
		}
		return hasCode
	}
	if got := vectorized(objects[1]); !got["dropped"] {
		t.Errorf("the object's loop has no code: %v", got)
	}
	if got := vectorized(filepath.Join(dir, "linked.wasm")); len(got) != 2 || !got["kept"] || got["dropped"] {
		t.Errorf("the module's loops have code: %v", got)
	}
}

func TestCodeWithoutRemarksSaysHowToGetThem(t *testing.T) {
	for _, target := range []string{"--target=x86_64-linux-gnu", "--target=wasm32"} {
		refused(t, filepath.Join(formattest.Compile(t, "clang++-22", target), "a.o"), "whyopt build")
	}
}
