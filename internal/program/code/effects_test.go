package code

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// A listed is one line of objdump's listing.
type listed struct {
	bytes              []byte
	mnemonic, operands string
}

// listDistinct disassembles files, and keeps a few of each shape of instruction.
func listDistinct(t *testing.T, machine Machine, paths ...string) (list []listed) {
	const perShape = 3
	command := []string{testenv.Tool(t, "x86_64-linux-gnu-objdump"), "-d", "--insn-width=15", "-Mintel"}
	if machine == ARM64 {
		command = []string{testenv.Tool(t, "aarch64-linux-gnu-objdump"), "-d"}
	}
	seen := map[string]int{}
	for line := range strings.Lines(testenv.Run(t, "", append(command, paths...)...)) {
		fields := strings.SplitN(strings.TrimSpace(line), "\t", 3)
		if len(fields) < 3 || strings.Contains(line, "(bad)") || strings.Contains(line, "\t.") {
			continue
		}
		if seen[fields[1]]++; seen[fields[1]] > 1 {
			continue
		}
		text, _, _ := strings.Cut(fields[2], " <")
		mnemonic := text[:strings.IndexAny(text+" ", " \t")]
		hexadecimal := machine == AMD64 || strings.Contains(line, " <")
		shape := mnemonic + strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' || hexadecimal && r >= 'a' && r <= 'f' {
				return -1
			}
			return r
		}, text)
		if seen[shape]++; seen[shape] > perShape {
			continue
		}
		data, _ := hex.DecodeString(strings.ReplaceAll(fields[1], " ", ""))
		if machine == ARM64 {
			slices.Reverse(data)
		}
		words := strings.Fields(prefixes.ReplaceAllString(annotation.ReplaceAllString(text, ""), ""))
		list = append(list, listed{data, words[0], strings.Join(words[1:], " ")})
	}
	return list
}

var (
	numberedX86 = regexp.MustCompile(`^(R|[XYZ]MM|K)(\d+)[BWD]?$`)
	numberedA64 = regexp.MustCompile(`^([XWBHSDQZP])(\d+)$`)
)

// parseRegisters reads LLVM's names, and leaves out the registers that Effects does not follow.
func parseRegisters(machine Machine, names string) (s RegisterSet) {
	for _, name := range strings.FieldsFunc(names, func(r rune) bool { return r == ' ' || r == '_' }) {
		pattern, firsts := numberedX86, map[string]Register{"XMM": FirstVector, "YMM": FirstVector, "ZMM": FirstVector, "K": FirstMask}
		if machine == ARM64 {
			pattern, firsts = numberedA64, map[string]Register{"B": FirstVector, "H": FirstVector, "S": FirstVector, "D": FirstVector, "Q": FirstVector, "Z": FirstVector, "P": FirstMask}
		}
		if match := pattern.FindStringSubmatch(name); match != nil {
			number, _ := strconv.Atoi(match[2])
			s.Add(firsts[match[1]] + Register(number))
		} else if r, named := map[string]Register{"EFLAGS": Flags, "NZCV": Flags}[name]; named {
			s.Add(r)
		} else if r, named := map[string]Register{"FP": 29, "LR": 30, "SP": 31, "WSP": 31}[name]; named && machine == ARM64 {
			s.Add(r)
		}
		for r, stem := range []string{"AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI"} {
			if machine == AMD64 && (slices.Contains([]string{stem, "E" + stem, "R" + stem, stem + "L"}, name) || r < 4 && (name == stem[:1]+"L" || name == stem[:1]+"H")) {
				s.Add(Register(r))
			}
		}
	}
	return s
}

// asLLVM merges the carry into the flags, and drops the x87 stack.
func asLLVM(s RegisterSet) RegisterSet {
	if s.Has(Carry) {
		s.Add(Flags)
	}
	return s.Without(Registers(Carry, X87))
}

