package listing_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return testenv.Run(t, dir, append([]string{testenv.Whyopt(t)}, args...)...)
}

func lines(t *testing.T, dir string, args ...string) (all []jsonl.Line) {
	t.Helper()
	for text := range strings.Lines(run(t, dir, append([]string{"list", "--json"}, args...)...)) {
		var line struct {
			jsonl.Line
			Args []struct{} `json:"args"`
		}
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			t.Fatal(err)
		}
		all = append(all, line.Line)
	}
	return all
}

func TestCountsAgreeWithRemarkutil(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		// llvm-remarkutil leaves the quotes on a name that needs them.
		dir := formattest.Compile(t, "clang++-"+version, "-Dgröße=size")
		for ours, theirs := range map[string]string{
			"--count-by function":                                               "count --parser=yaml --group-by=function",
			"--count-by function --outcome missed --pass gvn":                   "count --parser=yaml --group-by=function --remark-type=missed --pass-name=gvn",
			"--count-by function --kind InstructionCount --sum NumInstructions": "instruction-count --parser=yaml",
		} {
			rows, err := csv.NewReader(strings.NewReader(testenv.Run(t, dir, strings.Fields(testenv.Tool(t, "llvm-remarkutil-"+version)+" "+theirs+" a.opt.yaml")...))).ReadAll()
			var counts listing.Counts
			if err != nil || json.Unmarshal([]byte(run(t, dir, strings.Fields("list --json a.opt.yaml "+ours)...)), &counts) != nil {
				t.Fatalf("%s: %v", theirs, err)
			}
			want, got := map[string]string{}, map[string]string{}
			for _, row := range rows[1:] {
				want[row[0]] = row[1]
			}
			for _, row := range counts.Counts {
				if got[row.Values["function"]] = fmt.Sprint(row.Count); row.Sum != nil {
					got[row.Values["function"]] = fmt.Sprint(*row.Sum)
				}
			}
			if len(want) == 0 || !maps.Equal(got, want) {
				t.Errorf("%s gives %v, and %s gives %v", ours, got, theirs, want)
			}
		}
	})
}

func TestKindsAreCountedAsTheyAreListed(t *testing.T) {
	for _, compiler := range []string{"clang++-22", "g++"} {
		dir := formattest.Compile(t, compiler)
		want, got := map[string]int64{}, map[string]int64{}
		for _, line := range lines(t, dir, ".") {
			want[line.Kind]++
		}
		var counts listing.Counts
		if err := json.Unmarshal([]byte(run(t, dir, "list", ".", "--count-by", "kind", "--json")), &counts); err != nil {
			t.Fatal(err)
		}
		for _, row := range counts.Counts {
			got[row.Values["kind"]] = row.Count
		}
		if len(want) < 10 || !maps.Equal(got, want) {
			t.Errorf("%s: counted %v, listed %v", compiler, got, want)
		}
	}
}

func TestFilters(t *testing.T) {
	dir := formattest.Compile(t, "clang++-22")
	all := lines(t, dir, ".")
	for flags, selects := range map[string]func(jsonl.Line) bool{
		"--kind Load*":                  func(l jsonl.Line) bool { return strings.HasPrefix(l.Name, "Load") },
		"--kind llvm/Inlined,StackSize": func(l jsonl.Line) bool { return l.Name == "Inlined" || l.Name == "StackSize" },
		"--tag inline --outcome passed": func(l jsonl.Line) bool { return l.Pass == "inline" && l.Outcome == remark.Passed },
		"--function scale":              func(l jsonl.Line) bool { return l.Function == "_Z5scalePiPKi" },
		"--at it's.cpp:5":               func(l jsonl.Line) bool { return l.Location.Line == 5 },
		"--arg Callee=puts":             func(l jsonl.Line) bool { return strings.HasPrefix(l.Message, "puts ") },
		"--text CLOBBERED":              func(l jsonl.Line) bool { return l.Name == "LoadClobbered" },
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(l jsonl.Line) bool { return !selects(l) })
		got := lines(t, dir, strings.Fields(". "+flags)...)
		if len(want) == 0 || !slices.EqualFunc(got, want, func(a, b jsonl.Line) bool { return a.ID == b.ID }) {
			t.Errorf("%s selects %d records, want %d", flags, len(got), len(want))
		}
	}
}

