// Package profiles tests whole stacks, running processes, and profiles that other tools use.
package profiles

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/testenv"
)

type project struct {
	*testing.T
	dir, whyopt string
}

func build(t *testing.T, flags ...string) project {
	p := project{t, t.TempDir(), testenv.Whyopt(t)}
	p.run(append([]string{"build", testenv.Tool(t, "gcc"), "-O2", "-pthread", "-o", "app", testenv.Path(t, "test", "e2e", "profiles", "testdata", "shape.c")}, flags...)...)
	return p
}

func (p project) run(args ...string) string {
	p.Helper()
	return testenv.Run(p.T, p.dir, append([]string{p.whyopt}, args...)...)
}

func (p project) report(args ...string) (r result.Report) {
	p.Helper()
	if err := json.Unmarshal([]byte(p.run(append([]string{"report", "--json", "--callers"}, args...)...)), &r); err != nil {
		p.Fatal(err)
	}
	return r
}

// methods returns the samplers that the kernel allows.
func (p project) methods() []string {
	if testenv.Try(p.T, p.dir, p.whyopt, "profile", "--method", "perf", "true").Status != 0 {
		return []string{"ptrace"}
	}
	return []string{"perf", "ptrace"}
}

func function(r result.Report, name string) result.FunctionTime {
	if i := slices.IndexFunc(r.Functions, func(f result.FunctionTime) bool { return f.Function == name }); i >= 0 {
		return r.Functions[i]
	}
	return result.FunctionTime{}
}

func (p project) wantTotals(what string, r result.Report, within float64, totals map[string]float64) {
	p.Helper()
	for name, want := range totals {
		if got := function(r, name).Total; math.Abs(got-want) > within {
			p.Errorf("%s: %s has %.2f of the time, not %.2f", what, name, got, want)
		}
	}
}

var truth = map[string]float64{"main": 1, "parse": 0.5, "compare": 0.5, "render": 0.4, "descend": 0.4, "spin": 1}

// chance is some five standard deviations of a share, at the samples that a run gives.
const chance = 0.2

