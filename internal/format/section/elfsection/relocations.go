package elfsection

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"

	"github.com/whyopt/whyopt/internal/format/section"
)

// sectionCREL is the type of LLVM's compact relocations.
const sectionCREL elf.SectionType = 0x40000014

// A relocation is an entry of any of the three encodings. Symbols are numbered from 1.
type relocation struct {
	offset, symbol, addend uint64
	kind                   uint32
}

// relocate returns what the addresses in an object's data point to, by their offsets. It also fills
// in the distances that the assembler left to the linker. starts holds the offset in data of each
// section that it was made of.
func relocate(f *elf.File, data []byte, starts map[uint32]uint64) (map[uint64]section.Target, error) {
	symbols, err := f.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	targets := map[uint64]section.Target{}
	for _, s := range f.Sections {
		start, ours := starts[s.Info]
		if !ours {
			continue
		}
		entries, err := relocationsIn(f, s)
		if err != nil {
			return nil, err
		}
		for _, r := range entries {
			// ld -r leaves the null symbol for a function that it dropped.
			if r.symbol == 0 || r.symbol > uint64(len(symbols)) || r.offset >= uint64(len(data))-start {
				continue
			}
			symbol, at := symbols[r.symbol-1], start+r.offset
			if symbol.Section == elf.SHN_UNDEF || int(symbol.Section) >= len(f.Sections) {
				continue
			}
			switch value := symbol.Value + r.addend; {
			case f.Machine == elf.EM_LOONGARCH && elf.R_LARCH(r.kind) == elf.R_LARCH_ADD_ULEB128:
				addToULEB128(data[at:], value)
			case f.Machine == elf.EM_LOONGARCH && elf.R_LARCH(r.kind) == elf.R_LARCH_SUB_ULEB128:
				addToULEB128(data[at:], -value)
			default:
				targets[at] = section.Target{Section: f.Sections[symbol.Section].Name, Offset: value}
			}
		}
	}
	return targets, nil
}

// addToULEB128 adds to the number that data starts with, modulo what its bytes can hold.
func addToULEB128(data []byte, amount uint64) {
	value, size := binary.Uvarint(data)
	value += amount
	for i := range size {
		data[i], value = data[i]&0x80|byte(value)&0x7f, value>>7
	}
}

// relocationsIn returns nothing for a section of another type.
func relocationsIn(f *elf.File, s *elf.Section) (entries []relocation, err error) {
	if s.Type != elf.SHT_RELA && s.Type != elf.SHT_REL && s.Type != sectionCREL {
		return nil, nil
	}
	data, err := s.Data()
	if err != nil {
		return nil, err
	}
	if s.Type == sectionCREL {
		return compactRelocations(bytes.NewReader(data))
	}
	word, symbolShift := 8, 32
	read := f.ByteOrder.Uint64
	if f.Class == elf.ELFCLASS32 {
		word, symbolShift = 4, 8
		read = func(b []byte) uint64 { return uint64(f.ByteOrder.Uint32(b)) }
	}
	size := 2 * word
	if s.Type == elf.SHT_RELA {
		size += word
	}
	for ; len(data) >= size; data = data[size:] {
		info := read(data[word:])
		r := relocation{offset: read(data), symbol: info >> symbolShift, kind: uint32(info & (1<<symbolShift - 1))}
		if s.Type == elf.SHT_RELA {
			r.addend = read(data[2*word:])
		}
		entries = append(entries, r)
	}
	return entries, nil
}

// compactRelocations reads CREL. Its header holds the count, whether there are addends, and a shift
// of the offsets. An entry is the step of the offset above one bit for each other field, and then
// the signed steps of the fields whose bits are set.
func compactRelocations(data *bytes.Reader) (entries []relocation, err error) {
	header, err := binary.ReadUvarint(data)
	if err != nil {
		return nil, err
	}
	fields, shift := 2+header>>2&1, header&3
	var offset uint64
	var values [3]uint64 // symbol, kind and addend
	for range header >> 3 {
		lead, err := binary.ReadUvarint(data)
		if err != nil {
			return nil, err
		}
		offset += lead >> fields
		for field := range fields {
			if lead>>field&1 == 0 {
				continue
			}
			before := data.Len()
			step, err := binary.ReadUvarint(data)
			if err != nil {
				return nil, err
			}
			unused := max(64-7*(before-data.Len()), 0)
			values[field] += uint64(int64(step) << unused >> unused)
		}
		entries = append(entries, relocation{offset: offset << shift, symbol: values[0], kind: uint32(values[1]), addend: values[2]})
	}
	return entries, nil
}
