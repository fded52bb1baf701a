package carry

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A way is one way of building the generated program.
type way struct {
	// compile and link are further flags. between makes the link's $INPUTS from one.o and two.o.
	compile, between, link string
	// drops says that the linker leaves the unused function out.
	drops bool
}

const (
	sections = "-ffunction-sections"
	lld      = "-fuse-ld=lld-$V "
	collect  = " -Wl,--gc-sections"
	fold     = " -Wl,--icf=all"
)

var ways = map[string]way{
	"bfd":                {link: "-fuse-ld=bfd"},
	"gold":               {link: "-fuse-ld=gold"},
	"lld":                {link: lld},
	"mold":               {link: "-fuse-ld=mold"},
	"bfd gc":             {compile: sections, link: "-fuse-ld=bfd" + collect, drops: true},
	"gold gc":            {compile: sections, link: "-fuse-ld=gold" + collect, drops: true},
	"lld gc":             {compile: sections, link: lld + collect, drops: true},
	"mold gc":            {compile: sections, link: "-fuse-ld=mold" + collect, drops: true},
	"gold icf":           {compile: sections, link: "-fuse-ld=gold" + fold},
	"lld icf":            {compile: sections, link: lld + fold},
	"mold icf":           {compile: sections, link: "-fuse-ld=mold" + fold},
	"bfd -r":             {compile: sections, between: "ld.bfd -r one.o two.o -o both.o; INPUTS=both.o", link: collect, drops: true},
	"lld -r":             {compile: sections, between: "ld.lld-$V -r one.o two.o -o both.o; INPUTS=both.o", link: lld + collect, drops: true},
	"gold -r":            {compile: sections, between: "ld.gold -r one.o two.o -o both.o; INPUTS=both.o", link: "-fuse-ld=gold"},
	"mold -r":            {compile: sections, between: "mold -r one.o two.o -o both.o; INPUTS=both.o", link: "-fuse-ld=mold"},
	"archive":            {between: "rm -f one.a; ar rcs one.a one.o; INPUTS='two.o one.a'"},
	"thin archive":       {between: "rm -f one.a; ar rcsT one.a one.o; INPUTS='two.o one.a'", link: lld},
	"block sections":     {compile: "-fbasic-block-sections=all", link: lld + "-Wl,--shuffle-sections=.text*=7"},
	"split functions":    {compile: "-fprofile-use=counts.profdata -fsplit-machine-functions"},
	"split DWARF":        {compile: "-g -gsplit-dwarf"},
	"DWARF 4":            {compile: "-gdwarf-4"},
	"zlib objects":       {compile: "-g -gz=zlib", link: "-gz=zlib"},
	"zstd program":       {compile: "-g -gz=zstd", link: lld + "-gz=zstd"},
	"GNU as":             {compile: "-fno-integrated-as"},
	"GNU as gc":          {compile: "-fno-integrated-as -gdwarf-4 " + sections, link: collect, drops: true},
	"same section names": {compile: sections + " -fno-unique-section-names", link: lld + collect, drops: true},
}

// trainPGO makes counts.profdata from a run of a program, given by its compiler and arguments.
func trainPGO(w *twin, command string) {
	w.run(command+" -fprofile-generate; LLVM_PROFILE_FILE=counts.profraw ./app; llvm-profdata-$V merge counts.profraw -o counts.profdata", false)
}

func TestTiesSurviveEachLinkerAndFlag(t *testing.T) {
	testenv.Tool(t, "mold")
	eachCase(t, slices.Sorted(maps.Keys(ways)), func(t *testing.T, version, name string) {
		w, way := newTwin(t, version), ways[name]
		g, prelude := w.withProgram(linkedSeed, "")
		if strings.Contains(way.compile, "profile-use") {
			trainPGO(w, prelude+"$CC $FLAGS one.cpp two.cpp $LINK")
		}
		records := w.buildBoth(prelude + "INPUTS='one.o two.o'; $CC $FLAGS -c one.cpp two.cpp " + way.compile + "\n" + way.between + "\n$CC $INPUTS $LINK " + way.link)
		code := w.disassemble()
		confirmed := (&oracle{g, code}).confirm(t, records)

		has := func(function string) bool {
			return slices.ContainsFunc(confirmed, func(c claim) bool { return c.Function == function })
		}
		for _, function := range []string{"first", "second", "shared", "replaced"} {
			if !has(function) {
				t.Errorf("no tie in %s is confirmed", function)
			}
		}
		if !has("same") && !has("alike") {
			t.Error("no tie in the identical functions is confirmed")
		}
		if folded := code.symbols["same"][0] == code.symbols["alike"][0]; folded != strings.Contains(way.link, fold) {
			t.Errorf("the identical functions are folded: %t", folded)
		}
		if split := code.symbols["first.cold"] != nil || code.symbols["second.cold"] != nil; split != (name == "split functions") {
			t.Errorf("a function is split: %t", split)
		}
		if has("unused") == way.drops || (code.symbols["unused"] == nil) != way.drops {
			t.Errorf("the unused function is at %v, and has ties: %t", code.symbols["unused"], has("unused"))
		}
		if way.drops {
			expectDiscarded(t, records, "unused")
		}
	})
}

// linkedSeed gives a small program in which every function has remarks.
const linkedSeed = 3

// expectDiscarded checks that a dropped function's records are still there, without code.
func expectDiscarded(t *testing.T, records []record, function string) {
	var discarded int
	for _, r := range records {
		for _, c := range r.Copies {
			if r.Function != function {
				continue
			}
			if len(c.Ranges) > 0 || c.Tie != remark.TieNone {
				t.Fatalf("%s of %s has the copy %+v", r.Kind, function, c)
			}
			if c.Discarded {
				discarded++
			}
		}
	}
	if discarded == 0 {
		t.Errorf("no copy in %s is marked as discarded", function)
	}
}
