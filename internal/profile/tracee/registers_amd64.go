package tracee

import (
	"debug/elf"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/unwind"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/emulate"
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

// FramePointer returns rbp.
func (r *Registers) FramePointer() uint64 { return r.Rbp }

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

// ReadVectors reads a stopped thread's vector registers, and returns how many it has.
func ReadVectors(tid int, vectors *[32]emulate.Vector) (count int) {
	// The offsets in the area that xsave writes. AMD leaves out the room that Intel keeps for MPX.
	const lowHalves, highHalves, upperIntel, upperAMD, upperSize = 160, 576, 1664, 1408, 1024
	var buffer [upperIntel + upperSize]byte
	area, err := registerSet(unix.PTRACE_GETREGSET, tid, unix.NT_X86_XSTATE, buffer[:])
	if err != nil {
		return 0
	}
	upper := upperIntel
	if len(area) < len(buffer) {
		upper = upperAMD
	}
	for i := range 16 {
		copy(vectors[i][:16], buffer[lowHalves+16*i:])
		copy(vectors[i][16:], buffer[highHalves+16*i:])
		copy(vectors[16+i][:], buffer[upper+64*i:])
	}
	if len(area) < upper+upperSize {
		return 16
	}
	return 32
}

// SetBreakpoint makes a thread stop with SIGTRAP at an address, by the processor's debug registers.
// The address 0 removes the breakpoint. Moved says that there is one already.
func SetBreakpoint(tid int, address uint64, moved bool) error {
	const debugRegisters, control = 848, 7 // in the kernel's struct user
	set := func(register int, value uint64) error {
		if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_POKEUSR, uintptr(tid), uintptr(debugRegisters+8*register), uintptr(value), 0, 0); errno != 0 {
			return errno
		}
		return nil
	}
	if address == 0 {
		return set(control, 0)
	}
	if err := set(0, address); err != nil || moved {
		return err
	}
	return set(control, 1)
}