func compareWithLLVM(machine Machine, in listed, e *Effects, answer []string) string {
	name, writes, reads := answer[0], parseRegisters(machine, answer[1]), parseRegisters(machine, answer[2])
	ourWrites, ourReads := asLLVM(e.Writes), asLLVM(e.Reads.Union(e.Address))
	// LLVM has cdq write rax and leave read rsp, and overlooks fcmov's flags and the half that fmov keeps.
	if hasPrefix(name, "CDQ", "CQO", "LEAVE", "FMOVXDHigh") && name != "CDQE" || strings.HasPrefix(in.mnemonic, "fcmov") {
		return ""
	}
	switch e.Operation {
	case OpSystem, OpNop, OpFence:
		return ""
	case OpCall, OpReturn, OpString: // LLVM leaves the stack and a count to its pseudo-instructions
		implied := Registers(machine.StackPointer(), rcx)
		writes, reads, ourWrites, ourReads = writes.Union(implied), reads.Union(implied), ourWrites.Union(implied), ourReads.Union(implied)
	}
	// LLVM does not count a partial write as a read, and knows idioms only in its scheduling models.
	kept := RegisterSet{}
	if machine == AMD64 && (partialWrite.MatchString(in.operands) || strings.HasPrefix(name, "BS")) {
		kept = ourWrites
	}
	if first, rest, _ := strings.Cut(in.operands, ","); e.Operation == OpMove && e.Reads.Without(kept).IsEmpty() && e.Address.IsEmpty() &&
		(first == rest || strings.Count(rest, ",") > 0) && machine == AMD64 {
		reads = ourReads
	}
	switch {
	case ourWrites != writes:
		return fmt.Sprintf("writes %s, not %s", ourWrites.Names(machine), writes.Names(machine))
	case ourReads.Union(kept) != reads.Union(kept):
		return fmt.Sprintf("reads %s, not %s", ourReads.Names(machine), reads.Names(machine))
	case e.Operation == OpCall || e.Operation == OpReturn || e.Operation == OpString || e.Operation == OpPrefetch || e.Operation == OpAtomic:
	case strings.HasPrefix(name, "PUSH") && e.Loads, e.Reads.Has(X87):
	case e.Loads != strings.Contains(answer[3], "l") || e.Stores != strings.Contains(answer[3], "s"):
		return fmt.Sprintf("loads %v and stores %v, not %q", e.Loads, e.Stores, answer[3])
	}
	return ""
}

var (
	partialWrite = regexp.MustCompile(`^([a-d][lhx]|[sd]il?|[sb]pl?|r\d+[bw])\b`)
	operandX86   = regexp.MustCompile(`(\w+) (?:PTR|BCST) (\w\w:)?\[?([^],{]+)`)
	operandA64   = regexp.MustCompile(`\[((?:x\d+|sp)[^]]*)\]`)
	sizesX86     = map[string]int{"BYTE": 1, "WORD": 2, "DWORD": 4, "QWORD": 8, "TBYTE": 10, "XMMWORD": 16, "OWORD": 16, "YMMWORD": 32, "ZMMWORD": 64}
)

// testRegisters holds values that tell the registers, and their halves, apart.
var testRegisters = func() (f RegisterFile) {
	for i := range f.General {
		f.General[i] = uint64(i+1) * 0x9e3779b97f4a7c15
	}
	f.PC, f.FS, f.GS, f.ScalableBytes = 1<<40, 1<<41, 1<<42, 32
	return f
}()

func valueOf(machine Machine, term string) uint64 {
	if number, err := strconv.ParseInt(term, 0, 64); err == nil {
		return uint64(number)
	}
	if number, err := strconv.ParseUint(term, 0, 64); err == nil {
		return number
	}
	for r := range parseRegisters(machine, strings.ToUpper(term)).All() {
		return testRegisters.General[r]
	}
	return 0
}

// accessInText works out an access from objdump's text. Its size is 0 where the text does not tell.
func accessInText(machine Machine, in listed) (address uint64, bytes int, ok bool) {
	if machine == ARM64 {
		return accessInTextARM64(in)
	}
	match := operandX86.FindStringSubmatch(in.operands)
	if match == nil {
		return 0, 0, false
	}
	address = map[string]uint64{"fs:": testRegisters.FS, "gs:": testRegisters.GS}[match[2]]
	for term := range strings.SplitSeq(strings.ReplaceAll(match[3], "-", "+-"), "+") {
		term, scale, _ := strings.Cut(term, "*")
		if term == "rip" {
			address += testRegisters.PC + uint64(len(in.bytes))
		}
		address += valueOf(machine, term) * max(valueOf(machine, scale), 1)
	}
	return address, sizesX86[match[1]], true
}

