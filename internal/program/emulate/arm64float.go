package emulate

import "math"

// float knows the common scalar instructions of single and double precision.
func (w a64) float() func(a64, *State) {
	if w.bit(23) || !w.bit(21) && !w.bit(24) {
		return nil
	}
	bytes := 4 << w.field(22, 22)
	raw := func(s *State, register uint64) uint64 { return s.Vectors[register].lane(0, bytes) }
	get := func(s *State, register uint64) float64 { return toFloat(raw(s, register), bytes) }
	// to makes a meaning of a function that gives the destination's bits.
	to := func(f func(s *State) uint64) func(a64, *State) {
		return func(w a64, s *State) {
			var v Vector
			putNumber(v[:], f(s))
			s.Vectors[w.rd()] = v
		}
	}
	compare := func(s *State, a, b float64) {
		unordered := a != a || b != b
		s.setNZCV(a < b, a == b, a >= b || unordered, unordered)
	}
	sign := uint64(1) << (8*bytes - 1)
	switch {
	case w.bit(24):
		addend, product := 1-2*float64(w.field(21, 21)), 1-2*float64(w.field(21, 21)^w.field(15, 15))
		return to(func(s *State) uint64 {
			return fused(product*get(s, w.rn()), get(s, w.rm()), addend*get(s, w.ra()), bytes)
		})
	case w.field(15, 10) == 0:
		return w.conversion(bytes, to)
	case w.field(11, 10) == 1:
		return func(w a64, s *State) {
			if s.holds(w.field(15, 12)) {
				compare(s, get(s, w.rn()), get(s, w.rm()))
			} else {
				s.Flags = w.field(3, 0) << 28
			}
		}
	case w.field(11, 10) == 2 && w.field(15, 12) < 4:
		compute := arithmetic[[...]string{"MUL", "DIV", "ADD", "SUB"}[w.field(15, 12)]]
		return to(func(s *State) uint64 { return fromFloat(compute(get(s, w.rn()), get(s, w.rm())), bytes) })
	case w.field(11, 10) == 3:
		return to(func(s *State) uint64 { return raw(s, [...]uint64{w.rm(), w.rn()}[bit(s.holds(w.field(15, 12)))]) })
	case w.field(12, 10) == 4: // a sign, three bits of exponent and four of fraction
		value := math.Ldexp(float64(16+w.field(16, 13)), int(w.field(19, 17)^4)-7) * (1 - 2*float64(w.field(20, 20)))
		return to(func(*State) uint64 { return fromFloat(value, bytes) })
	case w.field(13, 10) == 8:
		return func(w a64, s *State) { compare(s, get(s, w.rn()), [...]float64{get(s, w.rm()), 0}[w.field(3, 3)]) }
	case w.field(14, 10) == 16 && w.field(20, 15) < 6: // fmov, fabs, fneg, fsqrt, and fcvt to single and double
		return to(func(s *State) uint64 {
			x, value := raw(s, w.rn()), get(s, w.rn())
			return [...]uint64{x, x &^ sign, x ^ sign, fromFloat(math.Sqrt(value), bytes), fromFloat(value, 4), fromFloat(value, 8)}[w.field(20, 15)]
		})
	}
	return nil
}

// conversion knows the moves and conversions between a general register and a float of a size.
func (w a64) conversion(bytes int, to func(func(*State) uint64) func(a64, *State)) func(a64, *State) {
	size := w.size()
	switch w.field(20, 16) {
	case 2:
		return to(func(s *State) uint64 { return fromInteger(signed(s.x(w.rn(), 8), size), bytes) })
	case 3:
		return to(func(s *State) uint64 { return fromInteger(s.x(w.rn(), size), bytes) })
	case 6:
		return func(w a64, s *State) { s.setX(w.rd(), s.Vectors[w.rn()].lane(0, bytes), size) }
	case 7:
		return to(func(s *State) uint64 { return s.x(w.rn(), size) })
	case 24, 25: // toward zero; what does not fit saturates, and is left unknown
		limit := math.Ldexp(1, 8*size-1)
		return func(w a64, s *State) {
			value := toFloat(s.Vectors[w.rn()].lane(0, bytes), bytes)
			if s.setX(w.rd(), uint64(int64(value)), size); !(math.Abs(value) < limit) || value < 0 && w.bit(16) {
				s.forget(w.rd())
			}
		}
	}
	return nil
}
