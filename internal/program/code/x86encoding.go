package code

import "encoding/binary"

// An x86Encoding is an x86-64 instruction split into its fields. The layout is regular enough to
// give the right length for instructions that package x86asm misreads or does not know.
type x86Encoding struct {
	size int
	// escape is the byte that starts a VEX, EVEX or XOP prefix, or 0.
	escape byte
	// table is the opcode map: 0, then 1 to 3 for 0F, 0F38 and 0F3A, then those of the escapes.
	table, opcode byte
	// repeat is the prefix F2 or F3, or 0.
	repeat               byte
	operand16, address32 bool
	wide, locked         bool
	vectorBytes          uint8
	// segment is the last segment prefix, and mask is EVEX's write mask, or 0.
	segment, mask byte
	// apx is set for what needs that extension. upperBanks then has the fifth bits of reg, index and base,
	// and newDestination says that the result goes to a further register.
	apx, newDestination bool
	upperBanks          byte

	// reg and rm are the ModRM byte's registers, numbered from rax as 0. rm is valid unless memory.
	reg, rm      int8
	memory       bool
	base, index  int8
	scale        uint8
	displacement int64
	immediate    int64
	// shortDisplacement is set if the displacement has one byte, which under EVEX counts operands.
	shortDisplacement bool
	// vectorIndex is the index of a gather or a scatter.
	vectorIndex uint8
}

// Registers by number, and two values for base and index that are none.
const (
	x86None int8 = -1
	x86RIP  int8 = -2
	x86RSP  int8 = 4
	x86RBP  int8 = 5
)

const (
	escapeXOP  = 0x8f
	escapeEVEX = 0x62
	escapeVEX3 = 0xc4
	escapeVEX2 = 0xc5

	maxX86Size = 15
)

// What follows each opcode, 16 to a row:
//
//	.  nothing        m  ModRM              x  invalid, or handled as a prefix
//	b  1 byte         B  ModRM and 1 byte   w  2 bytes     e  3 bytes     d  4 bytes
//	z  2 or 4 bytes   Z  ModRM and 2 or 4   v  2, 4 or 8   a  an address
//	t  ModRM, and 1 byte for test           T  ModRM, and 2 or 4 bytes for test
const (
	x86OneByteOperands = "" +
		"mmmmbzxxmmmmbzxx" + "mmmmbzxxmmmmbzxx" + "mmmmbzxxmmmmbzxx" + "mmmmbzxxmmmmbzxx" +
		"xxxxxxxxxxxxxxxx" + "................" + "xxxmxxxxzZbB...." + "bbbbbbbbbbbbbbbb" +
		"BZxBmmmmmmmmmmmm" + "..........x....." + "aaaa....bz......" + "bbbbbbbbvvvvvvvv" +
		"BBw.xxBZe.w..bx." + "mmmmxxx.mmmmmmmm" + "bbbbbbbbddxb...." + "x.xx..tT......mm"
	x86TwoByteOperands = "" +
		"mmmmx.....x.xm.B" + "mmmmmmmmmmmmmmmm" + "mmmmxxxxmmmmmmmm" + "......x.xxxxxxxx" +
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmm.mmmmmmmm" +
		"dddddddddddddddd" + "mmmmmmmmmmmmmmmm" + "...mBmxx...mBmmm" + "mmmmmmmmmmBmmmmm" +
		"mmBmBBBm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"
)

// An x86Reader reads from a padded copy of the code, so that only the final size needs a check.
type x86Reader struct {
	code [maxX86Size + 32]byte
	at   int
}

func (r *x86Reader) byte() byte {
	r.at++
	return r.code[r.at-1]
}

func (r *x86Reader) signed(size int) int64 {
	unused := 64 - 8*size
	value := int64(binary.LittleEndian.Uint64(r.code[r.at:])<<unused) >> unused
	r.at += size
	return value
}

// splitX86 reports false if data does not start with an instruction.
func splitX86(data []byte) (e x86Encoding, ok bool) {
	var r x86Reader
	available := copy(r.code[:maxX86Size], data)
	rex := e.readOpcode(&r, e.readPrefixes(&r))
	e.wide = rex&8 != 0
	shape := e.shape()
	switch shape {
	case 'm', 'B', 'Z', 'D', 't', 'T':
		e.readModRM(&r, rex)
	}
	e.immediate = r.signed(e.immediateSize(shape))
	e.size = r.at
	return e, shape != 'x' && e.size <= available
}

func (e *x86Encoding) readPrefixes(r *x86Reader) (rex byte) {
	for ; r.at < maxX86Size; r.at++ {
		switch prefix := r.code[r.at]; prefix {
		case 0x66:
			e.operand16 = true
		case 0x67:
			e.address32 = true
		case 0xf0:
			e.locked = true
		case 0xf2, 0xf3:
			e.repeat = prefix
		case 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65:
			e.segment = prefix
		default:
			if prefix&0xf0 != 0x40 {
				return rex
			}
			rex = prefix
			continue
		}
		rex = 0 // counts only right before the opcode
	}
	return rex
}