func accessInTextARM64(in listed) (address uint64, bytes int, ok bool) {
	match := operandA64.FindStringSubmatch(in.operands)
	if match == nil || strings.Contains(match[1], "mul vl") {
		return 0, 0, false
	}
	terms := append(strings.Split(strings.ReplaceAll(match[1], "#", ""), ", "), "", "")
	extension, shift, _ := strings.Cut(terms[2], " ")
	offset := valueOf(ARM64, terms[1])
	switch extension {
	case "uxtw":
		offset = uint64(uint32(offset))
	case "sxtw":
		offset = uint64(int32(offset))
	}
	bytes = map[byte]int{'b': 1, 'h': 2, 'w': 4, 's': 4, 'x': 8, 'd': 8, 'q': 16}[in.operands[0]]
	if narrow := map[byte]int{'b': 1, 'h': 2, 'w': 4}[in.mnemonic[len(in.mnemonic)-1]]; narrow != 0 && bytes != 0 {
		bytes = narrow
	}
	if hasPrefix(in.mnemonic, "ldp", "stp", "ldnp", "stnp") {
		bytes *= 2
	} else if hasPart(in.mnemonic, "xr", "xp", "casp", "prf") {
		bytes = 0
	}
	return valueOf(ARM64, terms[0]) + offset<<valueOf(ARM64, shift), bytes, true
}

func compareAccess(machine Machine, in listed, e *Effects) string {
	if e.Operation == OpNop || e.Operation == OpGather {
		return ""
	}
	want, bytes, ok := accessInText(machine, in)
	if address, _ := e.DataAddress(&testRegisters); ok && e.Operation != OpString && address != want {
		return fmt.Sprintf("accesses %#x, not %#x", address, want)
	}
	if bytes != 0 && e.Bytes != bytes {
		return fmt.Sprintf("accesses %d bytes", e.Bytes)
	}
	return ""
}

func TestEffectsAgreeWithLLVMAndObjdump(t *testing.T) {
	config := testenv.Run(t, "", testenv.Tool(t, "llvm-config-"+newest()), "--cxxflags", "--ldflags", "--libs")
	oracle := build(t, "clang++-"+newest()+" "+config, "effects_oracle.cpp")
	for _, target := range []struct {
		machine            Machine
		triple             string
		libraries, options []string
	}{
		{AMD64, "x86_64-linux-gnu", []string{"libc.so.6", "libm.so.6", "libmvec.so.1"}, []string{"-march=x86-64-v2", "-march=x86-64-v3", "-march=skylake-avx512 -mprefer-vector-width=512"}},
		{ARM64, "aarch64-linux-gnu", []string{"libc.so.6", "libm.so.6"}, []string{"-march=armv8-a -mno-outline-atomics", "-march=armv8.4-a", "-march=armv8.2-a+sve"}},
	} {
		t.Run(target.triple, func(t *testing.T) {
			var paths []string
			for _, library := range target.libraries {
				paths = append(paths, strings.TrimSpace(testenv.Run(t, "", testenv.Tool(t, target.triple+"-gcc"), "-print-file-name="+library)))
			}
			for _, options := range target.options {
				paths = append(paths, build(t, target.triple+"-gcc -c -O3 -ffast-math "+options, "lanes.c"))
			}
			list := listDistinct(t, target.machine, paths...)
			var input strings.Builder
			for _, in := range list {
				fmt.Fprintf(&input, "%x\n", in.bytes)
			}
			answers := strings.Split(testenv.Run(t, "", oracle, target.triple, testenv.WriteFile(t, t.TempDir(), "input", input.String())), "\n")
			faulty, unknown := map[string]bool{}, 0
			for i, in := range list {
				size, e := Decode(target.machine, in.bytes)
				answer := strings.Split(answers[i], "|")
				if e.Operation == OpUnknown {
					unknown++
				}
				if size != len(in.bytes) || answer[0] == "" || e.Operation == OpUnknown || faulty[in.mnemonic] {
					continue
				}
				if fault := compareWithLLVM(target.machine, in, &e, answer) + compareAccess(target.machine, in, &e); fault != "" {
					t.Errorf("%s %s (%s, %x) %s", in.mnemonic, in.operands, answer[0], in.bytes, fault)
					faulty[in.mnemonic] = true
				}
			}
			t.Logf("%d instructions, %d unknown", len(list), unknown)
			if len(list) < 2000 || unknown > len(list)/10 {
				t.Error("too few were compared")
			}
		})
	}
}

