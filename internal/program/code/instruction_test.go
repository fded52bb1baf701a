package code

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

var (
	annotation = regexp.MustCompile(`\s+(#|//) .*| <.*`)
	prefixes   = regexp.MustCompile(`^((lock|rep\w*|notrack|bnd|data16|cs|ds|addr32|rex\S*|\{\w+\}) )+`)
	plainText  = strings.NewReplacer(" ", "", ",1)", ")")
)

// flowOf reads the flow of control from objdump's text.
func flowOf(mnemonic, operands string) Flow {
	indirect := strings.HasPrefix(operands, "*")
	switch {
	case mnemonic == "br", mnemonic == "jmp" && indirect:
		return IndirectJump
	case mnemonic == "b", mnemonic == "jmp":
		return Jump
	case mnemonic == "call", mnemonic == "bl", mnemonic == "blr":
		return Call
	case mnemonic == "ret":
		return Return
	case hasPrefix(mnemonic, "j", "b.", "cbz", "cbnz", "tbz", "tbnz", "loop"):
		return Branch
	case hasPrefix(mnemonic, "hlt", "ud2", "int3", "brk", "udf"):
		return Trap
	}
	return Next
}

func TestInstructionsAgreeWithObjdump(t *testing.T) {
	for _, library := range []struct{ gcc, objdump, name string }{
		{"x86_64-linux-gnu-gcc", "x86_64-linux-gnu-objdump", "libc.so.6"},
		{"x86_64-linux-gnu-gcc", "x86_64-linux-gnu-objdump", "libmvec.so.1"},
		{"aarch64-linux-gnu-gcc", "aarch64-linux-gnu-objdump", "libc.so.6"},
	} {
		t.Run(library.objdump+"/"+library.name, func(t *testing.T) {
			path := strings.TrimSpace(testenv.Run(t, "", testenv.Tool(t, library.gcc), "-print-file-name="+library.name))
			b := open(t, path, Options{AllowStripped: true})
			listing := testenv.Run(t, "", testenv.Tool(t, library.objdump), "-d", "--insn-width=15", path)
			var total, unnamed, faults int
			for line := range strings.Lines(listing) {
				fields := strings.SplitN(strings.TrimSpace(line), "\t", 3)
				address, err := strconv.ParseUint(strings.TrimSuffix(fields[0], ":"), 16, 64)
				if len(fields) < 3 || err != nil || strings.Contains(line, "(bad)") || strings.Contains(line, "\t.") {
					continue
				}
				total++
				in := b.decodeOne(b.bytesAt(remark.Address(address)), remark.Address(address))
				if fault := compareInstruction(&in, fields[1], fields[2]); fault != "" {
					if t.Errorf("%s: %s", strings.TrimSpace(line), fault); faults > 20 {
						t.FailNow()
					}
					faults++
				}
				if text := in.Text(); strings.HasPrefix(text, ".") {
					unnamed++
				}
			}
			if total < 20_000 || unnamed > total/200 {
				t.Errorf("%d instructions were compared, and %d have no name", total, unnamed)
			}
		})
	}
}

func compareInstruction(in *Instruction, encoding, text string) string {
	words := strings.Fields(prefixes.ReplaceAllString(annotation.ReplaceAllString(text, ""), ""))
	mnemonic, operands := words[0], strings.Join(words[1:], "")
	size := len(strings.Join(strings.Fields(encoding), "")) / 2
	if strings.HasPrefix(encoding, "9b ") {
		size = 1 // objdump joins fwait to what follows
	}
	ours := in.Text()
	switch {
	case int(in.Size) != size:
		return "size " + strconv.Itoa(int(in.Size))
	case in.Flow != flowOf(mnemonic, operands):
		return "flow " + strconv.Itoa(int(in.Flow))
	case in.Target != 0 && !strings.HasSuffix(operands, strings.TrimPrefix(in.Target.String(), "0x")):
		return "target " + in.Target.String()
	case strings.HasPrefix(ours, ".") || in.Class&Nop != 0:
	case strings.Contains(operands, "(%rip)") != strings.Contains(ours, "(%rip)"),
		strings.Contains(ours, "iz)") && !strings.Contains(operands, "iz"),
		strings.HasPrefix(mnemonic, "v") && in.binary.Machine == AMD64 && !hasPrefix(mnemonic, "vcmp", "vpcmp") && plainText.Replace(ours) != plainText.Replace(mnemonic+operands):
		return "text " + ours
	}
	return ""
}

