package remedy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/rewrite/cedit"
	"github.com/whyopt/whyopt/internal/program/clangast"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
	"github.com/whyopt/whyopt/remark"
)

func TestEveryActionOfTheCatalogIsKnown(t *testing.T) {
	actions := 0
	for _, kind := range catalog.Builtin().Kinds() {
		for _, remedy := range kind.Remedies {
			if action := result.ParseAction(remedy.Action); !action.IsZero() {
				if actions++; !action.IsKnown() {
					t.Errorf("%s has the action %q, which nothing makes", kind.Name, remedy.Action)
				}
			}
		}
	}
	if actions == 0 {
		t.Error("the catalog has no actions")
	}
}

// filled builds a source, and returns the suggestions for a function once they are filled.
func filled(t *testing.T, dir, source, function string, flags ...string) (all []result.Suggestion) {
	t.Helper()
	clang := testenv.Tool(t, "clang-"+testenv.LLVMVersions()[0])
	testenv.Run(t, dir, slices.Concat([]string{testenv.Whyopt(t), "build", clang, "-O2", source, "-o", "app"}, flags)...)
	session, err := report.Open(report.Inputs{Paths: []string{filepath.Join(dir, "app")}})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	r, err := session.Report(report.Query{Function: function})
	if err != nil {
		t.Fatal(err)
	}
	unit := reuse.Unit{Source: filepath.Join(dir, source), Family: language.Clang, Command: slices.Concat([]string{clang, "-O2", source}, flags), Dir: dir}
	planner := NewPlanner(t.Context(), session, Compiled{Units: []reuse.Unit{unit}})
	for _, h := range r.Hotspots {
		for _, f := range h.Findings {
			reported := slices.Clone(f.Suggestions)
			planner.Fill(planner.Spot(&h), &f, dir)
			for _, s := range f.Suggestions {
				if !slices.ContainsFunc(reported, func(own result.Suggestion) bool { return own.Action == s.Action && own.Assumes == s.Assumes }) {
					t.Errorf("the report does not state the assumption of %+v", s)
				}
			}
			all = append(all, f.Suggestions...)
		}
	}
	return all
}

func TestOnlyPlainSourceOfTheUsersOwnIsPatched(t *testing.T) {
	const (
		head = "typedef struct { char *at; int size; } Row;\n#define EACH(row) for (int i = 0; i < row->size; i++)\n"
		own  = "void own(Row *row) { for (int i = 0; i < row->size; i++) row->at[i]++; }\n"
	)
	dir := t.TempDir()
	testenv.WriteFile(t, dir, ".cargo/registry/library.h", strings.Replace(own, "own", "library", 1))
	testenv.WriteFile(t, dir, "a.c", head+own+"void macro(Row *row) { EACH(row) { row->at[i]++; } }\n#include \"library.h\"\nint main() {}\n")
	for function, want := range map[string]bool{"own": true, "macro": false, "library": false} {
		suggestions := filled(t, dir, "a.c", function, "-I.cargo/registry")
		at := slices.IndexFunc(suggestions, func(s result.Suggestion) bool { return s.Action.Verb == result.HoistLoad })
		if at < 0 {
			t.Fatalf("%s: no load is to be hoisted in %+v", function, suggestions)
		}
		if s := suggestions[at]; strings.Contains(s.Patch, "+++ b/a.c") != want || (s.Patch != "") != want || (s.Declined == "") != want || s.Status != result.Untried || s.Message == "" {
			t.Errorf("%s: got %+v", function, s)
		}
	}
}

func TestAPatchReachesIntoWhatTheLoopCalls(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.c", `char *memory;
static void poke(int at, char value) { memory[at] = value; }
void clear(int n) { for (int i = 0; i < n; i++) poke(i, i); }
static float plus(float a, float b) { return a + b; }
float sum(float *p, int n) { float s = 0; for (int i = 0; i < n; i++) s = plus(s, p[i]); return s; }
__attribute__((noinline)) int fib(int n) { return n < 2 ? n : fib(n - 1) ^ fib(n - 2) * fib(n - 3); }
int main() {}
`)
	for function, want := range map[string]string{"clear": "memory_local[i] = (char)i", "sum": "+static float plus(float a, float b) {\n+#pragma clang fp"} {
		if all := filled(t, dir, "a.c", function); !slices.ContainsFunc(all, func(s result.Suggestion) bool { return strings.Contains(s.Patch, want) }) {
			t.Errorf("%s: no patch has %q in %+v", function, want, all)
		}
	}
	if all := filled(t, dir, "a.c", "fib"); slices.ContainsFunc(all, func(s result.Suggestion) bool { return s.Action.Verb == result.RemoveNoinline }) {
		t.Errorf("a function is to be inlined into itself: %+v", all)
	}
}

func TestAFallbackIsNeverThePatchThatFailed(t *testing.T) {
	for body, differs := range map[string]bool{"s->p[i] = 0;": false, "s->sum += s->p[i];": true} {
		dir := t.TempDir()
		path := testenv.WriteFile(t, dir, "a.c", "typedef struct { int *p, n, sum; } S; void f(S *s) {\nfor (int i = 0; i < s->n; i++) "+body+"\n}")
		editor := &cedit.Editor{Compiles: []cedit.Compile{{Command: clangast.Command{Dir: dir, Source: path}}}, Parser: clangast.Parser{Clang: findClang("")}}
		planner := &Planner{session: &report.Session{}, project: &rewrite.Project{Read: os.ReadFile}, editors: map[language.Compiler]rewrite.Editor{language.Clang: editor}}
		spot := planner.Spot(&result.Hotspot{Loop: true, Location: remark.Location{File: path, Line: 2, Column: 1}})
		spot.family = language.Clang
		change, err := spot.localize(nil, spot.Location)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := change.Fallback.Edit(planner.project.Draft()); (err == nil) != differs {
			t.Errorf("%s: the fallback gives %v", body, err)
		}
	}
}
