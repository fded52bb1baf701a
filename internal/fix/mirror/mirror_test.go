package mirror

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestWritesInALinkedTreeStayThere(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "work")
	files := map[string]string{}
	for _, name := range []string{"work/near", "work/sub/deep", "lib/patched.h", "lib/other.h", "data/named", "data/absolute"} {
		files[name] = testenv.WriteFile(t, outer, name, "old")
	}
	must(t, os.Symlink("../lib/other.h", filepath.Join(dir, "link")))
	tree := Linked(filepath.Join(t.TempDir(), "tree"))
	must(t, tree.CopyNearby(dir))
	must(t, tree.Write(files["lib/patched.h"], strings.NewReader("new"), 0o600))
	for word, want := range map[string]string{
		"../data/named": "../data/named", "--to=" + files["data/absolute"]: "--to=" + tree.Path(files["data/absolute"]),
		"-I" + outer: "-I" + tree.Path(outer), "-I/usr/include": "-I/usr/include", "/dev/null": "/dev/null", "/pattern/": "/pattern/", "-O2": "-O2",
	} {
		if got, err := tree.Adopt(word, dir); got != want || err != nil {
			t.Errorf("%s becomes %s (%v), want %s", word, got, err, want)
		}
	}
	testenv.Run(t, tree.Path(dir), "sh", "-c", "for f in near sub/deep link ../data/named ../data/absolute fresh; do printf new > $f; done")
	for _, path := range files {
		wantContent(t, path, "old")
	}
	wantContent(t, tree.Path(dir)+"/../lib/patched.h", "new")
	wantContent(t, tree.Path(dir)+"/../lib/other.h", "old")
	if _, err := os.Stat(filepath.Join(dir, "fresh")); err == nil {
		t.Error("a new file reached the original folder")
	}
}

func TestAProjectCopyNamesItselfAndIsOutOfDate(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	source, object := testenv.WriteFile(t, root, "src/a.c", root), testenv.WriteFile(t, root, "build/a.o", "\x00"+root)
	must(t, os.Chtimes(object, time.Time{}, time.Now().Add(time.Hour)))
	rules := testenv.WriteFile(t, root, "build/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL="+root+"\n-I"+root+"/src "+root+" "+root+"2 /x"+root)
	linked := testenv.WriteFile(t, outside, "file", "old")
	for name, target := range map[string]string{"absolute": filepath.Dir(source), "outside": outside, "cycle": ".", "dangling": "nowhere"} {
		must(t, os.Symlink(target, filepath.Join(root, name)))
	}
	if got := RootOf(filepath.Dir(rules)); got != root {
		t.Errorf("the root is %s, want %s", got, root)
	}
	project, err := Survey(root, "")
	must(t, err)
	tree, err := project.Copy(t.Context(), filepath.Join(t.TempDir(), "tree"))
	must(t, err)

	copied := tree.Path(root)
	wantContent(t, tree.Path(rules), "CMAKE_HOME_DIRECTORY:INTERNAL="+copied+"\n-I"+copied+"/src "+copied+" "+root+"2 /x"+root)
	wantContent(t, tree.Path(source), root)
	wantContent(t, tree.Path(object), "\x00"+root)
	testenv.Run(t, copied, "bash", "-ec", "test src/a.c -nt build/a.o; echo new | tee absolute/a.c outside/file cycle/src/a.c")
	wantContent(t, source, root)
	wantContent(t, linked, "old")
}
