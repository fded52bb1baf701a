package profile

import (
	"bufio"
	"context"
	"debug/elf"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/testenv"
)

// compile builds a program of testdata into dir.
func compile(t testing.TB, dir, source, name string, flags ...string) string {
	t.Helper()
	source, err := filepath.Abs(filepath.Join("testdata", source))
	if err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, append([]string{testenv.Tool(t, "gcc"), "-O1", "-w", "-pthread", "-o", name, source}, flags...)...)
	return filepath.Join(dir, name)
}

// needPerf skips where the kernel denies perf_event_open, as in most containers.
func needPerf(t testing.TB) {
	t.Helper()
	var err error
	onOwnThread(func() {
		var events *perfEvents
		if events, err = openEvents(perfFrequency); err == nil {
			events.close()
		}
	})
	if err != nil {
		t.Skipf("perf_event_open is denied here: %v", err)
	}
}

func eachMethod(t *testing.T, test func(*testing.T, RecordOptions)) {
	t.Run("perf", func(t *testing.T) { needPerf(t); test(t, RecordOptions{Method: Perf}) })
	t.Run("ptrace", func(t *testing.T) { test(t, RecordOptions{Method: Ptrace}) })
}

func record(t *testing.T, options RecordOptions, args ...string) *Run {
	t.Helper()
	run, err := Record(t.Context(), Command{Args: args}, options)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// byFunction charges each sample to the first function of the binary on its stack. The key is the
// function's name, after the leaf's module if that is another.
func byFunction(t *testing.T, p *Profile, path string) map[string]int64 {
	t.Helper()
	b, err := Identify(path)
	if err != nil {
		t.Fatal(err)
	}
	modules, err := p.ModulesOf(b)
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int64{}
	for _, sample := range p.Samples {
		var key []string
		depth := slices.IndexFunc(sample.Stack, func(f Frame) bool { return slices.Contains(modules, f.Module) })
		if depth != 0 {
			key = append(key, p.Modules[sample.Stack[0].Module].Name())
		}
		if depth >= 0 {
			address, _ := sample.Stack[depth].Address(b.Address)
			if i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return uint64(address)-s.Value < s.Size }); i >= 0 {
				key = append(key, symbols[i].Name)
			}
		}
		counts[strings.Join(key, " < ")] += sample.Count
	}
	return counts
}

// wantShare checks that key has about one of so many equal parts of the samples.
func wantShare(t *testing.T, p *Profile, counts map[string]int64, key string, parts float64) {
	t.Helper()
	if share := float64(counts[key]) / float64(p.Total()) * parts; share < 0.5 || share > 1.6 {
		t.Errorf("%q has %d of %d samples, want about 1/%g: %v", key, counts[key], p.Total(), parts, counts)
	}
}

func TestThreadsChildrenAndLoadedLibrariesAreSampledButNotSleep(t *testing.T) {
	dir := t.TempDir()
	program := compile(t, dir, "work.c", "a b$c")
	first := compile(t, dir, "work.c", "first.so", "-shared", "-fPIC")
	second := compile(t, dir, "work.c", "second.so", "-shared", "-fPIC", "-Wl,--build-id=md5")
	eachMethod(t, func(t *testing.T, options RecordOptions) {
		// The shell makes the program a child, and the second library takes the first one's addresses.
		p := record(t, options, "sh", "-c", `"$@"; true`, "sh", program, "spin", "thread", "sleep", "child", first, second, "jit").Profile
		counts := byFunction(t, p, program)
		for _, key := range []string{"spin", "in_thread", "in_child", JIT} {
			wantShare(t, p, counts, key, 6)
		}
		for _, library := range []string{first, second} {
			wantShare(t, p, byFunction(t, p, library), "spin", 6)
		}
		if sampled := time.Duration(p.Total() * p.Period); p.Unit == nanoseconds && (sampled < p.CPU*7/10 || sampled > p.CPU*14/10) {
			t.Errorf("the samples stand for %v, but the run took %v", sampled, p.CPU)
		}
	})
}

func TestLibraryTimeIsChargedToItsCaller(t *testing.T) {
	program := compile(t, t.TempDir(), "work.c", "work", "-fomit-frame-pointer", "-no-pie")
	eachMethod(t, func(t *testing.T, options RecordOptions) {
		p := record(t, options, program, "libraries").Profile
		counts := byFunction(t, p, program)
		wantShare(t, p, counts, "libc.so.6 < copy", 4)
		wantShare(t, p, counts, "libc.so.6 < format", 4)
		if counts["libc.so.6"]+counts[VDSO] > p.Total()/50 || counts[VDSO+" < tell_time"] == 0 || counts[Kernel]+counts[Kernel+" < call_kernel"] == 0 {
			t.Errorf("callers are missing: %v", counts)
		}
		if counts["libc.so.6 < main"] > p.Total()/50 {
			t.Errorf("a frame was skipped: %v", counts)
		}
	})
}

func TestAProgramThatFailsHasAProfile(t *testing.T) {
	program := compile(t, t.TempDir(), "work.c", "work")
	eachMethod(t, func(t *testing.T, options RecordOptions) {
		for end, want := range map[string]Run{"crash": {Status: 139, Signal: syscall.SIGSEGV}, "fail": {Status: 3}} {
			run := record(t, options, program, "spin", end)
			if run.Status != want.Status || run.Signal != want.Signal || run.Method != options.Method {
				t.Errorf("%s: got %+v, want %+v", end, run, want)
			}
			wantShare(t, run.Profile, byFunction(t, run.Profile, program), "spin", 1)
		}
	})
}

