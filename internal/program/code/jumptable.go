package code

import (
	"encoding/binary"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// maxLookBack is how many instructions are searched for the one that sets a register.
const maxLookBack = 400

const maxTableEntries = 1 << 16

// A jumpTable holds the targets of an indirect jump. Each is base plus an entry times scale, or if
// entries have 8 bytes, the entry itself.
type jumpTable struct {
	address, base remark.Address
	entrySize     int
	scale         int64
	unsigned      bool
	// entries is known from a bounds check, or else 0.
	entries int
}

// jumpTargets returns, by the index of each indirect jump, those of the instructions that its table
// leads to. A jump without a known table is left out.
func (body *Body) jumpTargets() map[int][]int {
	tables := map[int][]jumpTable{}
	var starts []remark.Address
	for i := range body.Instructions {
		if body.Instructions[i].Flow != IndirectJump {
			continue
		}
		if body.binary.Machine == ARM64 {
			tables[i] = tablesARM64(body.Instructions, i)
		} else {
			tables[i] = tablesX86(body.Instructions, i)
		}
		for _, table := range tables[i] {
			starts = append(starts, table.address)
		}
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	targets, read := map[int][]int{}, map[jumpTable][]int{}
	for jump, candidates := range tables {
		for _, table := range candidates {
			if next, _ := slices.BinarySearch(starts, table.address+1); next < len(starts) {
				room := int(min(starts[next]-table.address, maxTableEntries)) / table.entrySize
				if table.entries == 0 || table.entries > room {
					table.entries = room
				}
			}
			if _, done := read[table]; !done {
				read[table] = body.readTable(table)
			}
			if len(read[table]) > 0 {
				targets[jump] = read[table]
				break
			}
		}
	}
	return targets
}

// readTable stops at the first entry that does not lead to an instruction of the function.
func (body *Body) readTable(table jumpTable) []int {
	var targets []int
	data := body.binary.bytesAt(table.address)
	for i := 0; (i < table.entries || table.entries == 0) && i < min(maxTableEntries, len(data)/table.entrySize); i++ {
		var target remark.Address
		if table.entrySize == 8 {
			target = body.binary.pointerAt(table.address + remark.Address(8*i)).target
		} else {
			var padded [8]byte
			copy(padded[:], data[i*table.entrySize:][:table.entrySize])
			entry := int64(binary.LittleEndian.Uint64(padded[:]))
			if unused := 64 - 8*table.entrySize; !table.unsigned {
				entry = entry << unused >> unused
			}
			target = table.base + remark.Address(entry*table.scale)
		}
		if index, found := body.indexOf(target); found {
			targets = append(targets, index)
		} else if !slices.ContainsFunc(body.Function.Ranges(), func(r remark.Range) bool { return r.End() == target }) {
			break // an unreachable case points just past the code
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// tablesX86 returns the tables that a jump may use, the likeliest first. It knows
//
//	jmp *table(,index,8), jmp *(base,index,8), and either with a mov before the jump
//	movslq (base,index,4),r; add base,r; jmp *r
func tablesX86(instructions []Instruction, jump int) []jumpTable {
	at, load := jump, instructions[jump].x86()
	for steps := 0; !load.memory; steps++ {
		register := load.rm
		if load.is(x86AddFrom) {
			register = load.reg
		} else if load.is(x86MoveTo) {
			register = load.reg
		}
		if at = writerX86(instructions[:at], register); at < 0 || steps > 3 {
			return nil
		}
		load = instructions[at].x86()
	}
	table := jumpTable{entrySize: 8, scale: 1, entries: boundX86(instructions[:at])}
	switch {
	case load.index == x86None:
		return nil
	case load.is(x86MoveSigned) && load.scale == 4:
		table.entrySize = 4
	case !load.is(0xff, x86MoveFrom) || load.scale != 8:
		return nil
	}
	if load.base == x86None {
		table.address = instructions[at].data
		return []jumpTable{table}
	}
	// The base is often set before a loop, so any lea into its register may be the one.
	var tables []jumpTable
	for distance := 1; distance < len(instructions) && len(tables) < 4; distance++ {
		if in := &instructions[(at-distance+len(instructions))%len(instructions)]; in.data != 0 {
			if e := in.x86(); e.is(x86LEA) && e.reg == load.base {
				table.address, table.base = in.data, in.data
				tables = append(tables, table)
			}
		}
	}
	return tables
}

// boundCheck returns the compare and the branch that lead straight to the end of the instructions.
func boundCheck(instructions []Instruction) (compare, branch *Instruction) {
	const reach = 6
	for i := len(instructions) - 1; i > max(0, len(instructions)-reach); i-- {
		if flow := instructions[i].Flow; flow == Branch {
			return &instructions[i-1], &instructions[i]
		} else if flow != Next {
			break
		}
	}
	return nil, nil
}

func boundX86(instructions []Instruction) int {
	compare, branch := boundCheck(instructions)
	if compare == nil {
		return 0
	}
	const above, compareExtension = 7, 7
	e := compare.x86()
	if branch.x86().opcode&0x0f != above || !e.is(x86CompareAL, x86CompareAX) && !(e.is(0x80, 0x81, 0x83) && e.extension() == compareExtension) {
		return 0
	}
	if e.is(x86CompareAL, 0x80) {
		return int(uint8(e.immediate)) + 1
	}
	return int(max(0, e.immediate+1))
}

// tablesARM64 returns the tables that a jump may use, the likeliest first. It knows
//
//	ldr r, [table, index, lsl #3]; br r
//	ldrb, ldrh or ldrsw entry, [table, index]; adr base, label; add r, base, entry; br r
func tablesARM64(instructions []Instruction, jump int) []jumpTable {
	at := writerARM64(instructions[:jump], instructions[jump].a64().rn())
	if at < 0 {
		return nil
	}
	table := jumpTable{unsigned: true}
	if add := instructions[at].a64(); add.is(0xff000000, 0x8b000000) {
		table.scale = 1 << add.bits(15, 10)
		if extended := add.bits(21, 21) == 1; extended {
			table.scale, table.unsigned = 1<<add.bits(12, 10), add.bits(15, 15) == 0
		}
		bases := addressesARM64(instructions, at, add.rn())
		if at = writerARM64(instructions[:at], add.rm()); at < 0 || bases == nil {
			return nil
		}
		table.base = bases[0]
	}
	load := instructions[at].a64()
	if !load.is(0x3f200c00, 0x38200800) {
		return nil
	}
	table.entrySize = 1 << load.bits(31, 30)
	table.unsigned = table.unsigned && load.bits(23, 23) == 0
	table.entries = boundARM64(instructions[:at])
	var tables []jumpTable
	for _, table.address = range addressesARM64(instructions, at, load.rn()) {
		tables = append(tables, table)
	}
	return tables
}

// addressesARM64 returns the constant addresses that a register is given, the nearest before at first.
func addressesARM64(instructions []Instruction, at int, register uint32) []remark.Address {
	var addresses []remark.Address
	for distance := 1; distance < len(instructions) && len(addresses) < 4; distance++ {
		i := (at - distance + len(instructions)) % len(instructions)
		switch w := instructions[i].a64(); {
		case w.rd() != register:
		case w.isADR():
			addresses = append(addresses, instructions[i].data)
		case w.isAddImmediate():
			if page := writerARM64(instructions[:i], w.rn()); page >= 0 && instructions[page].a64().isADRP() {
				addresses = append(addresses, instructions[page].data+remark.Address(w.bits(21, 10)))
			}
		}
	}
	return addresses
}

func boundARM64(instructions []Instruction) int {
	const higher = 8
	if compare, branch := boundCheck(instructions); compare != nil && branch.a64().is(0xff00000f, 0x54000000|higher) && compare.a64().is(0x7fc0001f, 0x7100001f) {
		return int(compare.a64().bits(21, 10)) + 1
	}
	return 0
}
