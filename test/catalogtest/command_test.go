package catalogtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/explain"
	"github.com/whyopt/whyopt/internal/testenv"
)

const (
	include = "include \"whyopt/OptRemarks.td\"\n"
	tiled   = `def Tiled : OptRemark<"Tiled", Passed, "tiled by %{Size}", [RemarkArg<"Size", "u32">]> { let Explanation = "It fits the cache."; }`
)

func TestCommands(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "llvm-tblgen-"+testenv.LLVMVersions()[0])
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "mine.td", include+tiled)
	testenv.WriteFile(t, dir, "bad.td", include+"\n"+`def B : OptRemark<"B", Passed, "%{N}">;`)
	testenv.WriteFile(t, dir, "clash.td", include+tiled+"\n"+`def tiled : OptRemark<"Other", Passed, "other">;`)
	testenv.WriteFile(t, dir, "a.opt.yaml", "--- !Passed\nPass: tile\nName: acme/Tiled\nFunction: f\nArgs:\n  - String: 'tiled by '\n  - Size: '4'\n...\n")
	for _, c := range []struct {
		command string
		status  int
		want    string // on standard output for status 0 or --json, else on standard error
	}{
		{"explain llvm/TooCostly", 0, "try: mark <Callee>"},
		{"explain toocostly", 0, "see also: llvm/PartialInlining/"},
		{"explain gvn/LoadClobbered", 0, "llvm/LoadClobbered\n"},
		{"explain LoopSpillReloadCopies", 0, "llvm/LoopSpillReloadCopies/Reloads\n"},
		{"explain llvm/LaodClobered", 2, "did you mean:\n  llvm/LoadClobbered"},
		{"explain Reorder", 2, "llvm/CantReorderFPOps"},
		{"explain zzzzzz", 2, "whyopt catalog list"},
		{"explain", 2, "name one kind"},
		{"explain Tiled --catalog mine.td", 0, "It fits the cache."},
		{"explain llvm/Peeled --json", 0, `"args":[{"key":"PeelCount","type":"u32"}]`},
		{"catalog list --tag spill", 0, "llvm/SpillReloadCopies/Spills"},
		{"catalog list --tag spil", 2, "the tags are: "},
		{"catalog list mine.td", 0, "tiled by <Size>"},
		{"catalog lsit", 2, "unknown command"},
		{"catalog check mine.td", 0, "kinds declared: 1"},
		{"catalog check bad.td", 1, "bad.td:3: error: bad/B: hole %{N}"},
		{"catalog check bad.td --json", 1, `"problems":[{"file":"bad.td","line":3,`},
		{"catalog check absent.td", 2, "absent.td"},
		{"catalog gen mine.td --lang markdown", 0, "## mine/Tiled"},
		{"catalog gen mine.td --lang go --namespace acme", 0, "package acme"},
		{"catalog gen mine.td --lang cpp --namespace acme", 0, `"acme/Tiled"`},
		{"catalog gen mine.td --lang cobol", 2, "go, cpp or markdown"},
		{"catalog gen bad.td --lang go -o out.go", 2, "bad.td:3: error"},
		{"catalog gen clash.td --lang cpp", 2, "clash.td:3: error: clash/Other"},
		{"list a.opt.yaml --json", 0, `"declared":false`},
		{"list a.opt.yaml --json --catalog mine.td", 0, `"kind":"acme/Tiled","declared":true`},
		{"list a.opt.yaml --json --catalog mine.td", 0, `{"key":"Size","value":4}`},
		{"list a.opt.yaml --catalog bad.td", 2, "bad.td:3: error"},
	} {
		result := testenv.Try(t, dir, append([]string{testenv.Whyopt(t)}, strings.Fields(c.command)...)...)
		said := result.Stderr
		if c.status == 0 || strings.Contains(c.command, "--json") {
			said = result.Stdout
		}
		if result.Status != c.status || !strings.Contains(said, c.want) {
			t.Errorf("%s: want status %d and %q, got %+v", c.command, c.status, c.want, result)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "out.go")); err == nil {
		t.Error("a catalog with a mistake was given builders")
	}
}

func TestListHasALineForEachKind(t *testing.T) {
	t.Parallel()
	count := 0
	for line := range strings.Lines(testenv.Run(t, t.TempDir(), testenv.Whyopt(t), "catalog", "list", "--json")) {
		var got explain.KindLine
		if err := json.Unmarshal([]byte(line), &got); err != nil {
			t.Fatal(err)
		}
		if want := catalog.Builtin().Lookup(got.Key); got.Schema != explain.KindSchema || want == nil || got.Template != want.Template || got.Rule != want.Rule {
			t.Errorf("got %s", line)
		}
		count++
	}
	if want := len(catalog.Builtin().Kinds()); count != want {
		t.Errorf("got %d lines for %d kinds", count, want)
	}
}
