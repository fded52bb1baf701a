package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/internal/testenv"
)

func missedIn(function string, line, hotness int) string {
	return fmt.Sprintf("--- !Missed\nPass: p\nName: N\nDebugLoc: { File: 'C:\\src/k.c', Line: %d, Column: 1 }\nFunction: %s\nHotness: %d\nArgs:\n  - String: missed in %[2]s\n...\n",
		line, function, hotness)
}

func reportOnRemarks(t *testing.T, inputs Inputs, texts ...string) *result.Report {
	t.Helper()
	for _, text := range texts {
		inputs.Paths = append(inputs.Paths, testenv.WriteFile(t, t.TempDir(), "remarks", text))
	}
	session, err := Open(inputs)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	r, err := session.Report(Query{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRemarksAloneAreAllAccountedFor(t *testing.T) {
	const beyond, spread = 7, 1000
	var text strings.Builder
	for i := range mostHeld + beyond {
		if text.WriteString(missedIn("large", 1, 0)); i%spread == 0 {
			text.WriteString(missedIn("scattered", 2, 0))
		}
	}
	r := reportOnRemarks(t, Inputs{}, text.String(), "--- !Missed\nPass: cut\n"+missedIn("scattered", 2, 0))
	if r.RankedBy != result.ByRemarks || len(r.Hotspots) != 2 || r.Records != mostHeld+beyond+mostHeld/spread+2 {
		t.Fatalf("%d records in %d hotspots, ranked by %s", r.Records, len(r.Hotspots), r.RankedBy)
	}
	scattered := r.Hotspots[1].Findings[0]
	if len(scattered.Records) != mostHeld/spread+2 || scattered.Message != "missed in scattered" {
		t.Fatalf("the finding is %+v", scattered)
	}
	for i, id := range scattered.Records {
		inFirstFile := i <= mostHeld/spread
		if inFirstFile != (id.Unit == scattered.Records[0].Unit) || inFirstFile && int(id.Index) != 2+i*(spread+1) {
			t.Errorf("record %d has the ID %v", i, id)
		}
	}
	for _, want := range []string{"remarks:1: skipped", "records lost to damage: 1", fmt.Sprint("leaves out ", beyond)} {
		if !strings.Contains(strings.Join(r.Warnings, "\n"), want) {
			t.Errorf("no warning says %q: %q", want, r.Warnings)
		}
	}
}

func TestRemarksAloneAreRankedByHotnessAndFindMovedSources(t *testing.T) {
	moved := t.TempDir()
	testenv.WriteFile(t, moved, "k.c", "first\r\nsecond\r\n")
	mapping, err := source.ParseMapping(`C:\src=` + moved)
	if err != nil {
		t.Fatal(err)
	}
	r := reportOnRemarks(t, Inputs{SourceMap: []source.Mapping{mapping}}, missedIn("cold", 1, 5)+missedIn("cold", 1, 5)+missedIn("hot", 2, 90))
	if top := r.Hotspots[0]; r.RankedBy != result.ByCounts || top.Function != "hot" || top.Count != 90 || top.Excerpt != "second" {
		t.Errorf("ranked by %s, the top hotspot is %+v", r.RankedBy, top)
	}
}
