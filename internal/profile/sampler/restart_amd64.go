package sampler

import (
	"encoding/binary"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/tracee"
)

// calls is what it takes to hide from a thread that tracing has woken it in a system call.
type calls struct {
	// remake is set while the thread makes a call a second time, with other arguments.
	remake *remake
	// deadline is when the timed call ends that was first interrupted with the registers in timed.
	deadline time.Time
	timed    tracee.Registers
}

type remake struct {
	// first holds the registers after the first call. The thread gets them back, with the new result.
	first   tracee.Registers
	entered bool
}

const (
	syscallLength = 2
	interrupted   = -int64(unix.EINTR)
	// restartUnlessHandled is the kernel's result for "start again, unless a signal handler runs".
	restartUnlessHandled int64 = -514
)

func (c *calls) isRemaking() bool { return c.remake != nil }

// registers returns a stopped thread's registers, after taking back a second call that has not begun.
func (th *thread) registers() (tracee.Registers, bool) {
	th.abandonRemake()
	r, err := tracee.ReadRegisters(th.TID)
	return r, err == nil && r.InSyscall(th.TID) && r.IsNative()
}

func (th *thread) abandonRemake() {
	if th.remake != nil {
		th.remake.first.Write(th.TID)
		th.remake = nil
	}
}

// again has the thread make its call once more, with the arguments in r.
func (th *thread) again(r tracee.Registers) {
	r.Rax, r.Rip = r.Orig_rax, r.Rip-syscallLength
	r.Write(th.TID)
}

// hideInterrupt makes up for a stop that the sampler asked for. A write to a pipe, socket or terminal
// returns early if its thread is interrupted, which a program without signal handlers need not expect.
// So the thread makes the call again for the rest, and then sees one call that wrote both parts.
func (th *thread) hideInterrupt() {
	r, inCall := th.registers()
	if !inCall {
		return
	}
	if written := int64(r.Rax); (r.Orig_rax == unix.SYS_WRITE || r.Orig_rax == unix.SYS_SENDTO) && written > 0 && r.Rax < r.Rdx && isStream(th.TID, r.Rdi) {
		th.remake = &remake{first: r}
		r.Rsi, r.Rdx = r.Rsi+r.Rax, r.Rdx-r.Rax
		th.again(r)
		return
	}
	th.restart(r)
}

// restart hides a stop from calls such as epoll_wait, which fail with EINTR when they are woken.
func (th *thread) restart(r tracee.Registers) {
	// close has released its descriptor even when it fails.
	if result := restartUnlessHandled; int64(r.Rax) == interrupted && r.Orig_rax != unix.SYS_CLOSE {
		r.Rax = uint64(result)
		r.Write(th.TID)
	}
}

// hideSignal makes up for the fact that a traced thread wakes even for a signal that it ignores. A
// call with a timeout is made again for the time that is left.
func (th *thread) hideSignal(signal syscall.Signal) {
	r, inCall := th.registers()
	if !inCall {
		return
	}
	if result := interrupted; int64(r.Rax) == restartUnlessHandled && timeoutOf(&r) != nil {
		r.Rax = uint64(result)
	}
	timeout, limited := th.timeout(&r)
	if !limited || int64(r.Rax) != interrupted || tracee.Handles(th.TID, signal) {
		th.deadline = time.Time{}
		th.restart(r)
		return
	}
	if th.deadline.IsZero() || r != th.timed {
		th.deadline, th.timed = th.fellAsleep().Add(timeout), r
	}
	left := max(time.Until(th.deadline), 0)
	th.remake = &remake{first: r}
	if inMilliseconds(&r) {
		*timeoutOf(&r) = uint64((left + time.Millisecond - 1) / time.Millisecond)
	} else {
		const belowRedZone = 128 + 16
		*timeoutOf(&r) = r.Rsp - belowRedZone
		spec, _ := binary.Append(nil, binary.LittleEndian, unix.NsecToTimespec(int64(left)))
		if _, err := unix.PtracePokeData(th.TID, uintptr(*timeoutOf(&r)), spec); err != nil {
			r = th.remake.first
		}
	}
	th.again(r)
}

// fellAsleep returns a moment that is not before the start of the call from which a thread has just woken.
func (th *thread) fellAsleep() time.Time {
	if _, turns := th.Used(); turns == th.turns+1 && !th.asleepSince.IsZero() {
		return th.asleepSince
	}
	return time.Now()
}

// timeoutOf returns the argument that holds the timeout of a call that the kernel does not restart, or nil.
func timeoutOf(r *tracee.Registers) *uint64 {
	switch r.Orig_rax {
	case unix.SYS_EPOLL_WAIT, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2, unix.SYS_SEMTIMEDOP:
		return &r.R10
	case unix.SYS_RT_SIGTIMEDWAIT:
		return &r.Rdx
	case unix.SYS_IO_GETEVENTS:
		return &r.R8
	}
	return nil
}

func inMilliseconds(r *tracee.Registers) bool {
	return r.Orig_rax == unix.SYS_EPOLL_WAIT || r.Orig_rax == unix.SYS_EPOLL_PWAIT
}

func (th *thread) timeout(r *tracee.Registers) (timeout time.Duration, limited bool) {
	argument := timeoutOf(r)
	if argument == nil {
		return 0, false
	}
	if inMilliseconds(r) {
		return time.Duration(int32(*argument)) * time.Millisecond, int32(*argument) > 0
	}
	const years = 1 << 30
	var spec unix.Timespec
	_, err := binary.Decode(tracee.ReadMemory(th.TID, *argument, make([]byte, binary.Size(spec))), binary.LittleEndian, &spec)
	return time.Duration(spec.Nano()), err == nil && spec.Sec < years
}

// stepRemake handles the stops at the entry and the exit of the second call. A tracer that is leaving
// has interrupted it, and leaves the thread to make the first call anew.
func (th *thread) stepRemake(leaving bool) {
	m := th.remake
	if m == nil {
		return
	}
	if !m.entered {
		m.entered = true
		return
	}
	th.remake = nil
	r, err := tracee.ReadRegisters(th.TID)
	switch result := int64(r.Rax); {
	case err != nil:
		return
	case timeoutOf(&m.first) == nil:
		m.first.Rax += uint64(max(result, 0))
	case result != interrupted:
		m.first.Rax, th.deadline = r.Rax, time.Time{}
	case leaving:
		th.again(m.first)
		return
	}
	m.first.Write(th.TID)
}

// isStream excludes files, where a write is only short for a reason that a second call would turn into an error.
func isStream(tid int, fd uint64) bool {
	info, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%d", tid, uint32(fd)))
	return err == nil && !info.Mode().IsRegular()
}
