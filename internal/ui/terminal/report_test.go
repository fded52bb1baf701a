package terminal

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

func sampleReport() *result.Report {
	at := func(file string, line uint32) remark.Location {
		return remark.Location{File: "/src/" + file, Line: line}
	}
	return &result.Report{
		RankedBy: result.BySamples, Records: 49255, Profile: "/src/my run.pprof",
		Samples: result.Samples{Total: 2000, Attributed: 1900, Other: map[string]int64{"libc.so.6": 100}, Seconds: 2},
		Omitted: result.Omitted{Hotspots: 14, Share: 0.25},
		Hotspots: []result.Hotspot{{
			Rank: 1, Share: 0.7, Samples: 1400, Binary: "/src/app", Display: "main", Frame: "blur",
			Location: at("blur.h", 10), Excerpt: "\tfor (k = 0; k < n; k++) {", InlinedAt: []remark.Location{at("main.c", 13)},
			Parts:  []result.Part{{Role: remark.RoleFallback, Share: 0.004}},
			Hidden: result.Hidden{Cold: 15, ColdRoles: []remark.Role{remark.RoleFallback}},
			Findings: []result.Finding{{
				Outcome: remark.Missed, Message: "not vectorized", Location: at("blur.h", 10),
				Notes: []result.Note{
					{Message: "the store", Location: at("blur.h", 11), Excerpt: "out[k] = 0; // \x1b[2J"},
					{Message: "the callee", Location: at("blur.h", 3), Excerpt: "{"},
				},
				Suggestions: []result.Suggestion{{Message: "use restrict", Assumes: "no overlap"}},
			}, {Outcome: remark.Missed, Message: "a symptom", Minor: true}},
		}},
	}
}

func render(t *testing.T, style Style, r *result.Report, full bool) string {
	var out strings.Builder
	style.Dir = "/src"
	if err := Report(&out, style, r, full); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestShortReportSaysWhatItLeavesOut(t *testing.T) {
	const want = `2.00 s of CPU, 2,000 samples (5% in libc) | 49,255 remarks, 1 hotspot shown

1  70.0%  blur  blur.h:10, inlined at main.c:13 in main
     10 |  for (k = 0; k < n; k++) {
   not vectorized
   note: the store
     11 |  out[k] = 0; // ` + "\ufffd" + `[2J
   note: the callee [blur.h:3]
   try:  use restrict (assumes no overlap)
   not shown: 1 finding, 15 remarks only for the scalar fallback (0.4% of its time)

14 more hotspots (25%): --top N shows more, --full all their findings
whyopt profile --deep would add mispredictions, access patterns, trip counts and call targets
every remark, on its instruction: whyopt annotate ./app main --profile './my run.pprof'
`
	if diff := cmp.Diff(want, render(t, Style{}, sampleReport(), false)); diff != "" {
		t.Error(diff)
	}
	if full := render(t, Style{}, sampleReport(), true); !strings.Contains(full, "also: a symptom") {
		t.Errorf("the full report lacks the symptom:\n%s", full)
	}
}

func TestSymptomIsNotPassedOffAsCause(t *testing.T) {
	r := sampleReport()
	r.Hotspots[0].Findings = r.Hotspots[0].Findings[1:]
	if text := render(t, Style{}, r, false); !strings.Contains(text, "no cause found, only: a symptom") {
		t.Error(text)
	}
}

func TestLikeSuggestionsAreOneLine(t *testing.T) {
	r := sampleReport()
	hoist := func(load string) result.Suggestion {
		return result.Suggestion{Message: "read `" + load + "` first", Assumes: "nothing changes `" + load + "`", Action: result.Action{Verb: result.HoistLoad, Argument: load}}
	}
	f := &r.Hotspots[0].Findings[0]
	f.Suggestions = []result.Suggestion{hoist("p->a"), f.Suggestions[0], hoist("p->b")}
	const want = "try:  read each of `p->a` and `p->b` first (assumes nothing changes any of them)\n   try:  use restrict"
	if text := render(t, Style{}, r, false); !strings.Contains(text, want) {
		t.Error(text)
	}
}

func TestColourAndWrapping(t *testing.T) {
	text := render(t, Style{Colour: true, Width: 34}, sampleReport(), false)
	for _, want := range []string{"\x1b[33mnot vectorized\x1b[0m", "use restrict (assumes no\n         overlap)"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from %q", want, text)
		}
	}
	if StyleOf(&strings.Builder{}).Colour {
		t.Error("colour is on where there is no terminal")
	}
}
