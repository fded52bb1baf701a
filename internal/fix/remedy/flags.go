package remedy

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/language"
)

func flags(words ...string) *Change {
	text := strings.Join(words, " ")
	rounds := slices.ContainsFunc([]string{"-fassociative-math", "-freciprocal-math", "-fveclib", "-fno-signed-zeros", "-fcx-limited-range", "-mfma"},
		func(flag string) bool { return strings.Contains(text, flag) })
	return &Change{Key: text, Group: text, Summary: rewrite.Summary{Message: "compile with " + text}, Flags: words, Rounds: rounds}
}

// flagChange takes flags from the catalog, which spells those of LLVM for clang.
func (s Spot) flagChange(summary rewrite.Summary, words []string) (*Change, error) {
	switch {
	case s.family == "":
		return nil, errors.New("the compiler is not known")
	case slices.Equal(words, []string{"-march=native"}):
		return s.featureLevel()
	case hasPrefix(words, "-fprofile-use", "-fprofile-instr-use", "-Cprofile-use", "-pgo"):
		return s.profileGuided(), nil
	case s.family == language.GoCompiler:
	case len(words) == 1 && hasPrefix(words, "-flto", "-Clto"):
		return s.linkTimes()[0], nil
	case s.family == language.Rustc && !strings.HasPrefix(words[0], "-C"):
		return nil, errors.New("rustc has no such flag")
	}
	change := flags(words...)
	change.Summary = summary
	if slices.Contains(words, "-fassociative-math") {
		change.Group = s.place() // the wider alternative to a pragma on the loop
	}
	return change, nil
}

// hostLevel returns the x86-64 feature level that gains most on this processor, or "". The fourth
// seldom adds to the third, and far fewer processors have it.
func hostLevel() string {
	switch x := cpu.X86; {
	case x.HasAVX2 && x.HasBMI2 && x.HasFMA:
		return "x86-64-v3"
	case x.HasSSE42 && x.HasPOPCNT:
		return "x86-64-v2"
	}
	return ""
}

func (s Spot) featureLevel() (*Change, error) {
	level, option, processors := hostLevel(), "-march=", "processors of that feature level"
	if runtime.GOARCH == "arm64" {
		level, option, processors = "native", "-mcpu=", "processors like this one"
	}
	if s.family == language.Rustc {
		option = "-Ctarget-cpu="
	}
	if level == "" || s.family == language.GoCompiler {
		return nil, errors.New("there is no higher feature level to compile for")
	}
	change := flags(option + level)
	change.Assumes, change.Blind = "the program runs only on "+processors, true
	if level == "x86-64-v3" && s.isC() {
		// With the level come fused multiply-adds, which round once.
		exact := flags(option+level, "-ffp-contract=off")
		exact.Group, exact.Assumes, exact.Blind = change.Group, change.Assumes, true
		change.Rounds, change.Fallback = true, exact
	}
	return change, nil
}

// LinkTime is the Group of link-time optimization.
const LinkTime = "lto"

// linkTimes returns the kinds of link-time optimization, the most usual first.
func (s Spot) linkTimes() (changes []*Change) {
	add := func(message string, words ...string) *Change {
		change := flags(words...)
		change.Group, change.Message, change.Blind = LinkTime, message+strings.Join(words, " "), true
		changes = append(changes, change)
		return change
	}
	const both = "compile and link with "
	switch s.family {
	case language.Rustc:
		add("compile with ", "-Clto=fat", "-Ccodegen-units=1")
		add("compile with ", "-Clto=thin")
	case language.GCC:
		add(both, "-flto=auto")
	case language.Clang:
		for _, kind := range []string{"-flto=thin", "-flto"} {
			// The system's linker may lack LLVM's plugin, and its ar may not index bitcode.
			lld := flags(kind, "-fuse-ld=lld")
			lld.Group, lld.Message, lld.Blind = LinkTime, both+lld.Key, true
			add(both, kind).Fallback = lld
		}
	}
	return changes
}

// profileGuided returns the change that optimizes by what a first build counts. Its flag names the
// profile as the user would.
func (s Spot) profileGuided() *Change {
	change := flags(map[language.Compiler]string{
		language.Clang: "-fprofile-use=default.profdata", language.GCC: "-fprofile-use", language.Rustc: "-Cprofile-use=default.profdata", language.GoCompiler: "-pgo=default.pgo",
	}[s.family])
	change.Message, change.Assumes = "optimize by a profile (PGO)", "real input is like the one that it was trained on"
	change.Blind, change.Trains = true, true
	return change
}
