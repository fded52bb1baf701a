// Package tracee reads and controls another process's threads, through ptrace and /proc. All ptrace
// calls must come from one locked thread. Those that return no error can only fail because the thread
// was killed meanwhile, which the next wait reports.
package tracee

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Request makes a ptrace request that takes a number.
func Request(request, tid int, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// exchange makes a ptrace request that reads or fills a value.
func exchange[T any](request, tid int, argument uintptr, value *T) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), argument, uintptr(unsafe.Pointer(value)), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// registerSet gets or sets one of the kernel's sets of registers, and returns the part of buffer that it took.
func registerSet(request, tid int, set uintptr, buffer []byte) ([]byte, error) {
	vector := unix.Iovec{Base: &buffer[0], Len: uint64(len(buffer))}
	if err := exchange(request, tid, set, &vector); err != nil {
		return nil, err
	}
	return buffer[:vector.Len], nil
}

// Registers are the general registers of a stopped thread.
type Registers unix.PtraceRegs

// ReadRegisters reads a stopped thread's registers.
func ReadRegisters(tid int) (r Registers, err error) {
	err = unix.PtraceGetRegs(tid, (*unix.PtraceRegs)(&r))
	return r, err
}

// Write gives a stopped thread the registers.
func (r *Registers) Write(tid int) { _ = unix.PtraceSetRegs(tid, (*unix.PtraceRegs)(r)) }

// SignalSet returns the kernel's mask for signals.
func SignalSet(signals ...syscall.Signal) (set uint64) {
	for _, signal := range signals {
		set |= 1 << (signal - 1)
	}
	return set
}

// Block sets the signals that a stopped thread blocks, and returns those that it blocked before.
func Block(tid int, set uint64) (before uint64, err error) {
	if err := exchange(unix.PTRACE_GETSIGMASK, tid, unsafe.Sizeof(before), &before); err != nil {
		return 0, err
	}
	return before, exchange(unix.PTRACE_SETSIGMASK, tid, unsafe.Sizeof(set), &set)
}

// WasSent reports whether the signal at which a thread has stopped came from a process.
func WasSent(tid int) bool {
	var info unix.Siginfo
	return exchange(unix.PTRACE_GETSIGINFO, tid, 0, &info) == nil && info.Code <= 0
}

// Peek returns a child or tracee of this thread that has stopped or ended, or 0. It leaves the news
// for Wait4, so that a thread that has ended still has its files in /proc.
func Peek(block bool) int {
	const childOffset = 16 // of si_pid
	options := unix.WEXITED | unix.WNOWAIT | unix.WALL | unix.WNOTHREAD
	if !block {
		options |= unix.WNOHANG
	}
	var info unix.Siginfo
	for unix.Waitid(unix.P_ALL, 0, &info, options, nil) == unix.EINTR {
	}
	return int(*(*int32)(unsafe.Add(unsafe.Pointer(&info), childOffset)))
}
