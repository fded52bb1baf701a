package catalogtest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/testenv"
)

type listed struct {
	Kind, Message string
	Declared      bool
	Args          []struct {
		Key   string
		Value json.RawMessage
	}
	Copies []struct {
		Tie    string
		Ranges [][2]string
	}
}

// list returns the example's records, and each as its kind and typed arguments.
func list(t *testing.T, dir, input string) (records []listed, summaries []string) {
	t.Helper()
	kinds := testenv.Path(t, "examples", "pass", "remarks.td")
	for line := range strings.Lines(testenv.Run(t, dir, testenv.Whyopt(t), "list", input, "--json", "--catalog", kinds)) {
		var r listed
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		if summary := r.Kind; strings.HasPrefix(summary, "example/") && r.Declared {
			for _, arg := range r.Args {
				summary += fmt.Sprintf(" %s=%s", arg.Key, arg.Value)
			}
			records, summaries = append(records, r), append(summaries, summary)
		}
	}
	return records, summaries
}

func TestExamplePass(t *testing.T) {
	t.Parallel()
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		want := []string{
			`example/SlowDivision Bits=32 Divisor="total" Depth=1`,
			`example/SlowDivision Bits=32 Divisor="parts" Depth=1`,
			`example/DivisionsInLoop Widths=[32,32]`,
		}
		// All these divisions share their source location with each other, and with the additions.
		code := []string{`^(.*cltd\n|.*mov.*\n)*.*\sidivl\s.*\n(.*mov.*\n)*$`, `^(.*xor.*\n|.*mov.*\n)*.*\sdivl\s.*\n(.*mov.*\n)*$`, `(?s)\sidivl\s.*\sdivl\s.*\sj`}
		if version != "19" {
			want = append(want, `example/Divider Opcode="IDIV32r"`, `example/Divider Opcode="DIV32r"`)
			code = append(code, `^.*\sidivl\s.*\n$`, `^.*\sdivl\s.*\n$`)
		}
		dir, example, whyopt := t.TempDir(), testenv.Path(t, "examples", "pass"), testenv.Whyopt(t)
		clang := []string{testenv.Tool(t, "clang-"+version), "-O2", "-gline-tables-only", "-fno-discard-value-names", example + "/shares.c"}
		withPass := func(flags ...string) []string {
			return slices.Concat(clang, []string{"-fpass-plugin=./divisions.so"}, flags)
		}
		testenv.Run(t, dir, testenv.Tool(t, "make"), "-f", example+"/Makefile", "LLVM="+version, "WHYOPT="+whyopt)

		said := testenv.Try(t, dir, withPass("-c", "-Rpass-missed=divisions")...).Stderr
		if !strings.Contains(said, "shares.c:10:12: remark: 32-bit division by total, which is the same in all iterations of a loop at depth 1 [-Rpass-missed=divisions]") {
			t.Errorf("-Rpass-missed printed:\n%s", said)
		}
		for _, format := range []string{"yaml", "bitstream"} {
			// Clang 19 writes bitstream only for Mach-O.
			testenv.Run(t, dir, withPass("-c", "--target=x86_64-apple-macos", "-fsave-optimization-record="+format)...)
			if _, got := list(t, dir, "shares.opt."+format); !slices.Equal(got, want) {
				t.Errorf("%s: %s", format, cmp.Diff(want, got))
			}
		}
		if ir := testenv.Run(t, dir, withPass("-S", "-emit-llvm", "-o", "-", "-Rpass-missed=divisions")...); strings.Contains(ir, "remark.subject") {
			t.Error("a builder left its mark in the IR")
		}

		testenv.Run(t, dir, append([]string{whyopt, "build"}, withPass("-o", "shares")...)...)
		records, got := list(t, dir, "shares")
		if !slices.Equal(got, want) {
			t.Fatalf("in the binary: %s", cmp.Diff(want, got))
		}
		for i := range code {
			if listing := exactCode(t, dir, version, records[i]); !regexp.MustCompile(code[i]).MatchString(listing) {
				t.Errorf("%q is tied to:\n%s", records[i].Message, listing)
			}
		}

		llc := testenv.Tool(t, "llc-"+version)
		testenv.Run(t, dir, slices.Concat(clang, []string{"-S", "-emit-llvm"})...)
		testenv.Run(t, dir, llc, "-stop-after=finalize-isel", "shares.ll", "-o", "shares.mir")
		mir := testenv.Run(t, dir, llc, "-load=./divisions.so", "-run-pass=machine-divisions", "-pass-remarks-output=mir.opt.yaml", "shares.mir", "-o", "-")
		if _, got := list(t, dir, "mir.opt.yaml"); !slices.Contains(got, `example/Divider Opcode="IDIV32r"`) || strings.Contains(mir, "pcsections") {
			t.Errorf("the machine pass said %q, or left its mark", got)
		}
	})
}

// exactCode returns the instructions to which a record is tied exactly.
func exactCode(t *testing.T, dir, version string, r listed) (listing string) {
	for _, c := range r.Copies {
		for _, span := range c.Ranges {
			if c.Tie == "exact" {
				text := testenv.Run(t, dir, testenv.Tool(t, "llvm-objdump-"+version), "-d", "--no-show-raw-insn", "--start-address="+span[0], "--stop-address="+span[1], "shares")
				_, instructions, _ := strings.Cut(text, ">:\n")
				listing += instructions
			}
		}
	}
	return listing
}
