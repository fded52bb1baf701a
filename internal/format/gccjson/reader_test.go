package gccjson

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/remark"
)

const (
	preamble = `[{"format": "1", "generator": {"name": "GNU C"}}, [{"id": "0x1", "name": "loop", "children": [{"id": "0x2", "name": "vect", "optgroups": ["loop", "vec"]}]}], [`
	plain    = `{"kind": "success", "message": ["done"], "pass": "0x2", "function": "f"}`
	nested   = `{"impl_location": {"file": "v.cc", "line": 9, "function": "analyze"}, "kind": "scope", "message": ["=== a ==="], "novel": [1, 2], "children": [
 {"kind": "failure", "message": ["no \"", {"expr": "*p", "location": {"file": "a.c", "line": 3, "column": 2}}, {"symtab_node": "g/12"}],
  "pass": "0x2", "function": "f", "count": {"value": 1.2e3, "quality": "precise"}, "location": {"file": "a.c", "line": 2, "column": 1},
  "inlining_chain": [{"fndecl": "g"}, {"fndecl": "f", "site": {"file": "a.c", "line": 8, "column": 4}}]}]}`
)

func file(records ...string) []byte { return []byte(preamble + strings.Join(records, ", ") + "]]") }

func TestEveryField(t *testing.T) {
	at := func(line, column uint32) remark.Location {
		return remark.Location{File: "a.c", Line: line, Column: column}
	}
	want := []*remark.Record{{
		Producer: remark.GCC, Stage: remark.StageCompile, Name: "analyze", Outcome: remark.Analysis, Tag: "scope",
		Args:  []remark.Arg{{Key: "String", Value: "=== a ==="}},
		Extra: []remark.Field{{Key: "impl_location", Value: "v.cc:9"}, {Key: "novel", Value: "[1,2]"}},
	}, {
		Producer: remark.GCC, Stage: remark.StageCompile, Pass: "vect", Name: "failure", Outcome: remark.Missed, Function: "f",
		Location: at(2, 1), InlinedAt: []remark.Location{at(8, 4)}, Hotness: 1200, HasHotness: true, Parent: remark.ID{Unit: 1, Index: 1},
		Args: []remark.Arg{{Key: "String", Value: `no "`}, {Key: "expr", Value: "*p", Location: at(3, 2)}, {Key: "symtab_node", Value: "g"}, {Key: "String", Value: "/12"}},
		Extra: []remark.Field{
			{Key: "count", Value: "1200"}, {Key: "count_quality", Value: "precise"}, {Key: "inlining_chain", Value: "g\nf"}, {Key: "optgroups", Value: "loop,vec"},
		},
	}}
	formattest.Same(t, want, formattest.Read(NewReader, file(nested)).Clean(t))
}

// A node is a record as the standard library decodes it.
type node struct {
	Kind, Function string
	Location       remark.Location
	Message        []json.RawMessage
	Chain          []struct{ Site remark.Location } `json:"inlining_chain"`
	Origin         struct{ Function string }        `json:"impl_location"`
	Children       []node
}

func (n node) flatten(t *testing.T, lines []string, parent int) []string {
	var message strings.Builder
	for _, raw := range n.Message {
		var piece struct {
			Expr, Stmt string
			Node       string `json:"symtab_node"`
		}
		if json.Unmarshal(raw, &piece.Expr) != nil && json.Unmarshal(raw, &piece) != nil {
			t.Fatalf("a piece is %s", raw)
		}
		message.WriteString(piece.Expr + piece.Stmt + piece.Node)
	}
	var sites []remark.Location
	for _, frame := range n.Chain[min(1, len(n.Chain)):] {
		sites = append(sites, frame.Site)
	}
	lines = append(lines, fmt.Sprintln(parent, n.Kind == "success", n.Kind == "failure", n.Origin.Function, n.Function, n.Location, sites, message.String()))
	own := len(lines)
	for _, child := range n.Children {
		lines = child.flatten(t, lines, own)
	}
	return lines
}

