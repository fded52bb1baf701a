package code

import "strings"

// Effects are what one instruction does to registers and memory. Of a call they are the call
// instruction's own, not the callee's.
type Effects struct {
	Operation Operation
	// Reads are the registers whose values the result depends on, other than through Address. A write
	// that keeps the rest of a register (al, cvtsi2sd, a merging mask) reads it. An idiom whose result
	// is constant, such as xor of a register with itself, reads nothing.
	Reads RegisterSet
	// Writes are all the registers that change.
	Writes RegisterSet
	// Address holds the registers that form the address of the memory access. Those of lea are Reads.
	Address RegisterSet
	// Advances is the part of Writes that is only stepped along, without waiting for the operation or
	// for memory: the stack pointer of a push, the base of a post-indexed load.
	Advances RegisterSet
	// Loads and Stores describe one access of Bytes; with both, it reads and then writes one place.
	// Pushes, pops, calls and returns access the stack, unless they name another place in memory.
	// A string instruction's access is its first element's, at the destination if it has one.
	// Bytes is of one element for a gather or scatter, and counts SVE's vectors as 16 bytes.
	Loads, Stores bool
	Bytes         int
	// ElementBytes is the size of one number, for a division or a square root.
	ElementBytes int
	// Divisor is set for OpDivide and OpFloatDivide, except on x87 and SVE.
	Divisor Operand
	// Displacement is how far a direct jump, branch or call leads, from its own start.
	Displacement int64
	// Exclusive marks arm64's load-exclusive and store-exclusive.
	Exclusive bool
	// Traps marks what enters the kernel, or would show or change that it is being single-stepped.
	Traps bool

	place place
}

// An Operand is the low Bytes of a register, or the instruction's memory operand.
type Operand struct {
	Register Register
	InMemory bool
	// Bytes is 0 if there is no operand.
	Bytes int
}

// An Operation is a class of instructions that have about the same latency and use the same units.
// The memory access is apart from it: a plain load or store is an OpMove.
type Operation uint8

// The operations.
const (
	OpUnknown        Operation = iota // not decoded: its registers may be incomplete
	OpNop                             // also hints
	OpMove                            // a copy, an extension, a constant, a load or a store
	OpInteger                         // addition, logic, shifts, comparison, lea
	OpBitCount                        // popcnt, counts of zeros, pdep, pext, crc32
	OpMultiply                        // of general registers, with or without an addition
	OpDivide                          // of integers
	OpSelect                          // cmov, csel, fcsel, blends
	OpVectorInteger                   // addition, logic, shifts and comparison in vector or mask registers
	OpVectorMultiply                  // of integer lanes; also rounds of ciphers and hashes
	OpFloatAdd                        // also subtraction, comparison, minimum and maximum
	OpFloatMultiply                   // also estimates of reciprocals
	OpFMA                             // a fused multiplication and addition
	OpFloatDivide                     // also x87's remainders and transcendentals
	OpSquareRoot                      //
	OpConvert                         // between number formats; rounding
	OpTransfer                        // between general, vector and mask registers
	OpShuffle                         // between lanes
	OpGather                          // or a scatter
	OpBranch                          // conditional
	OpJump                            // direct or not
	OpCall                            //
	OpReturn                          //
	OpAtomic                          // an atomic change of memory, or a part of one
	OpFence                           // a barrier, or a pause
	OpString                          // such as rep movs
	OpPrefetch                        // has an address, but neither Loads nor Stores
	OpSystem                          // a system call, a trap, or the processor's own state

	// OperationCount is above every Operation.
	OperationCount = iota
)

func (o Operation) String() string {
	return [OperationCount]string{
		"unknown", "nop", "move", "integer", "bit count", "multiply", "divide", "select", "vector integer",
		"vector multiply", "float add", "float multiply", "fma", "float divide", "square root", "convert",
		"transfer", "shuffle", "gather", "branch", "jump", "call", "return", "atomic", "fence", "string",
		"prefetch", "system",
	}[o]
}

