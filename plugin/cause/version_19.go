//go:build llvm19

package cause

// switchVerdict is what a switch does to a loop.
const switchVerdict = illegal
