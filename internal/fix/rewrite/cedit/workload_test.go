package cedit

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// The compiler and the program's own output judge the edits, on code that was not written for them.
func TestARealProgramSurvivesAnEditInEveryFunction(t *testing.T) {
	if os.Getenv("WHYOPT_TEST_SWEEP") == "" {
		t.Skip("make sweep runs it")
	}
	dir, gcc := t.TempDir(), testenv.Tool(t, "gcc")
	copyIn := func(from, name string) string {
		text, err := os.ReadFile(from)
		if err != nil {
			t.Fatal(err)
		}
		return testenv.WriteFile(t, dir, name, string(text))
	}
	program := copyIn(testenv.Path(t, "testdata", "workloads", "image.c"), "image.c")
	editor, project := editorOf(t, true, []string{"-I."}, program), &rewrite.Project{Read: os.ReadFile}
	loopVerbs := []result.Verb{result.MoveStatement, result.SplitLoop, result.LoadEarly, result.Interchange, result.SplitRange, result.Peel, result.Prefetch, result.HoistLoad, result.WidenIndex}
	verbs := map[string][]result.Verb{"for": loopVerbs, "while": loopVerbs, "%": {result.InvariantDivisor}, "?": {result.Select}}
	var rounds [4]round
	made := map[result.Verb]int{}
	for _, name := range []string{"stb_image.h", "stb_image_write.h", "stb_image_resize.h"} {
		path := copyIn("/usr/include/stb/"+name, "stb/"+name)
		text, _ := project.Draft().Text(path)
		s := newSource(path, text)
		// The loops come first, since nearly every function has a branch.
		isLoop := func(token csource.Token) bool { return token.Text == "for" || token.Text == "while" }
		loops := slices.DeleteFunc(slices.Clone(s.tokens), func(token csource.Token) bool { return !isLoop(token) })
		for _, token := range append(loops, slices.DeleteFunc(slices.Clone(s.tokens), isLoop)...) {
			for _, verb := range verbs[token.Text] {
				at := remark.Location{File: path, Line: s.Pos(token.Start).Line, Column: s.Pos(token.Start).Column}
				plan, err := editor.Plan(project.Draft(), rewrite.Request{Action: result.Action{Verb: verb}, At: at, Loop: at})
				if errors.Is(err, ErrNoClang) || err != nil && strings.Contains(err.Error(), "cannot parse") {
					t.Fatal(err)
				}
				if verb == result.InvariantDivisor { // a file takes one set of helpers
					plan.Scope = append(plan.Scope, rewrite.Span{})
				}
				if free := slices.IndexFunc(rounds[:], func(r round) bool { return r.hasRoom(plan) }); err == nil && free >= 0 {
					rounds[free] = append(rounds[free], plan)
					made[verb]++
				}
			}
		}
	}
	if t.Log(made); made[result.HoistLoad] < 20 {
		t.Errorf("only %d loops were changed", made[result.HoistLoad])
	}
	output := func() string {
		testenv.Run(t, dir, gcc, "-Og", "-Werror=incompatible-pointer-types", "-Werror=discarded-qualifiers", "-I.", program, "-lm")
		return testenv.Run(t, dir, "./a.out")
	}
	before := output()
	for i, plans := range rounds {
		draft := project.Draft()
		var edits []rewrite.Edit
		for _, plan := range plans {
			edits = append(edits, plan.Edits...)
		}
		if err := draft.Apply(edits); err != nil {
			t.Fatal(err)
		}
		for path, text := range draft.Overlay() {
			testenv.WriteFile(t, filepath.Dir(path), filepath.Base(path), text)
		}
		if after := output(); before != after {
			t.Errorf("round %d prints %s, not %s", i, after, before)
		}
	}
}

// A round holds plans that are made together. Each is of the original, so a function takes one.
type round []rewrite.Plan

func (r round) hasRoom(plan rewrite.Plan) bool {
	return !slices.ContainsFunc(r, func(other rewrite.Plan) bool {
		return slices.ContainsFunc(plan.Scope, func(span rewrite.Span) bool { return slices.Contains(other.Scope, span) })
	})
}
