package llvmir

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

const handWritten = `; a comment, with "a quote and !remark !0
define void @"odd name"() !dbg !5 !remark !{!{!"t/whole", !"analysis", !"100%% of \22%{s}\22", !"a\\b;c"}} {
  ret void, !remark !0,
    !dbg !DILocation(line: 8, column: 2, scope: !5, inlinedAt: !6)
}
!0 = !{!1, !2}
!1 = !{!"t/numbers", !"missed", !"%{b} %{n} %{f} %{d} %{bytes} %{zeros} %{one}",
  i1 true, i8 -3, float 0x3FE0000000000000, double 1.25e+03, [2 x i8] c"\01\02", [2 x i32] zeroinitializer, !{i64 9}}
!2 = !{!"llvm/Vectorized", !"passed", !"", i32 4, i32 2}
!3 = !DIFile(filename: "a, b.c", directory: "")
!4 = distinct !DICompileUnit(language: DW_LANG_C, file: !3)
!5 = distinct !DISubprogram(file: !3, line: 7, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !4)
!6 = distinct !DILocation(line: 9, scope: !5)
!llvm.dbg.cu = !{!4}
!llvm.module.flags = !{!7}
!7 = !{i32 2, !"Debug Info Version", i32 3}
`

func TestHandWrittenIRReadsAsItsBitcodeDoes(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "x.ll", handWritten)
	want := []string{
		`t/whole odd name a, b.c:7 [] 100% of "a\b;c"`,
		"t/numbers odd name a, b.c:8:2 [a, b.c:9] true -3 0.5 1250 [1, 2] [0, 0] [9]",
		"llvm/Vectorized odd name a, b.c:8:2 [a, b.c:9] vectorized loop (vectorization width: 4, interleaved count: 2)",
	}
	for _, module := range []string{handWritten, testenv.Run(t, dir, testenv.Tool(t, "llvm-as-22"), "x.ll", "-o", "-")} {
		all, err := Read(strings.NewReader(module))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for r, err := range all {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprintf("%s %s %s %s %s", r.Kind(), r.Function, r.Location, r.InlinedAt, r.Message()))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestIRThatIsCutShortYieldsNoMoreThanTheWhole(t *testing.T) {
	for size := range len(handWritten) {
		all, err := Read(strings.NewReader(handWritten[:size]))
		if errors.Is(err, ErrAbsent) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		count := 0
		for range all {
			count++
		}
		if count > 3 {
			t.Errorf("cut at %d, it has %d records", size, count)
		}
	}
}
