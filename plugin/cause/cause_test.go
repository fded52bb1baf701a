package cause_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// A want is an expected record, written in a comment on its line:
//
//	// want Kind, Kind(Key=value; Key@LINE=value), Kind@19
//
// Key@+1 also says that the argument is located one line further down, and Kind@19 or Kind@18-20 that the
// record is made only with those versions of LLVM. A value of "-" says that there is no such argument.
type want struct {
	line       uint32
	kind, args string
}

var (
	wantComment = regexp.MustCompile(`// want (.*)`)
	wantStart   = regexp.MustCompile(`(?:^|, )([A-Z][a-z]+[A-Za-z]*)(?:@([\d-]+))?(\(|$|, )`)
	flagComment = regexp.MustCompile(`(?m)^// flags: (.*)`)
)

func parseWants(t *testing.T, source, version string) (wants []want) {
	for i, line := range strings.Split(source, "\n") {
		comment := wantComment.FindStringSubmatch(line)
		if comment == nil {
			continue
		}
		for rest := comment[1]; rest != ""; {
			head := wantStart.FindStringSubmatch(rest)
			if head == nil || !strings.HasPrefix(rest, head[0]) {
				t.Fatalf("line %d: cannot read %q", i+1, rest)
			}
			w := want{line: uint32(i + 1), kind: "whyopt/" + head[1]}
			if rest = rest[len(head[0]):]; head[3] == "(" {
				end := 0
				for depth := 1; depth > 0; end++ {
					depth += strings.Count(rest[end:end+1], "(") - strings.Count(rest[end:end+1], ")")
				}
				w.args, rest = rest[:end-1], rest[end:]
			}
			if first, last, _ := strings.Cut(head[2], "-"); first == "" || first <= version && version <= cmp.Or(last, first) {
				wants = append(wants, w)
			}
		}
	}
	return wants
}

func (w want) matches(r *remark.Record) bool {
	if r.Name != w.kind || r.Location.Line != w.line {
		return false
	}
	for pair := range strings.SplitSeq(w.args, "; ") {
		key, value, _ := strings.Cut(pair, "=")
		key, offset, isPlaced := strings.Cut(key, "@")
		arg, present := r.Arg(key)
		if pair != "" && (present == (value == "-") || present && arg.Value != value) ||
			isPlaced && fmt.Sprintf("%+d", int(arg.Location.Line)-int(w.line)) != offset {
			return false
		}
	}
	return true
}

// compile returns the records of a file that is compiled with the plugin, for plain x86-64.
func compile(t *testing.T, version, file string, flags ...string) []*remark.Record {
	object := filepath.Join(t.TempDir(), "out.o")
	command := []string{
		testenv.Tool(t, "clang-"+version), "-O2", "-gline-tables-only", "-fpass-plugin=" + pluginPath(t, version), "-c", file, "-o", object,
	}
	if result := testenv.Try(t, ".", append(command, flags...)...); result.Status != 0 || result.Stderr != "" {
		t.Fatalf("status %d: %s", result.Status, result.Stderr)
	}
	records, err := input.ReadAll([]string{object}, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func isOurs(r *remark.Record) bool { return strings.HasPrefix(r.Name, "whyopt/") }

// TestFindings holds each file's records to its comments, and every loop that is left scalar to
// having a cause.
func TestFindings(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the expected findings follow the cost model of x86-64")
	}
	files, err := filepath.Glob("testdata/*/*.c*")
	if err != nil || len(files) == 0 {
		t.Fatalf("no test data: %v", err)
	}
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		for _, file := range files {
			t.Run(filepath.Base(file), func(t *testing.T) {
				source, err := os.ReadFile(file)
				if err != nil {
					t.Fatal(err)
				}
				var flags []string
				if comment := flagComment.FindSubmatch(source); comment != nil {
					flags = strings.Fields(string(comment[1]))
				}
				records := compile(t, version, file, flags...)
				checkWants(t, file, records, parseWants(t, string(source), version))
				if strings.Contains(file, "loops") {
					checkScalarLoopsHaveCauses(t, records)
				}
			})
		}
	})
}

func checkWants(t *testing.T, file string, records []*remark.Record, wants []want) {
	met := make([]bool, len(wants))
	for _, r := range records {
		if !isOurs(r) || r.Location.File != file {
			continue
		}
		if kind := catalog.Builtin().KindOf(r); kind == nil || kind.Name != r.Name {
			t.Errorf("%s: the catalog does not match %s: %s", r.Location, r.Name, r.Message())
		}
		// A loop that is compiled twice, as when it is inlined, has the same records twice.
		wanted := false
		for i, w := range wants {
			if w.matches(r) {
				met[i], wanted = true, true
			}
		}
		if !wanted {
			t.Errorf("%s: surplus %s: %s", r.Location, r.Name, r.Message())
		}
	}
	for i, w := range wants {
		if !met[i] {
			t.Errorf("%s:%d: missing %s(%s)", file, w.line, w.kind, w.args)
		}
	}
}

// checkScalarLoopsHaveCauses relies on a loop's reasons coming just before its verdict.
func checkScalarLoopsHaveCauses(t *testing.T, records []*remark.Record) {
	for i, r := range records {
		if r.Name != "MissedDetails" && r.Name != "VectorizationNotBeneficial" || strings.HasPrefix(r.Function, "by_hand") {
			continue
		}
		start := i
		for start > 0 && !slices.Contains([]string{"MissedDetails", "VectorizationNotBeneficial", "Vectorized"}, records[start-1].Name) &&
			records[start-1].Function == r.Function {
			start--
		}
		if !slices.ContainsFunc(records[start:i], isOurs) {
			t.Errorf("%s: no cause for %s in %s", r.Location, r.Name, r.Function)
		}
	}
}

func pluginPath(t *testing.T, version string) string {
	return strings.TrimSpace(testenv.Run(t, ".", testenv.Whyopt(t), "plugin-path", "clang-"+version))
}
