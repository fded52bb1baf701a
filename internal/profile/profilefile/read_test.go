package profilefile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/perfdata"
	"github.com/whyopt/whyopt/internal/profile/pprof"
	"github.com/whyopt/whyopt/internal/profile/profiletest"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/testenv"
)

func read(t *testing.T, path, event string) *profile.Profile {
	t.Helper()
	p, err := Read(path, event)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func decodeBytes(data []byte, event string) (*profile.Profile, error) {
	r := bytes.NewReader(data)
	return decode(r, io.NewSectionReader(r, 0, r.Size()), &profile.Profile{}, event)
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	w.Write(data)
	w.Close()
	return out.Bytes()
}

// perfRecordFile runs perf record, with the given words before the program, into dir/perf.data.
func perfRecordFile(t testing.TB, dir, flags string, program ...string) string {
	t.Helper()
	if _, err := sampler.Record(t.Context(), sampler.Command{Args: []string{"true"}}, sampler.Options{Method: sampler.Perf}); err != nil {
		t.Skip(err)
	}
	script := `perf --buildid-dir cache record -q --no-bpf-event -o perf.data ` + flags + ` "$@"`
	testenv.Tool(t, "perf")
	testenv.Run(t, dir, append([]string{"sh", "-c", script, "sh"}, program...)...)
	return filepath.Join(dir, "perf.data")
}

func TestPerfDataAgreesWithPerfScript(t *testing.T) {
	program := profiletest.Compile(t, t.TempDir(), "work.c", "work")
	for name, test := range map[string]struct{ flags, event string }{
		"plain":      {"-e cpu-clock:u", "cpu-clock"},
		"compressed": {"-e cpu-clock:u -z -m 4", "cpu-clock"},
		"pipe":       {"-e cpu-clock:u -o - >perf.data", "cpu-clock"},
		"pipe -z":    {"-e cpu-clock:u -z -o - >perf.data", "cpu-clock"},
		"build ids":  {"-e cpu-clock:u --buildid-mmap -g -d --sample-cpu", "cpu-clock"},
		"two events": {"-e task-clock/period=700000/u -e cpu-clock/period=300000/u", "task-clock"},
		"two shapes": {"-e cpu-clock/call-graph=fp/u -e task-clock:u -o - >perf.data", "task-clock"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			p := read(t, perfRecordFile(t, dir, test.flags, program, "thread", "child"), test.event)
			want := map[string]int64{}
			var total int64
			// Each line is "EVENT: ADDRESS SYMBOL (FILE)".
			for line := range strings.Lines(testenv.Run(t, dir, "perf", "--buildid-dir", "cache", "script", "-i", "perf.data", "-G", "-F", "event,ip,sym,dso")) {
				if words := strings.Fields(line); len(words) > 0 && strings.HasPrefix(words[0], test.event) {
					total++
					if strings.Contains(line, program) && strings.HasPrefix(words[2], "in_") {
						want[words[2]]++
					}
				}
			}
			got := profiletest.ByFunction(t, p, program)
			if len(want) != 2 || got["in_thread"] != want["in_thread"] || got["in_child"] != want["in_child"] || p.Total()-got[profile.Lost] != total {
				t.Errorf("got %v, want %v of %d", got, want, total)
			}
			if !strings.HasPrefix(p.Event, test.event) || p.CPU < 100*time.Millisecond || got[profile.Lost] == 0 && len(p.Warnings) > 0 {
				t.Errorf("got %s, warnings %q", p.Summary(), p.Warnings)
			}
		})
	}
}

func TestPerfDataWithStacksIsUnwound(t *testing.T) {
	dir := t.TempDir()
	program := profiletest.Compile(t, dir, "work.c", "work")
	p := read(t, perfRecordFile(t, dir, "-e cpu-clock:u -F 500 -z --call-graph dwarf", program, "libraries"), "")
	if counts := profiletest.ByFunction(t, p, program); counts["libc.so.6 < copy"] < 20 || counts["libc.so.6 < format"] < 20 || counts["libc.so.6"] > 3 {
		t.Errorf("got %v", counts)
	}
}

