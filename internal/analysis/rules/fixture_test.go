package rules_test

import (
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A directive is one clause of a fixture's comment. Semicolons part them.
//
//	build COMMAND           the compiler and its flags, in place of clang's -O2
//	heat N on PATTERN       N samples are held up by this line's instructions that match
//	heat N beneath PATTERN  N samples are in a library, under this line's calls that match
//	heat ... in TEXT        the same, anywhere in the functions whose symbols have the text
//	misses KIND N on PATTERN  a counter saw N million misses there
//	step                    the profile has the bursts of a real run, but none of its samples
//	bound NAME, handler     the hottest code has this bound, or is one handler of a dispatch
//	evidence NAME           its first finding has this evidence
//	caller PATTERN          all samples have this line's call that matches as their caller
//	want KIND               the first finding of the hottest code is of this kind, and at this line
//	says TEXT               it says so, in its message, a note or a suggestion
//	never TEXT              and nowhere says this
type directive struct {
	line       uint32
	verb, rest string
}

func directivesOf(t *testing.T, path string) (directives []directive) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		_, comment, _ := strings.Cut(line, "// ")
		for clause := range strings.SplitSeq(comment, "; ") {
			verb, rest, _ := strings.Cut(clause, " ")
			directives = append(directives, directive{uint32(i + 1), verb, rest})
		}
	}
	return directives
}

func TestFirstFindings(t *testing.T) {
	fixtures, _ := filepath.Glob(testenv.Path(t, "internal", "analysis", "rules", "testdata", "*.*"))
	for _, path := range fixtures {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			directives := directivesOf(t, path)
			app := build(t, path, directives)
			check(t, hottest(t, app, givenProfile(t, app, path, directives)), directives)
		})
	}
}

func build(t *testing.T, path string, directives []directive) string {
	command := map[language.Language]string{
		language.C: "clang-22 -O2 -lm", language.CXX: "clang++-22 -O2", language.Rust: "rustc -Copt-level=3 --edition 2021", language.Go: "go build",
	}[language.OfFile(path)]
	for _, d := range directives {
		if d.verb == "build" {
			command = d.rest
		}
	}
	words, app := strings.Fields(command), filepath.Join(t.TempDir(), "app")
	testenv.Tool(t, words[0])
	testenv.Run(t, filepath.Dir(app), slices.Concat([]string{testenv.Whyopt(t), "build"}, words, []string{"-o", app, path})...)
	return app
}

