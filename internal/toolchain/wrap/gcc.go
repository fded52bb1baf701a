package wrap

import (
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

func (j *job) planGCC(call compiler.CCall, p *plan) error {
	// A precompiled header is refused unless it was made with debug information too.
	if !call.HasDebugInfo() && (p.makesCode || call.HasInput(language.Header)) {
		level := "-g1"
		if call.Last("-gbtf", "-gctf") != "" {
			level = "-g" // these take their types from the debug information
		}
		p.after = append(p.after, level)
	}
	if !p.makesCode || call.Stop == compiler.AtAssembly {
		return nil
	}
	if call.Stop == compiler.AtObject && call.LTO() && call.Last("-ffat-lto-objects") == "" {
		// The link optimizes, and drops whatever else such an object holds.
		return nil
	}
	if call.Last("-fsave-optimization-record", "-fno-save-optimization-record") == "-fsave-optimization-record" {
		return j.collectNamed(call, p, true)
	}
	p.after, p.env = append(p.after, "-fsave-optimization-record"), append(p.env, heapTuning())
	if hasAuxiliaryOutputs(call) || len(call.Sources()) > 1 && call.Stop != compiler.AtLink {
		return j.collectNamed(call, p, false)
	}
	if distinctNames(call.Sources()) < len(call.Sources()) {
		p.shortfall = "GCC keeps the remarks of only one of the sources that share a file name; compile them one by one"
	}
	scratch, err := j.scratchDir()
	if err != nil {
		return err
	}
	p.after = append(p.after, "-dumpdir", scratch+"/")
	j.collectScratch(call, p)
	return nil
}

// hasAuxiliaryOutputs reports whether -dumpdir would move files of the user's, or change the names
// that profiling code holds.
func hasAuxiliaryOutputs(call compiler.CCall) bool {
	unnamedDependencies := call.Last("-MD", "-MMD", "--write-dependencies", "--write-user-dependencies") != "" && call.Output == "" && call.Last("-MF") == ""
	return unnamedDependencies || call.Last("-dumpdir", "--dump", "-dumpbase", "-save-temps", "--save-temps", "-fdump-", "-da", "-gsplit-dwarf", "-fstack-usage",
		"-fcallgraph-info", "-fcompare-debug", "--coverage", "-coverage", "-ftest-coverage", "-fprofile-", "-fbranch-probabilities",
		"-fauto-profile", "-fdiagnostics-format=", "-fdiagnostics-add-output", "-fdeps-") != ""
}