// readOpcode returns the bits W, R, X and B, from rex or from the prefix that stands for it.
func (e *x86Encoding) readOpcode(r *x86Reader, rex byte) byte {
	e.opcode = r.byte()
	var last byte // the prefix's byte that ends in the implied 66, F3 or F2
	switch first := r.code[r.at]; {
	case e.opcode == 0x0f:
		e.table, e.opcode = 1, r.byte()
		if e.opcode == 0x38 || e.opcode == 0x3a {
			e.table, e.opcode = 2+(e.opcode-0x38)/2, r.byte()
		}
		return rex
	case e.opcode == prefixREX2:
		return e.readREX2(r)
	case e.opcode == escapeVEX2:
		last = r.byte()
		rex, e.table, e.vectorBytes = ^first>>5&4, 1, 16<<(last>>2&1)
	case e.opcode == escapeVEX3, e.opcode == escapeXOP && first&0x1f >= 8:
		e.table, last = r.byte()&0x1f, r.byte()
		rex, e.vectorBytes = ^first>>5|last>>4&8, 16<<(last>>2&1)
	case e.opcode == escapeEVEX:
		e.table, last = r.byte()&7, r.byte()
		options := r.byte()
		rex, e.vectorBytes = ^first>>5|last>>4&8, 16<<min(options>>5&3, 2)
		e.mask, e.vectorIndex = options&7, ^options&8<<1
		e.upperBanks, e.newDestination = first>>3&1|^last>>1&2, options&0x10 != 0
		e.apx = e.table == tableAPX || e.upperBanks != 0
	default:
		return rex
	}
	e.operand16, e.repeat = last&3 == 1, [...]byte{0, 0, 0xf3, 0xf2}[last&3]
	e.escape, e.opcode = e.opcode, r.byte()
	return rex
}

func (e *x86Encoding) shape() byte {
	switch {
	case e.apx && e.is(x86JumpAbsolute):
		return 'a'
	case e.table == tableAPX && e.escape == escapeEVEX:
		return e.shapeAPX()
	case e.table == 0 && e.escape == 0:
		return x86OneByteOperands[e.opcode]
	case e.table == 1:
		if shape := x86TwoByteOperands[e.opcode]; e.escape == 0 || shape == 'B' || e.opcode == 0x77 {
			return shape
		}
		return 'm'
	case e.table == 3, e.table == 8:
		return 'B'
	case e.table == 2, e.table == 5, e.table == 6, e.table == 9:
		return 'm'
	case e.table == 10:
		return 'D'
	}
	return 'x'
}

func (e *x86Encoding) immediateSize(shape byte) int {
	word := 4
	if e.operand16 && !e.wide {
		word = 2
	}
	isTest := e.extension() < 2
	switch {
	case shape == 'b', shape == 'B', shape == 't' && isTest:
		return 1
	case shape == 'w':
		return 2
	case shape == 'e':
		return 3
	case shape == 'd', shape == 'D', shape == 'a' && e.address32:
		return 4
	case shape == 'a', shape == 'v' && e.wide:
		return 8
	case shape == 'z', shape == 'Z', shape == 'v', shape == 'T' && isTest:
		return word
	}
	return 0
}

func (e *x86Encoding) readModRM(r *x86Reader, rex byte) {
	modRM := r.byte()
	mode := modRM >> 6
	e.reg, e.rm = int8(modRM>>3&7|rex&4<<1|e.upperBanks&4<<2), int8(modRM&7|rex&1<<3|e.upperBanks&1<<4)
	if mode == 3 {
		return
	}
	e.memory, e.base, e.index = true, e.rm, x86None
	displacementSize := [...]int{0, 1, 4}[mode]
	if modRM&7 == 4 {
		sib := r.byte()
		e.base, e.index, e.scale = int8(sib&7|rex&1<<3|e.upperBanks&1<<4), int8(sib>>3&7|rex&2<<2|e.upperBanks&2<<3), 1<<(sib>>6)
		if e.vectorIndex |= uint8(e.index); e.index == x86RSP {
			e.index = x86None
		}
		if mode == 0 && sib&7 == 5 {
			e.base, displacementSize = x86None, 4
		}
	} else if mode == 0 && modRM&7 == 5 {
		e.base, displacementSize = x86RIP, 4
	}
	e.displacement, e.shortDisplacement = r.signed(displacementSize), displacementSize == 1
}

// extension is the ModRM byte's middle field, where it is part of the opcode.
func (e *x86Encoding) extension() int8 { return e.reg & 7 }

// is reports whether the instruction has a one-byte opcode among those given.
func (e *x86Encoding) is(opcodes ...byte) bool {
	for _, opcode := range opcodes {
		if e.opcode == opcode {
			return e.table == 0
		}
	}
	return false
}
