package jit

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/object"
)

var errDamaged = errors.New("not a 64-bit object whose sections have their addresses")

// A linker turns an object whose sections have been given their addresses into an executable.
type linker struct {
	image    []byte
	header   elf.Header64
	sections []elf.Section64
	names    []string
	// bases are what a symbol of each section is relative to: its address, or its place in the
	// debug section that it becomes a part of.
	bases []uint64
}

// Link returns a registered object as an executable, with the code and data that the process has. The
// result is for reading: it has no entry point.
func Link(registered []byte, read Memory) ([]byte, error) {
	l := &linker{image: slices.Clone(registered)}
	file, err := object.Read(bytes.NewReader(registered))
	if err != nil || file.Class != elf.ELFCLASS64 || file.Data != elf.ELFDATA2LSB || file.Type != elf.ET_REL {
		return nil, errDamaged
	}
	l.sections = make([]elf.Section64, len(file.Sections))
	if !l.decode(0, &l.header) || !l.decode(l.header.Shoff, l.sections) {
		return nil, errDamaged
	}
	var segments []elf.Prog64
	sizes := map[string]uint64{}
	for i, s := range file.Sections {
		l.names, l.bases = append(l.names, s.Name), append(l.bases, s.Addr)
		switch contents := l.contents(i); {
		case l.isDebug(i):
			l.bases[i] = sizes[s.Name]
			sizes[s.Name] += uint64(len(contents))
		case s.Flags&elf.SHF_ALLOC != 0 && s.Addr != 0 && len(contents) > 0 && read(s.Addr, contents):
			flags := elf.PF_R
			if s.Flags&elf.SHF_EXECINSTR != 0 {
				flags |= elf.PF_X
			}
			segments = append(segments, elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(flags), Off: s.Offset, Vaddr: s.Addr, Filesz: s.FileSize, Memsz: s.FileSize, Align: 1})
		default: // it was not loaded
			l.sections[i].Flags &^= uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR)
		}
	}
	if !slices.ContainsFunc(segments, func(p elf.Prog64) bool { return p.Flags&uint32(elf.PF_X) != 0 }) {
		return nil, errDamaged
	}
	l.relocate(l.placeSymbols())
	l.joinDebugSections()
	l.header.Type, l.header.Phoff = uint16(elf.ET_EXEC), uint64(len(l.image))
	l.header.Phnum, l.header.Phentsize = uint16(len(segments)), uint16(binary.Size(elf.Prog64{}))
	l.encode(l.header.Shoff, l.sections)
	l.encode(0, &l.header)
	return binary.Append(l.image, binary.LittleEndian, segments)
}

func (l *linker) decode(offset uint64, value any) bool {
	_, err := binary.Decode(l.image[min(offset, uint64(len(l.image))):], binary.LittleEndian, value)
	return err == nil
}

// encode writes back what decode has read.
func (l *linker) encode(offset uint64, value any) {
	_, _ = binary.Encode(l.image[offset:], binary.LittleEndian, value)
}

// contents returns a section's bytes in the image, or nothing if it has none there.
func (l *linker) contents(section int) []byte {
	s, size := l.sections[section], uint64(len(l.image))
	if elf.SectionType(s.Type) == elf.SHT_NOBITS || s.Off > size || s.Size > size-s.Off {
		return nil
	}
	return l.image[s.Off : s.Off+s.Size]
}

func (l *linker) isDebug(section int) bool {
	s := l.sections[section]
	return elf.SectionType(s.Type) == elf.SHT_PROGBITS && elf.SectionFlag(s.Flags)&elf.SHF_ALLOC == 0 && strings.HasPrefix(l.names[section], ".debug_")
}

// placeSymbols gives the symbols their final values, and returns them.
func (l *linker) placeSymbols() (symbols []elf.Sym64) {
	table := slices.IndexFunc(l.sections, func(s elf.Section64) bool { return elf.SectionType(s.Type) == elf.SHT_SYMTAB })
	if table < 0 || len(l.contents(table)) == 0 {
		return nil
	}
	symbols = make([]elf.Sym64, len(l.contents(table))/elf.Sym64Size)
	l.decode(l.sections[table].Off, symbols)
	for i, symbol := range symbols {
		if int(symbol.Shndx) < len(l.bases) {
			symbols[i].Value += l.bases[symbol.Shndx]
		}
	}
	l.encode(l.sections[table].Off, symbols)
	return symbols
}

// relocate applies the relocations of the debug sections. The process has applied the others.
func (l *linker) relocate(symbols []elf.Sym64) {
	widths := map[uint32]uint64{uint32(elf.R_X86_64_64): 8, uint32(elf.R_X86_64_32): 4}
	if elf.Machine(l.header.Machine) == elf.EM_AARCH64 {
		widths = map[uint32]uint64{uint32(elf.R_AARCH64_ABS64): 8, uint32(elf.R_AARCH64_ABS32): 4}
	}
	for i, s := range l.sections {
		if elf.SectionType(s.Type) != elf.SHT_RELA {
			continue
		}
		relocations := make([]elf.Rela64, len(l.contents(i))/binary.Size(elf.Rela64{}))
		if l.sections[i] = (elf.Section64{}); int(s.Info) >= len(l.sections) || !l.isDebug(int(s.Info)) || !l.decode(s.Off, relocations) {
			continue
		}
		target := l.contents(int(s.Info))
		for _, r := range relocations {
			if symbol, width := int(elf.R_SYM64(r.Info)), widths[elf.R_TYPE64(r.Info)]; symbol < len(symbols) && r.Off < uint64(len(target)) {
				copy(target[r.Off:], binary.LittleEndian.AppendUint64(nil, symbols[symbol].Value+uint64(r.Addend))[:width])
			}
		}
	}
}

// joinDebugSections makes one section of those with one name, as inline functions each have their own.
func (l *linker) joinDebugSections() {
	parts := map[string][]int{}
	for i, name := range l.names {
		if l.isDebug(i) {
			parts[name] = append(parts[name], i)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if len(parts[name]) == 1 {
			continue
		}
		joined := l.sections[parts[name][0]]
		var contents []byte
		for _, i := range parts[name] {
			contents, l.sections[i] = append(contents, l.contents(i)...), elf.Section64{}
		}
		joined.Off, joined.Size = uint64(len(l.image)), uint64(len(contents))
		l.image, l.sections[parts[name][0]] = append(l.image, contents...), joined
	}
}
