// Package perfrecord decodes the records of the kernel's perf_event stream.
package perfrecord

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"math/bits"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/stacks"
	"github.com/whyopt/whyopt/internal/profile/unwind"
)

// A Record is one record of the kernel's perf_event stream, header included. The sampler's
// ring buffers and perf.data files hold the same records.
type Record []byte

// HeaderSize is the size of what Body leaves out.
const HeaderSize = 8

func (r Record) Kind() uint32 { return binary.LittleEndian.Uint32(r) }
func (r Record) Misc() uint16 { return binary.LittleEndian.Uint16(r[4:]) }
func (r Record) Size() int    { return int(binary.LittleEndian.Uint16(r[6:])) }
func (r Record) Body() Fields { return Fields{Rest: r[HeaderSize:]} }

// Fields reads little-endian values in turn. Past the end it gives zeros and sets Short.
type Fields struct {
	Rest  []byte
	Short bool
}

func (f *Fields) Take(count, size uint64) []byte {
	if count > uint64(len(f.Rest))/size {
		f.Rest, f.Short = nil, true
		return nil
	}
	taken := f.Rest[:count*size]
	f.Rest = f.Rest[count*size:]
	return taken
}

func (f *Fields) U64() uint64 {
	if b := f.Take(1, 8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (f *Fields) U32() uint32 {
	if b := f.Take(1, 4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

func CString(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}

// A Layout is the part of an event's attributes that decides which fields its records have.
type Layout struct {
	SampleType, ReadFormat, BranchType, UserRegisters uint64
	// SampleIDAll means that records other than samples end with a process, a time and so on.
	SampleIDAll bool
	Machine     elf.Machine
}

func (l *Layout) Has(field uint64) bool { return l.SampleType&field != 0 }

// Count returns how many of the fields the records have.
func (l *Layout) Count(fields uint64) uint64 {
	return uint64(bits.OnesCount64(l.SampleType & fields))
}

// Time returns when a record was made, or zero.
func (l *Layout) Time(r Record) uint64 {
	if !l.Has(unix.PERF_SAMPLE_TIME) {
		return 0
	}
	f := r.Body()
	if r.Kind() == unix.PERF_RECORD_SAMPLE {
		f.Take(l.Count(unix.PERF_SAMPLE_IDENTIFIER|unix.PERF_SAMPLE_IP|unix.PERF_SAMPLE_TID), 8)
		return f.U64()
	}
	if !l.SampleIDAll {
		return 0
	}
	trailing := 1 + l.Count(unix.PERF_SAMPLE_ID|unix.PERF_SAMPLE_STREAM_ID|unix.PERF_SAMPLE_CPU|unix.PERF_SAMPLE_IDENTIFIER)
	f.Take(uint64(len(f.Rest))-8*trailing, 1)
	return f.U64()
}

// A Sample is a decoded sample record.
type Sample struct {
	stacks.Observation
	Thread int
	// Period is zero unless the record has it.
	Period uint64
	// Exact is set if PC is the very instruction that was counted.
	Exact bool
}

// Sample decodes a sample record. The result refers to r and to scratch.
func (l *Layout) Sample(r Record, scratch *unwind.Snapshot) (s Sample, ok bool) {
	f := r.Body()
	optional := func(field uint64) uint64 {
		if l.Has(field) {
			return f.U64()
		}
		return 0
	}
	optional(unix.PERF_SAMPLE_IDENTIFIER)
	ip := stacks.RunAddress(optional(unix.PERF_SAMPLE_IP))
	ids := optional(unix.PERF_SAMPLE_TID)
	s.Process, s.Thread, s.Exact = int(uint32(ids)), int(ids>>32), r.Misc()&unix.PERF_RECORD_MISC_EXACT_IP != 0
	f.Take(l.Count(unix.PERF_SAMPLE_TIME|unix.PERF_SAMPLE_ADDR|unix.PERF_SAMPLE_ID|unix.PERF_SAMPLE_STREAM_ID|unix.PERF_SAMPLE_CPU), 8)
	s.Period = optional(unix.PERF_SAMPLE_PERIOD)
	if l.Has(unix.PERF_SAMPLE_READ) {
		l.skipCounters(&f)
	}
	chain := f.Take(optional(unix.PERF_SAMPLE_CALLCHAIN), 8)
	s.PC, s.Chain = userChain(chain)
	if s.InKernel = r.Misc()&unix.PERF_RECORD_MISC_CPUMODE_MASK != unix.PERF_RECORD_MISC_USER; !s.InKernel {
		s.PC = ip
	}
	if l.Has(unix.PERF_SAMPLE_RAW) {
		f.Take(uint64(f.U32()), 1)
	}
	if l.Has(unix.PERF_SAMPLE_BRANCH_STACK) {
		l.skipBranches(&f)
	}
	abi := optional(unix.PERF_SAMPLE_REGS_USER)
	if abi == unix.PERF_SAMPLE_REGS_ABI_NONE {
		return s, !f.Short
	}
	*scratch = unwind.Snapshot{}
	l.readRegisters(&f, scratch)
	if size := optional(unix.PERF_SAMPLE_STACK_USER); size != 0 {
		stack := f.Take(size, 1)
		scratch.SetStack(l.Machine, stack[:min(f.U64(), uint64(len(stack)))])
	}
	if s.InKernel {
		s.PC = stacks.RunAddress(scratch.PC)
	}
	if abi == unix.PERF_SAMPLE_REGS_ABI_64 && l.Has(unix.PERF_SAMPLE_STACK_USER) {
		s.Snapshot = scratch
	}
	return s, !f.Short
}

// userChain returns the first user-space address of a call chain, and the return addresses after it.
func userChain(chain []byte) (pc stacks.RunAddress, callers []stacks.RunAddress) {
	for f := (Fields{Rest: chain}); len(f.Rest) > 0; {
		if int64(f.U64()) == unix.PERF_CONTEXT_USER {
			pc, callers = stacks.RunAddress(f.U64()), make([]stacks.RunAddress, 0, len(f.Rest)/8)
			for len(f.Rest) > 0 {
				callers = append(callers, stacks.RunAddress(f.U64()))
			}
		}
	}
	return pc, callers
}

func (l *Layout) skipCounters(f *Fields) {
	count := func(format uint64) uint64 { return uint64(bits.OnesCount64(l.ReadFormat & format)) }
	counters := uint64(1)
	if l.ReadFormat&unix.PERF_FORMAT_GROUP != 0 {
		counters = f.U64()
	}
	f.Take(count(unix.PERF_FORMAT_TOTAL_TIME_ENABLED|unix.PERF_FORMAT_TOTAL_TIME_RUNNING), 8)
	f.Take(counters, 8*(1+count(unix.PERF_FORMAT_ID|unix.PERF_FORMAT_LOST)))
}

func (l *Layout) skipBranches(f *Fields) {
	branches := f.U64()
	if l.BranchType&unix.PERF_SAMPLE_BRANCH_HW_INDEX != 0 {
		f.U64()
	}
	f.Take(branches, 24)
	if l.BranchType&unix.PERF_SAMPLE_BRANCH_COUNTERS != 0 {
		f.Take(branches, 8)
	}
}

// Registers returns the mask of the general registers, in perf's numbering.
func Registers(machine elf.Machine) uint64 {
	if machine == elf.EM_AARCH64 {
		return 1<<33 - 1
	}
	return 0xff01ff
}

func (l *Layout) readRegisters(f *Fields, snapshot *unwind.Snapshot) {
	const x86PC, x86R8, armPC = 8, 16, 32
	x86Low := [...]int{0, 3, 2, 1, 4, 5, 6, 7} // ax bx cx dx si di bp sp, in DWARF's numbering
	for mask := l.UserRegisters; mask != 0; mask &= mask - 1 {
		register, value := bits.TrailingZeros64(mask), f.U64()
		switch x86, arm := l.Machine == elf.EM_X86_64, l.Machine == elf.EM_AARCH64; {
		case x86 && register == x86PC, arm && register == armPC:
			snapshot.PC = value
		case x86 && register < x86PC:
			snapshot.Set(x86Low[register], value)
		case x86 && register >= x86R8 && register < x86R8+8:
			snapshot.Set(register-x86R8+8, value)
		case arm && register < armPC:
			snapshot.Set(register, value)
		}
	}
}

// Task returns the process and the thread that a record of a fork or an exit is about.
func (r Record) Task() (process, thread int) {
	f := r.Body()
	return int(uint32(f.U64())), int(f.U32())
}

// Follow applies a record that changes an address space, and ignores all others.
func (r Record) Follow(c *stacks.Collector) {
	f := r.Body()
	switch r.Kind() {
	case unix.PERF_RECORD_FORK:
		child, parent := f.U32(), f.U32()
		c.Fork(int(parent), int(child))
	case unix.PERF_RECORD_COMM:
		if r.Misc()&unix.PERF_RECORD_MISC_COMM_EXEC != 0 {
			c.Forget(int(f.U32()))
		}
	case unix.PERF_RECORD_MMAP, unix.PERF_RECORD_MMAP2:
		if r.Misc()&unix.PERF_RECORD_MISC_CPUMODE_MASK != unix.PERF_RECORD_MISC_USER || r.Misc()&unix.PERF_RECORD_MISC_MMAP_DATA != 0 {
			return
		}
		pid := int(uint32(f.U64()))
		start, length, offset := stacks.RunAddress(f.U64()), stacks.RunAddress(f.U64()), profile.FileOffset(f.U64())
		var file stacks.File
		if r.Kind() == unix.PERF_RECORD_MMAP2 {
			if r.Misc()&unix.PERF_RECORD_MISC_MMAP_BUILD_ID != 0 {
				size := f.U32() & 0xff
				id := f.Take(20, 1)
				file.BuildID = hex.EncodeToString(id[:min(int(size), len(id))])
			} else {
				f.U64() // the device
				file.Inode, file.Generation = f.U64(), f.U64()
			}
			f.U64() // protection and flags
		}
		if file.Path = CString(f.Rest); !f.Short {
			c.Map(pid, stacks.Mapping{Start: start, End: start + length, Offset: offset, File: file})
		}
	}
}

// Lost returns the number of records that r says the kernel dropped.
func (r Record) Lost() int64 {
	if r.Kind() != unix.PERF_RECORD_LOST {
		return 0
	}
	f := r.Body()
	f.U64()
	return int64(min(f.U64(), 1<<32))
}
