package buildflags

import (
	"slices"
	"strings"
)

// Evidence is what there is to know about a compile.
type Evidence struct {
	// Args are the arguments of clang or gcc, with response files read. They are nil for other compilers.
	Args []string
	// Target is the triple, and OptLevel the module's level as in section.Module.
	Target, OptLevel string
	// ModuleFlag and Attribute look into the IR, and are nil without it. Attribute is a function's.
	ModuleFlag func(name string) string
	Attribute  func(name string) (value string, present bool)
}

func (e Evidence) targetIs(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(e.Target, prefix) })
}

// firstAttribute takes pairs of attribute and value, and returns the value of the first one present.
func (e Evidence) firstAttribute(pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if e.Attribute == nil {
			break
		}
		if _, present := e.Attribute(pair[0]); present {
			return pair[1]
		}
	}
	return ""
}

// A Setting is a flag's value in the code from one source.
type Setting struct {
	Flag, Value, Source string
}

// Settings returns the values that the evidence gives to the flags of a level.
func (e Evidence) Settings(level Level, source string) (settings []Setting) {
	for _, flag := range Table() {
		if flag.Level != level {
			continue
		}
		if value := flag.value(e); value != "" {
			settings = append(settings, Setting{flag.Name, value, source})
		}
	}
	return settings
}

func (f *Flag) value(e Evidence) string {
	if f.Known != nil {
		if value := f.Known(e); value != "" {
			return value
		}
	}
	for _, arg := range slices.Backward(e.Args) {
		option, own, hasValue := strings.Cut(arg, "=")
		if _, takesValue := f.Options[option+"="]; hasValue && takesValue {
			return own
		}
		if value, ok := f.Options[arg]; ok {
			return value
		}
	}
	if f.Default == nil || e.Args == nil {
		return ""
	}
	return f.Default(e)
}

// Value returns a flag's value among settings, or "".
func Value(settings []Setting, flag string) string {
	for _, setting := range settings {
		if setting.Flag == flag {
			return setting.Value
		}
	}
	return ""
}

// RuleOf returns a flag's rule. One from a later version of whyopt has Keep.
func RuleOf(name string) Rule {
	for _, flag := range Table() {
		if flag.Name == name {
			return flag.Merge
		}
	}
	return Keep
}

// An Obstacle is a flag that keeps one function from being inlined into another.
type Obstacle struct {
	Flag string
	// Callee and Caller are the values. Of a list with SubsetToInline, Callee holds only what the
	// caller lacks, and Caller is Off.
	Callee, Caller string
}

// Obstacles compares the settings of two functions by the rules for inlining.
func Obstacles(callee, caller []Setting) (obstacles []Obstacle) {
	for _, setting := range callee {
		theirs := Value(caller, setting.Flag)
		switch rule := RuleOf(setting.Flag); {
		case theirs == "" || theirs == setting.Value:
		case rule == MatchToInline:
			obstacles = append(obstacles, Obstacle{setting.Flag, setting.Value, theirs})
		case rule == SubsetToInline:
			has := strings.Split(theirs, ",")
			if lacked := slices.DeleteFunc(strings.Split(setting.Value, ","), func(item string) bool { return slices.Contains(has, item) }); len(lacked) > 0 {
				obstacles = append(obstacles, Obstacle{setting.Flag, strings.Join(lacked, ","), Off})
			}
		}
	}
	return obstacles
}
