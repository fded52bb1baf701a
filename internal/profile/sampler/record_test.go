package sampler

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/profile/profiletest"
	"github.com/whyopt/whyopt/internal/testenv"
)

// needPerf skips where the kernel denies perf_event_open, as in most containers.
func needPerf(t testing.TB) {
	t.Helper()
	var err error
	onOwnThread(func() {
		var e *events
		if e, err = openEvents(perfFrequency, nil, nil); err == nil {
			e.close()
		}
	})
	if err != nil {
		t.Skipf("perf_event_open is denied here: %v", err)
	}
}

func eachMethod(t *testing.T, test func(*testing.T, Options)) {
	t.Run("perf", func(t *testing.T) { needPerf(t); test(t, Options{Method: Perf}) })
	t.Run("ptrace", func(t *testing.T) { test(t, Options{Method: Ptrace}) })
}

func record(t *testing.T, options Options, args ...string) *Run {
	t.Helper()
	run, err := Record(t.Context(), Command{Args: args}, options)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestThreadsChildrenAndLoadedLibrariesAreSampledButNotSleep(t *testing.T) {
	dir := t.TempDir()
	program := profiletest.Compile(t, dir, "work.c", "a b$c")
	first := profiletest.Compile(t, dir, "work.c", "first.so", "-shared", "-fPIC")
	second := profiletest.Compile(t, dir, "work.c", "second.so", "-shared", "-fPIC", "-Wl,--build-id=md5")
	eachMethod(t, func(t *testing.T, options Options) {
		// The shell makes the program a child, and the second library takes the first one's addresses.
		p := record(t, options, "sh", "-c", `"$@"; true`, "sh", program, "spin", "thread", "sleep", "child", first, second, "jit").Profile
		counts := profiletest.ByFunction(t, p, program)
		for _, key := range []string{"spin", "in_thread", "in_child", profile.JIT} {
			profiletest.WantShare(t, p, counts, key, 6)
		}
		for _, library := range []string{first, second} {
			profiletest.WantShare(t, p, profiletest.ByFunction(t, p, library), "spin", 6)
		}
		if sampled := time.Duration(p.Total() * p.Period); p.Unit == profile.Nanoseconds && (sampled < p.CPU*7/10 || sampled > p.CPU*14/10) {
			t.Errorf("the samples stand for %v, but the run took %v", sampled, p.CPU)
		}
	})
}

func TestLibraryTimeIsChargedToItsCaller(t *testing.T) {
	program := profiletest.Compile(t, t.TempDir(), "work.c", "work", "-fomit-frame-pointer", "-no-pie")
	eachMethod(t, func(t *testing.T, options Options) {
		p := record(t, options, program, "libraries").Profile
		counts := profiletest.ByFunction(t, p, program)
		profiletest.WantShare(t, p, counts, "libc.so.6 < copy", 4)
		profiletest.WantShare(t, p, counts, "libc.so.6 < format", 4)
		if counts["libc.so.6"]+counts[profile.VDSO] > p.Total()/50 || counts[profile.VDSO+" < tell_time"] == 0 || counts[profile.Kernel]+counts[profile.Kernel+" < call_kernel"] == 0 {
			t.Errorf("callers are missing: %v", counts)
		}
		if counts["libc.so.6 < main"] > p.Total()/50 {
			t.Errorf("a frame was skipped: %v", counts)
		}
	})
}

func TestAProgramThatFailsHasAProfile(t *testing.T) {
	program := profiletest.Compile(t, t.TempDir(), "work.c", "work")
	eachMethod(t, func(t *testing.T, options Options) {
		for end, want := range map[string]Run{"crash": {Status: 139, Signal: syscall.SIGSEGV}, "fail": {Status: 3}} {
			run := record(t, options, program, "spin", end)
			if run.Status != want.Status || run.Signal != want.Signal || run.Method != options.Method {
				t.Errorf("%s: got %+v, want %+v", end, run, want)
			}
			profiletest.WantShare(t, run.Profile, profiletest.ByFunction(t, run.Profile, program), "spin", 1)
		}
	})
}

func TestCancellingEndsTheProgramAndKeepsTheProfile(t *testing.T) {
	program := profiletest.Compile(t, t.TempDir(), "work.c", "work")
	eachMethod(t, func(t *testing.T, options Options) {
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
		profiletest.WantShare(t, run.Profile, profiletest.ByFunction(t, run.Profile, program), "spin", 1)
	})
}

func TestTracingGoesUnnoticed(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86-64 lets a tracer restart a call")
	}
	program := profiletest.Compile(t, t.TempDir(), "work.c", "work")
	for _, options := range []Options{{Method: Ptrace, Frequency: 10000}, {Deep: true}} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var stdout strings.Builder
		run, err := Record(ctx, Command{Args: []string{program, "notice", "timeouts"}, Stdout: &stdout}, options)
		if err != nil || run.Status != 0 {
			t.Fatalf("got %+v, %v", run, err)
		}
		if want := "signals 200, failed waits 0, short writes 0, stops 1, failed children 0\n0 0, early 0\n"; stdout.String() != want {
			t.Errorf("%+v: got %q, want %q", options, &stdout, want)
		}
	}
}

func TestOnlyTheProfiledBuildIsAccepted(t *testing.T) {
	for _, flag := range []string{"-Wl,--build-id", "-Wl,--build-id=none"} {
		dir := t.TempDir()
		program := profiletest.Compile(t, dir, "work.c", "work", flag)
		saved := filepath.Join(dir, "saved")
		recorded := record(t, Options{Deep: true}, program, "spin").Profile
		if err := profilefile.Save(recorded, saved); err != nil {
			t.Fatal(err)
		}
		p, err := profilefile.Read(saved, "")
		if err != nil {
			t.Fatal(err)
		}
		recorded.Functions = p.Functions // saving adds them
		if diff := cmp.Diff(recorded, p); diff != "" {
			t.Errorf("saving changed the profile:\n%s", diff)
		}
		testenv.Run(t, dir, testenv.Tool(t, "strip"), "-o", "renamed", program)
		profiletest.WantMatch(t, p, filepath.Join(dir, "renamed"), "")
		profiletest.WantMatch(t, p, profiletest.Compile(t, dir, "deny.c", "other", flag), `it covers "work"`)
		profiletest.WantMatch(t, p, profiletest.Compile(t, dir, "work.c", "work", flag, "-O0"), "was rebuilt since")
	}
}

func TestCommand(t *testing.T) {
	dir, whyopt := t.TempDir(), testenv.Whyopt(t)
	program, deny := profiletest.Compile(t, dir, "work.c", "work", "-g"), profiletest.Compile(t, dir, "deny.c", "deny")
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
	if top := testenv.Run(t, dir, "go", "tool", "pprof", "-top", "-nodecount=1", profilefile.DefaultFile); !strings.HasSuffix(top, " spin\n") {
		t.Errorf("pprof does not find the hot function:\n%s", top)
	}
}
