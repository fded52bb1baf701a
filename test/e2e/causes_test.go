package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// lines returns the lines that a finding and its notes point at.
func lines(f result.Finding) []uint32 {
	lines := []uint32{f.Location.Line}
	for _, note := range f.Notes {
		lines = append(lines, note.Location.Line)
	}
	return lines
}

func TestSlowProgramsAndTheirTwins(t *testing.T) {
	cases := []struct {
		source, kind, says string
		lines              []uint32
	}{
		{"alias.c", "whyopt/RepeatedLoad", "not vectorized", []uint32{6, 7}},
		{"fp_reduction.c", "whyopt/Reduction", "not vectorized", []uint32{8}},
		{"escape.c", "whyopt/LocalEscapes", "st", []uint32{16}},
		{"struct_copy.cpp", "whyopt/AggregateCopy", "Tariff", []uint32{11}},
		{"carried_dep.c", "whyopt/StatementOrder", "level[i + 1]", []uint32{7, 8}},
		{"two_sites.c", "whyopt/RepeatedLoad", "not vectorized", []uint32{7, 8}},
	}
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		for _, c := range cases {
			t.Run(c.source, func(t *testing.T) {
				t.Parallel()
				extension := filepath.Ext(c.source)
				twin := strings.TrimSuffix(c.source, extension) + ".fixed" + extension
				p := newProject(t, "testdata/slow/"+c.source, "testdata/slow/"+twin)
				clang := clangFor(t, c.source, version)

				top := p.report("run", clang, "-O2", c.source).Hotspots[0]
				if len(top.Findings) == 0 {
					t.Fatalf("no finding: %+v", top)
				}
				first := top.Findings[0]
				if !strings.HasPrefix(first.Kind, c.kind) || len(first.Suggestions) == 0 || len(first.Records) == 0 {
					t.Errorf("want %s with records and a suggestion, got %+v", c.kind, first)
				}
				mustContain(t, first.Message, c.says)
				for _, line := range c.lines {
					if !slices.Contains(lines(first), line) {
						t.Errorf("line %d is not among %v", line, lines(first))
					}
				}

				for _, h := range p.report("run", clang, "-O2", twin).Hotspots {
					for _, f := range h.Findings {
						if h.Function == top.Function && strings.HasPrefix(f.Kind, c.kind) || h.Display == top.Display && f.Kind == first.Kind {
							t.Errorf("the twin still has %+v", f)
						}
					}
				}
			})
		}
	})
}

func TestOnlyTheHotCopySpeaks(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		p := newProject(t, "testdata/slow/two_sites.c")
		top := p.report("run", clangFor(t, "", version), "-O2", "two_sites.c", "-o", "app").Hotspots[0]
		if top.Function != "encode" || top.Frame != "mask" || top.Location.Line != 7 || len(top.InlinedAt) != 1 || top.InlinedAt[0].Line != 15 {
			t.Errorf("the top hotspot is not mask at line 15: %+v", top)
		}
		for _, f := range top.Findings {
			if f.Outcome == remark.Passed {
				t.Errorf("it shows a success: %+v", f)
			}
		}
		cold := p.report("report", "app", "--at", "two_sites.c:13")
		if cold.RankedBy != result.ByLoopDepth || cold.Hotspots[0].Findings[0].Kind != "llvm/Vectorized" {
			t.Errorf("the copy at line 13 is not shown as vectorized: %+v", cold)
		}
	})
}

// findingOf returns the first finding of the first hotspot that is in a function.
func findingOf(t *testing.T, r *result.Report, name string) result.Finding {
	t.Helper()
	for _, h := range r.Hotspots {
		if (h.Frame == name || h.Display == name) && len(h.Findings) > 0 {
			return h.Findings[0]
		}
	}
	t.Fatalf("no finding in %s: %+v", name, r.Hotspots)
	return result.Finding{}
}

func TestWorkloads(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		run := func(t *testing.T, source string) *result.Report {
			p := newProject(t, "testdata/workloads/"+source)
			r := p.report("run", "--top", "0", clangFor(t, source, version), "-O2", source, "-lm")
			if inside := r.Samples.Attributed + r.Samples.Other["[no symbol]"]; 100*r.Samples.Attributed < 95*inside {
				t.Errorf("too few samples are in hotspots: %+v", r.Samples)
			}
			return r
		}
		t.Run("image", func(t *testing.T) {
			t.Parallel()
			r := run(t, "image.c")
			f := findingOf(t, r, "stbir__resample_horizontal_downsample")
			if !strings.HasPrefix(strings.TrimSpace(f.Excerpt), "for (") {
				t.Errorf("the loop is placed at %q, not at its statement", f.Excerpt)
			}
			// The split is the headline where the checks are costly, and a note where they are not.
			text := f.Message
			for _, note := range f.Notes {
				text += "\n" + note.Message
			}
			mustContain(t, text, "in the vector body", "run-time checks")
		})
		t.Run("json", func(t *testing.T) {
			t.Parallel()
			f := findingOf(t, run(t, "json.cpp"), "lexer::get")
			var cost, threshold int
			_, numbers, _ := strings.Cut(f.Message, "its cost, ")
			fmt.Sscanf(numbers, "%d, is not below the threshold, %d", &cost, &threshold)
			if f.Kind != "llvm/TooCostly" || threshold == 0 || cost < threshold {
				t.Errorf("want the inliner's cost and threshold, got %+v", f)
			}
		})
	})
}
