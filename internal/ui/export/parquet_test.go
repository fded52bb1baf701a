package export_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/testenv"
)

func findDuckDB(t *testing.T) string {
	for _, name := range []string{"duckdb", testenv.Path(t, "bin", "duckdb", "bin", "duckdb")} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("duckdb is not installed; make test installs it if there is micromamba")
	return ""
}

func TestParquetAnswersTheDocumentedQueries(t *testing.T) {
	duckdb := findDuckDB(t)
	dir, report := profiled(t)
	testenv.WriteFile(t, dir, "hostile", hostile)
	for _, inputs := range []string{"app", "hostile --build-id 007", "app -p whyopt.pprof"} { // the last replaces the first
		run(t, dir, "convert --to parquet -o fleet "+inputs)
	}
	queries := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllSubmatch(formattest.Contents(t, testenv.Path(t, "docs", "exports.md")), -1)
	ask := func(query string) string {
		t.Helper()
		return testenv.Run(t, dir, duckdb, "-csv", "-noheader", "-bail", "-c", string(queries[0][1])+query)
	}

	missed := decode[listing.Counts](t, run(t, dir, "list app hostile --outcome missed --count-by kind --json")).Counts[0]
	rows := []string{report.Hotspots[0].Findings[0].Kind + ",", missed.Values["kind"] + "," + strconv.FormatInt(missed.Count, 10) + "\n", "llvm/MissedDetails,", ""}
	if len(queries) != 1+len(rows) {
		t.Fatalf("the page has %d queries", len(queries))
	}
	for i, want := range rows {
		if got := ask(string(queries[i+1][1])); got == "" || !strings.Contains("\n"+got, "\n"+want) {
			t.Errorf("%sgives\n%swant a row that starts with %q", queries[i+1][1], got, want)
		}
	}

	binary, err := profile.Identify(filepath.Join(dir, "app"))
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"SELECT build_id, count(*) FROM records GROUP BY 1 ORDER BY 2":                   "007,1\n" + binary.BuildID + "," + strconv.Itoa(report.Records),
		"SELECT sum(samples) FROM samples":                                               strconv.FormatInt(report.Samples.Total, 10),
		"SELECT sum(samples) FROM samples WHERE hotspot = 1":                             strconv.FormatInt(report.Hotspots[0].Samples, 10),
		"SELECT count(DISTINCT record_id) FROM copies JOIN records ON id = record_id":    strconv.Itoa(report.Records),
		"SELECT count(*) FROM records WHERE function = '<f\uFFFD>' AND hotness IS NULL ": "1",
	} {
		if got := strings.TrimSpace(ask(query)); got != want {
			t.Errorf("%s gives %q, want %q", query, got, want)
		}
	}
}
