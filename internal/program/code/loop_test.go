package code

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// binaryOf returns a binary that has only code, at address 0.
func binaryOf(machine Machine, code []byte) *Binary {
	segment := &elf.Prog{ProgHeader: elf.ProgHeader{Type: elf.PT_LOAD, Filesz: uint64(len(code))}}
	b := &Binary{Machine: machine, program: &object.File{File: &elf.File{Progs: []*elf.Prog{segment}}, Image: code}}
	b.symbols = func() *symbolTable { return &symbolTable{} }
	b.relocations = func() map[remark.Address]relocation { return nil }
	return b
}

func depthAt(body *Body, address remark.Address) int {
	if loop := body.LoopAt(address); loop != nil {
		return loop.Depth
	}
	return 0
}

func TestLoopsOfKnownSource(t *testing.T) {
	source, err := os.ReadFile("testdata/shapes.c")
	if err != nil {
		t.Fatal(err)
	}
	compilers := withClangs([]string{"gcc -O2", "gcc -O0", "gcc -O2 -fno-pie -no-pie", "aarch64-linux-gnu-gcc -O2"},
		"clang-# -O2 -fuse-ld=lld", "clang-# -O0", "clang-# -Os -fno-pie -no-pie", "clang-# -O2 --target=aarch64-linux-gnu")
	for _, compiler := range compilers {
		t.Run(compiler, func(t *testing.T) {
			b := open(t, build(t, compiler+" -g1", "shapes.c"), Options{})
			depths := map[int]int{} // the greatest, by line: an iteration may be peeled off
			for _, function := range b.Functions() {
				body := b.Disassemble(function)
				for _, in := range body.Instructions {
					if line := int(b.PlaceOf(in.Address).Location.Line); in.IsCall() {
						depths[line] = max(depths[line], depthAt(body, in.Address))
					}
				}
			}
			for i, line := range strings.Split(string(source), "\n") {
				if _, mark, marked := strings.Cut(line, "// depth "); marked {
					want, _ := strconv.Atoi(mark[:1])
					if got, found := depths[i+1]; !found || got < want || got > want && !strings.HasSuffix(mark, "+") {
						t.Errorf("line %d is at depth %d (found: %t), want %s", i+1, got, found, mark)
					}
				}
			}
			if strings.Contains(compiler, "-O0") {
				if loops := bodyOf(t, b, "tangled").Loops; len(loops) != 1 || !loops[0].Irreducible {
					t.Errorf("tangled has the loops %+v, want an irreducible one", loops)
				}
			} else if slices.ContainsFunc(bodyOf(t, b, "interpret").Blocks, func(b *Block) bool { return b.Guessed }) {
				t.Error("the jump table of interpret was not found")
			}
		})
	}
}

func TestGoStackCheckIsNoLoop(t *testing.T) {
	b := open(t, testenv.Whyopt(t), Options{})
	if loops := bodyOf(t, b, "os.OpenFile").Loops; len(loops) != 0 {
		t.Errorf("os.OpenFile has %d loops", len(loops))
	}
	if loops := bodyOf(t, b, "unicode.is16").Loops; len(loops) != 2 {
		t.Errorf("unicode.is16 has %d loops, want its linear and its binary search", len(loops))
	}
}

// A block is in some loop exactly if it can reach itself, and a loop's blocks reach its header.
func TestLoopsAreTheCyclesOfAnyGraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 14).Draw(t, "instructions")
		code := []byte{0x1f, 0x20, 0x03, 0xd5} // nop, since no branch goes to address 0
		for i := 1; i < n; i++ {
			offset := uint32(rapid.IntRange(1, n-1).Draw(t, "target") - i)
			words := []uint32{0x54000000 | offset&0x7ffff<<5, 0x54000001 | offset&0x7ffff<<5, 0x14000000 | offset&0x3ffffff, 0xd65f03c0}
			code = binary.LittleEndian.AppendUint32(code, rapid.SampledFrom(words).Draw(t, "instruction"))
		}
		body := binaryOf(ARM64, code).Disassemble(&Function{Range: remark.Range{0, remark.Address(len(code))}})
		for _, block := range body.Blocks {
			if cyclic := reaches(block, block, nil); cyclic != (block.Loop != nil) {
				t.Fatalf("block %d: on a cycle %t, in loop %+v", block.Index, cyclic, block.Loop)
			}
			for loop := block.Loop; loop != nil; loop = loop.Parent {
				if !reaches(block, loop.Header, loop) || !reaches(loop.Header, block, loop) || !Contains(loop.Ranges, block.Range.Start()) {
					t.Fatalf("block %d is not on a cycle of loop %d", block.Index, loop.Index)
				}
			}
		}
	})
}

func reaches(from, to *Block, within *Loop) bool {
	seen := []*Block{from}
	for i := 0; i < len(seen); i++ {
		for _, next := range seen[i].Successors {
			if next == to {
				return true
			}
			if !slices.Contains(seen, next) && (within == nil || within.Encloses(next.Loop)) {
				seen = append(seen, next)
			}
		}
	}
	return false
}
