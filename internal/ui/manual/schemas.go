package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/whyopt/whyopt/internal/analysis/check"
	"github.com/whyopt/whyopt/internal/analysis/diff"
	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/compare"
	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/kinds/explain"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
	"github.com/whyopt/whyopt/internal/program/buildflags/survey"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/doctor"
	"github.com/whyopt/whyopt/internal/toolchain/history"
	"github.com/whyopt/whyopt/internal/toolchain/reduce"
	"github.com/whyopt/whyopt/remark"
)

// An output is a JSON result, by the name in its field "schema".
type output struct {
	name, printedBy string
	shape           reflect.Type
	// optional fields are printed by only some of the commands.
	optional []string
}

var outputs = []output{
	{result.Schema, "report, run and try", reflect.TypeFor[trial.Result](), []string{"try"}},
	{jsonl.Schema, "list and convert --to jsonl, one a line", reflect.TypeFor[jsonl.Line](), nil},
	{listing.CountsSchema, "list --count-by", reflect.TypeFor[listing.Counts](), nil},
	{result.AnnotationSchema, "annotate and graph", reflect.TypeFor[result.Annotation](), nil},
	{result.CallGraphSchema, "graph --calls", reflect.TypeFor[result.CallGraph](), nil},
	{explain.KindSchema, "explain and catalog list, one a line", reflect.TypeFor[explain.KindLine](), nil},
	{tablegen.OutcomeSchema, "catalog check", reflect.TypeFor[tablegen.Outcome](), nil},
	{diff.Schema, "diff", reflect.TypeFor[diff.Result](), nil},
	{compare.Schema, "compare", reflect.TypeFor[compare.Result](), nil},
	{check.Schema, "check", reflect.TypeFor[check.Result](), nil},
	{survey.Schema, "flags", reflect.TypeFor[survey.Survey](), nil},
	{history.Schema, "history", reflect.TypeFor[history.History](), nil},
	{reduce.ReductionSchema, "reduce", reflect.TypeFor[reduce.Reduction](), nil},
	{reduce.BisectionSchema, "reduce --bisect", reflect.TypeFor[reduce.Bisection](), nil},
	{doctor.Schema, "doctor", reflect.TypeFor[doctor.Checkup](), nil},
	{toolchain.PluginSchema, "plugin-path", reflect.TypeFor[toolchain.Plugin](), nil},
}

// writeSchemas writes whyopt.NAME/1 to NAME.json.
func writeSchemas(dir string) error {
	options := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[remark.ID]():      {Type: "string", Pattern: "^[0-9a-f]+-[0-9]+$"},
		reflect.TypeFor[remark.Address](): {Type: "string", Pattern: "^0x[0-9a-f]+$"},
		reflect.TypeFor[result.Action]():  {Type: "string"},
		reflect.TypeFor[jsontext.Value](): {Types: []string{"string", "number", "boolean", "array"}},
	}}
	for _, o := range outputs {
		schema, err := jsonschema.ForType(o.shape, options)
		if err != nil {
			return err
		}
		open(schema)
		schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", o.name
		schema.Description = "The JSON of " + o.printedBy + ". Later releases may add fields and values."
		schema.Properties["schema"].Pattern = "^" + strings.ReplaceAll(o.name, ".", `\.`) + "$"
		schema.Required = slices.DeleteFunc(schema.Required, func(field string) bool { return slices.Contains(o.optional, field) })
		text, err := json.MarshalIndent(schema, "", " ")
		if err != nil {
			return err
		}
		file := strings.TrimSuffix(strings.TrimPrefix(o.name, "whyopt."), "/1") + ".json"
		if err := os.WriteFile(filepath.Join(dir, file), append(text, '\n'), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// open lets objects have more fields, and rules out null: a list is empty, and a value left out.
func open(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if at := slices.Index(schema.Types, "null"); at >= 0 && len(schema.Types) == 2 {
		schema.Type, schema.Types = schema.Types[1-at], nil
	}
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	open(schema.Items)
	open(schema.AdditionalProperties)
	for _, property := range schema.Properties {
		open(property)
	}
}
