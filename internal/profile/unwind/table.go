package unwind

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"
	"sort"
)

// A Table is the call frame information of one ELF file. A nil Table knows no frames.
// It is not safe for concurrent use.
type Table struct {
	machine   elf.Machine
	functions []function
	rows      map[uint64]*row
}

// A function is a frame description entry: a range of code and the program for its rows.
type function struct {
	start, end uint64
	common     *common
	program    []byte
	kind       functionKind
}

// A common is a common information entry, which many functions share.
type common struct {
	codeAlignment, returnColumn uint64
	dataAlignment               int64
	addressEncoding             byte
	augmented, signalFrame      bool
	program                     []byte
}

// Load indexes a file's .eh_frame, and Go's .debug_frame. It returns nil for a file of another machine.
func Load(file *elf.File) *Table {
	if file.Class != elf.ELFCLASS64 || file.Data != elf.ELFDATA2LSB || file.Machine != elf.EM_X86_64 && file.Machine != elf.EM_AARCH64 {
		return nil
	}
	t := parse(file.Machine, nil, 0)
	if section := file.Section(".eh_frame"); section != nil {
		if data, err := section.Data(); err == nil {
			t = parse(file.Machine, data, section.Addr)
		}
	}
	t.add(goFunctions(file))
	return t
}

func (t *Table) add(functions []function) {
	t.functions = append(t.functions, functions...)
	slices.SortFunc(t.functions, func(a, b function) int { return cmp.Compare(a.start, b.start) })
}

// parse indexes the entries of a section that is linked at address, up to the first damage.
func parse(machine elf.Machine, section []byte, address uint64) *Table {
	t := &Table{machine: machine, rows: map[uint64]*row{}}
	var functions []function
	commons := map[uint64]*common{}
	for in := (cursor{data: section}); in.more(); {
		offset := in.offset
		entry := cursor{data: in.take(in.fixed(4))}
		// The first field is zero in a common entry, and otherwise the distance back to one.
		distance := entry.fixed(4)
		if entry.failed {
			continue
		}
		if distance == 0 {
			commons[offset] = parseCommon(&entry)
		} else if c := commons[offset+4-distance]; c != nil {
			const formatBits, absolute, pcRelative = 0x0f, 0x00, 0x10
			start := entry.encoded(c.addressEncoding)
			if base := c.addressEncoding &^ formatBits; base == pcRelative {
				start += address + offset + 8
			} else if base != absolute {
				continue
			}
			end := start + entry.encoded(c.addressEncoding)
			if c.augmented {
				entry.take(entry.unsigned())
			}
			if !entry.failed && start < end {
				functions = append(functions, function{start, end, c, entry.rest(), described})
			}
		}
	}
	t.add(functions)
	return t
}

func parseCommon(in *cursor) *common {
	version := in.fixed(1)
	augmentation, _, _ := bytes.Cut(in.rest(), []byte{0})
	in.take(uint64(len(augmentation)) + 1)
	c := &common{codeAlignment: in.unsigned(), dataAlignment: in.signed()}
	if version == 1 {
		c.returnColumn = in.fixed(1)
	} else {
		c.returnColumn = in.unsigned()
	}
	var data cursor
	for i, letter := range augmentation {
		switch {
		case letter == 'z' && i == 0:
			c.augmented, data = true, cursor{data: in.take(in.unsigned())}
		case letter == 'R':
			c.addressEncoding = byte(data.fixed(1))
		case letter == 'P':
			data.encoded(byte(data.fixed(1)))
		case letter == 'L':
			data.fixed(1)
		case letter == 'S':
			c.signalFrame = true
		case letter != 'B' && letter != 'G': // arm64's signing key and tagged stack
			return nil
		}
	}
	if in.failed || data.failed || version != 1 && version != 3 {
		return nil
	}
	c.program = in.rest()
	return c
}

// function returns the entry that covers a link-time address, or nil.
func (t *Table) function(address uint64) *function {
	if t == nil {
		return nil
	}
	i := sort.Search(len(t.functions), func(i int) bool { return t.functions[i].start > address }) - 1
	if i < 0 || address >= t.functions[i].end {
		return nil
	}
	return &t.functions[i]
}

// row returns the rules at a link-time address, or nil.
func (t *Table) row(address uint64) *row {
	if t == nil {
		return nil
	}
	r, cached := t.rows[address]
	if !cached {
		if f := t.function(address); f != nil {
			r = f.row(address)
			if r != nil {
				r.kind = f.kind
			}
		}
		const maxCached = 1 << 14
		if len(t.rows) >= maxCached {
			clear(t.rows)
		}
		t.rows[address] = r
	}
	return r
}

// A cursor reads DWARF's encodings in turn. Past the end it gives zeros and sets failed.
type cursor struct {
	data   []byte
	offset uint64
	failed bool
}

func (c *cursor) more() bool   { return !c.failed && len(c.rest()) > 0 }
func (c *cursor) rest() []byte { return c.data[c.offset:] }

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.rest())) {
		c.failed = true
		return nil
	}
	c.offset += size
	return c.data[c.offset-size : c.offset]
}

func (c *cursor) fixed(size uint64) (value uint64) {
	for i, b := range c.take(size) {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func (c *cursor) leb128() (value uint64, width uint) {
	for {
		b := c.fixed(1)
		value |= (b & 0x7f) << width
		if width += 7; b < 0x80 {
			return value, min(width, 64)
		}
	}
}

func (c *cursor) unsigned() uint64 {
	value, _ := c.leb128()
	return value
}

func (c *cursor) signed() int64 {
	value, width := c.leb128()
	return int64(value<<(64-width)) >> (64 - width)
}

// encoded reads a value in a DW_EH_PE format, and leaves its base to the caller.
func (c *cursor) encoded(encoding byte) uint64 {
	switch encoding & 0x0f {
	case 0x00, 0x04, 0x0c:
		return c.fixed(8)
	case 0x01:
		return c.unsigned()
	case 0x02:
		return c.fixed(2)
	case 0x03:
		return c.fixed(4)
	case 0x09:
		return uint64(c.signed())
	case 0x0a:
		return uint64(int16(c.fixed(2)))
	case 0x0b:
		return uint64(int32(c.fixed(4)))
	}
	c.failed = true
	return 0
}
