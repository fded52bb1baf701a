//go:build llvm19 || llvm22

// Package shim is the C++ side of package analysis. It has no Go API and imports nothing, so that a
// change to Go code never recompiles it.
package shim

/*
#cgo llvm19 CPPFLAGS: -isystem /usr/lib/llvm-19/include
#cgo llvm22 CPPFLAGS: -isystem /usr/lib/llvm-22/include
#cgo CXXFLAGS: -std=c++17 -fno-exceptions -fno-rtti -fvisibility-inlines-hidden -DNDEBUG -Wall
#cgo LDFLAGS: -Wl,--unresolved-symbols=ignore-all
*/
import "C"
