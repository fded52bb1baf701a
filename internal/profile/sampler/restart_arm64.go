package sampler

import "syscall"

// On arm64 a call's result overwrites its first argument, and the kernel does not show a tracer the
// original. So a call that an interrupt has ended cannot be made again, as it is on x86-64.
type calls struct{}

func (*calls) isRemaking() bool           { return false }
func (*thread) abandonRemake()            {}
func (*thread) hideInterrupt()            {}
func (*thread) hideSignal(syscall.Signal) {}
func (*thread) stepRemake(bool)           {}
