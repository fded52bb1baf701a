package emulate

import (
	"math/bits"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/whyopt/whyopt/internal/program/code"
)

// The registers that instructions use without naming them.
const (
	rax = 0
	rcx = 1
	rdx = 2
	rsp = 4
	rbp = 5
)

// The bits of rflags.
const (
	carryFlag    = 1 << 0
	parityFlag   = 1 << 2
	zeroFlag     = 1 << 6
	signFlag     = 1 << 7
	overflowFlag = 1 << 11
)

type operandKind uint8

const (
	inGeneral operandKind = iota
	inVector
	inMemory
	immediate
	elsewhere
)

type operand struct {
	kind  operandKind
	bytes int
	// number is of a register, and shift is 8 for ah to bh.
	number, shift int
	value         uint64
}

func general(number, bytes int) operand { return operand{number: number, bytes: bytes} }

func (in *Instruction) operandX86(arg x86asm.Arg) operand {
	switch arg := arg.(type) {
	case x86asm.Imm:
		return operand{kind: immediate, bytes: 8, value: uint64(arg)}
	case x86asm.Rel:
		return operand{kind: immediate}
	case x86asm.Mem:
		return operand{kind: inMemory, bytes: in.Bytes}
	case x86asm.Reg:
		switch {
		case arg <= x86asm.BL:
			return general(int(arg-x86asm.AL), 1)
		case arg <= x86asm.BH:
			return operand{number: int(arg - x86asm.AH), bytes: 1, shift: 8}
		case arg <= x86asm.R15B:
			return general(int(arg-x86asm.AH), 1)
		case arg <= x86asm.R15:
			return general(int(arg-x86asm.AX)%16, 2<<((arg-x86asm.AX)/16))
		case arg >= x86asm.X0 && arg <= x86asm.Y31:
			return operand{kind: inVector, number: int(arg-x86asm.X0) % 32, bytes: 16 << ((arg - x86asm.X0) / 32)}
		}
	}
	return operand{kind: elsewhere}
}

func (s *State) get(o operand) uint64 {
	switch o.kind {
	case inMemory:
		return number(s.loaded[:min(o.bytes, 8)])
	case immediate:
		return o.value
	case inVector:
		return number(s.Vectors[o.number][:])
	}
	return low(s.General[o.number]>>o.shift, o.bytes)
}

func (s *State) put(o operand, value uint64) {
	switch value = low(value, o.bytes); {
	case o.kind == inMemory:
		s.store(s.address, value, o.bytes)
	case o.bytes >= 4:
		s.General[o.number] = value
	default:
		s.General[o.number] = s.General[o.number]&^(low(^uint64(0), o.bytes)<<o.shift) | value<<o.shift
	}
}

func (s *State) flag(flag uint64) bool { return s.Flags&flag != 0 }

func (s *State) setFlag(flag uint64, set bool) { s.Flags = s.Flags&^flag | flag*bit(set) }

// setResult sets the flags by a result.
func (s *State) setResult(result uint64, bytes int, carry, overflow bool) {
	s.Flags = carryFlag*bit(carry) | overflowFlag*bit(overflow) | zeroFlag*bit(low(result, bytes) == 0) |
		signFlag*bit(signed(result, bytes) < 0) | parityFlag*bit(bits.OnesCount8(uint8(result))%2 == 0)
}

func (s *State) add(a, b, carry uint64, bytes int) uint64 {
	result, carried, overflowed := sum(a, b, carry, bytes)
	s.setResult(result, bytes, carried, overflowed)
	return result
}

func (s *State) subtract(a, b, borrow uint64, bytes int) uint64 {
	result := s.add(a, ^b, 1-borrow, bytes)
	s.Flags ^= carryFlag
	return result
}

func (s *State) logic(result uint64, bytes int) uint64 {
	s.setResult(result, bytes, false, false)
	return result
}

// conditionX86 returns the test that a mnemonic's ending stands for, or nil.
func conditionX86(ending string) func(*State) bool {
	less := func(s *State) bool { return s.flag(signFlag) != s.flag(overflowFlag) }
	anyOf := func(flags uint64) func(*State) bool { return func(s *State) bool { return s.flag(flags) } }
	for names, test := range map[[2]string]func(*State) bool{
		{"O", "NO"}: anyOf(overflowFlag), {"B", "AE"}: anyOf(carryFlag), {"E", "NE"}: anyOf(zeroFlag), {"BE", "A"}: anyOf(carryFlag | zeroFlag),
		{"S", "NS"}: anyOf(signFlag), {"P", "NP"}: anyOf(parityFlag), {"L", "GE"}: less,
		{"LE", "G"}: func(s *State) bool { return s.flag(zeroFlag) || less(s) },
	} {
		switch ending {
		case names[0]:
			return test
		case names[1]:
			return func(s *State) bool { return !test(s) }
		}
	}
	return nil
}

