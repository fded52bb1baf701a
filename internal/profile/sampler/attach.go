package sampler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/tracee"
)

// Attach samples a running process, and the threads and processes that it starts meanwhile, until the
// duration is over, ctx ends or the process exits. A duration of 0 has no end. The process is left running.
//
// If this process is killed while it traces, the other may be left in the middle of a step. So it
// should be one that nobody has a reason to kill.
func Attach(ctx context.Context, pid int, duration time.Duration, options Options) (*Run, error) {
	switch process := tracee.ProcessOf(pid); {
	case pid <= 0 || process == 0:
		return nil, fmt.Errorf("there is no process %d", pid)
	case process != pid:
		return nil, fmt.Errorf("%d is a thread: name its process, %d", pid, process)
	case pid == os.Getpid():
		return nil, errors.New("whyopt cannot sample itself")
	}
	if _, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("process %d is another user's, or privileged: run whyopt as that user, or as root", pid)
	} else if err != nil {
		return nil, fmt.Errorf("process %d runs no program: it has exited, or is the kernel's", pid)
	}
	run, err := newSession(&running{pid: pid, duration: duration}, options).record(ctx)
	if err == nil && (run.Status != 0 || run.Signal != 0) { // it is not whyopt's to pass on
		run.Profile.Warn("the process %s meanwhile", run.Failure())
		run.Status, run.Signal = 0, 0
	}
	return run, err
}

// running is a process that the sampler did not start.
type running struct {
	pid      int
	duration time.Duration
	// Its times when the sampling began, and the latest that were read.
	startUser, startSystem, user, system time.Duration
	nextReading                          time.Time
}

func (r *running) watched() []int { return append([]int{}, tracee.Threads(r.pid)...) }

func (r *running) begin(_ context.Context, s *session, traced bool) error {
	s.pid = r.pid
	// A thread that is not attached yet may start another.
	for more := true; more; {
		more = false
		for _, tid := range tracee.Threads(r.pid) {
			if s.threads[tid] != nil {
				continue
			}
			th := s.thread(r.pid, tid)
			if th.charged, _ = th.Used(); !traced {
				continue
			}
			err := tracee.Request(unix.PTRACE_SEIZE, tid, followOptions)
			if th.attached, more = err == nil, true; err != nil && tid == r.pid {
				return fmt.Errorf("cannot trace process %d: %w; it may have a debugger already, or kernel.yama.ptrace_scope may forbid it", r.pid, err)
			}
		}
	}
	s.setMappings(r.pid, tracee.Maps(r.pid))
	r.startUser, r.startSystem, _ = tracee.Times(r.pid)
	r.user, r.system = r.startUser, r.startSystem
	return nil
}

func (r *running) isOver(ctx context.Context, s *session) bool {
	const betweenReadings = 20 * time.Millisecond
	if now := time.Now(); now.After(r.nextReading) {
		if r.nextReading = now.Add(betweenReadings); !r.readTimes() || len(s.threads) == 0 {
			return true
		}
	}
	return ctx.Err() != nil || r.duration > 0 && time.Since(s.started) >= r.duration
}

func (r *running) readTimes() bool {
	user, system, exists := tracee.Times(r.pid)
	if exists {
		r.user, r.system = user, system
	}
	return exists
}

func (r *running) end(s *session) {
	r.readTimes()
	s.user, s.system = r.user-r.startUser, r.system-r.startSystem
}
