package catalogtest

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A release of GCC rewords some messages, which then fall to the kinds for its trace. So each success
// of a loop pass, and a reason for nearly each loop that stays scalar, must have a kind of its own.
func TestGCCsRecordsAreDeclared(t *testing.T) {
	t.Parallel()
	dir, loops := t.TempDir(), testenv.Path(t, "plugin", "cause", "testdata", "loops")
	testenv.Run(t, dir, testenv.Tool(t, "gcc"), "-w", "-O3", "-c", "-fsave-optimization-record",
		filepath.Join(loops, "control.c"), filepath.Join(loops, "reductions.c"), filepath.Join(loops, "calls.c"), testenv.Path(t, "testdata", "provoke", "source", "unroll.c"))
	files, err := filepath.Glob(filepath.Join(dir, "*.gz"))
	if err != nil {
		t.Fatal(err)
	}
	records, err := input.ReadAll(files, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	verdicts, explained, hasReason := 0, 0, false
	for _, r := range records {
		match := catalog.Builtin().Match(r)
		switch kind := match.Kind; {
		case kind == nil && r.Outcome == remark.Passed && r.Pass != "icf":
			t.Errorf("undeclared: %s: %q", r.Pass, r.Message())
		case kind != nil && match.Message() != r.Message():
			t.Errorf("%s renders %q, but the compiler said %q", kind.Name, match.Message(), r.Message())
		case kind != nil && kind.Name == "gcc/NotVectorized":
			if verdicts++; hasReason {
				explained++
			} else {
				t.Logf("%s: no reason is declared", r.Location)
			}
			hasReason = false
		case kind != nil && r.Pass == "vect" && r.Outcome == remark.Missed:
			hasReason = hasReason || !slices.Contains(kind.Tags, "noise")
		}
	}
	if verdicts < 20 || 100*explained < 80*verdicts {
		t.Errorf("%d of %d loops that stay scalar have a declared reason", explained, verdicts)
	}
}