func TestAgreesWithTheStandardLibraryOnGCCsOutput(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(formattest.Compile(t, "g++"), "*.opt-record.json.gz"))
	if len(paths) != 1 {
		t.Fatalf("g++ wrote %q", paths)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(formattest.Contents(t, paths[0])))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unzipped)
	var parts [3][]node
	if _, mistyped := json.Unmarshal(text, &parts).(*json.UnmarshalTypeError); err != nil || !mistyped { // the header is no list
		t.Fatalf("decoding: %v", err)
	}
	var want []string
	for _, top := range parts[2] {
		want = top.flatten(t, want, 0)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, text, "", "\t"); err != nil {
		t.Fatal(err)
	}
	for _, text := range [][]byte{text, indented.Bytes()} {
		records := formattest.Read(NewReader, text).Clean(t)
		if len(records) != len(want) || len(want) < 500 {
			t.Fatalf("%d records, want %d", len(records), len(want))
		}
		declared := 0
		for i, r := range records {
			if catalog.Builtin().KindOf(r) != nil {
				declared++
			}
			got := fmt.Sprintln(r.Parent.Index, r.Outcome == remark.Passed, r.Outcome == remark.Missed, r.Name, r.Function, r.Location, r.InlinedAt, r.Message())
			if got != want[i] || int(r.ID.Index) != i+1 {
				t.Fatalf("record %v is %swant %s", r.ID, got, want[i])
			}
		}
		if 100*declared < 95*len(records) {
			t.Errorf("the catalog declares only %d of %d records", declared, len(records))
		}
	}
}

func TestDamageCostsOnlyItsRecord(t *testing.T) {
	for name, c := range map[string]struct{ text, says string }{
		"no kind":      {`{"message": []}`, "no kind"},
		"bad location": {`{"kind": "note", "location": {"line": "x"}}`, "skipped"},
		"cut":          {`{"kind": "note", "message": ["a", `, "skipped"},
		"NULs":         {"\x00\x00\x00", "out of place"},
		"too long":     {`{"kind": "note", "message": ["` + strings.Repeat("x", 17<<20) + `"]}`, "limit of 16 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			result := formattest.Read(NewReader, file(plain, c.text, plain, plain))
			want := formattest.Read(NewReader, file(plain, plain, plain)).Clean(t)
			formattest.Same(t, want, result.Records)
			if p := result.Problems; len(p) != 1 || p[0].Lost != 1 || p[0].Line != 1 || !strings.Contains(p[0].Message, c.says) {
				t.Errorf("problems %+v, want one that says %q", p, c.says)
			}
		})
	}
}

func TestNestingHasALimit(t *testing.T) {
	result := formattest.Read(NewReader, file(strings.Repeat(`{"kind": "scope", "children": [`, 300)+strings.Repeat("]}", 300), plain))
	if len(result.Problems) == 0 || !strings.Contains(result.Problems[0].Message, "limit of 256") || result.Records[len(result.Records)-1].Message() != "done" {
		t.Errorf("problems %+v", result.Problems)
	}
}

func TestValuesThatNeverEndAreNotRescannedForEver(t *testing.T) {
	const count = 50_000
	for _, end := range []string{"", strings.Repeat("}", count)} {
		result := formattest.Read(NewReader, file(strings.Repeat(`{"kind": "note", "location": `, count)+end))
		if len(result.Problems) == 0 || len(result.Problems) > count/100 {
			t.Errorf("%d values were scanned to their end", len(result.Problems))
		}
	}
}

func TestAFileCutShortSaysSo(t *testing.T) {
	whole := file(plain, nested)
	for cut := len(preamble + plain); cut < len(whole); cut++ {
		if result := formattest.Read(NewReader, whole[:cut]); len(result.Records) == 0 || len(result.Problems) == 0 {
			t.Fatalf("cut at %d: %d records and %+v", cut, len(result.Records), result.Problems)
		}
	}
}

func TestJoinedFiles(t *testing.T) {
	if records := formattest.Read(NewReader, slices.Concat(file(plain), file(), file(nested))).Clean(t); len(records) != 3 {
		t.Errorf("%d records, want 3", len(records))
	}
}

func FuzzReader(f *testing.F) {
	f.Add(file(plain, nested))
	formattest.Fuzz(f, NewReader)
}
