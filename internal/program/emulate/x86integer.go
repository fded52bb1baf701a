package emulate

import (
	"math/bits"
	"strings"

	"github.com/whyopt/whyopt/internal/program/code"
)

// integerX86 returns the meaning of an instruction on general registers, or nil. Its operands are the
// first count of those given, which are at least three.
func integerX86(name string, operands []operand, count int) func(*State) {
	a, b, c, size := operands[0], operands[1], operands[2], operands[0].bytes
	// result makes an instruction of a function of the first two operands.
	result := func(f func(s *State, x, y uint64) uint64) func(*State) {
		return func(s *State) { s.put(a, f(s, s.get(a), s.get(b))) }
	}
	switch name {
	case "MOV", "MOVZX", "MOVNTI":
		return func(s *State) { s.put(a, s.get(b)) }
	case "MOVSX", "MOVSXD":
		return func(s *State) { s.put(a, uint64(signed(s.get(b), b.bytes))) }
	case "MOVBE":
		return func(s *State) { s.put(a, bits.ReverseBytes64(s.get(b))>>(64-8*size)) }
	case "BSWAP":
		return func(s *State) { s.put(a, bits.ReverseBytes64(s.get(a))>>(64-8*size)) }
	case "CWDE", "CDQE":
		size = map[string]int{"CWDE": 4, "CDQE": 8}[name]
		return func(s *State) { s.put(general(rax, size), uint64(signed(s.General[rax], size/2))) }
	case "CDQ", "CQO":
		size = map[string]int{"CDQ": 4, "CQO": 8}[name]
		return func(s *State) { s.put(general(rdx, size), uint64(signed(s.General[rax], size)>>63)) }
	case "ADD":
		return result(func(s *State, x, y uint64) uint64 { return s.add(x, y, 0, size) })
	case "ADC":
		return result(func(s *State, x, y uint64) uint64 { return s.add(x, y, s.Flags&carryFlag, size) })
	case "SUB":
		return result(func(s *State, x, y uint64) uint64 { return s.subtract(x, y, 0, size) })
	case "SBB":
		return result(func(s *State, x, y uint64) uint64 { return s.subtract(x, y, s.Flags&carryFlag, size) })
	case "NEG":
		return result(func(s *State, x, _ uint64) uint64 { return s.subtract(0, x, 0, size) })
	case "INC", "DEC":
		step := map[string]int64{"INC": 1, "DEC": -1}[name]
		return result(func(s *State, x, _ uint64) uint64 {
			defer s.setFlag(carryFlag, s.flag(carryFlag))
			return s.add(x, uint64(step), 0, size)
		})
	case "AND":
		return result(func(s *State, x, y uint64) uint64 { return s.logic(x&y, size) })
	case "OR":
		return result(func(s *State, x, y uint64) uint64 { return s.logic(x|y, size) })
	case "XOR":
		return result(func(s *State, x, y uint64) uint64 { return s.logic(x^y, size) })
	case "NOT":
		return result(func(_ *State, x, _ uint64) uint64 { return ^x })
	case "CMP":
		return func(s *State) { s.subtract(s.get(a), s.get(b), 0, size) }
	case "TEST":
		return func(s *State) { s.logic(s.get(a)&s.get(b), size) }
	case "XCHG":
		return func(s *State) { x, y := s.get(a), s.get(b); s.put(b, x); s.put(a, y) }
	case "XADD":
		return func(s *State) { x, y := s.get(a), s.get(b); s.put(b, x); s.put(a, s.add(x, y, 0, size)) }
	case "CMPXCHG":
		return func(s *State) {
			if s.subtract(s.General[rax], s.get(a), 0, size) == 0 {
				s.put(a, s.get(b))
			} else {
				s.put(general(rax, size), s.get(a))
			}
		}
	case "IMUL", "MUL", "MULX", "DIV", "IDIV":
		return productX86(name, a, b, c, count)
	case "SHL", "SHR", "SAR", "ROL", "ROR", "SHLX", "SHRX", "SARX", "RORX", "SHLD", "SHRD":
		return shiftX86(name, a, b, c)
	}
	if holds := conditionX86(strings.TrimPrefix(name, "SET")); holds != nil {
		return func(s *State) { s.put(a, bit(holds(s))) }
	}
	if holds := conditionX86(strings.TrimPrefix(name, "CMOV")); holds != nil {
		return result(func(s *State, x, y uint64) uint64 { return [...]uint64{x, y}[bit(holds(s))] })
	}
	return bitsX86(name, a, b, c)
}

// multiply returns both halves of the product of numbers of a size.
func multiply(x, y uint64, size int, isSigned bool) (high, lowHalf uint64) {
	if isSigned {
		x, y = uint64(signed(x, size)), uint64(signed(y, size))
	}
	if size < 8 {
		return low(x*y>>(8*size), size), low(x*y, size)
	}
	if high, lowHalf = bits.Mul64(x, y); isSigned {
		high -= uint64(int64(x)>>63)&y + uint64(int64(y)>>63)&x
	}
	return high, lowHalf
}