func TestWholeStacks(t *testing.T) {
	p := build(t, "-fomit-frame-pointer")
	for _, method := range p.methods() {
		p.run("profile", "--method", method, "-o", method, "./app")
		r := p.report("app", "--profile", method)
		p.wantTotals(method, r, chance, truth)
		if f := function(r, "descend"); !f.Recursive || len(f.Callers) != 1 || f.Callers[0] != (result.CallTime{Function: "render", Share: f.Total}) {
			t.Errorf("%s: got %+v", method, f)
		}
		if path := r.Hotspots[0].Path; len(path) != 3 || path[2].Function != "main" || path[2].Location.Line != 52 || r.Samples.CutShort > r.Samples.Total/20 {
			t.Errorf("%s: %d stacks are cut short, and the path is %+v", method, r.Samples.CutShort, path)
		}
		top := testenv.Run(t, p.dir, "go", "tool", "pprof", "-top", "app", method)
		for name := range truth {
			match := regexp.MustCompile(`([\d.]+)% +` + name + `\n`).FindStringSubmatch(top)
			if share, _ := strconv.ParseFloat(append(match, "", "")[1], 64); math.Abs(share/100-function(r, name).Total) > 0.001 {
				t.Errorf("%s: %s has %.4f, but pprof says:\n%s", method, name, function(r, name).Total, top)
			}
		}
	}
	text := p.run("report", "--callers", "app", "-p", "ptrace")
	if !regexp.MustCompile(`(?s)descend, recursive\n +from: +render .* < main at `).MatchString(text) {
		t.Errorf("got:\n%s", text)
	}

	once, twice := p.report("app", "-p", "ptrace"), p.report("app", "-p", "ptrace", "-p", "ptrace")
	if twice.Samples.Total != 2*once.Samples.Total || twice.Samples.Seconds != 2*once.Samples.Seconds || function(twice, "parse").Total != function(once, "parse").Total {
		t.Errorf("twice %+v is not %+v", once.Samples, twice.Samples)
	}
	p.run("profile", "-o", "other", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done")
	if got := testenv.Try(t, p.dir, p.whyopt, "report", "app", "-p", "ptrace", "-p", "other"); !strings.Contains(got.Stderr, "other: the profile is of another binary") {
		t.Errorf("got %+v", got)
	}

	session, err := report.Open(report.Inputs{Paths: []string{filepath.Join(p.dir, "app")}, Profile: filepath.Join(p.dir, "ptrace")})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	ranked, err := session.Ranked()
	if err != nil {
		t.Fatal(err)
	}
	flame, err := ranked.Flame(0)
	if err != nil || flame.Samples != once.Samples.Total {
		t.Fatalf("got %+v, %v", flame, err)
	}
	var inFirst int64
	for boxes := []*result.Flame{flame}; len(boxes) > 0; boxes = append(boxes[1:], boxes[0].Children...) {
		box, sum := boxes[0], int64(0)
		for _, child := range box.Children {
			if sum += child.Samples; child.Rank == 1 && box.Name == "spin" {
				inFirst += child.Samples
			}
		}
		if sum > box.Samples {
			t.Errorf("got %+v", box)
		}
	}
	if first := once.Hotspots[0]; inFirst != first.Samples+first.LibrarySamples {
		t.Errorf("the boxes of hotspot 1 under spin hold %d samples, and the report gives it %d", inFirst, first.Samples+first.LibrarySamples)
	}
}

func TestOtherToolsStacks(t *testing.T) {
	p := build(t, "-fno-omit-frame-pointer")
	testenv.Run(t, p.dir, testenv.Tool(t, "valgrind"), "--tool=callgrind", "--dump-instr=yes", "--callgrind-out-file=counted", "./app")
	p.wantTotals("callgrind", p.report("app", "-p", "counted"), 0.01, truth)
	if len(p.methods()) == 1 {
		t.Skip("perf_event_open is denied here")
	}
	record := func(flags ...string) result.Report {
		testenv.Run(t, p.dir, slices.Concat([]string{testenv.Tool(t, "perf"), "--buildid-dir", "cache", "record", "-q", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "997", "-o", "perf.data"}, flags, []string{"./app"})...)
		return p.report("app", "-p", "perf.data")
	}
	p.wantTotals("dwarf", record("--call-graph", "dwarf,16384"), chance, truth)
	// The C library has no frame pointers, and the recursion is deeper than the kernel's chains.
	if r := record("-g"); function(r, "descend").Total < 0.4-chance || function(r, "[cut short]").Total < 0.9-chance {
		t.Errorf("got %+v", r.Functions)
	}
	if r := record(); !slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "has no callers") }) {
		t.Errorf("got %q", r.Warnings)
	}
}

