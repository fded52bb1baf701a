package sampler

import (
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profiletest"
	"github.com/whyopt/whyopt/internal/testenv"
)

// recordDeep runs a program with bursts, which must print and end as it does alone.
func recordDeep(t *testing.T, options Options, output string, status int, args ...string) *profile.Profile {
	t.Helper()
	var stdout strings.Builder
	options.Deep = true
	run, err := Record(t.Context(), Command{Args: args, Stdout: &stdout}, options)
	if err != nil {
		t.Fatal(err)
	}
	if run.Status != status || stdout.String() != output || len(run.Profile.Bursts) == 0 {
		t.Fatalf("status %d and output %q; %s", run.Status, &stdout, run.Profile.Summary())
	}
	return run.Profile
}

func TestBurstsShowAddressesAndDivisors(t *testing.T) {
	program := profiletest.Compile(t, t.TempDir(), "deep.c", "deep")
	eachMethod(t, func(t *testing.T, options Options) {
		p := recordDeep(t, options, "1.66667\n", 3, program, "mixed")
		name := profiletest.Namer(t, p, program)
		seen, values, strides := map[string]bool{}, map[string][]uint64{}, map[uint64]int{}
		for _, burst := range p.Bursts {
			last := map[profile.Frame]uint64{}
			for _, step := range burst.Steps {
				function, inBinary := name(step.Frame)
				if !inBinary {
					function = p.Modules[step.Module].Name()
				}
				if seen[function] = true; step.Value != 0 && !slices.Contains(values[function], step.Value) {
					values[function] = append(values[function], step.Value)
				}
				if function == "strided" && last[step.Frame] != 0 && step.Data != last[step.Frame] {
					strides[step.Data-last[step.Frame]]++
				}
				last[step.Frame] = step.Data
			}
		}
		if !seen["unforeseeable"] || !seen["libc.so.6"] {
			t.Errorf("the bursts pass through %v", seen)
		}
		if !slices.Equal(values["strided"], []uint64{7}) || !slices.Equal(values["scaled"], []uint64{math.Float64bits(2.5)}) {
			t.Errorf("the divisors are %v", values)
		}
		if strides[64] < 300 || len(strides) > 2 { // the other is the way back to the start
			t.Errorf("the strides are %v", strides)
		}
		// Stepping is spent in the kernel, and this program hardly enters it.
		if counts := profiletest.ByFunction(t, p, program); counts[profile.Kernel+" < unforeseeable"]+counts[profile.Kernel]+counts[profile.Lost] > p.Total()/5 {
			t.Errorf("stepping shows in the samples: %v", counts)
		}
		if !slices.IsSortedFunc(p.Bursts, func(a, b profile.Burst) int { return int(a.At - b.At) }) || len(p.Caches) == 0 {
			t.Errorf("the bursts are out of order, or the caches %v are missing", p.Caches)
		}
	})
}

func TestThreadsThatRunTogetherAreSteppedTogether(t *testing.T) {
	program := profiletest.Compile(t, t.TempDir(), "deep.c", "deep")
	eachMethod(t, func(t *testing.T, options Options) {
		writers := map[time.Duration]map[uint64]int{}
		for _, burst := range recordDeep(t, options, "24000000\n", 0, program, "threads").Bursts {
			for _, step := range burst.Steps {
				if writers[burst.At] == nil {
					writers[burst.At] = map[uint64]int{}
				}
				writers[burst.At][step.Data] = burst.Thread
			}
		}
		for _, together := range writers {
			for address, thread := range together {
				if other := together[address+8]; address%64 == 0 && other != 0 && other != thread {
					return
				}
			}
		}
		t.Errorf("no two threads were seen to write one line: %v", writers)
	})
}

func TestSignalsAreAsWithoutBursts(t *testing.T) {
	program := profiletest.Compile(t, t.TempDir(), "deep.c", "deep")
	eachMethod(t, func(t *testing.T, options Options) {
		recordDeep(t, options, "faults 4000, alarms 1, mask 1, handler 1\n", 0, program, "signals")
	})
}

const goProgram = `package main

import ("fmt"; "sync")

//go:noinline
func fill(m map[int][]byte, n int) { m[n%5000] = make([]byte, n%300) }

func work(sizes chan int) {
	m := map[int][]byte{}
	for n := range 400_000 {
		fill(m, n)
	}
	sizes <- len(m)
}

func main() {
	var group sync.WaitGroup
	sizes := make(chan int, 3)
	for range cap(sizes) {
		group.Go(func() { work(sizes) })
	}
	group.Wait()
	fmt.Println(<-sizes + <-sizes + <-sizes)
}
`

