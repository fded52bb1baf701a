package emulate

import (
	"math/bits"

	"github.com/whyopt/whyopt/internal/program/code"
)

// An a64 is an arm64 instruction word. Its meanings are functions of the word and the state.
type a64 uint32

func (w a64) is(mask, pattern uint32) bool { return uint32(w)&mask == pattern }
func (w a64) bit(n uint) bool              { return w>>n&1 == 1 }

// field returns the bits from high down to low.
func (w a64) field(high, low uint) uint64 { return uint64(w) >> low & (1<<(high-low+1) - 1) }

func (w a64) signedField(high, low uint) uint64 {
	return uint64(int32(w) << (31 - high) >> (31 - high + low))
}

func (w a64) rd() uint64 { return w.field(4, 0) }
func (w a64) rn() uint64 { return w.field(9, 5) }
func (w a64) ra() uint64 { return w.field(14, 10) }
func (w a64) rm() uint64 { return w.field(20, 16) }

// size is that of an integer instruction's registers, in bytes.
func (w a64) size() int { return 4 << w.field(31, 31) }

const linkRegister, zeroRegister = 30, 31

// x reads a register, where 31 is zero.
func (s *State) x(number uint64, bytes int) uint64 {
	return low(s.General[number], bytes) * bit(number != zeroRegister)
}

func (s *State) setX(number, value uint64, bytes int) {
	if number != zeroRegister {
		s.General[number] = low(value, bytes)
	}
}

func (s *State) setNZCV(negative, zero, carry, overflow bool) {
	s.Flags = (bit(negative)<<3 | bit(zero)<<2 | bit(carry)<<1 | bit(overflow)) << 28
}

func (s *State) holds(condition uint64) bool {
	n, z, c, v := s.flag(1<<31), s.flag(1<<30), s.flag(1<<29), s.flag(1<<28)
	return [...]bool{z, c, n, v, c && !z, n == v, n == v && !z, true}[condition>>1] != (condition&1 == 1 && condition != 15)
}

func (in *Instruction) prepareARM64(w a64) {
	var meaning func(a64, *State)
	switch {
	case in.steers():
		meaning = in.controlARM64(w)
	case in.Operation == code.OpSystem:
		in.opaque = !w.is(0xffe00000, 0xd5200000) // all but mrs: dc zva stores
	case in.Operation == code.OpNop: // what signs and checks the link register leaves it no plain address
		if w.is(0xffffff1f, 0xd503231f) || w == 0xd50320ff {
			in.Writes.Add(linkRegister)
		}
	case w.is(0x1c000000, 0x10000000):
		meaning = w.withImmediate()
	case w.is(0x0e000000, 0x0a000000):
		meaning = w.withRegisters()
	case w.is(0x0a000000, 0x08000000):
		in.prepareAccessARM64(w)
	case w.is(0x5e000000, 0x1e000000):
		meaning = w.float()
	case w.is(0x1e000000, 0x04000000):
		in.opaque = in.Stores // the size of SVE's vectors is not in Bytes
	case w.is(0xffe0fc00, 0x4ea01c00) && w.rn() == w.rm():
		meaning = func(w a64, s *State) { s.Vectors[w.rd()] = s.Vectors[w.rn()] }
	case w&^0x4000001f == 0x2f00e400: // movi of zero
		meaning = func(w a64, s *State) { s.Vectors[w.rd()] = Vector{} }
	}
	if meaning != nil {
		in.run = func(s *State) { meaning(w, s) }
	}
}

func (in *Instruction) controlARM64(w a64) func(a64, *State) {
	taken := func(a64, *State) bool { return true }
	switch {
	case w.is(0xff000000, 0x54000000):
		taken = func(w a64, s *State) bool { return s.holds(w.field(3, 0)) }
	case w.is(0x7e000000, 0x34000000):
		taken = func(w a64, s *State) bool { return (s.x(w.rd(), w.size()) != 0) == w.bit(24) }
	case w.is(0x7e000000, 0x36000000):
		taken = func(w a64, s *State) bool {
			return (s.x(w.rd(), 8)>>(w.field(31, 31)<<5|w.field(23, 19))&1 != 0) == w.bit(24)
		}
	case w.is(0xfe000800, 0xd6000800): // with pointer authentication
		return nil
	}
	return func(w a64, s *State) {
		target := s.PC + uint64(in.Displacement)
		if w.is(0xfe000000, 0xd6000000) {
			target = s.x(w.rn(), 8)
		}
		if in.Operation == code.OpCall {
			s.General[linkRegister] = s.next
		}
		if taken(w, s) {
			s.next = target
		}
	}
}

