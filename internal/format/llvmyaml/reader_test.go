package llvmyaml

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

const sound = `--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: 'a b.c', Line: 4, Column: 5 }
Function:        f
Hotness:         30
Args:
  - Callee:          g
    DebugLoc:        { File: g.c, Line: 1, Column: 0 }
  - String:          ' isn''t inlined'
...
`

func soundRecord() *remark.Record {
	return &remark.Record{
		Producer: remark.LLVM, Stage: remark.StageCompile, Outcome: remark.Missed, Pass: "inline", Name: "NoDefinition", Function: "f",
		Location: remark.Location{File: "a b.c", Line: 4, Column: 5}, Hotness: 30, HasHotness: true,
		Args: []remark.Arg{{Key: "Callee", Value: "g", Location: remark.Location{File: "g.c", Line: 1}}, {Key: "String", Value: " isn't inlined"}},
	}
}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sound) }

func read(text string) formattest.Result { return formattest.Read(NewReader, []byte(text)) }

func TestEveryLayoutReadsAlike(t *testing.T) {
	for name, text := range map[string]string{
		"LLVM":               sound,
		"CRLF":               edited("\n", "\r\n"),
		"CRLF twice":         edited("\n", "\r\r\n"),
		"byte order mark":    "\uFEFF" + sound,
		"no terminator":      edited("...\n", ""),
		"comments":           "%YAML 1.1\n# made by hand\n\n" + edited("inline\n", "inline # the pass\n\n"),
		"trailing spaces":    edited("\n", "  \n"),
		"wrapped location":   edited(", Line: 4", ", \n                   Line: 4"),
		"Swift's locations":  edited("{ File: 'a b.c', Line: 4, Column: 5 }", "\n  File: a b.c\n  Line: 4\n  Column: 5"),
		"double quotes":      edited("' isn''t inlined'", `" isn\x27t\u0020inlined"`),
		"marked symbols":     edited("        f\n", ` "\x01f"`+"\n", "          g\n", ` "\x01g"`+"\n"),
		"tag on a line":      edited("--- !", "---\n!"),
		"saved by a library": "--- !Missed\nArgs:\n- Callee: g\n  DebugLoc: {Column: 0, File: g.c, Line: 1}\n- {String: \" isn't\n    inlined\"}\nDebugLoc: {Column: 5, File: a b.c, Line: 4}\nFunction: f\nHotness: 30\nName: NoDefinition\nPass: inline\n...\n",
	} {
		t.Run(name, func(t *testing.T) {
			formattest.Same(t, []*remark.Record{soundRecord(), soundRecord()}, read(text+text).Clean(t))
		})
	}
}

func TestValues(t *testing.T) {
	for spelt, want := range map[string]string{
		"'a\nb'":                           "a\nb",
		"'\n'":                             "\n",
		"|\n      a\n\n        b\n      c": "a\n\n  b\nc\n",
		`"a\0b\e"`:                         "a\x00b\x1b",
		"'caf\xe9'":                        "caf\xe9",
		"007":                              "007",
		"null":                             "null",
		"''":                               "",
	} {
		if got := read(edited("' isn''t inlined'", spelt)).Clean(t)[0].Args[1].Value; got != want {
			t.Errorf("%q is read as %q, want %q", spelt, got, want)
		}
	}
}

func TestUnknownTagsAndKeysAreKept(t *testing.T) {
	want := soundRecord()
	want.Outcome, want.Tag = remark.Analysis, "Novel"
	want.Extra = []remark.Field{{Key: "Origin", Value: "plugin"}, {Key: "Costs", Value: "[1, 2]"}}
	formattest.Same(t, []*remark.Record{want}, read(edited("!Missed", "!Novel", "Args:", "Origin: plugin\nCosts:\n  - 1\n  - 2\nArgs:")).Clean(t))
}

