package code

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/whyopt/whyopt/remark"
)

// An a64 is an arm64 instruction word. Its traits are read from the encoding groups of the
// architecture manual, which cover SVE and LSE too; package arm64asm only gives text.
type a64 uint32

func (w a64) is(mask, pattern uint32) bool { return uint32(w)&mask == pattern }

// bits returns the field from bit high down to bit low.
func (w a64) bits(high, low uint) uint32 { return uint32(w) >> low & (1<<(high-low+1) - 1) }

func (w a64) signed(high, low uint) int64 { return int64(int32(w) << (31 - high) >> (31 - high + low)) }

// The fields that name the destination and the two sources.
func (w a64) rd() uint32 { return w.bits(4, 0) }
func (w a64) rn() uint32 { return w.bits(9, 5) }
func (w a64) rm() uint32 { return w.bits(20, 16) }

func (w a64) isADR() bool          { return w.is(0x9f000000, 0x10000000) }
func (w a64) isADRP() bool         { return w.is(0x9f000000, 0x90000000) }
func (w a64) isAddImmediate() bool { return w.is(0xffc00000, 0x91000000) }
func (w a64) isMemory() bool       { return w.is(0x0a000000, 0x08000000) }

const (
	a64FramePointer = 29
	a64StackPointer = 31
)

func (in *Instruction) a64() a64 {
	if in.Size != 4 {
		return 0
	}
	return a64(binary.LittleEndian.Uint32(in.binary.bytesOf(in.Range())))
}

func decodeARM64(in *Instruction, data []byte) {
	if len(data) < 4 {
		in.Size, in.Flow = uint8(len(data)), Trap
		return
	}
	in.Size = 4
	w := a64(binary.LittleEndian.Uint32(data))
	relative := func(high, low uint) remark.Address { return in.Address + remark.Address(4*w.signed(high, low)) }
	switch {
	case w.is(0xfc000000, 0x14000000):
		in.Flow, in.Target = Jump, relative(25, 0)
	case w.is(0xfc000000, 0x94000000):
		in.Flow, in.Target = Call, relative(25, 0)
	case w.is(0xff000000, 0x54000000), w.is(0x7e000000, 0x34000000): // b.cond, cbz
		in.Flow, in.Target = Branch, relative(23, 5)
	case w.is(0x7e000000, 0x36000000): // tbz
		in.Flow, in.Target = Branch, relative(18, 5)
	case w.is(0xfe000000, 0xd6000000): // br, blr and ret, also with pointer authentication
		in.Flow = [...]Flow{IndirectJump, Call, Return, Return}[w.bits(22, 21)]
	case w.is(0xffe00000, 0xd4200000), w.is(0xffff0000, 0): // brk, udf
		in.Flow = Trap
	case w == 0xd503201f:
		in.Class = Nop
	case w.isADR():
		in.data = in.Address + remark.Address(w.signed(23, 5)<<2|int64(w.bits(30, 29)))
	case w.isADRP():
		in.data = in.Address&^0xfff + remark.Address(w.signed(23, 5)<<2|int64(w.bits(30, 29)))<<12
	}
}

// classifyARM64 adds the traits of one function's instructions.
func classifyARM64(instructions []Instruction) {
	for i := range instructions {
		in := &instructions[i]
		w, width := in.a64(), uint8(16)
		switch {
		case w.isMemory():
			in.Class = w.memoryClass()
		case w.is(0x1e000000, 0x04000000):
			in.Class = w.scalableClass()
		case w.is(0x9e000000, 0x0e000000):
			in.Class, width = w.vectorClass(), 8<<w.bits(30, 30)
		case w.is(0x7fe0f800, 0x1ac00800):
			in.Class = IntegerDivide
		case w.is(0xff20fc00, 0x1e201800), w.is(0xff3ffc00, 0x1e21c000):
			in.Class = Float | FloatDivide
		case w.is(0xff000000, 0x1f000000), w.is(0xff200c00, 0x1e200800): // three sources, two sources
			in.Class = Float
		case w.is(0xfffff0df, 0xd503309f): // dmb, dsb
			in.Class = Atomic
		}
		if in.Class&Vector != 0 {
			in.VectorBytes = width
		}
		if in.Class&(Load|Store) != 0 && !w.isLiteralLoad() && (w.rn() == a64StackPointer || w.rn() == a64FramePointer) {
			in.Class |= Stack
		}
	}
}

func (w a64) isLiteralLoad() bool { return w.is(0x3b000000, 0x18000000) }

func (w a64) memoryClass() Class {
	class := Store
	if w.bits(22, 22) == 1 {
		class = Load
	}
	vectorRegister := w.bits(26, 26) == 1
	switch {
	case w.is(0xbe000000, 0x0c000000): // ld1 to ld4 and their stores
		if single := w.bits(24, 24) == 1; single || w.bits(13, 13) == 0 {
			class |= Shuffle
		}
		return class | Vector
	case w.is(0x3fa00000, 0x08a00000), w.is(0x3f200c00, 0x38200000): // cas, and LSE's ldadd to swp
		return Load | Store | Atomic
	case w.is(0x3f000000, 0x08000000):
		return class | Atomic
	case w.is(0x3b200c00, 0x19000400): // cpy and set
		return StringOp | Store
	case w.isLiteralLoad():
		return Load
	case w.is(0x3a000000, 0x28000000): // pairs
		if vectorRegister && w.bits(31, 30) == 2 {
			class |= Vector
		}
	case vectorRegister && w.bits(23, 23) == 1:
		class |= Vector
	case w.is(0xfec00000, 0xf8800000): // prfm
		return 0
	case w.bits(23, 23) == 1: // loads that extend the sign
		return Load
	}
	return class
}

