package carry

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A listing is objdump's account of a program.
type listing struct {
	machine      elf.Machine
	instructions []instruction
	// symbols gives the addresses of a name, and isTarget those that something jumps to.
	symbols  map[string][]remark.Address
	isTarget map[remark.Address]bool
}

type instruction struct {
	address            remark.Address
	mnemonic, operands string
	// target and label are what a direct jump or call names.
	target remark.Address
	label  string
}

func (in instruction) String() string {
	return fmt.Sprint(in.address, " ", in.mnemonic, " ", in.operands)
}

var (
	instructionLine = regexp.MustCompile(`^ *([0-9a-f]+):\t(?:(?:notrack|bnd|addr32|data16|cs) +)*(\S+)\s*(.*)`)
	labelled        = regexp.MustCompile(`([0-9a-f]+) <([^>]*)>`)
	transfer        = regexp.MustCompile(`^(call|j[a-z]+|b|bl|blr|br|b\.\w+|[ct]bn?z)$`)
)

func (in instruction) transfers() bool { return transfer.MatchString(in.mnemonic) }

func hexadecimal(digits string) remark.Address {
	n, _ := strconv.ParseUint(digits, 16, 64) // the patterns admit only digits
	return remark.Address(n)
}

func (w *twin) disassemble() *listing {
	w.Helper()
	file, err := elf.Open(filepath.Join(w.dir, "app"))
	if err != nil {
		w.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		w.Fatal(err)
	}
	l := &listing{machine: file.Machine, symbols: map[string][]remark.Address{}, isTarget: map[remark.Address]bool{}}
	for _, symbol := range symbols {
		name, _, _ := strings.Cut(symbol.Name, ".llvm.")
		l.symbols[name] = append(l.symbols[name], remark.Address(symbol.Value))
	}
	objdump := map[elf.Machine]string{elf.EM_X86_64: "x86_64-linux-gnu-objdump", elf.EM_AARCH64: "aarch64-linux-gnu-objdump"}[file.Machine]
	for line := range strings.Lines(testenv.Run(w, w.dir, testenv.Tool(w, objdump), "-d", "--no-show-raw-insn", "app")) {
		if fields := instructionLine.FindStringSubmatch(line); fields != nil {
			in := instruction{address: hexadecimal(fields[1]), mnemonic: fields[2], operands: fields[3]}
			if to := labelled.FindStringSubmatch(in.operands); to != nil && in.transfers() {
				in.target, in.label = hexadecimal(to[1]), to[2]
				l.isTarget[in.target] = true
			}
			l.instructions = append(l.instructions, in)
		}
	}
	slices.SortFunc(l.instructions, func(a, b instruction) int { return cmp.Compare(a.address, b.address) })
	return l
}

func (l *listing) find(address remark.Address) (int, bool) {
	return slices.BinarySearchFunc(l.instructions, address, func(in instruction, at remark.Address) int { return cmp.Compare(in.address, at) })
}

// within returns the positions of the instructions in the ranges, each of which must start at one.
func (l *listing) within(ranges []remark.Range) (positions []int, _ error) {
	for _, r := range ranges {
		i, found := l.find(r.Start())
		if !found {
			return nil, fmt.Errorf("no instruction starts at %v", r.Start())
		}
		for ; i < len(l.instructions) && l.instructions[i].address < r.End(); i++ {
			positions = append(positions, i)
		}
	}
	return positions, nil
}

// reaches reports whether an instruction calls or jumps to a symbol, directly or through the PLT or GOT.
func (l *listing) reaches(in instruction, symbol string) bool {
	return in.transfers() && (in.target != 0 && slices.Contains(l.symbols[symbol], in.target) ||
		strings.HasPrefix(in.label, symbol+"@") || in.label == symbol+"$plt")
}

// checkCall checks that each instruction of a copy calls or jumps to a symbol.
func (l *listing) checkCall(c remark.Copy, symbol string) error {
	positions, err := l.within(c.Ranges)
	for _, i := range positions {
		if !l.reaches(l.instructions[i], symbol) {
			return fmt.Errorf("%v is no call of %s", l.instructions[i], symbol)
		}
	}
	return err
}

// differingSections returns the names of the sections that two programs load differently. The build
// id covers the remarks, so it may differ.
func differingSections(t testing.TB, one, other string) (names []string) {
	t.Helper()
	a, b := loadedSections(t, one), loadedSections(t, other)
	all := maps.Clone(a)
	maps.Copy(all, b)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if name != ".note.gnu.build-id" && !bytes.Equal(a[name], b[name]) {
			names = append(names, name)
		}
	}
	return names
}

func loadedSections(t testing.TB, path string) map[string][]byte {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	sections := map[string][]byte{}
	for _, s := range file.Sections {
		if s.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		sections[s.Name] = fmt.Append(sections[s.Name], s.Addr, s.Size, s.Flags)
		if s.Type != elf.SHT_NOBITS {
			data, err := s.Data()
			if err != nil {
				t.Fatal(err)
			}
			sections[s.Name] = append(sections[s.Name], data...)
		}
	}
	return sections
}
