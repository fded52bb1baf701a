// These tests load the plugin into real compilers, and read what it wrote. Those that check ties
// against objdump, and the code against a plain build's, are in test/e2e/carry.
package main_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A bench is a folder in which scripts run with one version of LLVM.
type bench struct {
	*testing.T
	version, dir, plugin string
}

func eachLLVM(t *testing.T, test func(b *bench)) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		plugin := testenv.Run(t, "", testenv.Whyopt(t), "plugin-path", testenv.Tool(t, "clang-"+version))
		test(&bench{t, version, t.TempDir(), strings.TrimSpace(plugin)})
	})
}

func (b *bench) llcTakesPlugins() bool { return b.version >= "22" }

func (b *bench) write(name, content string) { testenv.WriteFile(b, b.dir, name, content) }

// try runs a shell script. In it cc and opt have the plugin, and V is the version.
func (b *bench) try(script string) testenv.Result {
	const prelude = `cc() { "clang-$V" -O2 -gline-tables-only "-fpass-plugin=$PLUGIN" "$@"; }
opt() { "opt-$V" "-load-pass-plugin=$PLUGIN" "$@"; }
`
	return testenv.Try(b, b.dir, "env", "V="+b.version, "PLUGIN="+b.plugin, "ROOT="+testenv.Path(b), "sh", "-ec", prelude+script)
}

func (b *bench) run(script string) string {
	b.Helper()
	result := b.try(script)
	if result.Status != 0 || strings.Contains(result.Stderr, "whyopt:") {
		b.Fatalf("%s: %+v", script, result)
	}
	return result.Stdout
}

type records []*remark.Record

func (b *bench) read(name string) records {
	b.Helper()
	all, err := input.ReadAll([]string{filepath.Join(b.dir, name)}, input.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return all
}

// compile returns the records of one C file's object.
func (b *bench) compile(source, flags string) records {
	b.Helper()
	b.write("x.c", source)
	b.run("cc -c x.c " + flags)
	return b.read("x.o")
}

// named returns the records with a name, at a line unless that is 0.
func (all records) named(name string, line uint32) records {
	return slices.DeleteFunc(slices.Clone(all), func(r *remark.Record) bool { return r.Name != name || line != 0 && r.Location.Line != line })
}

func (all records) stock() records {
	return slices.DeleteFunc(slices.Clone(all), func(r *remark.Record) bool { return r.Pass == "whyopt" })
}

// only returns the one record with a name, at a line unless that is 0.
func (b *bench) only(all records, name string, line uint32) *remark.Record {
	b.Helper()
	found := all.named(name, line)
	if len(found) != 1 {
		b.Fatalf("%d records %s at line %d, want 1, among:\n%s", len(found), name, line, all)
	}
	return found[0]
}

func (all records) String() string {
	var text strings.Builder
	for _, r := range all {
		fmt.Fprintln(&text, r.Stage, r.Name, r.Location.Line, r.Message(), copies(r))
	}
	return text.String()
}

// copies describes each of a record's copies, as in "exact kept vector @13", in sorted order.
func copies(r *remark.Record) (described []string) {
	for _, c := range r.Copies {
		text := strings.TrimSpace(fmt.Sprint(c.Tie, " ", c.Fate, " ", c.Role))
		for _, site := range c.InlinedAt {
			text += fmt.Sprint(" @", site.Line)
		}
		if c.Discarded {
			text += " discarded"
		}
		if !c.SupersededBy.IsZero() {
			text += " superseded"
		}
		described = append(described, text)
	}
	slices.Sort(described)
	return described
}

func (b *bench) wantCopies(r *remark.Record, want ...string) {
	b.Helper()
	if got := copies(r); !slices.Equal(got, want) {
		b.Errorf("%s at line %d has the copies %q, want %q", r.Name, r.Location.Line, got, want)
	}
}

// textAt returns objdump's lines for the first range of a record's first copy in a file.
func (b *bench) textAt(file string, r *remark.Record, flags string) string {
	b.Helper()
	if len(r.Copies[0].Ranges) == 0 {
		b.Fatalf("%s at line %d has no code: %q", r.Name, r.Location.Line, copies(r))
	}
	at := r.Copies[0].Ranges[0]
	return b.run(fmt.Sprintf("llvm-objdump-$V -dr %s --start-address=%s --stop-address=%s %s | grep '^[[:space:]]'", flags, at.Start(), at.End(), file))
}

func (b *bench) wantText(text string, wanted ...string) {
	b.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			b.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
