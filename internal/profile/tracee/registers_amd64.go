package tracee

import (
	"debug/elf"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/unwind"
	"github.com/whyopt/whyopt/internal/program/code"
)

// The machine that this program runs on.
const (
	ELFMachine = elf.EM_X86_64
	Machine    = code.AMD64
)

// Snapshot returns the registers for unwinding, and the stack pointer.
func (r *Registers) Snapshot() (s unwind.Snapshot, sp uint64) {
	s.PC = r.Rip
	for number, value := range [...]uint64{r.Rax, r.Rdx, r.Rcx, r.Rbx, r.Rsi, r.Rdi, r.Rbp, r.Rsp, r.R8, r.R9, r.R10, r.R11, r.R12, r.R13, r.R14, r.R15} {
		s.Set(number, value)
	}
	return s, r.Rsp
}

// File returns the registers as the decoder numbers them.
func (r *Registers) File() code.RegisterFile {
	return code.RegisterFile{
		General: [32]uint64{r.Rax, r.Rcx, r.Rdx, r.Rbx, r.Rsp, r.Rbp, r.Rsi, r.Rdi, r.R8, r.R9, r.R10, r.R11, r.R12, r.R13, r.R14, r.R15},
		PC:      r.Rip, FS: r.Fs_base, GS: r.Gs_base, Flags: r.Eflags,
	}
}

// InSyscall reports whether the thread has stopped on its way out of a system call.
func (r *Registers) InSyscall(int) bool { return int64(r.Orig_rax) >= 0 }

// IsNative reports whether the thread runs 64-bit code.
func (r *Registers) IsNative() bool {
	const userCode64 = 0x33
	return r.Cs == userCode64
}

// VectorRegister returns up to the low 32 bytes of a vector register, or nothing.
func VectorRegister(tid, number int) []byte {
	// The offsets in the area that xsave writes. AMD leaves out the room that Intel keeps for MPX.
	const lowHalves, highHalves, upperIntel, upperAMD, upperSize = 160, 576, 1664, 1408, 1024
	var buffer [upperIntel + upperSize]byte
	area, err := registerSet(unix.PTRACE_GETREGSET, tid, unix.NT_X86_XSTATE, buffer[:])
	upper := upperIntel
	if len(area) < len(buffer) {
		upper = upperAMD
	}
	switch {
	case err != nil || number >= 16 && len(area) < upper+upperSize:
		return nil
	case number >= 16:
		return slices.Clone(area[upper+64*(number-16):][:32])
	}
	return slices.Concat(buffer[lowHalves+16*number:][:16], buffer[highHalves+16*number:][:16])
}

// SetBreakpoints makes a thread stop with SIGTRAP at any of up to four addresses, by the processor's
// debug registers. With none, it removes them.
func SetBreakpoints(tid int, addresses ...uint64) error {
	const debugRegisters, control = 848, 7 // in the kernel's struct user
	set := func(register int, value uint64) error {
		if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_POKEUSR, uintptr(tid), uintptr(debugRegisters+8*register), uintptr(value), 0, 0); errno != 0 {
			return errno
		}
		return nil
	}
	var enabled uint64
	for i, address := range addresses {
		if err := set(i, address); err != nil {
			return err
		}
		enabled |= 1 << (2 * i)
	}
	return set(control, enabled)
}