// Effects decodes what the instruction does. That takes about a microsecond, so keep the result.
func (in *Instruction) Effects() Effects {
	return in.effects(in.binary.Machine, in.binary.bytesOf(in.Range()))
}

func (in *Instruction) effects(machine Machine, data []byte) (effects Effects) {
	if machine == ARM64 {
		effects = effectsARM64(in, data)
	} else {
		effects = effectsX86(in, data)
	}
	if in.Target != 0 {
		effects.Displacement = int64(in.Target - in.Address)
	}
	return effects
}

// Decode returns the size and the effects of the instruction at the start of data, which is not empty.
func Decode(machine Machine, data []byte) (size int, effects Effects) {
	in := Instruction{Address: 1 << 40} // so that no target is 0
	if machine == ARM64 {
		decodeARM64(&in, data)
	} else {
		decodeX86(&in, data)
	}
	return int(in.Size), in.effects(machine, data[:in.Size])
}

// A place is the formula of an address: origin + base + extend(index)<<shift + offset.
type place struct {
	origin            origin
	hasBase, hasIndex bool
	base, index       Register
	extend            extension
	shift             uint8
	// address32 cuts the sum to 32 bits, before a segment's base is added.
	address32 bool
	offset    int64
	// scalable makes offset count sixteenths of an SVE vector.
	scalable bool
}

type origin uint8

const (
	nowhere origin = iota // there is no one address
	fromZero
	fromPC
	fromFS
	fromGS
)

type extension uint8

const (
	whole extension = iota
	unsigned32
	signed32
)

// at returns the place that is an offset from a register.
func at(base Register, offset int64) place {
	return place{origin: fromZero, hasBase: true, base: base, offset: offset}
}

// access notes the instruction's memory operand.
func (e *Effects) access(p place, bytes int) {
	e.place, e.Bytes = p, bytes
	if p.hasBase {
		e.Address.Add(p.base)
	}
	if p.hasIndex {
		e.Address.Add(p.index)
	}
}

func (e *Effects) advance(r Register) {
	e.Writes.Add(r)
	e.Advances.Add(r)
}

// DataAddress returns the run-time address of the memory access. There is none for an instruction
// that has no access, nor for a gather or scatter.
func (e *Effects) DataAddress(registers *RegisterFile) (address uint64, ok bool) {
	p := &e.place
	if p.origin == nowhere || p.scalable && registers.ScalableBytes == 0 {
		return 0, false
	}
	if address = uint64(p.offset); p.scalable {
		address *= registers.ScalableBytes / 16
	}
	if p.hasBase {
		address += registers.General[p.base]
	}
	if p.hasIndex {
		index := registers.General[p.index]
		address += [...]uint64{index, uint64(uint32(index)), uint64(int32(index))}[p.extend] << p.shift
	}
	if p.address32 {
		address = uint64(uint32(address))
	}
	return address + [...]uint64{fromPC: registers.PC, fromFS: registers.FS, fromGS: registers.GS}[p.origin], true
}

// SavesRegisters reports whether the instruction is a push or a pop, or on arm64 stores or loads a pair
// of registers on the stack, as a function's entry and exit do.
func (in *Instruction) SavesRegisters() bool {
	effects, stack := in.Effects(), in.binary.Machine.StackPointer()
	isPair := in.binary.Machine == ARM64 && effects.Bytes == 16 && !in.Class.Has(Vector) && effects.Address.Has(stack)
	return effects.Operation == OpMove && (effects.Advances.Has(stack) || isPair)
}

// IsOlderForm reports whether the instruction computes on x86's vector registers in the encoding from before AVX.
func (in *Instruction) IsOlderForm() bool {
	return in.binary.Machine == AMD64 && in.Class&(Vector|Float) != 0 && !strings.HasPrefix(in.Text(), "v")
}
