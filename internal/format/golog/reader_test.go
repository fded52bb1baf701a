package golog

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

const program = `package p

var sink *int

func at(s []int, i int) int { return s[i] }

func Pick(s []int, i int) int { return at(s, i) }

func Leak() {
	x := 1
	sink = &x
}

//go:noinline
func Fixed() {}
`

// The compiler's own diagnostics on the same compile are the oracle.
func TestAgreesWithTheCompilersDiagnostics(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a b.go", program)
	printed := testenv.Run(t, dir, testenv.Tool(t, "go"), "tool", "compile", "-p", "p", "-m", "-d=ssa/check_bce", "-json=0,"+dir, "a b.go")
	paths, _ := filepath.Glob(filepath.Join(dir, "p", "*.json"))
	if len(paths) != 1 {
		t.Fatalf("the compiler wrote %q", paths)
	}
	log := formattest.Contents(t, paths[0])
	records := formattest.Read(NewReader, log).Clean(t)
	if want := bytes.Count(log, []byte("\n")) - 1; len(records) != want {
		t.Fatalf("%d records, want %d", len(records), want)
	}
	var got []string
	for _, r := range records {
		if catalog.Builtin().KindOf(r) == nil || filepath.Base(r.Location.File) != "a b.go" {
			t.Errorf("%s at %v is undeclared or misplaced: %s", r.Name, r.Location, r.Message())
		}
		outermost := append([]remark.Location{r.Location}, r.InlinedAt...)[len(r.InlinedAt)]
		got = append(got, fmt.Sprint(r.Name, " ", outermost.Line))
		if r.Name == "isInBounds" && r.Location.Line != 5 {
			t.Errorf("a bounds check is at %v, inlined at %v", r.Location, r.InlinedAt)
		}
	}
	for words, code := range map[string]string{"Found IsInBounds": "isInBounds", "moved to heap": "escapes", "can inline": "canInlineFunction"} {
		matches := regexp.MustCompile(`\.go:(\d+):\d+: `+words).FindAllStringSubmatch(printed, -1)
		if len(matches) == 0 {
			t.Errorf("the compiler does not print %q:\n%s", words, printed)
		}
		for _, match := range matches {
			if !slices.Contains(got, code+" "+match[1]) {
				t.Errorf("no %s at line %s among %q", code, match[1], got)
			}
		}
	}
}

const (
	header = `{"version":0,"package":"p","goos":"linux","goarch":"amd64","gc_version":"go1.26","file":"/a.go"}` + "\n"
	check  = `{"range":{"start":{"line":7,"character":3}},"code":"nilcheck","novel":true,"relatedInformation":[` +
		`{"location":{"uri":"file:///b%20c.go","range":{"start":{"line":2,"character":1}}},"message":"inlineLoc"}]}` + "\n"
)

func TestDamageCostsOnlyItsLine(t *testing.T) {
	result := formattest.Read(NewReader, []byte(header+check[:40]+"\n\r\n{}\n"+check))
	formattest.Same(t, []*remark.Record{{
		Producer: remark.Go, Stage: remark.StageCompile, Pass: "genssa", Name: "nilcheck", Outcome: remark.Missed,
		Location: remark.Location{File: "/b c.go", Line: 2, Column: 1}, InlinedAt: []remark.Location{{File: "/a.go", Line: 7, Column: 3}},
		Args:  []remark.Arg{{Key: remark.TextKey, Value: "nilcheck"}},
		Extra: []remark.Field{{Key: "package", Value: "p"}, {Key: "novel", Value: "true"}},
	}}, result.Records)
	if p := result.Problems; len(p) != 2 || p[0].Line != 2 || p[1].Line != 4 || !strings.Contains(p[1].Message, "no code") {
		t.Errorf("problems %+v", p)
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(header + check + strings.ReplaceAll(check, "inlineLoc", "escflow: from x")))
	formattest.Fuzz(f, NewReader)
}
