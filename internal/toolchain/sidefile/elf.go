package sidefile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/program/object"
)

// A layout gives the offsets of the ELF fields that differ between 32 and 64 bits.
type layout struct {
	word                                 int // bytes in an address
	tableOffset, entrySize, count, names int // in the file's header
	flags, offset, size, link, alignment int // in a section's header
}

func layoutOf(class elf.Class) layout {
	if class == elf.ELFCLASS32 {
		return layout{word: 4, tableOffset: 32, entrySize: 46, count: 48, names: 50, flags: 8, offset: 16, size: 20, link: 24, alignment: 32}
	}
	return layout{word: 8, tableOffset: 40, entrySize: 58, count: 60, names: 62, flags: 8, offset: 24, size: 32, link: 40, alignment: 48}
}

// extendSection returns an ELF image in which the unallocated section name, created if need be,
// ends with data. The section and the tables that describe it are written anew past the end of
// the image, so no byte that a loader or a relocation refers to moves.
func extendSection(image []byte, name string, data []byte) ([]byte, error) {
	file, err := object.Read(bytes.NewReader(image))
	if err != nil {
		return nil, fmt.Errorf("the output is not ELF: %w", err)
	}
	if len(file.Sections) == 0 {
		return nil, errors.New("the output has no sections")
	}
	at, order := layoutOf(file.Class), file.ByteOrder
	get, put := wordAccess(order, at.word)
	entrySize := int(order.Uint16(image[at.entrySize:]))
	table := slices.Clone(image[get(image[at.tableOffset:]):][:entrySize*len(file.Sections)])
	store := func(index int, content []byte) {
		put(table[index*entrySize+at.offset:], len(image))
		put(table[index*entrySize+at.size:], len(content))
		image = append(image, content...)
	}

	// A section in a group belongs to one function, and goes when that does.
	index := slices.IndexFunc(file.Sections, func(s *elf.Section) bool {
		return s.Name == name && s.Flags&(elf.SHF_GROUP|elf.SHF_LINK_ORDER) == 0
	})
	if index >= 0 {
		old, err := file.Sections[index].Data()
		if err != nil {
			return nil, err
		}
		data = append(old, data...)
		put(table[index*entrySize+at.flags:], int(file.Sections[index].Flags&^elf.SHF_COMPRESSED))
	} else {
		namesIndex := int(order.Uint16(image[at.names:]))
		if namesIndex == int(elf.SHN_XINDEX) {
			namesIndex = int(order.Uint32(table[at.link:]))
		}
		names, err := file.Sections[namesIndex].Data()
		if err != nil {
			return nil, err
		}
		index = len(file.Sections)
		entry := make([]byte, entrySize)
		order.PutUint32(entry, uint32(len(names)))
		order.PutUint32(entry[4:], uint32(elf.SHT_PROGBITS))
		table = append(table, entry...)
		store(namesIndex, append(names, name+"\x00"...))
		if count := index + 1; count < int(elf.SHN_LORESERVE) {
			order.PutUint16(image[at.count:], uint16(count))
		} else {
			order.PutUint16(image[at.count:], 0)
			put(table[at.size:], count)
		}
	}
	put(table[index*entrySize+at.alignment:], 1)
	store(index, data)
	image = append(image, make([]byte, -len(image)&(at.word-1))...)
	put(image[at.tableOffset:], len(image))
	return append(image, table...), nil
}

func wordAccess(order binary.ByteOrder, size int) (get func([]byte) int, put func([]byte, int)) {
	if size == 4 {
		return func(b []byte) int { return int(order.Uint32(b)) }, func(b []byte, n int) { order.PutUint32(b, uint32(n)) }
	}
	return func(b []byte) int { return int(order.Uint64(b)) }, func(b []byte, n int) { order.PutUint64(b, uint64(n)) }
}
