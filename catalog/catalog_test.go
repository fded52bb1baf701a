package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
	"github.com/whyopt/whyopt/remark"
)

func text(wording string) remark.Arg { return remark.Arg{Key: remark.TextKey, Value: wording} }

func llvm(pass, name string, outcome remark.Outcome, args ...remark.Arg) *remark.Record {
	return &remark.Record{Producer: remark.LLVM, Pass: pass, Name: name, Outcome: outcome, Args: args}
}

func nameOf(kind *catalog.Kind) string {
	if kind == nil {
		return "undeclared"
	}
	return kind.Name
}

func Example() {
	record := &remark.Record{
		Producer: remark.LLVM, Pass: "loop-unroll", Name: "PartialUnrolled", Outcome: remark.Passed,
		Args: []remark.Arg{{Key: "String", Value: "unrolled loop by a factor of "}, {Key: "UnrollCount", Value: "4"}},
	}
	match := catalog.Builtin().Match(record)
	count, _ := match.Value("UnrollCount")
	fmt.Println(match.Kind.Name, count.Uint(), match.Headline())
	// Output: llvm/PartialUnrolled 4 unrolled x4
}

func TestEveryKindMatchesItsOwnMessages(t *testing.T) {
	for _, kind := range catalog.Builtin().Kinds() {
		samples, err := tablegen.Samples(kind)
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range samples {
			record := &remark.Record{Producer: kind.Producer, Name: kind.RemarkName, Outcome: kind.Outcome, Args: sample}
			if len(kind.Passes) > 0 {
				record.Pass = strings.TrimPrefix(kind.Passes[0], "*")
			}
			if match := catalog.Builtin().Match(record); match.Kind != kind && !kind.Fallback || match.Message() != record.Message() {
				t.Errorf("%s: %q is taken for %s, as %q", kind.Name, record.Message(), nameOf(match.Kind), match.Message())
			}
		}
	}
}

func TestEveryKindOfLLVMIsDescribed(t *testing.T) {
	kinds := slices.DeleteFunc(catalog.Builtin().Kinds(), func(k *catalog.Kind) bool { return !k.Is("llvm") })
	if len(kinds) < 250 {
		t.Errorf("only %d kinds", len(kinds))
	}
	for _, kind := range kinds {
		if len(kind.Explanation) < 40 || len(kind.Tags) == 0 || len(kind.Passes) == 0 || len(kind.Versions) == 0 {
			t.Errorf("%s lacks an explanation, tags, a pass or versions", kind.Name)
		}
	}
}