// givenProfile places samples as a timer would: on the instruction that runs after the slow one.
func givenProfile(t *testing.T, app, path string, directives []directive) *profile.Profile {
	binary, err := code.Open(app, code.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	identity, err := profile.Identify(app)
	if err != nil {
		t.Fatal(err)
	}
	p := &profile.Profile{Event: "cpu-clock", Unit: "nanoseconds", Period: 1e6, Modules: []profile.Module{identity.Module}}
	if slices.ContainsFunc(directives, func(d directive) bool { return d.verb == "step" }) {
		testenv.Run(t, filepath.Dir(app), testenv.Whyopt(t), "profile", "--deep", "-o", "real.pprof", app)
		if p, err = profilefile.Read(filepath.Join(filepath.Dir(app), "real.pprof"), ""); err != nil {
			t.Fatal(err)
		}
		// The sizes of the caches are left to their defaults, which are the same on every machine.
		p.Samples, p.Misses, p.Caches, p.Precise = nil, nil, nil, false
	}
	own, library := slices.IndexFunc(p.Modules, func(m profile.Module) bool { return m.Path == identity.Path }), len(p.Modules)
	p.Modules = append(p.Modules, profile.Module{Path: "/lib/libother.so"})
	at := func(address remark.Address) profile.Frame {
		return profile.Frame{Module: own, Position: profile.Address(address)}
	}
	var callers []profile.Frame
	for _, d := range directives {
		if d.verb == "caller" {
			for _, in := range instructionsAt(binary, path, d.line, d.rest) {
				callers = []profile.Frame{at(in.Address)}
			}
		}
	}
	for _, d := range directives {
		if d.verb == "misses" {
			words := strings.SplitN(d.rest, " ", 4)
			millions, _ := strconv.ParseInt(words[1], 10, 64)
			misses := profile.Misses{Kind: profile.MissKind(words[0]), Event: map[string]string{"branch": "branch-misses", "last-level": "cache-misses"}[words[0]], Period: 1e6}
			for _, in := range instructionsAt(binary, path, d.line, words[3]) {
				misses.Samples = append(misses.Samples, profile.Sample{Stack: []profile.Frame{at(in.Address)}, Count: millions})
			}
			p.Misses = append(p.Misses, misses)
		}
		if d.verb != "heat" {
			continue
		}
		words := strings.SplitN(d.rest, " ", 3)
		count, _ := strconv.Atoi(words[0])
		var stacks [][]profile.Frame
		for body, in := range instructionsAt(binary, path, d.line, words[2]) {
			switch {
			case words[1] == "beneath":
				stacks = append(stacks, []profile.Frame{{Module: library, Position: profile.FileOffset(1)}, at(in.Address)})
			case in.Flow == code.Branch || in.Flow == code.IndirectJump:
				for _, next := range body.BlockAt(in.Address).Successors {
					stacks = append(stacks, []profile.Frame{at(next.Instructions[min(1, len(next.Instructions)-1)].Address)})
				}
			default:
				stacks = append(stacks, []profile.Frame{at(in.Range().End())})
			}
		}
		if len(stacks) == 0 {
			t.Fatalf("line %d has no instruction like %s", d.line, words[2])
		}
		for _, stack := range stacks {
			p.Samples = append(p.Samples, profile.Sample{Stack: append(stack, callers...), Count: int64(max(10*count/len(stacks), 1))})
		}
	}
	return p
}

// instructionsAt yields the instructions that match, and come from a line or from what it inlines.
func instructionsAt(binary *code.Binary, path string, line uint32, query string) iter.Seq2[*code.Body, *code.Instruction] {
	text, symbol, bySymbol := strings.Cut(query, " in ")
	pattern := regexp.MustCompile(text)
	isHere := func(at remark.Location) bool { return at.Line == line && filepath.Base(at.File) == filepath.Base(path) }
	return func(yield func(*code.Body, *code.Instruction) bool) {
		for _, function := range binary.Functions() {
			if function.Parent != nil || function.IsStub() {
				continue
			}
			body := binary.Disassemble(function)
			for i := range body.Instructions {
				in := &body.Instructions[i]
				place := binary.PlaceOf(in.Address)
				selected := isHere(place.Location) || slices.ContainsFunc(place.Instance.InlinedAt(), isHere)
				if bySymbol {
					selected = strings.Contains(function.Symbol, symbol)
				}
				if selected && pattern.MatchString(in.Text()) && !yield(body, in) {
					return
				}
			}
		}
	}
}

func hottest(t *testing.T, app string, p *profile.Profile) result.Hotspot {
	if err := profilefile.Save(p, app+".pprof"); err != nil {
		t.Fatal(err)
	}
	session, err := report.Open(report.Inputs{Paths: []string{app}, Profile: app + ".pprof"})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	r, err := session.Report(report.Query{Top: 1})
	if err != nil || len(r.Hotspots) == 0 || len(r.Hotspots[0].Findings) == 0 {
		t.Fatalf("no finding: %+v, %v", r, err)
	}
	return r.Hotspots[0]
}

func check(t *testing.T, h result.Hotspot, directives []directive) {
	f := h.Findings[0]
	said := f.Message
	for _, note := range f.Notes {
		said += "\n" + note.Message
	}
	for _, s := range f.Suggestions {
		said += "\n" + s.Message
	}
	if !slices.ContainsFunc(directives, func(d directive) bool { return d.verb == "want" }) {
		t.Error("the fixture wants nothing")
	}
	for _, d := range directives {
		switch {
		case d.verb == "want" && (f.Kind != d.rest || f.Location.Line != d.line),
			d.verb == "bound" && string(h.Bound) != d.rest, d.verb == "handler" && h.Dispatch.IsZero(),
			d.verb == "evidence" && string(f.Evidence) != d.rest,
			d.verb == "says" && !strings.Contains(said, d.rest),
			d.verb == "never" && strings.Contains(said, d.rest):
			t.Errorf("line %d: %s %s\ngot %s at line %d, bound by %s: %s", d.line, d.verb, d.rest, f.Kind, f.Location.Line, h.Bound, said)
		}
	}
}
