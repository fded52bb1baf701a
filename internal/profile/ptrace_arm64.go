package profile

import (
	"bytes"
	"debug/elf"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/unwind"
)

const hostMachine = elf.EM_AARCH64

// registers are those of a stopped thread.
type registers unix.PtraceRegs

func readRegisters(tid int) (r registers, err error) {
	err = unix.PtraceGetRegs(tid, (*unix.PtraceRegs)(&r))
	return r, err
}

func (r *registers) snapshot() (s unwind.Snapshot, sp runAddress) {
	s.PC = r.Pc
	for number, value := range r.Regs {
		s.Set(number, value)
	}
	s.Set(len(r.Regs), r.Sp)
	return s, runAddress(r.Sp)
}

// inSyscall looks for "svc #0" just before the thread's place, or at it when the call will restart.
func (r *registers) inSyscall(tid int) bool {
	svc := []byte{0x01, 0x00, 0x00, 0xd4}
	code := readMemory(tid, runAddress(r.Pc-4), make([]byte, 8))
	return bytes.HasPrefix(code, svc) || bytes.HasSuffix(code, svc)
}

// On arm64 a call's result overwrites its first argument, and the kernel does not show a tracer the
// original. So a call that an interrupt has ended cannot be made again, as it is on x86-64.
type resumedWrite struct{}

func (*registers) restartCall(int)      {}
func (*thread) resumeWrite(*registers)  {}
func (*thread) stepWrite()              {}
func (*thread) abandonWrite(*registers) {}
