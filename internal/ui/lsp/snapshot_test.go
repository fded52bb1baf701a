package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/testenv"
)

func TestFilesThatChangeBehindTheServer(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("testdata/app.c")
	if err != nil {
		t.Fatal(err)
	}
	dir, callers := realPath(t.TempDir()), strings.Index(string(content), "__attribute__")
	text := string(content[:callers])
	header := testenv.WriteFile(t, dir, "tint.h", text)
	testenv.WriteFile(t, dir, "app.c", "#include \"tint.h\"\n"+string(content[callers:]))
	testenv.Run(t, dir, testenv.Whyopt(t), "build", testenv.Tool(t, "clang-22"), "-O2", "app.c", "-o", "app")
	testenv.Run(t, dir, testenv.Whyopt(t), "profile", "--", "./app")
	binary, profile := filepath.Join(dir, "app"), stampOf(filepath.Join(dir, "whyopt.pprof"))
	start := func(t *testing.T) *server {
		s := &server{session: t.Context(), workspace: workspace{dir}}
		if s.shown, _, err = (&watcher{server: s}).load(profile); err != nil {
			t.Fatal(err)
		}
		return s
	}

	actions := func(t *testing.T, s *server) int {
		params := &protocol.CodeActionParams{TextDocument: protocol.TextDocumentIdentifier{URI: uri.File(header)}, Range: protocol.Range{End: protocol.Position{Line: 99}}}
		offered, err := s.CodeAction(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		return len(offered)
	}

	t.Run("a save before the first patch is planned loses none", func(t *testing.T) {
		s := start(t)
		testenv.WriteFile(t, dir, "tint.h", strings.Repeat("// a line that moves the loop\n", 9)+text)
		s.shown.files[header].reread()
		if actions(t, s) == 0 {
			t.Error("there is no action")
		}
	})

	t.Run("a patch does not undo what was just saved", func(t *testing.T) {
		testenv.WriteFile(t, dir, "tint.h", text)
		s := start(t)
		before := actions(t, s)
		testenv.WriteFile(t, dir, "tint.h", "int mine;\n"+text)
		unseen := actions(t, s)
		s.shown.files[header].reread()
		if after := actions(t, s); before == 0 || unseen != 0 || after != before {
			t.Errorf("%d actions, %d before the change is seen, and %d after", before, unseen, after)
		}
	})

	t.Run("a header's findings do not move to its callers", func(t *testing.T) {
		testenv.WriteFile(t, dir, "tint.h", strings.Replace(text, "canvas->count", "99", 1))
		for _, f := range start(t).findings() {
			if f.hotspot.Frame == "tint" {
				t.Errorf("%s is shown at %v", f.Message, f.place)
			}
		}
	})

	t.Run("a rebuild during the reading is noticed", func(t *testing.T) {
		before := stampOf(binary)
		session, err := report.Open(report.Inputs{Paths: []string{binary}, Profile: profile.path})
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		if err := os.Chtimes(binary, time.Time{}, time.Now()); err != nil {
			t.Fatal(err)
		}
		if s, err := newSnapshot(session, profile, []stamp{before}); err != nil || s.binaries[binary].seen != before {
			t.Errorf("the new binary is taken for the one that was read: %v", err)
		}
	})
}
