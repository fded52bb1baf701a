package sampler

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/tracee"
)

// A tracer is the part of a session that stops threads, and lets them go on as if they were not traced.
type tracer struct {
	// resident is set if all threads stay attached. Otherwise one is attached only while it is stopped.
	resident bool
	threads  map[int]*thread
	// While holding, threads that stop for an interrupt join held.
	holding bool
	held    []*thread
	// stepping is the thread whose stops belong to a burst, and stepStop its latest.
	stepping *thread
	stepStop *syscall.WaitStatus
	// leaving is set once the sampling is over.
	leaving bool
	// refusal is why a thread could not be attached, and refusals how often that happened in a row.
	refusal  error
	refusals int
	// uncharged is the CPU time of ended threads that no sample stands for yet.
	uncharged time.Duration
}

type thread struct {
	tracee.Gauge
	pid                   int
	attached, interrupted bool
	interruptedAt         time.Time
	calls
	ticks
}

const shortestNap = 20 * time.Microsecond

const (
	visitOptions  = unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACESYSGOOD
	followOptions = visitOptions | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK
)

// seizeChild turns a child that asked to be traced into one that can be interrupted, before its first instruction.
func seizeChild(pid int) error {
	stopped := func() error {
		for {
			if _, err := unix.Wait4(pid, nil, unix.WUNTRACED, nil); err != unix.EINTR {
				return err
			}
		}
	}
	if err := stopped(); err != nil {
		return err
	}
	if err := tracee.Request(unix.PTRACE_DETACH, pid, uintptr(unix.SIGSTOP)); err != nil {
		return err
	}
	if err := stopped(); err != nil {
		return err
	}
	return errors.Join(tracee.Request(unix.PTRACE_SEIZE, pid, followOptions), unix.Kill(pid, unix.SIGCONT))
}

// thread returns a thread's state. The pid may be 0 if it is not known.
func (t *tracer) thread(pid, tid int) *thread {
	if t.threads[tid] == nil {
		if pid == 0 {
			pid = tracee.ProcessOf(tid)
		}
		t.threads[tid] = &thread{Gauge: tracee.Gauge{TID: tid}, pid: pid}
	}
	return t.threads[tid]
}

func (t *tracer) forget(tid int) {
	if th := t.threads[tid]; th != nil {
		th.Close()
		delete(t.threads, tid)
	}
}

func (t *tracer) forgetAll() {
	for tid := range t.threads {
		t.forget(tid)
	}
}

func (t *tracer) awaitsStop() bool {
	for _, th := range t.threads {
		if th.interrupted || th.attached && !t.resident {
			return true
		}
	}
	return false
}

// interrupt asks a thread to stop.
func (t *tracer) interrupt(th *thread) {
	if !th.attached {
		if err := tracee.Request(unix.PTRACE_SEIZE, th.TID, visitOptions); err != nil {
			if th.Running() { // otherwise it has just ended
				t.refusal, t.refusals = err, t.refusals+1
			}
			return
		}
		th.attached, t.refusals = true, 0
	}
	th.interrupted, th.interruptedAt = tracee.Request(unix.PTRACE_INTERRUPT, th.TID, 0) == nil, time.Now()
}

// canStop reports whether a thread is worth interrupting. One that sleeps would be woken.
func (th *thread) canStop() bool { return !th.interrupted && !th.isRemaking() && th.Running() }

// serve handles one stop or end of a thread, and reports whether there was any.
func (s *session) serve(block bool) bool {
	tid := tracee.Peek(block)
	if tid == 0 {
		return false
	}
	var status syscall.WaitStatus
	var usage syscall.Rusage
	var used time.Duration
	if th := s.threads[tid]; s.resident && th != nil && th != s.stepping && !th.interrupted {
		used, _ = th.Used()
		used -= th.charged
	}
	if reported, _ := syscall.Wait4(tid, &status, unix.WNOHANG|unix.WALL|unix.WNOTHREAD, &usage); reported != tid {
		return true
	}
	if !status.Stopped() {
		s.uncharged += used
		s.remove(tid, status, &usage)
	}
	if s.stepping != nil && s.stepping.TID == tid {
		s.stepStop = &status
	} else if status.Stopped() {
		s.resume(s.thread(0, tid), status)
	}
	return true
}

func (s *session) remove(tid int, status syscall.WaitStatus, usage *syscall.Rusage) {
	if s.forget(tid); s.resident {
		s.Forget(tid)
	}
	if tid == s.pid {
		s.ended, s.status = true, status
		s.user, s.system = time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano())
	}
}

// resume handles a stop.
func (s *session) resume(th *thread, status syscall.WaitStatus) {
	const syscallStop = syscall.SIGTRAP | 0x80
	interrupted := th.interrupted
	th.attached, th.interrupted = true, false // any stop satisfies an interrupt
	switch event, signal := int(status>>16), status.StopSignal(); {
	case event == unix.PTRACE_EVENT_STOP && signal != syscall.SIGTRAP && s.resident && !s.leaving:
		_ = tracee.Request(unix.PTRACE_LISTEN, th.TID, 0) // stopped by job control
	case event == unix.PTRACE_EVENT_STOP && signal != syscall.SIGTRAP:
		th.abandonRemake()
		s.proceed(th, 0) // once detached, it stops again
	case event == unix.PTRACE_EVENT_STOP && interrupted && s.holding:
		s.held = append(s.held, th)
	case event == unix.PTRACE_EVENT_STOP && interrupted && !s.leaving:
		s.source.stopped(th)
	case event == unix.PTRACE_EVENT_STOP:
		th.hideInterrupt()
		s.proceed(th, 0)
	case event == unix.PTRACE_EVENT_EXEC:
		if former, err := unix.PtraceGetEventMsg(th.TID); err == nil && int(former) != th.TID {
			s.forget(int(former))
		}
		if th.calls = (calls{}); s.resident {
			s.Forget(th.pid)
		}
		s.proceed(th, 0)
	case event == 0 && signal == syscallStop:
		th.stepRemake(s.leaving)
		s.proceed(th, 0)
	case event == 0:
		th.hideSignal(signal)
		s.proceed(th, signal)
	default:
		s.proceed(th, 0)
	}
}

// proceed lets a stopped thread go on.
func (t *tracer) proceed(th *thread, signal syscall.Signal) {
	request := unix.PTRACE_CONT
	if th.isRemaking() {
		request = unix.PTRACE_SYSCALL
	} else if !t.resident || t.leaving {
		request = unix.PTRACE_DETACH
	}
	if tracee.Request(request, th.TID, uintptr(signal)) == nil && request == unix.PTRACE_DETACH {
		th.attached = false
	}
}

// letGo sees to it that no thread that outlives the sampling is left in the middle of anything. The
// kernel detaches the rest when this thread ends, without waking them.
func (s *session) letGo() {
	const patience, longest = 200 * time.Millisecond, time.Second
	s.leaving = true
	for start := time.Now(); time.Since(start) < longest; {
		busy, unsettled := s.serve(false), false
		for _, th := range s.threads {
			if unsettled = unsettled || th.interrupted || th.isRemaking(); th.isRemaking() && !th.interrupted && time.Since(start) > patience {
				s.interrupt(th)
			}
		}
		if !unsettled {
			return
		}
		if !busy {
			nanosleep(5 * shortestNap)
		}
	}
}

func nanosleep(d time.Duration) { _ = unix.Nanosleep(new(unix.NsecToTimespec(int64(d))), nil) }
