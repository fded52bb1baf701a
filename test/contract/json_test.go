package contract

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/whyopt/whyopt/internal/testenv"
)

func schemaFiles(t *testing.T) []string {
	files, _ := filepath.Glob(testenv.Path(t, "docs", "schemas", "*.json"))
	if len(files) == 0 {
		t.Fatal("there are no schemas")
	}
	return files
}

// A shape is what of a JSON Schema makes a promise.
type shape struct {
	Title      string
	Type       json.RawMessage
	Items      *shape
	Properties map[string]*shape
}

func (s *shape) fields(path string) []string {
	lines := []string{path + " " + strings.Join(strings.Fields(string(s.Type)), "")}
	if s.Items != nil {
		lines = s.Items.fields(path + "[]")
	}
	for name, property := range s.Properties {
		lines = append(lines, property.fields(path+"."+name)...)
	}
	return lines
}

func TestJSONFields(t *testing.T) {
	var fields []string
	for _, file := range schemaFiles(t) {
		var s shape
		content, _ := os.ReadFile(file)
		if err := json.Unmarshal(content, &s); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		fields = append(fields, s.fields(s.Title+" ")...)
	}
	checkPinned(t, "testdata/json.txt", fields)
}

func TestOutputsMeetTheirSchemas(t *testing.T) {
	dir, whyopt, clang := t.TempDir(), testenv.Whyopt(t), testenv.Tool(t, "clang-22")
	source, err := os.ReadFile(testenv.Path(t, "examples", "histogram.c"))
	if err != nil {
		t.Fatal(err)
	}
	// The second line of energy's body is its loop.
	testenv.WriteFile(t, dir, "app.c", strings.Replace(string(source), "float sum = 0;", "float sum = 0;\n  // whyopt: expect vectorize", 1))
	testenv.WriteFile(t, dir, "sum.c", "float sum(float *a, int n) { float s = 0; while (n--) s += *a++; return s; }\n")
	testenv.Run(t, dir, whyopt, "build", clang, "-O2", "app.c", "-o", "app")
	testenv.Run(t, dir, whyopt, "build", clang, "-O2", "-ffast-math", "app.c", "-o", "fast")
	testenv.Run(t, dir, testenv.Tool(t, "gcc"), "-O2", "-c", "-fsave-optimization-record", "sum.c")
	testenv.Run(t, dir, whyopt, "profile", "./app")

	unmet := map[string]bool{}
	for _, file := range schemaFiles(t) {
		unmet[file] = true
	}
	schemas := jsonschema.NewCompiler()
	for _, command := range [][]string{
		{"report", "app", "--profile", "whyopt.pprof"},
		{"report", "app"},
		{"report", "sum.c.opt-record.json.gz"},
		{"try", "--budget", "5m", "--pairs", "3", "--top", "1", "--deep=false", clang, "-O2", "app.c"},
		{"list", "app", "sum.c.opt-record.json.gz"},
		{"list", "app", "--count-by", "kind"},
		{"annotate", "app", "stretch", "--profile", "whyopt.pprof"},
		{"graph", "app", "--calls", "--profile", "whyopt.pprof"},
		{"explain", "llvm/TooCostly"},
		{"catalog list"},
		{"catalog check", testenv.Path(t, "test", "contract", "testdata", "v1", "mine.td")},
		{"diff", "fast", "app"},
		{"diff", "app", "app"},
		{"compare", "--pairs", "3", "fast", "app"},
		{"check", "app"},
		{"flags", "app"},
		{"history", "sum", clang, "-O2", "-c", "sum.c"},
		{"reduce", "--kind", "CantReorderFPOps", "--function", "sum", clang, "-O2", "-c", "sum.c"},
		{"reduce", "--bisect", "--test", "! grep -q addps sum.s", clang, "-O2", "-ffast-math", "-S", "sum.c", "-o", "sum.s"},
		{"doctor"},
		{"plugin-path", clang},
	} {
		words := append(append(append([]string{whyopt}, strings.Fields(command[0])...), "--json"), command[1:]...)
		result := testenv.Try(t, dir, words...)
		if result.Status > 1 || result.Stdout == "" {
			t.Errorf("%q: %+v", command, result)
		}
		for line := range strings.Lines(result.Stdout) {
			file, err := validate(t, schemas, line)
			if delete(unmet, file); err != nil {
				t.Errorf("%q: %v", command, err)
				break
			}
		}
	}
	if len(unmet) > 0 {
		t.Errorf("no output was checked against %v", unmet)
	}
}

// validate checks a line of JSON against the schema that it names, and returns that schema's file.
func validate(t *testing.T, schemas *jsonschema.Compiler, line string) (string, error) {
	var named struct{ Schema string }
	if err := json.Unmarshal([]byte(line), &named); err != nil {
		return "", fmt.Errorf("%w in %.200s", err, line)
	}
	file := testenv.Path(t, "docs", "schemas", strings.TrimSuffix(strings.TrimPrefix(named.Schema, "whyopt."), "/1")+".json")
	schema, err := schemas.Compile(file)
	if err != nil {
		return file, err
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(line))
	if err != nil {
		return file, err
	}
	return file, schema.Validate(value)
}
