// Package elfsection opens the .debug_whyopt section of an ELF file. It stands apart from package
// section so that the plugin need not link an ELF reader.
package elfsection

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/remark"
)

// ErrAbsent says that a file has no such section.
var ErrAbsent = errors.New("no " + section.Name + " section")

// Open reads the section of a linked binary, a separate debug file or an object file. In an object
// file, addresses are offsets into the section that each copy names. The result does not use f.
func Open(f *elf.File) (*section.Section, error) {
	var (
		data   []byte
		layout section.Layout
		starts = map[uint32]uint64{} // in data, by section index
	)
	for i, s := range f.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 {
			layout.Code = append(layout.Code, remark.Range{remark.Address(s.Addr), remark.Address(s.Addr + s.Size)})
		}
		if s.Name != section.Name && s.Name != ".z"+section.Name[1:] || s.Type == elf.SHT_NOBITS {
			continue
		}
		part, err := s.Data()
		if err != nil {
			return nil, fmt.Errorf("%w: %w; rebuild the binary with whyopt build", section.ErrDamaged, err)
		}
		if starts[uint32(i)] = uint64(len(data)); data == nil {
			data = part
		} else {
			data = append(data, part...)
		}
	}
	if len(starts) == 0 {
		return nil, ErrAbsent
	}
	if f.Type == elf.ET_REL {
		var err error
		if layout.Relocations, err = relocate(f, data, starts); err != nil {
			return nil, fmt.Errorf("reading the relocations of %s: %w", section.Name, err)
		}
	}
	return section.Open(data, layout)
}
