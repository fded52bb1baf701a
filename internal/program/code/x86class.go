package code

import (
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

func hasPart(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// classifyX86 adds the traits of one function's instructions.
func classifyX86(instructions []Instruction) {
	framed := usesFramePointerX86(instructions)
	for i := range instructions {
		in := &instructions[i]
		if in.Class&Nop != 0 || in.Flow == Trap || in.Target != 0 {
			continue
		}
		e := in.x86()
		if known, ok := knownX86(in.binary.bytesOf(in.Range())); ok {
			name := strings.TrimSuffix(known.Op.String(), "_XMM")
			in.Class = memoryClassX86(&e, &known, name) | scalarClassX86(&e, name)
			if width := vectorWidthX86(&known); width != 0 {
				in.Class |= laneClassX86(&known, strings.TrimPrefix(name, "V"))
				e.vectorBytes = width
			}
		} else {
			in.Class = unknownClassX86(&e)
		}
		if in.Class&Vector != 0 {
			in.VectorBytes = e.vectorBytes
		}
		if in.Class&(Load|Store) != 0 && e.memory && (e.base == x86RSP || framed && e.base == x86RBP) {
			in.Class |= Stack
		}
	}
}

// usesFramePointerX86 looks for push %rbp, soon followed by mov %rsp,%rbp.
func usesFramePointerX86(instructions []Instruction) bool {
	const pushRBP, reach = 0x55, 8
	for i := range instructions {
		if in := &instructions[i]; in.Size != 1 || in.x86().opcode != pushRBP {
			continue
		}
		for _, in := range instructions[i+1 : min(i+reach, len(instructions))] {
			e := in.x86()
			if !e.memory && (e.is(x86MoveTo) && e.reg == x86RSP && e.rm == x86RBP || e.is(x86MoveFrom) && e.reg == x86RBP && e.rm == x86RSP) {
				return true
			}
			if e.table == 0 && e.opcode&0xf8 == 0x50 {
				break // GCC saves all registers, then may use rbp to point at a local
			}
		}
	}
	return false
}

// writesFirstX86 reports whether an instruction writes the operand that Intel's syntax puts first.
func writesFirstX86(name string) bool {
	switch name {
	case "CMP", "TEST", "BT", "PUSH", "CALL", "JMP", "DIV", "IDIV", "MUL", "LDMXCSR", "VLDMXCSR", "CLFLUSH":
		return false
	}
	return name[0] != 'F' || hasPrefix(name, "FST", "FIST", "FNST", "FXSAVE")
}

func memoryClassX86(e *x86Encoding, known *x86asm.Inst, name string) Class {
	if !e.memory || e.is(x86LEA) || hasPrefix(name, "PREFETCH", "NOP") {
		return 0
	}
	switch _, first := known.Args[0].(x86asm.Mem); {
	case e.locked || name == "XCHG":
		return Load | Store | Atomic
	case !first || !writesFirstX86(name) || name == "IMUL":
		return Load
	case hasPrefix(name, "MOV", "V", "SET", "KMOV", "PEXTR", "EXTRACT", "F", "ST", "POP", "XSAVE"):
		return Store
	}
	return Load | Store
}

func scalarClassX86(e *x86Encoding, name string) Class {
	switch {
	case name == "DIV", name == "IDIV":
		return IntegerDivide
	case e.is(0xa4, 0xa5):
		return StringOp | Load | Store
	case e.is(0xaa, 0xab):
		return StringOp | Store
	case e.is(0xa6, 0xa7, 0xac, 0xad, 0xae, 0xaf):
		return StringOp | Load
	case name == "MFENCE":
		return Atomic
	case hasPrefix(name, "FDIV", "FIDIV", "FSQRT", "FPREM"):
		return Float | FloatDivide
	case hasPrefix(name, "FADD", "FSUB", "FMUL"):
		return Float
	}
	return 0
}

// vectorWidthX86 returns the size of the widest vector register among the operands, or 0.
func vectorWidthX86(known *x86asm.Inst) (width uint8) {
	for _, arg := range known.Args {
		switch r, _ := arg.(x86asm.Reg); {
		case r >= x86asm.X0 && r <= x86asm.X31:
			width = max(width, 16)
		case r >= x86asm.Y0 && r <= x86asm.Y31:
			width = max(width, 32)
		case r >= x86asm.Z0 && r <= x86asm.Z31:
			width = 64
		}
	}
	return width
}

// laneClassX86 classifies an instruction on vector registers by its name without the V. Scalar
// floating-point code uses those registers too, and copies, clears and masks them whole.
func laneClassX86(known *x86asm.Inst, name string) Class {
	var class Class
	if hasPrefix(name, "DIV", "SQRT") {
		class = FloatDivide
	}
	_, toRegister := known.Args[0].(x86asm.Reg)
	_, fromRegister := known.Args[1].(x86asm.Reg)
	clears := hasPart(name, "XOR", "PCMPEQ") && (known.Args[2] == nil && known.Args[0] == known.Args[1] || known.Args[1] == known.Args[2])
	switch {
	case hasPart(name, "GATHER", "SCATTER"):
		return Vector | Gather
	case hasPart(name, "SHUF", "UNPCK", "PERM", "BROADCAST", "INSERT", "EXTRACT", "PINSR", "PEXTR", "ALIGN", "PACK", "DUP", "COMPRESS", "EXPAND"),
		hasPrefix(name, "MOVHLPS", "MOVLHPS", "PSLLDQ", "PSRLDQ"):
		return Vector | Shuffle
	case name == "MOVD", name == "MOVQ", name == "MOVSS", name == "MOVSD", clears, hasPrefix(name, "MOV") && toRegister && fromRegister:
		return 0
	case name[0] != 'P' && (hasSuffix(name, "SS", "SD", "SH") || hasPart(name, "SS2", "SD2", "SH2")):
		return class | Float
	case hasPrefix(name, "AND", "OR", "XOR", "BLEND") && vectorWidthX86(known) == 16:
		return 0
	case hasPrefix(name, "MOV", "LDDQU", "MASKMOV", "PMASKMOV"):
		return Vector
	case name[0] != 'P' && hasPart(name, "PS", "PD", "PH") && !hasPrefix(name, "AND", "OR", "XOR", "BLEND"):
		class |= Float
	}
	return class | Vector | Arithmetic
}

// unknownClassX86 tells what the encoding alone does.
func unknownClassX86(e *x86Encoding) Class {
	if e.apx {
		return classAPX(e)
	}
	var class Class
	isHalfMove := e.table == 5 && (e.opcode&0xfe == 0x10 || e.opcode&0xef == 0x6e)
	switch {
	case e.memory && isHalfMove && e.opcode != 0x10 && e.opcode != 0x6e:
		class = Store
	case e.memory:
		class = Load
	}
	if (e.table == 5 || e.table == 6) && !isHalfMove { // AVX512-FP16
		class |= Float
		if scalar := e.repeat == 0xf3 || e.table == 6 && e.opcode&1 == 1 && e.opcode&0x0f > 8; !scalar {
			class |= Vector | Arithmetic
		}
		if e.table == 5 && (e.opcode == 0x5e || e.opcode == 0x51) {
			class |= FloatDivide
		}
	}
	return class
}
