package code

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

func TestRefusalsAndDebugFiles(t *testing.T) {
	path := build(t, "gcc -O2 -g", "shapes.c")
	dir, other := filepath.Dir(path), build(t, "gcc -O1 -g", "shapes.c")
	testenv.WriteFile(t, dir, "tiny.c", "int main(void) { return 0; }\n")
	objcopy := testenv.Tool(t, "objcopy")
	for _, command := range [][]string{
		{objcopy, "--only-keep-debug", "app", "app.debug"},
		{objcopy, "--strip-all", "app", "stripped"},
		{objcopy, "--strip-debug", "app", "lineless"},
		{objcopy, "--strip-all", "--add-gnu-debuglink=app.debug", "app", "linked"},
		{objcopy, "--strip-all", "--add-gnu-debuglink=app.debug", other, "stale"},
		{"gcc", "-c", "tiny.c"},
		{"gcc", "-m32", "-c", "tiny.c", "-o", "narrow.o"},
		{"dd", "if=app", "of=cut", "bs=999", "count=1"},
	} {
		testenv.Run(t, dir, command...)
	}
	for _, test := range []struct {
		file, debugFile string
		want            error
	}{
		{"app", "", nil},
		{"linked", "", nil},
		{"stripped", "app.debug", nil},
		{"stripped", "", ErrStripped},
		{"lineless", "", ErrNoLines},
		{"stale", "", ErrMismatch},
		{"stripped", "tiny.c", object.ErrNotELF},
		{"stale", "app.debug", ErrMismatch},
		{"app.debug", "", ErrNoCode},
		{"tiny.c", "", object.ErrNotELF},
		{".", "", object.ErrNotELF},
		{"tiny.o", "", ErrNotLinked},
		{"narrow.o", "", ErrUnsupported},
		{"cut", "", object.ErrDamaged},
		{"absent", "", os.ErrNotExist},
	} {
		var options Options
		if test.debugFile != "" {
			options.DebugFile = filepath.Join(dir, test.debugFile)
		}
		b, err := Open(filepath.Join(dir, test.file), options)
		if err == nil {
			if err = b.CheckLines(); err == nil && b.Frames(b.Lookup("mark")[0].Range.Start())[0].Location.Line != 8 {
				t.Errorf("%s: mark is not at its line", test.file)
			}
			b.Close()
		}
		if !errors.Is(err, test.want) {
			t.Errorf("%s with %q: got %v, want %v", test.file, test.debugFile, err, test.want)
		}
	}
}

func TestIdentityAndSections(t *testing.T) {
	const flags = "gcc -O2 -g -gno-record-gcc-switches -no-pie -Wl,--build-id=0x0123abcd"
	b := open(t, build(t, flags, "shapes.c"), Options{})
	if id := b.BuildID(); id != "0123abcd" {
		t.Errorf("the build id is %q", id)
	}
	text := b.program.Section(".text")
	if address, ok := b.AddressOf(text.Offset + 1); !ok || address != remark.Address(text.Addr+1) {
		t.Errorf("AddressOf = %v, %t; want %#x", address, ok, text.Addr+1)
	}
	want, _ := b.Section(".debug_abbrev")
	for _, method := range []string{"zlib", "zstd"} {
		testenv.Run(t, filepath.Dir(b.Path), testenv.Tool(t, "llvm-objcopy-"+newest()), "--compress-debug-sections="+method, "app", method)
		got, err := open(t, filepath.Join(filepath.Dir(b.Path), method), Options{}).Section(".debug_abbrev")
		if err != nil || len(got) == 0 || !bytes.Equal(got, want) {
			t.Errorf("%s: %d bytes, want %d: %v", method, len(got), len(want), err)
		}
	}
}

func TestFindAndColdParts(t *testing.T) {
	b := open(t, build(t, "g++ -O2 -g1", "frames.cpp"), Options{})
	for name, want := range map[string]int{
		"get": 2, "Lexer::get": 2, "lib::Lexer::get": 2, "lib::v2::Lexer<long>::get()": 1, "_ZN3lib2v25LexerIcE3getEv": 1,
		"main": 1, "main.cold": 1, "et": 0, "peek": 0,
	} {
		if got := len(b.Find(name)); got != want {
			t.Errorf("Find(%q) gives %d functions, want %d", name, got, want)
		}
	}
	cold := b.Lookup("main.cold")[0]
	body := b.Disassemble(cold)
	if body.Function.Symbol != "main" || body.InstructionAt(cold.Range.Start()) == nil || body.Entry.Range.Start() != body.Function.Range.Start() {
		t.Errorf("main.cold is not part of main's body")
	}
	for _, loop := range body.Loops {
		if loop.Irreducible {
			t.Errorf("the catch that resumes the loop at %v makes it irreducible", loop.Header.Range)
		}
	}
}

// readAll asks a binary for all that it has.
func readAll(path string) (frames int) {
	b, err := Open(path, Options{AllowStripped: true})
	if err != nil {
		return 0
	}
	defer b.Close()
	for _, function := range b.Functions() {
		for _, in := range b.Disassemble(function).Instructions {
			frames += len(b.Frames(in.Address))
		}
	}
	return frames
}

func TestDamageCostsOnlyInformation(t *testing.T) {
	path := build(t, "clang-"+newest()+" -O2 -g -fuse-ld=lld", "shapes.c")
	intact, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	random, readable := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 400
	for range rounds {
		damaged := bytes.Clone(intact)
		for range 30 {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		if readAll(testenv.WriteFile(t, filepath.Dir(path), "damaged", string(damaged))) > 0 {
			readable++
		}
	}
	if readable < rounds/4 {
		t.Errorf("only %d of %d damaged files gave anything", readable, rounds)
	}
}
