package irnode

import (
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// What the plugin writes, the next stage must accept, whichever clauses a message has.
func TestTheNodeOfEachDeclaredKindIsValid(t *testing.T) {
	kinds := catalog.Builtin()
	for _, kind := range kinds.Kinds() {
		parsed, err := template.Parse(kind.Template)
		if err != nil {
			t.Fatal(err)
		}
		if kind.Producer != remark.LLVM {
			continue
		}
		for _, pieces := range parsed.Samples(func(string) string { return "1" }) {
			r := remark.Record{Producer: remark.LLVM, Name: kind.Name, Outcome: kind.Outcome, Args: pieces}
			node := Encode(kinds, &r)
			if _, err := Decode(kinds, node); err != nil || node.Elements[0].Text != kind.Name || node.Elements[2].Text != "" {
				t.Errorf("%s became %s: %v", kind.Name, node, err)
			}
		}
	}
}

func TestAnUndeclaredRecordKeepsItsMessage(t *testing.T) {
	for _, args := range [][]remark.Arg{
		nil,
		{{Key: "N", Value: "1"}, {Key: remark.TextKey, Value: "% of %{x}"}, {Key: "N", Value: "2"}, {Key: "a}", Value: "3"}},
	} {
		r := remark.Record{Producer: remark.LLVM, Pass: "new-pass", Name: "Novel", Outcome: remark.Missed, Args: args}
		got, err := Decode(catalog.Builtin(), Encode(catalog.Builtin(), &r))
		if err != nil || got.Kind() != "llvm/Novel" || strings.TrimSpace(got.Message()) != r.Message() {
			t.Errorf("%q came back as %s %q, %v", r.Message(), got.Kind(), got.Message(), err)
		}
	}
}
