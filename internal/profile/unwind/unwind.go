// Package unwind finds a frame's caller from the call frame information in .eh_frame, or Go's in
// .debug_frame, for x86-64 and arm64. It never guesses: where the information or the copied stack
// ends, so does the walk.
package unwind

import (
	"debug/elf"
	"encoding/binary"
)

// registerCount covers the general registers of both machines, in DWARF's numbering.
const registerCount = 32

// A Snapshot is the registers of one frame and a copy of the top of the thread's stack.
type Snapshot struct {
	// PC is the run-time address of the frame's current instruction. In a caller it lies within the call.
	PC        uint64
	registers [registerCount]uint64
	known     uint32
	// stack is the memory from stackStart up.
	stack      []byte
	stackStart uint64
	// WantsMore is set when Step has failed for lack of the stack above the copy.
	WantsMore bool
}

// Set gives a value to a register, by its DWARF number.
func (s *Snapshot) Set(register int, value uint64) {
	s.registers[register] = value
	s.known |= 1 << register
}

// SetStack gives the memory at the stack pointer, which must have been set.
func (s *Snapshot) SetStack(machine elf.Machine, stack []byte) {
	if sp, ok := s.get(stackPointer(machine)); ok {
		s.stack, s.stackStart = stack, sp
	}
}

func stackPointer(machine elf.Machine) uint64 {
	if machine == elf.EM_AARCH64 {
		return 31
	}
	return 7
}

func (s *Snapshot) get(register uint64) (uint64, bool) {
	if register >= registerCount {
		return 0, false
	}
	return s.registers[register], s.known&(1<<register) != 0
}

func (s *Snapshot) load(address uint64) (uint64, bool) {
	offset := address - s.stackStart
	if len(s.stack) < 8 || offset > uint64(len(s.stack)-8) {
		return 0, false
	}
	return binary.LittleEndian.Uint64(s.stack[offset:]), true
}

// Step turns the snapshot of a frame, whose PC has the given link-time address, into its caller's.
// It reports false, and leaves the snapshot alone, if the caller cannot be known.
func (t *Table) Step(address uint64, s *Snapshot) bool {
	r := t.row(address)
	if r == nil || r.kind == goSwitcher || r.kind == goBottom {
		return false
	}
	const x86PC = 16
	frame := *s
	if t.machine == elf.EM_X86_64 {
		frame.Set(x86PC, s.PC) // the expression for a PLT entry reads it
	}
	cfa, ok := r.cfa.frameAddress(&frame)
	if !ok {
		return false
	}
	caller := Snapshot{stack: s.stack, stackStart: s.stackStart}
	for register, rule := range r.registers {
		if rule.kind == unspecified && !t.preserved(register) {
			continue
		}
		if value, ok := rule.recover(uint64(register), cfa, &frame); ok {
			caller.Set(register, value)
		}
	}
	sp := stackPointer(t.machine)
	if r.registers[sp].kind == unspecified {
		caller.Set(int(sp), cfa)
	}
	pc, ok := caller.get(r.returnColumn)
	if t.machine == elf.EM_AARCH64 {
		pc &= 1<<48 - 1 // the upper bits may hold a signature
	}
	if !ok || pc == 0 {
		s.WantsMore = cfa > s.stackStart+uint64(len(s.stack))
		return false
	}
	// The call overwrote the return register, so the caller has to have saved its own.
	caller.known &^= 1 << r.returnColumn
	if caller.PC = pc; !r.signalFrame {
		caller.PC--
	}
	*s = caller
	return true
}

// IsOutermost reports whether the code at an address is declared to have no caller.
func (t *Table) IsOutermost(address uint64) bool {
	r := t.row(address)
	return r != nil && (r.kind == goBottom || r.returnColumn < registerCount && r.registers[r.returnColumn].kind == undefined)
}

// SameFunction reports whether two addresses are equal, or in one function.
func (t *Table) SameFunction(a, b uint64) bool {
	return a == b || t.function(a) != nil && t.function(a) == t.function(b)
}