func productX86(name string, a, b, c operand, count int) func(*State) {
	size, isSigned := a.bytes, name[0] == 'I'
	accumulator, extension := general(rax, size), general(rdx, size)
	if size == 1 {
		extension = operand{number: rax, bytes: 1, shift: 8}
	}
	product := func(s *State, x, y operand) (high, lowHalf uint64) {
		high, lowHalf = multiply(s.get(x), s.get(y), size, isSigned)
		fits := high == low(uint64(signed(lowHalf, size)>>63)*bit(isSigned), size)
		s.setResult(lowHalf, size, !fits, !fits)
		return high, lowHalf
	}
	switch {
	case name == "MULX":
		return func(s *State) {
			high, lowHalf := multiply(s.get(extension), s.get(c), size, false)
			s.put(b, lowHalf)
			s.put(a, high)
		}
	case count == 2:
		b, c = a, b
		fallthrough
	case count == 3:
		return func(s *State) { _, result := product(s, b, c); s.put(a, result) }
	case strings.HasSuffix(name, "MUL"):
		return func(s *State) {
			high, lowHalf := product(s, accumulator, a)
			s.put(accumulator, lowHalf)
			s.put(extension, high)
		}
	}
	return func(s *State) {
		high, x, y := s.get(extension), s.get(accumulator), s.get(a)
		var quotient, remainder uint64
		switch sx, sy := signed(x, size), signed(y, size); {
		case isSigned && y != 0 && signed(high, size) == sx>>63:
			quotient, remainder = uint64(sx/sy), uint64(sx%sy)
		case isSigned || high >= y: // it faults, or its dividend is one that compilers do not make
			s.Unknown.Add(rax, rdx)
		case size == 8:
			quotient, remainder = bits.Div64(high, x, y)
		default:
			x |= high << (8 * size)
			quotient, remainder = x/y, x%y
		}
		s.put(accumulator, quotient)
		s.put(extension, remainder)
	}
}

func shiftX86(name string, a, b, c operand) func(*State) {
	size, width, from, by, setsFlags := a.bytes, uint64(8*a.bytes), a, b, len(name) == 3 || name[3] == 'D'
	if !setsFlags {
		from = b
	}
	if len(name) == 4 {
		by = c
	}
	var shift func(x, other, n uint64) (result, carry uint64)
	switch strings.TrimSuffix(name, "X") {
	case "SHL":
		shift = func(x, _, n uint64) (uint64, uint64) { return x << n, x << (n - 1) >> (width - 1) }
	case "SHR":
		shift = func(x, _, n uint64) (uint64, uint64) { return x >> n, x >> (n - 1) }
	case "SAR":
		shift = func(x, _, n uint64) (uint64, uint64) {
			return uint64(signed(x, size) >> n), uint64(signed(x, size) >> (n - 1))
		}
	case "ROL":
		shift = func(x, _, n uint64) (uint64, uint64) { x = x<<(n%width) | x>>(width-n%width); return x, x }
	case "ROR":
		shift = func(x, _, n uint64) (uint64, uint64) {
			x = x>>(n%width) | x<<(width-n%width)
			return x, x >> (width - 1)
		}
	case "SHLD":
		shift = func(x, other, n uint64) (uint64, uint64) { return x<<n | other>>(width-n), x >> (width - n) }
	case "SHRD":
		shift = func(x, other, n uint64) (uint64, uint64) { return x>>n | other<<(width-n), x >> (n - 1) }
	}
	return func(s *State) {
		x, n := s.get(from), s.get(by)&(max(width, 32)-1)
		result, carry := shift(x, s.get(b), n)
		switch s.put(a, result); {
		case !setsFlags:
		case n == 0 || name[0] == 'R': // the flags keep values that may not have been known
			s.Unknown.Add(code.Flags, code.Carry)
		default:
			s.setResult(result, size, carry&1 != 0, signed(result^x, size) < 0)
		}
	}
}

// bitsX86 knows the instructions that test and count bits.
func bitsX86(name string, a, b, c operand) func(*State) {
	size, width := a.bytes, 8*a.bytes
	// of makes an instruction of a function of the second operand and the third, which also gives the carry.
	of := func(f func(x, y uint64) (uint64, bool)) func(*State) {
		return func(s *State) {
			result, carry := f(s.get(b), s.get(c))
			s.setResult(result, size, carry, false)
			s.put(a, result)
		}
	}
	switch name {
	case "POPCNT":
		return of(func(x, _ uint64) (uint64, bool) { return uint64(bits.OnesCount64(x)), false })
	case "LZCNT":
		return of(func(x, _ uint64) (uint64, bool) { return uint64(width - bits.Len64(x)), x == 0 })
	case "TZCNT":
		return of(func(x, _ uint64) (uint64, bool) { return uint64(min(bits.TrailingZeros64(x), width)), x == 0 })
	case "ANDN":
		return of(func(x, y uint64) (uint64, bool) { return ^x & y, false })
	case "BLSR":
		return of(func(x, _ uint64) (uint64, bool) { return x & (x - 1), x == 0 })
	case "BLSI":
		return of(func(x, _ uint64) (uint64, bool) { return x & -x, x != 0 })
	case "BLSMSK":
		return of(func(x, _ uint64) (uint64, bool) { return x ^ (x - 1), x == 0 })
	case "BZHI":
		return of(func(x, y uint64) (uint64, bool) { return x & (1<<uint8(y) - 1), int(uint8(y)) >= width })
	case "BSF", "BSR":
		return func(s *State) {
			x := s.get(b)
			if s.logic(x, size); x != 0 {
				s.put(a, uint64([...]int{bits.TrailingZeros64(x), bits.Len64(x) - 1}[bit(name == "BSR")]))
			}
		}
	case "BT", "BTS", "BTR", "BTC":
		if a.kind == inMemory && b.kind != immediate { // the bit may lie far from the address
			return nil
		}
		return func(s *State) {
			x, mask := s.get(a), uint64(1)<<(s.get(b)%uint64(width))
			s.setFlag(carryFlag, x&mask != 0)
			if s.Unknown.Add(code.Flags); name != "BT" {
				s.put(a, [...]uint64{'S': x | mask, 'R': x &^ mask, 'C': x ^ mask}[name[2]])
			}
		}
	}
	return nil
}
