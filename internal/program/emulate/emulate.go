// Package emulate works out where a thread will go from a copy of its state, without running it. It
// knows the instructions that branches and addresses usually depend on. The result of any other is
// marked unknown, and so is all that is computed from it: the emulation stops rather than guess.
package emulate

import (
	"encoding/binary"

	"github.com/whyopt/whyopt/internal/program/code"
)

// A Vector is the low bytes of a vector register.
type Vector [32]byte

// A State is a thread's registers and its view of memory.
type State struct {
	code.RegisterFile
	Vectors [32]Vector
	// Unknown holds the registers whose values mean nothing.
	Unknown code.RegisterSet
	Memory  Memory

	// Of the current instruction: the address of its access, what it loaded, and where control goes.
	address uint64
	loaded  [64]byte
	next    uint64
}

// An Instruction is ready to be emulated any number of times.
type Instruction struct {
	code.Effects
	Size int
	// run computes the results from inputs that are all known. Without it they are unknown.
	run func(*State)
	// advance steps the registers in Advances along, by an amount that may be in stride.
	advance func(*State)
	stride  code.RegisterSet
	// opaque marks an instruction that may change what Effects does not list.
	opaque bool
}

// Decode prepares the instruction at the start of data, which is not empty.
func Decode(machine code.Machine, data []byte) *Instruction {
	in := &Instruction{}
	in.Size, in.Effects = code.Decode(machine, data)
	switch {
	case in.Traps, in.Operation == code.OpUnknown, in.Operation == code.OpString:
		in.opaque = true
	case in.Stores && (in.Operation == code.OpSystem || in.Operation == code.OpGather):
		in.opaque = true
	case machine == code.ARM64:
		in.prepareARM64(a64(binary.LittleEndian.Uint32(data)))
	default:
		in.prepareX86(data[:in.Size])
	}
	if in.steers() && in.run == nil || !in.Advances.IsEmpty() && in.advance == nil {
		in.opaque = true
	}
	return in
}

func (in *Instruction) steers() bool {
	return in.Operation == code.OpBranch || in.Operation == code.OpJump || in.Operation == code.OpCall || in.Operation == code.OpReturn
}

// DataAddress returns the address that the instruction is about to access, or 0 if it has no one
// address. It reports false if that depends on an unknown value.
func (s *State) DataAddress(in *Instruction) (address uint64, known bool) {
	address, has := in.DataAddress(&s.RegisterFile)
	return address, !has || !s.Unknown.Meets(in.Address)
}

// Divisor returns the bytes that the instruction is about to divide by, of a vector the low ones, if
// it has a divisor. They are valid until the next call of a method.
func (s *State) Divisor(in *Instruction) (value []byte, known bool) {
	switch d := in.Divisor; {
	case d.Bytes == 0:
		return nil, true
	case d.InMemory:
		address, known := s.DataAddress(in)
		return s.loaded[:d.Bytes], known && s.Memory.load(address, s.loaded[:d.Bytes])
	case d.Register.IsGeneral():
		return binary.LittleEndian.AppendUint64(s.loaded[:0], s.General[d.Register])[:d.Bytes], !s.Unknown.Has(d.Register)
	default:
		return s.Vectors[d.Register-code.FirstVector][:min(d.Bytes, len(Vector{}))], !s.Unknown.Has(d.Register)
	}
}

// Step emulates the instruction at PC. It reports false, and changes nothing, if the instruction's
// address or its successor cannot be known.
func (s *State) Step(in *Instruction) bool {
	address, located := s.DataAddress(in)
	if in.opaque || !located || in.Stores && address == 0 {
		return false
	}
	known := in.run != nil && !s.Unknown.Meets(in.Reads)
	if known && in.Loads {
		known = in.Bytes <= len(s.loaded) && s.Memory.load(address, s.loaded[:in.Bytes])
	}
	if !known && in.steers() || s.Unknown.Meets(in.stride) {
		return false
	}
	s.address, s.next = address, s.PC+uint64(in.Size)
	if results := in.Writes.Without(in.Advances); known {
		s.Unknown = s.Unknown.Without(results)
		in.run(s)
	} else if s.Unknown = s.Unknown.Union(results); in.Stores {
		s.Memory.forget(address, in.Bytes)
	}
	if in.advance != nil {
		in.advance(s)
	}
	s.PC = s.next
	return true
}

// low returns the low bytes of a number.
func low(value uint64, bytes int) uint64 { return value & (1<<(8*bytes) - 1) }

// signed extends the sign of a number's low bytes.
func signed(value uint64, bytes int) int64 { return int64(value<<(64-8*bytes)) >> (64 - 8*bytes) }

func number(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data)
	return binary.LittleEndian.Uint64(word[:])
}

func putNumber(data []byte, value uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value)
	copy(data, word[:])
}

func (s *State) store(address, value uint64, bytes int) {
	var word [8]byte
	putNumber(word[:], value)
	s.Memory.store(address, word[:bytes])
}

func bit(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// sum adds numbers of a size, and tells whether the result carried and whether it overflowed.
func sum(a, b, carry uint64, bytes int) (result uint64, carried, overflowed bool) {
	a, b = low(a, bytes), low(b, bytes)
	result = low(a+b+carry, bytes)
	return result, result < a || carry == 1 && result == a, signed((a^result)&(b^result), bytes) < 0
}
