package code

import (
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

const stubSuffix = "@plt"

// A relocation is what the loader writes into a pointer: a symbol's address, or else target.
type relocation struct {
	symbol string
	target remark.Address
}

func (b *Binary) readRelocations() map[remark.Address]relocation {
	const entrySize = 24
	symbols, _ := b.program.DynamicSymbols() // a static program has none
	relocations := map[remark.Address]relocation{}
	for _, s := range b.program.Sections {
		if s.Type != elf.SHT_RELA || s.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		for entries := b.program.Raw(s); len(entries) >= entrySize; entries = entries[entrySize:] {
			word := func(i int) uint64 { return binary.LittleEndian.Uint64(entries[8*i:]) }
			r := relocation{target: remark.Address(word(2))}
			if index := int(elf.R_SYM64(word(1))); index > 0 && index <= len(symbols) {
				r = relocation{symbol: symbols[index-1].Name}
			}
			relocations[remark.Address(word(0))] = r
		}
	}
	return relocations
}

// pointerAt returns what a pointer in the program's data holds once it is loaded.
func (b *Binary) pointerAt(slot remark.Address) relocation {
	if r, relocated := b.relocations()[slot]; relocated {
		return r
	}
	if data := b.bytesAt(slot); len(data) >= 8 {
		return relocation{target: remark.Address(binary.LittleEndian.Uint64(data))}
	}
	return relocation{}
}

// calleeThrough returns the symbol that a slot of the global offset table is bound to. Any other
// pointer may change as the program runs.
func (b *Binary) calleeThrough(slot remark.Address, functions []*Function) string {
	for _, s := range b.program.Sections {
		if uint64(slot)-s.Addr < s.Size && strings.HasPrefix(s.Name, ".got") {
			r := b.pointerAt(slot)
			if f := functionAt(functions, r.target); f != nil && f.Range.Start() == r.target {
				return f.Symbol
			}
			return r.symbol
		}
	}
	return ""
}

func (b *Binary) stubSections() []remark.Range {
	var ranges []remark.Range
	for _, s := range b.program.Sections {
		if s.Name == ".iplt" || s.Name == ".plt" || strings.HasPrefix(s.Name, ".plt.") {
			ranges = append(ranges, remark.Range{remark.Address(s.Addr), remark.Address(s.Addr + s.Size)})
		}
	}
	return ranges
}

// readStubs names the PLT's entries by the slots that they jump through, since each linker lays
// them out its own way. An entry runs to the next one.
func (b *Binary) readStubs(sections []remark.Range, functions []*Function) []*Function {
	var stubs []*Function
	for _, section := range sections {
		instructions := b.decode(nil, section)
		first := 0
		for i, in := range instructions {
			if i == first && in.Class&Nop != 0 {
				first++
			}
			if in.Flow == Next || in.Flow == Call {
				continue
			}
			if callee := b.calleeThrough(b.slotOf(instructions[first:i+1]), functions); callee != "" {
				stubs = append(stubs, &Function{Symbol: callee + stubSuffix, Range: remark.Range{instructions[first].Address, section.End()}})
			}
			first = i + 1
		}
	}
	return stubs
}
