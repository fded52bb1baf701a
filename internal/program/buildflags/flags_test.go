package buildflags_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/buildflags/survey"
	"github.com/whyopt/whyopt/internal/testenv"
)

// A project has a.c, whose main spends its time calling b.c's step.
type project struct {
	t           *testing.T
	dir, whyopt string
}

func newProject(t *testing.T, compiler string) project {
	p := project{t, t.TempDir(), testenv.Whyopt(t)}
	if testenv.Tool(t, compiler); strings.HasPrefix(compiler, "clang") {
		p.run("plugin-path", compiler)
	}
	testenv.WriteFile(t, p.dir, "a.c", `unsigned step(unsigned);
int main(void) {
  unsigned x = 1;
  for (int i = 0; i < 40000000; i++) x = step(x);
  return x == 7;
}
`)
	testenv.WriteFile(t, p.dir, "b.c", "#ifndef HINT\n#define HINT noinline\n#endif\n__attribute__((HINT)) unsigned step(unsigned x) { return (x * x + 3) * (x >> 3 | 1) * x; }\n")
	return p
}

func (p project) try(args ...string) testenv.Result {
	return testenv.Try(p.t, p.dir, append([]string{p.whyopt}, args...)...)
}

func (p project) run(args ...string) string {
	p.t.Helper()
	return testenv.Run(p.t, p.dir, append([]string{p.whyopt}, args...)...)
}

// build runs compiler calls, given as lines of words.
func (p project) build(compiler string, calls ...string) {
	p.t.Helper()
	for _, call := range calls {
		p.run(append([]string{"build", compiler}, strings.Fields(call)...)...)
	}
}

func (p project) survey(wantStatus int, args ...string) (s survey.Survey) {
	p.t.Helper()
	result := p.try(append([]string{"flags", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &s); err != nil || result.Status != wantStatus {
		p.t.Fatalf("flags %q gave %+v", args, result)
	}
	return s
}

// wantFlags checks a function's flags against NAME=VALUE words.
func (p project) wantFlags(binary, function, want string) {
	p.t.Helper()
	got := p.survey(0, binary, "--function", function).Functions[0].Flags
	for word := range strings.FieldsSeq(want) {
		if name, value, _ := strings.Cut(word, "="); got[name] != value {
			p.t.Errorf("%s has %s=%s, want %s", function, name, got[name], value)
		}
	}
}

// eachBuild runs a test with each compiler and way of linking.
func eachBuild(t *testing.T, test func(t *testing.T, p project, compiler, compile, link string)) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		for _, mode := range [][2]string{{"-fno-lto", ""}, {"-flto", "-fuse-ld=lld"}, {"-flto=thin", "-fuse-ld=lld"}, {"-flto", "-fuse-ld=bfd"}} {
			t.Run(mode[0]+mode[1], func(t *testing.T) {
				test(t, newProject(t, "clang-"+version), "clang-"+version, "-O2 -c "+mode[0], "-O2 a.o b.o -o app "+mode[0]+" "+mode[1])
			})
		}
	})
	t.Run("gcc", func(t *testing.T) { test(t, newProject(t, "gcc"), "gcc", "-O2 -c", "a.o b.o -o app") })
}

func TestIncompatibleModulesAreCaught(t *testing.T) {
	eachBuild(t, func(t *testing.T, p project, compiler, compile, link string) {
		p.build(compiler, compile+" a.c", compile+" b.c -fshort-enums -msoft-float", link)
		result := p.try("flags", "app")
		strict := p.try(slices.Concat([]string{"build", "--strict-flags", compiler}, strings.Fields(link))...)
		for _, want := range []string{"short-enums is off in a.c, but on in b.c", "float-abi is hard in a.c, but soft in b.c"} {
			if result.Status != 1 || !strings.Contains(result.Stdout, want) || strict.Status != 1 || !strings.Contains(strict.Stderr, want) {
				t.Errorf("want %q from flags: %+v\nand from the strict link: %+v", want, result, strict)
			}
		}
		if _, err := os.Stat(filepath.Join(p.dir, "app")); err == nil {
			t.Error("the refused link left its output")
		}
	})
}