// vectorClass classifies an Advanced SIMD instruction on whole vectors.
func (w a64) vectorClass() Class {
	const computes = Vector | Arithmetic
	threeSame, twoRegisters := w.is(0x01200400, 0x00200400), w.is(0x013e0c00, 0x00200800)
	switch {
	case w.is(0xbfe0fc00, 0x0ea01c00) && w.rn() == w.rm(), w.is(0x01f80400, 0x01000400): // mov, movi
		return 0
	case w.is(0x01e08400, 0x00000400), w.is(0x01208400, 0x00000000): // dup and ins; tbl, zip and ext
		return Vector | Shuffle
	case w.is(0xbfa0fc00, 0x2e20fc00), w.is(0xbfbffc00, 0x2ea1f800):
		return computes | Float | FloatDivide
	case threeSame && w.bits(15, 14) == 3, twoRegisters && w.bits(16, 12) >= 0x16, w.is(0x01803400, 0x01801000):
		return computes | Float
	}
	return computes
}

// scalableClass classifies an SVE instruction.
func (w a64) scalableClass() Class {
	switch w.bits(31, 29) {
	case 0:
		if w.is(0xff3ce000, 0x04140000) {
			return Vector | Arithmetic | IntegerDivide
		}
		if w.is(0xff20c000, 0x0420c000) || w.is(0xff20f000, 0x04205000) { // counts of lanes, for addresses
			return 0
		}
		if w.is(0x01200000, 0x01200000) {
			return Vector | Shuffle
		}
	case 1:
		return Vector // predicates
	case 3:
		if w.is(0xff3ee000, 0x650c8000) || w.is(0xff3fe000, 0x650da000) {
			return Vector | Arithmetic | Float | FloatDivide
		}
		return Vector | Arithmetic | Float
	case 4, 5:
		return Vector | Load
	case 6:
		return Vector | Load | Gather
	case 7:
		return Vector | Store
	}
	return Vector | Arithmetic
}

// writerARM64 returns the index of the last of the instructions that sets a register, or -1.
func writerARM64(instructions []Instruction, register uint32) int {
	for i := len(instructions) - 1; i >= max(0, len(instructions)-maxLookBack); i-- {
		w := instructions[i].a64()
		computes := w.is(0x1c000000, 0x10000000) || w.is(0x0e000000, 0x0a000000) && !w.is(0x1fe00000, 0x1a400000) // not ccmp
		loads := w.isMemory() && w.bits(26, 26) == 0 && w.memoryClass()&Load != 0
		if (computes || loads) && w.rd() == register {
			return i
		}
	}
	return -1
}

// slotARM64 knows adrp, ldr and then br or blr.
func slotARM64(instructions []Instruction) remark.Address {
	last := len(instructions) - 1
	if load := writerARM64(instructions[:last], instructions[last].a64().rn()); load >= 0 && instructions[last].Target == 0 {
		w := instructions[load].a64()
		if page := writerARM64(instructions[:load], w.rn()); w.is(0xffc00000, 0xf9400000) && page >= 0 && instructions[page].a64().isADRP() {
			return instructions[page].data + remark.Address(8*w.bits(21, 10))
		}
	}
	return 0
}

func formatARM64(in *Instruction, data []byte) string {
	known, err := arm64asm.Decode(data)
	if err != nil {
		return formatNewerARM64(in.a64())
	}
	text := strings.TrimSpace(arm64asm.GNUSyntax(known))
	if relative := strings.LastIndex(text, ".+"); relative >= 0 && in.Target|in.data != 0 {
		return text[:relative] + (in.Target | in.data).String()
	}
	return text
}

// formatNewerARM64 formats LSE's atomics, and says of what else arm64asm lacks what it is.
func formatNewerARM64(w a64) string {
	register := func(n uint32) string {
		prefix := [...]string{"w", "w", "w", "x"}[w.bits(31, 30)]
		if n == 31 {
			return prefix + "zr"
		}
		return fmt.Sprint(prefix, n)
	}
	atomic := func(name string, acquire, release uint32) string {
		base := fmt.Sprint("x", w.rn())
		if w.rn() == a64StackPointer {
			base = "sp"
		}
		name += "a"[:acquire] + "l"[:release] + [...]string{"b", "h", "", ""}[w.bits(31, 30)]
		return fmt.Sprintf("%s %s, %s, [%s]", name, register(w.rm()), register(w.rd()), base)
	}
	raw := fmt.Sprintf(".inst %#08x", uint32(w))
	switch operation := w.bits(15, 12); {
	case w.is(0x3fa07c00, 0x08a07c00):
		return atomic("cas", w.bits(22, 22), w.bits(15, 15))
	case w.is(0x3f200c00, 0x38200000) && operation <= 8:
		names := [...]string{"ldadd", "ldclr", "ldeor", "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin", "swp"}
		return atomic(names[operation], w.bits(23, 23), w.bits(22, 22))
	case w.is(0x1e000000, 0x04000000):
		return raw + " // SVE"
	}
	return raw
}
