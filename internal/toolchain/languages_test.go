package toolchain_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/toolchain/doctor"
	"github.com/whyopt/whyopt/remark"
)

var crate = []string{
	"Cargo.toml", "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
	"src/lib.rs", "#[inline(never)]\npub fn total(v: &[f32]) -> f32 {\n    let mut t = 0.0;\n    for x in v {\n        t += x;\n    }\n    t\n}\n",
	"src/main.rs", "fn main() {\n    println!(\"{}\", app::total(std::hint::black_box(&[1.0, 2.0, 4.0])));\n}\n",
}

func checkup(t *testing.T) doctor.Checkup {
	var c doctor.Checkup
	if err := json.Unmarshal([]byte(testenv.Run(t, "", testenv.Whyopt(t), "doctor", "--json")), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

func entryOf(t *testing.T, c doctor.Checkup, name string) doctor.Compiler {
	testenv.Tool(t, name)
	i := slices.IndexFunc(c.Compilers, func(entry doctor.Compiler) bool { return slices.Contains(entry.Names, name) })
	if i < 0 {
		t.Fatalf("doctor does not list %s: %+v", name, c)
	}
	return c.Compilers[i]
}

func TestDoctor(t *testing.T) {
	c := checkup(t)
	if entry := entryOf(t, c, newestClang(t).cc); entry.Tie != remark.TieExact || entry.Plugin == "" {
		t.Errorf("clang: %+v", entry)
	}
	if entry := entryOf(t, c, "g++"); entry.Tie != remark.TieLocated || entry.Names[0] != "gcc" {
		t.Errorf("gcc: %+v", entry)
	}
	if c.Sampling.Method == "none" {
		t.Errorf("sampling: %+v", c.Sampling)
	}
	whyopt := testenv.Whyopt(t)
	t.Setenv("PATH", t.TempDir())
	if text := testenv.Run(t, "", whyopt, "doctor"); !strings.Contains(text, "install clang-22") {
		t.Errorf("with no compilers, doctor says:\n%s", text)
	}
}

func TestCargo(t *testing.T) {
	testenv.Tool(t, "cargo")
	exact := entryOf(t, checkup(t), "rustc").Tie == remark.TieExact
	plain := newProject(t, crate...)
	// Line tables make rustc add an allocated section for gdb, so the plain build has them too.
	plain.run("env", "RUSTFLAGS=-Cdebuginfo=line-tables-only -Cstrip=none", "cargo", "build", "--release", "--offline")
	check := func(t *testing.T, carried bool, env ...string) {
		p := newProject(t, crate...)
		stderr := p.buildNoisily(slices.Concat([]string{"env"}, env, []string{"cargo", "build", "--release", "--offline", "-q"})...)
		if carried && stderr != "" || !carried && !(isOneLineWith(stderr, "source location only") && strings.Contains(stderr, "codegen-units=1")) {
			t.Errorf("said %q", stderr)
		}
		p.wantRemarks("target/release/app", carried, "main.rs", "lib.rs")
		if listed := p.run(p.whyopt, "list", "--json", "target/release/app"); carried && regexp.MustCompile(`"file":"[^/"][^"]*\.rs"`).MatchString(listed) {
			t.Error("a file is named without the folder of its crate")
		}
		if got := p.run("target/release/app"); got != "7\n" {
			t.Errorf("printed %q", got)
		}
		wantSameImage(t, plain.path("target/release/app"), p.path("target/release/app"))
	}
	t.Run("as installed", func(t *testing.T) { check(t, exact) })
	t.Run("without a plugin", func(t *testing.T) { check(t, false, "WHYOPT_CACHE=/dev/null/cache") })
}

func TestStableRustStaysStable(t *testing.T) {
	testenv.Tool(t, "rustc")
	p := newProject(t, "new.rs", "#![feature(never_type)]\nfn main() {}\n")
	if diff := cmp.Diff(p.try("rustc", "new.rs"), p.try(p.whyopt, "build", "rustc", "new.rs")); diff != "" {
		t.Errorf("(-plain +wrapped):\n%s", diff)
	}
}

var goModule = []string{
	"go.mod", "module example.com/app\n\ngo 1.26\n",
	"cmd/main.go", "package main\n\nimport \"example.com/app/pick\"\n\nfunc main() { println(pick.At([]int{7}, 0)) }\n",
	"pick/pick.go", "package pick\n\n//go:noinline\nfunc At(v []int, i int) int { return v[i] }\n",
}

func TestGo(t *testing.T) {
	p := newProject(t, goModule...)
	p.run("go", "build", "-o", "plain", "./cmd")
	// The second build takes both packages from Go's cache.
	for _, output := range []string{"first", "second"} {
		p.build("go", "build", "-o", output, "./cmd")
		p.wantRemarks(output, false, "main.go", "pick.go")
		wantSameImage(t, p.path("plain"), p.path(output))
	}
	if got := p.try("./second"); got.Stderr != "7\n" {
		t.Errorf("the program gave %+v", got)
	}

	t.Setenv("GOBIN", p.path("bin"))
	p.build("sh", "-c", "go install -C cmd")
	p.wantRemarks("bin/cmd", false, "main.go", "pick.go")

	log := t.TempDir()
	p.build("go", "build", "-gcflags=-json=0,"+log, "-o", "logged", "./cmd")
	p.wantRemarks("logged", false, "main.go", "pick.go")
	p.run("test", "-s", log+"/main/main.json")
}

func TestGoFilesOfOneNameAreReported(t *testing.T) {
	p := newProject(t, "go.mod", goModule[1],
		"z/same.go", "package z\n\n//go:noinline\nfunc At[T any](v []T, i int) T { return v[i] }\n",
		"a/same.go", "package main\n\nimport \"example.com/app/z\"\n\nvar v []int\n\nfunc main() { println(v[1], z.At(v, 0)) }\n")
	if stderr := p.buildNoisily("go", "build", "-o", "app", "./a"); !strings.Contains(stderr, "two files named same.go") {
		t.Errorf("said %q", stderr)
	}
}