func TestARunningProcessIsSampledAndOutlivesWhyopt(t *testing.T) {
	p := build(t)
	methods := p.methods()
	service := exec.CommandContext(t.Context(), filepath.Join(p.dir, "app"), "serve")
	stdin, _ := service.StdinPipe()
	stdout, _ := service.StdoutPipe()
	if err := service.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(stdout)
	lines.ReadString('\n')
	pid := strconv.Itoa(service.Process.Pid)
	if got := testenv.Try(t, p.dir, p.whyopt, "profile", "--method", "ptrace", "--pid", pid, "--duration", "1ms"); strings.Contains(got.Stderr, "ptrace_scope") {
		t.Skip("only a parent may trace here")
	}
	for _, method := range methods {
		p.run("profile", "--method", method, "--deep", "--pid", pid, "--duration", "0.7", "-o", method)
		r := p.report("app", "-p", method)
		profile, err := profilefile.Read(filepath.Join(p.dir, method), "")
		if err != nil || len(profile.Bursts) == 0 || function(r, "serve").Total < 0.7 || r.Hotspots[0].Frame != "spin" {
			t.Errorf("%s: %v, and the functions %+v", method, err, r.Functions)
		}
		for delay := range 4 {
			whyopt := exec.Command(p.whyopt, "profile", "--method", method, "--deep", "--pid", pid, "-o", filepath.Join(p.dir, "killed"))
			stderr, _ := whyopt.StderrPipe()
			if err := whyopt.Start(); err != nil {
				t.Fatal(err)
			}
			messages := bufio.NewReader(stderr)
			messages.ReadString('\n')
			time.Sleep(time.Duration(delay) * 13 * time.Millisecond)
			whyopt.Process.Kill()
			io.Copy(io.Discard, messages) // until the sampler has gone too
			whyopt.Wait()
		}
	}
	stdin.Close()
	if last, _ := lines.ReadString('\n'); service.Wait() != nil || last != "done 1\n" {
		t.Errorf("the service ended with %v, and said %q", service.ProcessState, last)
	}
	for want, args := range map[string][]string{
		"there is no process": {"--pid", pid}, "not both": {"--pid", "1", "true"}, "goes with --pid": {"--duration", "1s", "true"}, "above zero": {"--duration", "soon"},
	} {
		if got := testenv.Try(t, p.dir, append([]string{p.whyopt, "profile"}, args...)...); got.Status != 2 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%q: got %+v", args, got)
		}
	}
}

func TestAStrippedBinaryFindsItsRemarksThroughDebuginfod(t *testing.T) {
	p := build(t, "-Wl,--build-id=0x0123456789abcdef")
	testenv.Run(t, p.dir, testenv.Tool(t, "objcopy"), "--only-keep-debug", "app", "app.debug")
	testenv.Run(t, p.dir, testenv.Tool(t, "strip"), "-o", "stripped", "app")
	p.run("profile", "./stripped")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/right/buildid/0123456789abcdef/debuginfo":
			http.ServeFile(w, r, filepath.Join(p.dir, "app.debug"))
		case "/wrong/buildid/0123456789abcdef/debuginfo":
			http.ServeFile(w, r, p.whyopt)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
	t.Setenv("DEBUGINFOD_URLS", fmt.Sprintf("%s/empty %[1]s/wrong/", server.URL))
	if got := testenv.Try(t, p.dir, p.whyopt, "report", "stripped"); !strings.Contains(got.Stderr, "404 Not Found") || !strings.Contains(got.Stderr, "sends another file") {
		t.Errorf("got %+v", got)
	}
	t.Setenv("DEBUGINFOD_URLS", os.Getenv("DEBUGINFOD_URLS")+" "+server.URL+"/right")
	want := p.report("app", "-p", profilefile.DefaultFile)
	for _, from := range []string{"the server", "the cache"} {
		if got := p.report("stripped", "-p", profilefile.DefaultFile); got.Records != want.Records || got.Records == 0 || got.Hotspots[0].Location != want.Hotspots[0].Location {
			t.Errorf("from %s: got %+v", from, got)
		}
		server.Close()
	}
	if listed := p.run("list", "stripped"); listed != p.run("list", "app") {
		t.Errorf("list gives:\n%s", listed)
	}
}

// Its hot callee is over the inliner's budget, unless a profile raises that.
const goProgram = `package main

var sum uint64

func stir(x uint64) uint64 {
	for range 3 {
		x ^= x<<13 ^ x>>7 ^ x<<17 ^ x>>3 ^ x<<5 ^ x>>11 ^ x<<19 ^ x>>23 ^ x<<29 ^ x>>31
		x += x<<12 ^ x>>6 ^ x<<16 ^ x>>2 ^ x<<4 ^ x>>10 ^ x<<18 ^ x>>22 ^ x<<28 ^ x>>30
		x -= x<<11 ^ x>>5 ^ x<<15 ^ x>>1 ^ x<<3 ^ x>>9 ^ x<<17 ^ x>>21 ^ x<<27 ^ x>>29
	}
	return x
}

func main() {
	for i := range uint64(5_000_000) {
		sum += stir(i)
	}
}
`

