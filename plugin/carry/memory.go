//go:build llvm

package carry

import "runtime/debug"

// manyRecords is the size from which a unit's memory shows beside the compiler's own.
const manyRecords = 8192

// noteGrowth has the collector run often once a unit is large. The heap is nearly free of pointers,
// so that costs little.
func (u *Unit) noteGrowth() {
	if u.builder.Len() == manyRecords {
		debug.SetGCPercent(25)
	}
}

// releaseMemory hands back what a phase of a large unit has left, before LLVM reaches its own peak.
// In a link, all threads would wait for it.
func (u *Unit) releaseMemory() {
	if u.builder.Len() >= manyRecords && !u.Session.Linking {
		debug.FreeOSMemory()
	}
}
