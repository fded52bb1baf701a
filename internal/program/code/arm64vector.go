package code

// divides notes the size of a division's or a root's numbers, and the divisor's.
func (o *a64Operation) divides(elementBytes, bytes int) {
	if o.Operation == OpFloatDivide || o.Operation == OpSquareRoot {
		o.ElementBytes = elementBytes
	}
	if o.Operation == OpFloatDivide {
		o.Divisor = Operand{Register: FirstVector + Register(o.rm()), Bytes: bytes}
	}
}

// float handles scalar floating-point instructions.
func (o *a64Operation) float() {
	rd, rn, both, flags := vectors(o.rd()), vectors(o.rn()), vectors(o.rn(), o.rm()), Registers(Flags)
	switch {
	case o.bit(24):
		o.set(OpFMA, rd, both.Union(vectors(o.ra())))
	case !o.bit(21), o.bits(15, 10) == 0: // to and from general registers
		opcode, operation := o.bits(18, 16), OpConvert
		if opcode >= 6 && o.bits(20, 19) != 3 {
			operation = OpTransfer
		}
		if opcode == 2 || opcode == 3 || opcode == 7 {
			o.set(operation, rd, general(o.rn()))
			o.readIf(opcode == 7 && o.bit(19), rd) // the upper half
		} else {
			o.set(operation, general(o.rd()), rn)
		}
	case o.bits(11, 10) == 1: // fccmp
		o.set(OpFloatAdd, flags, both.Union(flags))
	case o.bits(11, 10) == 2:
		o.set(oneOf(o.bits(15, 12), OpFloatAdd, map[uint32]Operation{0: OpFloatMultiply, 1: OpFloatDivide, 8: OpFloatMultiply}), rd, both)
	case o.bits(11, 10) == 3:
		o.set(OpSelect, rd, both.Union(flags))
	case o.bit(12):
		o.Operation, o.Writes = OpMove, rd
	case o.bit(13): // fcmp
		o.set(OpFloatAdd, flags, rn)
		o.readIf(!o.bit(3), both)
	default:
		o.set(oneOf(o.bits(20, 15), OpConvert, map[uint32]Operation{0: OpMove, 1: OpVectorInteger, 2: OpVectorInteger, 3: OpSquareRoot}), rd, rn)
	}
	bytes := [...]int{4, 8, 0, 2}[o.bits(23, 22)]
	o.divides(bytes, bytes)
}

func oneOf(opcode uint32, otherwise Operation, operations map[uint32]Operation) Operation {
	if operation, listed := operations[opcode]; listed {
		return operation
	}
	return otherwise
}

// simd handles Advanced SIMD, on vectors and on scalars.
func (o *a64Operation) simd() {
	rd, both := vectors(o.rd()), vectors(o.rn(), o.rm())
	accumulates := false
	switch {
	case o.bit(24) && o.bit(10):
		accumulates = o.simdImmediate()
	case o.bit(24):
		accumulates = o.byElement()
	case o.bit(21) && o.bit(10):
		accumulates = o.threeSame(o.bits(15, 11), 4<<o.bits(22, 22))
	case o.bit(21) && o.bit(11):
		accumulates = o.twoRegisters()
	case o.bit(21): // of lanes that widen or narrow
		opcode := o.bits(15, 12)
		if o.set(OpVectorInteger, rd, both); opcode >= 8 {
			o.Operation = OpVectorMultiply
		}
		accumulates = opcode == 5 || opcode&12 == 8 || opcode&13 == 4 && o.writesUpperHalf()
	case o.bit(10) && o.bit(15): // dot products and complex numbers
		o.set(OpVectorMultiply, rd, both)
		if accumulates = o.bits(14, 11)&13 != 12; o.bit(14) {
			o.Operation = OpFMA
		}
	case o.bit(10) && o.bit(22): // half precision
		accumulates = o.threeSame(24|o.bits(13, 11), 2)
	case o.bit(10):
		accumulates = o.copyLane()
	case o.bit(28): // SHA
		o.set(OpVectorMultiply, rd, both)
		accumulates = true
	default: // ext, zip and tbl
		o.set(OpShuffle, rd, both)
		if isTable := !o.bit(29) && !o.bit(11); isTable {
			for i := range o.bits(14, 13) {
				o.Reads.Add(FirstVector + Register((o.rn()+i+1)%32))
			}
			accumulates = o.bit(12)
		}
	}
	o.readIf(accumulates, rd)
}

