package code

import "slices"

// APX gives x86-64 sixteen more registers, by the prefix REX2, and new forms of the integer
// instructions, in EVEX's table 4. Their sizes, addresses and flow of control are decoded, but not
// their names and the rest of their effects.
const (
	prefixREX2 = 0xd5
	tableAPX   = 4

	x86JumpAbsolute = 0xa1 // under REX2
)

// readREX2 reads the rest of the prefix and the opcode, and returns the bits that REX has too.
func (e *x86Encoding) readREX2(r *x86Reader) (rex byte) {
	payload := r.byte()
	e.apx, e.table, e.upperBanks, e.opcode = true, payload>>7, payload>>4&7, r.byte()
	return payload & 0x0f
}

// shapeAPX returns what follows an opcode of table 4.
func (e *x86Encoding) shapeAPX() byte {
	switch e.opcode {
	case 0x24, 0x2c, 0x6b, 0x80, 0x83, 0xc0, 0xc1:
		return 'B'
	case 0x69, 0x81:
		return 'Z'
	case 0xf6:
		return 't'
	case 0xf7:
		return 'T'
	}
	return 'm'
}

// classAPX tells what the encoding shows of an instruction that is, or was, an integer one or SSE.
func classAPX(e *x86Encoding) Class {
	class, opcode, extension := Undecoded, e.opcode, e.extension()
	integer := e.table == 0 || e.table == tableAPX
	if integer && opcode&0xfe == 0xf6 && extension >= 6 {
		class |= IntegerDivide
	}
	updates := opcode < 0x38 && opcode&6 == 0 || opcode&0xfc == 0x80 && extension != 7 || opcode&0xfe == 0xc0 || opcode&0xfc == 0xd0 ||
		opcode&0xfe == 0xf6 && extension&6 == 2 || opcode&0xfe == 0xfe && extension < 2
	switch {
	case !e.memory || e.is(x86LEA):
		return class
	case e.locked:
		return class | Load | Store | Atomic
	case e.is(0x88, x86MoveTo, 0xc6, 0xc7), e.table == 1 && slices.Contains([]byte{0x11, 0x13, 0x17, 0x29, 0x2b, 0x7f, 0xd6, 0xe7}, opcode):
		return class | Store
	case integer && updates && !e.newDestination:
		return class | Load | Store
	}
	return class | Load
}
