package code

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// build runs a compiler, given with its flags as one string, on a file of testdata.
func build(t *testing.T, compiler, source string) string {
	t.Helper()
	dir, words := t.TempDir(), strings.Fields(compiler)
	words[0] = testenv.Tool(t, words[0])
	testenv.Run(t, dir, slices.Concat(words, []string{testenv.Path(t, "internal", "program", "code", "testdata", source), "-o", "app"})...)
	return filepath.Join(dir, "app")
}

func open(t *testing.T, path string, options Options) *Binary {
	t.Helper()
	b, err := Open(path, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

func bodyOf(t *testing.T, b *Binary, name string) *Body {
	t.Helper()
	found := b.Find(name)
	if len(found) != 1 {
		t.Fatalf("%d functions are named %s", len(found), name)
	}
	return b.Disassemble(found[0])
}

// newest is the LLVM version whose tools serve as oracles.
func newest() string { return slices.Max(testenv.LLVMVersions()) }

// withClangs adds the compiler lines for each version of clang, whose number replaces the #.
func withClangs(lines []string, clangLines ...string) []string {
	for _, version := range testenv.LLVMVersions() {
		for _, line := range clangLines {
			lines = append(lines, strings.ReplaceAll(line, "#", version))
		}
	}
	return lines
}
