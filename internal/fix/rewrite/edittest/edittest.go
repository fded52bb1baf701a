// Package edittest tests an editor of any language against that language's compiler.
//
// A comment in the source marks the code after it for an edit: /*@verb verb:argument*/ asks for each
// of some actions, /*+action*/ for one that must be made, and /*-action reason*/ for one that must be
// declined, with a reason that has those words. /*>action*/ is made on top of all the others.
package edittest

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

var (
	update  = flag.Bool("update", false, "write the patched examples anew")
	explain = flag.Bool("explain", false, "log the reason for each generated edit that is declined")
)

// A Language says how to edit and run a program of one file.
type Language struct {
	// File is that file's name.
	File   string
	Editor func(t *testing.T, path string) rewrite.Editor
	// Run builds a program with all its checks on, and runs it.
	Run func(t *testing.T, path string) testenv.Result
	// Prelude is what the generated cases share. Main returns the rest of a program that, for each pair of
	// suffixes, prints the second on a line, and then "differs" if run and that suffix differ on an input.
	Prelude string
	Main    func(pairs [][2]string) string
	// Helpers matches the names that edits declare outside functions, if they do.
	Helpers *regexp.Regexp
}

var marker = regexp.MustCompile(`/\*([@+>-])([^*]+)\*/ ?`)

type mark struct {
	sign   byte
	words  string
	offset int
	at     remark.Location
}

// load writes a text without its marks, and returns them.
func (l Language) load(t *testing.T, text string) (path, plain string, marks []mark) {
	path = filepath.Join(t.TempDir(), l.File)
	done := 0
	for _, m := range marker.FindAllStringSubmatchIndex(text, -1) {
		plain, done = plain+text[done:m[0]], m[1]
		at := remark.Location{File: path, Line: uint32(strings.Count(plain, "\n") + 1), Column: uint32(len(plain) - strings.LastIndexByte(plain, '\n'))}
		marks = append(marks, mark{text[m[2]], text[m[4]:m[5]], len(plain), at})
	}
	plain += text[done:]
	testenv.WriteFile(t, filepath.Dir(path), l.File, plain)
	return path, plain, marks
}

func (m mark) request(action string) rewrite.Request {
	return rewrite.Request{Action: result.ParseAction(action), At: m.at, Loop: m.at}
}

// Examples checks the marks of a program in testdata. With all its edits made, it must read as the
// file beside it that has .patched in its name, and print what it did before.
func (l Language) Examples(t *testing.T, name string) {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	path, _, marks := l.load(t, string(text))
	editor, project := l.Editor(t, path), &rewrite.Project{Read: os.ReadFile}
	var edits []rewrite.Edit
	var later []mark
	for _, m := range marks {
		action, reason, _ := strings.Cut(m.words, " ")
		switch plan, err := project.Draft().Make(editor, m.request(action)); {
		case m.sign == '>':
			later = append(later, m)
		case m.sign == '+' && err != nil:
			t.Errorf("%s:%d: %s is declined: %v", name, m.at.Line, action, err)
		case m.sign == '+':
			edits = append(edits, plan.Edits...)
		case err == nil || !strings.Contains(err.Error(), reason):
			t.Errorf("%s:%d: %s should be declined with %q, and gives %q, %v", name, m.at.Line, action, reason, plan.Message, err)
		}
	}
	draft := project.Draft()
	if err := draft.Apply(edits); err != nil {
		t.Fatal(err)
	}
	for _, m := range later {
		if _, err := draft.Make(editor, m.request(m.words)); err != nil {
			t.Errorf("%s:%d: %s is declined: %v", name, m.at.Line, m.words, err)
		}
	}
	patched, isChanged := draft.Files()[path]
	if !isChanged {
		return
	}
	golden := filepath.Join("testdata", strings.Replace(name, ".", ".patched.", 1))
	if *update {
		testenv.WriteFile(t, ".", golden, patched)
	}
	if want, _ := os.ReadFile(golden); string(want) != patched {
		t.Errorf("%s (-want +got):\n%s", golden, cmp.Diff(string(want), patched))
	}
	before := l.Run(t, path)
	testenv.WriteFile(t, filepath.Dir(path), l.File, patched)
	if after := l.Run(t, path); before.Status != 0 || before.Stdout == "" || after.Status != 0 || after.Stdout != before.Stdout {
		t.Errorf("%s gives %+v, and once patched %+v", name, before, after)
	}
}

// A Dice makes the choices of a generator.
type Dice struct{ *rand.Rand }

