package catalogtest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/testenv"
)

// Each file of testdata/provoke has the shell commands that compile it, on lines that start with
// RUN:, or RUN22: for one of Debian's versions; the others try all. The commands of prelude.sh are theirs to use.
var runLine = regexp.MustCompile(`(?m)^(?://|;) RUN(\d*): (.*)$`)

// dropCutShort removes the files of the compiles that said nothing, or did not finish.
const dropCutShort = `for file in remarks/*; do [ "$(tail -n1 "$file")" = ... ] || rm -f "$file"; done`

func TestKindsAreProvokedByRealCompiles(t *testing.T) {
	t.Parallel()
	dir := testenv.Path(t, "testdata", "provoke")
	sources, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil {
		t.Fatal(err)
	}
	c, complete := newCensus(), 0
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		tools := strings.TrimSpace(testenv.Run(t, dir, testenv.Tool(t, "llvm-config-"+version), "--bindir"))
		for _, source := range sources {
			t.Run(filepath.Base(source), func(t *testing.T) {
				script := ""
				for _, line := range runLine.FindAllStringSubmatch(readFile(t, source), -1) {
					if !testenv.IsDebians(version) {
						script += line[2] + " || true\n" // it may lack an option, or crash
					} else if line[1] == "" || line[1] == version {
						script += line[2] + "\n"
					}
				}
				scratch := t.TempDir()
				testenv.Run(t, scratch, "bash", "-c", readFile(t, filepath.Join(dir, "prelude.sh"))+script+dropCutShort, "provoke", tools, source)
				if made, _ := os.ReadDir(filepath.Join(scratch, "remarks")); len(made) > 0 || script != "" && testenv.IsDebians(version) {
					c.read(t, version, filepath.Join(scratch, "remarks"))
				}
				complete++
			})
		}
	})
	c.log(t)
	const leastSeen = 170
	if complete >= len(sources) && len(c.seen) < leastSeen {
		t.Errorf("%d kinds were seen, want at least %d", len(c.seen), leastSeen)
	}
	if complete < 2*len(sources) || !testenv.IsDebians(testenv.LLVMVersions()[0]) {
		return
	}
	unseen := regexp.MustCompile(`(?m)^llvm/\S+`).FindAllString(readFile(t, filepath.Join(dir, "unseen.txt")), -1)
	for _, name := range unseen {
		if c.seen[name] || catalog.Builtin().Lookup(name) == nil {
			t.Errorf("%s is provoked, or is not declared; take it out of unseen.txt", name)
		}
	}
	for _, kind := range catalog.Builtin().Kinds() {
		if kind.Is("llvm") && slices.ContainsFunc(kind.Versions, isDebians) && !c.seen[kind.Name] && !slices.Contains(unseen, kind.Name) {
			t.Errorf("%s is never seen; provoke it, or say in unseen.txt why not", kind.Name)
		}
	}
	t.Logf("%d kinds of LLVM are declared but never seen", len(unseen))
}

func isDebians(major int) bool { return testenv.IsDebians(strconv.Itoa(major)) }

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
