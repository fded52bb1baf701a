package remedy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// A Setting says how a change reaches one build. Tuner.Fit works it out from the change's flags.
type Setting struct {
	// Addition is what compiler calls get.
	Addition reuse.Addition
	// Wide is the change for every file, if this one is only for the hot ones to spare a build.
	Wide *Change
	// Cargo holds settings of cargo's profile, as lto="fat", and BuildEnv what puts them in force.
	Cargo, BuildEnv []string
	// RunEnv holds pairs for the program's environment.
	RunEnv []string
	// Trains is set if the program is first built to count what it does, and run.
	Trains bool
	// Because is the evidence for a change that no finding asks for.
	Because string
	// IsIdea is set for a change of the user's, which is tried as it is.
	IsIdea bool
}

// Burden rates the trouble of keeping a change, from 1 for a flag that any release build has.
func (c *Change) Burden() int {
	switch {
	case c.Trains:
		return 4
	case hasPrefix(c.Flags, "-mllvm", "--param", "-Cllvm-args"):
		return 5
	case c.Edit == nil && len(c.Flags) == 1 && hasPrefix(c.Flags, "-O", "-DNDEBUG", "-fno-math-errno"):
		return 1
	}
	return 2
}

// hasPrefix reports whether a flag starts with one of the prefixes.
func hasPrefix(flags []string, prefixes ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
	})
}

// Fit returns a change as the build takes it, or nil if the build has it already. A flag that
// answers a finding is for the file of its spot; spot is nil for any other.
func (t *Tuner) Fit(change *Change, spot *Spot) *Change {
	if change == nil || change.Edit == nil && !change.IsIdea && t.has(change.Flags) {
		return nil
	}
	c := *change
	c.Fallback = t.Fit(change.Fallback, spot)
	family := t.family
	if spot != nil {
		family = spot.family
	}
	if !c.Trains {
		c.Addition.Flags = c.Flags
	}
	c.Addition.For = []language.Compiler{family}
	if c.IsIdea && (family == language.Clang || family == language.GCC) {
		c.Addition.For = []language.Compiler{language.Clang, language.GCC}
	}
	switch {
	case len(c.Flags) == 0 || c.Trains && family != language.Clang && family != language.GCC:
	case family == language.Rustc && len(t.profiles()) > 0:
		t.fitCargo(&c)
	case !c.IsIdea:
		t.narrow(&c, spot)
	}
	return &c
}

// narrow keeps flags to the files in which they can matter, if those are much less than the build.
func (t *Tuner) narrow(c *Change, spot *Spot) {
	// Files that differ in these do not go together.
	if !t.IsPlaced() || c.Group != LinkTime && slices.ContainsFunc(c.Flags, reuse.IsForLinker) ||
		hasPrefix(c.Flags, "-D", "-U", "-fveclib", "-fopenmp", "-fvisibility", "-ffast-math", "-Ofast", "-fno-exceptions", "-fno-rtti") ||
		slices.ContainsFunc(t.hotUnits(), func(u reuse.Unit) bool { return callOf(u).LTO() }) {
		return
	}
	links := c.Trains || c.Group == LinkTime
	isBroad := spot == nil || links || hasPrefix(c.Flags, "-O", "-march=", "-mcpu=", "-finline-limit", "-mllvm=-inline-threshold", "-fno-math-errno")
	var sources []string
	for _, file := range t.Hot {
		if isBroad && (file.Matters || c.Group == LinkTime) || spot != nil && file.Source == t.sourceAt(t.planner.binaryOf(spot.Hotspot), spot.Hotspot) {
			sources = append(sources, file.Source)
		}
	}
	part := t.compileTime(func(u reuse.Unit) bool { return slices.Contains(sources, u.Source) })
	if whole := t.compileTime(func(reuse.Unit) bool { return true }); len(sources) == 0 || part == whole || isBroad && 4*part > 3*whole {
		return
	}
	if wide := *c; isBroad {
		// A feature level may change the layout of types, which all files must agree on.
		wide.Fallback = nil
		if c.Wide = &wide; c.Fallback == nil && hasPrefix(c.Flags, "-march=", "-mcpu=") {
			c.Fallback = c.Wide
		}
	}
	c.Addition.Sources, c.Addition.Links = sources, links
	c.Key += " in " + strings.Join(sources, " ")
}

