//go:build llvm22

package cause

// switchVerdict is what a switch does to a loop.
const switchVerdict = unprofitable
