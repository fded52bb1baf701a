package code

import (
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// vector handles the instructions on vector and mask registers.
func (o *x86Operation) vector() {
	e, name, first, rest := o.encoding, o.name, o.args[0], o.args[1:]
	o.Operation = o.vectorOperation()
	switch {
	case o.Operation == OpGather:
		o.gather()
		return
	case hasPrefix(name, "COMIS", "UCOMIS", "PTEST", "TESTP", "KORTEST", "KTEST") && !hasPrefix(name, "PTESTM", "PTESTNM"):
		o.read(o.args...)
		o.Writes.Add(Flags, Carry)
		return
	case hasPrefix(name, "PCMPISTR", "PCMPESTR"):
		o.compareStrings()
		return
	case o.isConstant():
		o.Operation = OpMove
		o.use(first, false, true)
		return
	}
	destination, _, inRegister := registerX86(first)
	merges := e.mask != 0 && !o.known.Zeroing && destination.IsVector() && !hasPart(name, "BLENDM")
	o.use(first, inRegister && (merges || o.readsDestination(destination)), true)
	o.read(rest...)
	if e.mask != 0 {
		o.Reads.Add(FirstMask + Register(e.mask))
	}
	if o.Operation == OpFloatDivide || o.Operation == OpSquareRoot {
		o.ElementBytes = map[byte]int{'H': 2, 'S': 4, 'D': 8}[name[len(name)-1]]
	}
	if last := o.args[len(o.args)-1]; o.Operation == OpFloatDivide {
		bytes := o.bytesOf(last)
		if hasSuffix(name, "SS", "SD", "SH") {
			bytes = o.ElementBytes
		}
		o.divisor(last, bytes)
	}
}

// isConstant knows the idioms that give all zeros or all ones.
func (o *x86Operation) isConstant() bool {
	n := len(o.args)
	if o.encoding.mask != 0 || o.encoding.memory || n < 2 {
		return false
	}
	if hasPrefix(o.name, "PTERNLOG") {
		return uint8(o.encoding.immediate) == 0xff
	}
	return o.args[n-1] == o.args[n-2] && hasPrefix(o.name, "PXOR", "XORP", "PSUB", "PCMPEQ", "PCMPGT", "KXOR", "KXNOR")
}

// readsDestination reports whether the first operand, a register, is also a source.
func (o *x86Operation) readsDestination(destination Register) bool {
	name := o.name
	switch {
	case o.encoding.escape != 0:
		return o.Operation == OpFMA || hasPrefix(name, "PERMI2", "PERMT2", "PTERNLOG", "PDP", "DPBF", "PMADD52", "PSHLDV", "PSHRDV", "FIXUPIMM")
	case destination.IsGeneral():
		return false
	case name == "MOVSS", name == "MOVSD":
		return !o.encoding.memory
	case hasPrefix(name, "MOVHP", "MOVLP", "MOVHLPS", "MOVLHPS"), hasSuffix(name, "SS", "SD") && name[0] != 'P', name == "CVTPI2PS":
		return true
	}
	return !hasPrefix(name, "MOV", "LDDQU", "CVT", "SQRT", "RCP", "RSQRT", "ROUND", "PSHUFD", "PSHUFHW", "PSHUFLW", "PSHUFW", "PMOV", "PABS", "PHMINPOS", "AESIMC", "AESKEYGEN")
}

func (o *x86Operation) vectorOperation() Operation {
	name := o.name
	general, vector, mask := false, false, false
	for _, arg := range o.args {
		if r, _, ok := registerX86(arg); ok {
			general, vector, mask = general || r.IsGeneral(), vector || r.IsVector(), mask || r >= FirstMask && r < Flags
		}
	}
	switch {
	case hasPart(name, "GATHER", "SCATTER"):
		return OpGather
	case hasPrefix(name, "CVT", "ROUND", "RNDSCALE", "REDUCE", "GETEXP", "GETMANT"):
		return OpConvert
	case general, vector && mask && hasPrefix(name, "PMOV"):
		return OpTransfer
	case hasPrefix(name, "DIV"):
		return OpFloatDivide
	case hasPrefix(name, "SQRT"):
		return OpSquareRoot
	case hasPrefix(name, "FMADD", "FMSUB", "FNMADD", "FNMSUB"):
		return OpFMA
	case hasPrefix(name, "MUL", "RCP", "RSQRT", "DPP", "SCALEF"):
		return OpFloatMultiply
	case hasPrefix(name, "ADD", "SUB", "HADD", "HSUB", "MIN", "MAX", "CMP", "COMIS", "UCOMIS", "RANGE", "FPCLASS", "FIXUPIMM"):
		return OpFloatAdd
	case hasPrefix(name, "PMUL", "PMADD", "PDP", "PCLMUL", "AES", "SHA", "GF2P8", "PCMPISTR", "PCMPESTR") || hasPart(name, "SADBW"):
		return OpVectorMultiply
	case strings.Contains(name, "BLEND"):
		return OpSelect
	case o.encoding.memory && (hasPart(name, "BROADCAST", "DUP") || hasPrefix(name, "EXTRACTF", "EXTRACTI")):
		return OpMove
	case hasPart(name, "SHUF", "UNPCK", "PERM", "BROADCAST", "INSERT", "EXTRACT", "PINSR", "PEXTR", "ALIGN", "PACK", "DUP", "COMPRESS", "EXPAND"),
		hasPrefix(name, "MOVHLPS", "MOVLHPS", "PSLLDQ", "PSRLDQ", "PMOV"):
		return OpShuffle
	case hasPrefix(name, "MOV", "KMOV", "LDDQU", "MASKMOV", "PMASKMOV"):
		return OpMove
	}
	return OpVectorInteger
}

func (o *x86Operation) gather() {
	e := o.encoding
	o.Stores = strings.Contains(o.name, "SCATTER")
	o.Loads = !o.Stores
	if o.Bytes = 4; e.wide {
		o.Bytes = 8
	}
	if e.base >= 0 {
		o.Address.Add(Register(e.base))
	}
	o.Address.Add(FirstVector + Register(e.vectorIndex))
	for _, arg := range o.args {
		if _, inMemory := arg.(x86asm.Mem); !inMemory {
			o.use(arg, true, o.Loads) // the mask is cleared
		}
	}
	if e.mask != 0 {
		o.Reads.Add(FirstMask + Register(e.mask))
		o.Writes.Add(FirstMask + Register(e.mask))
	}
}

func (o *x86Operation) compareStrings() {
	o.read(o.args...)
	if strings.HasPrefix(o.name, "PCMPE") {
		o.Reads.Add(rax, rdx)
	}
	result := rcx
	if strings.Contains(o.name, "STRM") {
		result = FirstVector
	}
	o.Writes.Add(result, Flags, Carry)
}