// Software events stand in for the hardware's, under their names.
func TestPerfDataOfAHybridProcessorWithMisses(t *testing.T) {
	dir := t.TempDir()
	program := profiletest.Compile(t, dir, "work.c", "work")
	path := perfRecordFile(t, dir, "-e cpu-clock/name=cpu_core.cycles.P/u -e task-clock/name=cpu_atom.cycles.P/u -e page-faults/name=branch-misses,period=1/u", program, "spin")
	data, _ := os.ReadFile(path)
	data = bytes.ReplaceAll(data, []byte(".cycles.P"), []byte("/cycles/P"))
	var totals []int64
	for _, event := range []string{"cpu_core/cycles/P", "cpu_atom/cycles/P", ""} {
		p, err := decodeBytes(data, event)
		if err != nil || len(p.Warnings) > 0 || len(p.Misses) != 1 || p.Misses[0].Kind != profile.BranchMiss || len(p.Misses[0].Samples) == 0 {
			t.Fatalf("%s: got %+v, %v", event, p, err)
		}
		totals = append(totals, p.Total())
	}
	if totals[0] == 0 || totals[1] == 0 || totals[2] != totals[0]+totals[1] {
		t.Errorf("the two kinds of core and their sum have %v samples", totals)
	}
}

func TestCallgrindCountsMisses(t *testing.T) {
	p, err := decodeBytes([]byte("positions: instr\nevents: Ir D1mr DLmr Bcm\nob=/app\n0x10 9 4 0 3\n+2 5 1\ntotals: 14 5 0 3\n"), "")
	want := []profile.Misses{
		{Kind: profile.FirstLevelMiss, Event: "D1mr", Period: 1, Samples: []profile.Sample{at(1, 0x10, 4), at(1, 0x12, 1)}},
		{Kind: profile.LastLevelMiss, Event: "DLmr", Period: 1},
		{Kind: profile.BranchMiss, Event: "Bcm", Period: 1, Samples: []profile.Sample{at(1, 0x10, 3)}},
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, p.Misses); diff != "" || p.Event != "Ir" || len(p.Warnings) > 0 {
		t.Errorf("%s, warnings %q\n%s", p.Event, p.Warnings, diff)
	}
}

func TestPerfDataChoicesAndDamage(t *testing.T) {
	dir := t.TempDir()
	program := profiletest.Compile(t, dir, "work.c", "work")
	path := perfRecordFile(t, dir, "-e page-faults:u -e cpu-clock:u", program, "spin")
	whole := read(t, path, "")
	if whole.Event != "cpu-clock:u" || len(whole.Warnings) != 1 || !strings.Contains(whole.Warnings[0], "page-faults") {
		t.Errorf("got %s, warnings %q", whole.Event, whole.Warnings)
	}
	if _, err := Read(path, "cycles"); err == nil || !strings.Contains(err.Error(), `it has ["page-faults:u" "cpu-clock:u"]`) {
		t.Errorf("got %v", err)
	}
	data, _ := os.ReadFile(path)
	if p, err := decodeBytes(gzipped(data), ""); err != nil || p.Total() != whole.Total() {
		t.Errorf("gzipped: got %v, %v", p, err)
	}
	p, err := decodeBytes(data[:len(data)/2+3], "")
	if err != nil || p.Total() == 0 || p.Total() >= whole.Total() || !strings.Contains(p.Warnings[0], "cut short") {
		t.Errorf("cut in half: got %v, %v", p, err)
	}
	profiletest.WantMatch(t, whole, profiletest.Compile(t, dir, "work.c", "work", "-O0"), "build id")
}

