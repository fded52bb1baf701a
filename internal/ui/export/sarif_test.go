package export_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"go/constant"
	"go/token"
	"go/types"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/ui/export"
	"github.com/whyopt/whyopt/remark"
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

// checkForGitHub holds a file to what GitHub documents that code scanning needs, beyond the schema.
func checkForGitHub(t *testing.T, text string) {
	t.Helper()
	type location struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine uint32 }
		}
	}
	type words struct{ Text string }
	run := decode[struct {
		Runs []struct {
			Tool struct {
				Driver struct {
					Rules []struct {
						ShortDescription, FullDescription, Help words
						Properties                              struct{ Tags []string }
					}
				}
			}
			Results []struct {
				Locations, RelatedLocations []location
				PartialFingerprints         map[string]string
			}
		}
	}](t, text).Runs[0]
	for _, rule := range run.Tool.Driver.Rules {
		if length := utf8.RuneCountInString(rule.FullDescription.Text); length == 0 || length > 1024 || rule.ShortDescription.Text == "" || rule.Help.Text == "" || len(rule.Properties.Tags) > 20 {
			t.Errorf("the rule %+v would be refused", rule)
		}
	}
	hashes := map[string]bool{"": true}
	for _, result := range run.Results {
		hash, all := result.PartialFingerprints["primaryLocationLineHash"], append(result.Locations, result.RelatedLocations...)
		isNowhere := func(l location) bool {
			return l.PhysicalLocation.ArtifactLocation.URI == "" || l.PhysicalLocation.Region.StartLine == 0
		}
		if hashes[hash] || len(result.Locations) == 0 || len(all) > 1000 || slices.ContainsFunc(all, isNowhere) {
			t.Errorf("the result %+v would be refused, or taken for another", result)
		}
		hashes[hash] = true
	}
}

func TestSARIFStaysWithinGitHubsLimits(t *testing.T) {
	// Text that does not compress, in a few results, stands for a great many.
	random, report := rand.NewChaCha8([32]byte{}), &result.Report{}
	for i := range 40 {
		noise := make([]byte, 300_000)
		random.Read(noise)
		f := result.Finding{Kind: strings.Repeat("{k}", 400), Message: base64.StdEncoding.EncodeToString(noise), Location: remark.Location{File: "a.c", Line: uint32(i)}}
		for line := range uint32(1200) {
			f.Notes = append(f.Notes, result.Note{Message: "n", Location: remark.Location{File: "a.c", Line: line + 1}})
		}
		report.Hotspots = append(report.Hotspots, result.Hotspot{Findings: []result.Finding{f}})
	}
	var text strings.Builder
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	sarif := export.SARIF{Catalog: catalog.Builtin(), Root: t.TempDir(), Input: "app", Selects: func(*result.Hotspot, *result.Finding) bool { return true }}
	cut, err := sarif.Write(io.MultiWriter(&text, packer), report)
	if err := errors.Join(err, packer.Close()); err != nil || cut == 0 || cut > 20 || packed.Len() > 10e6 {
		t.Errorf("%d results are cut, and %d bytes are left: %v", cut, packed.Len(), err)
	}
	checkForGitHub(t, text.String())
}

func TestSARIFKeepsEachFunctionThatHasNoLines(t *testing.T) {
	report := &result.Report{}
	for _, name := range []string{"encode", "decode", "decode"} {
		report.Hotspots = append(report.Hotspots, result.Hotspot{Function: name, Display: name, Findings: []result.Finding{{Kind: "k", Message: "not optimized"}}})
	}
	var text strings.Builder
	sarif := export.SARIF{Catalog: catalog.Builtin(), Root: t.TempDir(), Input: "app", Selects: func(*result.Hotspot, *result.Finding) bool { return true }}
	if _, err := sarif.Write(&text, report); err != nil || strings.Count(text.String(), "is in encode") != 1 || strings.Count(text.String(), "is in decode") != 1 {
		t.Errorf("%v\n%s", err, text.String())
	}
	checkForGitHub(t, text.String())
}

func TestSARIF(t *testing.T) {
	schema := sarifSchema(t)
	dir, report := profiled(t)
	results := func(args string) []sarifResult {
		text := run(t, dir, "convert --to sarif "+args)
		if err := schema.Validate(decode[map[string]any](t, text)); err != nil {
			t.Fatalf("%s: %v", args, err)
		}
		checkForGitHub(t, text)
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
	if at := odd[1].Locations[0].PhysicalLocation; at.ArtifactLocation.URI != "hostile" || !strings.Contains(odd[1].Message.Text, "no line") {
		t.Errorf("a remark without a place gives %+v", odd[1])
	}
	if testenv.WriteFile(t, dir, "empty", ""); len(results("empty")) != 0 {
		t.Error("an empty file has results")
	}
}
