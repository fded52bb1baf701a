package cedit

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/rewrite/edittest"
	"github.com/whyopt/whyopt/internal/program/clangast"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// The optimizer acts on restrict and on pragmas, but seldom around a sanitizer's checks. It takes too long for every run.
var optimize = flag.Bool("optimize", os.Getenv("WHYOPT_TEST_SWEEP") != "", "also build each program at -O2")

func clang(t *testing.T) string { return testenv.Tool(t, "clang-"+testenv.LLVMVersions()[0]) }

func editorOf(t *testing.T, gcc bool, flags []string, sources ...string) *Editor {
	e := &Editor{Parser: clangast.Parser{Clang: clang(t)}}
	for _, source := range sources {
		command := clangast.Command{Dir: filepath.Dir(source), Source: source, CXX: strings.HasSuffix(source, "pp"), Flags: flags}
		e.Compiles = append(e.Compiles, Compile{Command: command, GCC: gcc})
	}
	return e
}

func buildAndRun(t *testing.T, path string, flags []string) testenv.Result {
	command := append([]string{clang(t), "-Wno-everything", "-Werror=incompatible-pointer-types", path, "-lm"}, flags...)
	if strings.HasSuffix(path, "pp") {
		command = append(command, "--driver-mode=g++")
	}
	if built := testenv.Try(t, filepath.Dir(path), command...); built.Status != 0 {
		return built
	}
	return testenv.Try(t, filepath.Dir(path), "./a.out")
}

func dialect(file string, gcc bool, flags ...string) edittest.Language {
	return edittest.Language{
		File:   file,
		Editor: func(t *testing.T, path string) rewrite.Editor { return editorOf(t, gcc, flags, path) },
		Run: func(t *testing.T, path string) testenv.Result {
			builds := [][]string{{"-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_SANITIZE_VECTOR"}}
			if *optimize {
				builds = append(builds, []string{"-O2"})
			}
			var all testenv.Result
			for _, build := range builds {
				ran := buildAndRun(t, path, slices.Concat(build, flags))
				if ran.Status != 0 {
					return ran
				}
				all.Stdout += ran.Stdout
			}
			return all
		},
		Helpers: regexp.MustCompile(`\b(?:inverse|quotient|remainder)_u?(?:int|long)\b`),
		Main: func(pairs [][2]string) string {
			text := "__attribute__((noinline)) static void same(const char *name, unsigned (*a)(int), unsigned (*b)(int)) {\n  puts(name);\n  fflush(stdout);\n  alarm(20);\n" +
				"  for (int input = 0; input < 12; input++) if (a(input) != b(input)) { puts(\"differs\"); break; }\n}\nint main(void) {\n"
			for _, pair := range pairs {
				text += fmt.Sprintf("  same(%q, run%s, run%[1]s);\n", pair[1], pair[0])
			}
			return text + "}\n"
		},
	}
}

func TestExamples(t *testing.T) {
	for name, language := range map[string]edittest.Language{
		"loops.c": dialect("a.c", false), "copies.c": dialect("a.c", false), "gcc.c": dialect("a.c", true), "corners.c": dialect("a.c", false),
		"classes.cpp": dialect("a.cpp", false, "-std=c++17"), "library.cpp": dialect("a.cpp", false, "-std=c++17"),
		"modern.cpp": dialect("a.cpp", false, "-std=c++20"), "inline.cpp": dialect("a.cpp", true, "-std=c++20", "-fPIC"),
		"systems.c": dialect("a.c", false), "systems.cpp": dialect("a.cpp", false, "-std=c++17"),
	} {
		t.Run(name, func(t *testing.T) { language.Examples(t, name) })
	}
}