func TestOneNameMayCoverSeveralKinds(t *testing.T) {
	for want, record := range map[string]*remark.Record{
		"llvm/LoopSpillReloadCopies/Spills":  llvm("regalloc", "LoopSpillReloadCopies", remark.Missed, text("1 spills 2.5 total spills cost generated in loop")),
		"llvm/LoopSpillReloadCopies/Reloads": llvm("regalloc", "LoopSpillReloadCopies", remark.Missed, text("1 reloads 2.5 total reloads cost generated in loop")),
		"llvm/UnableToFindTarget":            llvm("pgo-icall-prom", "UnableToFindTarget", remark.Missed, text("Cannot promote indirect call: target with md5sum 9 not found")),
		"llvm/Memprof/UnableToFindTarget":    llvm("memprof-context-disambiguation", "UnableToFindTarget", remark.Missed, text("Memprof cannot promote indirect call: target with md5sum 9 not found")),
	} {
		if got := nameOf(catalog.Builtin().KindOf(record)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatFitsNoKindIsKept(t *testing.T) {
	count := remark.Arg{Key: "UnrollCount", Value: "4"}
	for _, record := range []*remark.Record{
		llvm("loop-unroll", "PartialUnrolled", remark.Passed, text("new wording "), count),
		llvm("other-pass", "PartialUnrolled", remark.Passed, text("unrolled loop by a factor of "), count),
		llvm("loop-unroll", "PartialUnrolled", remark.Missed, text("unrolled loop by a factor of "), count),
		llvm("loop-unroll", "acme/PartialUnrolled", remark.Passed, text("unrolled loop by a factor of "), count),
	} {
		match := catalog.Builtin().Match(record)
		want := []catalog.Value{{Key: "UnrollCount", Type: "string", Text: "4"}}
		if match.Kind != nil || match.Message() != record.Message() || !slices.Equal(match.Values, want) {
			t.Errorf("%+v: got %+v", record, match)
		}
	}
}

func TestValuesAreTyped(t *testing.T) {
	const refused = "refused"
	for _, c := range []struct{ typ, text, literal string }{
		{"i8", "-128", "-128"},
		{"i8", "128", refused},
		{"u8", "-1", refused},
		{"u32", "", refused},
		{"u64", "18446744073709551615", "18446744073709551615"},
		{"u64", "18446744073709551616", refused},
		{"i64", "-9223372036854775808", "-9223372036854775808"},
		{"f32", "1.500000e+01", "15"},
		{"f64", "INF", ""},
		{"f64", "fast", refused},
		{"bool", "1", "true"},
		{"bool", "yes", refused},
		{"i16[]", "[1, -2]", "[1,-2]"},
		{"u8[]", "[]", "[]"},
		{"u8[]", "[1, 256]", refused},
		{"string", "12", ""},
	} {
		kinds, err := new(catalog.Catalog).With(catalog.Kind{
			Name: "t/K", RemarkName: "K", Producer: remark.LLVM, Outcome: remark.Passed, Template: "%{V}", Args: []catalog.Arg{{Key: "V", Type: catalog.Type(c.typ)}},
		})
		if err != nil {
			t.Fatal(err)
		}
		got := refused
		if match := kinds.Match(llvm("p", "K", remark.Passed, remark.Arg{Key: "V", Value: c.text})); match.Kind != nil {
			got, _ = match.Values[0].Literal()
		}
		if got != c.literal {
			t.Errorf("%q as %s: got %q, want %q", c.text, c.typ, got, c.literal)
		}
	}
}

func TestNotesAndRemediesFollowTheValues(t *testing.T) {
	store := remark.Location{File: "a.c", Line: 7}
	match := catalog.Builtin().Match(llvm("gvn", "LoadClobbered", remark.Missed, text("load of type "), remark.Arg{Key: "Type", Value: "i32"},
		text(" not eliminated because it is clobbered by "), remark.Arg{Key: "ClobberedBy", Value: "store", Location: store}))
	if diff := cmp.Diff([]catalog.PlacedNote{{Message: "this store may write to it", Location: store}}, match.Notes()); diff != "" {
		t.Error(diff)
	}
	if remedies := match.Remedies(); len(remedies) != 1 || remedies[0].Action != "restrict" {
		t.Errorf("got %+v", remedies)
	}
	shouted := match.MapValues(func(v catalog.Value) string { return strings.ToUpper(v.Text) })
	if got := shouted.Message(); got != "load of type I32 not eliminated because it is clobbered by STORE" {
		t.Errorf("got %q", got)
	}
}

func TestUsersKinds(t *testing.T) {
	size := []catalog.Arg{{Key: "N", Type: "u32"}}
	tiled := catalog.Kind{Name: "file/Tiled", RemarkName: "Tiled", Producer: remark.LLVM, Outcome: remark.Passed, Template: "by %{N}", Args: size}
	fused := catalog.Kind{Name: "acme/Fused", RemarkName: "acme/Fused", Producer: remark.LLVM, Outcome: remark.Passed, Template: "by %{N}", Args: size}
	kinds, err := catalog.Builtin().With(tiled, fused)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"Tiled": "file/Tiled", "file/Tiled": "file/Tiled", "any/Tiled": "any/Tiled", "llvm/Tiled": "undeclared",
		"acme/Fused": "acme/Fused", "Fused": "undeclared", "any/Fused": "undeclared",
	} {
		if got := nameOf(kinds.KindOf(llvm("p", name, remark.Passed, text("by 4")))); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	reworded := kinds.Match(llvm("p", "acme/Fused", remark.Passed, text("older wording "), remark.Arg{Key: "N", Value: "4"}))
	if value, _ := reworded.Value("N"); value.Type != "u32" || reworded.Message() != "older wording 4" {
		t.Errorf("a record that names its kind lost its types or its words: %+v", reworded)
	}
	if catalog.Builtin().Lookup("acme/Fused") != nil {
		t.Error("With changed the catalog that it was called on")
	}
	if _, err := kinds.With(tiled, tiled); err == nil {
		t.Error("one name was declared twice")
	}
}

func TestKindOfDoesNotAllocate(t *testing.T) {
	record := llvm("loop-unroll", "PartialUnrolled", remark.Passed, text("unrolled loop by a factor of "), remark.Arg{Key: "UnrollCount", Value: "4"})
	if allocations := testing.AllocsPerRun(10, func() { catalog.Builtin().KindOf(record) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestRuleFor(t *testing.T) {
	for _, c := range []struct {
		pass, name string
		want       catalog.Rule
	}{
		{"inline", "Inlined", catalog.Rule{Anchor: catalog.AnchorInlined, Family: "inline", Decides: true}},
		{"loop-vectorize", "CantReorderFPOps", catalog.Rule{Anchor: catalog.AnchorLoop, Family: "vectorize"}},
		{"gvn", "Inlined", catalog.Rule{Anchor: catalog.AnchorInstruction}},
	} {
		if got := catalog.RuleFor(c.pass, c.name); got != c.want {
			t.Errorf("%s/%s: got %+v", c.pass, c.name, got)
		}
	}
}

// GCC glues the lines of its dump to the record before, thousands of them for a loop of many arrays.
func TestAMessageOfVeryManyPiecesIsMatched(t *testing.T) {
	line := []remark.Arg{{Key: remark.TextKey, Value: "found equal ranges "}, {Key: "expr", Value: "*_3"}, {Key: remark.TextKey, Value: "\n"}}
	r := &remark.Record{Producer: remark.GCC, Pass: "vect", Name: "prune", Outcome: remark.Analysis, Args: slices.Repeat(line, 5000)}
	if match := catalog.Builtin().Match(r); match.Kind == nil || match.Message() != r.Message() {
		t.Errorf("it is matched as %v", match.Kind)
	}
}