func TestGoIsSteppedAndItsStacksAreWhole(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "main.go", goProgram)
	testenv.Run(t, dir, "go", "build", "-o", "app", "main.go")
	eachMethod(t, func(t *testing.T, options Options) {
		p := recordDeep(t, options, "15000\n", 0, filepath.Join(dir, "app"))
		name := profiletest.Namer(t, p, filepath.Join(dir, "app"))
		in := func(function string) func(profile.Frame) bool {
			return func(frame profile.Frame) bool { found, _ := name(frame); return strings.HasPrefix(found, function) }
		}
		if !slices.ContainsFunc(p.Bursts, func(b profile.Burst) bool {
			return slices.ContainsFunc(b.Steps, func(step profile.Step) bool { return in("main.fill")(step.Frame) })
		}) {
			t.Error("no burst passes through main.fill")
		}
		var whole int64
		for _, sample := range p.Samples {
			if in("runtime.goexit")(sample.Stack[len(sample.Stack)-1]) {
				whole += sample.Count
			}
		}
		if whole < p.Total()*6/10 {
			t.Errorf("%d of %d stacks reach the start of a goroutine", whole, p.Total())
		}
	})
}

func TestWhereSteppingIsDeniedTheSamplesRemain(t *testing.T) {
	needPerf(t)
	dir := t.TempDir()
	program, deny := profiletest.Compile(t, dir, "deep.c", "deep"), profiletest.Compile(t, dir, "deny.c", "deny")
	got := testenv.Try(t, dir, deny, "--only-ptrace", testenv.Whyopt(t), "profile", "--deep", program, "mixed")
	if got.Status != 3 || !strings.Contains(got.Stderr, "stepping is denied") || !strings.Contains(got.Stderr, "% deep") {
		t.Errorf("got %+v", got)
	}
}

// Page faults stand in for the hardware's counters, which virtual machines lack.
func TestMissesAreCountedApartFromTime(t *testing.T) {
	needPerf(t)
	program := profiletest.Compile(t, t.TempDir(), "deep.c", "deep")
	cmd := exec.Command(program, "faults")
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	s := newSession(&child{cmd: cmd}, Options{Method: Perf, Deep: true})
	s.misses = []counter{{"cache-misses", unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_PAGE_FAULTS}, {"branch-misses", unix.PERF_TYPE_SOFTWARE, 9999}}
	run, err := s.record(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	p := run.Profile
	if len(p.Misses) != 1 || p.Misses[0].Kind != profile.LastLevelMiss {
		t.Fatalf("got %+v", p.Misses)
	}
	missed := *p
	missed.Samples = p.Misses[0].Samples
	if counts := profiletest.ByFunction(t, &missed, program); counts["main"] == 0 || counts["rare"] > 0 {
		t.Errorf("the misses are in %v", counts)
	}
}

func TestBriefThreadsAreSampled(t *testing.T) {
	program := profiletest.Compile(t, t.TempDir(), "deep.c", "deep")
	eachMethod(t, func(t *testing.T, options Options) {
		p := record(t, options, program, "brief").Profile
		if counts := profiletest.ByFunction(t, p, program); counts["request"] < p.Total()/8 {
			t.Errorf("got %v", counts)
		}
		if sampled := time.Duration(p.Total() * p.Period); p.Unit == profile.Nanoseconds && sampled < p.CPU*95/100 {
			t.Errorf("the samples stand for %v, but the run took %v", sampled, p.CPU)
		}
	})
}

func TestEachKindOfCoreIsAskedForItsOwnCycles(t *testing.T) {
	sysfs := t.TempDir()
	for name, text := range map[string]string{
		"devices/system/cpu/online":              "0-2,4\n",
		"bus/event_source/devices/cpu_core/cpus": "0-1\n", "bus/event_source/devices/cpu_core/type": "4\n",
		"bus/event_source/devices/cpu_atom/cpus": "2-4\n", "bus/event_source/devices/cpu_atom/type": "10\n",
	} {
		testenv.WriteFile(t, sysfs, name, text)
	}
	if got, err := processors(sysfs); err != nil || !slices.Equal(got, []processor{{0, 4}, {1, 4}, {2, 10}, {4, 10}}) {
		t.Errorf("got %v, %v", got, err)
	}
}
