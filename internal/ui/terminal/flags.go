package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/buildflags/survey"
	"github.com/whyopt/whyopt/internal/program/symname"
)

const flagColumn = "%-18s"

// Flags writes a survey: its conflicts, and then the functions that were asked for, or else what
// differs and what does not.
func Flags(w io.Writer, style Style, s *survey.Survey) error {
	p := &page{Style: style}
	for _, conflict := range s.Conflicts {
		p.prose(0, red, "incompatible: ", plain, conflict.String())
	}
	for _, f := range s.Functions {
		p.put(bold, f.Display)
		p.line(plain, " in "+f.Source)
		for _, flag := range s.Flags {
			if value, ok := f.Flags[flag.Name]; ok {
				p.prose(2, cyan, fmt.Sprintf(flagColumn, flag.Name), plain, strings.ReplaceAll(value, ",", ", "))
			}
		}
	}
	if len(s.Functions) == 0 {
		differs := func(level buildflags.Level) func(survey.Flag) bool {
			return func(f survey.Flag) bool { return f.Level == level && len(f.Values) > 1 }
		}
		p.flagGroup("differs between modules", s.Flags, differs(buildflags.Module))
		p.flagGroup("differs between functions", s.Flags, differs(buildflags.Function))
		p.flagGroup("the same wherever it is known", s.Flags, func(f survey.Flag) bool { return len(f.Values) == 1 })
	}
	return p.flush(w)
}

func (p *page) flagGroup(title string, flags []survey.Flag, belongs func(survey.Flag) bool) {
	if slices.ContainsFunc(flags, belongs) {
		p.line(bold, title)
	}
	for _, flag := range flags {
		if !belongs(flag) {
			continue
		}
		name := flag.Name
		for i, value := range flag.Values {
			text := strings.ReplaceAll(value.Value, ",", ", ")
			if flag.Merge == buildflags.SubsetToInline && i > 0 {
				text = listChange(flag.Values[0].Value, value.Value)
			}
			if len(flag.Values) > 1 {
				text += ": " + owners(value)
			}
			p.prose(2, cyan, fmt.Sprintf(flagColumn, name), plain, text)
			name = ""
		}
	}
}

// listChange says how a list differs from the commonest one.
func listChange(common, own string) string {
	var changes []string
	for _, side := range []struct{ sign, list, other string }{{"+", own, common}, {"-", common, own}} {
		for item := range strings.SplitSeq(side.list, ",") {
			if !slices.Contains(strings.Split(side.other, ","), item) {
				changes = append(changes, side.sign+item)
			}
		}
	}
	return strings.Join(changes, " ")
}

func owners(value survey.Value) string {
	sources := firstFew(value.Sources, func(source string) string { return source })
	if len(value.Functions) == 0 {
		return sources
	}
	return firstFew(value.Functions, symname.Short) + " (" + sources + ")"
}

func firstFew(names []string, display func(string) string) string {
	const most = 4
	var shown []string
	for _, name := range names[:min(most, len(names))] {
		shown = append(shown, display(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(shown, ", "), thousands(len(names)-most))
	}
	return strings.Join(shown, ", ")
}