func TestAPXHasTheSizesAndTheFlowThatLLVMGivesIt(t *testing.T) {
	path := build(t, "clang-"+newest()+" -O3 -march=diamondrapids -w -lm", "../../../profile/testdata/varied.c")
	b, undecoded := open(t, path, Options{}), 0
	for line := range strings.Lines(testenv.Run(t, "", testenv.Tool(t, "llvm-objdump-"+newest()), "-d", "-j", ".text", "-Mintel", path)) {
		head, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		place, encoding, _ := strings.Cut(head, ": ")
		address, err := strconv.ParseUint(place, 16, 64)
		if err != nil || strings.HasPrefix(text, "lock") || b.FunctionAt(remark.Address(address)) == nil {
			continue
		}
		in := b.Disassemble(b.FunctionAt(remark.Address(address))).InstructionAt(remark.Address(address))
		if in.Class&Undecoded == 0 {
			if in.Address != remark.Address(address) && in.Class&Atomic == 0 {
				t.Fatalf("no instruction starts at %s", line)
			}
			continue
		}
		undecoded++
		words := strings.Fields(strings.NewReplacer("{nf}", "", "{evex}", "").Replace(text))
		accesses := strings.Contains(text, "ptr")
		if int(in.Size) != len(strings.Fields(encoding)) || in.Flow != flowOf(words[0], "*") || accesses != (in.Class&(Load|Store) != 0) || !strings.HasSuffix(in.Text(), "APX") {
			t.Errorf("%s: got %s, of %d bytes, with flow %d and traits %b", strings.TrimSpace(line), in.Text(), in.Size, in.Flow, in.Class)
		}
	}
	if undecoded < 50 {
		t.Errorf("only %d instructions are of APX", undecoded)
	}
}

func TestClasses(t *testing.T) {
	compilers := withClangs([]string{"gcc -O3", "aarch64-linux-gnu-gcc -O3 -march=armv8.2-a", "aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve"}, "clang-# -O2 -mavx2")
	for _, compiler := range compilers {
		t.Run(compiler, func(t *testing.T) {
			b := open(t, build(t, compiler+" -fno-stack-protector", "shapes.c"), Options{})
			for _, test := range []struct {
				function   string
				has, lacks Class
			}{
				{"packed", Vector | Arithmetic | Float | FloatDivide, IntegerDivide | Stack | Atomic},
				{"packed", Vector | Store, Shuffle},
				{"scalar", Float | FloatDivide, Vector | Load | Store},
				{"quotient", IntegerDivide, Float | Load | Store},
				{"local", Store | Stack, Vector},
				{"local", Load | Stack, Vector},
				{"first", Load, Store | Stack},
				{"atomic", Atomic | Load | Store, Stack},
			} {
				found := false
				for _, in := range bodyOf(t, b, test.function).Instructions {
					found = found || in.Class.Has(test.has)
					if in.Class&test.lacks != 0 {
						t.Errorf("%s: %s has the traits %b", test.function, in.Text(), in.Class)
					}
				}
				if !found {
					t.Errorf("%s has no instruction with the traits %b", test.function, test.has)
				}
			}
		})
	}
}

func TestCalleesThroughEachLinkersStubs(t *testing.T) {
	for _, compiler := range []string{
		"gcc", "gcc -no-pie", "gcc -fno-plt", "gcc -fcf-protection -Wl,-z,ibtplt", "gcc -fuse-ld=gold", "gcc -fuse-ld=mold",
		"clang-" + newest() + " -fuse-ld=lld", "aarch64-linux-gnu-gcc", "aarch64-linux-gnu-gcc -fno-plt",
	} {
		t.Run(compiler, func(t *testing.T) {
			b := open(t, build(t, compiler+" -O2", "shapes.c"), Options{})
			call := bodyOf(t, b, "copy").Entry.Last()
			if call.Flow != TailCall || call.Callee != "memcpy" {
				t.Errorf("%s: flow %d to %q", call.Text(), call.Flow, call.Callee)
			}
			if stub := b.FunctionAt(call.Target); call.Target != 0 && (stub == nil || stub.Symbol != "memcpy@plt" || stub.Range.Start() != call.Target) {
				t.Errorf("the stub is %+v", stub)
			}
		})
	}
}

func FuzzInstruction(f *testing.F) {
	f.Add([]byte{0xc5, 0xf8, 0x77, 0x62, 0xf5, 0x7c, 0x48, 0x58, 0x04, 0x24, 0xff, 0x24, 0xc5, 0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, machine := range []Machine{AMD64, ARM64} {
			b := binaryOf(machine, data)
			size := 0
			for _, in := range b.Disassemble(&Function{Range: remark.Range{0, remark.Address(len(data))}}).Instructions {
				effects := in.Effects()
				effects.DataAddress(&testRegisters)
				if size += int(in.Size); in.Text() == "" {
					t.Errorf("%s: no text at %v", machine, in.Address)
				}
			}
			if size != len(data) {
				t.Errorf("%s: %d of %d bytes are decoded", machine, size, len(data))
			}
		}
	})
}
