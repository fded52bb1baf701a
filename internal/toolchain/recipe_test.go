package toolchain_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// installOnly makes PATH hold programs of these names and no others.
func installOnly(t *testing.T, names ...string) {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
}

func TestParseRecipe(t *testing.T) {
	t.Chdir(newProject(t, "x.cpp", "", "x.rs", "", "x.go", "", "c/a.c", "", "c/b.c", "", "c/b.h", "", "g/a.go", "", "g/a_test.go", "", "r/Cargo.toml", "", "r/src/main.rs", "", "go.mod", "module example.com/m\n").dir)
	installOnly(t, "clang-19", "clang-17", "gcc", "g++", "rustc", "cargo", "go", "ccache")
	for words, want := range map[string]string{
		"main.c lib.c":                     "clang-19 | -O2 main.c lib.c -lm | main.c lib.c",
		"-O0 -I c main.c":                  "clang-19 | -O0 -I c main.c -lm | main.c | unoptimized",
		"lib.c x.cpp":                      "g++ | -O2 lib.c x.cpp -lm | lib.c x.cpp",
		"c":                                "clang-19 | -O2 c/a.c c/b.c -lm | c/a.c c/b.c",
		"gcc main.c -o app":                "gcc | main.c | main.c | unoptimized",
		"ccache gcc -O0 -Os main.c":        "ccache gcc | -O0 -Os main.c | main.c",
		"ccache debug=true gcc -O2 main.c": "ccache debug=true gcc | -O2 main.c | main.c",
		"x.rs":                             "rustc | x.rs -Copt-level=3 --edition=2021 | x.rs",
		"rustc --edition 2024 x.rs":        "rustc | --edition 2024 x.rs | x.rs | unoptimized",
		"rustc -C opt-level=2 x.rs":        "rustc | -C opt-level=2 x.rs | x.rs",
		"r":                                "cargo |  | r/src/main.rs",
		"cargo run --manifest-path r/Cargo.toml --bin x": "cargo | --bin x | r/src/main.rs",
		"cargo --manifest-path=r/Cargo.toml":             "cargo |  | r/src/main.rs",
		"cargo --manifest-path g/Cargo.toml":             "g/Cargo.toml: --manifest-path needs",
		"cargo run -p c --manifest-path r/Cargo.toml in": "cargo | -p c | r/src/main.rs | runs with in",
		"cargo +beta b r":                                "cargo | +beta | r/src/main.rs",
		"cargo bench --bench g r sort":                   "cargo | --bench g | r/src/main.rs | runs with sort --bench",
		"cargo run":                                      "no Cargo.toml",
		"cargo doc r":                                    "cargo doc is not understood",
		"go run -tags c ./g -o c":                        "go | -tags c | g/a.go | runs with -o c",
		"go run x.go g":                                  "go | x.go | x.go | runs with g",
		"go test -run ^$ -race ./g -bench=X -v -args a":  "go | -race | g/a.go g/a_test.go | runs with -test.run=^$ -test.bench=X -test.v a",
		"go test ./g ./c":                                "name one package",
		"cargo --manifest-path":                          "--manifest-path needs",
		"go build -trimpath example.com/m/g":             "go | -trimpath | g/a.go",
		"go build example.com/other":                     "example.com/other is no folder",
		"g":                                              "go |  | g/a.go",
		"go build -gcflags=all=-N x.go":                  "go | -gcflags=all=-N x.go | x.go | unoptimized",
		"clang-22 main.c":                                "clang-22 is not installed, or not on PATH",
		"gone.c":                                         "gone.c: no such source file",
		"gcc -c main.c":                                  "these flags make no program",
		"gcc -O2":                                        "no sources to build",
		"":                                               "no sources to build",
		"ccache":                                         "no sources to build",
		"gcc -O2 -include lib.c main.c c":                "gcc | -O2 -include lib.c main.c c/a.c c/b.c | main.c c/a.c c/b.c",
	} {
		r, err := toolchain.ParseRecipe(strings.Fields(words))
		if err != nil {
			if !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%q: %v, want %q", words, err, want)
			}
			continue
		}
		got := strings.Join(r.Compiler, " ") + " | " + strings.Join(r.Args, " ") + " | " + strings.Join(r.Sources, " ")
		if len(r.RunArgs) > 0 {
			got += " | runs with " + strings.Join(r.RunArgs, " ")
		}
		if r.Unoptimized {
			got += " | unoptimized"
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", words, got, want)
		}
	}
}

func TestRecipeBuildsACopyWithMoreFlags(t *testing.T) {
	c := newestClang(t)
	original, edited := newProject(t), newProject(t, "lib.c", "int total(const int *v, int n) { return ANSWER; }\n")
	t.Chdir(original.dir)
	recipe, err := toolchain.ParseRecipe([]string{c.cc, "-O2", "main.c", "lib.c"})
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	options := toolchain.Options{Dir: edited.dir, Stderr: &stderr}
	_, err = recipe.Build(t.Context(), edited.path("app"), options)
	if failure, ok := errors.AsType[*toolchain.BuildError](err); !ok || failure.Status != 1 || strings.Count(stderr.String(), "error:") != 1 {
		t.Errorf("a compile error gave %v and %q", err, &stderr)
	}
	options.Flags = []string{"-DANSWER=42"}
	if _, err := recipe.Build(t.Context(), edited.path("app"), options); err != nil {
		t.Fatal(err)
	}
	edited.wantRemarks("app", true, "main.c")
	if got := testenv.Run(t, "", edited.path("app")); got != "42\n" {
		t.Errorf("printed %q", got)
	}
}

func TestExtraFlagsReachAWholeBuild(t *testing.T) {
	p := newProject(t, "Makefile", makefile, "lib.c", "int total(const int *v, int n) { return sizeof ANSWER; }\n")
	t.Setenv("WHYOPT_FLAGS", `["-DANSWER=\"a b\""]`)
	p.build("make")
	if got := p.run("./app"); got != "4\n" {
		t.Errorf("printed %q", got)
	}
}
