package generate_test

import (
	"bytes"
	"io/fs"
	"os"
	"testing"

	"github.com/whyopt/whyopt/internal/kinds/generate"
	"github.com/whyopt/whyopt/internal/testenv"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	testenv.Tool(t, "llvm-tblgen-"+testenv.LLVMVersions()[0])
	root := testenv.Path(t)
	files, err := generate.Files(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	checkout := os.DirFS(root)
	for path, want := range files {
		if got, err := fs.ReadFile(checkout, path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale or missing; run go generate ./catalog", path)
		}
	}
	for _, pattern := range generate.Patterns() {
		paths, err := fs.Glob(checkout, pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			if files[path] == nil {
				t.Errorf("%s has no source; run go generate ./catalog", path)
			}
		}
	}
}
