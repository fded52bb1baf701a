package source

import (
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// lastLineOf returns a finder for a text, and the place of its last line.
func lastLineOf(t *testing.T, text string) (*Finder, remark.Location) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.c", text)
	return NewFinder(Options{Dirs: []string{dir}}), remark.Location{File: "a.c", Line: uint32(1 + strings.Count(text, "\n"))}
}

func TestIsAllRestrict(t *testing.T) {
	for text, want := range map[string]bool{
		"void f(int *restrict a,\r\n const int *__restrict b, int n)\r\n{\r\n if (n) {\r\n while (n--) {": true,
		"void f(int *restrict a, int b[]) {\n for (;;)":                                                   false,
		"void g(int *restrict a) {}\nvoid f(int *a) {\n for (;;)":                                         false,
		"void g(int *restrict a) {}\nvoid f(int *a, int (*h)(int)) {\n for (;;)":                          false,
		"void f(int n) {\n for (;;)":                                                                      false,
	} {
		if finder, at := lastLineOf(t, text); finder.IsAllRestrict(at) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestForbidsVectors(t *testing.T) {
	for text, want := range map[string]bool{
		"#pragma clang loop unroll(disable) vectorize(disable)\nfor (;;)":    true,
		"  # pragma clang loop vectorize_width(1)\n#pragma unroll\nfor (;;)": true,
		"#pragma clang loop vectorize_width(16)\nfor (;;)":                   false,
		"#pragma clang loop vectorize(disable)\nfor (;;)\nfor (;;)":          false,
		"// #pragma clang loop vectorize(disable)\nfor (;;)":                 false,
		"#pragma GCC novector\nfor (;;)":                                     false,
	} {
		if finder, at := lastLineOf(t, text); finder.ForbidsVectors(at, language.Clang) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestRustBase(t *testing.T) {
	for access, want := range map[string]string{"self.rows[a[i]]": "self.rows", "t[i][j]": "t[i]", "t[i].len": "t[i].len"} {
		if got := RustBase(access); got != want {
			t.Errorf("%s: got %q, want %q", access, got, want)
		}
	}
}

func TestRustName(t *testing.T) {
	for _, c := range [][3]string{
		{"<local>", "*total", "total"},
		{"<local>", "<load at a.rs:1>", "the local"},
		{"<call at a.rs:7>", "", "the call at a.rs:7"},
		{"::grow_one", "", "grow_one"},
		{"<T>::f(x)", "", "<T>::f(x)"},
	} {
		if got := RustName(c[0], c[1]); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}
