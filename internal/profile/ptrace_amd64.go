package profile

import (
	"debug/elf"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/unwind"
)

const hostMachine = elf.EM_X86_64

// registers are those of a stopped thread.
type registers unix.PtraceRegs

func readRegisters(tid int) (r registers, err error) {
	err = unix.PtraceGetRegs(tid, (*unix.PtraceRegs)(&r))
	return r, err
}

// write can only fail if the thread was killed.
func (r *registers) write(tid int) { _ = unix.PtraceSetRegs(tid, (*unix.PtraceRegs)(r)) }

func (r *registers) snapshot() (s unwind.Snapshot, sp runAddress) {
	s.PC = r.Rip
	for number, value := range [...]uint64{r.Rax, r.Rdx, r.Rcx, r.Rbx, r.Rsi, r.Rdi, r.Rbp, r.Rsp, r.R8, r.R9, r.R10, r.R11, r.R12, r.R13, r.R14, r.R15} {
		s.Set(number, value)
	}
	return s, runAddress(r.Rsp)
}

func (r *registers) inSyscall(int) bool { return int64(r.Orig_rax) >= 0 }

// restartCall hides a stop from calls such as epoll_wait, which fail with EINTR when they are woken.
// It gives them the kernel's code for "start again, unless a signal handler runs".
func (r *registers) restartCall(tid int) {
	const restartUnlessHandled = 514
	// close has released its descriptor even when it fails.
	if r.inSyscall(tid) && int64(r.Rax) == -int64(unix.EINTR) && r.Orig_rax != unix.SYS_CLOSE {
		r.Rax = ^uint64(restartUnlessHandled - 1)
		r.write(tid)
	}
}

// A resumedWrite is the rest of a write to a pipe, socket or terminal. Such a call returns early if
// its thread is interrupted, which a program without signal handlers need not expect. So the thread
// makes the call again for the rest, and then sees one call that wrote both parts.
type resumedWrite struct {
	// first holds the registers after the first part.
	first   registers
	entered bool
}

const syscallLength = 2

func (th *thread) resumeWrite(r *registers) {
	if written := int64(r.Rax); (r.Orig_rax == unix.SYS_WRITE || r.Orig_rax == unix.SYS_SENDTO) && written > 0 && r.Rax < r.Rdx && isStream(th.tid, r.Rdi) {
		th.write = &resumedWrite{first: *r}
		r.Rsi, r.Rdx, r.Rax, r.Rip = r.Rsi+r.Rax, r.Rdx-r.Rax, r.Orig_rax, r.Rip-syscallLength
		r.write(th.tid)
	}
}

// stepWrite handles the stops at the entry and the exit of the second call.
func (th *thread) stepWrite() {
	w := th.write
	if w == nil {
		return
	}
	if !w.entered {
		w.entered = true
		return
	}
	if r, err := readRegisters(th.tid); err == nil {
		w.first.Rax += uint64(max(int64(r.Rax), 0))
		w.first.write(th.tid)
	}
	th.write = nil
}

// abandonWrite goes back to the short write when a real signal comes before the second call.
func (th *thread) abandonWrite(r *registers) {
	if th.write != nil {
		*r, th.write = th.write.first, nil
		r.write(th.tid)
	}
}

// isStream excludes files, where a write is only short for a reason that a second call would turn into an error.
func isStream(tid int, fd uint64) bool {
	info, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%d", tid, uint32(fd)))
	return err == nil && !info.Mode().IsRegular()
}
