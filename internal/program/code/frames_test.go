package code

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// checkFrames compares the frames of a spread of addresses with llvm-symbolizer's, and returns the
// depth of the deepest.
func checkFrames(t *testing.T, b *Binary) (deepest int) {
	t.Helper()
	var addresses []string
	for _, function := range b.Functions() {
		if b.UnitAt(function.Range.Start()) != nil && function.Parent == nil {
			for _, in := range b.Disassemble(function).Instructions {
				addresses = append(addresses, in.Address.String())
			}
		}
	}
	command := []string{testenv.Tool(t, "llvm-symbolizer-"+newest()), "--output-style=JSON", "--no-demangle", "--obj", b.Path}
	for i := 0; i < len(addresses); i += 1 + len(addresses)/3000 {
		command = append(command, addresses[i])
	}
	var answers []struct {
		Address remark.Address
		Symbol  []struct {
			FunctionName, FileName string
			Line, Column           uint32
		}
	}
	if err := json.Unmarshal([]byte(testenv.Run(t, "", command...)), &answers); err != nil || len(answers) < 300 {
		t.Fatalf("%d answers: %v", len(answers), err)
	}
	for _, answer := range answers {
		frames := b.Frames(answer.Address)
		deepest = max(deepest, len(frames))
		var got, want []string
		for i, frame := range frames {
			if i == 0 && b.PlaceOf(answer.Address).Borrowed {
				frame.Location = remark.Location{}
			}
			got = append(got, fmt.Sprint(frame.Location, " ", cmp.Or(frame.Symbol, frame.Name)))
		}
		for i, s := range answer.Symbol {
			if i == len(answer.Symbol)-1 {
				s.FunctionName = frames[len(frames)-1].Symbol // it picks among aliases and parts its own way
			}
			want = append(want, fmt.Sprint(remark.Location{File: filepath.Clean(s.FileName), Line: s.Line, Column: s.Column}, " ", s.FunctionName))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("at %v:\ngot  %q\nwant %q", answer.Address, got, want)
		}
	}
	return deepest
}

func TestFramesAgreeWithSymbolizer(t *testing.T) {
	compilers := withClangs([]string{"g++ -g", "g++ -gdwarf-4 -g1 -gz", "g++ -g -flto"},
		"clang++-# -gline-tables-only", "clang++-# -gdwarf-4 -gsplit-dwarf", "clang++-# -g -gsplit-dwarf -fuse-ld=lld",
		"clang++-# -g -gdwarf64 -flto -fuse-ld=lld -Wl,--compress-debug-sections=zstd", "clang++-# -gdwarf-4 -gline-tables-only -fuse-ld=lld")
	for _, compiler := range compilers {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			b := open(t, build(t, compiler+" -O2 -ffunction-sections -Wl,--gc-sections", "frames.cpp"), Options{})
			if deepest := checkFrames(t, b); deepest < 5 {
				t.Errorf("the deepest inlining has %d frames", deepest)
			}
			unit := b.UnitAt(b.Lookup("main")[0].Range.Start())
			if unit.Directory != filepath.Dir(b.Path) || !hasPart(unit.Producer, "clang version", "GNU") {
				t.Errorf("the unit is %+v", unit)
			}
		})
	}
}

// Each of these stores the same debug information in another way, so the plain one is the oracle.
func TestFramesSurviveEachPackingOfDebugInformation(t *testing.T) {
	const compiler = "g++ -O2 -g"
	plain := open(t, build(t, compiler, "frames.cpp"), Options{})
	shared := func(flags ...string) func() string {
		return func() string {
			dir := t.TempDir()
			testenv.Run(t, dir, "sh", "-c", `cp "$0" app; cp "$0" twin`, plain.Path)
			testenv.Run(t, dir, slices.Concat([]string{testenv.Tool(t, "dwz"), "-m", "common", "app", "twin"}, flags)...)
			return filepath.Join(dir, "app")
		}
	}
	describe := func(b *Binary) (lines []string) {
		for _, in := range bodyOf(t, b, "main").Instructions {
			for _, frame := range b.Frames(in.Address) {
				lines = append(lines, fmt.Sprint(in.Address, frame.Symbol, frame.Name, filepath.Base(frame.Location.File), frame.Location.Line, frame.Instance.Declared.Line))
			}
		}
		return lines
	}
	for name, pack := range map[string]func() string{
		"dwz -m":           shared(),
		"dwz -m --dwarf-5": shared("--dwarf-5"),
		"type units":       func() string { return build(t, compiler+" -gsplit-dwarf -fdebug-types-section", "frames.cpp") },
		"zlib-gnu":         func() string { return build(t, compiler+" -gz=zlib-gnu", "frames.cpp") },
	} {
		if want, got := describe(plain), describe(open(t, pack(), Options{})); !slices.Equal(got, want) {
			t.Errorf("%s: got %d frames, want %d:\n%.300q\n%.300q", name, len(got), len(want), strings.Join(got, "; "), strings.Join(want, "; "))
		}
	}
}

func TestFramesOfGoAndRust(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "app.rs", `fn main() { println!("{}", std::env::args().map(|a| a.len()).sum::<usize>()); }`)
	t.Run("rust", func(t *testing.T) {
		testenv.Run(t, dir, testenv.Tool(t, "rustc"), "-O", "-Cdebuginfo=1", "app.rs")
		b := open(t, filepath.Join(dir, "app"), Options{})
		checkFrames(t, b)
		bodyOf(t, b, "app::main")
	})
	t.Run("go", func(t *testing.T) { checkFrames(t, open(t, testenv.Whyopt(t), Options{})) })
}

func TestSplitUnitsInAPackageOrMissing(t *testing.T) {
	path := build(t, "clang++-"+newest()+" -O2 -g -gsplit-dwarf", "frames.cpp")
	dir := filepath.Dir(path)
	testenv.Run(t, dir, testenv.Tool(t, "llvm-dwp-"+newest()), "-e", "app", "-o", "app.dwp")
	units, _ := filepath.Glob(filepath.Join(dir, "*.dwo"))
	if len(units) != 1 || os.Remove(units[0]) != nil {
		t.Fatalf("the split units are %q", units)
	}
	if deepest := checkFrames(t, open(t, path, Options{})); deepest < 5 {
		t.Errorf("the deepest inlining has %d frames", deepest)
	}

	if err := os.Remove(path + ".dwp"); err != nil {
		t.Fatal(err)
	}
	b := open(t, path, Options{})
	start := b.Lookup("main")[0].Range.Start()
	if missing, frames := b.UnitAt(start).MissingSplitFile, b.Frames(start); missing != units[0] || !strings.HasSuffix(frames[0].Location.File, "frames.cpp") {
		t.Errorf("missing %q, frames %+v", missing, frames)
	}
}

func TestLineZeroBorrowsFromTheSameInstance(t *testing.T) {
	b := open(t, build(t, "clang++-"+newest()+" -O2 -gline-tables-only", "frames.cpp"), Options{})
	body := bodyOf(t, b, "main")
	own := map[Place]bool{}
	for _, in := range body.Instructions {
		own[b.PlaceOf(in.Address)] = true
	}
	borrowed := 0
	for place := range own {
		if place.Borrowed && !place.Location.IsZero() {
			if borrowed++; !own[Place{Location: place.Location, Instance: place.Instance}] {
				t.Errorf("%v is not a line of %s", place.Location, place.Instance.Name)
			}
		}
	}
	if borrowed == 0 {
		t.Error("no instruction has line 0")
	}
}
