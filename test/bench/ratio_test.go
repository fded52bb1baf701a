// Package bench measures whyopt beside its peers. Each benchmark runs both sides in one go and
// prints their ratio with its target; make bench runs them all once.
package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"
)

// A cost is what one run of a command took, its children included.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

// measure runs a command in dir, which must succeed.
func measure(b *testing.B, dir string, command ...string) cost {
	b.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	// A child's peak memory starts at this process's, so that is reset first.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Fatal(err)
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%q: %v", command, err)
	}
	return cost{time.Since(start), cpuOf(cmd), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

// compare runs the commands in turn, rounds times, so that drift in the machine's speed falls on
// all alike. It returns the median cost of each.
func compare(b *testing.B, dir string, rounds int, commands ...[]string) []cost {
	b.Helper()
	runs := make([][]cost, len(commands))
	for range rounds {
		for i, command := range commands {
			runs[i] = append(runs[i], measure(b, dir, command...))
		}
	}
	medians := make([]cost, len(commands))
	for i, costs := range runs {
		medians[i] = cost{
			wall:      medianOf(costs, func(c cost) time.Duration { return c.wall }),
			cpu:       medianOf(costs, func(c cost) time.Duration { return c.cpu }),
			peakBytes: medianOf(costs, func(c cost) int64 { return c.peakBytes }),
		}
	}
	return medians
}

// cpuOverFirst returns each command's CPU time over the first's, as the median of some rounds. In a
// round all share one processor at once: a virtual machine's speed drifts by more between two runs
// than the few percent that this is to tell apart.
func cpuOverFirst(b *testing.B, dir string, rounds int, commands ...[]string) []float64 {
	b.Helper()
	ratios := make([][]float64, len(commands))
	for range rounds {
		var started []*exec.Cmd
		for _, command := range commands {
			cmd := exec.Command("taskset", append([]string{"--cpu-list", "0"}, command...)...)
			cmd.Dir = dir
			if err := cmd.Start(); err != nil {
				b.Fatal(err)
			}
			started = append(started, cmd)
		}
		for i, cmd := range started {
			if err := cmd.Wait(); err != nil {
				b.Fatalf("%q: %v", cmd.Args, err)
			}
			ratios[i] = append(ratios[i], ratio(cpuOf(cmd), cpuOf(started[0])))
		}
	}
	medians := make([]float64, len(commands))
	for i := range ratios {
		medians[i] = median(ratios[i])
	}
	return medians
}

func cpuOf(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func medianOf[T ~int64](costs []cost, field func(cost) T) T {
	values := make([]T, len(costs))
	for i, c := range costs {
		values[i] = field(c)
	}
	return median(values)
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func ratio[T ~int | ~int64](numerator, denominator T) float64 {
	return float64(numerator) / float64(denominator)
}

func atMost(name string, value, limit float64) { show(name, value, "at most", limit, value <= limit) }

func atLeast(name string, value, limit float64) { show(name, value, "at least", limit, value >= limit) }

func show(name string, value float64, bound string, limit float64, met bool) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
	}
	fmt.Printf("%-72s %9.3f  %s %g: %s\n", name, value, bound, limit, verdict)
}

// figure prints a measurement that has no target.
func figure(name string, value float64) { fmt.Printf("%-72s %9.3f\n", name, value) }
