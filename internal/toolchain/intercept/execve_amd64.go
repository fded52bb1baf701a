package intercept

import "golang.org/x/sys/unix"

// execveCode is: mov $59, %eax; syscall; ud2.
const execveCode = "\xb8\x3b\x00\x00\x00\x0f\x05\x0f\x0b"

func stackPointer(r *unix.PtraceRegs) uint64 { return r.Rsp }

func setExecveArguments(r *unix.PtraceRegs, path, arguments, environment uint64) {
	r.Rdi, r.Rsi, r.Rdx = path, arguments, environment
}