func TestAProfileGuidesGosCompiler(t *testing.T) {
	p := project{t, t.TempDir(), testenv.Whyopt(t)}
	testenv.WriteFile(t, p.dir, "main.go", goProgram)
	testenv.Run(t, p.dir, "go", "build", "-o", "app", "main.go")
	p.run("profile", "--deep", "-o", "default.pgo", "./app")
	// go build -pgo would do the same, and compile the runtime anew.
	testenv.Run(t, p.dir, "go", "tool", "preprofile", "-i", "default.pgo", "-o", "weights")
	for flags, inlined := range map[string]bool{"-pgoprofile=weights": true, "-pgoprofile=": false} {
		if log := testenv.Run(t, p.dir, "go", "tool", "compile", "-p", "main", "-m", flags, "main.go"); strings.Contains(log, "inlining call to stir") != inlined {
			t.Errorf("%s: got:\n%s", flags, log)
		}
	}
}

const twins = `#define APART __attribute__((noinline))
APART float idle(float *a, int n) { float s = 0;
  for (int i = 0; i < n; i++) s += a[i];
  return s; }
APART float busy(float *b, int n) { float t = 0;
  for (int i = 0; i < n; i++) t += b[i];
  return t; }
float v[4096];
int main(int n, char **unused) {
  float sum = idle(v, n);
  for (int r = 0; r < 40000; r++) v[r & 7]++, sum += busy(v, 4097 - n);
  return sum < 0;
}
`

func TestFoldedCodeIsNamedAfterTheFunctionThatRan(t *testing.T) {
	p := project{t, t.TempDir(), testenv.Whyopt(t)}
	testenv.WriteFile(t, p.dir, "app.c", twins)
	p.run("build", testenv.Tool(t, "clang-22"), "-O2", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all", "app.c", "-o", "app")
	p.run("profile", "./app")
	h := p.report("app", "-p", profilefile.DefaultFile).Hotspots[0]
	if h.Function != "busy" || h.Frame != "busy" || h.Location.Line != 6 || !slices.Equal(h.Folded, []string{"busy", "idle"}) || h.Findings[0].Location.Line != 6 {
		t.Errorf("got %+v", h)
	}
}

func TestJITCodeIsExplainedAfterItsProcessHasGone(t *testing.T) {
	p, clang := project{t, t.TempDir(), testenv.Whyopt(t)}, testenv.Tool(t, "clang-22")
	testenv.Run(t, p.dir, testenv.Tool(t, "make"), "-f", testenv.Path(t, "examples", "jit", "Makefile"))
	testenv.Run(t, p.dir, clang, "-O2", "-gline-tables-only", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", testenv.Path(t, "examples", "histogram.c"))
	plugin := strings.TrimSpace(p.run("plugin-path", clang))
	for _, method := range p.methods() {
		p.run("profile", "--method", method, "--deep", "./jit", plugin, "histogram.ll")
		// Another machine has only the profile.
		emptyCache := t.TempDir()
		out := testenv.Run(t, p.dir, "env", "WHYOPT_CACHE="+emptyCache, p.whyopt, "report", "jit", "--json", "-p", profilefile.DefaultFile)
		var r result.Report
		if err := json.Unmarshal([]byte(out), &r); err != nil {
			t.Fatal(err)
		}
		h := r.Hotspots[0]
		if h.Frame != "stretch" || h.Location.Line != 13 || len(h.Findings[0].Records) == 0 || r.Samples.Other["[jit]"] > r.Samples.Total/20 {
			t.Fatalf("%s: got %+v, and %+v", method, r.Samples, h)
		}
		if !strings.HasPrefix(h.Binary, emptyCache) {
			t.Errorf("%s: %s is not in the cache", method, h.Binary)
		}
		if listed := p.run("list", h.Binary, "--function", "stretch"); !strings.Contains(listed, "kept, exact") {
			t.Errorf("%s: no tie is exact:\n%s", method, listed)
		}
	}
}
