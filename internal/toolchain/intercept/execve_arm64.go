package intercept

import "golang.org/x/sys/unix"

// execveCode is: mov x0, x3; mov x8, #221; svc #0; udf #0. The path waits in x3 because the
// execve that is under way has yet to return its result in x0.
const execveCode = "\xe0\x03\x03\xaa\xa8\x1b\x80\xd2\x01\x00\x00\xd4\x00\x00\x00\x00"

func stackPointer(r *unix.PtraceRegs) uint64 { return r.Sp }

func setExecveArguments(r *unix.PtraceRegs, path, arguments, environment uint64) {
	r.Regs[3], r.Regs[1], r.Regs[2] = path, arguments, environment
}