// A FramePointerUse says what the frame pointer holds at some instruction.
type FramePointerUse uint8

// The uses.
const (
	Reused    FramePointerUse = iota // anything
	Own                              // the address of this frame's record, which names its caller
	Inherited                        // what it held in the caller
)

// FramePointer tells what the frame pointer holds at an address.
func (t *Table) FramePointer(address uint64) FramePointerUse {
	r := t.row(address)
	if r == nil || r.returnColumn >= registerCount {
		return Reused
	}
	pointer, entryOffset := uint64(6), int64(8)
	if t.machine == elf.EM_AARCH64 {
		pointer, entryOffset = 29, 0
	}
	saved, returns := r.registers[pointer], r.registers[r.returnColumn]
	switch isRecord := saved.kind == atOffset && returns.kind == atOffset && returns.offset == saved.offset+8; {
	case r.kind != described && r.cfa.offset > entryOffset:
		return Own
	case isRecord && (r.cfa.register == pointer || t.machine == elf.EM_AARCH64):
		return Own
	case saved.kind == unspecified || saved.kind == sameValue:
		return Inherited
	}
	return Reused
}

// preserved reports whether a register without a rule still holds the caller's value.
func (t *Table) preserved(register int) bool {
	if t.machine == elf.EM_AARCH64 {
		return register >= 19 && register <= 30
	}
	return register == 3 || register == 6 || register >= 12 && register <= 15
}

func (r rule) frameAddress(s *Snapshot) (uint64, bool) {
	switch r.kind {
	case inRegister:
		base, ok := s.get(r.register)
		return base + uint64(r.offset), ok
	case isExpression:
		return evaluate(r.expression, s)
	}
	return 0, false
}

func (r rule) recover(register, cfa uint64, s *Snapshot) (uint64, bool) {
	switch r.kind {
	case unspecified, sameValue:
		return s.get(register)
	case atOffset:
		return s.load(cfa + uint64(r.offset))
	case isOffset:
		return cfa + uint64(r.offset), true
	case inRegister:
		return s.get(r.register)
	case atExpression:
		if address, ok := evaluate(r.expression, s, cfa); ok {
			return s.load(address)
		}
	case isExpression:
		return evaluate(r.expression, s, cfa)
	}
	return 0, false
}

// evaluate runs the DWARF operations that occur in call frame information: those for PLT entries,
// realigned stacks and signal frames. Any other fails.
func evaluate(expression []byte, s *Snapshot, stack ...uint64) (uint64, bool) {
	const (
		opDeref, opDrop, opAnd, opMinus, opMul, opPlus = 0x06, 0x13, 0x1a, 0x1c, 0x1e, 0x22
		opPlusConstant, opShiftLeft, opAtLeast         = 0x23, 0x24, 0x2a
		opLiteral0, opBaseRegister0                    = 0x30, 0x70
	)
	in := cursor{data: expression}
	pop := func() uint64 {
		if len(stack) == 0 {
			in.failed = true
			return 0
		}
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		return top
	}
	for in.more() {
		var value uint64
		ok := true
		switch op := in.fixed(1); {
		case op >= opLiteral0 && op < opLiteral0+32:
			value = op - opLiteral0
		case op >= opBaseRegister0 && op < opBaseRegister0+32:
			value, ok = s.get(op - opBaseRegister0)
			value += uint64(in.signed())
		case op == opDeref:
			value, ok = s.load(pop())
		case op == opDrop:
			pop()
			continue
		case op == opPlusConstant:
			value = pop() + in.unsigned()
		default:
			switch right, left := pop(), pop(); op {
			case opAnd:
				value = left & right
			case opMinus:
				value = left - right
			case opMul:
				value = left * right
			case opPlus:
				value = left + right
			case opShiftLeft:
				value = left << right
			case opAtLeast:
				if int64(left) >= int64(right) {
					value = 1
				}
			default:
				ok = false
			}
		}
		if !ok {
			return 0, false
		}
		stack = append(stack, value)
	}
	result := pop()
	return result, !in.failed
}
