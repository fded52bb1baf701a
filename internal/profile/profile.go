// Package profile says where a program spent its time. It is the model that the samplers and the
// readers of other tools' profiles fill. Its samples are at addresses in files.
package profile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Profile is the samples of one event.
type Profile struct {
	// Event is what was counted, such as "cpu-clock", "cycles" or "Ir".
	Event string
	// Period is how many of Unit ("nanoseconds" or "count") one sample stands for, on average.
	Unit   string
	Period int64
	// CPU is the processor time of the run, or zero if the profile does not tell.
	CPU time.Duration
	// Taken is a moment at which the profiled files had been built already.
	Taken   time.Time
	Modules []Module
	// Samples holds each distinct stack once, in a fixed order.
	Samples []Sample
	// Calls stand in for the callers, in a profile that has the cost of each call but no stacks.
	Calls []Call
	// Precise is set if a sample is at the instruction that took the time. Otherwise it has skid: it
	// is at the instruction after that, or a few later.
	Precise bool
	// Bursts and Misses are the program's behaviour, if that was recorded. Bursts are in order of time.
	Bursts []Burst
	Misses []Misses
	// Caches are in order of level. Only whyopt's own profiles have them.
	Caches []Cache
	// Functions are those that had samples or calls with samples, as far as the profile itself tells.
	// They outlive the binary, which a clean build removes.
	Functions []Function
	// Warnings say, one sentence each, what a user should know before trusting the profile.
	Warnings []string
}

// A Function is a symbol, or the name of a function that was inlined.
type Function struct {
	Symbol string
	// Sources are the base names of the files that its code came from, if they are known.
	Sources []string
}

// A Module is a file of code, or one of the buckets for samples that have none.
type Module struct {
	Path string
	// BuildID is the GNU build id in hexadecimal, if the file has one and the profile kept it.
	BuildID string
	// Digest stands in for a missing build id: a hash of the file's executable segments.
	Digest string
	// CodeStart is where the mapping of its code starts, if known. The pprof tool needs it to find symbols.
	CodeStart FileOffset
	// Image is the whole file, for code that was compiled during the run. Path is then a copy in the cache.
	Image string
}

// The buckets, as a Module's Path.
const (
	Kernel  = "[kernel]"
	VDSO    = "[vdso]"
	JIT     = "[jit]"     // executable memory that belongs to no file
	Lost    = "[lost]"    // time that passed without a sample being delivered
	Unknown = "[unknown]" // an address outside every known mapping
	// These two stand for callers, and are never a leaf.
	CutShort = "[cut short]" // the rest of a stack, which could not be found
	Skipped  = "[skipped]"   // a caller that a chain of frame pointers passes over
)

// IsBucket reports whether the module is no file.
func (m Module) IsBucket() bool {
	switch m.Path {
	case Kernel, VDSO, JIT, Lost, Unknown, CutShort, Skipped:
		return true
	}
	return false
}

// BucketOf returns the bucket for the name that the kernel or a profiler gives a mapping, or nothing
// if that names a file.
func BucketOf(name string) string {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case Module{Path: name}.IsBucket():
		return name
	case hasPrefix("[kernel"), name == "[vsyscall]":
		return Kernel
	case name == "", slices.ContainsFunc([]string{"[", "//anon", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV"}, hasPrefix):
		return JIT
	}
	return ""
}

// IsSystem reports whether the module is a library that the system's packages installed.
func (m Module) IsSystem() bool {
	return strings.HasPrefix(m.Path, "/usr/lib") || strings.HasPrefix(m.Path, "/lib")
}

// Name returns the file's name without its folder, or the bucket's.
func (m Module) Name() string { return filepath.Base(m.Path) }

// A Sample is a stack and how often it was seen.
type Sample struct {
	// Stack starts at the leaf and is never empty. A caller's position lies within its call instruction.
	// In a profile that has callers, a stack ends at its thread's first function or else in CutShort.
	Stack []Frame
	Count int64
}

// A Call is the samples that fell while a call instruction's callee ran, in it or beneath it. Calls of
// a function that is already running are left out.
type Call struct {
	From, To Frame
	Count    int64
}

// A Frame is a place in a module.
type Frame struct {
	// Module is an index into Profile.Modules.
	Module int
	// Position is nil in a bucket.
	Position Position
}

// A Position is a FileOffset or an Address, whichever the profile's format holds.
type Position interface{ position() }

type (
	// A FileOffset counts bytes from the start of a module's file.
	FileOffset uint64
	// An Address is a link-time address, as in the module's symbol table.
	Address uint64
)

func (FileOffset) position() {}
func (Address) position()    {}

// Address returns the frame's link-time address, given the layout of its module, for which
// Binary.Address will do.
func (f Frame) Address(layout func(FileOffset) (Address, bool)) (Address, bool) {
	switch position := f.Position.(type) {
	case Address:
		return position, true
	case FileOffset:
		return layout(position)
	}
	return 0, false
}

// Number returns the position without its type, which is the same throughout a module.
func (f Frame) Number() uint64 {
	address, _ := f.Address(func(offset FileOffset) (Address, bool) { return Address(offset), true })
	return uint64(address)
}

// Total returns the number of samples, buckets included.
func (p *Profile) Total() int64 {
	var total int64
	for _, sample := range p.Samples {
		total += sample.Count
	}
	return total
}

// HasCallers reports whether the profile tells who called whom.
func (p *Profile) HasCallers() bool {
	return len(p.Calls) > 0 || slices.ContainsFunc(p.Samples, func(s Sample) bool {
		return len(s.Stack) > 2 || len(s.Stack) == 2 && p.Modules[s.Stack[0].Module].Path != Kernel
	})
}

// CutShort returns the number of samples whose outer callers could not be found.
func (p *Profile) CutShort() (count int64) {
	for _, sample := range p.Samples {
		if p.Modules[sample.Stack[len(sample.Stack)-1].Module].Path == CutShort {
			count += sample.Count
		}
	}
	return count
}

// A Share is the number of samples whose leaf is in a module.
type Share struct {
	Module Module
	Count  int64
}

// Shares returns the share of every module, largest first.
func (p *Profile) Shares() []Share {
	shares := make([]Share, len(p.Modules))
	for i, module := range p.Modules {
		shares[i].Module = module
	}
	for _, sample := range p.Samples {
		shares[sample.Stack[0].Module].Count += sample.Count
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Count, a.Count) })
	return shares
}
