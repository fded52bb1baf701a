package emulate

import (
	"math"
	"strings"
)

func clearUpperHalves(s *State) {
	for i := range 16 {
		clear(s.Vectors[i][16:])
	}
}

func (v *Vector) lane(i, bytes int) uint64 { return number(v[i*bytes:][:bytes]) }

func (v *Vector) setLane(i, bytes int, value uint64) { putNumber(v[i*bytes:][:bytes], value) }

// vector returns an operand's bytes, and zeros after them.
func (s *State) vector(o operand) (v Vector) {
	switch o.kind {
	case inVector:
		copy(v[:], s.Vectors[o.number][:o.bytes])
	case inMemory:
		copy(v[:], s.loaded[:o.bytes])
	default:
		putNumber(v[:], s.get(o))
	}
	return v
}

// A vectorForm is the operands of a vector instruction. Under SSE the destination is also the first source.
type vectorForm struct {
	to, first, last operand
	control         uint64
	// clears is set if writing half a register clears the other half, as it does under AVX.
	clears bool
}

func (f *vectorForm) put(s *State, v Vector) {
	switch to := f.to; {
	case to.kind == inMemory:
		s.Memory.store(s.address, v[:to.bytes])
	case to.kind == inGeneral:
		s.put(to, number(v[:]))
	case f.clears:
		clear(v[to.bytes:])
		s.Vectors[to.number] = v
	default:
		copy(s.Vectors[to.number][:16], v[:])
	}
}

// lanes returns an instruction that computes so many lanes from those of the sources, and keeps the first source's others.
func (f *vectorForm) lanes(count, bytes int, compute func(x, y uint64) uint64) func(*State) {
	return func(s *State) {
		x, y := s.vector(f.first), s.vector(f.last)
		for i := range count {
			x.setLane(i, bytes, compute(x.lane(i, bytes), y.lane(i, bytes)))
		}
		f.put(s, x)
	}
}

// pick returns an instruction whose every lane is one of the sources', numbered on from the first to the last.
func (f *vectorForm) pick(bytes int, choose func(lane, count int) int) func(*State) {
	if f.to.bytes != 16 || f.to.kind != inVector {
		return nil
	}
	return func(s *State) {
		sources, count := [...]Vector{s.vector(f.first), s.vector(f.last)}, 16/bytes
		var v Vector
		for i := range count {
			from := choose(i, count)
			v.setLane(i, bytes, sources[from/count].lane(from%count, bytes))
		}
		f.put(s, v)
	}
}

// vectorX86 returns the meaning of an instruction on vector registers without a mask, or nil.
func vectorX86(name string, operands []operand) func(*State) {
	f := &vectorForm{}
	if last := operands[len(operands)-1]; last.kind == immediate {
		f.control, operands = last.value, operands[:len(operands)-1]
	}
	if len(operands) < 2 || len(operands) > 3 {
		return nil
	}
	name, f.clears = strings.CutPrefix(name, "V")
	f.to, f.first, f.last = operands[0], operands[len(operands)-2], operands[len(operands)-1]
	if f.to.bytes > len(Vector{}) || f.last.bytes > len(Vector{}) {
		return nil
	}
	words := f.to.bytes / 8
	switch name {
	case "MOVAPS", "MOVAPD", "MOVUPS", "MOVUPD", "MOVDQA", "MOVDQU", "MOVDQA64", "MOVDQU64", "LDDQU", "MOVNTDQ":
		return func(s *State) { f.put(s, s.vector(f.last)) }
	case "MOVD", "MOVQ", "MOVSS", "MOVSD":
		bytes := map[string]int{"MOVD": 4, "MOVQ": 8, "MOVSS": 4, "MOVSD": 8}[name]
		if len(name) == 5 && f.to.kind == inVector && f.last.kind == inVector {
			return f.lanes(1, bytes, func(_, y uint64) uint64 { return y })
		}
		return func(s *State) {
			v := s.vector(f.last)
			clear(v[bytes:])
			f.put(s, v)
		}
	case "PXOR", "XORPS", "XORPD":
		return f.lanes(words, 8, func(x, y uint64) uint64 { return x ^ y })
	case "PAND", "ANDPS", "ANDPD":
		return f.lanes(words, 8, func(x, y uint64) uint64 { return x & y })
	case "PANDN", "ANDNPS", "ANDNPD":
		return f.lanes(words, 8, func(x, y uint64) uint64 { return ^x & y })
	case "POR", "ORPS", "ORPD":
		return f.lanes(words, 8, func(x, y uint64) uint64 { return x | y })
	case "PCMPEQB", "PCMPEQD", "PADDD", "PADDQ":
		bytes := map[byte]int{'B': 1, 'D': 4, 'Q': 8}[name[len(name)-1]]
		if name[1] == 'A' {
			return f.lanes(f.to.bytes/bytes, bytes, func(x, y uint64) uint64 { return x + y })
		}
		return f.lanes(f.to.bytes/bytes, bytes, func(x, y uint64) uint64 { return -bit(x == y) })
	case "PMOVMSKB", "MOVMSKPS", "MOVMSKPD":
		bytes := map[byte]int{'B': 1, 'S': 4, 'D': 8}[name[len(name)-1]]
		return func(s *State) {
			v, mask := s.vector(f.last), uint64(0)
			for i := range f.last.bytes / bytes {
				mask |= uint64(v[(i+1)*bytes-1]>>7) << i
			}
			s.put(f.to, mask)
		}
	case "PBROADCASTB", "PBROADCASTD", "PBROADCASTQ", "BROADCASTSS", "BROADCASTSD":
		bytes := map[string]int{"TB": 1, "TD": 4, "TQ": 8, "SS": 4, "SD": 8}[name[len(name)-2:]]
		return func(s *State) {
			v := s.vector(f.last)
			for i := range v {
				v[i] = v[i%bytes]
			}
			f.put(s, v)
		}
	case "PUNPCKLBW", "PUNPCKLWD", "PUNPCKLDQ", "UNPCKLPS", "PUNPCKLQDQ", "UNPCKLPD", "MOVLHPS", "MOVHPS", "MOVHPD":
		bytes := map[string]int{"PUNPCKLBW": 1, "PUNPCKLWD": 2, "PUNPCKLDQ": 4, "UNPCKLPS": 4}[name]
		return f.pick([...]int{bytes, 8}[bit(bytes == 0)], func(i, n int) int { return i/2 + i%2*n })
	case "UNPCKHPD", "PUNPCKHQDQ":
		return f.pick(8, func(i, n int) int { return 1 + i*n })
	case "MOVHLPS":
		return f.pick(8, func(i, n int) int { return 1 + (1-i)*n })
	case "SHUFPD":
		return f.pick(8, func(i, n int) int { return int(f.control>>i&1) + i*n })
	case "SHUFPS":
		return f.pick(4, func(i, n int) int { return int(f.control>>(2*i)&3) + i/2*n })
	case "PSHUFD":
		return f.pick(4, func(i, n int) int { return int(f.control>>(2*i)&3) + n })
	}
	return floatX86(name, f)
}