// fitCargo turns rustc's flags into settings of the profile, where it has one: cargo's own flags
// for that would clash with ours.
func (t *Tuner) fitCargo(c *Change) {
	var shown, passed []string
	for i := 0; i < len(c.Flags); i++ {
		flag := c.Flags[i]
		if flag == "-C" && i+1 < len(c.Flags) {
			i++
			flag += c.Flags[i]
		}
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "-C"), "=")
		if !slices.Contains([]string{"lto", "codegen-units", "opt-level", "panic", "overflow-checks", "debug-assertions"}, name) {
			shown, passed = append(shown, flag), append(passed, flag)
			continue
		}
		if known, ok := map[string]string{"": "true", "y": "true", "yes": "true", "on": "true", "n": "false", "no": "false", "off": "false"}[value]; ok {
			value = known
		}
		toml := value
		if strings.Trim(value, "0123456789") != "" && value != "true" && value != "false" {
			toml = `"` + value + `"`
		}
		c.Cargo = append(c.Cargo, name+" = "+toml)
		for _, profile := range t.profiles() {
			shown = append(shown, fmt.Sprintf("--config=profile.%s.%s=%s", profile, name, toml))
			c.BuildEnv = append(c.BuildEnv, strings.ToUpper(strings.ReplaceAll("CARGO_PROFILE_"+profile+"_"+name, "-", "_"))+"="+value)
		}
	}
	if c.Flags, c.Addition.Flags = shown, passed; len(passed) == 0 {
		c.Message = "set " + strings.Join(c.Cargo, " and ") + " in cargo's profile"
	}
}

// profiles returns the names of those under which cargo built the program.
func (t *Tuner) profiles() (names []string) {
	for _, u := range t.Units {
		names = appendNew(names, u.Profile)
	}
	return names
}

func callOf(u reuse.Unit) compiler.CCall { return compiler.ParseC(u.Args(), u.Dir) }

// has reports whether all the hot code is compiled with some flags already.
func (t *Tuner) has(flags []string) bool {
	units := t.hotUnits()
	return len(flags) > 0 && len(units) > 0 && !slices.ContainsFunc(units, func(u reuse.Unit) bool {
		return slices.ContainsFunc(flags, func(flag string) bool { return !isInForce(flag, u) })
	})
}

// lowLevels are the processors that lack some of what the feature level brings.
var lowLevels = []string{"", "generic", "x86-64", "x86-64-v2", "core2", "nehalem", "westmere", "sandybridge", "ivybridge"}

func isInForce(flag string, u reuse.Unit) bool {
	name, value, hasValue := strings.Cut(flag, "=")
	if u.Family == language.Rustc {
		call := compiler.ParseRust(u.Args(), u.Dir)
		switch set := call.Value(name); name {
		case "-Ctarget-cpu":
			return set == value || !slices.Contains(lowLevels, set)
		case "-Clto": // cargo gives that to the program alone, and has its libraries hold bitcode
			return set == value || call.Has("-Clinker-plugin-lto") || call.Has(name) && set != "thin" && set != "off"
		default:
			return call.Has(name) && set == value
		}
	}
	call := callOf(u)
	switch feature := strings.TrimPrefix(strings.TrimPrefix(flag, "-f"), "no-"); {
	case strings.HasPrefix(flag, "-O"):
		return call.OptLevel() == compiler.ParseC([]string{flag}, "").OptLevel()
	case name == "-march" || name == "-mcpu":
		return call.Value(name+"=") == value || !slices.Contains(lowLevels, call.Value(name+"="))
	case name == "-flto":
		return call.LTO() && (call.Last("-flto") == "-flto=thin") == (value == "thin")
	case name == "-fuse-ld" || flag == "-ffp-contract=off": // these only go with others
		return true
	case hasValue:
		return call.Last(name+"=") == flag
	case strings.HasPrefix(flag, "-f"):
		return call.Last("-f"+feature, "-fno-"+feature) == flag
	}
	return slices.Contains(call.Flags, flag)
}

// Idea returns the change for flags of the user's.
func Idea(words []string) *Change {
	change := flags(words...)
	change.Blind, change.IsIdea = true, true
	change.Rounds = change.Rounds || hasPrefix(words, "-march=", "-mcpu=", "-ffast-math", "-Ofast", "-funsafe-math", "-ffp-", "-Ctarget-")
	return change
}
