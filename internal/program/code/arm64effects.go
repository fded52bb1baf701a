package code

import "encoding/binary"

// An a64Operation is an arm64 instruction, with the effects found so far.
type a64Operation struct {
	Effects
	a64
}

const a64LinkRegister = 30

// general returns the registers that fields name, where 31 is the zero register.
func general(fields ...uint32) (s RegisterSet) {
	for _, field := range fields {
		if field != 31 {
			s.Add(Register(field))
		}
	}
	return s
}

// pointer returns the register that a field names, where 31 is the stack pointer.
func pointer(field uint32) RegisterSet { return Registers(Register(field)) }

// vectors returns the vector registers that fields name. Lists of them wrap around.
func vectors(fields ...uint32) (s RegisterSet) {
	for _, field := range fields {
		s.Add(FirstVector + Register(field%32))
	}
	return s
}

func (w a64) bit(n uint) bool { return w>>n&1 == 1 }

// ra is the third source, and the second register of a pair.
func (w a64) ra() uint32 { return w.bits(14, 10) }

func (o *a64Operation) set(operation Operation, writes, reads RegisterSet) {
	o.Operation, o.Writes, o.Reads = operation, o.Writes.Union(writes), o.Reads.Union(reads)
}

func (o *a64Operation) readIf(condition bool, registers RegisterSet) {
	if condition {
		o.Reads = o.Reads.Union(registers)
	}
}

func effectsARM64(in *Instruction, data []byte) Effects {
	if in.Flow == Trap {
		return Effects{Operation: OpSystem, Traps: true}
	}
	o := a64Operation{a64: a64(binary.LittleEndian.Uint32(data))}
	switch {
	case o.is(0x1c000000, 0x10000000):
		o.withImmediate()
	case o.is(0x1c000000, 0x14000000):
		o.control(in.Flow)
	case o.is(0x0e000000, 0x0a000000):
		o.withRegisters()
	case o.isMemory():
		o.memory()
	case o.is(0x5e000000, 0x1e000000):
		o.float()
	case o.is(0x8e000000, 0x0e000000):
		o.simd()
	case o.is(0x1e000000, 0x04000000):
		o.scalable()
	}
	o.Traps = o.is(0xff000000, 0xd4000000)
	return o.Effects
}

// arithmetic notes a result that either sets the flags, or may go to the stack pointer.
func (o *a64Operation) arithmetic(setsFlags bool, reads RegisterSet) {
	if setsFlags {
		o.set(OpInteger, general(o.rd()).Union(Registers(Flags)), reads)
	} else {
		o.set(OpInteger, pointer(o.rd()), reads)
	}
}

func (o *a64Operation) withImmediate() {
	rd, opc := general(o.rd()), o.bits(30, 29)
	switch o.bits(25, 23) {
	case 0, 1: // adr, adrp
		o.Operation, o.Writes = OpMove, rd
	case 2, 3:
		o.arithmetic(o.bit(29), pointer(o.rn()))
	case 4:
		o.arithmetic(opc == 3, general(o.rn()))
	case 5: // movn, movz, movk
		o.Operation, o.Writes = OpMove, rd
		if opc == 3 {
			o.set(OpInteger, rd, rd)
		}
	case 6: // bit fields
		o.set(OpInteger, rd, general(o.rn()))
		o.readIf(opc == 1, rd)
	case 7: // extr
		o.set(OpInteger, rd, general(o.rn(), o.rm()))
	}
}

func (o *a64Operation) control(flow Flow) {
	const flagsRegister = 0x5a10 // NZCV, as a system register
	o.Operation = flowOperations[flow]
	switch {
	case o.is(0xff000000, 0x54000000):
		o.set(OpBranch, RegisterSet{}, Registers(Flags))
	case o.is(0x7c000000, 0x34000000): // cbz, tbz
		o.set(OpBranch, RegisterSet{}, general(o.rd()))
	case o.is(0xfffffbff, 0xd65f0bff): // retaa
		o.Reads.Add(a64LinkRegister, a64StackPointer)
	case o.is(0xfe000000, 0xd6000000):
		o.Reads = general(o.rn())
	case flow != Next:
	case o.is(0xffffffff, 0xd503203f), o.is(0xfffff01f, 0xd503301f): // yield, barriers
		o.Operation = OpFence
	case o.is(0xfffff01f, 0xd503201f):
		o.Operation = OpNop
	case o.is(0xffe0001f, 0xd4000001): // svc
		o.set(OpSystem, general(0), general(0, 8))
	case o.is(0xffe00000, 0xd5200000): // mrs
		o.set(OpSystem, general(o.rd()), RegisterSet{})
		o.readIf(o.bits(19, 5) == flagsRegister, Registers(Flags))
	default:
		o.Operation = OpSystem
		o.readIf(o.is(0xffe00000, 0xd5000000), general(o.rd()))
	}
	if flow == Call {
		o.Writes.Add(a64LinkRegister)
	}
}

