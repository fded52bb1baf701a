package contract

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/testenv"
)

// The files in testdata/v1 are examples/histogram.c, built with clang 22 at -O2 when the formats
// were at version 1. They stand for what users have stored, so they are never remade. The
// object in testdata/v2 is the same source from GCC 12, and has a packed unit.

// stored returns what a file holds, a line for each record. It leaves out kinds, which a better
// catalog may change.
func stored(t *testing.T, file string) string {
	var lines strings.Builder
	for text := range strings.Lines(testenv.Run(t, "testdata", testenv.Whyopt(t), "list", "--json", file)) {
		var r jsonl.Line
		if err := json.Unmarshal([]byte(text), &r); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&lines, "%s %s/%s %s %q", r.Location, r.Pass, r.Name, r.Function, r.Message)
		for _, c := range r.Copies {
			fmt.Fprintf(&lines, " [%s %s %s %v %v]", c.Tie, c.Fate, c.Role, c.Ranges, c.InlinedAt)
		}
		lines.WriteByte('\n')
	}
	return lines.String()
}

func TestStoredRecordsOpenWhole(t *testing.T) {
	for _, file := range []string{"v1/app", "v1/app.o", "v1/app.ll", "v2/app.o"} {
		want, err := os.ReadFile("testdata/" + file + ".txt")
		if *extend && os.IsNotExist(err) {
			want = []byte(stored(t, file))
			err = os.WriteFile("testdata/"+file+".txt", want, 0o666)
		}
		if err != nil || len(want) == 0 {
			t.Fatalf("%s has no list of its records: %v", file, err)
		}
		if diff := cmp.Diff(string(want), stored(t, file)); diff != "" {
			t.Errorf("%s: %s", file, diff)
		}
	}
}

func TestVersion1ProfileAndCatalogOpen(t *testing.T) {
	var r result.Report
	text := testenv.Run(t, "testdata/v1", testenv.Whyopt(t), "report", "--json", "app", "--profile", "app.pprof", "--catalog", "mine.td")
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatal(err)
	}
	const samples = 407
	if top := r.Hotspots[0]; r.Samples.Total != samples || top.Function != "stretch" || top.Findings[0].Kind != "whyopt/RepeatedLoad" {
		t.Errorf("got %d samples, want %d, and %+v", r.Samples.Total, samples, top)
	}
}