// Pick returns one of some texts.
func (d Dice) Pick(options ...string) string { return options[d.IntN(len(options))] }

// Seldom returns one of some texts once in n times, and else the usual one.
func (d Dice) Seldom(n int, usual string, options ...string) string {
	if d.IntN(n) > 0 {
		return usual
	}
	return d.Pick(options...)
}

// A Generator returns one case: declarations, with $ at the end of each name, among them run$ of an
// input. No input may be undefined, or break an assumption in a way that the case itself does not show.
type Generator func(Dice) string

// Differential makes each edit that is asked for in some generated cases, and compares each changed
// case with the original. Every verb must be both made and declined.
// There is one seed, or one for each ten of WHYOPT_TEST_SWEEP.
func (l Language) Differential(t *testing.T, cases int, generators ...Generator) {
	seeds, _ := strconv.Atoi(os.Getenv("WHYOPT_TEST_SWEEP"))
	const seedsPerRound = 10
	made, declined := map[string]int{}, map[string]int{}
	for seed := range max(seeds/seedsPerRound, 1) {
		dice := Dice{rand.New(rand.NewPCG(uint64(seed), 15))}
		var texts []string
		for i := range cases {
			texts = append(texts, strings.ReplaceAll(generators[i%len(generators)](dice), "$", suffix(i)))
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { l.compare(t, texts, made, declined) })
	}
	total := [2]int{}
	for _, verb := range slices.Sorted(maps.Keys(declined)) {
		if total[0], total[1] = total[0]+made[verb], total[1]+declined[verb]; made[verb] == 0 || declined[verb] == 0 {
			t.Errorf("%s is made %d times and declined %d times", verb, made[verb], declined[verb])
		}
		t.Logf("%-28s %5d made %5d declined", verb, made[verb], declined[verb])
	}
	t.Logf("in all: %d made, %d declined", total[0], total[1])
}

func suffix(i int) string { return fmt.Sprintf("_c%dx", i) }

func (l Language) compare(t *testing.T, texts []string, made, declined map[string]int) {
	path, plain, marks := l.load(t, l.Prelude+strings.Join(texts, ""))
	editor, project := l.Editor(t, path), &rewrite.Project{Read: os.ReadFile}
	program, reports := plain, map[string]string{}
	var pairs [][2]string
	start := len(l.Prelude)
	for i, text := range texts {
		end := start + len(marker.ReplaceAllString(text, ""))
		for _, m := range marks {
			for _, action := range strings.Fields(m.words) {
				if m.offset < start || m.offset >= end {
					break
				}
				verb, _, _ := strings.Cut(action, ":")
				draft := project.Draft()
				plan, err := draft.Make(editor, m.request(action))
				if shape, ok := errors.AsType[*rewrite.ShapeError](err); ok {
					t.Fatalf("%s: %v in\n%s\n%s", action, err, text, shape.Stack)
				}
				if declined[verb] += 0; err != nil {
					if declined[verb]++; *explain {
						t.Logf("%s is declined at %d: %v", action, m.at.Line, err)
					}
					continue
				}
				made[verb]++
				// What an edit adds above the cases, as an import, is in the prelude already.
				whole, renamed := draft.Files()[path], fmt.Sprint(suffix(i), len(pairs), "x")
				if !strings.HasPrefix(whole, plain[:start]) || !strings.HasSuffix(whole, plain[end:]) {
					t.Fatalf("%s reaches outside its case:\n%s", action, text)
				}
				changed := whole[start : len(whole)-len(plain[end:])]
				reports[renamed] = fmt.Sprintf("%s (%s) turns\n%s\ninto\n%s", action, plan.Message, plain[start:end], changed)
				if changed = strings.ReplaceAll(changed, suffix(i), renamed); l.Helpers != nil {
					changed = l.Helpers.ReplaceAllString(changed, "${0}"+renamed)
				}
				program, pairs = program+changed, append(pairs, [2]string{suffix(i), renamed})
			}
		}
		start = end
	}
	ran := l.Run(t, testenv.WriteFile(t, filepath.Dir(path), l.File, program+l.Main(pairs)))
	last := ""
	for line := range strings.FieldsSeq(ran.Stdout) {
		if line != "differs" {
			last = line
		} else {
			t.Errorf("a wrong patch: %s", reports[last])
		}
	}
	if ran.Status != 0 || len(pairs) > 0 && last != pairs[len(pairs)-1][1] {
		const shown = 3000
		t.Fatalf("a wrong patch, or a wrong case: %s\n%s", reports[last], ran.Stderr[:min(len(ran.Stderr), shown)])
	}
}
