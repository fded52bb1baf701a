package rewrite

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A prefixer puts its request's argument before the request's line, and rests on that line.
type prefixer struct{ plans int }

func (p *prefixer) Plan(d *Draft, r Request) (Plan, error) {
	p.plans++
	offset, err := d.Offset(r.At)
	text, _ := d.Text(r.At.File)
	line := Span{r.At.File, offset, offset + strings.IndexByte(text[offset:]+"\n", '\n')}
	_ = r.Argument[0] // an empty one stands for a tree of an unexpected form
	return Plan{Edits: []Edit{{Span{r.At.File, offset, offset}, r.Argument}}, Scope: []Span{line}}, err
}

func prefix(path string, line uint32, text string) Request {
	return Request{Action: result.Action{Argument: text}, At: remark.Location{File: path, Line: line}}
}

func TestAPlanIsMadeAnewOnlyWhereTheDraftHasChanged(t *testing.T) {
	editor, draft := &prefixer{}, (&Project{Read: func(string) ([]byte, error) { return []byte("one\n\ntwo\n\nthree\n"), nil }}).Draft()
	for _, step := range []struct {
		line  uint32
		text  string
		plans int
	}{{1, "a\n", 1}, {5, "b ", 2}, {5, "c ", 4}} {
		if _, err := draft.Make(editor, prefix("/a", step.line, step.text)); err != nil || editor.plans != step.plans {
			t.Fatalf("%+v: %d plans, %v", step, editor.plans, err)
		}
	}
	if got := draft.Files()["/a"]; got != "a\none\n\ntwo\n\nb c three\n" {
		t.Errorf("got %q", got)
	}
	if got := draft.Origin(remark.Location{File: "/a", Line: 6, Column: 6}); got.Line != 5 || got.Column != 2 {
		t.Errorf("the h of three comes from %v", got)
	}
	if _, err := draft.Make(editor, prefix("/a", 3, "")); !errors.As(err, new(*ShapeError)) {
		t.Errorf("an editor that trips gives %v", err)
	}
}

func TestGitAppliesThePatch(t *testing.T) {
	const plain, latin1 = "// loop\nvoid f(void) {\n  for (;;);\n}", "/* Gr\xfc\xdfe */\nvoid f(void) {\n  for (;;); // \xe9\n}\n"
	for name, text := range map[string]string{
		"a.c": plain, "sub/a b$.c": plain + "\n", `a"é.c`: "\ufeff" + strings.ReplaceAll(plain+"\n", "\n", "\r\n"),
		"latin1.c": latin1, "latin 1.c": latin1 + strings.Repeat("// \x00\x00\x00\x00 more\n", 9000),
	} {
		dir := t.TempDir()
		path := testenv.WriteFile(t, dir, name, text)
		draft := (&Project{Read: os.ReadFile}).Draft()
		if _, err := draft.Make(&prefixer{}, prefix(path, 3, "int "+strings.Repeat("long_", 60)+";\n  ")); err != nil {
			t.Fatal(err)
		}
		patch, base := draft.Patch(dir)
		if !utf8.ValidString(patch) || !strings.Contains(patch, "+  int long_") {
			t.Errorf("%s: JSON cannot hold, or nobody can read, %q", name, patch)
		}
		testenv.Run(t, base, testenv.Tool(t, "git"), "apply", testenv.WriteFile(t, t.TempDir(), "patch", patch))
		got, err := os.ReadFile(path)
		if want := draft.Files()[path]; err != nil || string(got) != want || base != dir {
			t.Errorf("%s: in %s got %.200q (%v), want %.200q", name, base, got, err, want)
		}
		if crlf := strings.Count(string(got), "\r\n"); crlf != 0 && crlf != strings.Count(string(got), "\n") {
			t.Errorf("%s has mixed line ends: %q", name, got)
		}
		if _, base := draft.Patch("/elsewhere"); base != filepath.Dir(path) {
			t.Errorf("from another folder, %s is patched in %s", path, base)
		}
	}
}
