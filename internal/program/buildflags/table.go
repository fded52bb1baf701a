// Package buildflags declares the compile flags that travel with code, works out their values, and
// stores them as properties of .debug_whyopt. The plugin imports it.
package buildflags

import (
	"cmp"
	"slices"
	"strings"
)

// A Flag is one row of the table.
type Flag struct {
	Name  string
	Level Level
	Merge Rule
	// Known gives the value where the IR or the target tells it, and otherwise "".
	Known func(Evidence) string
	// Options maps the driver's options to values, and the last one given wins. An option that ends in
	// "=" has its own value.
	Options map[string]string
	// Default holds without any of those. A flag with no value is not recorded, and conflicts with none.
	Default func(Evidence) string
}

// A Level is what a flag belongs to.
type Level string

// The levels.
const (
	Module   Level = "module"
	Function Level = "function"
)

// A Rule says what may happen when two values of a flag meet.
type Rule string

// The rules.
const (
	Keep           Rule = "keep"             // each side keeps its own
	MustMatch      Rule = "must-match"       // the modules must not be linked
	MatchToInline  Rule = "match-to-inline"  // neither function is inlined into the other
	SubsetToInline Rule = "subset-to-inline" // a list: the caller needs all that the callee has
)

// The flags that other code asks for.
const (
	OptLevel   = "opt-level"
	Sanitizers = "sanitizers"
)

// Off is the value of a switch that is off, and of an empty list.
const Off = "off"

// Table returns the flags. Binaries store them by name, so a new row changes no format.
func Table() []Flag {
	off := always(Off)
	return []Flag{
		{"float-abi", Module, MustMatch, nil, map[string]string{
			"-msoft-float": "soft", "-mfloat-abi=soft": "soft", "-mfloat-abi=softfp": "soft", "-mabi=aapcs-soft": "soft",
			"-mhard-float": "hard", "-mno-soft-float": "hard", "-mfloat-abi=hard": "hard",
		}, defaultFloatABI},
		{"target-abi", Module, MustMatch, moduleFlag("target-abi", nil), nil, nil},
		{"short-enums", Module, MustMatch, moduleFlag("min_enum_size", map[string]string{"1": "on", "4": Off}), toggle("-f", "short-enums"), off},
		{"short-wchar", Module, MustMatch, moduleFlag("wchar_size", map[string]string{"2": "on", "4": Off}), toggle("-f", "short-wchar"), off},
		{"pack-struct", Module, MustMatch, nil, map[string]string{"-fpack-struct": "1", "-fpack-struct=": "", "-fno-pack-struct": Off}, off},
		{"long-double", Module, MustMatch, nil, map[string]string{"-mlong-double-64": "64", "-mlong-double-80": "80", "-mlong-double-128": "128"}, defaultLongDouble},
		{"ms-bitfields", Module, MustMatch, nil, toggle("-m", "ms-bitfields"), off},
		{"char", Module, Keep, nil, map[string]string{
			"-fsigned-char": "signed", "-fno-unsigned-char": "signed", "-funsigned-char": "unsigned", "-fno-signed-char": "unsigned",
		}, defaultChar},

		{OptLevel, Function, Keep, optLevel, nil, nil},
		{"frame-pointer", Function, Keep, attribute("frame-pointer", "none"), map[string]string{"-fomit-frame-pointer": "none", "-fno-omit-frame-pointer": "all"}, nil},
		{"target-cpu", Function, Keep, attribute("target-cpu", ""), map[string]string{"-march=": "", "-mcpu=": ""}, nil},
		{"target-features", Function, SubsetToInline, targetFeatures, nil, nil},
		{"associative-math", Function, Keep, nil, licence("associative-math", "fast-math", "unsafe-math-optimizations"), off},
		{"reciprocal-math", Function, Keep, nil, licence("reciprocal-math", "fast-math", "unsafe-math-optimizations"), off},
		{"finite-math-only", Function, Keep, nil, licence("finite-math-only", "fast-math"), off},
		{"no-signed-zeros", Function, Keep, nil, licence("no-signed-zeros", "fast-math", "unsafe-math-optimizations"), off},
		{"no-math-errno", Function, Keep, nil, licence("no-math-errno", "fast-math"), off},
		{"fp-contract", Function, Keep, nil, map[string]string{"-ffp-contract=": "", "-ffast-math": "fast", "-Ofast": "fast"}, always("default")},
		{"stack-protector", Function, Keep, stackProtector, map[string]string{
			"-fstack-protector": "on", "-fstack-protector-strong": "strong", "-fstack-protector-all": "all", "-fno-stack-protector": Off,
		}, nil},
		{Sanitizers, Function, MatchToInline, sanitizers, nil, nil},
	}
}