// plan writes some files, and asks for an action at a line of the first.
func plan(t *testing.T, action string, line uint32, files ...[2]string) (map[string]string, error) {
	dir := t.TempDir()
	var sources []string
	for _, file := range files {
		if path := testenv.WriteFile(t, dir, file[0], file[1]); !strings.HasSuffix(path, ".h") {
			sources = append(sources, path)
		}
	}
	at, draft := remark.Location{File: filepath.Join(dir, files[0][0]), Line: line}, (&rewrite.Project{Read: os.ReadFile}).Draft()
	_, err := draft.Make(editorOf(t, false, []string{"-DWIDE=long"}, sources...), rewrite.Request{Action: result.ParseAction(action), At: at, Loop: at})
	changed := map[string]string{}
	for path, text := range draft.Files() {
		changed[filepath.Base(path)] = text
	}
	return changed, err
}

func TestASignatureChangesInEveryUnit(t *testing.T) {
	got, err := plan(t, "const-ref", 3,
		[2]string{"main.c", "#include \"t.h\"\nint main(void) { T t = {0};\nreturn f(t); }\n"},
		[2]string{"t.h", "typedef struct { WIDE a[9]; } T;\nint f(T);\n"},
		[2]string{"t.c", "#include \"t.h\"\nint f(T t) { return t.a[0]; }\n"},
		[2]string{"other.c", "typedef struct { int b[9]; } U;\nstatic int f(U u) { return u.b[0]; }\n"})
	want := map[string]string{
		"main.c": "#include \"t.h\"\nint main(void) { T t = {0};\nreturn f(&t); }\n",
		"t.h":    "typedef struct { WIDE a[9]; } T;\nint f(const T *);\n", "t.c": "#include \"t.h\"\nint f(const T *t) { return t->a[0]; }\n",
	}
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnotherUnitsInstantiationIsChecked(t *testing.T) {
	header := [2]string{"t.h", "template <class B> void fill(B &b) {\n  for (int i = 0; i < b.n; i++) b.p[i] = 0;\n}\n"}
	use := func(name, member string) [2]string {
		return [2]string{name + ".cpp", "#include \"t.h\"\nstruct " + name + " { char *p; " + member + " n; };\nvoid f(" + name + " &b) { fill(b); }\n"}
	}
	if got, err := plan(t, "hoist-load", 2, header, use("A", "int"), use("B", "long")); !strings.Contains(got["t.h"], "const auto n = b.n;") {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := plan(t, "hoist-load", 2, header, use("A", "int"), use("B", "volatile int")); err == nil {
		t.Errorf("a volatile bound is read once in %q", got)
	}
}

func TestAnAttributeInAHeaderKeepsAFunctionFromBeingInlined(t *testing.T) {
	for prototype, isMade := range map[string]bool{
		"int f(int);": true, "int f(int) __attribute__((weak));": false, `__attribute__((target("avx2"))) int f(int);`: false,
		"#define NOINLINE __attribute__((noinline))\nNOINLINE int f(int);": false,
	} {
		got, err := plan(t, "always-inline", 2, [2]string{"a.c", "#include \"a.h\"\nint f(int x) { return x; }\n"}, [2]string{"a.h", prototype + "\n"})
		if (err == nil) != isMade {
			t.Errorf("%q: got %q, %v", prototype, got, err)
		}
	}
}

func TestPointersThatLeadToManyObjectsMeetAllOthers(t *testing.T) {
	const user = "static void add(int *p, int *q) {\n  for (int i = 0; i < 99; i++) p[i] += q[i];\n}\nint own[99], *any;\n"
	for objects, isMade := range map[int]bool{mostTargets / 4: true, 4 * mostTargets: false} {
		text := user
		for i := range objects {
			text += fmt.Sprintf("int a%d[99]; void pick%[1]d(void) { any = a%[1]d; }\n", i)
		}
		if _, err := plan(t, "restrict", 2, [2]string{"a.c", text + "void run(void) { add(own, any); }\n"}); (err == nil) != isMade {
			t.Errorf("with %d objects: %v", objects, err)
		}
	}
}

func TestAStoreThroughSuchAPointerMayReachAnyObject(t *testing.T) {
	text := "static void add(int *p, int *q) {\n  for (int i = 0; i < 99; i++) p[i] += q[i];\n}\nint own[99]; struct S { int *at; } *any;\n"
	for i := range 2 * mostTargets {
		text += fmt.Sprintf("struct S s%d; void pick%[1]d(void) { any = &s%[1]d; }\n", i)
	}
	if got, err := plan(t, "restrict", 2, [2]string{"a.c", text + "void run(void) { any->at = own; add(own, s7.at); }\n"}); err == nil {
		t.Errorf("got %q", got["a.c"][:60])
	}
}

func TestAContainersElementIsTheSameByAnyAccessor(t *testing.T) {
	for _, element := range []string{"all.back()", "all.front()", "all.data()[1]"} {
		text := "#include <vector>\nstruct T { int k, more[20]; };\nstatic std::vector<T> all;\nint f() {\n  T t = " + element + ";\n  all[1].k++;\n  return t.k;\n}\n"
		if _, err := plan(t, "const-ref-local", 5, [2]string{"a.cpp", text}); err == nil || !strings.Contains(err.Error(), "may change") {
			t.Errorf("a copy of %s: got %v", element, err)
		}
	}
}

func TestAFileThatIsSavedMeanwhileIsParsedAsItWasRead(t *testing.T) {
	const text = "void f(char *p, int *n) {\n  for (int i = 0; i < *n; i++) p[i] = 0;\n}\n"
	dir, draft := t.TempDir(), (&rewrite.Project{Read: os.ReadFile}).Draft()
	at := remark.Location{File: testenv.WriteFile(t, dir, "a.c", text), Line: 2}
	if _, err := draft.Text(at.File); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, dir, "a.c", "int mine;\n"+text)
	_, err := draft.Make(editorOf(t, false, nil, at.File), rewrite.Request{Action: result.Action{Verb: result.HoistLoad}, At: at, Loop: at})
	if got := draft.Files()[at.File]; err != nil || !strings.Contains(got, "i < n_local;") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNoHelperIsAddedThatAMacroWouldChange(t *testing.T) {
	_, err := plan(t, "invariant-divisor", 3, [2]string{"a.c", "#define size 100\nvoid f(int *a, int d) {\n  for (int i = 0; i < size; i++) a[i] /= d;\n}\n"})
	if err == nil || !strings.Contains(err.Error(), "macro `size`") {
		t.Errorf("got %v", err)
	}
}

func TestNoHelperTakesTheNameOfOneInAHeader(t *testing.T) {
	got, err := plan(t, "invariant-divisor", 3,
		[2]string{"a.c", "#include \"t.h\"\nvoid f(int *a, int d) {\n  for (int i = 0; i < 99; i++) a[i] /= d;\n}\n"},
		[2]string{"t.h", "static inline unsigned long long inverse_int(int d) { return d; }\n"})
	if err != nil || strings.Contains(got["a.c"], "inverse_int(") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWithoutClangOnlyPragmasAndAttributesAreMade(t *testing.T) {
	path := testenv.WriteFile(t, t.TempDir(), "a.c", "static void f(int *p, int *n) {\n  for (int i = 0; i < *n; i++) p[i] = 0;\n}\n")
	editor := editorOf(t, true, nil, path)
	editor.Parser.Clang = ""
	for action, want := range map[string]string{"loop-pragma:vectorize(assume_safety)": "#pragma GCC ivdep\n", "always-inline": "always_inline)) static inline void", "hoist-load": ""} {
		at, draft := remark.Location{File: path, Line: 2}, (&rewrite.Project{Read: os.ReadFile}).Draft()
		_, err := draft.Make(editor, rewrite.Request{Action: result.ParseAction(action), At: at, Loop: at})
		if errors.Is(err, ErrNoClang) != (want == "") || !strings.Contains(draft.Files()[path], want) {
			t.Errorf("%s: got %q, %v", action, draft.Files()[path], err)
		}
	}
}

func TestAFileThatClangCannotParseIsDeclinedWithItsError(t *testing.T) {
	_, err := plan(t, "hoist-load", 2, [2]string{"a.c", "void f(void) {\n  for (;;) missing[0] = 0;\n}\n"})
	if err == nil || !strings.Contains(err.Error(), "undeclared identifier 'missing'") {
		t.Errorf("got %v", err)
	}
}
