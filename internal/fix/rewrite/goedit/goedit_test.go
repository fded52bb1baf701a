package goedit

import (
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/rewrite/edittest"
	"github.com/whyopt/whyopt/internal/testenv"
)

var language = edittest.Language{
	File:   "main.go",
	Editor: func(t *testing.T, _ string) rewrite.Editor { return &Editor{Context: t.Context()} },
	Run: func(t *testing.T, path string) testenv.Result {
		return testenv.Try(t, filepath.Dir(path), testenv.Tool(t, "go"), "run", "-gcflags=-N -l", path)
	},
	Prelude: "package main\n\nimport (\n\t\"fmt\"\n\t\"strings\"\n)\n\nvar _ =  strings.Repeat\n",
	Helpers: regexp.MustCompile(`xCold\b`),
	Main: func(pairs [][2]string) string {
		text := `
// outcome is the same for all panics, which may come earlier.
func outcome(run func(int) string, input int) (text string) {
	defer func() {
		if recover() != nil {
			text = "panic"
		}
	}()
	return run(input)
}
func same(name string, a, b func(int) string) {
	fmt.Println(name)
	for input := range 8 {
		if outcome(a, input) != outcome(b, input) {
			fmt.Println("differs")
			return
		}
	}
}
func main() {
`
		for _, pair := range pairs {
			text += fmt.Sprintf("\tsame(%q, run%s, run%[1]s)\n", pair[1], pair[0])
		}
		return text + "}\n"
	},
}

func TestExamples(t *testing.T) {
	language.Examples(t, "examples.txt")
	language.Examples(t, "imports.txt")
	patched, err := os.ReadFile("testdata/examples.patched.txt")
	if formatted, _ := format.Source(patched); err != nil || string(formatted) != string(patched) {
		t.Errorf("gofmt would change the patched examples (%v)", err)
	}
}

func randomCase(d edittest.Dice) string {
	return `
type T$ struct{ k int; row [3]int }
func (t *T$) bump() { t.k++ }
type M$ struct{ a, out []int; n int }
func (m *M$) shrink() { m.n-- }
func copies$(all []T$, part []int, hook func()) (h int) {
	/*@range-index*/for i, t := range all {
		` + d.Seldom(2, "h += i", "all[i].k = 9", "t.k += i", "t.bump(); h += i", "part[0] = i + 5", "hook(); h += i", "all[i].bump()", "all = all[:i]", "copy(all[i:], all)", "defer func() { h += t.k + i }()") + `
		h = h*3 + t.k + t.row[0]
	}
	return h
}
func (m *M$) mix(short []int, p *int) {
	/*@reslice*/for ` + d.Pick("i := 0; i < m.n; i++", "i := range m.n", "i := range m.out") + ` {
		` + d.Seldom(2, "", "m.shrink()", "*p = 2", "m.a = m.out", "if i >= len(short) { break }; _ = short[i]", "if i < len(short) { m.out[i] += short[i] }", "_ = i < 2 && short[i] > 0", "m.out[i] += short[i]", "i++") + `
		m.out[i] += m.a[i]
	}
}
func list$(n int) (text string) {
	` + d.Pick("var out []int", "out := []int{}", "out := []int{1}") + `
	var kept []int
	for i := 0; i < n-2; i++ {
		` + d.Seldom(2, "", "if i >= 0 { continue }", "if i == 0 { kept = out }", "if i == 2 { kept = out; defer func() { text += fmt.Sprint(kept) }() }") + `
		/*@preallocate*/out = append(out, i)
	}
	if len(out) > 1 { out[1] = 77 }
	return fmt.Sprint(out, out == nil, kept)
}
func join$(n int) string {
	s, k := "<", 0
	next := func() string { k++; return "n" }
	` + d.Seldom(4, "", "next = func() string { return s }") + `
	for i := 0; i < n; i++ {
		` + d.Seldom(2, "", "if len(s) > 4 { break }", "if i == 3 { return \"early\" }", "if i == 2 { s = \"\" }", "if i == 4 { continue }") + `
		/*@string-builder*/s ` + d.Pick("+= ", "= s + ", "= \"p\" + s + ") + `fmt.Sprint(i, k) + next() + ","
	}
	return s
}
/*@outline-cold*/func at$(n int) (got int, err error) {
	` + d.Seldom(3, "", "defer func() { got++ }()", "p := &n; _ = p") + `
	if n > 5 {
		` + d.Pick("return n, fmt.Errorf(\"far %d\", n)", "got, err = 3, fmt.Errorf(\"far\"); return", "n = len(fmt.Sprint(n))") + `
	}
	return n, nil
}
type G$ interface{ get(int) int }
func (t *T$) get(i int) int { t.k++; return t.k + i }
func (m M$) get(i int) int { m.n++; return m.n * i }
func drain$(g, other G$, n int) (h int) {
	` + d.Seldom(3, "", "swap := func() { g = other }; _ = swap", "p := &g; _ = p", "g, other = other, g") + `
	for range 2 {
		for i := range n {
			h = h*3 + /*@assert-type:main.` + d.Pick("T", "M") + `$.get*/g.get(i)
			` + d.Seldom(2, "", "g, other = other, g", "if g == other { h++ }", "if i == 2 { break }", "ok := i > 1; if ok { continue }", "{ g := other; h += g.get(1) }") + `
		}
		` + d.Seldom(3, "", "g = other") + `
	}
	return h
}
func run$(n int) string {
	all := make([]T$, n)
	part := []int{0}
	m := &M${[]int{1, 2, 3, 4, 5, 6, 7, 8}, make([]int, n, 9), n}
	other := 0
	m.mix(make([]int, 3, 9), ` + d.Pick("&other", "&m.n") + `)
	got, err := at$(n)
	if n > 0 { ` + d.Pick("part = all[0].row[:]", "other++") + ` }
	return fmt.Sprint(copies$(all, part, func() { all[len(all)-1].k++ }), all, m.out, other, list$(n), join$(n), got, err, drain$(&T${}, *m, n), drain$(m, &T${}, n))
}
`
}

func TestNoEditChangesWhatGoComputes(t *testing.T) { language.Differential(t, 60, randomCase) }