// addOrSubtract does what bits 30 and 29 say: whether to subtract, and whether to set the flags.
func (w a64) addOrSubtract(s *State, a, b, carry uint64) uint64 {
	if w.bit(30) {
		b = ^b
	}
	result, carried, overflowed := sum(a, b, carry, w.size())
	if w.bit(29) {
		s.setNZCV(signed(result, w.size()) < 0, result == 0, carried, overflowed)
	}
	return result
}

// addToPointer adds to or subtracts from a register, where 31 is the stack pointer.
func (w a64) addToPointer(s *State, amount uint64) {
	if result := w.addOrSubtract(s, s.General[w.rn()], amount, w.field(30, 30)); !w.bit(29) || w.rd() != zeroRegister {
		s.General[w.rd()] = result
	}
}

func (w a64) logical(s *State, b uint64) uint64 {
	a := s.x(w.rn(), 8)
	result := low([...]uint64{a & b, a | b, a ^ b, a & b}[w.field(30, 29)], w.size())
	if w.field(30, 29) == 3 {
		s.setNZCV(signed(result, w.size()) < 0, result == 0, false, false)
	}
	return result
}

func rotateRight(value, by, width uint64) uint64 {
	return (value>>by | value<<(width-by)) & (1<<width - 1)
}

// shifted applies lsl, lsr, asr or ror.
func shifted(value, kind, by uint64, bytes int) uint64 {
	return [...]uint64{value << by, value >> by, uint64(signed(value, bytes) >> by), rotateRight(value, by, uint64(8*bytes))}[kind]
}

// pattern returns a logical instruction's immediate: a rotated run of ones, repeated.
func (w a64) pattern() uint64 {
	width := uint64(1) << max(bits.Len64(w.field(22, 22)<<6|^w.field(15, 10)&63)-1, 0)
	value := rotateRight(1<<(w.field(15, 10)%width+1)-1, w.field(21, 16)%width, width)
	for ; width < 64; width *= 2 {
		value |= value << width
	}
	return value
}

func (w a64) withImmediate() func(a64, *State) {
	size := w.size()
	switch w.field(25, 23) {
	case 0, 1:
		offset := w.signedField(23, 5)<<2 | w.field(30, 29)
		return func(w a64, s *State) { s.setX(w.rd(), [...]uint64{s.PC + offset, s.PC&^0xfff + offset<<12}[w>>31], 8) }
	case 2:
		return func(w a64, s *State) { w.addToPointer(s, w.field(21, 10)<<(12*w.field(22, 22))) }
	case 4:
		pattern := w.pattern()
		return func(w a64, s *State) {
			if result := w.logical(s, pattern); w.field(30, 29) != 3 || w.rd() != zeroRegister {
				s.General[w.rd()] = result
			}
		}
	case 5:
		shift := 16 * w.field(22, 21)
		value := w.field(20, 5) << shift
		return func(w a64, s *State) {
			s.setX(w.rd(), [...]uint64{^value, 0, value, s.x(w.rd(), 8)&^(0xffff<<shift) | value}[w.field(30, 29)], size)
		}
	case 6:
		return a64.bitField
	case 7:
		return func(w a64, s *State) {
			by := w.field(15, 10)
			s.setX(w.rd(), s.x(w.rm(), size)>>by|s.x(w.rn(), size)<<(uint64(8*size)-by), size)
		}
	}
	return nil
}

// bitField moves a field down to bit 0, or the low bits up to a position.
func (w a64) bitField(s *State) {
	rotation, top, value := w.field(21, 16), w.field(15, 10), s.x(w.rn(), 8)
	length, position := top+1, uint64(8*w.size())-rotation
	if top >= rotation {
		value, length, position = value>>rotation, top-rotation+1, 0
	}
	mask := uint64(1)<<length - 1
	extended, kept := uint64(int64(value<<(64-length))>>(64-length)), s.x(w.rd(), 8)&^(mask<<position)
	s.setX(w.rd(), [...]uint64{extended << position, kept | value&mask<<position, value & mask << position, 0}[w.field(30, 29)], w.size())
}

