package main_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/remark"
)

const twoSites = `"$ROOT/plugin/testdata/two_sites.c"`

func TestRemarksRoundTripThroughStockTools(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.write("other.c", "void g(void); void other(void) { g(); }")
		text := b.run(`cc -S -emit-llvm ` + twoSites + ` -o x.ll; cc -c -emit-llvm other.c; cc -c ` + twoSites + ` -o direct.o
llvm-as-$V x.ll; llvm-link-$V x.bc other.bc | opt-$V -passes=verify | llvm-dis-$V | tee both.ll`)
		b.wantText(text, ", !remark !", `= !{!"llvm/Vectorized", !"passed", !"", i32 16, i32 2}`)
		listed := b.read("x.ll").String()
		if b.wantText(listed, "Vectorized 7 vectorized loop", "[none kept"); b.read("x.bc").String() != listed {
			b.Errorf("text and bitcode differ:\n%s\n%s", listed, b.read("x.bc"))
		}

		generate := "cc -Xclang -disable-llvm-passes -c both.ll"
		if b.llcTakesPlugins() {
			generate = `llc-$V "-load-pass-plugin=$PLUGIN" -relocation-model=pic -filetype=obj both.ll`
		}
		b.run(generate)
		inOneStep, inSteps := b.read("direct.o"), slices.DeleteFunc(b.read("both.o"), func(r *remark.Record) bool { return r.Function == "other" })
		early := func(all records) string {
			return slices.DeleteFunc(all, func(r *remark.Record) bool { return r.Stage == remark.StageCodegen }).String()
		}
		if want, got := early(inOneStep), early(inSteps); got != want {
			b.Errorf("in steps:\n%s\nin one:\n%s", got, want)
		}
	})
}

func TestOptHearsRemarksToo(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.run(`"clang-$V" -O2 -gline-tables-only -Xclang -disable-llvm-passes -c -emit-llvm ` + twoSites + ` -o raw.bc
opt -O2 raw.bc | opt -passes=instcombine -o x.bc; cc -Xclang -disable-llvm-passes -c x.bc`)
		b.wantCopies(b.only(b.read("x.o"), "MissedDetails", 7), "exact kept scalar @15")
	})
}

func TestIDsAreNotTrustedOnceAStockToolHasChangedTheCode(t *testing.T) {
	const source = `declare void @a()
declare void @b()
define void @f() {
  call void @a(), !remark !{!{!"t/a", !"passed", !"to a"}}
  call void @b(), !remark !{!{!"t/b", !"passed", !"to b"}}
  ret void
}`
	eachLLVM(t, func(b *bench) {
		b.write("raw.ll", source)
		b.run(`opt -passes=verify-remarks -S raw.ll | sed '/call void @a/{h;d}; /call void @b/G' >x.ll; ` + generate + "-c")
		tied := 0
		for _, r := range b.read("x.o").named("t/a", 0) {
			if len(r.Copies[0].Ranges) > 0 {
				tied++
				b.wantText(b.textAt("x.o", r, ""), "\ta")
			}
		}
		if tied != 1 {
			b.Errorf("%d records are tied to the call, want 1", tied)
		}
	})
}

func TestARemarkOnADeclarationArrivesOnce(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.write("raw.ll", `declare !remark !{!{!"t/extern", !"missed", !"no body"}} void @a()
define void @f() {
  call void @a()
  ret void
}`)
		b.run(`opt -O1 -S raw.ll -o x.ll; ` + generate + "-c")
		if r := b.only(b.read("x.o"), "t/extern", 0); r.Function != "a" {
			b.Errorf("the record is of %q", r.Function)
		}
	})
}

// llc runs its passes on a copy of the module too, and compares the outputs.
func TestOnePrinterForTwoModules(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		if !b.llcTakesPlugins() {
			b.Skip("its llc takes no plugin")
		}
		b.write("x.ll", "define void @f() {\n  ret void, !remark !{!{!\"t/a\", !\"passed\", !\"a\"}}\n}")
		b.run(`llc-$V "-load-pass-plugin=$PLUGIN" -compile-twice -filetype=obj x.ll`)
		b.wantText(copies(b.only(b.read("x.o"), "t/a", 0))[0], "exact kept")
	})
}

func TestTheExampleFrontEnd(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		output := b.run(`(cd "$ROOT"; go run ./examples/frontend examples/frontend/curves.poly) >x.ll; cc -w x.ll -o app; ./app`)
		b.wantText(output, "0.43333")
		for _, file := range []string{"x.ll", "app"} {
			b.wantText(b.read(file).String(), "poly/zero.skipped 2 chebyshev needs no addition for x^3", "poly/sum.ordered 1 2 polynomials are summed in order")
		}
		all := b.read("app")
		b.wantText(copies(b.only(all, "poly/sum.ordered", 1))[0], "exact kept scalar")
		b.wantText(b.textAt("app", all.named("poly/zero.skipped", 2)[0], ""), "mul")
	})
}