func TestOperationsAndDivisors(t *testing.T) {
	for _, test := range []struct {
		machine   Machine
		text      string
		operation Operation
		divisor   Operand
	}{
		{AMD64, "xorl %eax,%eax", OpMove, Operand{}},
		{AMD64, "leaq 8(%rax,%rbx,4),%rcx", OpInteger, Operand{}},
		{AMD64, "imulq %rsi,%rdi", OpMultiply, Operand{}},
		{AMD64, "idivl %esi", OpDivide, Operand{Register: rsi, Bytes: 4}},
		{AMD64, "divq 8(%rdi)", OpDivide, Operand{InMemory: true, Bytes: 8}},
		{AMD64, "divss %xmm3,%xmm1", OpFloatDivide, Operand{Register: FirstVector + 3, Bytes: 4}},
		{AMD64, "vdivpd %ymm5,%ymm1,%ymm2", OpFloatDivide, Operand{Register: FirstVector + 5, Bytes: 32}},
		{AMD64, "sqrtsd %xmm1,%xmm0", OpSquareRoot, Operand{}},
		{AMD64, "vfmadd231ps %ymm0,%ymm1,%ymm2", OpFMA, Operand{}},
		{AMD64, "mulsd (%rax),%xmm0", OpFloatMultiply, Operand{}},
		{AMD64, "maxps %xmm1,%xmm0", OpFloatAdd, Operand{}},
		{AMD64, "cvttsd2si %xmm0,%eax", OpConvert, Operand{}},
		{AMD64, "pmovmskb %xmm0,%eax", OpTransfer, Operand{}},
		{AMD64, "pshufb %xmm1,%xmm0", OpShuffle, Operand{}},
		{AMD64, "pmulld %xmm1,%xmm0", OpVectorMultiply, Operand{}},
		{AMD64, "cmovbq %rax,%rbx", OpSelect, Operand{}},
		{AMD64, "lock xaddl %eax,(%rdi)", OpAtomic, Operand{}},
		{AMD64, "rep movsb", OpString, Operand{}},
		{AMD64, "callq *8(%rax)", OpCall, Operand{}},
		{AMD64, "syscall", OpSystem, Operand{}},
		{ARM64, "mov x0, x1", OpMove, Operand{}},
		{ARM64, "madd x0, x1, x2, x3", OpMultiply, Operand{}},
		{ARM64, "udiv w0, w1, w7", OpDivide, Operand{Register: 7, Bytes: 4}},
		{ARM64, "fdiv d0, d1, d2", OpFloatDivide, Operand{Register: FirstVector + 2, Bytes: 8}},
		{ARM64, "fdiv v0.4s, v1.4s, v9.4s", OpFloatDivide, Operand{Register: FirstVector + 9, Bytes: 16}},
		{ARM64, "fsqrt v0.2d, v1.2d", OpSquareRoot, Operand{}},
		{ARM64, "fmla v0.4s, v1.4s, v2.s[1]", OpFMA, Operand{}},
		{ARM64, "fmul s0, s1, s2", OpFloatMultiply, Operand{}},
		{ARM64, "fadd v0.2d, v1.2d, v2.2d", OpFloatAdd, Operand{}},
		{ARM64, "scvtf d0, x1", OpConvert, Operand{}},
		{ARM64, "fmov x0, d1", OpTransfer, Operand{}},
		{ARM64, "zip1 v0.4s, v1.4s, v2.4s", OpShuffle, Operand{}},
		{ARM64, "csel x0, x1, x2, lt", OpSelect, Operand{}},
		{ARM64, "ldaxr w0, [x1]", OpAtomic, Operand{}},
		{ARM64, "dmb ish", OpFence, Operand{}},
		{ARM64, "svc 0", OpSystem, Operand{}},
	} {
		if _, e := Decode(test.machine, assemble(t, test.machine, test.text)); e.Operation != test.operation || e.Divisor != test.divisor {
			t.Errorf("%s: %v, with the divisor %+v", test.text, e.Operation, e.Divisor)
		}
	}
}

var encodedByte = regexp.MustCompile(`[[,]0x(..)`)

func assemble(t *testing.T, machine Machine, text string) (data []byte) {
	triple := map[Machine]string{AMD64: "x86_64", ARM64: "aarch64"}[machine]
	listing := testenv.Run(t, "", testenv.Tool(t, "llvm-mc-"+newest()), "--show-encoding", "--triple", triple, testenv.WriteFile(t, t.TempDir(), "one.s", text))
	for _, match := range encodedByte.FindAllStringSubmatch(listing, -1) {
		data, _ = hex.AppendDecode(data, []byte(match[1]))
	}
	return data
}
