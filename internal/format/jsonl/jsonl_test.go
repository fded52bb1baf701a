package jsonl

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/format/llvmyaml"
	"github.com/whyopt/whyopt/remark"
)

func write(t formattest.T, raw bool, records []*remark.Record) []byte {
	return formattest.Write(t, func(out io.Writer) *Writer {
		writer := NewWriter(out, catalog.Builtin())
		writer.Raw = raw
		return writer
	}, records)
}

func costly() *remark.Record {
	return &remark.Record{
		ID: remark.ID{Unit: 0xab, Index: 2}, Producer: remark.LLVM, Stage: remark.StageCompile, Outcome: remark.Missed,
		Pass: "inline", Name: "TooCostly", Function: "_Z1gv", Location: remark.Location{File: "a.c", Column: 5},
		Args: []remark.Arg{
			{Key: "String", Value: "'"},
			{Key: "Callee", Value: "f", Location: remark.Location{File: "f.c", Line: 1}},
			{Key: "String", Value: "' not inlined into '"},
			{Key: "Caller", Value: "_Z1gv"},
			{Key: "String", Value: "' because too costly to inline (cost="},
			{Key: "Cost", Value: "340"},
			{Key: "String", Value: ", threshold="},
			{Key: "Threshold", Value: "225"},
			{Key: "String", Value: ")"},
		},
		Copies: []remark.Copy{{Tie: remark.TieExact, Fate: remark.FateKept, Ranges: []remark.Range{{0x11a2, 0x11a7}}}},
	}
}

func TestALineHasThePromisedFields(t *testing.T) {
	line := string(write(t, false, []*remark.Record{costly()}))
	for _, want := range []string{
		`{"schema":"whyopt.record/1","id":"ab-2","kind":"llvm/TooCostly","declared":true,`,
		`"pass":"inline","name":"TooCostly","outcome":"missed"`, `"stage":"compile"`, `"function":"_Z1gv","display":"g","args"`,
		`{"key":"Callee","value":"f","location":{"file":"f.c","line":1,"column":0}}`, `{"key":"Cost","value":340}`,
		`"copies":[{"tie":"exact","fate":"kept","ranges":[["0x11a2","0x11a7"]],"inlined_at":[]}]}` + "\n",
	} {
		if !strings.Contains(line, want) {
			t.Errorf("no %s in %s", want, line)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	formattest.Check(t, func(t *rapid.T) {
		records := formattest.Records().Draw(t, "records")
		got := formattest.Read(NewReader, write(t, true, records)).Clean(t)
		formattest.Same(t, records, got)
		for i := range got {
			if got[i].ID != records[i].ID {
				t.Fatalf("record %v came back as %v", records[i].ID, got[i].ID)
			}
		}
	})
}

func TestListedLinesReadBackAsTheSameLines(t *testing.T) {
	records := formattest.Read(llvmyaml.NewReader, formattest.Contents(t, formattest.Compile(t, "clang++-22"), "a.opt.yaml")).Clean(t)
	listed := write(t, false, records)
	again := bytes.Split(write(t, false, formattest.Read(NewReader, listed).Clean(t)), []byte("\n"))
	for i, want := range bytes.Split(listed, []byte("\n")) {
		if !bytes.Equal(again[i], want) {
			t.Fatalf("got  %s\nwant %s", again[i], want)
		}
	}
}

func TestIndentedObjectsAreLinesToo(t *testing.T) {
	object := jsontext.Value(write(t, true, []*remark.Record{costly()}))
	if err := object.Indent(); err != nil {
		t.Fatal(err)
	}
	text := string(object) + "\n"
	result := formattest.Read(NewReader, []byte(text+"{\n  cut\n"+text))
	formattest.Same(t, []*remark.Record{costly(), costly()}, result.Records)
	if p := result.Problems; len(p) != 1 || p[0].Line != strings.Count(text, "\n")+1 {
		t.Errorf("problems %+v", p)
	}
}

func TestDamageCostsOnlyItsLine(t *testing.T) {
	line := string(write(t, true, []*remark.Record{costly()}))
	multiplied := `{"schema":"whyopt.record/1","outcome":"missed","raw":{"template":"` + strings.Repeat("%{a}", 5000) +
		`","pieces":[{"key":"a","value":"` + strings.Repeat("x", 5000) + `"}]}}`
	for _, damaged := range []string{line[:100], `{"schema":"other/1"}`, `[]`, `{"location":{"line":"7"}}`, strings.Repeat(" x", 9<<20), multiplied} {
		result := formattest.Read(NewReader, []byte(line+damaged+"\n"+line))
		formattest.Same(t, []*remark.Record{costly(), costly()}, result.Records)
		if p := result.Problems; len(p) != 1 || p[0].Line != 2 || p[0].Lost != 1 || strings.Contains(p[0].Message, "Go ") {
			t.Errorf("%.40s: problems %+v", damaged, p)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(write(f, true, []*remark.Record{costly()}))
	f.Add(write(f, false, []*remark.Record{costly()}))
	formattest.Fuzz(f, NewReader)
}
