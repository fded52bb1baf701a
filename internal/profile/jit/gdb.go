// Package jit finds the objects that a process has compiled while running, through the interface by
// which it tells GDB of them, and makes a linked program of each.
package jit

import (
	"encoding/binary"
	"iter"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/object"
)

// A Memory fills a buffer from a process, and reports whether it could.
type Memory func(address uint64, buffer []byte) bool

// DescriptorIn returns the link-time address of the head of the list of objects, if a file defines it.
func DescriptorIn(file *object.File) (profile.Address, bool) {
	dynamic, _ := file.DynamicSymbols()
	static, _ := file.Symbols()
	for _, symbol := range append(dynamic, static...) {
		if symbol.Name == "__jit_debug_descriptor" && symbol.Section != 0 {
			return profile.Address(symbol.Value), true
		}
	}
	return 0, false
}

// Past these limits, code stays in the bucket.
const maxObjects, maxObjectBytes = 1 << 14, 64 << 20

// Objects yields a copy of each object in the list at a descriptor's run-time address. The process may
// be changing the list, which then only ends early.
func Objects(read Memory, descriptor uint64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// The descriptor has a version, an action, and the last and the first entry. An entry has the next
		// and the previous, and its object's address and size.
		var fields [32]byte
		field := func(n int) uint64 { return binary.LittleEndian.Uint64(fields[8*n:]) }
		if !read(descriptor, fields[:24]) || uint32(field(0)) != 1 {
			return
		}
		left := uint64(maxObjectBytes)
		for entry, n := field(2), 0; entry != 0 && n < maxObjects && read(entry, fields[:]); entry, n = field(0), n+1 {
			if size := field(3); size > 0 && size <= left {
				left -= size
				if data := make([]byte, size); read(field(2), data) && !yield(data) {
					return
				}
			}
		}
	}
}