func TestCallgrindAgreesWithItsAnnotator(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "loop.c", `#include <stdlib.h>
volatile int n = 1000;
__attribute__((noinline)) void leaf(void) { for (int i = 0; i < n; i++) n; }
int main(void) { for (int i = 0; i < 50; i++) { leaf(); n = atoi(i % 2 ? "7" : "900"); } }`)
	testenv.Run(t, dir, testenv.Tool(t, "gcc"), "-O1", "-o", "loop", "loop.c")
	program := filepath.Join(dir, "loop")
	testenv.Run(t, dir, testenv.Tool(t, "valgrind"), "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes", "--callgrind-out-file=out", program)
	p := read(t, filepath.Join(dir, "out"), "")
	annotated := strings.ReplaceAll(testenv.Run(t, dir, "callgrind_annotate", "--threshold=100", "out"), ",", "")
	counts := profiletest.ByFunction(t, p, program)
	for pattern, got := range map[string]int64{"PROGRAM TOTALS": p.Total(), ":leaf ": counts["leaf"], `\?:main `: counts["main"]} {
		if !regexp.MustCompile(fmt.Sprintf(`(?m)^ *%d .*%s`, got, pattern)).MatchString(annotated) {
			t.Errorf("%s: got %d, but callgrind_annotate says:\n%.2000s", pattern, got, annotated)
		}
	}
	listing := testenv.Run(t, dir, testenv.Tool(t, "objdump"), "-d", program)
	for _, sample := range p.Samples {
		if leaf := sample.Stack[0]; p.Modules[leaf.Module].Path == program && !strings.Contains(listing, " "+strconv.FormatUint(leaf.Number(), 16)+":\t") {
			t.Errorf("%#x is not an instruction", leaf.Position)
		}
	}
	later := time.Now().Add(time.Second)
	if err := os.Chtimes(program, later, later); err != nil {
		t.Fatal(err)
	}
	profiletest.WantMatch(t, p, program, "newer than the profile")
}

const callgrindText = `# callgrind format
positions: instr line
events: Ir Dr
ob=(1) /bin/app
0x10 1 5 2
cob=(2) /lib/libm.so
calls=1 0x80 3
+4 * 100 50
+2 * 7
-6 1 oops oops
ob=(2)
0x80 3 100 50
totals: 112 52
`

func at(module int, address profile.Address, count int64) profile.Sample {
	return profile.Sample{Stack: []profile.Frame{{Module: module, Position: address}}, Count: count}
}

func TestCallgrindText(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(callgrindText, "\n", "\r\n")
	for event, want := range map[string][]profile.Sample{
		"Ir": {at(1, 0x10, 5), at(1, 0x16, 7), at(2, 0x80, 100)},
		"Dr": {at(1, 0x10, 2), at(2, 0x80, 50)},
	} {
		p, err := decodeBytes([]byte(saved), event)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, p.Samples); diff != "" || len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "line 10") {
			t.Errorf("%s: warnings %q\n%s", event, p.Warnings, diff)
		}
	}
}

func TestGoProfile(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "main.go", `package main
import ("os"; "runtime/pprof")
var sum int
//go:noinline
func hot() { for i := range 200_000_000 { sum ^= i } }
func main() { pprof.StartCPUProfile(os.Stdout); hot(); pprof.StopCPUProfile() }`)
	testenv.Run(t, dir, "go", "build", "-o", "app", "main.go")
	p := read(t, testenv.WriteFile(t, dir, "cpu.pprof", testenv.Run(t, dir, "env", "GODEBUG=asyncpreemptoff=1", "./app")), "")
	profiletest.WantShare(t, p, profiletest.ByFunction(t, p, filepath.Join(dir, "app")), "main.hot", 1)
	if p.Event != "cpu" || p.CPU != time.Duration(p.Total())*10*time.Millisecond {
		t.Errorf("got %s", p.Summary())
	}
}

