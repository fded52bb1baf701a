package main_test

import (
	"strings"
	"testing"

	"github.com/whyopt/whyopt/remark"
)

const callAndLoad = `declare void @g()
define i32 @f(ptr %p, i32 %x) {
  call void @g(), !remark !0
  %a = load i32, ptr %p, !remark !1
  %b = xor i32 %a, %x, !remark !2
  ret i32 %b
}
!0 = !{!{!"t/call", !"passed", !"a call"}}
!1 = !{!{!"t/load", !"passed", !"a load"}}
!2 = !{!{!"t/xor", !"passed", !"a xor\0Aon two lines"}}`

// generate runs only the code generator.
const generate = "cc -w -Xclang -disable-llvm-passes x.ll "

func TestEachSelectorCarriesRemarksWithoutDebugInfo(t *testing.T) {
	selectors := map[string]struct{ flags, call, load, xor string }{
		"SelectionDAG": {"--target=x86_64-linux-gnu", "call", "(%r", "xor"},
		"FastISel":     {"--target=x86_64-linux-gnu -O0", "call", "(%r", "xor"},
		"GlobalISel":   {"--target=aarch64-linux-gnu -mllvm -global-isel -mllvm -global-isel-abort=1", "bl", "ldr", "eor"},
	}
	eachLLVM(t, func(b *bench) {
		b.write("x.ll", callAndLoad)
		for name, s := range selectors {
			b.run(generate + "-c " + s.flags)
			all := b.read("x.o")
			for kind, want := range map[string]string{"t/call": s.call, "t/load": s.load, "t/xor": s.xor} {
				r := b.only(all, kind, 0)
				if b.wantText(b.textAt("x.o", r, ""), want); r.Copies[0].Tie != remark.TieExact {
					b.Errorf("%s: %s has the copies %q", name, kind, copies(r))
				}
			}
		}
	})
}

func TestAFoldedLoadIsTiedToItsUser(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.write("x.ll", callAndLoad)
		b.run(generate + "-c --target=x86_64-linux-gnu")
		load := b.only(b.read("x.o"), "t/load", 0)
		b.wantCopies(load, "exact folded")
		b.wantText(b.textAt("x.o", load, ""), "xor")
	})
}

func TestTailMergedCallsShareTheirInstruction(t *testing.T) {
	const source = `void g(void), a(void), b(void), c(void);
void f(int x) {
  if (x) {
    a();
    g(); c();
  } else {
    b();
    g(); c();
  }
}`
	eachLLVM(t, func(b *bench) {
		all := b.compile(source, "-Os -mllvm -sink-common-insts=false")
		for _, line := range []uint32{5, 8} {
			call := all.named("NoDefinition", line)[0]
			b.wantCopies(call, "exact merged")
			b.wantText(b.textAt("x.o", call, ""), "\tg")
		}
	})
}

func TestMachineRemarksAreTiedToTheirLoopsAndFunctions(t *testing.T) {
	const source = `void g(void);
float f(float *p, int n, float sum) {
  for (int i = 0; i < n; i++) { sum += p[i]; g(); }
  return sum;
}`
	eachLLVM(t, func(b *bench) {
		all := b.compile(source, "--target=x86_64-linux-gnu")
		spills, stack := b.only(all, "LoopSpillReloadCopies", 3), b.only(all, "StackSize", 2)
		b.wantCopies(spills, "exact kept scalar")
		if loop := b.textAt("x.o", spills, ""); !strings.Contains(loop, "(%rsp)") || strings.Contains(loop, "ret") || spills.Stage != remark.StageCodegen {
			b.Errorf("the spills of stage %s are tied to:\n%s", spills.Stage, loop)
		}
		b.wantText(b.textAt("x.o", stack, ""), "push", "ret")
	})
}

func TestAssemblyHasEachRemarkAsAComment(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.write("x.ll", callAndLoad)
		assembly := b.run(generate + "-S -fno-addrsig --target=x86_64-linux-gnu; as x.s -o x.o; cat x.s")
		b.wantText(assembly, "remark: passed t/call: a call\n\tcallq\tg", "remark: passed t/xor: a xor on two lines\n\txorl")
		b.wantCopies(b.only(b.read("x.o"), "t/call", 0), "exact kept")
	})
}

const twoCalls = `int g(int);
int first(int *p) { return g(*p) + 1; }
int second(int *p) { return g(p[1] * 7) + 2; }`

func TestWebAssemblyAndAMDGPU(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		call := b.only(b.compile(twoCalls, "--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib"), "NoDefinition", 3)
		b.wantText(b.textAt("x.o", call, "--mcpu=gfx90a"), "s_swappc")

		call = b.only(b.compile(twoCalls, "--target=wasm32"), "NoDefinition", 3)
		b.wantText(b.textAt("x.o", call, ""), "call")
		b.run("wasm-ld-$V --no-entry --allow-undefined --export=second x.o -o x.wasm")
		linked := b.read("x.wasm")
		b.wantCopies(b.only(linked, "NoDefinition", 2), "none deleted discarded")
		b.wantCopies(b.only(linked, "NoDefinition", 3), "exact kept")
	})
}

func TestTargetsWithoutSectionsGetASideFile(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.write("x.c", twoCalls)
		targets := []string{"nvptx64"}
		if b.version >= "21" { // before which clang leaves SPIR-V to another program
			targets = append(targets, "spirv64")
		}
		for _, target := range targets {
			b.run("cc -nogpulib -S x.c -o " + target + " --target=" + target)
			call := b.only(b.read(target+".whyopt"), "NoDefinition", 3)
			if c := call.Copies[0]; c.Section != "second" || len(c.Ranges) != 1 {
				b.Errorf("%s: the call has the copies %+v", target, call.Copies)
			}
		}
	})
}

func TestOtherTargetsBuildAsWithoutThePlugin(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.write("x.c", twoCalls)
		for _, target := range strings.Fields("x86_64-windows-msvc arm64-apple-macos powerpc64-linux-gnu riscv64 armv7 i386 mipsel hexagon bpf avr") {
			b.run(`cc -c x.c --target=` + target + `; llvm-objdump-$V -d x.o >carried
"clang-$V" -O2 -gline-tables-only -c x.c --target=` + target + `; llvm-objdump-$V -d x.o | cmp - carried`)
		}
	})
}