func (w a64) withRegisters() func(a64, *State) {
	size := w.size()
	// of makes a meaning of a function of the two sources.
	of := func(f func(s *State, a, b uint64) uint64) func(a64, *State) {
		return func(w a64, s *State) { s.setX(w.rd(), f(s, s.x(w.rn(), size), s.x(w.rm(), size)), size) }
	}
	second := func(b uint64) uint64 { return shifted(b, w.field(23, 22), w.field(15, 10), size) }
	switch {
	case w.is(0x1f000000, 0x0a000000):
		return of(func(s *State, _, b uint64) uint64 { return w.logical(s, second(b)^-w.field(21, 21)) })
	case w.is(0x1f200000, 0x0b000000):
		return of(func(s *State, a, b uint64) uint64 { return w.addOrSubtract(s, a, second(b), w.field(30, 30)) })
	case w.is(0x1f200000, 0x0b200000):
		return func(w a64, s *State) {
			amount := s.x(w.rm(), 1<<w.field(14, 13))
			if w.bit(15) {
				amount = uint64(signed(amount, 1<<w.field(14, 13)))
			}
			w.addToPointer(s, amount<<w.field(12, 10))
		}
	case w.is(0x1fe0fc00, 0x1a000000):
		return of(func(s *State, a, b uint64) uint64 { return w.addOrSubtract(s, a, b, s.Flags>>29&1) })
	case w.is(0x1fe00000, 0x1a400000):
		return func(w a64, s *State) {
			if !s.holds(w.field(15, 12)) {
				s.Flags = w.field(3, 0) << 28
				return
			}
			w.addOrSubtract(s, s.x(w.rn(), 8), [...]uint64{s.x(w.rm(), 8), w.rm()}[w.field(11, 11)], w.field(30, 30))
		}
	case w.is(0x1fe00000, 0x1a800000):
		return of(func(s *State, a, b uint64) uint64 {
			return [...]uint64{(b ^ -w.field(30, 30)) + w.field(10, 10), a}[bit(s.holds(w.field(15, 12)))]
		})
	case w.is(0x7fe0f800, 0x1ac00800):
		return of(func(_ *State, a, b uint64) uint64 {
			if b != 0 && w.bit(10) {
				return uint64(signed(a, size) / signed(b, size))
			}
			return a / max(b, 1) * bit(b != 0)
		})
	case w.is(0x7fe0f000, 0x1ac02000):
		return of(func(_ *State, a, b uint64) uint64 { return shifted(a, w.field(11, 10), b%uint64(8*size), size) })
	case w.is(0x7ffffc00, 0x5ac00000):
		return of(func(_ *State, a, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - 8*size) })
	case w.is(0xfffffc00, 0x5ac00800), w.is(0xfffffc00, 0xdac00c00):
		return of(func(_ *State, a, _ uint64) uint64 { return bits.ReverseBytes64(a) >> (64 - 8*size) })
	case w.is(0x7ffffc00, 0x5ac01000):
		return of(func(_ *State, a, _ uint64) uint64 { return uint64(8*size - bits.Len64(a)) })
	case w.is(0x7f600000, 0x1b400000):
		return of(func(_ *State, a, b uint64) uint64 { high, _ := multiply(a, b, 8, !w.bit(23)); return high })
	case w.is(0x7f400000, 0x1b000000):
		return of(func(s *State, a, b uint64) uint64 {
			if w.bit(21) && w.bit(23) {
				a, b = low(a, 4), low(b, 4)
			} else if w.bit(21) {
				a, b = uint64(signed(a, 4)), uint64(signed(b, 4))
			}
			return s.x(w.ra(), 8) + a*b*(1-2*w.field(15, 15))
		})
	}
	return nil
}

func (s *State) forget(number uint64) {
	if number != zeroRegister {
		s.Unknown.Add(code.Register(number))
	}
}