func TestBadInputIsNamed(t *testing.T) {
	for want, data := range map[string][]byte{
		"is empty":         nil,
		"not a profile":    []byte("\x7fELF"),
		"cannot read":      gzipped(bytes.Repeat([]byte("\x0a\x00"), 99))[:20],
		"header of this":   []byte(perfdata.Magic + "h"),
		"big-endian":       []byte(perfdata.MagicBigEndian),
		"no sampled event": []byte(perfdata.PipeHeader),
		"--dump-instr=yes": []byte("version: 1\npositions: line\nevents: Ir\n1 2\n"),
		"longer than":      []byte("version: 1\n" + strings.Repeat("x", 16<<20+1)),
		"over the limit":   bytes.Repeat(gzipped(bytes.Repeat([]byte{10}, 1<<20)), maxUnzippedBytes>>20+1),
	} {
		if _, err := decodeBytes(data, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWriteThenReadLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := &profile.Builder{}
		b.Module(profile.Module{Path: "/a b/é", BuildID: "01ab", CodeStart: 0x1000})
		b.Module(profile.Module{Path: "/linked", Digest: "ff"})
		b.Bucket(profile.Kernel)
		frames := rapid.Custom(func(t *rapid.T) profile.Frame {
			number := rapid.Uint64Range(0x1000, 1<<32).Draw(t, "number")
			return rapid.SampledFrom([]profile.Frame{{Position: profile.FileOffset(number)}, {Module: 1, Position: profile.Address(number)}, {Module: 2}}).Draw(t, "frame")
		})
		for _, stack := range rapid.SliceOf(rapid.SliceOfN(frames, 1, 5)).Draw(t, "stacks") {
			b.Add(rapid.Int64Range(1, 1<<30).Draw(t, "count"), stack...)
		}
		want := b.Finish(&profile.Profile{Event: "cycles", Unit: "count", Period: 7, CPU: time.Second, Taken: time.Unix(9, 9), Warnings: []string{"a b"}})
		want.Precise, want.Caches = true, []profile.Cache{{Level: 1, Size: 32 << 10, Line: 64, Ways: 8}}
		want.Misses = []profile.Misses{{Kind: profile.BranchMiss, Event: "branch-misses", Period: 11, Samples: want.Samples}}
		steps := rapid.Custom(func(t *rapid.T) profile.Step {
			return profile.Step{Frame: frames.Draw(t, "place"), Data: rapid.Uint64().Draw(t, "data"), Value: rapid.Uint64().Draw(t, "value")}
		})
		for i, steps := range rapid.SliceOf(rapid.SliceOfN(steps, 1, 9)).Draw(t, "bursts") {
			want.Bursts = append(want.Bursts, profile.Burst{Process: 5, Thread: i, At: time.Duration(i), Steps: append(steps, steps...)})
		}
		var file bytes.Buffer
		if err := pprof.Write(&file, want); err != nil {
			t.Fatal(err)
		}
		got, err := decodeBytes(file.Bytes(), "")
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
	})
}

func fuzzRead(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := decodeBytes(data, "")
		if err != nil {
			return
		}
		for _, sample := range p.Samples {
			for _, frame := range sample.Stack {
				if p.Modules[frame.Module].IsBucket() != (frame.Position == nil) {
					t.Fatalf("%v is in %v", frame, p.Modules[frame.Module])
				}
			}
		}
		p.Summary()
		if err := pprof.Write(io.Discard, p); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzCallgrindAndPprof(f *testing.F) {
	p, _ := decodeBytes([]byte(callgrindText), "")
	p.Bursts = []profile.Burst{{Steps: []profile.Step{{Frame: p.Samples[0].Stack[0], Data: 8, Value: 3}}}}
	var file bytes.Buffer
	pprof.Write(&file, p)
	unzipped, _ := gzip.NewReader(&file)
	plain, _ := io.ReadAll(unzipped)
	fuzzRead(f, []byte(callgrindText), plain)
}

func FuzzPerfData(f *testing.F) {
	var seeds [][]byte
	for _, flags := range []string{"-g", "-z", "-e task-clock:u --call-graph dwarf,256 -o - >perf.data"} {
		seed, _ := os.ReadFile(perfRecordFile(f, f.TempDir(), "-e cpu-clock:u -F 20000 "+flags, "true"))
		seeds = append(seeds, seed)
	}
	fuzzRead(f, seeds...)
}
