package generate_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/kinds/generate"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
	"github.com/whyopt/whyopt/internal/testenv"
)

const (
	warning = "every every/Refused failed refused\n"
	built   = `every every/Scalars passed <i> <u> <f> <d> <b> <the string> -128 18446744073709551615 0.1 2.5 true "text" 100% größer??!
every every/Values missed <V> <F> <Shape> x in f: [4, -1]
every every/Clauses analysis <Cost> <Why> <Name> <Size> <Name> 7 (why): a=1 b
every every/Clauses analysis unknown:
` + warning
)

// generated returns a folder with the builders of every.td.
func generated(t *testing.T, language, namespace, file string) string {
	testenv.Tool(t, "llvm-tblgen-"+testenv.LLVMVersions()[0])
	declarations, err := tablegen.LoadChecked(t.Context(), "", "testdata/every.td")
	if err != nil {
		t.Fatal(err)
	}
	text, err := generate.Language(language)("every.td", namespace, declarations)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	testenv.WriteFile(t, dir, file, string(text))
	return dir
}

func TestCppBuilders(t *testing.T) {
	t.Parallel()
	dir := generated(t, "cpp", "every", "Every.h")
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		prefix := strings.TrimSpace(testenv.Run(t, dir, testenv.Tool(t, "llvm-config-"+version), "--prefix"))
		// Passes are built with either compiler.
		compiler := map[string]string{"19": "g++", "22": "clang++-22"}[version]
		testenv.Run(t, dir, testenv.Tool(t, compiler), "-std=c++17", "-Wall", "-Wextra", "-Werror", "-fno-rtti", "-I.", "-isystem", prefix+"/include",
			testenv.Path(t, "internal/kinds/generate/testdata/every.cpp"), "-L"+prefix+"/lib", "-lLLVM", "-o", "every")
		for remarks, want := range map[string]string{"on": built, "off": warning} {
			if diff := cmp.Diff(want, testenv.Run(t, dir, "./every", remarks)); diff != "" {
				t.Errorf("with remarks %s: %s", remarks, diff)
			}
		}
	})
}

func TestGoBuilders(t *testing.T) {
	t.Parallel()
	dir := generated(t, "go", "main", "builders.go")
	program, err := os.ReadFile("testdata/every.go")
	if err != nil {
		t.Fatal(err)
	}
	run := []string{"go", "run", dir + "/builders.go", testenv.WriteFile(t, dir, "main.go", string(program))}
	if diff := cmp.Diff(built, testenv.Run(t, ".", run...)); diff != "" {
		t.Error(diff)
	}
	testenv.WriteFile(t, dir, "main.go", strings.Replace(string(program), "I: -128", `I: "one"`, 1))
	if result := testenv.Try(t, ".", run...); !strings.Contains(result.Stderr, "as int8 value") {
		t.Errorf("a wrong argument gave %+v", result)
	}
}

func TestAClashInBothLayersIsToldOnce(t *testing.T) {
	testenv.Tool(t, "llvm-tblgen-"+testenv.LLVMVersions()[0])
	file := testenv.WriteFile(t, t.TempDir(), "clash.td", `include "whyopt/OptRemarks.td"
let Layer = Both in {
def Tiled : OptRemark<"Tiled", Passed, "tiled">;
def tiled : OptRemark<"Other", Passed, "other">;
}`)
	declarations, err := tablegen.LoadChecked(t.Context(), "", file)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := generate.Cpp(file, "clash", declarations); err == nil || strings.Count(err.Error(), "rename one") != 1 {
		t.Errorf("got %v", err)
	}
}
