package remedy

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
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
	case len(words) == 1 && strings.HasPrefix(words[0], "-flto"):
		return s.linkTime()
	case s.family == compiler.Rustc && !strings.HasPrefix(words[0], "-C"):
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
	if s.family == compiler.Rustc {
		option = "-Ctarget-cpu="
	}
	if level == "" || s.family == compiler.Go {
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

func (s Spot) linkTime() (*Change, error) {
	if !s.isC() {
		return nil, ErrByHand
	}
	change := flags("-flto")
	change.Message, change.Blind = "compile and link with -flto", true
	if s.family == compiler.Clang {
		lld := flags("-flto", "-fuse-ld=lld")
		lld.Group, lld.Blind, change.Fallback = change.Group, true, lld
	}
	return change, nil
}
