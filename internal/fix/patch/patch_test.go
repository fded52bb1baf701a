package patch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/whyopt/whyopt/internal/testenv"
)

func TestPatchesAsPeopleBringThem(t *testing.T) {
	const hunk, old, new = "@@ -1,3 +1,3 @@\n a\n-b\n+B\n \n", "a\nb\n\nc\n", "a\nB\n\nc\n"
	const plain = "--- a/src/f.c\n+++ b/src/f.c\n" + hunk
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(plain, "\n", "\r\n"))) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for name, c := range map[string]struct{ patch, file, want string }{
		"git, from above":    {"From 1\nSubject: x\n---\ndiff --git a/src/f.c b/src/f.c\nindex 1..2\n" + plain + "-- \n2.39\n", old, new},
		"no prefix":          {"--- f.c\t2020-01-01\n+++ f.c\t2020-01-02\n" + hunk, old, new},
		"against a twin":     {"--- f.c\n+++ twin.c\n" + hunk, old, new},
		"against a backup":   {"--- f.c.orig\n+++ f.c\n" + hunk, old, new},
		"moved lines":        {plain, "x\ny\n" + old, "x\ny\n" + new},
		"trimmed":            {strings.ReplaceAll(plain, "\n \n", "\n\n"), old, new},
		"saved on Windows":   {"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), old, new},
		"UTF-16":             {wide, old, new},
		"for a CRLF file":    {plain, "\ufeffa\r\nb\r\n\r\n", "\ufeffa\r\nB\r\n\r\n"},
		"Latin-1":            {"--- f.c\n+++ f.c\n@@ -1 +1 @@\n-\xe9\n+\xe8", "\xe9\n", "\xe8\n"},
		"no end of line":     {"--- f.c\n+++ f.c\n@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n\\ No newline at end of file\n", "a", "b"},
		"made already":       {plain, new, "error: hunk 1 does not fit"},
		"cut short":          {strings.TrimSuffix(plain, "+B\n \n"), old, "error: line 3: the hunk has not as many"},
		"of an unknown file": {"--- a/g.c\n+++ b/g.c\n" + hunk, old, "error: no such file"},
		"empty":              {"", old, "error: no unified diff"},
		"binary":             {"Binary files a and b differ\n", old, "error: binary file"},
	} {
		dir := t.TempDir()
		path := testenv.WriteFile(t, dir, "src/f.c", c.file)
		testenv.WriteFile(t, dir, "src/twin.c", new)
		testenv.WriteFile(t, dir, "src/f.c.orig", old)
		p, err := Parse([]byte(c.patch), filepath.Dir(path))
		if want, fails := strings.CutPrefix(c.want, "error: "); fails || err != nil {
			if !fails || err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", name, err, c.want)
			}
			continue
		}
		files := Files{}
		if err := p.Apply(files); err != nil || len(files) != 1 || string(files[path]) != c.want {
			t.Errorf("%s: got %q, %v", name, files, err)
		}
	}
}

func TestGitAgreesOnAddedRemovedAndRenamedFiles(t *testing.T) {
	dir, git := t.TempDir(), testenv.Tool(t, "git")
	before := map[string]string{"kept é.c": "1\n2\n3\n", "gone.c": "x\n", "old name.c": strings.Repeat("same\n", 20) + "end\n"}
	after := map[string]string{"kept é.c": "1\ntwo\n3\n", "sub/added.h": "new\n", "new name.c": strings.Repeat("same\n", 20) + "END\n"}
	lay := func(files map[string]string) {
		testenv.Run(t, dir, "sh", "-c", "rm -rf *")
		for name, text := range files {
			testenv.WriteFile(t, dir, name, text)
		}
	}
	testenv.Run(t, dir, git, "init", "-q")
	lay(before)
	testenv.Run(t, dir, git, "add", ".")
	tree := strings.TrimSpace(testenv.Run(t, dir, git, "write-tree"))
	lay(after)
	testenv.Run(t, dir, git, "add", ".")
	text := testenv.Run(t, dir, git, "diff", "--cached", "-M", tree)
	lay(before)

	p, err := Parse([]byte(text), dir)
	files := Files{}
	if err != nil || p.Apply(files) != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	diff, base := files.Diff(dir)
	testenv.Run(t, base, git, "apply", testenv.WriteFile(t, t.TempDir(), "patch", diff))
	if changed := testenv.Run(t, dir, git, "diff", "--stat"); changed != "" {
		t.Errorf("the files differ from git's:\n%s", changed)
	}
	if _, err := os.Stat(filepath.Join(dir, "gone.c")); err == nil {
		t.Error("gone.c is still there")
	}
}
