package main_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

func TestEachInlinedCopyHasItsOwnVerdict(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.run(`cc "$ROOT/plugin/testdata/two_sites.c" -o app`)
		all := b.read("app")
		b.wantCopies(b.only(all, "MissedDetails", 7), "exact kept scalar @15")
		vectorized := b.only(all, "Vectorized", 7)
		b.wantCopies(vectorized, "exact kept remainder @13", "exact kept remainder @13", "exact kept vector @13")

		first, second := b.only(all, "Inlined", 13), b.only(all, "Inlined", 15)
		b.wantCopies(first, "exact transformed")
		loop := vectorized.Copies[0].Ranges[0]
		if !slices.ContainsFunc(first.Copies[0].Ranges, loop.Overlaps) || slices.ContainsFunc(second.Copies[0].Ranges, loop.Overlaps) {
			b.Errorf("the vector loop at %v is not in the first instance alone: %v, %v", loop, first.Copies, second.Copies)
		}
	})
}

func TestLoopCopiesHaveTheirRoles(t *testing.T) {
	const source = `void checked(float *a, float *b, long n) {
#pragma clang loop unroll(disable)
  for (long i = 0; i < n; i++) a[i] += b[i];
}
int unrolled(int *a, long n, int h) {
  for (long i = 0; i < n; i++) h = h * 31 + a[i];
  return h;
}
void g(int);
void straight(void) {
  for (int i = 0; i < 3; i++) g(i);
}
void unswitched(long n, int flag, volatile int *p) {
  for (long i = 0; i < n; i++) { g(1); if (flag) *p = 1; }
}`
	eachLLVM(t, func(b *bench) {
		all := b.compile(source, "-O3")
		vectorized := b.only(all, "Vectorized", 3)
		b.wantCopies(vectorized, "exact kept checks", "exact kept fallback", "exact kept vector")
		for _, c := range vectorized.Copies {
			want := map[remark.Role]string{remark.RoleVector: "addps", remark.RoleFallback: "addss", remark.RoleChecks: "cmp"}[c.Role]
			b.wantText(b.textAt("x.o", &remark.Record{Copies: []remark.Copy{c}}, ""), want)
		}
		b.wantCopies(b.only(all, "PartialUnrolled", 6), "exact kept remainder", "exact kept scalar")
		b.wantCopies(b.only(all, "FullyUnrolled", 11), "exact transformed scalar")
		b.wantCopies(b.only(all, "NoDefinition", 11), "exact kept", "exact kept", "exact kept")
		b.wantCopies(b.only(all, "NoDefinition", 14), "exact kept", "exact kept")
	})
}

func TestAnInstanceKeepsItsRecordWhenItsCallerIsInlined(t *testing.T) {
	const source = `void g(int);
static void inner(int x) { g(x); }
static void outer(int x) { inner(x); }
void f(void) {
  outer(1);
  outer(2);
}`
	eachLLVM(t, func(b *bench) {
		all := b.compile(source, "")
		b.wantCopies(b.only(all, "Inlined", 3), "exact transformed @5", "exact transformed @6")
		b.wantCopies(all.named("NoDefinition", 2)[0], "exact kept @3 @5", "exact kept @3 @6")
	})
}

func TestCallsInOneMacroAreToldApart(t *testing.T) {
	const source = "void g(int);\n#define BOTH g(1); g(2)\nvoid f(void) { BOTH; g(3); }"
	eachLLVM(t, func(b *bench) {
		calls := b.compile(source, "").named("NoDefinition", 3)
		if len(calls) != 3 {
			b.Fatalf("want three calls:\n%s", calls)
		}
		for i, call := range calls {
			if b.wantCopies(call, "exact kept"); i > 0 && call.Copies[0].Ranges[0].Start() <= calls[i-1].Copies[0].Ranges[0].Start() {
				b.Errorf("call %d is not after the one before it", i)
			}
		}
	})
}

