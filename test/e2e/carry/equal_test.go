package carry

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

func TestCsmithProgramsAreUnchanged(t *testing.T) {
	csmith := testenv.Tool(t, "csmith")
	flags := []string{"-O2", "-O3 -march=x86-64-v3", "-O2 -g", "-Os", "-O1", "-O2 -flto=thin -fuse-ld=lld-$V", "-O2 --target=aarch64-linux-gnu"}
	versions := testenv.LLVMVersions()
	for seed := range sized(4, 200) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			w := newTwin(t, versions[seed%len(versions)])
			testenv.Run(t, w.dir, csmith, "--seed", strconv.Itoa(seed+1), "--max-funcs", "6", "--output", "random.c")
			if records := w.buildBoth("$CC -I/usr/include/csmith random.c -o app " + flags[seed%len(flags)]); countExact(records) == 0 {
				t.Errorf("none of %d records has an exact tie", len(records))
			}
		})
	}
}

func TestEachModeOfCompilingIsUnchanged(t *testing.T) {
	modes := []string{
		"-O0", "-O1", "-O2", "-O3 -ffast-math -march=x86-64-v4", "-Os", "-Oz", "-Og -g",
		"-O2 -fsanitize=address,undefined", "-O2 -fsanitize=thread", "-O1 -fsanitize=memory",
		"-O2 -fprofile-generate", "-O2 -fprofile-instr-generate -fcoverage-mapping", "-O2 -fprofile-use=counts.profdata",
		"-O2 -Xclang -fmerge-functions", "-O2 -mfunction-return=thunk-extern -mretpoline", "-O2 -fcf-protection -fstack-protector-all -fPIC -shared",
		"-O2 -flto=thin -fuse-ld=lld-$V", "-O2 -flto -fuse-ld=lld-$V -fwhole-program-vtables -fvisibility=hidden",
		"-O2 -Rpass=loop-vectorize -Rpass-missed=inline", "-O2 -mllvm -fast-isel", "-Oz --target=aarch64-linux-gnu",
	}
	eachCase(t, modes, func(t *testing.T, version, flags string) {
		w := newTwin(t, version)
		if err := os.CopyFS(w.dir, os.DirFS("testdata")); err != nil {
			t.Fatal(err)
		}
		const command = "$CXX -std=c++20 -Wall features.cpp -o app "
		if strings.Contains(flags, "profile-use") {
			trainPGO(w, command+"-O2")
		}
		// whyopt adds line tables where there are none. For those alone, clang gives an unwind entry
		// to each function that had none, and AddressSanitizer's descriptions of globals a file name.
		records := w.buildBoth(command + "-gline-tables-only " + flags)
		if len(records) == 0 || flags != "-O0" && countExact(records) == 0 {
			t.Errorf("there are %d records, with %d exact ties", len(records), countExact(records))
		}
		code := w.disassemble()
		for _, c := range claimsOf(records, "exact") {
			if !c.isRefusedCall() {
				continue
			}
			if err := code.checkCall(c.copy, c.callee()); err != nil {
				t.Errorf("%s in %s at %v: %v", c.Kind, c.Function, c.Location, err)
			}
		}
	})
}

func TestAFailedBuildFailsAlike(t *testing.T) {
	sources := map[string]string{
		"syntax":    "int main(void) { return }",
		"optimizer": "void f(int *a) {\n#pragma clang loop vectorize(enable)\nwhile (*a) a += *a;\n*a = 1; }\nint main(void) {}",
		"back end":  `void bad(void) __attribute__((error("no"))); int main(void) { bad(); }`,
		"assembler": `int main(void) { __asm__("bogus"); }`,
	}
	eachCase(t, []string{"syntax", "optimizer", "back end", "assembler"}, func(t *testing.T, version, name string) {
		w := newTwin(t, version)
		warmUp(w)
		testenv.WriteFile(t, w.dir, "bad.c", sources[name])
		const script = "$CC -O2 -Werror -gline-tables-only -c bad.c"
		if plain, carried := w.try(script, false), w.try(script, true); plain.Status == 0 || carried != plain {
			t.Errorf("the plain build gave %+v, and whyopt's %+v", plain, carried)
		}
	})
}

func TestTheComparisonSeesAChangedConstant(t *testing.T) {
	w := newTwin(t, slices.Max(testenv.LLVMVersions()))
	testenv.WriteFile(t, w.dir, "a.c", "int datum = DATA; int main(void) { return CODE; }")
	w.run("$CC a.c -DDATA=1 -DCODE=1 -o plain; $CC a.c -DDATA=2 -DCODE=1 -o .data; $CC a.c -DDATA=1 -DCODE=2 -o .text", false)
	for _, name := range []string{".data", ".text"} {
		if got := differingSections(t, filepath.Join(w.dir, "plain"), filepath.Join(w.dir, name)); !slices.Equal(got, []string{name}) {
			t.Errorf("%q differ, want %s", got, name)
		}
	}
}
