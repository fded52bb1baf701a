package source

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

func TestLinesReadAlikeHoweverSaved(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"plain.c": "first\nsecond\n", "crlf.c": "first\r\nsecond\r\n", "bom.c": "\ufefffirst\nsecond\n", "open.c": "first\nsecond",
	} {
		testenv.WriteFile(t, dir, name, content)
		finder := NewFinder(Options{Dirs: []string{dir}})
		for line, want := range map[uint32]string{1: "first", 2: "second", 3: ""} {
			if got := finder.Excerpt(remark.Location{File: name, Line: line}); got != want {
				t.Errorf("%s:%d is %q, want %q", name, line, got, want)
			}
		}
	}
}

func TestMappingMovesWholeFolders(t *testing.T) {
	dir := t.TempDir()
	moved := testenv.WriteFile(t, dir, "src/a.c", "x\n")
	mapping, err := ParseMapping(`C:\work\app=` + dir)
	if err != nil {
		t.Fatal(err)
	}
	finder := NewFinder(Options{Mappings: []Mapping{mapping}})
	if got := finder.Resolve(`C:\work\app\src\a.c`); got != moved {
		t.Errorf("got %s, want %s", got, moved)
	}
	if other := `C:\work\apple\src\a.c`; finder.Resolve(other) != other {
		t.Errorf("%s was moved too", other)
	}
	if _, err := ParseMapping("nowhere"); err == nil {
		t.Error("a mapping without = was taken")
	}
}

func TestPathThatClangCutShort(t *testing.T) {
	root := t.TempDir()
	want := testenv.WriteFile(t, root, "src/a.c", "x\n")
	if got := NewFinder(Options{Dirs: []string{root + "/out/release"}}).Resolve("src/a.c"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFilesThatAreNotQuoted(t *testing.T) {
	root := t.TempDir()
	outside := testenv.WriteFile(t, t.TempDir(), "private.c", "private\n")
	link := filepath.Join(root, "link.c")
	if err := os.Symlink(outside, link); err != nil {
		t.Fatal(err)
	}
	finder := NewFinder(Options{
		Roots:   []string{root},
		Changed: func(_ string, _ os.FileInfo, content []byte) bool { return bytes.HasPrefix(content, []byte("edited")) },
	})
	for file, want := range map[string]error{
		outside: ErrOutside, link: ErrOutside, filepath.Join(root, "gone.c"): fs.ErrNotExist,
		testenv.WriteFile(t, root, "edited.c", "edited\n"): ErrChanged,
	} {
		if excerpt := finder.Excerpt(remark.Location{File: file, Line: 1}); excerpt != "" || !errors.Is(finder.Problems()[file], want) {
			t.Errorf("%s: got %q and %v, want %v", file, excerpt, finder.Problems()[file], want)
		}
	}
	if _, err := finder.Lines(root); err == nil {
		t.Error("a folder was read")
	}
}
