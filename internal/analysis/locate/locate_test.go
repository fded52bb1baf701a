package locate

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A build is a program that whyopt had no part in, with the records of its side files.
type build struct {
	*testing.T
	dir     string
	index   *Index
	records []*remark.Record
}

// compile runs a command that makes app and remark files, in a folder that holds the test data.
func compile(t *testing.T, command string) *build {
	t.Helper()
	b := &build{T: t, dir: t.TempDir()}
	if err := os.CopyFS(b.dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	testenv.Tool(t, strings.Fields(command)[0])
	testenv.Run(t, b.dir, "sh", "-ec", command)
	binary, err := code.Open(filepath.Join(b.dir, "app"), code.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { binary.Close() })
	files, err := input.Find([]string{b.dir})
	if err != nil {
		t.Fatal(err)
	}
	b.index = NewIndex(binary, nil, catalog.Builtin())
	reader := input.NewReader(input.SideFiles(files), input.Options{})
	defer reader.Close()
	for reader.Scan() {
		b.index.Add(reader.Record())
	}
	for r, err := range b.index.All() {
		if err != nil {
			t.Fatal(err)
		}
		b.records = append(b.records, r.Clone())
	}
	if reader.Err() != nil || len(b.records) == 0 || len(b.records) != b.index.Len() {
		t.Fatalf("%d of %d records: %v", len(b.records), b.index.Len(), reader.Err())
	}
	return b
}

// ofKind returns the records of a kind that were made in a function, or in any for "".
func (b *build) ofKind(kind, function string) []*remark.Record {
	return slices.DeleteFunc(slices.Clone(b.records), func(r *remark.Record) bool {
		declared := catalog.Builtin().KindOf(r)
		return declared == nil || !declared.Is(kind) || function != "" && r.Function != function
	})
}

// standing returns the copies of those records that nothing overturned. There must be one.
func (b *build) standing(kind, function string) (copies []remark.Copy) {
	b.Helper()
	for _, r := range b.ofKind(kind, function) {
		for _, c := range r.Copies {
			if c.Tie != remark.TieLocated {
				b.Errorf("%s has the tie %s", kind, c.Tie)
			}
			if c.SupersededBy.IsZero() {
				copies = append(copies, c)
			}
		}
	}
	if len(copies) == 0 {
		b.Fatalf("no %s in %q is tied to code", kind, function)
	}
	return copies
}

// listing returns objdump's text for a copy.
func (b *build) listing(c remark.Copy) string {
	var text strings.Builder
	for _, r := range c.Ranges {
		out := testenv.Run(b, b.dir, testenv.Tool(b, "objdump"), "-d", "--no-show-raw-insn", "--start-address="+r.Start().String(), "--stop-address="+r.End().String(), "app")
		_, instructions, _ := strings.Cut(out, ">:\n")
		text.WriteString(instructions)
	}
	return text.String()
}

// expectThrough checks that the outermost call which leads to a copy is on the line with a mark.
func (b *build) expectThrough(c remark.Copy, file, mark string) {
	b.Helper()
	source, err := os.ReadFile(filepath.Join(b.dir, file))
	before, _, found := strings.Cut(string(source), "// "+mark)
	if err != nil || !found {
		b.Fatalf("%s has no mark %s: %v", file, mark, err)
	}
	if n := len(c.InlinedAt); n == 0 || int(c.InlinedAt[n-1].Line) != 1+strings.Count(before, "\n") {
		b.Errorf("the copy at %v came through %v, not the call marked %s", c.Ranges, c.InlinedAt, mark)
	}
}

var packedArithmetic = regexp.MustCompile(`\b(p(add|sub)[bdq]|(add|mul)ps)\b`)

func (b *build) expectVectorCode(c remark.Copy, want bool) {
	b.Helper()
	if text := b.listing(c); packedArithmetic.MatchString(text) != want {
		b.Errorf("vector code is wanted (%t) in the %s copy:\n%s", want, c.Role, text)
	}
}

func (b *build) expectVectorized(kind, function string) []remark.Copy {
	b.Helper()
	copies := b.standing(kind, function)
	if !slices.ContainsFunc(copies, func(c remark.Copy) bool { return c.Role == remark.RoleVector }) {
		b.Errorf("no copy is the vector loop: %+v", copies)
	}
	for _, c := range copies {
		if c.Role != remark.RoleRemainder {
			b.expectVectorCode(c, c.Role == remark.RoleVector)
		}
	}
	return copies
}

// eachCompiler runs a test with GCC and each clang, and with the flags that write their remarks.
func eachCompiler(t *testing.T, gccFlags, clangFlags []string, test func(t *testing.T, compiler string)) {
	var compilers []string
	for _, flags := range gccFlags {
		compilers = append(compilers, "gcc -O3 -fsave-optimization-record "+flags)
	}
	for _, version := range testenv.LLVMVersions() {
		for _, flags := range clangFlags {
			compilers = append(compilers, fmt.Sprintf("clang-%s -O2 -fsave-optimization-record %s", version, flags))
		}
	}
	for _, compiler := range compilers {
		t.Run(compiler, func(t *testing.T) { test(t, compiler+" -o app ") })
	}
}

func refusalOf(compiler string) string {
	if strings.HasPrefix(compiler, "gcc") {
		return "gcc/NotVectorized"
	}
	return "llvm/MissedDetails"
}

func TestEachInlinedCopyGetsItsOwnVerdict(t *testing.T) {
	gcc := []string{"-g1 -gdwarf-4", "-g -gdwarf-5", "-g -gsplit-dwarf", "-g -flto"}
	clang := []string{"-gdwarf-4 -gline-tables-only", "-g -gdwarf-5", "-g -flto=thin -fuse-ld=lld", "-g -ffile-prefix-map=$PWD=/elsewhere"}
	eachCompiler(t, gcc, clang, func(t *testing.T, compiler string) {
		b := compile(t, compiler+"-Wl,--export-dynamic sites.c")
		for _, c := range b.expectVectorized("Vectorized", "encode") {
			b.expectThrough(c, "sites.c", "vectorized")
		}
		for _, c := range b.standing(refusalOf(compiler), "encode") {
			b.expectThrough(c, "sites.c", "refused")
			b.expectVectorCode(c, false)
		}
	})
}

func TestARefusedCallIsTiedToTheCallOfItsCallee(t *testing.T) {
	eachCompiler(t, nil, []string{"-gline-tables-only"}, func(t *testing.T, compiler string) {
		b := compile(t, compiler+"sites.c")
		var callees []string
		for _, r := range b.ofKind("llvm/NeverInline", "both") {
			callee, _ := r.Arg("Callee")
			for _, c := range r.Copies {
				if text := b.listing(c); strings.Count(text, "\n") != 1 || !strings.Contains(text, "<"+callee.Value+">") {
					t.Errorf("the call of %s is tied to:\n%s", callee.Value, text)
				}
				callees = append(callees, callee.Value)
			}
		}
		if slices.Sort(callees); !slices.Equal(slices.Compact(callees), []string{"left", "right"}) {
			t.Errorf("the calls of %q are tied", callees)
		}
		about, err := b.index.AboutCallee("left")
		if err != nil || !slices.ContainsFunc(about, func(r *remark.Record) bool { return len(r.Copies) == 1 }) {
			t.Errorf("AboutCallee gives %+v, %v", about, err)
		}
	})
}

func TestWhatCannotBeToldApartIsNotTied(t *testing.T) {
	eachCompiler(t, nil, []string{"-g"}, func(t *testing.T, compiler string) {
		b := compile(t, compiler+"ambiguous.c")
		records := b.ofKind("llvm/Vectorized", "twice")
		if len(records) != 2 || records[0].Location != records[1].Location || records[0].Message() == records[1].Message() {
			t.Fatalf("the case is not ambiguous: %+v", records)
		}
		codeless, err := b.index.WithoutCode(b.index.binary.Disassemble(b.index.binary.Lookup("twice")[0]))
		for _, r := range records {
			if len(r.Copies) > 0 {
				t.Errorf("%q is tied to %+v", r.Message(), r.Copies)
			}
			if !slices.ContainsFunc(codeless, func(other *remark.Record) bool { return other.ID == r.ID }) {
				t.Errorf("%q is lost from sight: %v", r.Message(), err)
			}
		}
	})
}

func TestStaticFunctionsOfOneName(t *testing.T) {
	eachCompiler(t, []string{"-g1"}, []string{"-gline-tables-only"}, func(t *testing.T, compiler string) {
		b := compile(t, compiler+"statics/one.c statics/two.c")
		b.expectVectorized("Vectorized", "work")
		b.standing(refusalOf(compiler), "work")
		for _, r := range b.records {
			for _, c := range r.Copies {
				holder := b.index.binary.FunctionAt(c.Ranges[0].Start())
				if r.Function == "work" && !r.Location.IsZero() && holder.File != filepath.Base(r.Location.File) {
					t.Errorf("%q of %s is tied to the function of %s", r.Message(), r.Location, holder.File)
				}
			}
		}
	})
}

func TestGCCsNarrowerSuccessIsNotTheMainLoops(t *testing.T) {
	b := compile(t, "gcc -O3 -g1 -fsave-optimization-record -o app sites.c")
	records := b.ofKind("gcc/Vectorized", "encode")
	if len(records) != 2 {
		t.Fatalf("%d successes, want the loop's and its remainder's", len(records))
	}
	for _, c := range records[1].Copies {
		if c.Role != remark.RoleRemainder {
			t.Errorf("%q is tied to the %s loop", records[1].Message(), c.Role)
		}
	}
}

// GCC names a loop by any of its statements, which may be on the line that calls an inner loop.
func TestAnOuterLoopsVerdictStaysOffTheLoopInlinedIntoIt(t *testing.T) {
	b := compile(t, "gcc -O3 -g1 -fsave-optimization-record -o app '"+testenv.Path(t, "testdata", "slow", "two_sites.c")+"'")
	// The reason for the inner loop differs between versions of GCC.
	outer := b.standing("gcc/ControlFlow", "encode")[0]
	inner := slices.MinFunc(b.standing("gcc/NotVectorized", "encode"), func(x, y remark.Copy) int { return len(b.listing(x)) - len(b.listing(y)) })
	if text := b.listing(outer); len(text) <= len(b.listing(inner)) || !code.Contains(outer.Ranges, inner.Ranges[0].Start()) {
		t.Errorf("the outer loop's refusal is tied to:\n%s", text)
	}
}

func TestUnrollingIsTiedToTheUnrolledCopyAlone(t *testing.T) {
	eachCompiler(t, nil, []string{"-g"}, func(t *testing.T, compiler string) {
		b := compile(t, compiler+"unrolled.c")
		copies := slices.DeleteFunc(b.standing("llvm/PartialUnrolled", "add"), func(c remark.Copy) bool { return strings.Contains(b.listing(c), "div") })
		if len(copies) == 0 {
			t.Fatal("the second loop's unrolling is not tied")
		}
		if text := b.listing(copies[0]); len(copies) != 1 || strings.Count(text, "\tadd ") < 4 || packedArithmetic.MatchString(text) {
			t.Errorf("of %d copies, the first is:\n%s", len(copies), text)
		}
		// The cost model speaks of interleaving after its verdict, and so just before the next loop's.
		for _, c := range b.standing("llvm/InterleavingNotBeneficial", "add") {
			if text := b.listing(c); !strings.Contains(text, "div") {
				t.Errorf("the refusal to interleave is tied to:\n%s", text)
			}
		}
	})
}

func TestRust(t *testing.T) {
	for _, flags := range []string{"-Cdebuginfo=line-tables-only -Cdwarf-version=4", "-Cdebuginfo=2 -Cdwarf-version=5"} {
		t.Run(flags, func(t *testing.T) {
			t.Setenv("RUSTC_BOOTSTRAP", "1")
			b := compile(t, "rustc -O -Ccodegen-units=1 -Cremark=all -Zremark-dir=remarks -o app sites.rs "+flags)
			b.expectVectorized("llvm/Vectorized", "packed")
			for _, c := range b.standing("llvm/CantReorderFPOps", "ordered") {
				b.expectThrough(c, "sites.rs", "refused")
				b.expectVectorCode(c, false)
			}
		})
	}
}

func TestGo(t *testing.T) {
	for _, flags := range []string{"", "-trimpath"} {
		t.Run("flags"+flags, func(t *testing.T) {
			// Go's cache would skip the log, but the folder's name makes each build new.
			b := compile(t, "go version; mv sites.go.txt sites.go; go build -gcflags=-json=0,$PWD/log -o app "+flags+" sites.go")
			copies := b.standing("go/BoundsCheck", "")
			for _, c := range copies {
				b.expectThrough(c, "sites.go", "checked")
				if text := b.listing(c); !strings.Contains(text, "cmp") {
					t.Errorf("the check is tied to:\n%s", text)
				}
			}
		})
	}
}

// whyopt build puts side files into the section, from which they are read by unit as needed.
func TestRecordsInTheSectionAreTiedAsThoseBesideIt(t *testing.T) {
	for _, command := range []string{
		"gcc -O3 -g1 -fsave-optimization-record -o app statics/one.c statics/two.c",
		"gcc -O3 -g1 -fsave-optimization-record -o app sites.c",
		"go build -gcflags=-json=0,$PWD/log -o app sites.go",
	} {
		t.Run(command, func(t *testing.T) {
			b := compile(t, "cp sites.go.txt sites.go; "+testenv.Whyopt(t)+" build "+command)
			embedded, err := OpenSection(b.index.binary)
			if err != nil || embedded == nil {
				t.Fatalf("no section: %v", err)
			}
			tiesOf := func(index *Index) (ties []string) {
				for r, err := range index.All() {
					if err != nil {
						t.Fatal(err)
					}
					for _, c := range r.Copies {
						ties = append(ties, fmt.Sprint(r.Message(), c.Ranges, c.Role, c.SupersededBy.IsZero()))
					}
				}
				slices.Sort(ties)
				return ties
			}
			beside := tiesOf(b.index)
			if diff := cmp.Diff(beside, tiesOf(NewIndex(b.index.binary, embedded, catalog.Builtin()))); diff != "" || len(beside) == 0 {
				t.Errorf("of %d ties:\n%s", len(beside), diff)
			}
		})
	}
}

func TestTheStoreKeepsAllButCopies(t *testing.T) {
	at := remark.Location{File: "a.c", Line: 3, Column: 9}
	records := []remark.Record{
		{},
		{ID: remark.ID{Unit: 7, Index: 1}, Pass: "p", Args: []remark.Arg{{Key: "A", Value: "1"}, {Key: "B", Location: at}}},
		{ID: remark.ID{Unit: 7, Index: 2}, Pass: "p", Args: []remark.Arg{{Key: "A", Value: "1"}, {Key: "B", Value: "2"}}},
		{
			ID: remark.ID{Unit: 1 << 63, Index: 1 << 31}, Parent: remark.ID{Unit: 7, Index: 1}, SupersededBy: remark.ID{Unit: 8, Index: 2},
			Producer: remark.GCC, Pass: "vect", Name: "n", Tag: "scope", Template: "%{A}", Outcome: remark.Missed, Stage: remark.StageLink,
			Function: "f", Location: at, InlinedAt: []remark.Location{at, {}}, Hotness: 1 << 40, HasHotness: true,
			Extra: []remark.Field{{Key: "k", Value: "v"}},
		},
	}
	var s store
	const rounds = 30_000 // to fill several pages
	for i := range rounds * len(records) {
		s.add(&records[i%len(records)])
	}
	var got remark.Record
	for i := 0; i < rounds*len(records); i += 997 {
		s.read(int32(i), &got)
		if diff := cmp.Diff(records[i%len(records)], got, cmpopts.EquateEmpty()); diff != "" || len(s.pages) < 2 {
			t.Fatalf("record %d, in %d pages:\n%s", i, len(s.pages), diff)
		}
	}
}

func TestGCCsInlinedLoopKeepsItsVerdictWithoutItsCounters(t *testing.T) {
	b := compile(t, "gcc -O2 -ftree-vectorize -fvect-cost-model=very-cheap -g -fsave-optimization-record -o app fill.c")
	for _, c := range b.expectVectorized("gcc/Vectorized", "main") {
		b.expectThrough(c, "fill.c", "vectorized")
	}
}

func TestRecordsOfAnotherBuildAreStrangers(t *testing.T) {
	clang := testenv.Tool(t, "clang-22") + " -O2 -g "
	const gcc, saving = "gcc -O3 -g ", "-fsave-optimization-record "
	for command, want := range map[string]bool{
		gcc + saving + "-o app sites.c":                          false,
		gcc + saving + "-c fill.c; " + gcc + "-o app sites.c":    true,
		gcc + saving + "-c sites.c; " + clang + "-o app sites.c": true,
		gcc + "-o app sites.c; " + clang + saving + "-c sites.c": true,
	} {
		if got, err := compile(t, command).index.AddedAreStrangers(); got != want || err != nil {
			t.Errorf("%s: got %t, %v", command, got, err)
		}
	}
}
