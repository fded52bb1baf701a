package code

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/whyopt/whyopt/remark"
)

// One-byte opcodes that are looked for by name.
const (
	x86AddTo      = 0x01
	x86AddFrom    = 0x03
	x86CompareAL  = 0x3c
	x86CompareAX  = 0x3d
	x86MoveSigned = 0x63
	x86MoveTo     = 0x89
	x86MoveFrom   = 0x8b
	x86LEA        = 0x8d
)

// decodeX86 fills in all but the traits that classifyX86 adds.
func decodeX86(in *Instruction, data []byte) {
	e, ok := splitX86(data)
	if !ok {
		in.Size, in.Flow = 1, Trap
		return
	}
	in.Size = uint8(e.size)
	next := in.Range().End()
	if e.memory && e.base == x86RIP {
		in.data = next + remark.Address(e.displacement)
	} else if e.memory && e.base == x86None {
		in.data = remark.Address(e.displacement)
	}
	legacy0F := e.table == 1 && e.escape == 0
	switch {
	case e.table == 0 && (e.opcode&0xf0 == 0x70 || e.opcode&0xfc == 0xe0), legacy0F && e.opcode&0xf0 == 0x80:
		in.Flow, in.Target = Branch, next+remark.Address(e.immediate)
	case e.is(0xe9, 0xeb):
		in.Flow, in.Target = Jump, next+remark.Address(e.immediate)
	case e.is(x86JumpAbsolute) && e.apx:
		in.Flow, in.Target = Jump, remark.Address(e.immediate)
	case e.is(0xe8):
		in.Flow, in.Target = Call, next+remark.Address(e.immediate)
	case e.is(0xff) && e.extension() == 2:
		in.Flow = Call
	case e.is(0xff) && e.extension() == 4:
		in.Flow = IndirectJump
	case e.is(0xc2, 0xc3, 0xca, 0xcb, 0xcf):
		in.Flow = Return
	case e.is(0xcc, 0xf4), legacy0F && (e.opcode == 0x0b || e.opcode == 0xb9):
		in.Flow = Trap
	case e.is(0x90) && !e.apx && e.repeat == 0 && !slices.Contains(data[:e.size], 0x41) && !slices.Contains(data[:e.size], 0x49), legacy0F && e.opcode == 0x1f:
		in.Class = Nop // with REX.B, 90 exchanges r8
	}
}

func (in *Instruction) x86() x86Encoding {
	e, _ := splitX86(in.binary.bytesOf(in.Range()))
	return e
}

// slotX86 knows call *slot(%rip), and the same with the pointer first loaded into a register.
func slotX86(instructions []Instruction) remark.Address {
	last := len(instructions) - 1
	e := instructions[last].x86()
	switch {
	case !e.is(0xff) || e.memory && e.base != x86RIP:
		return 0
	case e.memory:
		return instructions[last].data
	}
	if i := writerX86(instructions[:last], e.rm); i >= 0 {
		if load := instructions[i].x86(); load.is(x86MoveFrom) && load.memory && load.base == x86RIP {
			return instructions[i].data
		}
	}
	return 0
}

// writerX86 returns the index of the last of the instructions that sets a register, or -1.
func writerX86(instructions []Instruction, register int8) int {
	for i := len(instructions) - 1; i >= max(0, len(instructions)-maxLookBack); i-- {
		in := &instructions[i]
		if register > 15 || in.x86().apx || in.Flow == Call && !slices.Contains([]int8{3, x86RBP, 12, 13, 14, 15}, register) {
			break
		}
		known, ok := knownX86(in.binary.bytesOf(in.Range()))
		if r, isRegister := known.Args[0].(x86asm.Reg); ok && isRegister && in.Flow == Next && writesFirstX86(known.Op.String()) &&
			(r == x86asm.RAX+x86asm.Reg(register) || r == x86asm.EAX+x86asm.Reg(register)) {
			return i
		}
	}
	return -1
}

// knownX86 returns x86asm's reading of one whole instruction, if it can be trusted.
func knownX86(data []byte) (x86asm.Inst, bool) {
	e, ok := splitX86(data)
	if !ok || e.apx || e.table > 3 || e.escape != 0 && e.opcode == 0x77 && e.table == 1 { // it misnames FP16 and vzeroupper
		return x86asm.Inst{}, false
	}
	known, err := x86asm.Decode(data, 64)
	return known, err == nil && known.Len == len(data) && known.Op != 0
}

// noIndex drops the name that x86asm gives to an absent index register.
var noIndex = strings.NewReplacer(",%eiz)", ")", ",%riz)", ")")

func formatX86(in *Instruction, data []byte) string {
	e, valid := splitX86(data)
	if text := formatNewerX86(&e, in); valid && text != "" {
		return text
	}
	known, ok := knownX86(data)
	if !ok {
		text := ".byte " + strings.ReplaceAll(fmt.Sprintf("% #x", data), " ", ",")
		if valid && e.apx {
			text += " # APX"
		}
		return text
	}
	for i, arg := range known.Args {
		if memory, isMemory := arg.(x86asm.Mem); isMemory && e.base == x86RIP {
			memory.Base, memory.Disp = x86asm.RIP, e.displacement // lost under VEX
			known.Args[i] = memory
		}
	}
	if e.escape != 0 { // it takes the bytes of a VEX prefix for prefixes of their own
		clear(known.Prefix[bytes.IndexByte(data, e.escape):])
	}
	text := noIndex.Replace(x86asm.GNUSyntax(known, uint64(in.Address), nil))
	switch mnemonic, operands, _ := strings.Cut(text, " "); {
	case in.Class&Nop != 0:
		return "nop"
	case mnemonic == "callq", mnemonic == "jmpq", mnemonic == "retq", mnemonic == "leaveq":
		return strings.TrimSpace(strings.TrimSuffix(mnemonic, "q") + " " + operands)
	case strings.HasPrefix(operands, "{sae},$"):
		immediate, rest, _ := strings.Cut(strings.TrimPrefix(operands, "{sae},"), ",")
		return mnemonic + " " + immediate + ",{sae}," + rest
	case mnemonic == "vcvtps2pd": // it is exact, so has no rounding mode
		return strings.Replace(text, "{rn-sae}", "{sae}", 1)
	}
	return text
}