func TestEachFunctionKeepsItsOwn(t *testing.T) {
	eachBuild(t, func(t *testing.T, p project, compiler, compile, link string) {
		p.build(compiler, compile+" a.c -fomit-frame-pointer -O3", compile+" b.c -fno-omit-frame-pointer -Os -ffast-math -fno-finite-math-only -fstack-protector-all")
		p.run("build", "--strict-flags", "sh", "-c", compiler+" "+link)
		p.wantFlags("app", "main", "frame-pointer=none opt-level=3 associative-math=off short-enums=off")
		p.wantFlags("app", "step", "frame-pointer=all opt-level=s associative-math=on finite-math-only=off stack-protector=all")
		if text := strings.Join(strings.Fields(p.run("flags", "app")), " "); !strings.Contains(text, "all: step (b.c)") || strings.Contains(text, "between modules") {
			t.Errorf("flags printed %s", text)
		}
	})
}

func TestArchivesAreSurveyed(t *testing.T) {
	for _, build := range [][3]string{{"gcc", "", "rc"}, {newestClang(), "", "rcT"}, {newestClang(), "-flto=thin", "rcS"}} {
		p := newProject(t, build[0])
		p.build(build[0], "-O2 -c a.c "+build[1], "-O2 -c b.c -fshort-enums "+build[1])
		testenv.Run(t, p.dir, build[0], "-c", "b.c", "-o", "plain.o")
		testenv.Run(t, p.dir, "ar", build[2], "lib.a", "plain.o", "a.c", "b.o")
		testenv.Run(t, p.dir, "ar", build[2], "none.a", "plain.o")
		want := []survey.Conflict{{Flag: "short-enums", Values: [2]string{"off", "on"}, Sources: [2]string{"a.c", "b.c"}}}
		if got := p.survey(1, "a.o", "lib.a").Conflicts; !slices.Equal(got, want) {
			t.Errorf("%q: the conflicts are %v", build, got)
		}
		if result := p.try("flags", "none.a"); result.Status != 2 || !strings.Contains(result.Stderr, "holds no compile flags") {
			t.Errorf("%q: an archive without flags gave %+v", build, result)
		}
	}
}

func newestClang() string { return "clang-" + slices.Max(testenv.LLVMVersions()) }

// The compiler is the oracle: two modules conflict exactly when it lays their types out differently.
func TestConflictsFollowTheABI(t *testing.T) {
	p := newProject(t, newestClang())
	testenv.WriteFile(t, p.dir, "types.c", `enum e { E }; struct s { char c; long l; }; struct b { char c : 1; int i : 1; };
int abi[] = {sizeof(enum e), sizeof L' ', sizeof(struct s), sizeof(struct b), __LDBL_MANT_DIG__};`)
	testenv.WriteFile(t, p.dir, "flags.rsp", "-fshort-enums")
	layout := func(flags string) string {
		p.build(newestClang(), "-c types.c -o other.o "+flags)
		return testenv.Run(t, p.dir, "objdump", "-s", "-j", ".data", "other.o")
	}
	plain := layout("")
	testenv.Run(t, p.dir, "cp", "other.o", "plain.o")
	for _, flags := range []string{
		"-fshort-enums", "-fshort-enums -fno-short-enums", "@flags.rsp", "-Xclang -fshort-enums", "-fshort-enums -fno-integrated-cc1", "-fshort-wchar",
		"-fpack-struct", "-fpack-struct=2", "-mlong-double-64", "-mlong-double-128", "-mms-bitfields", "-funsigned-char -O3 -fPIC",
	} {
		differs := layout(flags) != plain
		if result := p.try("flags", "plain.o", "other.o"); result.Status > 1 || differs != (result.Status == 1) {
			t.Errorf("%s: the layout differs: %v; flags gave %+v", flags, differs, result)
		}
	}
}