// writesUpperHalf reports whether a narrowing instruction is of the kind that keeps the lower half.
func (w a64) writesUpperHalf() bool { return w.bit(30) && !w.bit(28) }

// The handlers of the groups of Advanced SIMD report whether the destination is a source too.

func (o *a64Operation) threeSame(opcode uint32, floatBytes int) bool {
	unsigned, operation, accumulates := o.bit(29), OpVectorInteger, false
	switch {
	case o.is(0xbfe0fc00, 0x0ea01c00) && o.rn() == o.rm():
		operation = OpMove
	case opcode == 3 && unsigned && o.bits(23, 22) != 0: // bsl, bit, bif
		operation, accumulates = OpSelect, true
	case opcode == 15:
		accumulates = true
	case opcode == 18, opcode == 19, opcode == 22:
		operation, accumulates = OpVectorMultiply, opcode == 18
	case opcode == 25, opcode == 29 && !unsigned:
		operation, accumulates = OpFMA, true
	case opcode == 31 && unsigned:
		operation = OpFloatDivide
	case opcode == 27, opcode == 31:
		operation = OpFloatMultiply
	case opcode >= 24:
		operation = OpFloatAdd
	}
	o.set(operation, vectors(o.rd()), vectors(o.rn(), o.rm()))
	o.divides(floatBytes, 8<<o.bits(30, 30))
	return accumulates
}

func (o *a64Operation) twoRegisters() bool {
	opcode, group, operation, accumulates := o.bits(16, 12), o.bits(20, 17), OpVectorInteger, false
	switch {
	case group == 4: // AES and SHA
		operation, accumulates = OpVectorMultiply, opcode != 0 && opcode != 6 && opcode != 7
	case opcode >= 12 && opcode < 16:
		if group == 8 || opcode != 15 { // not fabs and fneg
			operation = OpFloatAdd
		}
	case group == 8: // across lanes
		operation = OpShuffle
	case opcode == 31 && o.bit(29) && o.bit(23):
		operation = OpSquareRoot
	case opcode >= 22:
		operation, accumulates = OpConvert, opcode == 22 && o.writesUpperHalf()
	case opcode <= 1, opcode >= 18:
		operation, accumulates = OpShuffle, (opcode == 18 || opcode == 20) && o.writesUpperHalf()
	default:
		accumulates = opcode == 3 || opcode == 6
	}
	o.set(operation, vectors(o.rd()), vectors(o.rn()))
	if group == 12 {
		o.divides(2, 0)
	} else {
		o.divides(4<<o.bits(22, 22), 0)
	}
	return accumulates
}

func (o *a64Operation) copyLane() bool {
	switch kind := o.bits(14, 11); {
	case o.bit(29) || kind == 0: // ins and dup, from a lane
		o.set(OpShuffle, vectors(o.rd()), vectors(o.rn()))
		return o.bit(29)
	case kind <= 3: // dup and ins, from a general register
		o.set(OpTransfer, vectors(o.rd()), general(o.rn()))
		return kind == 3
	}
	o.set(OpTransfer, general(o.rd()), vectors(o.rn()))
	return false
}

func (o *a64Operation) simdImmediate() bool {
	if mode := o.bits(15, 12); o.bits(22, 19) == 0 {
		o.Operation, o.Writes = OpMove, vectors(o.rd())
		if mode < 12 && mode&1 == 1 { // orr, bic
			o.Operation = OpVectorInteger
		}
		return o.Operation != OpMove
	}
	opcode := o.bits(15, 11)
	if o.set(OpVectorInteger, vectors(o.rd()), vectors(o.rn())); opcode >= 28 {
		o.Operation = OpConvert
	}
	return opcode == 2 || opcode == 6 || opcode == 8 || opcode == 10 && o.bit(29) || opcode&28 == 16 && o.writesUpperHalf()
}