func (in *Instruction) prepareX86(data []byte) {
	if in.Operation == code.OpNop {
		if string(data) == "\xc5\xf8\x77" {
			in.run = clearUpperHalves
		}
		in.opaque = in.run == nil && data[0]&0xfe == 0xc4 // vzeroall
		return
	}
	decoded, err := x86asm.Decode(data, 64)
	if err != nil || decoded.Len != len(data) {
		return
	}
	var operands []operand
	onVectors := false
	for _, arg := range decoded.Args {
		if arg == nil {
			break
		}
		o := in.operandX86(arg)
		if o.kind == elsewhere {
			return
		}
		operands, onVectors = append(operands, o), onVectors || o.kind == inVector
	}
	switch name := strings.TrimSuffix(decoded.Op.String(), "_XMM"); {
	case onVectors && !decoded.Broadcast && !decoded.SAE:
		in.run = vectorX86(name, operands)
	case onVectors:
	case in.steers() || !in.Advances.IsEmpty():
		in.prepareControlX86(name, operands)
	case name == "LEA":
		in.run = leaX86(operands[0], decoded.Args[1].(x86asm.Mem), in)
	default:
		in.run = integerX86(name, append(operands, operand{}, operand{}, operand{}), len(operands))
	}
}

func (in *Instruction) prepareControlX86(name string, operands []operand) {
	target := func(s *State) uint64 { return s.PC + uint64(in.Displacement) }
	if len(operands) > 0 && operands[0].kind != immediate {
		target = func(s *State) uint64 { return s.get(operands[0]) }
	}
	moveStack := func(by int64) func(*State) { return func(s *State) { s.General[rsp] += uint64(by) } }
	whole := len(operands) == 1 && operands[0].bytes == 8 && operands[0].kind != inMemory && operands[0] != general(rsp, 8)
	switch holds := conditionX86(name[1:]); {
	case name == "JMP":
		in.run = func(s *State) { s.next = target(s) }
	case name[0] == 'J' && holds != nil:
		in.run = func(s *State) {
			if holds(s) {
				s.next = target(s)
			}
		}
	case name == "CALL":
		in.run, in.advance = func(s *State) { s.store(s.General[rsp]-8, s.next, 8); s.next = target(s) }, moveStack(-8)
	case name == "RET" && len(operands) == 0:
		in.run, in.advance = func(s *State) { s.next = number(s.loaded[:]) }, moveStack(8)
	case name == "PUSH" && whole:
		in.run, in.advance = func(s *State) { s.store(s.address, s.get(operands[0]), 8) }, moveStack(-8)
	case name == "PUSH" && operands[0].kind == inMemory:
		in.stride = code.Registers(rsp)
		in.advance = func(s *State) { s.General[rsp] -= 8; s.Memory.forget(s.General[rsp], 8) }
	case name == "POP" && whole:
		in.run, in.advance = func(s *State) { s.put(operands[0], number(s.loaded[:])) }, moveStack(8)
	case name == "LEAVE":
		in.run = func(s *State) { s.General[rbp] = number(s.loaded[:]) }
		in.advance = func(s *State) { s.General[rsp], s.Unknown = s.address+8, s.Unknown.Without(in.Advances) }
	}
}

func leaX86(to operand, m x86asm.Mem, in *Instruction) func(*State) {
	part := func(r x86asm.Reg) operand {
		if r == 0 || r == x86asm.RIP {
			return operand{kind: immediate}
		}
		return in.operandX86(r)
	}
	base, index, offset := part(m.Base), part(m.Index), uint64(int32(m.Disp))
	if base.kind == elsewhere || to.bytes == 8 && (base.bytes == 4 || index.bytes == 4) {
		return nil
	}
	return func(s *State) {
		s.put(to, s.get(base)+s.get(index)*uint64(m.Scale)+offset+s.next*bit(m.Base == x86asm.RIP))
	}
}
