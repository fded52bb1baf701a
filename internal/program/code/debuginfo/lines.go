package debuginfo

import (
	"cmp"
	"path"
	"slices"
	"sort"

	"github.com/whyopt/whyopt/remark"
)

// A lineTable is one unit's decoded line program.
type lineTable struct {
	files     []string
	sequences []sequence // by address
}

// A sequence has one row for each address at which the location changes.
type sequence struct {
	rows []row
	end  remark.Address
}

type row struct {
	address            remark.Address
	file, line, column uint32
}

func (t *lineTable) location(file, line, column uint64) remark.Location {
	l := remark.Location{Line: uint32(line), Column: uint32(column)}
	if file < uint64(len(t.files)) {
		l.File = t.files[file]
	}
	return l
}

func (t *lineTable) locationOf(r row) remark.Location {
	return t.location(uint64(r.file), uint64(r.line), uint64(r.column))
}

// find returns the rows of the sequence that covers an address, and the index of its row.
func (t *lineTable) find(address remark.Address) ([]row, int) {
	s := sort.Search(len(t.sequences), func(i int) bool { return t.sequences[i].rows[0].address > address }) - 1
	if s < 0 || address >= t.sequences[s].end {
		return nil, 0
	}
	rows := t.sequences[s].rows
	return rows, max(0, sort.Search(len(rows), func(i int) bool { return rows[i].address > address })-1)
}

// lineTable returns the unit's table, which for a split unit is its skeleton's.
func (u *unit) lineTable() *lineTable {
	if u.skeleton != nil {
		return u.skeleton.lineTable()
	}
	if u.lines == nil {
		u.lines = &lineTable{}
		if u.root.lines.present() {
			u.readLineProgram(u.lines)
		}
	}
	return u.lines
}

// A lineProgram is the header of one, and a cursor at its first opcode.
type lineProgram struct {
	cursor
	step                  uint64
	lineBase              int8
	lineRange, opcodeBase byte
	operandCounts         []byte
}

func (u *unit) readLineProgram(t *lineTable) {
	section := cursorAt(u.file.Line, u.root.lines.number)
	c, offsetSize := section.contribution()
	version := c.fixed(2)
	if version >= 5 {
		c.take(2) // sizes of an address and a segment selector
	}
	headerLength := c.fixed(offsetSize)
	p := lineProgram{cursor: cursorAt(c.data, uint64(c.at)+headerLength), step: c.fixed(1)}
	if version >= 4 {
		c.byte() // operations in an instruction
	}
	c.byte() // whether rows start as statements
	p.lineBase, p.lineRange, p.opcodeBase = int8(c.byte()), c.byte(), c.byte()
	p.operandCounts = c.take(uint64(p.opcodeBase) - 1)
	if version >= 5 {
		directories := u.readPaths(&c, offsetSize, nil)
		t.files = u.readPaths(&c, offsetSize, directories)
	} else {
		t.files = u.readOldPaths(&c)
	}
	if !c.damaged && p.lineRange != 0 {
		t.sequences = p.run(u.file.isCode)
	}
}

func resolve(directory, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(directory, name)
}

// readPaths reads a DWARF 5 table of directories, or given those, of files.
func (u *unit) readPaths(c *cursor, offsetSize int, directories []string) []string {
	const contentPath, contentDirectory = 1, 2
	layout := make([][2]uint64, c.byte())
	for i := range layout {
		layout[i] = [2]uint64{c.uleb(), c.uleb()}
	}
	var paths []string
	for count := min(c.uleb(), uint64(len(c.data)-c.at)); count > 0 && !c.damaged; count-- {
		directory, name := u.Directory, ""
		for _, column := range layout {
			switch v := c.value(form(column[1]), offsetSize); {
			case column[0] == contentPath:
				name = u.text(v, u.file.Line)
			case column[0] == contentDirectory && v.number < uint64(len(directories)):
				directory = directories[v.number]
			}
		}
		if directories == nil && paths == nil && name != "" {
			directory = "" // the first directory is the compiler's own, even if relative
		}
		paths = append(paths, resolve(directory, name))
	}
	return paths
}

func (u *unit) readOldPaths(c *cursor) []string {
	directories := []string{u.Directory}
	for name := c.cstring(); len(name) > 0; name = c.cstring() {
		directories = append(directories, resolve(u.Directory, string(name)))
	}
	files := []string{""}
	for name := c.cstring(); len(name) > 0; name = c.cstring() {
		directory := u.Directory
		if index := c.uleb(); index < uint64(len(directories)) {
			directory = directories[index]
		}
		c.uleb() // time
		c.uleb() // size
		files = append(files, resolve(directory, string(name)))
	}
	return files
}

// The opcodes of a line program that affect a location.
const (
	lineExtended       = 0
	lineCopy           = 1
	lineAdvancePC      = 2
	lineAdvanceLine    = 3
	lineSetFile        = 4
	lineSetColumn      = 5
	lineConstAddPC     = 8
	lineFixedAdvancePC = 9

	lineEndSequence = 1
	lineSetAddress  = 2
)

func (p *lineProgram) run(isCode func(uint64) bool) []sequence {
	var sequences []sequence
	rows := make([]row, 0, (len(p.data)-p.at)/5)
	first, state := 0, row{file: 1, line: 1}
	emit := func() {
		if n := len(rows); n > first && rows[n-1].address == state.address {
			rows[n-1] = state // the last row for an address describes its instruction
		} else {
			rows = append(rows, state)
		}
	}
	advance := func(operations uint64) { state.address += remark.Address(operations * p.step) }
	for !p.done() {
		switch opcode := p.byte(); {
		case opcode >= p.opcodeBase:
			special := opcode - p.opcodeBase
			advance(uint64(special / p.lineRange))
			state.line += uint32(int(p.lineBase) + int(special%p.lineRange))
			emit()
		case opcode == lineExtended:
			operands := cursor{data: p.take(p.uleb())}
			switch operands.byte() {
			case lineSetAddress:
				state.address = remark.Address(operands.fixed(addressSize))
			case lineEndSequence:
				if len(rows) > first && isCode(uint64(rows[first].address)) && state.address > rows[first].address {
					sequences = append(sequences, sequence{rows[first:], state.address})
				} else {
					rows = rows[:first]
				}
				first, state = len(rows), row{file: 1, line: 1}
			}
		case opcode == lineCopy:
			emit()
		case opcode == lineAdvancePC:
			advance(p.uleb())
		case opcode == lineAdvanceLine:
			state.line += uint32(p.sleb())
		case opcode == lineSetFile:
			state.file = uint32(p.uleb())
		case opcode == lineSetColumn:
			state.column = uint32(p.uleb())
		case opcode == lineConstAddPC:
			advance(uint64((255 - p.opcodeBase) / p.lineRange))
		case opcode == lineFixedAdvancePC:
			state.address += remark.Address(p.fixed(2))
		default:
			for range p.operandCounts[opcode-1] {
				p.uleb()
			}
		}
	}
	slices.SortStableFunc(sequences, func(a, b sequence) int { return cmp.Compare(a.rows[0].address, b.rows[0].address) })
	return slices.CompactFunc(sequences, func(a, b sequence) bool { return a.rows[0].address == b.rows[0].address })
}