func TestBadUseAndDamage(t *testing.T) {
	dir := testenv.Path(t, "testdata", "inputs")
	for args, want := range map[string]testenv.Result{
		"nothing.opt.yaml":                              {},
		"two-writers.opt.yaml":                          {Stdout: "k.c:2:5: in b: missed: y will not", Stderr: "records lost to damage: 1; read: 2"},
		"windows.opt.yaml --at src/k.c:4":               {Stdout: `C:\Users\me\src/k.c:4:5: `},
		"windows.opt.yaml --function absent":            {Stderr: "none of the 1 records"},
		"windows.opt.yaml --count-by name --sum Callee": {Stdout: "NoDefinition", Stderr: "no number"},
		"windows.opt.yaml --count-by colour":            {Status: 2, Stderr: `"colour"`},
		"windows.opt.yaml --at k.c:x":                   {Status: 2, Stderr: "FILE:LINE"},
		"windows.opt.yaml --outcome splendid":           {Status: 2, Stderr: "passed, missed"},
	} {
		got := testenv.Try(t, dir, append([]string{testenv.Whyopt(t), "list"}, strings.Fields(args)...)...)
		holds := func(text, part string) bool { return strings.Contains(text, part) && (text == "") == (part == "") }
		if got.Status != want.Status || !holds(got.Stdout, want.Stdout) || !holds(got.Stderr, want.Stderr) {
			t.Errorf("list %s: got %+v, want %+v", args, got, want)
		}
	}
	piped := testenv.Run(t, dir, "sh", "-c", `gzip -c subtypes.opt.yaml | "$0" list - --count-by outcome`, testenv.Whyopt(t))
	if !strings.Contains(piped, "3  analysis") || !strings.Contains(piped, "6  total") {
		t.Errorf("standard input gives:\n%s", piped)
	}
}

func TestRecordsFromSideFilesHaveLocatedCopies(t *testing.T) {
	source := testenv.Path(t, "testdata", "slow", "alias.fixed.c")
	for name, c := range map[string]struct{ build, inputs []string }{
		"beside":   {[]string{testenv.Tool(t, "clang-22"), "-fsave-optimization-record"}, []string{"app", "."}},
		"embedded": {[]string{testenv.Whyopt(t), "build", testenv.Tool(t, "gcc")}, []string{"app"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			testenv.Run(t, dir, append(c.build, "-O3", "-g", "-o", "app", source)...)
			all := lines(t, dir, c.inputs...)
			if !strings.Contains(run(t, dir, append([]string{"list", "--count-by", "kind"}, c.inputs...)...), strconv.Itoa(len(all))+"  total") {
				t.Errorf("counting does not find the %d records that are listed", len(all))
			}
			at := slices.IndexFunc(all, func(l jsonl.Line) bool {
				return strings.HasSuffix(l.Kind, "Vectorized") && len(l.Copies) > 0 && l.Copies[0].Tie == remark.TieLocated && len(l.Copies[0].Ranges) > 0
			})
			if at < 0 {
				t.Fatal("no vectorized loop has a located copy")
			}
			frames := testenv.Run(t, dir, testenv.Tool(t, "llvm-symbolizer-22"), "-e", "app", all[at].Copies[0].Ranges[0].Start().String())
			if !strings.Contains(frames, all[at].Function) || !strings.Contains(frames, filepath.Base(source)) {
				t.Errorf("a record of %s is tied to:\n%s", all[at].Function, frames)
			}
		})
	}
}