func always(value string) func(Evidence) string { return func(Evidence) string { return value } }

func toggle(prefix, name string) map[string]string {
	if positive, ok := strings.CutPrefix(name, "no-"); ok {
		return map[string]string{prefix + name: "on", prefix + positive: Off}
	}
	return map[string]string{prefix + name: "on", prefix + "no-" + name: Off}
}

// licence returns the options that grant or withdraw a liberty with floating point.
func licence(names ...string) map[string]string {
	options := map[string]string{"-Ofast": "on", "-ffp-model=aggressive": "on", "-ffp-model=strict": Off}
	for _, name := range names {
		for option, value := range toggle("-f", name) {
			options[option] = value
		}
	}
	return options
}

// moduleFlag reads one of LLVM's own module flags, through a map of its values if there is one.
func moduleFlag(name string, values map[string]string) func(Evidence) string {
	return func(e Evidence) string {
		if e.ModuleFlag == nil {
			return ""
		}
		return cmp.Or(values[e.ModuleFlag(name)], e.ModuleFlag(name))
	}
}

func attribute(name, absent string) func(Evidence) string {
	return func(e Evidence) string {
		if e.Attribute == nil {
			return ""
		}
		value, _ := e.Attribute(name)
		return cmp.Or(value, absent)
	}
}

func defaultFloatABI(e Evidence) string {
	if e.targetIs("arm", "thumb") && !e.targetIs("arm64") && !strings.HasSuffix(e.Target, "hf") {
		return "soft"
	}
	return "hard"
}

func defaultLongDouble(e Evidence) string {
	switch {
	case e.targetIs("x86_64", "i386", "i586", "i686"):
		return "80"
	case e.targetIs("arm", "thumb"):
		return "64"
	}
	return "128"
}

func defaultChar(e Evidence) string {
	if e.targetIs("aarch64", "arm", "thumb", "riscv", "powerpc", "s390") {
		return "unsigned"
	}
	return "signed"
}

func optLevel(e Evidence) string {
	return cmp.Or(e.firstAttribute("optnone", "0", "minsize", "z", "optsize", "s"), e.OptLevel)
}

func stackProtector(e Evidence) string {
	if e.Attribute == nil {
		return ""
	}
	return cmp.Or(e.firstAttribute("sspreq", "all", "sspstrong", "strong", "ssp", "on"), Off)
}

func targetFeatures(e Evidence) string {
	var features []string
	for feature := range strings.SplitSeq(attribute("target-features", "")(e), ",") {
		if name, on := strings.CutPrefix(feature, "+"); on {
			features = append(features, name)
		}
	}
	return strings.Join(features, ",")
}

// sanitizers lists those of the command line. A function may have opted out of the ones that
// instrument it later, so for these its attributes decide.
func sanitizers(e Evidence) string {
	var names []string
	for _, arg := range e.Args {
		if list, ok := strings.CutPrefix(arg, "-fsanitize="); ok {
			names = append(names, strings.Split(list, ",")...)
		} else if list, ok := strings.CutPrefix(arg, "-fno-sanitize="); ok {
			names = slices.DeleteFunc(names, func(name string) bool { return list == "all" || slices.Contains(strings.Split(list, ","), name) })
		}
	}
	if e.Attribute != nil {
		for name, attribute := range map[string]string{
			"address": "sanitize_address", "hwaddress": "sanitize_hwaddress", "thread": "sanitize_thread", "memory": "sanitize_memory",
			"safe-stack": "safestack", "shadow-call-stack": "shadowcallstack",
		} {
			names = slices.DeleteFunc(names, func(other string) bool { return other == name })
			if _, has := e.Attribute(attribute); has {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return cmp.Or(strings.Join(slices.Compact(names), ","), Off)
}
