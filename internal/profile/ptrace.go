package profile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A tracer samples without perf_event_open. On each tick it interrupts the threads that are running,
// and charges the place where each stops with the CPU time that the thread has used since.
type tracer struct {
	*session
	period  time.Duration
	threads map[int]*thread
	maps    map[uint32]*mapsCache
	// charged is the number of samples so far.
	charged int64
	stack   [stackBytes]byte
	text    [512]byte
}

type thread struct {
	tid int
	pid uint32
	// stat and schedstat are open on its files in /proc, or negative.
	stat, schedstat int
	// charged is how much of its CPU time samples stand for.
	charged     time.Duration
	interrupted bool
	// write is set while the thread finishes a write that an interrupt cut short.
	write *resumedWrite
}

// A mapsCache tells when a process's mappings are worth reading again.
type mapsCache struct {
	text  []byte
	stale time.Time
}

func (s *session) trace(ctx context.Context, period time.Duration) error {
	s.cmd.SysProcAttr.Ptrace = true
	stop, err := s.start(ctx)
	if err != nil {
		return err
	}
	// The tracer reaps the program itself, so Wait only finishes the copying of its output.
	defer s.cmd.Wait()
	defer stop()
	t := &tracer{session: s, period: period, threads: map[int]*thread{}, maps: map[uint32]*mapsCache{}}
	defer func() {
		for tid := range t.threads {
			t.forget(tid)
		}
	}()
	pid := s.cmd.Process.Pid
	if err := seize(pid); err != nil {
		_ = s.cmd.Process.Kill()
		return fmt.Errorf("cannot trace %s: %w", s.cmd.Args[0], err)
	}
	t.refreshMaps(t.thread(pid))
	usage, err := t.run(pid)
	if err != nil {
		return fmt.Errorf("tracing %s: %w", s.cmd.Args[0], err)
	}
	p := s.profile
	p.Event, p.Unit, p.Period = "cpu-clock", nanoseconds, int64(period)
	p.CPU = time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	if unseen := int64(p.CPU/period) - t.charged; unseen > 0 {
		s.add(unseen, s.bucket(Lost))
	}
	return nil
}

// seize turns a child that asked to be traced into one that can be interrupted, before its first instruction.
func seize(pid int) error {
	const follow = unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACESYSGOOD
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
	if err := ptrace(unix.PTRACE_DETACH, pid, uintptr(unix.SIGSTOP)); err != nil {
		return err
	}
	if err := stopped(); err != nil {
		return err
	}
	return errors.Join(ptrace(unix.PTRACE_SEIZE, pid, follow), unix.Kill(pid, unix.SIGCONT))
}

func ptrace(request, tid int, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// run samples until the process exits. Descendants that outlive it are let go when this thread ends.
func (t *tracer) run(pid int) (*syscall.Rusage, error) {
	const shortestNap = 20 * time.Microsecond
	var usage syscall.Rusage
	tick, nap := time.Now().Add(t.period), shortestNap
	for {
		var status syscall.WaitStatus
		tid, err := syscall.Wait4(-1, &status, unix.WNOHANG|unix.WALL|unix.WNOTHREAD, &usage)
		switch {
		case err != nil:
			return nil, err
		case tid == pid && !status.Stopped():
			t.status = status
			return &usage, nil
		case tid > 0 && status.Stopped():
			t.resume(t.thread(tid), status)
		case tid > 0:
			t.forget(tid)
		}
		if now := time.Now(); now.After(tick) {
			t.interruptRunning()
			// With very many threads, tick less often rather than take a core from the program.
			tick, nap = now.Add(max(t.period, 4*time.Since(now))), shortestNap
		} else if tid == 0 {
			// SIGCHLD ends the sleep when a thread stops, unless it came just before.
			sleep := tick.Sub(now)
			if t.awaitsStop() {
				sleep, nap = min(sleep, nap), min(2*nap, t.period)
			}
			_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(sleep))), nil)
		}
	}
}

func (t *tracer) awaitsStop() bool {
	for _, th := range t.threads {
		if th.interrupted {
			return true
		}
	}
	return false
}