func TestCancellingEndsTheProgramAndKeepsTheProfile(t *testing.T) {
	program := compile(t, t.TempDir(), "work.c", "work")
	eachMethod(t, func(t *testing.T, options RecordOptions) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ready, stdout := io.Pipe()
		go func() {
			bufio.NewScanner(ready).Scan()
			cancel()
		}()
		run, err := Record(ctx, Command{Args: []string{program, "spin", "hang"}, Stdout: stdout}, options)
		if err != nil || run.Signal != syscall.SIGTERM {
			t.Fatalf("got %+v, %v", run, err)
		}
		wantShare(t, run.Profile, byFunction(t, run.Profile, program), "spin", 1)
	})
}

func TestTracingGoesUnnoticed(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86-64 lets a tracer restart a call")
	}
	program := compile(t, t.TempDir(), "work.c", "work")
	var stdout strings.Builder
	run, err := Record(t.Context(), Command{Args: []string{program, "notice"}, Stdout: &stdout}, RecordOptions{Method: Ptrace, Frequency: 10000})
	if err != nil || run.Status != 0 {
		t.Fatalf("got %+v, %v", run, err)
	}
	if want := "signals 200, failed waits 0, short writes 0, stops 1, failed children 0\n"; stdout.String() != want {
		t.Errorf("got %q, want %q", &stdout, want)
	}
}

func TestOnlyTheProfiledBuildIsAccepted(t *testing.T) {
	for _, flag := range []string{"-Wl,--build-id", "-Wl,--build-id=none"} {
		dir := t.TempDir()
		program := compile(t, dir, "work.c", "work", flag)
		saved := filepath.Join(dir, "saved")
		recorded := record(t, RecordOptions{}, program, "spin").Profile
		if err := recorded.Save(saved); err != nil {
			t.Fatal(err)
		}
		p := read(t, saved, "")
		if diff := cmp.Diff(recorded, p); diff != "" {
			t.Errorf("saving changed the profile:\n%s", diff)
		}
		testenv.Run(t, dir, testenv.Tool(t, "strip"), "-o", "renamed", program)
		wantMatch(t, p, filepath.Join(dir, "renamed"), "")
		wantMatch(t, p, compile(t, dir, "deny.c", "other", flag), `it covers "work"`)
		wantMatch(t, p, compile(t, dir, "work.c", "work", flag, "-O0"), "was rebuilt since")
	}
}

// wantMatch checks that the profile is of the binary, or is refused with the given words.
func wantMatch(t *testing.T, p *Profile, path, refusal string) {
	t.Helper()
	b, err := Identify(path)
	if err != nil {
		t.Fatal(err)
	}
	_, err = p.ModulesOf(b)
	if refusal == "" && err != nil || refusal != "" && (!errors.Is(err, ErrOtherBinary) || !strings.Contains(err.Error(), refusal)) {
		t.Errorf("%s: got %v, want %q", path, err, refusal)
	}
}

func TestCommand(t *testing.T) {
	dir, whyopt := t.TempDir(), testenv.Whyopt(t)
	program, deny := compile(t, dir, "work.c", "work", "-g"), compile(t, dir, "deny.c", "deny")
	testenv.WriteFile(t, dir, "notes.c", "int x;\n")
	for _, test := range []struct {
		command []string
		status  int
		stderr  string
	}{
		{[]string{whyopt, "profile", "--", program}, 0, "too short"},
		{[]string{whyopt, "profile", "--", program, "crash"}, 139, "SIGSEGV"},
		{[]string{whyopt, "profile", "--", "work"}, 2, "write ./work"},
		{[]string{whyopt, "profile", "--", "./absent"}, 2, "cannot run ./absent: no such file"},
		{[]string{whyopt, "profile", "-o", "notes.c", program}, 2, "is not a profile"},
		{[]string{whyopt, "profile", "-o", "absent/p", program}, 2, "cannot write the profile"},
		{[]string{whyopt, "profile", "--method", "magic", program}, 2, "use auto, perf or ptrace"},
		{[]string{deny, whyopt, "profile", "--method", "perf", program}, 2, "use --method ptrace"},
		{[]string{deny, "--ptrace", whyopt, "profile", program}, 2, "neither is ptrace"},
		{[]string{deny, whyopt, "profile", program, "spin", "fail"}, 3, "by ptrace"},
	} {
		if got := testenv.Try(t, dir, test.command...); got.Status != test.status || !strings.Contains(got.Stderr, test.stderr) {
			t.Errorf("%q: got %+v, want status %d and %q", test.command, got, test.status, test.stderr)
		}
	}
	if notes, _ := os.ReadFile(filepath.Join(dir, "notes.c")); string(notes) != "int x;\n" {
		t.Errorf("a source file was overwritten: %q", notes)
	}
	if top := testenv.Run(t, dir, "go", "tool", "pprof", "-top", "-nodecount=1", DefaultFile); !strings.HasSuffix(top, " spin\n") {
		t.Errorf("pprof does not find the hot function:\n%s", top)
	}
}
