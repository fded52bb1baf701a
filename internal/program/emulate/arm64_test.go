package emulate

import (
	"bufio"
	"debug/elf"
	"math"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/internal/testenv"
)

// readState reads the registers that qemu logs before an instruction.
func readState(log *bufio.Scanner) (s State, ok bool) {
	for log.Scan() {
		for field := range strings.FieldsSeq(log.Text()) {
			name, text, _ := strings.Cut(field, "=")
			high, rest, _ := strings.Cut(text, ":")
			value, _ := strconv.ParseUint(high, 16, 64)
			switch n, err := strconv.Atoi(name[1:]); {
			case name == "PC":
				s.PC = value
			case name == "SP":
				s.General[31] = value
			case name == "PSTATE":
				s.Flags = value & (15 << 28)
			case err == nil && name[0] == 'X':
				s.General[n] = value
			case err == nil && name[0] == 'Q':
				lowHalf, _ := strconv.ParseUint(rest, 16, 64)
				s.Vectors[n].setLane(0, 8, lowHalf)
				if s.Vectors[n].setLane(1, 8, value); n == 31 {
					return s, true
				}
			}
		}
	}
	return s, false
}

// imageOf reads a static program's own memory, as it is at the start.
func imageOf(file *object.File) func(uint64, []byte) bool {
	return func(address uint64, buffer []byte) bool {
		for _, p := range file.Progs {
			if offset := address - p.Vaddr; p.Type == elf.PT_LOAD && offset < p.Memsz {
				copy(buffer, file.Slice(p.Off+offset, p.Filesz-min(offset, p.Filesz)))
				return true
			}
		}
		return false
	}
}

func TestARM64AgreesWithQEMU(t *testing.T) {
	for _, flags := range []string{"-O2 -march=armv8.2-a", "-Os -march=armv8-a -mno-outline-atomics"} {
		t.Run(flags, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), "varied")
			source := testenv.Path(t, "internal", "profile", "testdata", "varied.c")
			testenv.Run(t, "", slices.Concat([]string{testenv.Tool(t, "aarch64-linux-gnu-gcc"), "-static", "-w", "-o", program, source, "-lm"}, strings.Fields(flags))...)
			file, err := object.Open(program)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			qemu := exec.CommandContext(t.Context(), testenv.Tool(t, "qemu-aarch64"), "-cpu", "neoverse-n1", "-d", "cpu,fpu,nochain", program)
			qemu.Env = []string{"QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1"}
			stderr, _ := qemu.StderrPipe()
			if err := qemu.Start(); err != nil {
				t.Fatal(err)
			}
			defer qemu.Wait()
			defer qemu.Process.Signal(os.Kill)

			const steps = 16000
			log, unknown := bufio.NewScanner(stderr), 0
			s, _ := readState(log)
			s.Memory.Read = imageOf(file)
			for range steps {
				var word [4]byte
				s.Memory.Read(s.PC, word[:])
				in := Decode(code.ARM64, word[:])
				stepped := s.Step(in)
				want, ok := readState(log)
				if !ok {
					t.Fatal("the log ends early")
				}
				if !stepped || !s.Unknown.IsEmpty() {
					unknown++
				}
				for r := range code.Register(code.Flags + 1) {
					if stepped && !s.Unknown.Has(r) && (r.IsGeneral() && s.General[r] != want.General[r] || r == code.Flags && s.Flags != want.Flags ||
						r.IsVector() && s.Vectors[r-code.FirstVector] != want.Vectors[r-code.FirstVector] || s.PC != want.PC) {
						t.Fatalf("after %#08x, %s or the next address %#x differs", number(word[:]), r.Name(code.ARM64), want.PC)
					}
				}
				if in.Traps { // the kernel may have filled a local variable
					s.Memory.forget(s.General[31], 512)
				}
				want.Memory = s.Memory
				s = want
			}
			if t.Logf("%d unknown results", unknown); unknown > steps/20 {
				t.Errorf("%d of %d instructions have unknown results", unknown, steps)
			}
		})
	}
}

func TestFusedSinglesRoundOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Such a product lies halfway between two singles, and a tiny addend decides.
		a := float64(1 + float32(math.Ldexp(1, -rapid.IntRange(8, 16).Draw(t, "a"))))
		b := float64(1 + float32(math.Ldexp(1, -rapid.IntRange(8, 16).Draw(t, "b"))))
		c := math.Ldexp(float64(rapid.IntRange(-3, 3).Draw(t, "c")), -rapid.IntRange(0, 90).Draw(t, "scale"))
		exact := new(big.Float).SetPrec(256).Mul(big.NewFloat(a), big.NewFloat(b))
		want, _ := exact.Add(exact, big.NewFloat(c)).Float32()
		if got := toFloat(fused(a, b, c, 4), 4); got != float64(want) {
			t.Fatalf("got %g, want %g", got, want)
		}
	})
}

func FuzzStep(f *testing.F) {
	f.Add([]byte{0xc5, 0xf8, 0x77, 0x48, 0xf7, 0x34, 0x24, 0x0f, 0xc6, 0xc1, 0x1b, 0xc4, 0xe2, 0x7d, 0xb8, 0x00})
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, machine := range []code.Machine{code.AMD64, code.ARM64} {
			var s State
			s.Memory.Read = func(_ uint64, buffer []byte) bool { copy(buffer, data); return true }
			for i := range s.General {
				s.General[i] = uint64(i) * 0x1234567
			}
			for i := range data {
				before, in := s.RegisterFile, Decode(machine, data[i:])
				if s.Divisor(in); !s.Step(in) && s.RegisterFile != before {
					t.Fatalf("%s: % x changed the state, and was refused", machine, data[i:])
				}
				s.Unknown = code.RegisterSet{}
			}
		}
	})
}
