package toolchain_test

import (
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/format/section/elfsection"
	"github.com/whyopt/whyopt/internal/testenv"
)

// The library has a loop, and main a call that cannot be inlined, so every compiler remarks on both.
const (
	libraryC = `int total(const int *v, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += v[i];
  return sum;
}
`
	mainC = `int total(const int *, int), printf(const char *, ...);
int v[100] = {1, 2, 4};
int main(int argc, char **argv) { printf("%d\n", total(v, 99 + argc)); return 0; }
`
)

// A project is a folder of sources to build.
type project struct {
	t      *testing.T
	dir    string
	whyopt string
}

// newProject returns main.c and lib.c, and files as pairs of name and content, under a name that
// needs quoting.
func newProject(t *testing.T, files ...string) project {
	p := project{t, filepath.Join(t.TempDir(), "my project"), testenv.Whyopt(t)}
	p.write(append([]string{"main.c", mainC, "lib.c", libraryC}, files...)...)
	return p
}

func (p project) write(files ...string) {
	for pair := range slices.Chunk(files, 2) {
		testenv.WriteFile(p.t, p.dir, pair[0], pair[1])
	}
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) run(command ...string) string {
	p.t.Helper()
	return testenv.Run(p.t, p.dir, command...)
}

func (p project) try(command ...string) testenv.Result {
	p.t.Helper()
	return testenv.Try(p.t, p.dir, command...)
}

// build runs a command under whyopt build, which must succeed with nothing to say.
func (p project) build(command ...string) {
	p.t.Helper()
	if stderr := p.buildNoisily(command...); strings.Contains(stderr, "whyopt:") {
		p.t.Errorf("%q said:\n%s", command, stderr)
	}
}

func (p project) buildNoisily(command ...string) (stderr string) {
	p.t.Helper()
	result := p.try(append([]string{p.whyopt, "build"}, command...)...)
	if result.Status != 0 {
		p.t.Fatalf("%q: exit status %d\n%s%s", command, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stderr
}

// files lists the files in the project.
func (p project) files() (names []string) {
	fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names
}

func (p project) section(binary string) *section.Section {
	p.t.Helper()
	file, err := elf.Open(p.path(binary))
	if err != nil {
		p.t.Fatal(err)
	}
	defer file.Close()
	s, err := elfsection.Open(file)
	if err != nil {
		p.t.Fatalf("%s: %v", binary, err)
	}
	return s
}

// wantRemarks checks that a binary has records about each source, which have code if carried is
// set and otherwise none.
func (p project) wantRemarks(binary string, carried bool, sources ...string) {
	p.t.Helper()
	found := map[string]bool{}
	for record, err := range p.section(binary).All() {
		if err != nil {
			p.t.Fatal(err)
		}
		hasCode := len(record.Copies) > 0 && len(record.Copies[0].Ranges) > 0
		if hasCode == carried {
			found[filepath.Base(record.Location.File)] = true
		}
	}
	for _, source := range sources {
		if !found[source] {
			p.t.Errorf("%s has no record about %s with carried=%v; it has some about %v", binary, source, carried, found)
		}
	}
}

// wantProgram checks the program made of main.c and lib.c.
func (p project) wantProgram(binary string, carried bool) {
	p.t.Helper()
	p.wantRemarks(binary, carried, "main.c", "lib.c")
	if got := p.run(p.path(binary)); got != "7\n" {
		p.t.Errorf("%s printed %q, want 7", binary, got)
	}
}

// wantSameImage checks that two ELF files load the same code and data, build ids aside.
func wantSameImage(t *testing.T, plain, wrapped string) {
	t.Helper()
	if diff := cmp.Diff(loadedSections(t, plain), loadedSections(t, wrapped)); diff != "" {
		t.Errorf("%s differs from a plain build (-plain +wrapped):\n%.2000s", filepath.Base(wrapped), diff)
	}
}

func loadedSections(t *testing.T, path string) map[string]string {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	sections := map[string]string{}
	for _, s := range file.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOBITS && !strings.Contains(s.Name, "build-id") && s.Name != ".note.go.buildid" {
			data, err := s.Data()
			if err != nil {
				t.Fatal(err)
			}
			sections[s.Name] += string(data)
		}
	}
	return sections
}

// A cCompiler is a C compiler and its C++ twin.
type cCompiler struct {
	cc, cxx string
	// llvm is the major version of a clang, whose remarks are carried, and empty for gcc.
	llvm string
}

func (c cCompiler) carries() bool { return c.llvm != "" }

// clang returns a version of clang whose plugin is built, so that no test sees that progress.
func clang(t *testing.T, version string) cCompiler {
	c := cCompiler{"clang-" + version, "clang++-" + version, version}
	testenv.Run(t, "", testenv.Whyopt(t), "plugin-path", testenv.Tool(t, c.cc))
	return c
}

func newestClang(t *testing.T) cCompiler { return clang(t, slices.Max(testenv.LLVMVersions())) }

func gcc(t *testing.T) cCompiler {
	testenv.Tool(t, "g++")
	return cCompiler{cc: "gcc", cxx: "g++"}
}

// eachCompiler runs a test with every clang and with gcc.
func eachCompiler(t *testing.T, test func(t *testing.T, c cCompiler)) {
	testenv.EachLLVM(t, func(t *testing.T, version string) { test(t, clang(t, version)) })
	t.Run("gcc", func(t *testing.T) { test(t, gcc(t)) })
}

// eachFamily runs a test with one clang and with gcc.
func eachFamily(t *testing.T, test func(t *testing.T, c cCompiler)) {
	t.Run("clang", func(t *testing.T) { test(t, newestClang(t)) })
	t.Run("gcc", func(t *testing.T) { test(t, gcc(t)) })
}

// disguise installs a script named as the compiler in a new folder, and returns its path. The
// script runs the shell code, then the compiler.
func disguise(t *testing.T, compiler, code string) string {
	return executable(t, compiler, "real="+testenv.Tool(t, compiler)+"\n"+code+"\nexec $real \"$@\"")
}

type reportOutline struct {
	Hotspots []struct {
		Function string
		Findings []struct{ Kind string }
	}
}

// explains reports whether the hottest code is in a function, and has a finding.
func (r reportOutline) explains(function string) bool {
	return len(r.Hotspots) > 0 && r.Hotspots[0].Function == function && len(r.Hotspots[0].Findings) > 0
}