// floatX86 knows arithmetic, comparison and conversion of floats.
func floatX86(name string, f *vectorForm) func(*State) {
	sizeOf := func(format string) int { return map[string]int{"SS": 4, "PS": 4, "SD": 8, "PD": 8}[format] }
	stem, format := name[:len(name)-2], name[len(name)-2:]
	bytes, count := sizeOf(format), 1
	if name == "CVTTSS2SI" || name == "CVTTSD2SI" {
		bytes, limit := sizeOf(name[4:6]), math.Ldexp(1, 8*f.to.bytes-1)
		return func(s *State) {
			value := toFloat(s.get(f.last), bytes)
			if !(value > -limit && value < limit) {
				value = -limit
			}
			s.put(f.to, uint64(int64(value)))
		}
	}
	if bytes == 0 {
		return nil
	}
	if format[0] == 'P' {
		count = f.to.bytes / bytes
	}
	onFloats := func(compute func(x, y float64) float64) func(*State) {
		return f.lanes(count, bytes, func(x, y uint64) uint64 { return fromFloat(compute(toFloat(x, bytes), toFloat(y, bytes)), bytes) })
	}
	switch stem {
	case "ADD", "SUB", "MUL", "DIV":
		return onFloats(arithmetic[stem])
	case "SQRT":
		return onFloats(func(_, y float64) float64 { return math.Sqrt(y) })
	case "MIN":
		return onFloats(func(x, y float64) float64 { return [...]float64{y, x}[bit(x < y)] })
	case "MAX":
		return onFloats(func(x, y float64) float64 { return [...]float64{y, x}[bit(x > y)] })
	case "CMP":
		return f.lanes(count, bytes, func(xBits, yBits uint64) uint64 {
			x, y := toFloat(xBits, bytes), toFloat(yBits, bytes)
			unordered := x != x || y != y
			holds := [...]bool{x == y, x < y, x <= y, unordered}[f.control&3] != (f.control&4 != 0)
			return -bit(holds != (unordered && f.control&8 != 0))
		})
	case "COMI", "UCOMI":
		return func(s *State) {
			x, y := toFloat(s.get(f.first), bytes), toFloat(s.get(f.last), bytes)
			unordered := x != x || y != y
			s.Flags = carryFlag*bit(x < y || unordered) | zeroFlag*bit(x == y || unordered) | parityFlag*bit(unordered)
		}
	case "CVTSI2", "CVTSS2", "CVTSD2":
		from := sizeOf(stem[3:5])
		return func(s *State) {
			v, value := s.vector(f.first), fromInteger(signed(s.get(f.last), min(f.last.bytes, 8)), bytes)
			if from != 0 {
				value = fromFloat(toFloat(s.get(f.last), from), bytes)
			}
			v.setLane(0, bytes, value)
			f.put(s, v)
		}
	}
	return fusedX86(stem, f, count, bytes)
}

// fusedX86 knows names such as FNMADD231, whose digits say which operands are the factors and the addend.
func fusedX86(stem string, f *vectorForm, count, bytes int) func(*State) {
	kind := strings.TrimRight(stem, "123")
	signs, isFused := map[string][2]float64{"FMADD": {1, 1}, "FMSUB": {1, -1}, "FNMADD": {-1, 1}, "FNMSUB": {-1, -1}}[kind]
	if order := stem[len(kind):]; isFused {
		return func(s *State) {
			sources := [...]Vector{s.vector(f.to), s.vector(f.first), s.vector(f.last)}
			v := sources[0]
			for i := range count {
				term := func(n int) float64 { return toFloat(sources[order[n]-'1'].lane(i, bytes), bytes) }
				v.setLane(i, bytes, fused(signs[0]*term(0), term(1), signs[1]*term(2), bytes))
			}
			f.put(s, v)
		}
	}
	return nil
}