func TestTheVerifier(t *testing.T) {
	const module = "@global = global i32 0\ndefine void @culprit() {\n  ret void, !remark !0\n}\n!0 = %s\n"
	complaints := map[string]string{
		`!{!{!"t/ok", !"missed", !"%{a} %{b} %{c} %{d}", i1 true, double 1.5, !{i8 1, i8 2}, [2 x i16] [i16 3, i16 4]}}`: "",
		`!{!{!"t/ok", !"missed", !"%{a}", [2 x i1] [i1 true, i1 false]}}`:                                                "",
		`!{!{!"llvm/PartialUnrolled", !"passed", !"", i32 2, !""}}`:                                                      "",

		`!{!{!"t/x", !"missed", !"%{a}", ptr @global}}`:                  "must not refer to a Value",
		`!{!{!"t/x", !"missed", !"%{a}", !{ptr @culprit}}}`:              "must not refer to a Value",
		`!{!{!"t/x", !"missed", !"%{a}", !{!{i32 1}}}}`:                  "argument 1 is not a string, an integer",
		`!{!{!"t/x", !"missed", !"%{a}", i128 1}}`:                       "an integer of up to 64 bits",
		`!{!{!"t/x", !"missed", !"%{a}", [99999 x i8] zeroinitializer}}`: "argument 1 is not",
		`!{!{!"t/x", !"missed", !"%{a}", [1 x ptr] [ptr @global]}}`:      "must not refer to a Value",
		`!{!{!"t/x", !"missed", !"%{a}"}}`:                               "%{a} has no argument",
		`!{!{!"t/x", !"maybe", !"text"}}`:                                `the outcome "maybe"`,
		`!{!{!"bare", !"missed", !"text"}}`:                              "needs a namespace",
		`!{!"t/x", !"missed", !"text"}`:                                  "must be a list of nodes",
		`distinct !{!0}`:                                                 "starts with three strings",
		`!{!{!"llvm/PartialUnrolled", !"passed", !"", !"two"}}`:          `UnrollCount of llvm/PartialUnrolled must have the type u32, but is !"two", in the node !{!"llvm/PartialUnrolled"`,
		`!{!{!"llvm/PartialUnrolled", !"missed", !"", i32 2}}`:           `declared with the outcome "passed"`,
		`!{!{!"llvm/PartialUnrolled", !"passed", !""}}`:                  "lacks its argument UnrollCount",
		`!{!{!"llvm/PartiallyUnrolled", !"passed", !"", i32 2}}`:         "is not declared",
	}
	eachLLVM(t, func(b *bench) {
		for attachment, complaint := range complaints {
			b.write("x.ll", fmt.Sprintf(module, attachment))
			scripts := []string{"export WHYOPT_ATTACH=off; opt -passes=verify-remarks -disable-output x.ll", `"$ROOT/bin/whyopt" list x.ll`}
			if complaint == "" || strings.Contains(complaint, "Value") {
				scripts = append(scripts, "opt -O1 -disable-output x.ll")
			}
			for _, script := range scripts {
				result := b.try(script)
				if (result.Status == 0) != (complaint == "") {
					b.Errorf("%s on %s: %+v", script, attachment, result)
				} else if complaint != "" {
					b.wantText(result.Stderr, "in function culprit", complaint)
				}
			}
		}
	})
}

func TestAttachmentCanBeSwitchedOffOrNarrowed(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.run(`export WHYOPT_ATTACH=off
for output in "-S -emit-llvm" "-c -emit-llvm" -c; do
  cc $output ` + twoSites + ` -o off; "clang-$V" -O2 -gline-tables-only $output ` + twoSites + ` -o plain; cmp off plain
done`)
		for setting, want := range map[string]string{
			"pass=gvn":                          "gvn",
			"kind=Inlined,kind=llvm/Vectorized": "inline loop-vectorize",
			"tag=unroll":                        "loop-unroll",
		} {
			b.run("export WHYOPT_ATTACH=" + setting + "; cc -c " + twoSites + " -o x.o")
			var passes []string
			for _, r := range b.read("x.o") {
				passes = append(passes, r.Pass)
			}
			if got := strings.Join(slices.Compact(slices.Sorted(slices.Values(passes))), " "); got != want {
				b.Errorf("%s left the records of %q, want %q", setting, got, want)
			}
		}
		result := b.try("export WHYOPT_ATTACH=colour=red; cc -c " + twoSites)
		if b.wantText(result.Stderr, `WHYOPT_ATTACH has "colour=red"`); result.Status != 0 {
			b.Errorf("a bad setting failed the compile: %+v", result)
		}
	})
}

