package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// unprovoked are the flags and pragmas that no program here is offered, with the reason.
var unprovoked = map[string]string{
	"-mno-outline":                    "the outliner runs only on arm64",
	"-fno-tree-slp-vectorize":         "only a run's steps show a stalled load",
	"-fno-slp-vectorize":              "only a run's steps show a stalled load",
	"loop-pragma:interleave_count(1)": "it moves time between a loop's parts, and changes no verdict",
	"loop-pragma:vectorize(enable)":   "no small loop makes LLVM 22 give the reasons that have it",
	"-flto":                           "it takes two files",
	"-Clto=fat":                       "it takes two crates, and a link of some ten seconds",
}

// changeOf returns the flags or the pragma that a remedy asks for, or "".
func changeOf(flags []string, action result.Action) string {
	if action.Verb == result.LoopPragma || action.Verb == result.FloatPragma {
		return action.String()
	}
	return strings.Join(flags, " ")
}

// Each program in testdata/remedies has one function to a line, and the fixtures' directives. Every flag
// and pragma that is offered for a wanted finding must make it go, and a scalar loop a vector one.
func TestRemediesWorkWhereOffered(t *testing.T) {
	programs, _ := filepath.Glob(testenv.Path(t, "internal", "analysis", "rules", "testdata", "remedies", "*"))
	var applied sync.Map
	var finished sync.Map
	t.Run("programs", func(t *testing.T) {
		for _, path := range programs {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				directives := directivesOf(t, path)
				for _, d := range directives {
					if d.verb == "build" {
						applyRemedies(t, path, d.rest, directives, &applied)
					}
				}
				finished.Store(path, true)
			})
		}
	})
	if slices.ContainsFunc(programs, func(path string) bool { _, ran := finished.Load(path); return !ran }) {
		return
	}
	for _, kind := range catalog.Builtin().Kinds() {
		for _, remedy := range kind.Remedies {
			change := changeOf(remedy.Flags, result.ParseAction(remedy.Action))
			if _, ok := applied.Load(change); !ok && change != "" && unprovoked[change] == "" && !strings.Contains(change, "%{") {
				t.Errorf("no program is offered %s, a remedy of %s", change, kind.Name)
			}
		}
	}
}

func applyRemedies(t *testing.T, path, command string, directives []directive, applied *sync.Map) {
	before := hotspotsByLine(t, path, path, command, directives)
	offers := map[string][]directive{}
	for _, d := range directives {
		if d.verb != "want" {
			continue
		}
		f := findingOf(before[d.line], d.rest)
		if f == nil {
			t.Errorf("%s, line %d: want %s, got %s", command, d.line, d.rest, messagesOf(before[d.line]))
			continue
		}
		for _, s := range f.Suggestions {
			if change := changeOf(s.Flags, s.Action); change != "" {
				offers[change] = append(offers[change], d)
			}
		}
		for _, other := range directives {
			if said := fmt.Sprint(f.Suggestions); other.line == d.line && other.verb == "never" && strings.Contains(said, other.rest) {
				t.Errorf("%s, line %d: %s is offered: %s", command, d.line, other.rest, said)
			}
		}
	}
	for change, wanted := range offers {
		if applied.Store(change, true); strings.Contains(change, "=native") && !cpu.X86.HasAVX2 {
			continue // this processor has nothing to add
		}
		source, changed := path, withFlags(command, change)
		if !strings.HasPrefix(change, "-") {
			source, changed = withPragma(t, path, result.ParseAction(change), wanted), command
		}
		after := hotspotsByLine(t, path, source, changed, directives)
		for _, d := range wanted {
			wasScalar := strings.HasPrefix(findingOf(before[d.line], d.rest).Message, "not vectorized")
			isVector := slices.ContainsFunc(after[d.line], func(h result.Hotspot) bool {
				return slices.ContainsFunc(h.Parts, func(part result.Part) bool { return part.Role == remark.RoleVector })
			})
			if wasScalar && !isVector || !wasScalar && findingOf(after[d.line], d.rest) != nil {
				t.Errorf("%s, line %d: %s does not mend %s: %s", command, d.line, change, d.rest, messagesOf(after[d.line]))
			}
		}
	}
}

// withFlags appends flags to a command. rustc takes a level only once.
func withFlags(command, flags string) string {
	if strings.HasPrefix(flags, "-Copt-level") {
		command = regexp.MustCompile(`-Copt-level=\S+`).ReplaceAllString(command, "")
	}
	return command + " " + flags
}

// withPragma returns a copy of a program in which the last loop of each wanted line has a pragma.
func withPragma(t *testing.T, path string, action result.Action, wanted []directive) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	for _, d := range wanted {
		line := lines[d.line-1]
		at, pragma := strings.LastIndex(line, "for ("), `_Pragma("clang loop `+action.Argument+`") `
		if action.Verb == result.FloatPragma {
			at, pragma = strings.Index(line, "{")+1, `_Pragma("clang fp `+action.Argument+`") `
		}
		lines[d.line-1] = line[:at] + pragma + line[at:]
	}
	dir := t.TempDir()
	testenv.WriteFile(t, dir, filepath.Base(path), strings.Join(lines, "\n"))
	return filepath.Join(dir, filepath.Base(path))
}

// hotspotsByLine builds a program, and reports on it with such of its heat as the code still has a place for.
func hotspotsByLine(t *testing.T, path, source, command string, directives []directive) map[uint32][]result.Hotspot {
	app := build(t, source, []directive{{verb: "build", rest: command}})
	inputs := report.Inputs{Paths: []string{app}}
	binary, err := code.Open(app, code.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	heat := slices.DeleteFunc(slices.Clone(directives), func(d directive) bool {
		if d.verb == "heat" {
			for range instructionsAt(binary, path, d.line, strings.SplitN(d.rest, " ", 3)[2]) {
				return false
			}
		}
		return true
	})
	if len(heat) > 0 {
		inputs.Profile = app + ".pprof"
		if err := profilefile.Save(givenProfile(t, app, path, heat), inputs.Profile); err != nil {
			t.Fatal(err)
		}
	}
	session, err := report.Open(inputs)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	r, err := session.Report(report.Query{Top: 200})
	if err != nil {
		t.Fatal(err)
	}
	byLine := map[uint32][]result.Hotspot{}
	for _, h := range r.Hotspots {
		if filepath.Base(h.Location.File) == filepath.Base(path) {
			byLine[h.Location.Line] = append(byLine[h.Location.Line], h)
		}
	}
	return byLine
}

func findingOf(hotspots []result.Hotspot, kind string) *result.Finding {
	for _, h := range hotspots {
		if at := slices.IndexFunc(h.Findings, func(f result.Finding) bool { return f.Kind == kind }); at >= 0 {
			return &h.Findings[at]
		}
	}
	return nil
}

func messagesOf(hotspots []result.Hotspot) (text string) {
	for _, h := range hotspots {
		for _, f := range h.Findings {
			text += "\n\t" + f.Kind + ": " + f.Message
		}
	}
	return text
}
