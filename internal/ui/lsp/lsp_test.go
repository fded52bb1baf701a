package lsp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/testenv"
)

// newProject writes app.c, with a change to how it is saved, into a folder whose name needs escaping.
func newProject(t *testing.T, saved func(string) string) (dir, text string) {
	content, err := os.ReadFile("testdata/app.c")
	if err != nil {
		t.Fatal(err)
	}
	dir = filepath.Join(t.TempDir(), "my c++ project")
	testenv.WriteFile(t, dir, "app.c", saved(string(content)))
	testenv.WriteFile(t, dir, "build/.keep", "")
	return dir, string(content)
}

func asItIs(text string) string { return text }

// profile builds and profiles a project in its folder "build", and returns the report.
func profile(t *testing.T, dir string) *result.Report {
	whyopt := testenv.Whyopt(t)
	testenv.Run(t, dir, whyopt, "build", testenv.Tool(t, "clang-22"), "-O2", "app.c", "-o", "build/app")
	testenv.Run(t, filepath.Join(dir, "build"), whyopt, "profile", "--", "./app")
	return reportOf(t, testenv.Run(t, dir, whyopt, "report", "--json", "build/app", "--profile", "build/whyopt.pprof"))
}

func reportOf(t *testing.T, printed string) (r *result.Report) {
	if err := json.Unmarshal([]byte(printed), &r); err != nil || len(r.Hotspots) == 0 || len(r.Hotspots[0].Findings) == 0 {
		t.Fatalf("no finding: %v\n%s", err, printed)
	}
	return r
}

// edit runs a scenario of testdata/editor.lua in Neovim.
func edit(t *testing.T, dir, scenario string, r *result.Report) {
	script, err := filepath.Abs("testdata/editor.lua")
	if err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "env", "WHYOPT="+testenv.Whyopt(t), "SCENARIO="+scenario, "SCRIPT="+script, "FINDING="+r.Hotspots[0].Findings[0].Message,
		testenv.Tool(t, "nvim"), "--headless", "-n", "-u", "NONE", "-i", "NONE", "-c", "lua dofile(vim.env.SCRIPT)", "-c", "cquit")
}

func TestTheNewestRunOfTheWorkspaceIsExplained(t *testing.T) {
	t.Parallel()
	run := func(dir string) *result.Report {
		return reportOf(t, testenv.Run(t, dir, testenv.Whyopt(t), "run", "--json", testenv.Tool(t, "clang-22"), "-O2", "app.c"))
	}
	dir, _ := newProject(t, asItIs)
	r := run(dir)
	other, _ := newProject(t, asItIs)
	run(other)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	edit(t, link, "reading", r)
}

func TestPlacesAndPatchesFollowEditsAndRebuilds(t *testing.T) {
	t.Parallel()
	dir, _ := newProject(t, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") })
	edit(t, dir, "typing", profile(t, dir))
}

func TestTrials(t *testing.T) {
	t.Parallel()
	dir, text := newProject(t, asItIs)
	r := profile(t, dir)
	t.Run("started from the editor", func(t *testing.T) { edit(t, dir, "running", r) })

	t.Run("read from a file", func(t *testing.T) {
		reversed := strings.Replace(text, "i = 0; i < canvas->count; i++", "i = canvas->count - 1; i >= 0; i--", 1)
		r.Hotspots[0].Findings[0].Suggestions = []result.Suggestion{{
			Message: "count down", Assumes: "the order is free", Patch: udiff.Unified("a/app.c", "b/app.c", text, reversed), PatchDir: dir,
			Status: result.Measured, Trial: &result.Trial{Speedup: 2.5},
		}}
		printed, err := json.Marshal(trial.Result{Report: r})
		if err != nil {
			t.Fatal(err)
		}
		testenv.WriteFile(t, dir, "whyopt.try.json", string(printed))
		edit(t, dir, "measured", r)
	})
}

func TestTryNeedsLeaveToRun(t *testing.T) {
	if out := testenv.Try(t, t.TempDir(), testenv.Whyopt(t), "lsp", "--try", "cc a.c"); out.Status != 2 || !strings.Contains(out.Stderr, "--allow-run") {
		t.Errorf("%+v", out)
	}
}
