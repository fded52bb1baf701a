package bench

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// BenchmarkSampling compares the program's own time, and that of whole commands, where whyopt's start
// and its writing of the profile count too. It takes many rounds, since single runs differ by more
// than the overhead.
func BenchmarkSampling(b *testing.B) {
	const rounds = 61
	dir, whyopt := b.TempDir(), testenv.Whyopt(b)
	testenv.Run(b, dir, testenv.Tool(b, "clang-22"), "-O2", "-o", "app", testenv.Path(b, "testdata", "workloads", "image.c"), "-lm")
	timed := func(prefix ...string) (own float64, whole time.Duration) {
		start := time.Now()
		text := testenv.Run(b, dir, append(prefix, "bash", "-c", "LC_ALL=C TIMEFORMAT=%R; { time ./app >/dev/null; } 2>&1")...)
		whole = time.Since(start)
		own, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			b.Fatal(err)
		}
		return own, whole
	}
	for _, method := range []struct {
		name  string
		limit float64
	}{{"ptrace", 1.10}, {"perf", 1.03}} {
		profile := []string{whyopt, "profile", "--method", method.name, "--"}
		if method.name == "perf" && testenv.Try(b, dir, append(profile, "true")...).Status != 0 {
			b.Skip("the kernel denies perf_event_open")
		}
		var own, whole []float64
		for range rounds {
			plainOwn, plainWhole := timed()
			sampledOwn, sampledWhole := timed(profile...)
			own, whole = append(own, sampledOwn/plainOwn), append(whole, ratio(sampledWhole, plainWhole))
		}
		atMost("image.c sampled with "+method.name+" / plain, the program's wall time", median(own), method.limit)
		atMost("image.c sampled with "+method.name+" / plain, the command's wall time", median(whole), method.limit)
	}
}

// BenchmarkDeep measures what bursts add to a short run and to a long one, and whether they move the shares.
func BenchmarkDeep(b *testing.B) {
	dir, whyopt := b.TempDir(), testenv.Whyopt(b)
	testenv.Run(b, dir, whyopt, "build", testenv.Tool(b, "clang-22"), "-O2", "-o", "app", testenv.Path(b, "testdata", "workloads", "image.c"), "-lm")
	for _, method := range []string{"ptrace", "perf"} {
		if testenv.Try(b, dir, whyopt, "profile", "--method", method, "true").Status != 0 {
			b.Skip("the kernel denies perf_event_open")
		}
		for _, run := range []struct{ repeats, rounds int }{{1, 5}, {12, 1}} {
			profile := func(flags ...string) []string {
				loop := fmt.Sprintf("for i in $(seq %d); do ./app; done", run.repeats)
				return slices.Concat([]string{whyopt, "profile", "--method", method}, flags, []string{"sh", "-c", loop})
			}
			costs := compare(b, dir, run.rounds, profile("-o", "plain"), profile("-o", "deep", "--deep"))
			name := fmt.Sprintf("--deep with %s on %d runs of image.c: ", method, run.repeats)
			atMost(name+"seconds added", (costs[1].wall - costs[0].wall).Seconds(), 2)
			shift, fewest := compareShares(b, dir)
			atMost(name+"largest shift of a share, in sigmas", shift, 3.5)
			atLeast(name+"fewest bursts in a hotspot over 3%", float64(fewest), 3)
		}
	}
}

// compareShares returns by how many standard deviations a hotspot's share differs most between the
// profiles plain and deep, and the least number of bursts that passed through a hotspot of over 3%.
func compareShares(b *testing.B, dir string) (shift float64, fewest int) {
	hotspots := func(name string) (*result.Report, *profile.Profile) {
		session, err := report.Open(report.Inputs{Paths: []string{filepath.Join(dir, "app")}, Profile: filepath.Join(dir, name)})
		if err != nil {
			b.Fatal(err)
		}
		defer session.Close()
		r, err := session.Report(report.Query{MinShare: 0.005})
		if err != nil {
			b.Fatal(err)
		}
		return r, session.Profile()
	}
	plain, _ := hotspots("plain")
	deep, p := hotspots("deep")
	binary, err := profile.Identify(filepath.Join(dir, "app"))
	if err != nil {
		b.Fatal(err)
	}
	fewest = len(p.Bursts)
	for _, h := range deep.Hotspots {
		if h.Share <= 0.03 {
			continue
		}
		var before float64
		if i := slices.IndexFunc(plain.Hotspots, func(other result.Hotspot) bool { return slices.Equal(other.Ranges, h.Ranges) }); i >= 0 {
			before = plain.Hotspots[i].Share
		}
		mean := (before + h.Share) / 2
		shift = max(shift, math.Abs(h.Share-before)/math.Sqrt(mean*(1-mean)*(1/float64(plain.Samples.Total)+1/float64(deep.Samples.Total))))
		through := 0
		for _, burst := range p.Bursts {
			if slices.ContainsFunc(burst.Steps, func(step profile.Step) bool {
				address, _ := step.Address(binary.Address)
				return p.Modules[step.Module].Name() == "app" && code.Contains(h.Ranges, remark.Address(address))
			}) {
				through++
			}
		}
		if h.Samples > h.LibrarySamples {
			fewest = min(fewest, through)
		}
	}
	return shift, fewest
}

// BenchmarkStacks compares totals with those of a program of known shape, and with perf's.
func BenchmarkStacks(b *testing.B) {
	dir, whyopt := b.TempDir(), testenv.Whyopt(b)
	testenv.Run(b, dir, whyopt, "build", "gcc", "-O2", "-pthread", "-o", "app", testenv.Path(b, "test", "e2e", "profiles", "testdata", "shape.c"))
	program := []string{"sh", "-c", "for i in $(seq 10); do ./app; done"}
	for name, command := range map[string][]string{
		"ptrace": {whyopt, "profile", "--method", "ptrace", "-o", "ptrace"},
		"perf":   {whyopt, "profile", "--method", "perf", "-o", "perf"},
		"dwarf":  {testenv.Tool(b, "perf"), "--buildid-dir", "cache", "record", "-q", "--no-bpf-event", "-F", "997", "--call-graph", "dwarf,16384", "-o", "dwarf"},
	} {
		if testenv.Try(b, dir, append(command, program...)...).Status != 0 {
			continue
		}
		var r result.Report
		if err := json.Unmarshal([]byte(testenv.Run(b, dir, whyopt, "report", "app", "--json", "--callers", "-p", name)), &r); err != nil {
			b.Fatal(err)
		}
		var worst float64
		for function, truth := range map[string]float64{"main": 1, "parse": 0.5, "compare": 0.5, "render": 0.4, "descend": 0.4} {
			var total float64
			if i := slices.IndexFunc(r.Functions, func(f result.FunctionTime) bool { return f.Function == function }); i >= 0 {
				total = r.Functions[i].Total
			}
			worst = max(worst, 100*math.Abs(total-truth))
		}
		atMost("shape.c by "+name+": largest error of a total, in points", worst, 3)
	}
}
