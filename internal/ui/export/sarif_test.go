package export_test

import (
	"go/constant"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/testenv"
)

// sarifSchema returns OASIS's schema, which a Go module holds as a constant.
func sarifSchema(t *testing.T) *jsonschema.Schema {
	downloaded := testenv.Run(t, t.TempDir(), testenv.Tool(t, "go"), "mod", "download", "-json", "github.com/owenrumney/go-sarif/v3@v3.3.1")
	source := formattest.Contents(t, decode[struct{ Dir string }](t, downloaded).Dir, "pkg", "report", "v210", "sarif", "schema.go")
	_, expression, _ := strings.Cut(string(source), "const schema = ")
	text, err := types.Eval(token.NewFileSet(), nil, token.NoPos, expression)
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("sarif.json", decode[map[string]any](t, constant.StringVal(text.Value))); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("sarif.json")
}

type sarifResult struct {
	RuleID, Level string
	Message       struct{ Text string }
	Locations     []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI, URIBaseID string }
			Region           struct{ StartLine uint32 }
		}
	}
}

func TestSARIF(t *testing.T) {
	schema := sarifSchema(t)
	dir, report := profiled(t)
	results := func(args string) []sarifResult {
		text := run(t, dir, "convert --to sarif "+args)
		if err := schema.Validate(decode[map[string]any](t, text)); err != nil {
			t.Fatalf("%s: %v", args, err)
		}
		return decode[struct {
			Runs []struct{ Results []sarifResult }
		}](t, text).Runs[0].Results
	}
	if schema.Validate(decode[map[string]any](t, `{"version": "2.1.0", "runs": [{}]}`)) == nil {
		t.Fatal("the schema takes a run without a tool")
	}

	first, want := results("app -p whyopt.pprof")[0], report.Hotspots[0].Findings[0]
	at := first.Locations[0].PhysicalLocation
	if first.RuleID != want.Kind || first.Level != "warning" || !strings.HasPrefix(first.Message.Text, want.Message) ||
		at.ArtifactLocation.URI != "two%20sites.c" || at.ArtifactLocation.URIBaseID != "%SRCROOT%" || at.Region.StartLine != want.Location.Line {
		t.Errorf("the first result is %+v, and the first finding %+v", first, want)
	}
	if all, selected := results("app"), results("app --function encode"); len(selected) == 0 || len(selected) >= len(all) {
		t.Errorf("a filter selects %d results of %d", len(selected), len(all))
	}

	testenv.WriteFile(t, dir, "hostile", hostile+"--- !Missed\nPass: p\nName: Nowhere\nFunction: ''\n...\n")
	odd := results("hostile")
	if len(odd) != 2 || !strings.HasPrefix(odd[0].Message.Text, `{{0}} \[x\](http://y)`) ||
		odd[0].Locations[0].PhysicalLocation.ArtifactLocation.URI != "file:///C:/a%20b/%23%3F%25%E9.c" {
		t.Errorf("hostile text gives %+v", odd)
	}
	if testenv.WriteFile(t, dir, "empty", ""); len(results("empty")) != 0 {
		t.Error("an empty file has results")
	}
}
