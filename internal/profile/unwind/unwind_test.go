package unwind

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

func libc(t testing.TB, compiler string) (string, *elf.File) {
	path := strings.TrimSpace(testenv.Run(t, "", testenv.Tool(t, compiler), "-print-file-name=libc.so.6"))
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return path, file
}

// registerNames are readelf's, in DWARF's order.
func registerNames(machine elf.Machine) []string {
	names, prefix, count := strings.Fields("rax rdx rcx rbx rsi rdi rbp rsp"), "r", 16
	if machine == elf.EM_AARCH64 {
		names, prefix, count = nil, "x", 31
	}
	for len(names) < count {
		names = append(names, prefix+strconv.Itoa(len(names)))
	}
	return append(names, "sp")
}

// spell writes a register's rule as readelf does.
func spell(r rule) string {
	switch r.kind {
	case atOffset:
		return fmt.Sprintf("c%+d", r.offset)
	case isOffset:
		return fmt.Sprintf("v%+d", r.offset)
	case inRegister:
		return fmt.Sprintf("r%d", r.register)
	}
	return map[ruleKind]string{unspecified: "u", undefined: "u", sameValue: "s", atExpression: "exp", isExpression: "vexp"}[r.kind]
}

func TestRowsAgreeWithReadelf(t *testing.T) {
	for _, compiler := range []string{"gcc", "aarch64-linux-gnu-gcc"} {
		path, file := libc(t, compiler)
		table, names := Load(file), registerNames(file.Machine)
		var columns []string
		var end uint64
		rows := 0
		for line := range strings.Lines(testenv.Run(t, "", testenv.Tool(t, "readelf"), "--debug-dump=frames-interp,no-follow-links", path)) {
			words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word[0] == '(' })
			switch {
			case len(words) < 2:
			case words[0] == "LOC":
				columns = words
			case len(words[0]) != 16:
				_, last, _ := strings.Cut(words[len(words)-1], "..")
				end, _ = strconv.ParseUint(last, 16, 64)
			default:
				address, _ := strconv.ParseUint(words[0], 16, 64)
				if address >= end {
					continue
				}
				r := table.row(address)
				if r == nil {
					t.Fatalf("%s: no row for %s", path, line)
				}
				got := slices.Clone(words)
				if got[1] = "exp"; r.cfa.kind == inRegister {
					got[1] = fmt.Sprintf("%s%+d", names[r.cfa.register], r.cfa.offset)
				}
				for i, column := range columns {
					if column == "ra" {
						got[i] = spell(r.registers[r.returnColumn])
					} else if register := slices.Index(names, column); register >= 0 {
						got[i] = spell(r.registers[register])
					}
				}
				if rows++; !slices.Equal(got, words) {
					t.Fatalf("%s: %v\ngot  %v\nwant %v", path, columns, got, words)
				}
			}
		}
		if rows < 10000 {
			t.Errorf("%s: only %d rows were compared", path, rows)
		}
	}
}

func TestStep(t *testing.T) {
	// The frame address of a PLT entry is rsp+8, and 8 more after its push at byte 11.
	plt := []byte{cfaDefineExpression, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22}
	x86 := &common{codeAlignment: 1, dataAlignment: -8, returnColumn: 16, program: []byte{cfaDefine, 7, 8, cfaOffset | 16, 1}}
	arm := &common{codeAlignment: 4, dataAlignment: -8, returnColumn: 30, program: []byte{cfaDefine, 31, 0}}
	for name, test := range map[string]struct {
		machine elf.Machine
		common  *common
		program []byte
		pc      uint64
		callers []uint64
	}{
		"until the copy ends": {elf.EM_X86_64, x86, nil, 0x100, []uint64{0x110, 0x120}},
		"plt":                 {elf.EM_X86_64, x86, plt, 0x10b, []uint64{0x120}},
		"unknown register":    {elf.EM_X86_64, x86, []byte{cfaDefineRegister, 6}, 0x100, nil},
		"outside a function":  {elf.EM_X86_64, x86, nil, 0x200, nil},
		"signed link, once":   {elf.EM_AARCH64, arm, nil, 0x100, []uint64{0x130}},
	} {
		table := &Table{machine: test.machine, rows: map[uint64]*row{}, functions: []function{{0x100, 0x200, test.common, test.program, described}}}
		s := Snapshot{PC: test.pc}
		s.Set(int(stackPointer(test.machine)), 0x7000)
		s.Set(30, 0x2a<<48|0x131)
		s.SetStack(test.machine, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, 0x111), 0x121))
		var callers []uint64
		for table.Step(s.PC, &s) {
			callers = append(callers, s.PC)
		}
		if !slices.Equal(callers, test.callers) {
			t.Errorf("%s: got %#x, want %#x", name, callers, test.callers)
		}
	}
}

func FuzzTable(f *testing.F) {
	_, file := libc(f, "gcc")
	section, _ := file.Section(".eh_frame").Data()
	f.Add(section[:512])
	f.Fuzz(func(t *testing.T, section []byte) {
		table := parse(elf.EM_X86_64, section, 0)
		for _, function := range table.functions {
			var s Snapshot
			s.Set(7, 0)
			s.SetStack(elf.EM_X86_64, section)
			if before := s; !table.Step(function.end-1, &s) && s.registers != before.registers {
				t.Fatal("a failed step changed the registers")
			}
		}
	})
}
