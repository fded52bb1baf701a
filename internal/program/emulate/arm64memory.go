package emulate

import "github.com/whyopt/whyopt/internal/program/code"

// prepareAccessARM64 handles loads and stores.
func (in *Instruction) prepareAccessARM64(w a64) {
	bytes, registers, stride := in.Bytes, []uint64{w.rd()}, w.signedField(20, 12)
	// extendsTo is the size to which a load extends its sign, or 0.
	extendsTo := 0
	switch {
	case in.Operation == code.OpPrefetch:
		return
	case w.is(0xbe000000, 0x0c000000): // ld1 to ld4, of which only the advance is known
		registers, stride = nil, uint64(bytes)
		if w.bit(23) && w.rm() != zeroRegister {
			in.stride = code.Registers(code.Register(w.rm()))
			in.advance = func(s *State) { s.General[w.rn()] += s.General[w.rm()] }
			return
		}
	case in.Loads && in.Stores:
		in.run = w.atomic(bytes)
		return
	case w.is(0x3fa00000, 0x08200000), bytes > 16 && !w.is(0xfe000000, 0xac000000): // exclusive pairs, and what is no instruction
		in.opaque = true
		return
	case w.is(0x3a000000, 0x28000000):
		bytes, registers = bytes/2, append(registers, w.ra())
		if stride = w.signedField(21, 15) * uint64(bytes); w.field(31, 30) == 1 {
			extendsTo = 8
		}
	case w.is(0xff000000, 0x98000000):
		extendsTo = 8
	case w.is(0x3f200c00, 0x38200000): // ldapr
	case w.is(0x3f200400, 0x38200400): // with pointer authentication
		in.opaque = true
		return
	case w.is(0x3e800000, 0x38800000), w.is(0x3f800000, 0x19800000):
		extendsTo = 8 >> w.field(22, 22)
	}
	if !in.Advances.IsEmpty() {
		in.advance = func(s *State) { s.General[w.rn()] += stride }
	}
	if registers == nil {
		return
	}
	in.run = func(s *State) {
		for i, r := range registers {
			switch loaded, address := s.loaded[i*bytes:][:bytes], s.address+uint64(i*bytes); {
			case w.bit(26) && in.Loads:
				s.Vectors[r] = Vector{}
				copy(s.Vectors[r][:], loaded)
			case w.bit(26):
				s.Memory.store(address, s.Vectors[r][:bytes])
			case in.Stores:
				s.store(address, s.x(r, 8), bytes)
			case extendsTo != 0:
				s.setX(r, uint64(signed(number(loaded), bytes)), extendsTo)
			default:
				s.setX(r, number(loaded), 8)
			}
		}
		if in.Exclusive && in.Stores { // nothing comes between it and its load
			s.setX(w.rm(), 0, 4)
		}
	}
}

// atomic knows cas, swp, and ldadd to ldset.
func (w a64) atomic(bytes int) func(*State) {
	switch operation := w.field(15, 12); {
	case w.is(0x3fa07c00, 0x08a07c00):
		return func(s *State) {
			old := number(s.loaded[:bytes])
			if old == s.x(w.rm(), bytes) {
				s.store(s.address, s.x(w.rd(), 8), bytes)
			}
			s.setX(w.rm(), old, 8)
		}
	case w.is(0x3f200c00, 0x38200000) && (operation < 4 || operation == 8):
		return func(s *State) {
			old, value := number(s.loaded[:bytes]), s.x(w.rm(), 8)
			s.store(s.address, [...]uint64{old + value, old &^ value, old ^ value, old | value, 8: value}[operation], bytes)
			s.setX(w.rd(), old, 8)
		}
	}
	return nil
}