func TestLinkTimeOptimization(t *testing.T) {
	const main = `int far(int); int puts(const char *);
__attribute__((weak)) void hook(void) { puts("weak"); }
int main(int count, char **words) {
  hook();
  puts(words[0]);
  return far(count);
}`
	const library = `int puts(const char *); volatile int total;
int far(int x) { return total += x; }

void hook(void) { total = 1; }
void unused(void) { puts("never"); }`
	eachLLVM(t, func(b *bench) {
		b.write("main.c", main)
		b.write("library.c", library)
		for _, mode := range []string{"thin", "full"} {
			b.run(`cc -flto=` + mode + ` -c main.c library.c; cc -flto=` + mode + ` -fuse-ld=lld-$V "-Wl,--load-pass-plugin=$PLUGIN" main.o library.o -o app`)
			all := b.read("app")
			unavailable, inlined := all.named("NoDefinition", 6)[0], b.only(all, "Inlined", 6)
			if unavailable.Stage != remark.StagePrelink || inlined.Stage != remark.StageLink || unavailable.SupersededBy != inlined.ID {
				b.Errorf("%s: link-time inlining did not overturn the refusal:\n%s", mode, all)
			}
			b.wantCopies(all.named("NoDefinition", 2)[0], "none deleted discarded")
			for _, r := range all.named("NoDefinition", 5) {
				if r.Function == "unused" {
					b.wantCopies(r, "none deleted discarded")
				} else {
					b.wantText(b.textAt("app", r, ""), "puts")
				}
			}
		}
	})
}

// llc changes the IR before it selects instructions, and no plugin hears of that.
func TestRemarksPassThroughMIR(t *testing.T) {
	eachLLVM(t, func(b *bench) {
		b.run(`cc -S -emit-llvm "$ROOT/examples/histogram.c" -o x.ll; llc-$V -relocation-model=pic -stop-after=finalize-isel x.ll -o x.mir
llc-$V -relocation-model=pic -start-after=finalize-isel -filetype=obj x.mir -o plain.o`)
		inIR := b.read("x.ll")
		if inMIR := b.read("x.mir"); inMIR.String() != inIR.String() {
			b.Errorf("the MIR has:\n%s\nand the IR:\n%s", inMIR, inIR)
		}
		if !b.llcTakesPlugins() {
			return
		}
		b.run(`llc() { llc-$V "-load-pass-plugin=$PLUGIN" -relocation-model=pic -filetype=obj "$@"; }
llc x.ll -o one.o; llc -start-after=finalize-isel x.mir -o two.o
for o in plain two; do llvm-objcopy-$V -O binary -j .text $o.o $o.text; done; cmp plain.text two.text`)
		one, two, exact := b.read("one.o"), b.read("two.o"), 0
		if len(one) != len(two) {
			b.Fatalf("%d records in one step, and %d in two", len(one), len(two))
		}
		for i, r := range two {
			want, got := one[i].Copies[0], r.Copies[0]
			if got.Fate == remark.FateDeleted && want.Fate != remark.FateDeleted {
				b.Errorf("%s at %s is %s, not deleted", r.Name, r.Location, want.Fate)
			}
			if got.Tie == remark.TieExact {
				exact++
				if !slices.ContainsFunc(one[i].Copies, func(c remark.Copy) bool { return slices.Equal(c.Ranges, got.Ranges) }) {
					b.Errorf("%s at %s is tied to %v, and in one step to %v", r.Name, r.Location, got.Ranges, one[i].Copies)
				}
			}
		}
		if 100*exact < 85*len(two) {
			b.Errorf("%d of %d records are tied exactly", exact, len(two))
		}
	})
}

func TestOnlyNamedFunctionsAreRecorded(t *testing.T) {
	const source = `void g(void);
static void inlined(int *p, int *n) { for (int i = 0; i < *n; i++) p[i] = 0; }
__attribute__((noinline)) void called(void) { g(); }
void hot(int *p, int *n) { inlined(p, n); called(); }
void cold(void) { g(); }`
	eachLLVM(t, func(b *bench) {
		all := b.compile(source, "")
		b.write("names", "hot.cold\r\nelsewhere\n")
		b.run("export WHYOPT_FUNCTIONS=names; cc -c x.c -o some.o")
		want := slices.DeleteFunc(all, func(r *remark.Record) bool { return r.Function != "hot" && r.Function != "inlined" })
		if got := b.read("some.o"); got.String() != want.String() || len(got.named("LoadClobbered", 2)) == 0 {
			b.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}