func TestFloatABIsOfOtherTargets(t *testing.T) {
	p := newProject(t, newestClang())
	for _, c := range []struct{ a, b, conflict string }{
		{"--target=armv7a-linux-gnueabihf", "--target=armv7a-linux-gnueabi -mthumb", "float-abi"},
		{"--target=armv7a-linux-gnueabi -mfloat-abi=hard", "--target=armv7a-linux-gnueabihf", ""},
		{"--target=armv7a-linux-gnueabi -mfloat-abi=softfp", "--target=armv7a-linux-gnueabi -msoft-float", ""},
		{"--target=riscv64-linux-gnu", "--target=riscv64-linux-gnu -mabi=lp64", "target-abi"},
	} {
		p.build(newestClang(), "-O2 -c a.c "+c.a, "-O2 -c b.c "+c.b)
		s := p.survey(min(1, len(c.conflict)), "a.o", "b.o", "--function", "step")
		if c.conflict != "" && (len(s.Conflicts) != 1 || s.Conflicts[0].Flag != c.conflict) {
			t.Errorf("%+v: got %v", c, s.Conflicts)
		}
	}
}

// Neither opt nor llc sees the command line that the IR came from.
func TestFlagsTravelInTheIR(t *testing.T) {
	p := newProject(t, newestClang())
	p.build(newestClang(), "-O1 -S -emit-llvm -fpack-struct=4 -freciprocal-math -fsanitize=undefined b.c", "-O3 -c b.ll")
	p.wantFlags("b.o", "step", "pack-struct=4 reciprocal-math=on opt-level=1 sanitizers=undefined")
}

func TestReportsNameFlags(t *testing.T) {
	for _, c := range []struct{ compiler, flags, kind, message string }{
		{newestClang(), "-O0", "whyopt/BuiltUnoptimized", "step in b.c was built with the optimizer off"},
		{"gcc", "-O0", "whyopt/BuiltUnoptimized", "step in b.c was built with the optimizer off"},
		{newestClang(), "-Os", "whyopt/BuiltForSize", "(-Os)"},
		{newestClang(), "-fsanitize=shift -fsanitize-trap=all", "whyopt/BuiltWithSanitizer", "-fsanitize=shift"},
		{newestClang(), "-flto -DHINT=used -msse4.2", "llvm/NeverInline", "step (b.c) has the target-features crc32, popcnt"},
	} {
		p := newProject(t, c.compiler)
		lto := map[bool]string{true: " -flto -fuse-ld=lld"}[strings.Contains(c.flags, "-flto")]
		p.build(c.compiler, "-O2 -c b.c "+c.flags, "-O2 a.c b.o -o app"+lto)
		p.run("profile", "--", "./app")
		var report struct {
			Hotspots []struct {
				Function string
				Findings []struct{ Kind, Message string }
			}
		}
		if err := json.Unmarshal([]byte(p.run("report", "--json", "app", "--profile", "whyopt.pprof")), &report); err != nil {
			t.Fatal(err)
		}
		found := false
		for _, h := range report.Hotspots {
			for _, f := range h.Findings {
				found = found || h.Function == "step" && f.Kind == c.kind && strings.Contains(f.Message, c.message)
				if h.Function == "main" && strings.HasPrefix(f.Kind, "whyopt/Built") {
					t.Errorf("%s: main has the finding %v", c.flags, f)
				}
			}
		}
		if !found {
			t.Errorf("%+v: got %+v", c, report)
		}
	}
}

func TestBadInput(t *testing.T) {
	p := newProject(t, "gcc")
	testenv.Run(t, p.dir, "gcc", "a.c", "b.c", "-o", "plain")
	p.build("gcc", "-O2 a.c b.c -o app")
	for args, want := range map[string]string{
		"": "name a program", "plain": "build it with whyopt build", "a.c": "not an ELF", "gone": "no such file", "app --function other": "no function named",
	} {
		if result := p.try(append([]string{"flags"}, strings.Fields(args)...)...); result.Status != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%q gave %+v, want %q", args, result, want)
		}
	}
	testenv.Run(t, p.dir, "sh", "-c", "objcopy --only-keep-debug app app.debug && strip app")
	if s := p.survey(0, "app", "--debug-file", "app.debug", "--function", "step"); s.Functions[0].Source != "b.c" {
		t.Errorf("with a debug file: %+v", s.Functions)
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	page, err := os.ReadFile(testenv.Path(t, "docs", "flags.md"))
	for _, flag := range buildflags.Table() {
		if !strings.Contains(string(page), "`"+flag.Name+"`") {
			t.Errorf("docs/flags.md lacks %s (%v)", flag.Name, err)
		}
	}
}
