package code

import (
	"fmt"
	"iter"
	"math/bits"
	"strings"
)

// A Register is a whole architectural register: eax and al are both rax, and xmm0 is zmm0.
type Register uint8

// The registers. The general ones are numbered from 0 as instructions encode them: rax, rcx, rdx,
// rbx, rsp, rbp, rsi, rdi, r8 and so on; or x0 to x30 and sp. arm64's zero register is none.
const (
	FirstVector Register = 32 // 32 vector and floating-point registers
	FirstMask   Register = 64 // k0 to k7, or SVE's p0 to p15
	Flags       Register = 80
	// Carry is x86-64's carry flag, which processors track apart from the other Flags.
	Carry Register = 81
	// X87 stands for the whole x87 stack, and for the MMX registers.
	X87 Register = 82

	// RegisterCount is above every Register.
	RegisterCount = 83
)

// IsGeneral reports whether the register holds integers and addresses.
func (r Register) IsGeneral() bool { return r < FirstVector }

// IsVector reports whether the register holds vectors or floating-point numbers.
func (r Register) IsVector() bool { return r >= FirstVector && r < FirstMask }

// StackPointer returns the machine's stack pointer.
func (m Machine) StackPointer() Register {
	if m == ARM64 {
		return a64StackPointer
	}
	return Register(x86RSP)
}

// Name returns the register's name on a machine.
func (r Register) Name(m Machine) string {
	prefixes := [...]string{"r", "xmm", "k"}
	if m == ARM64 {
		prefixes = [...]string{"x", "v", "p"}
	}
	switch {
	case r >= Flags:
		return [...]string{"flags", "carry", "st"}[r-Flags]
	case m == AMD64 && r < 8:
		return [...]string{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}[r]
	case r == m.StackPointer():
		return "sp"
	}
	return fmt.Sprint(prefixes[r/32], uint8(r%32))
}

// A RegisterSet is a set of registers. Its zero value is empty, and == compares sets.
type RegisterSet struct{ words [2]uint64 }

// Registers returns the set of its arguments.
func Registers(registers ...Register) (s RegisterSet) {
	s.Add(registers...)
	return s
}

// Add puts registers into the set.
func (s *RegisterSet) Add(registers ...Register) {
	for _, r := range registers {
		s.words[r/64] |= 1 << (r % 64)
	}
}

// Has reports whether the set holds a register.
func (s RegisterSet) Has(r Register) bool { return s.words[r/64]>>(r%64)&1 != 0 }

// IsEmpty reports whether the set holds no register.
func (s RegisterSet) IsEmpty() bool { return s == RegisterSet{} }

// Union returns the registers that are in either set.
func (s RegisterSet) Union(t RegisterSet) RegisterSet {
	return RegisterSet{[2]uint64{s.words[0] | t.words[0], s.words[1] | t.words[1]}}
}

// Without returns the registers of s that are not in t.
func (s RegisterSet) Without(t RegisterSet) RegisterSet {
	return RegisterSet{[2]uint64{s.words[0] &^ t.words[0], s.words[1] &^ t.words[1]}}
}

// Meets reports whether the sets share a register.
func (s RegisterSet) Meets(t RegisterSet) bool { return s.Without(t) != s }

// All yields the registers in order.
func (s RegisterSet) All() iter.Seq[Register] {
	return func(yield func(Register) bool) {
		for i, word := range s.words {
			for ; word != 0; word &= word - 1 {
				if !yield(Register(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// Names returns the registers' names on a machine, with spaces between.
func (s RegisterSet) Names(m Machine) string {
	var names []string
	for r := range s.All() {
		names = append(names, r.Name(m))
	}
	return strings.Join(names, " ")
}

// A RegisterFile is the state of a thread that is about to run an instruction, without its
// vector registers.
type RegisterFile struct {
	// General is indexed by Register.
	General [32]uint64
	// PC is the instruction's run-time address.
	PC uint64
	// Flags is rflags, or pstate.
	Flags uint64
	// FS and GS are the bases of x86-64's segments.
	FS, GS uint64
	// ScalableBytes is the width of SVE's vectors, or 0 if that is unknown.
	ScalableBytes uint64
}