func (o *a64Operation) withRegisters() {
	rd, sources, flags := general(o.rd()), general(o.rn(), o.rm()), Registers(Flags)
	if setsFlags := o.bit(29) && (o.bits(28, 24) != 0x0a || o.bit(30)); setsFlags && o.bits(28, 24) != 0x1b {
		o.Writes = flags
	}
	switch {
	case o.is(0x7fe0ffe0, 0x2a0003e0):
		o.set(OpMove, rd, sources)
	case o.is(0x1f200000, 0x0b200000): // add and sub, of an extended register
		o.arithmetic(o.bit(29), pointer(o.rn()).Union(general(o.rm())))
	case !o.bit(28):
		o.set(OpInteger, rd, sources)
	case o.bit(24): // madd, and the high half of a product
		o.set(OpMultiply, rd, sources)
		o.readIf(!o.bit(22), general(o.ra()))
	case o.bits(23, 21) == 0: // adc
		o.set(OpInteger, rd, sources.Union(flags))
	case o.bits(23, 21) == 2: // ccmp
		o.set(OpInteger, flags, general(o.rn()).Union(flags))
		o.readIf(!o.bit(11), sources)
	case o.bits(23, 21) == 4:
		o.set(OpSelect, rd, sources.Union(flags))
	case o.bit(30): // of one source
		o.set(OpInteger, rd, general(o.rn()))
		o.readIf(o.rm() == 1, rd) // pointer authentication
	case o.bits(15, 11) == 1:
		o.set(OpDivide, rd, sources)
		o.ElementBytes = 4 << o.bits(31, 31)
		if o.rm() != 31 {
			o.Divisor = Operand{Register: Register(o.rm()), Bytes: o.ElementBytes}
		}
	case o.bits(15, 13) == 2: // crc32
		o.set(OpBitCount, rd, sources)
	default:
		o.set(OpInteger, rd, sources)
	}
}

// transfer notes a plain load or store of registers.
func (o *a64Operation) transfer(load bool, registers RegisterSet, p place, bytes int) {
	o.access(p, bytes)
	if o.Loads, o.Stores = load, !load; load {
		o.set(OpMove, registers, RegisterSet{})
	} else {
		o.set(OpMove, RegisterSet{}, registers)
	}
}

// indexed returns the place of an access whose two bits of mode are 1 to add the offset to the base
// afterwards, and 3 to do so first.
func (o *a64Operation) indexed(mode uint32, offset int64) place {
	if mode&1 == 1 {
		o.advance(Register(o.rn()))
	}
	if mode == 1 {
		offset = 0
	}
	return at(Register(o.rn()), offset)
}

func (o *a64Operation) memory() {
	file, size, base := general, o.bits(31, 30), Register(o.rn())
	if o.bit(26) {
		file = vectors
	}
	switch {
	case o.is(0xbe000000, 0x0c000000):
		o.structures()
	case o.is(0x3f000000, 0x08000000):
		o.ordered()
	case o.isLiteralLoad():
		bytes := 4 << size
		if !o.bit(26) {
			bytes = 4 << (size & 1)
		}
		o.transfer(true, file(o.rd()), place{origin: fromPC, offset: 4 * o.signed(23, 5)}, bytes)
		o.prefetchIf(size == 3)
	case o.is(0x3f200c00, 0x19000000): // ldapur, stlur
		o.transfer(o.bits(23, 22) != 0, file(o.rd()), at(base, o.signed(20, 12)), 1<<size)
	case o.is(0x3b200c00, 0x19000400): // cpy, set
		registers := general(o.rd(), o.rn(), o.rm())
		o.set(OpString, registers, registers)
		o.access(at(Register(o.rd()), 0), 1)
		o.Stores = true
	case o.is(0x3a000000, 0x28000000):
		bytes := 4 << size
		if !o.bit(26) {
			bytes = 4 << (size >> 1)
		}
		if o.bit(26) || size != 1 || o.bit(22) { // not stgp
			o.transfer(o.bit(22), file(o.rd(), o.ra()), o.indexed(o.bits(24, 23), o.signed(21, 15)*int64(bytes)), 2*bytes)
		}
	case o.is(0x3f200c00, 0x38200000) && o.bits(15, 12) == 12: // ldapr
		o.transfer(true, file(o.rd()), at(base, 0), 1<<size)
	case o.is(0x3f200c00, 0x38200000): // ldadd to swp
		o.set(OpAtomic, general(o.rd()), general(o.rm()))
		o.access(at(base, 0), 1<<size)
		o.Loads, o.Stores = true, true
	case o.is(0x3a000000, 0x38000000):
		o.single(file(o.rd()))
	}
}

