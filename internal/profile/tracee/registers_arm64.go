package tracee

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/unwind"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/emulate"
)

// The machine that this program runs on.
const (
	ELFMachine = elf.EM_AARCH64
	Machine    = code.ARM64
)

// Snapshot returns the registers for unwinding, and the stack pointer.
func (r *Registers) Snapshot() (s unwind.Snapshot, sp uint64) {
	s.PC = r.Pc
	for number, value := range r.Regs {
		s.Set(number, value)
	}
	s.Set(len(r.Regs), r.Sp)
	return s, r.Sp
}

// scalableBytes is this process's width of SVE's vectors, which is the system's default.
var scalableBytes = sync.OnceValue(func() uint64 {
	setting, _ := unix.PrctlRetInt(unix.PR_SVE_GET_VL, 0, 0, 0, 0)
	return uint64(setting & unix.PR_SVE_VL_LEN_MASK)
})

// FramePointer returns x29.
func (r *Registers) FramePointer() uint64 { return r.Regs[29] }

// File returns the registers as the decoder numbers them.
func (r *Registers) File() code.RegisterFile {
	f := code.RegisterFile{PC: r.Pc, Flags: r.Pstate, ScalableBytes: scalableBytes()}
	f.General[copy(f.General[:], r.Regs[:])] = r.Sp
	return f
}

// InSyscall looks for "svc #0" just before the thread's place, or at it when the call will restart.
func (r *Registers) InSyscall(tid int) bool {
	svc := []byte{0x01, 0x00, 0x00, 0xd4}
	code := ReadMemory(tid, r.Pc-4, make([]byte, 8))
	return bytes.HasPrefix(code, svc) || bytes.HasSuffix(code, svc)
}

// IsNative reports whether the thread runs 64-bit code. The registers of any other end before Pc.
func (r *Registers) IsNative() bool { return r.Pc != 0 }

// ReadVectors reads a stopped thread's vector registers, and returns how many it has.
func ReadVectors(tid int, vectors *[32]emulate.Vector) (count int) {
	const size = 16
	area, _ := registerSet(unix.PTRACE_GETREGSET, tid, unix.NT_PRFPREG, make([]byte, len(vectors)*size))
	for ; count < len(area)/size; count++ {
		copy(vectors[count][:size], area[count*size:])
	}
	return count
}

// SetBreakpoint makes a thread stop with SIGTRAP at an address, by the processor's debug registers.
// The address 0 removes the breakpoint.
func SetBreakpoint(tid int, address uint64, _ bool) error {
	const wholeInstruction, inUserSpace, enabled = 0xf << 5, 2 << 1, 1
	// The kernel's struct user_hwdebug_state: a header, then an address and a control word.
	var state [24]byte
	binary.LittleEndian.PutUint64(state[8:], address)
	binary.LittleEndian.PutUint64(state[16:], wholeInstruction|inUserSpace|min(address, enabled))
	_, err := registerSet(unix.PTRACE_SETREGSET, tid, unix.NT_ARM_HW_BREAK, state[:])
	return err
}