func TestMergesTakeTheUnion(t *testing.T) {
	const head = `declare void @g(i32)
declare void @h()
define i32 @f(ptr %p, i32 %x, i1 %c) {
`
	const arms = "br i1 %c, label %l, label %r\n"
	cases := map[string]struct{ passes, body string }{
		"cse": {"early-cse", "%a = mul i32 %x, %x, !remark !0\n%b = mul i32 %x, %x, !remark !1\n%s = xor i32 %a, 1\n%t = add i32 %s, %b\nret i32 %t"},
		"gvn": {"gvn", "%a = load i32, ptr %p, !remark !0\n" + arms + "l:\n%b = load i32, ptr %p, !remark !1\n%s = mul i32 %a, %b\nret i32 %s\nr:\nret i32 %a"},
		"hoist": {"simplifycfg<hoist-common-insts>", arms + "l:\n%a = load i32, ptr %p, !remark !0\ncall void @h()\nret i32 %a\n" +
			"r:\n%b = load i32, ptr %p, !remark !1\ncall void @g(i32 %b)\nret i32 0"},
		"hoist unused": {"simplifycfg<hoist-common-insts>", arms + "l:\ncall void @g(i32 1), !remark !0\ncall void @h()\nret i32 0\n" +
			"r:\ncall void @g(i32 1), !remark !1\nstore i32 1, ptr %p\nret i32 1"},
		"sink": {"simplifycfg<sink-common-insts>", arms + "l:\ncall void @h()\ncall void @g(i32 1), !remark !0\nbr label %e\n" +
			"r:\nstore i32 1, ptr %p\ncall void @g(i32 1), !remark !1\nbr label %e\ne:\nret i32 0"},
	}
	const tail = "\n}\n" + `!0 = !{!{!"t/first", !"passed", !"one"}}` + "\n" + `!1 = !{!{!"t/second", !"passed", !"two"}}`
	eachLLVM(t, func(b *bench) {
		for name, c := range cases {
			b.write("x.ll", head+c.body+tail)
			b.run("opt '-passes=" + c.passes + "' x.ll -o x.bc; cc -Xclang -disable-llvm-passes -c x.bc")
			all := b.read("x.o")
			first, second := b.only(all, "t/first", 0).Copies[0], b.only(all, "t/second", 0).Copies[0]
			if len(first.Ranges) == 0 || !slices.Equal(first.Ranges, second.Ranges) || first.Fate != remark.FateMerged && second.Fate != remark.FateMerged {
				b.Errorf("%s: the remarks were not merged:\n%s", name, all)
			}
		}
	})
}

func TestARecordOutlivesItsInstruction(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		all := b.compile("static int empty(int x) { return x; }\nint f(int x) { return empty(x); }", "")
		b.wantCopies(b.only(all, "Inlined", 2), "none transformed")
		all = b.compile("void g(void);\nstatic void maybe(int *p) { if (*p) g(); }\nvoid f(void) { int no = 0; maybe(&no); }", "")
		b.wantCopies(all.named("NoDefinition", 2)[0], "none deleted")
	})
}

func TestACallThatLosesAnArgumentKeepsItsRecord(t *testing.T) {
	const source = `void g(void);
__attribute__((noinline)) static void callee(int unused) { g(); }
void f(int x) { callee(x); g(); }`
	eachLLVM(t, func(b *bench) {
		b.wantText(b.textAt("x.o", b.only(b.compile(source, ""), "NeverInline", 3), ""), "call", "callee")
	})
}

func TestRecordsAreThoseOfTheCompilersOwnFile(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.run(`cc -c "$ROOT/plugin/testdata/two_sites.c" -o x.o -fsave-optimization-record
"clang-$V" -O2 -gline-tables-only -c "$ROOT/plugin/testdata/two_sites.c" -o plain.o -fsave-optimization-record`)
		describe := func(all records) (lines []string) {
			for _, r := range all.stock() {
				if !slices.Contains(testenv.LeftOutPasses, r.Pass) {
					lines = append(lines, r.Kind()+" "+r.Function+" "+strconv.Itoa(int(r.Location.Line)))
				}
			}
			return lines
		}
		want := describe(b.read("plain.opt.yaml"))
		for _, file := range []string{"x.o", "x.opt.yaml"} {
			if got := describe(b.read(file)); len(want) < 40 || !slices.Equal(got, want) {
				b.Errorf("%s has\n%s\nwant\n%s", file, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		}
	})
}

func TestAProfileGivesRecordsTheirHotnessAndTheUserNone(t *testing.T) {
	const source = `declare void @g()
define void @f(i1 %c) !prof !{!"function_entry_count", i64 1000} {
  br i1 %c, label %rare, label %end, !prof !{!"branch_weights", i32 1, i32 3}
rare:
  call void @g()
  br label %end
end:
  ret void
}`
	eachLLVM(t, func(b *bench) {
		b.write("x.ll", source)
		printed := b.run("cc -c x.ll -Rpass-missed=inline 2>&1")
		if r := b.only(b.read("x.o"), "NoDefinition", 0); r.Hotness != 250 || strings.Contains(printed, "hotness") {
			b.Errorf("the hotness is %d, want 250, and clang printed %q", r.Hotness, printed)
		}
	})
}
