// Package carry tests the plugin from outside: that it changes no build, and that its ties are
// true. It learns what whyopt claims from the command alone, and what is so from objdump.
//
// WHYOPT_TEST_SWEEP=1 runs every case with every compiler, and many more generated programs.
// go test -artifacts keeps what was built.
package carry

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// sized returns the number of cases to try.
func sized(quick, sweep int) int {
	if os.Getenv("WHYOPT_TEST_SWEEP") != "" {
		return sweep
	}
	return quick
}

// eachCase runs a subtest for each case. Outside a sweep, the LLVM versions take turns.
func eachCase(t *testing.T, cases []string, test func(t *testing.T, version, name string)) {
	versions := testenv.LLVMVersions()
	for i, name := range cases {
		for turn := range sized(1, len(versions)) {
			version := versions[(i+turn)%len(versions)]
			t.Run("llvm"+version+"/"+name, func(t *testing.T) { test(t, version, name) })
		}
	}
}

// A twin is one script's work, done once plainly and once through whyopt.
type twin struct {
	*testing.T
	version string
	// dir holds the sources, and the script's outputs from its run through whyopt.
	dir string
}

func newTwin(t *testing.T, version string) *twin {
	testenv.Tool(t, "clang-"+version)
	return &twin{T: t, version: version, dir: t.ArtifactDir()}
}

// try runs a shell script, in which $CC and $CXX are the compilers and $V is their version.
func (w *twin) try(script string, carried bool) testenv.Result {
	wrapper := ""
	if carried {
		wrapper = "whyopt build "
	}
	return testenv.Try(w, w.dir, "env", "PATH="+filepath.Dir(testenv.Whyopt(w))+":"+os.Getenv("PATH"), "V="+w.version,
		"CC="+wrapper+"clang-"+w.version, "CXX="+wrapper+"clang++-"+w.version, "sh", "-ec", script)
}

// run is try for a script that must succeed. It returns its output.
func (w *twin) run(script string, carried bool) string {
	w.Helper()
	result := w.try(script, carried)
	if result.Status != 0 {
		w.Fatalf("%s: %+v", script, result)
	}
	return result.Stdout
}

// buildBoth runs a script that makes app in both ways, and checks that nothing tells them apart but
// the remarks. It returns those.
func (w *twin) buildBoth(script string) []record {
	w.Helper()
	warmUp(w)
	plain := w.try(script, false)
	if plain.Status != 0 {
		w.Fatalf("%s: %+v", script, plain)
	}
	w.run("mv app plain", false)
	if carried := w.try(script, true); carried != plain {
		w.Fatalf("the plain build gave %+v, and whyopt's %+v", plain, carried)
	}
	if differing := differingSections(w, filepath.Join(w.dir, "plain"), filepath.Join(w.dir, "app")); len(differing) > 0 {
		w.Errorf("%q differ from the plain build's", differing)
	}
	return w.records()
}

var warm []string

// warmUp has the plugin built, so that its notice is not taken for a diagnostic.
func warmUp(w *twin) {
	if !slices.Contains(warm, w.version) {
		w.run("whyopt plugin-path clang-$V", false)
		warm = append(warm, w.version)
	}
}

// A record is a line of whyopt list --json.
type record struct {
	ID, Kind, Pass, Name, Function string
	Outcome                        remark.Outcome
	Stage                          remark.Stage
	Location                       remark.Location
	Tags                           []string
	Args                           []struct {
		Key   string
		Value json.RawMessage
	}
	Copies []remark.Copy
	// subject is the location of what the record is about.
	subject remark.Location
}

func (r *record) callee() (symbol string) {
	for _, arg := range r.Args {
		if arg.Key == "Callee" && json.Unmarshal(arg.Value, &symbol) == nil {
			break
		}
	}
	return symbol
}

func (r *record) isRefusedCall() bool {
	return r.Pass == "inline" && r.Outcome == remark.Missed && r.callee() != ""
}

func (w *twin) records() (records []record) {
	w.Helper()
	for line := range strings.Lines(w.run("whyopt list --json app", false)) {
		var r record
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			w.Fatal(err)
		}
		r.subject = r.Location
		records = append(records, r)
	}
	// A reason or cause is at the instruction that it blames. The vectorizer's verdict follows, at the loop.
	var loop remark.Location
	for i, r := range slices.Backward(records) {
		switch {
		case r.Pass == "whyopt" && slices.Contains(r.Tags, "vectorize"):
			records[i].subject = loop
		case r.Pass == "whyopt" && slices.ContainsFunc(r.Copies, func(c remark.Copy) bool { return c.Role != "" }):
			records[i].subject = remark.Location{} // a loop that no verdict names
		case r.Pass != "loop-vectorize" || r.Name == "AllDisabled":
		case r.Outcome == remark.Analysis:
			records[i].subject = loop
		default:
			loop = r.Location
		}
	}
	return records
}

func countExact(records []record) (n int) {
	for _, r := range records {
		for _, c := range r.Copies {
			if c.Tie == remark.TieExact && len(c.Ranges) > 0 {
				n++
			}
		}
	}
	return n
}
