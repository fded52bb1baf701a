package survey

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/symname"
)

// Schema names the form of a Survey.
const Schema = "whyopt.flags/1"

// A Survey says how a binary's modules and functions were compiled.
type Survey struct {
	Schema    string     `json:"schema"`
	Conflicts []Conflict `json:"conflicts"`
	// Flags come in the order of the table.
	Flags []Flag `json:"flags"`
	// Functions are those that were asked for by name.
	Functions []Function `json:"functions"`
}

// A Flag lists who has each value of one flag, the commonest value first.
type Flag struct {
	Name   string           `json:"name"`
	Level  buildflags.Level `json:"level"`
	Merge  buildflags.Rule  `json:"merge"`
	Values []Value          `json:"values"`
}

// A Value is one value of a flag, with the sources that have it and, for a function's flag, the symbols.
type Value struct {
	Value     string   `json:"value"`
	Sources   []string `json:"sources"`
	Functions []string `json:"functions,omitempty"`
}

// A Conflict is two values of a flag that must match, each with the first source that has it.
type Conflict struct {
	Flag    string    `json:"flag"`
	Values  [2]string `json:"values"`
	Sources [2]string `json:"sources"`
}

func (c Conflict) String() string {
	return fmt.Sprintf("%s is %s in %s, but %s in %s", c.Flag, c.Values[0], c.Sources[0], c.Values[1], c.Sources[1])
}

// A Function is one function with its own flags and those of its module.
type Function struct {
	Function string            `json:"function"`
	Display  string            `json:"display"`
	Source   string            `json:"source"`
	Flags    map[string]string `json:"flags"`
}

// Take surveys ELF files, archives and bitcode as if they were linked together. If function is not empty, the survey
// describes the functions of that name too.
func Take(paths []string, function, debugFile string) (*Survey, error) {
	var all contents
	for _, path := range paths {
		if err := all.read(path, debugFile); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	s := newSurvey(all)
	if function == "" {
		return s, nil
	}
	if s.Functions = all.named(function); len(s.Functions) == 0 {
		return nil, fmt.Errorf("no function named %q has recorded flags; it may have been inlined everywhere, or built without whyopt", function)
	}
	return s, nil
}

func newSurvey(all contents) *Survey {
	s := &Survey{Schema: Schema, Conflicts: []Conflict{}, Flags: []Flag{}, Functions: []Function{}}
	for _, flag := range buildflags.Table() {
		s.flag(flag.Name, flag.Level)
	}
	for _, setting := range all.modules {
		s.add(buildflags.Module, setting)
	}
	for _, f := range all.functions {
		for _, setting := range f.settings {
			if value := s.add(buildflags.Function, setting); f.symbol != "" {
				value.Functions = append(value.Functions, f.symbol)
			}
		}
	}
	s.Flags = slices.DeleteFunc(s.Flags, func(flag Flag) bool { return len(flag.Values) == 0 })
	for _, flag := range s.Flags {
		for i := range flag.Values {
			value := &flag.Values[i]
			value.Sources = slices.Compact(slices.Sorted(slices.Values(value.Sources)))
		}
		slices.SortStableFunc(flag.Values, func(a, b Value) int {
			return cmp.Or(len(b.Functions)-len(a.Functions), len(b.Sources)-len(a.Sources))
		})
		for _, other := range flag.Values[1:] {
			if first := flag.Values[0]; flag.Merge == buildflags.MustMatch {
				s.Conflicts = append(s.Conflicts, Conflict{flag.Name, [2]string{first.Value, other.Value}, [2]string{first.Sources[0], other.Sources[0]}})
			}
		}
	}
	return s
}

func (s *Survey) flag(name string, level buildflags.Level) *Flag {
	i := slices.IndexFunc(s.Flags, func(flag Flag) bool { return flag.Name == name })
	if i < 0 {
		i, s.Flags = len(s.Flags), append(s.Flags, Flag{Name: name, Level: level, Merge: buildflags.RuleOf(name)})
	}
	return &s.Flags[i]
}

func (s *Survey) add(level buildflags.Level, setting buildflags.Setting) *Value {
	flag := s.flag(setting.Flag, level)
	i := slices.IndexFunc(flag.Values, func(value Value) bool { return value.Value == setting.Value })
	if i < 0 {
		i, flag.Values = len(flag.Values), append(flag.Values, Value{Value: setting.Value})
	}
	value := &flag.Values[i]
	if n := len(value.Sources); n == 0 || value.Sources[n-1] != setting.Source {
		value.Sources = append(value.Sources, setting.Source)
	}
	return value
}

// named describes the functions that fit a name best.
func (c *contents) named(name string) (functions []Function) {
	query, best := symname.NewQuery(name), symname.MatchEnd
	for _, f := range c.functions {
		match := query.Match(f.symbol)
		if match < best || len(f.settings) == 0 {
			continue
		}
		if match > best {
			functions, best = nil, match
		}
		described := Function{f.symbol, symname.Short(f.symbol), f.settings[0].Source, map[string]string{}}
		for _, setting := range slices.Concat(c.modules, f.settings) {
			if setting.Source == described.Source {
				described.Flags[setting.Flag] = setting.Value
			}
		}
		functions = append(functions, described)
	}
	return functions
}
