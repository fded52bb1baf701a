package tablegen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/premise"
	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A Problem is a fault in one declaration.
type Problem struct {
	Position
	// Kind is empty for a fault in the TableGen itself.
	Kind    string `json:"kind,omitempty"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Kind == "" {
		return fmt.Sprintf("%s: error: %s", p.Position, p.Message)
	}
	return fmt.Sprintf("%s: error: %s: %s", p.Position, p.Kind, p.Message)
}

// Problems is an error that lists one problem a line.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// OutcomeSchema names the JSON form of an Outcome.
const OutcomeSchema = "whyopt.catalog-check/1"

// An Outcome is the result of checking a catalog.
type Outcome struct {
	Schema   string   `json:"schema"`
	Kinds    int      `json:"kinds"`
	Problems Problems `json:"problems"`
}

// Check returns the faults of declarations that are to form one catalog, in their order.
func Check(declarations []Declaration) Problems {
	var problems Problems
	var sound []*probe
	first := map[string]Position{}
	for _, d := range declarations {
		faults := faultsOf(&d.Kind)
		if earlier, taken := first[d.Name]; taken {
			faults = append(faults, fmt.Sprintf("duplicate name; first declared at %s", earlier))
		} else {
			first[d.Name] = d.Position
		}
		if len(faults) == 0 {
			p, err := newProbe(d)
			if err != nil {
				faults = append(faults, err.Error())
			} else {
				faults, sound = p.conflicts(sound), append(sound, p)
			}
		}
		for _, fault := range faults {
			problems = append(problems, Problem{d.Position, d.Name, fault})
		}
	}
	return problems
}

func faultsOf(kind *catalog.Kind) []string {
	var faults []string
	fault := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	if slices.Contains(strings.Split(kind.Name, "/"), "") || strings.ContainsFunc(kind.Name, isBlankOrControl) {
		fault("a name is NAMESPACE/NAME, with no space and no empty part")
	}
	declared := map[string]bool{}
	for _, arg := range kind.Args {
		if declared[arg.Key] {
			fault("duplicate argument %s", arg.Key)
		}
		if arg.Key == remark.TextKey {
			fault("the key %s marks a message's fixed wording; give the argument another", arg.Key)
		}
		if arg.Type.Class() == catalog.ClassUnknown {
			fault("argument %s has the unknown type %q; the types are i8 to i64, u8 to u64, f32, f64, bool, string, value, function, and integer arrays such as i64[]", arg.Key, arg.Type)
		}
		declared[arg.Key] = true
	}
	// holes checks a template, and returns its holes unless it is malformed.
	holes := func(where, source string) map[string]template.Count {
		parsed, err := template.Parse(source)
		if err != nil {
			fault("%s: %v", where, err)
			return nil
		}
		counts := parsed.Counts()
		for _, key := range slices.Sorted(maps.Keys(counts)) {
			if !declared[key] {
				fault("hole %%{%s} in %s has no argument", key, where)
			}
		}
		return counts
	}
	if used := holes("the template", kind.Template); used != nil {
		for _, arg := range kind.Args {
			if used[arg.Key] == 0 {
				fault("unused argument %s: the template has no hole %%{%[1]s}", arg.Key)
			}
		}
	}
	holes("the headline", kind.Headline)
	for _, note := range kind.Notes {
		if holes("a note", note.Message); !declared[note.Key] {
			fault("a note is placed at %s, which is no argument", note.Key)
		}
	}
	for _, remedy := range kind.Remedies {
		for _, source := range append([]string{remedy.Message, remedy.Assumes, remedy.Action}, remedy.Flags...) {
			holes("a remedy", source)
		}
		for _, name := range remedy.Languages {
			if written := language.Language(name); !written.IsC() && written != language.Rust && written != language.Go {
				fault("a remedy is for the language %q, which is none of c, c++, rust and go", name)
			}
		}
		for _, name := range remedy.Compilers {
			if language.Compiler(name).Producer() == "" {
				fault("a remedy is for the compiler %q, which is none of clang, gcc, rustc and go", name)
			}
		}
		for _, name := range remedy.Premises {
			if !slices.Contains(premise.All, premise.Name(name)) {
				fault("a remedy has the premise %q, which is none of %v", name, premise.All)
			}
		}
		if remedy.IfKey != "" && !declared[remedy.IfKey] {
			fault("a remedy depends on %s, which is no argument", remedy.IfKey)
		}
	}
	if !strings.HasPrefix(cmp.Or(kind.Headline, kind.Template), kind.Preamble) {
		fault("the headline does not start with its Preamble")
	}
	if kind.Decides && kind.Family == "" {
		fault("Decides needs a Family")
	}
	return faults
}

func isBlankOrControl(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