func TestDamageCostsOnlyItsDocument(t *testing.T) {
	long := strings.Repeat("x", format.MaxRecordBytes+1<<20)
	for name, c := range map[string]struct{ text, says string }{
		"no pass":         {edited("Pass:            inline\n", ""), "no Pass"},
		"open quote":      {edited("inline\n", "'inline\n"), "skipped"},
		"bad line":        {edited("Line: 4", "Line: four"), "four"},
		"huge line":       {edited("Line: 4", "Line: 4294967296"), "32 bits"},
		"two writers":     {edited("Function:", "Pass: licm\nFunction:"), "two compilers"},
		"a hole of NULs":  {"\x00\x00\x00\x00", "skipped"},
		"lines end in CR": {strings.ReplaceAll(sound+sound, "\n", "\r") + "\n", "LF or CRLF"},
		"a log line":      {"clang: warning: argument unused\n", "skipped"},
		"too long":        {edited("NoDefinition", long), "limit of 16 MiB"},
		"too deep":        {edited("Args:", "X: "+strings.Repeat("[", 300)+strings.Repeat("]", 300)+"\nArgs:"), "limit of 256"},
		"too many":        {edited("...", strings.Repeat("  - a: b\n", format.MaxArgs)+"..."), "limit of 65536"},
		"aliases":         {edited("...", "  - a: &a "+long[:1<<16]+"\n"+strings.Repeat("  - a: *a\n", 300)+"..."), "limit of 16 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			result := read(sound + c.text + sound)
			formattest.Same(t, []*remark.Record{soundRecord(), soundRecord()}, result.Records)
			if p := result.Problems; len(p) != 1 || p[0].Line != 12 || p[0].Lost != 1 || !strings.Contains(p[0].Message, c.says) {
				t.Errorf("problems %+v, want one at line 12 that says %q", p, c.says)
			}
		})
	}
}

func TestASecondWriterMayStartAnywhere(t *testing.T) {
	for cut := 1; cut < len(sound)-len("...\n"); cut++ {
		records := read(sound + sound[:cut] + sound + sound).Records
		if len(records) < 3 {
			t.Fatalf("a document cut after %q leaves %d of the 3 whole ones", sound[:cut], len(records))
		}
		formattest.Same(t, []*remark.Record{soundRecord(), soundRecord()}, records[len(records)-2:])
	}
}

func TestAFileCutShortSaysSo(t *testing.T) {
	for cut := len("--- !"); cut < len(sound)-1; cut++ {
		result := read(sound + sound[:cut])
		if formattest.Same(t, []*remark.Record{soundRecord()}, result.Records[:1]); len(result.Problems) != 1 {
			t.Fatalf("cut after %q: problems %+v", sound[:cut], result.Problems)
		}
	}
}

func TestOrderAndLinesHoldAcrossChunks(t *testing.T) {
	const count, every = 20_000, 1500
	var text strings.Builder
	for i := range count {
		if i%every == 0 {
			text.WriteString(edited("Name", "Nom"))
		}
		text.WriteString(edited("Line: 4", fmt.Sprint("Line: ", i+1)))
	}
	result := read(text.String())
	if len(result.Records) != count || len(result.Problems) != count/every+1 {
		t.Fatalf("%d records and %d problems", len(result.Records), len(result.Problems))
	}
	for i, r := range result.Records {
		if int(r.Location.Line) != i+1 || int(r.ID.Index) != i+1 {
			t.Fatalf("record %d is %v at %v", i, r.ID, r.Location)
		}
	}
	for i, p := range result.Problems {
		if want := i*(every+1)*strings.Count(sound, "\n") + 1; p.Line != want {
			t.Errorf("problem %d is at line %d, want %d", i, p.Line, want)
		}
	}
}

// The scanner must take all of a compiler's output by itself, and read it as yaml.v3 does.
func TestScannerAgreesWithTheLibrary(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		text := formattest.Contents(t, formattest.Compile(t, "clang++-"+version), "a.opt.yaml")
		s := newScanner()
		s.text = text
		documents := 0
		for start := 0; start < len(text); documents++ {
			var ours, theirs remark.Record
			end, _, ok := s.document(start, &ours)
			if !ok {
				t.Fatalf("the scanner declines:\n%.600s", text[start:])
			}
			if err := parseGeneral(text[start:end], &theirs); err != nil {
				t.Fatalf("%v:\n%s", err, text[start:end])
			}
			formattest.Same(t, []*remark.Record{&theirs}, []*remark.Record{&ours})
			start = end
		}
		if want := bytes.Count(text, []byte("--- !")); documents != want || want < 30 {
			t.Errorf("%d documents of %d", documents, want)
		}
	})
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(sound + edited("' isn''t inlined'", "|\n      a\n      b")))
	f.Add([]byte(edited("{ File: 'a b.c', Line: 4, Column: 5 }", "\n  File: \"\\u00e9\"\n  Line: 4\n  Column: 5", "Args:", "X: &a [1]\nY: *a\nArgs:")))
	record := soundRecord()
	record.Template = "%{Callee}"
	flat, err := llvmremark.Flatten(record)
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(edited("...", "  - WhyoptRest: ''\n    DebugLoc: { File: "+flat.Args[1].Location.File+", Line: 0, Column: 0 }\n...")))
	formattest.Fuzz(f, NewReader)
}