func (o *a64Operation) prefetchIf(condition bool) {
	if condition {
		o.Operation, o.Loads, o.Writes, o.Bytes = OpPrefetch, false, RegisterSet{}, 1
	}
}

// single handles the load or store of one register.
func (o *a64Operation) single(register RegisterSet) {
	size, load, p := o.bits(31, 30), o.bits(23, 22) != 0, at(Register(o.rn()), 0)
	if o.bit(26) {
		size, load = size|o.bits(23, 23)<<2, o.bit(22)
	}
	switch {
	case o.bit(24):
		p.offset = int64(o.bits(21, 10)) << size
	case !o.bit(21):
		p = o.indexed(o.bits(11, 10), o.signed(20, 12))
	case o.bit(10): // ldraa: the base is no plain address
		o.transfer(true, register, p, 8)
		o.place.origin = nowhere
		return
	default:
		p.hasIndex, p.index, p.shift = o.rm() != 31, Register(o.rm()), uint8(size*o.bits(12, 12))
		p.extend = [8]extension{2: unsigned32, 6: signed32}[o.bits(15, 13)]
	}
	o.transfer(load, register, p, 1<<size)
	o.prefetchIf(o.is(0xfec00000, 0xf8800000))
}

// ordered handles exclusive accesses, those that acquire or release, and compare-and-swap.
func (o *a64Operation) ordered() {
	p, bytes, load := at(Register(o.rn()), 0), 1<<o.bits(31, 30), o.bit(22)
	swap := func(expected, replacement RegisterSet, bytes int) {
		o.set(OpAtomic, expected, expected.Union(replacement))
		o.access(p, bytes)
		o.Loads, o.Stores = true, true
	}
	switch pair := o.bit(21); {
	case o.bit(23) && pair:
		swap(general(o.rm()), general(o.rd()), bytes)
	case o.bit(23):
		o.transfer(load, general(o.rd()), p, bytes)
	case pair && !o.bit(31):
		swap(general(o.rm(), o.rm()|1), general(o.rd(), o.rd()|1), 8*bytes)
	default:
		if pair {
			o.transfer(load, general(o.rd(), o.ra()), p, 2*bytes)
		} else {
			o.transfer(load, general(o.rd()), p, bytes)
		}
		if o.Operation, o.Exclusive = OpAtomic, true; !load {
			o.Writes = general(o.rm())
		}
	}
}

// structures handles ld1 to ld4 and their stores.
func (o *a64Operation) structures() {
	count := [16]uint32{0: 4, 2: 4, 4: 3, 6: 3, 7: 1, 8: 2, 10: 2}[o.bits(15, 12)]
	size, oneLane, interleaves := 3+o.bits(30, 30), false, !o.bit(13)
	if o.bit(24) {
		count, size, oneLane = o.bits(13, 13)<<1|o.bits(21, 21)+1, o.bits(15, 14), o.bits(15, 14) != 3
		if interleaves = oneLane; !oneLane {
			size = o.bits(11, 10)
		} else if size == 2 {
			size += o.bits(10, 10)
		}
	}
	var list RegisterSet
	for i := range count {
		list = list.Union(vectors(o.rd() + i))
	}
	o.transfer(o.bit(22), list, o.indexed(o.bits(23, 23), 0), int(count<<size))
	o.readIf(oneLane, list)
	o.readIf(o.bit(23), general(o.rm()))
	if interleaves {
		o.Operation = OpShuffle
	}
}
