package burst

import (
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profiletest"
	"github.com/whyopt/whyopt/internal/profile/tracee"
	"github.com/whyopt/whyopt/internal/program/code"
)

// stopped starts varied.c, and returns its thread, stopped somewhere in its loop. Frames hold run-time addresses.
func stopped(t *testing.T, flags string) Thread {
	cmd := exec.Command(profiletest.Compile(t, t.TempDir(), "varied.c", "varied", strings.Fields(flags+" -lm")...))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cmd.Process.Kill(); cmd.Wait() })
	runtime.LockOSThread()
	pid := cmd.Process.Pid
	gauge := tracee.Gauge{TID: pid}
	defer gauge.Close()
	for used, _ := gauge.Used(); used < 20*time.Millisecond; used, _ = gauge.Used() {
		time.Sleep(time.Millisecond)
	}
	if err := tracee.Request(unix.PTRACE_SEIZE, pid, unix.PTRACE_O_TRACESYSGOOD); err != nil {
		t.Fatal(err)
	}
	tracee.Request(unix.PTRACE_INTERRUPT, pid, 0)
	thread := Thread{ID: pid, Locate: func(pc uint64) profile.Frame { return profile.Frame{Position: profile.Address(pc)} }}
	thread.Wait = func(time.Time) (status syscall.WaitStatus, ok bool) {
		for {
			if _, err := syscall.Wait4(pid, &status, unix.WALL, nil); err != syscall.EINTR {
				return status, true
			}
		}
	}
	thread.Wait(time.Time{})
	return thread
}

var never = time.Now().Add(time.Hour)

// The processor is the oracle: it runs each instruction after the emulation has.
func TestEmulationAgreesWithTheProcessor(t *testing.T) {
	for _, flags := range []string{"-O2", "-Os -march=native -ffp-contract=fast"} {
		t.Run(flags, func(t *testing.T) {
			s := newStepper(stopped(t, flags), never)
			defer s.release()
			s.readState()
			const steps = 16000
			restarts := 0
			for range steps {
				pc, in := s.state.PC, s.decode(s.state.PC)
				if in.Exclusive {
					s.runTo(pc + 4*4) // past the pair, and what tests its result
					s.readState()
					continue
				}
				if !s.foresee(in) {
					if restarts++; !s.readState() || !s.foresee(in) && !s.run(in) {
						t.Fatalf("the thread stopped at %#x: %+v", pc, s.Pending)
					}
					if len(s.ahead) == 0 {
						continue
					}
				}
				s.stepOnce()
				actual := s.state
				actual.RegisterFile = s.registers
				tracee.ReadVectors(s.ID, &actual.Vectors)
				for r := range code.Register(code.FirstMask) {
					if !s.state.Unknown.Has(r) && (r.IsGeneral() && actual.General[r] != s.state.General[r] ||
						r.IsVector() && actual.Vectors[r-code.FirstVector] != s.state.Vectors[r-code.FirstVector]) || actual.PC != s.state.PC {
						t.Fatalf("after % x, %s or the next address differs", tracee.ReadMemory(s.ID, pc, make([]byte, in.Size)), r.Name(tracee.Machine))
					}
				}
			}
			if t.Logf("%d restarts", restarts); restarts > steps/50 {
				t.Errorf("the emulation had to start afresh %d times in %d steps", restarts, steps)
			}
		})
	}
}

func TestBurstsAreConsecutiveAndLeaveTheThreadAsItWas(t *testing.T) {
	thread := stopped(t, "-O3")
	own := tracee.SignalSet(syscall.SIGUSR1, syscall.SIGTRAP)
	tracee.Block(thread.ID, own)
	for range 10 {
		outcome, decoder := Take(thread, never), newStepper(thread, never)
		if outcome.Diverged || outcome.Pending != nil || len(outcome.Steps) < enough {
			t.Fatalf("%d steps; diverged: %v, pending: %v", len(outcome.Steps), outcome.Diverged, outcome.Pending)
		}
		for i, step := range outcome.Steps[:len(outcome.Steps)-1] {
			in, distance := decoder.decode(step.Number()), int64(outcome.Steps[i+1].Number()-step.Number())
			indirect := in.Displacement == 0 && in.Operation >= code.OpJump && in.Operation <= code.OpReturn
			if !indirect && distance != int64(in.Size) && distance != in.Displacement || (in.Loads || in.Stores) && step.Data == 0 {
				t.Fatalf("step %d, a %v at %#x, is followed by one %d bytes on, and accesses %#x", i, in.Operation, step.Number(), distance, step.Data)
			}
		}
		tracee.Request(unix.PTRACE_CONT, thread.ID, 0)
		time.Sleep(time.Millisecond)
		tracee.Request(unix.PTRACE_INTERRUPT, thread.ID, 0)
		if status, _ := thread.Wait(time.Time{}); status>>16 != unix.PTRACE_EVENT_STOP {
			t.Fatalf("a trap was left behind: %#x", status)
		}
	}
	if blocked, _ := tracee.Block(thread.ID, 0); blocked != own {
		t.Errorf("the thread blocks %#x", blocked)
	}
}
