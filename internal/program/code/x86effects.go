package code

import (
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// The general registers that instructions use without naming them.
const (
	rax Register = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r11 Register = 11
)

// An x86Operation is an instruction that x86asm knows, with the effects found so far.
type x86Operation struct {
	Effects
	encoding *x86Encoding
	known    *x86asm.Inst
	// name is the mnemonic, without the V that it has under VEX and EVEX.
	name string
	// args are the operands in Intel's order, without a write mask.
	args []x86asm.Arg
}

func effectsX86(in *Instruction, data []byte) Effects {
	e, ok := splitX86(data)
	switch {
	case !ok || in.Flow == Trap:
		return Effects{Operation: OpSystem, Traps: true}
	case in.Class&Nop != 0, e.table == 1 && (e.escape == 0 && e.opcode == 0x1e || e.opcode == 0x77): // endbr64, vzeroupper
		return Effects{Operation: OpNop}
	}
	known, ok := knownX86(data)
	if !ok {
		return unknownEffectsX86(in, &e)
	}
	o := x86Operation{encoding: &e, known: &known, name: strings.TrimSuffix(known.Op.String(), "_XMM")}
	if e.escape != 0 {
		o.name = strings.TrimPrefix(o.name, "V")
	}
	for i, arg := range known.Args {
		if r, _, isRegister := registerX86(arg); arg != nil && !(isRegister && i > 0 && e.mask != 0 && r == FirstMask+Register(e.mask)) {
			o.args = append(o.args, arg)
		}
	}
	switch {
	case in.Flow != Next:
		o.control(in.Flow)
	case o.implicit():
	case o.name[0] == 'F' && e.escape == 0:
		o.x87()
	case slices.ContainsFunc(o.args, isVectorOrMaskX86):
		o.vector()
	default:
		o.scalar()
	}
	if e.locked || o.name == "XCHG" && e.memory {
		o.Operation = OpAtomic
	}
	o.Traps = hasPrefix(o.name, "SYS", "INT", "ICEBP", "IRET", "PUSHF", "POPF", "XBEGIN", "LCALL", "LJMP", "LRET")
	return o.Effects
}

// unknownEffectsX86 tells what the encoding alone does.
func unknownEffectsX86(in *Instruction, e *x86Encoding) (effects Effects) {
	if e.memory {
		class := unknownClassX86(e)
		effects.Loads, effects.Stores = class&Load != 0, class&Store != 0
		effects.access(e.place(), 0)
		if e.shortDisplacement && e.escape == escapeEVEX {
			effects.place.origin = nowhere // it counts operands, whose size is not known
		}
	}
	if e.table == 2 && e.escape == 0 && e.opcode == 0xf6 { // adcx, adox
		flag := Carry
		if e.repeat != 0 {
			flag = Flags
		}
		effects.Operation, effects.Writes = OpInteger, Registers(Register(e.reg), flag)
		if effects.Reads = effects.Writes; !e.memory {
			effects.Reads.Add(Register(e.rm))
		} else if effects.Bytes = 4; e.wide {
			effects.Bytes = 8
		}
	}
	if in.Flow != Next {
		effects.Operation = flowOperations[in.Flow]
	}
	return effects
}

var flowOperations = [...]Operation{Branch: OpBranch, Jump: OpJump, IndirectJump: OpJump, TailCall: OpJump, Call: OpCall, Return: OpReturn, Trap: OpSystem}

// registerX86 returns the register that an operand names, and how many of its bytes.
func registerX86(arg x86asm.Arg) (r Register, bytes int, ok bool) {
	named, _ := arg.(x86asm.Reg)
	switch {
	case named == 0 || named > x86asm.K7:
		return 0, 0, false
	case named <= x86asm.BL:
		return Register(named - x86asm.AL), 1, true
	case named <= x86asm.R15B:
		return Register(named - x86asm.AH), 1, true
	case named <= x86asm.R15:
		return Register(named-x86asm.AX) % 16, 2 << ((named - x86asm.AX) / 16), true
	case named <= x86asm.M7:
		return X87, 8, true
	case named <= x86asm.Z31:
		return FirstVector + Register(named-x86asm.X0)%32, 16 << ((named - x86asm.X0) / 32), true
	}
	return FirstMask + Register(named-x86asm.K0), 8, true
}

func isVectorOrMaskX86(arg x86asm.Arg) bool {
	r, _, ok := registerX86(arg)
	return ok && !r.IsGeneral()
}

// place returns the formula of the ModRM byte's memory operand.
func (e *x86Encoding) place() place {
	p := place{
		origin: fromZero, offset: e.displacement, address32: e.address32,
		hasBase: e.base >= 0, base: Register(e.base), hasIndex: e.index >= 0, index: Register(e.index),
		shift: [...]uint8{2: 1, 4: 2, 8: 3}[e.scale],
	}
	switch {
	case e.base == x86RIP:
		p.origin, p.offset = fromPC, p.offset+int64(e.size)
	case e.segment == 0x64:
		p.origin = fromFS
	case e.segment == 0x65:
		p.origin = fromGS
	}
	return p
}

// use notes that an operand is read, written, or both.
func (o *x86Operation) use(arg x86asm.Arg, read, written bool) {
	if memory, isMemory := arg.(x86asm.Mem); isMemory {
		p := o.encoding.place()
		if !o.encoding.memory { // an absolute address, in place of an immediate
			p.hasBase, p.hasIndex, p.offset = false, false, o.encoding.immediate
		} else if o.encoding.shortDisplacement && o.encoding.escape == escapeEVEX {
			p.offset = memory.Disp // scaled by the operand's size
		}
		o.access(p, o.memoryBytes())
		o.Loads, o.Stores = o.Loads || read, o.Stores || written
		return
	}
	r, bytes, ok := registerX86(arg)
	if ok && (read || written && bytes < 4) {
		o.Reads.Add(r)
	}
	if ok && written {
		o.Writes.Add(r)
	}
}

func (o *x86Operation) memoryBytes() int {
	if o.known.MemBytes == 0 && o.name[0] == 'F' {
		return 10
	}
	return max(o.known.MemBytes, 1)
}

func (o *x86Operation) read(args ...x86asm.Arg) {
	for _, arg := range args {
		o.use(arg, true, false)
	}
}

// bytesOf returns the size of an operand.
func (o *x86Operation) bytesOf(arg x86asm.Arg) int {
	if _, bytes, ok := registerX86(arg); ok {
		return bytes
	}
	return o.memoryBytes()
}

// stack notes a push or a pop, unless an operand is in memory.
func (o *x86Operation) stack(push bool) {
	o.advance(rsp)
	switch {
	case o.encoding.memory:
		o.Reads.Add(rsp)
	case push:
		o.access(at(rsp, -8), 8)
		o.Stores = true
	default:
		o.access(at(rsp, 0), 8)
		o.Loads = true
	}
}

// condition notes the flags that a condition code tests.
func (o *x86Operation) condition() {
	switch o.encoding.opcode & 0x0e {
	case 2: // b, ae
		o.Reads.Add(Carry)
	case 6: // be, a
		o.Reads.Add(Carry, Flags)
	default:
		o.Reads.Add(Flags)
	}
}

func (o *x86Operation) control(flow Flow) {
	o.Operation = flowOperations[flow]
	o.read(o.args...)
	switch {
	case o.encoding.is(0xe0, 0xe1, 0xe2):
		o.Writes.Add(rcx)
		fallthrough
	case o.encoding.is(0xe3):
		o.Reads.Add(rcx)
	case o.name[0] == 'J' && o.name != "JMP":
		o.Operation = OpBranch // also if it leads to another function
		o.condition()
	case flow == Call || flow == Return:
		o.stack(flow == Call)
	}
}

// implicit handles the instructions whose operands are mostly unnamed, and reports whether this is one.
func (o *x86Operation) implicit() bool {
	set := func(operation Operation, reads, writes RegisterSet) {
		o.Operation, o.Reads, o.Writes = operation, o.Reads.Union(reads), o.Writes.Union(writes)
	}
	none := RegisterSet{}
	switch o.name {
	case "PUSH", "PUSHFQ":
		o.Operation = OpMove
		o.read(o.args...)
		o.stack(true)
	case "POP", "POPFQ":
		o.Operation = OpMove
		o.use(o.known.Args[0], false, true)
		o.stack(false)
	case "LEAVE":
		set(OpMove, none, Registers(rbp))
		o.access(at(rbp, 0), 8)
		o.advance(rsp)
		o.Loads = true
	case "CBW", "CWDE", "CDQE":
		set(OpInteger, Registers(rax), Registers(rax))
	case "CWD", "CDQ", "CQO":
		set(OpInteger, Registers(rax), Registers(rdx))
	case "LAHF":
		set(OpInteger, Registers(rax, Flags, Carry), Registers(rax))
	case "SAHF":
		set(OpInteger, Registers(rax), Registers(Flags, Carry))
	case "CLC", "STC":
		set(OpInteger, none, Registers(Carry))
	case "CMC":
		set(OpInteger, Registers(Carry), Registers(Carry))
	case "SYSCALL", "SYSENTER", "INT":
		set(OpSystem, Registers(rax), Registers(rax, rcx, r11))
	case "CPUID":
		set(OpSystem, Registers(rax, rcx), Registers(rax, rbx, rcx, rdx))
	case "RDTSC":
		set(OpSystem, none, Registers(rax, rdx))
	case "RDTSCP":
		set(OpSystem, none, Registers(rax, rcx, rdx))
	case "XGETBV", "RDPMC":
		set(OpSystem, Registers(rcx), Registers(rax, rdx))
	case "MFENCE", "LFENCE", "SFENCE", "PAUSE":
		o.Operation = OpFence
	case "NOP", "FWAIT":
		o.Operation = OpNop
	default:
		return o.stringOperation()
	}
	return true
}

func (o *x86Operation) stringOperation() bool {
	e := o.encoding
	if !e.is(0xa4, 0xa5, 0xa6, 0xa7, 0xaa, 0xab, 0xac, 0xad, 0xae, 0xaf) {
		return false
	}
	bytes := o.known.DataSize / 8
	if e.opcode&1 == 0 {
		bytes = 1
	}
	kind, pointer := e.opcode&^1, rdi
	switch kind {
	case 0xa4, 0xa6: // movs, cmps
		o.Reads.Add(rsi)
		o.advance(rsi)
	case 0xac: // lods
		pointer = rsi
		o.use(o.args[0], false, true)
	default:
		o.Reads.Add(rax)
	}
	o.Operation, o.Stores = OpString, kind == 0xa4 || kind == 0xaa
	o.Loads = !o.Stores
	o.access(at(pointer, 0), bytes)
	o.advance(pointer)
	if kind == 0xa6 || kind == 0xae {
		o.Writes.Add(Flags, Carry)
	}
	if e.repeat != 0 {
		o.Reads.Add(rcx)
		o.Writes.Add(rcx)
	}
	return true
}

// scalar handles the instructions on general registers.
func (o *x86Operation) scalar() {
	if len(o.args) == 0 {
		o.Operation = OpSystem
		return
	}
	first, rest := o.args[0], o.args[1:]
	readsFirst, writesFirst, flags := true, true, Registers(Flags, Carry)
	o.Operation = OpInteger
	switch name := o.name; name {
	case "MOV", "MOVZX", "MOVSX", "MOVSXD", "MOVNTI", "MOVBE":
		o.Operation, readsFirst, flags = OpMove, false, RegisterSet{}
	case "LEA":
		var address Effects
		address.access(o.encoding.place(), 0)
		o.Reads, rest, readsFirst, flags = address.Address, nil, false, RegisterSet{}
	case "CMP", "TEST", "BT":
		writesFirst = false
	case "ADD", "AND", "OR", "NEG", "SHL", "SHR", "SAR", "ROL", "ROR", "SHLD", "SHRD", "BTS", "BTR", "BTC":
	case "XOR", "SUB":
		if first == rest[0] {
			o.Operation, rest, readsFirst = OpMove, nil, false
		}
	case "ADC", "SBB", "RCL", "RCR":
		o.Reads.Add(Carry)
	case "INC", "DEC":
		flags = Registers(Flags)
	case "NOT", "BSWAP":
		flags = RegisterSet{}
	case "ANDN", "BEXTR", "BLSI", "BLSMSK", "BLSR", "BZHI":
		readsFirst = false
	case "RORX", "SARX", "SHLX", "SHRX":
		readsFirst, flags = false, RegisterSet{}
	case "POPCNT", "LZCNT", "TZCNT":
		o.Operation, readsFirst = OpBitCount, false
	case "BSF", "BSR": // they keep the destination when the source is zero
		o.Operation = OpBitCount
	case "PDEP", "PEXT", "CRC32":
		o.Operation, readsFirst, flags = OpBitCount, name == "CRC32", RegisterSet{}
	case "XCHG":
		o.Operation, flags = OpMove, RegisterSet{}
		fallthrough
	case "XADD":
		o.use(rest[0], true, true)
	case "CMPXCHG8B", "CMPXCHG16B":
		o.Reads.Add(rbx, rcx, rdx)
		o.Writes.Add(rdx)
		fallthrough
	case "CMPXCHG":
		o.Reads.Add(rax)
		o.Writes.Add(rax)
	case "MULX":
		o.Operation, readsFirst, flags = OpMultiply, false, RegisterSet{}
		o.Reads.Add(rdx)
		o.use(rest[0], false, true)
		rest = rest[1:]
	case "IMUL", "MUL", "DIV", "IDIV":
		o.Operation, readsFirst, writesFirst = OpMultiply, len(rest) < 2, len(rest) > 0
		if len(rest) == 0 {
			o.widening(first)
		}
	default:
		flags, readsFirst = RegisterSet{}, false
		switch {
		case strings.HasPrefix(name, "CMOV"):
			o.Operation, readsFirst = OpSelect, true
			o.condition()
		case strings.HasPrefix(name, "SET"):
			o.condition()
		case strings.HasPrefix(name, "PREFETCH"):
			o.Operation, writesFirst = OpPrefetch, false
		default:
			o.Operation, readsFirst = OpSystem, hasPrefix(name, "LD", "XRSTOR", "WR", "CLFLUSH")
			writesFirst = !readsFirst
		}
	}
	o.use(first, readsFirst, writesFirst)
	o.read(rest...)
	o.Writes = o.Writes.Union(flags)
}

// widening handles the multiplications and divisions of rax and rdx.
func (o *x86Operation) widening(operand x86asm.Arg) {
	bytes, divides := o.bytesOf(operand), strings.HasSuffix(o.name, "DIV")
	o.Reads.Add(rax)
	o.Writes.Add(rax)
	if bytes > 1 {
		o.Writes.Add(rdx)
	}
	if divides {
		o.Operation, o.ElementBytes, o.Reads = OpDivide, bytes, o.Writes
		o.divisor(operand, bytes)
	}
}

func (o *x86Operation) divisor(operand x86asm.Arg, bytes int) {
	r, _, isRegister := registerX86(operand)
	if named, _ := operand.(x86asm.Reg); named < x86asm.AH || named > x86asm.BH {
		o.Divisor = Operand{Register: r, InMemory: !isRegister, Bytes: bytes}
	}
}

func (o *x86Operation) x87() {
	o.Reads.Add(X87)
	o.Writes.Add(X87)
	stores := hasPrefix(o.name, "FST", "FIST", "FNS", "FXSAVE", "FBSTP")
	for _, arg := range o.args {
		o.use(arg, !stores, stores)
	}
	switch name := o.name; {
	case hasPrefix(name, "FCMOV"):
		o.Operation = OpSelect
		o.Reads.Add(Flags, Carry)
	case hasPrefix(name, "FCOMI", "FUCOMI"):
		o.Operation = OpFloatAdd
		o.Writes.Add(Flags, Carry)
	case hasPart(name, "ADD", "SUB", "COM", "TST", "XAM"):
		o.Operation = OpFloatAdd
	case hasPart(name, "MUL"):
		o.Operation = OpFloatMultiply
	case name == "FSQRT":
		o.Operation, o.ElementBytes = OpSquareRoot, 10
	case hasPart(name, "DIV", "PREM", "SIN", "COS", "TAN", "2X", "SCALE"):
		o.Operation, o.ElementBytes = OpFloatDivide, 10
	case hasPrefix(name, "FILD", "FIST", "FRNDINT", "FXTRACT"):
		o.Operation = OpConvert
	case hasPart(name, "ENV", "CW", "SW", "SAVE", "RSTOR", "CLEX", "INIT"):
		o.Operation = OpSystem
	default:
		o.Operation = OpMove
	}
}
