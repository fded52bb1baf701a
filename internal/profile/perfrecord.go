package profile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"math/bits"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/unwind"
)

// A perfRecord is one record of the kernel's perf_event stream, header included. The sampler's
// ring buffers and perf.data files hold the same records.
type perfRecord []byte

const perfHeaderSize = 8

func (r perfRecord) kind() uint32 { return binary.LittleEndian.Uint32(r) }
func (r perfRecord) misc() uint16 { return binary.LittleEndian.Uint16(r[4:]) }
func (r perfRecord) size() int    { return int(binary.LittleEndian.Uint16(r[6:])) }
func (r perfRecord) body() fields { return fields{rest: r[perfHeaderSize:]} }

// fields reads little-endian values in turn. Past the end it gives zeros and sets short.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(count, size uint64) []byte {
	if count > uint64(len(f.rest))/size {
		f.rest, f.short = nil, true
		return nil
	}
	taken := f.rest[:count*size]
	f.rest = f.rest[count*size:]
	return taken
}

func (f *fields) u64() uint64 {
	if b := f.take(1, 8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (f *fields) u32() uint32 {
	if b := f.take(1, 4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

func cString(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}

// A perfLayout is the part of an event's attributes that decides which fields its records have.
type perfLayout struct {
	sampleType, readFormat, branchType, userRegisters uint64
	// sampleIDAll means that records other than samples end with a process, a time and so on.
	sampleIDAll bool
	machine     elf.Machine
}

func (l *perfLayout) has(field uint64) bool { return l.sampleType&field != 0 }

// count returns how many of the fields the records have.
func (l *perfLayout) count(fields uint64) uint64 {
	return uint64(bits.OnesCount64(l.sampleType & fields))
}

// time returns when a record was made, or zero.
func (l *perfLayout) time(r perfRecord) uint64 {
	if !l.has(unix.PERF_SAMPLE_TIME) {
		return 0
	}
	f := r.body()
	if r.kind() == unix.PERF_RECORD_SAMPLE {
		f.take(l.count(unix.PERF_SAMPLE_IDENTIFIER|unix.PERF_SAMPLE_IP|unix.PERF_SAMPLE_TID), 8)
		return f.u64()
	}
	if !l.sampleIDAll {
		return 0
	}
	trailing := 1 + l.count(unix.PERF_SAMPLE_ID|unix.PERF_SAMPLE_STREAM_ID|unix.PERF_SAMPLE_CPU|unix.PERF_SAMPLE_IDENTIFIER)
	f.take(uint64(len(f.rest))-8*trailing, 1)
	return f.u64()
}

// A perfSample is a decoded sample record.
type perfSample struct {
	observation
	period uint64
}

// sample decodes a sample record. The result refers to r and to scratch.
func (l *perfLayout) sample(r perfRecord, scratch *unwind.Snapshot) (s perfSample, ok bool) {
	f := r.body()
	optional := func(field uint64) uint64 {
		if l.has(field) {
			return f.u64()
		}
		return 0
	}
	optional(unix.PERF_SAMPLE_IDENTIFIER)
	ip := runAddress(optional(unix.PERF_SAMPLE_IP))
	s.pid = uint32(optional(unix.PERF_SAMPLE_TID))
	f.take(l.count(unix.PERF_SAMPLE_TIME|unix.PERF_SAMPLE_ADDR|unix.PERF_SAMPLE_ID|unix.PERF_SAMPLE_STREAM_ID|unix.PERF_SAMPLE_CPU), 8)
	s.period = optional(unix.PERF_SAMPLE_PERIOD)
	if l.has(unix.PERF_SAMPLE_READ) {
		l.skipCounters(&f)
	}
	chain := f.take(optional(unix.PERF_SAMPLE_CALLCHAIN), 8)
	if s.inKernel = r.misc()&unix.PERF_RECORD_MISC_CPUMODE_MASK != unix.PERF_RECORD_MISC_USER; s.inKernel {
		s.pc = userEntry(chain)
	} else {
		s.pc = ip
	}
	if l.has(unix.PERF_SAMPLE_RAW) {
		f.take(uint64(f.u32()), 1)
	}
	if l.has(unix.PERF_SAMPLE_BRANCH_STACK) {
		l.skipBranches(&f)
	}
	abi := optional(unix.PERF_SAMPLE_REGS_USER)
	if abi == unix.PERF_SAMPLE_REGS_ABI_NONE {
		return s, !f.short
	}
	*scratch = unwind.Snapshot{}
	l.readRegisters(&f, scratch)
	if size := optional(unix.PERF_SAMPLE_STACK_USER); size != 0 {
		stack := f.take(size, 1)
		scratch.SetStack(l.machine, stack[:min(f.u64(), uint64(len(stack)))])
	}
	if s.inKernel {
		s.pc = runAddress(scratch.PC)
	}
	// A precise event reports an earlier instruction than the one that the registers belong to.
	if abi == unix.PERF_SAMPLE_REGS_ABI_64 && s.pc == runAddress(scratch.PC) {
		s.snapshot = scratch
	}
	return s, !f.short
}

// userEntry returns the first user-space address of a call chain. The rest of the chain follows
// frame pointers, which silently skips the caller of a function that has none, so it is not used.
func userEntry(chain []byte) runAddress {
	for f := (fields{rest: chain}); len(f.rest) > 0; {
		if int64(f.u64()) == unix.PERF_CONTEXT_USER {
			return runAddress(f.u64())
		}
	}
	return 0
}

func (l *perfLayout) skipCounters(f *fields) {
	count := func(format uint64) uint64 { return uint64(bits.OnesCount64(l.readFormat & format)) }
	counters := uint64(1)
	if l.readFormat&unix.PERF_FORMAT_GROUP != 0 {
		counters = f.u64()
	}
	f.take(count(unix.PERF_FORMAT_TOTAL_TIME_ENABLED|unix.PERF_FORMAT_TOTAL_TIME_RUNNING), 8)
	f.take(counters, 8*(1+count(unix.PERF_FORMAT_ID|unix.PERF_FORMAT_LOST)))
}

func (l *perfLayout) skipBranches(f *fields) {
	branches := f.u64()
	if l.branchType&unix.PERF_SAMPLE_BRANCH_HW_INDEX != 0 {
		f.u64()
	}
	f.take(branches, 24)
	if l.branchType&unix.PERF_SAMPLE_BRANCH_COUNTERS != 0 {
		f.take(branches, 8)
	}
}

// perfRegisters returns the mask of the general registers, in perf's numbering.
func perfRegisters(machine elf.Machine) uint64 {
	if machine == elf.EM_AARCH64 {
		return 1<<33 - 1
	}
	return 0xff01ff
}

func (l *perfLayout) readRegisters(f *fields, snapshot *unwind.Snapshot) {
	const x86PC, x86R8, armPC = 8, 16, 32
	x86Low := [...]int{0, 3, 2, 1, 4, 5, 6, 7} // ax bx cx dx si di bp sp, in DWARF's numbering
	for mask := l.userRegisters; mask != 0; mask &= mask - 1 {
		register, value := bits.TrailingZeros64(mask), f.u64()
		switch x86, arm := l.machine == elf.EM_X86_64, l.machine == elf.EM_AARCH64; {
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

// follow applies a record that changes an address space, and ignores all others.
func (c *collector) follow(r perfRecord) {
	f := r.body()
	switch r.kind() {
	case unix.PERF_RECORD_FORK:
		child, parent := f.u32(), f.u32()
		c.fork(parent, child)
	case unix.PERF_RECORD_COMM:
		if r.misc()&unix.PERF_RECORD_MISC_COMM_EXEC != 0 {
			c.exec(f.u32())
		}
	case unix.PERF_RECORD_MMAP, unix.PERF_RECORD_MMAP2:
		if r.misc()&unix.PERF_RECORD_MISC_CPUMODE_MASK != unix.PERF_RECORD_MISC_USER || r.misc()&unix.PERF_RECORD_MISC_MMAP_DATA != 0 {
			return
		}
		pid := uint32(f.u64())
		start, length, offset := runAddress(f.u64()), runAddress(f.u64()), FileOffset(f.u64())
		var file mappedFile
		if r.kind() == unix.PERF_RECORD_MMAP2 {
			if r.misc()&unix.PERF_RECORD_MISC_MMAP_BUILD_ID != 0 {
				size := f.u32() & 0xff
				id := f.take(20, 1)
				file.buildID = hex.EncodeToString(id[:min(int(size), len(id))])
			} else {
				f.u64() // the device
				file.inode, file.generation = f.u64(), f.u64()
			}
			f.u64() // protection and flags
		}
		if file.path = cString(f.rest); !f.short {
			c.process(pid).mmap(mapping{start, start + length, offset, c.image(file)})
		}
	}
}

// lost returns the number of records that r says the kernel dropped.
func (r perfRecord) lost() int64 {
	if r.kind() != unix.PERF_RECORD_LOST {
		return 0
	}
	f := r.body()
	f.u64()
	return int64(min(f.u64(), 1<<32))
}
