//go:build llvm

// Package shim is the C++ side of package analysis. It has no Go API and imports nothing, so that a
// change to Go code never recompiles it.
package shim

/*
#cgo CXXFLAGS: -std=c++17 -fno-exceptions -fno-rtti -fvisibility-inlines-hidden -DNDEBUG -Wall
#cgo LDFLAGS: -Wl,--unresolved-symbols=ignore-all
*/
import "C"