func (t *tracer) thread(tid int) *thread {
	if t.threads[tid] == nil {
		dir := fmt.Sprintf("/proc/%d/task/%[1]d/", tid)
		th := &thread{tid: tid, pid: uint32(tid)}
		th.stat, _ = unix.Open(dir+"stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
		th.schedstat, _ = unix.Open(dir+"schedstat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
		status, _ := os.ReadFile(dir + "status")
		if _, group, found := bytes.Cut(status, []byte("\nTgid:")); found {
			_, _ = fmt.Sscan(string(group), &th.pid)
		}
		// Each thread starts with a different part of a period, so that brief ones are sampled fairly.
		th.charged = -t.period * time.Duration(tid*37%100) / 100
		t.threads[tid] = th
	}
	return t.threads[tid]
}

func (t *tracer) forget(tid int) {
	if th := t.threads[tid]; th != nil {
		unix.Close(th.stat)
		unix.Close(th.schedstat)
		delete(t.threads, tid)
		t.forgetMaps(uint32(tid))
	}
}

func (t *tracer) forgetMaps(pid uint32) {
	delete(t.maps, pid)
	t.exec(pid)
}

func (t *tracer) read(fd int) []byte {
	n, _ := unix.Pread(fd, t.text[:], 0)
	return t.text[:max(n, 0)]
}

func (t *tracer) interruptRunning() {
	for _, th := range t.threads {
		if th.interrupted || th.write != nil {
			continue
		}
		// PID (NAME) STATE ...
		if stat := t.read(th.stat); bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" R")) {
			th.interrupted = ptrace(unix.PTRACE_INTERRUPT, th.tid, 0) == nil
		}
	}
}

// resume lets a stopped thread go on as if it were not traced. A request can only fail because the
// thread was killed meanwhile, which the next wait reports.
func (t *tracer) resume(th *thread, status syscall.WaitStatus) {
	const syscallStop = syscall.SIGTRAP | 0x80
	interrupted := th.interrupted
	th.interrupted = false // any stop satisfies an interrupt
	switch event, signal := int(status>>16), status.StopSignal(); {
	case event == unix.PTRACE_EVENT_STOP && signal != syscall.SIGTRAP:
		_ = ptrace(unix.PTRACE_LISTEN, th.tid, 0) // stopped by job control
	case event == unix.PTRACE_EVENT_STOP && interrupted:
		t.sampleThread(th)
	case event == unix.PTRACE_EVENT_EXEC:
		if former, err := unix.PtraceGetEventMsg(th.tid); err == nil && int(former) != th.tid {
			t.forget(int(former))
		}
		th.write = nil
		t.forgetMaps(th.pid)
		t.refreshMaps(th)
		th.proceed(0)
	case event == 0 && signal == syscallStop:
		th.stepWrite()
		th.proceed(0)
	case event == 0 || event == unix.PTRACE_EVENT_STOP:
		// A traced thread wakes even for a signal that it ignores.
		if registers, err := readRegisters(th.tid); err == nil {
			th.abandonWrite(&registers)
			registers.restartCall(th.tid)
		}
		if event != 0 {
			signal = 0
		}
		th.proceed(signal)
	default:
		th.proceed(0)
	}
}

func (th *thread) proceed(signal syscall.Signal) {
	request := unix.PTRACE_CONT
	if th.write != nil {
		request = unix.PTRACE_SYSCALL
	}
	_ = ptrace(request, th.tid, uintptr(signal))
}

// sampleThread copies what it needs, lets the thread go, and only then does the slow work.
func (t *tracer) sampleThread(th *thread) {
	registers, err := readRegisters(th.tid)
	if err != nil {
		return
	}
	snapshot, sp := registers.snapshot()
	o := observation{pid: th.pid, pc: runAddress(snapshot.PC), inKernel: registers.inSyscall(th.tid), snapshot: &snapshot}
	snapshot.SetStack(hostMachine, readMemory(th.tid, sp, t.stack[:]))
	registers.restartCall(th.tid)
	th.resumeWrite(&registers)
	th.proceed(0)

	count := int64(1)
	used, _, _ := bytes.Cut(t.read(th.schedstat), []byte(" "))
	if nanoseconds, _ := strconv.ParseInt(string(used), 10, 64); nanoseconds > 0 {
		count = int64((time.Duration(nanoseconds) - th.charged) / t.period)
		th.charged += time.Duration(count) * t.period
	}
	if count <= 0 {
		return
	}
	// Only the executable is sure to stay where it is; a library may have given way to another.
	p := t.process(th.pid)
	if img, _ := p.find(o.pc); img == nil || img != p.executable && time.Now().After(t.maps[th.pid].stale) {
		t.refreshMaps(th)
	}
	t.observe(o, count)
	t.charged += count
}

func (t *tracer) refreshMaps(th *thread) {
	start := time.Now()
	if t.maps[th.pid] == nil {
		t.maps[th.pid] = &mapsCache{}
	}
	cache, dir := t.maps[th.pid], "/proc/"+strconv.Itoa(th.tid)
	text, _ := os.ReadFile(dir + "/maps")
	cache.stale = time.Now().Add(20 * time.Since(start))
	if len(text) == 0 || bytes.Equal(text, cache.text) {
		return
	}
	cache.text = text
	executable, _ := os.Readlink(dir + "/exe")
	p := &process{}
	for m, file := range executableMaps(text) {
		m.image = t.image(file)
		p.mappings = append(p.mappings, m)
		if file.path == executable {
			p.executable = m.image
		}
	}
	t.processes[th.pid] = p
}