func (o *a64Operation) byElement() bool {
	opcode, rm, operation := o.bits(15, 12), o.rm(), OpVectorMultiply
	if !o.bit(23) && opcode != 15 { // lanes of 16 bits take a bit of the field for their index
		rm &= 15
	}
	switch opcode {
	case 1, 3, 5, 7:
		if opcode&2 == 0 || o.bit(29) {
			operation = OpFMA
		}
	case 9:
		operation = OpFloatMultiply
	}
	o.set(operation, vectors(o.rd()), vectors(o.rn(), rm))
	return opcode < 8 || opcode > 13 || o.bit(29) && opcode != 9 && opcode != 10
}

// scalable handles the SVE instructions that compilers make loops of. The others stay OpUnknown.
func (o *a64Operation) scalable() {
	predicate := Registers(FirstMask + Register(o.bits(12, 10)))
	newPredicate, none := Registers(FirstMask+Register(o.bits(3, 0))), RegisterSet{}
	rd, rn, both := vectors(o.rd()), vectors(o.rn()), vectors(o.rn(), o.rm())
	switch {
	case o.is(0xfe00e000, 0xa4004000), o.is(0xfe10e000, 0xa400a000), o.is(0xfe00e000, 0xe4004000) && o.bits(24, 22) != 6, o.is(0xfe10e000, 0xe400e000):
		o.contiguous()
		o.readIf(true, predicate)
	case o.is(0xff20e000, 0x25200000): // while
		o.set(OpVectorInteger, newPredicate.Union(Registers(Flags)), general(o.rn(), o.rm()))
	case o.is(0xff3ffc10, 0x2518e000): // ptrue
		o.set(OpMove, newPredicate, none)
	case o.is(0xff20f800, 0x0420e000): // cnt, inc and dec
		o.set(OpInteger, general(o.rd()), none)
		o.readIf(o.bit(20), general(o.rd()))
	case o.is(0xffa0f800, 0x04205000): // addvl
		o.set(OpInteger, pointer(o.rd()), pointer(o.rm()))
	case o.is(0xfffffc00, 0x0420bc00): // movprfx
		o.set(OpMove, rd, rn)
	case o.is(0xff20e000, 0x04200000), o.is(0xff20fc00, 0x04203000):
		o.set(OpVectorInteger, rd, both)
	case o.is(0xff20e000, 0x04000000):
		o.set(oneOf(o.bits(20, 18), OpVectorInteger, map[uint32]Operation{4: OpVectorMultiply, 5: OpDivide}), rd, rd.Union(rn).Union(predicate))
	case o.is(0xff204000, 0x04004000):
		o.set(OpVectorMultiply, rd, rd.Union(both).Union(predicate))
	case o.is(0xff20e000, 0x65000000):
		o.set(oneOf(o.bits(12, 11), OpFloatMultiply, map[uint32]Operation{0: OpFloatAdd}), rd, both)
	case o.is(0xff30e000, 0x65008000):
		o.set(oneOf(o.bits(19, 16), OpFloatAdd, map[uint32]Operation{2: OpFloatMultiply, 12: OpFloatDivide, 13: OpFloatDivide}), rd, rd.Union(rn).Union(predicate))
	case o.is(0xff3fe000, 0x65182000): // fadda
		o.set(OpFloatAdd, rd, rd.Union(rn).Union(predicate))
	case o.is(0xff3fe000, 0x650da000):
		o.set(OpSquareRoot, rd, rd.Union(rn).Union(predicate))
	case o.is(0xff200000, 0x65200000):
		o.set(OpFMA, rd, rd.Union(both).Union(predicate))
	default:
		class := o.scalableClass()
		o.Loads, o.Stores = class&Load != 0, class&Store != 0
	}
	if o.Operation == OpDivide || o.Operation == OpFloatDivide || o.Operation == OpSquareRoot {
		o.ElementBytes = 1 << o.bits(23, 22)
	}
}

// contiguous handles SVE's ld1 and st1.
func (o *a64Operation) contiguous() {
	load, stored, lane := !o.bit(30), o.bits(24, 23), o.bits(22, 21)
	if stored > lane { // a load that extends the sign
		stored, lane = 3-stored, 3-lane
	}
	p, bytes := at(Register(o.rn()), 0), 16>>(lane-stored)
	if o.bit(15) {
		p.offset = o.signed(19, 16) * int64(bytes)
		p.scalable = p.offset != 0
	} else {
		p.hasIndex, p.index, p.shift = true, Register(o.rm()), uint8(stored)
	}
	o.transfer(load, vectors(o.rd()), p, bytes)
}
