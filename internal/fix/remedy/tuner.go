package remedy

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
	"github.com/whyopt/whyopt/remark"
)

// A Build is what is known of how a program was built.
type Build struct {
	System System
	// Units have the paths of the user's own files as their Source and Reads.
	Units []reuse.Unit
	// Original returns that path for a file as the debug information names it.
	Original func(name string) string
	// Faulting is the part of the program's time that page faults took.
	Faulting float64
}

// A Tuner chooses the settings of a build, by where its program spends its time.
type Tuner struct {
	Build
	// Hot holds the sources that have samples to speak of, hottest first.
	Hot []HotFile

	planner *Planner
	// family is the compiler of the hottest code.
	family    language.Compiler
	functions []hotFunction
	// unplaced is the part of the time in functions whose source is not among the units.
	unplaced float64
}

// A HotFile is a source, with its part of all samples and the symbols that have them or
// call those that do.
type HotFile struct {
	Source  string
	Share   float64
	Symbols []string
	// Matters is set if other flags for this file alone could change the program's time.
	Matters bool
}

// A hotFunction has samples of its own, or in the libraries that it calls.
type hotFunction struct {
	*code.Function
	binary *code.Binary
	heat   *join.Heat
	share  float64
	// calling is the part of all samples in the functions that it calls, which it might inline.
	calling float64
	// library holds, at a call, the part of all samples that fell beneath it.
	library map[remark.Address]float64
}

// NewTuner returns the tuner for a planner's program, which must have a profile.
func NewTuner(p *Planner, build Build) *Tuner {
	t := &Tuner{Build: build, planner: p}
	total := float64(max(p.session.Samples().Total, 1))
	for _, program := range p.session.Programs() {
		if program.Heat == nil {
			continue
		}
		found := map[*code.Function]*hotFunction{}
		count := func(samples map[remark.Address]int64, add func(f *hotFunction, at remark.Address, share float64)) {
			for _, address := range slices.Sorted(maps.Keys(samples)) {
				function := program.Binary.FunctionAt(address).Whole()
				found[function] = cmp.Or(found[function], &hotFunction{Function: function, binary: program.Binary, heat: program.Heat, library: map[remark.Address]float64{}})
				add(found[function], address, float64(samples[address])/total)
			}
		}
		count(program.Heat.Own, func(f *hotFunction, _ remark.Address, share float64) { f.share += share })
		count(program.Heat.Library, func(f *hotFunction, at remark.Address, share float64) { f.share, f.library[at] = f.share+share, share })
		count(program.Heat.Callee, func(f *hotFunction, _ remark.Address, share float64) { f.calling += share })
		for _, f := range found {
			t.functions = append(t.functions, *f)
		}
	}
	slices.SortFunc(t.functions, func(a, b hotFunction) int {
		return cmp.Or(cmp.Compare(b.share, a.share), cmp.Compare(a.Symbol, b.Symbol))
	})
	t.placeFunctions()
	return t
}

func (t *Tuner) placeFunctions() {
	const leastShare, mattering = 0.01, 0.02
	calling := map[string]float64{}
	for _, f := range t.functions {
		if unit := f.binary.UnitAt(f.Range.Start()); unit != nil && t.family == "" {
			t.family = language.OfUnit(unit.Producer, unit.Name).Compiler
		}
		source := t.sourceOf(f.binary.UnitAt(f.Range.Start()))
		if source == "" {
			t.unplaced += f.share
			continue
		}
		at := slices.IndexFunc(t.Hot, func(file HotFile) bool { return file.Source == source })
		if at < 0 {
			at, t.Hot = len(t.Hot), append(t.Hot, HotFile{Source: source})
		}
		t.Hot[at].Share, t.Hot[at].Symbols = t.Hot[at].Share+f.share, append(t.Hot[at].Symbols, f.Symbol)
		calling[source] += f.calling
	}
	t.Hot = slices.DeleteFunc(t.Hot, func(file HotFile) bool { return file.Share+calling[file.Source] < leastShare })
	for i, file := range t.Hot {
		// In C++, a caller may have its own copy of the hot function, and inline that.
		t.Hot[i].Matters = file.Share >= mattering || language.OfFile(file.Source) == language.CXX && calling[file.Source] >= mattering
	}
	slices.SortStableFunc(t.Hot, func(a, b HotFile) int { return cmp.Compare(b.Share, a.Share) })
	if t.family == "" && len(t.Units) > 0 {
		t.family = t.Units[0].Family
	}
}

// Family returns the compiler of the hottest code, or "".
func (t *Tuner) Family() language.Compiler { return t.family }

// IsPlaced reports whether the hot files hold all the hot code.
func (t *Tuner) IsPlaced() bool {
	return len(t.Hot) > 0 && t.unplaced < 0.02 && t.family != language.Rustc
}

// sourceOf returns the source that a compile unit was made from, or "" if no unit of the build has it.
func (t *Tuner) sourceOf(unit *code.Unit) string {
	if unit == nil {
		return ""
	}
	name, _, _ := strings.Cut(unit.Name, "/@/") // rustc adds the codegen unit
	if !filepath.IsAbs(name) {
		name = unit.Directory + "/" + name
	}
	if source := t.Original(name); slices.ContainsFunc(t.Units, func(u reuse.Unit) bool { return u.Source == source }) {
		return source
	}
	return ""
}

func (t *Tuner) sourceAt(binary *code.Binary, h *result.Hotspot) string {
	if binary == nil {
		return ""
	}
	return t.sourceOf(binary.UnitAt(h.Ranges[0].Start()))
}

// IsHot reports whether a unit compiles a hot file.
func (t *Tuner) IsHot(u reuse.Unit) bool {
	return slices.ContainsFunc(t.Hot, func(file HotFile) bool { return file.Source == u.Source })
}

func (t *Tuner) hotUnits() []reuse.Unit {
	return slices.DeleteFunc(slices.Clone(t.Units), func(u reuse.Unit) bool { return len(t.Hot) > 0 && !t.IsHot(u) || u.Family != t.family })
}

func (t *Tuner) compileTime(counts func(reuse.Unit) bool) (sum time.Duration) {
	for _, u := range t.Units {
		if counts(u) {
			sum += u.Took
		}
	}
	return sum
}
