package formattest

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/whyopt/whyopt/remark"
)

// Check tests a property on the same cases each time, unless -rapid.seed asks for others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Records generates records with every field in use, and text that is hard to quote. The text has no
// null character, which a bitstream cannot hold, and does not start with LLVM's mark for a symbol.
func Records() *rapid.Generator[[]*remark.Record] {
	traps := rapid.SampledFrom([]string{
		"", " ", "'", `"`, `\`, "\n", "\r\n", "\t", ": ", " #", ",", "{", "}", "- ", "--- !Missed", "\n...\n", "|", "&a", "*a", "%{", "%{k}",
		"null", "~", "true", "007", "1e3", "\u0085", "\u2028", "\uFEFF", "é", "😀", "k", "DebugLoc", "String", "WhyoptRest", "_ZN1a1bEv",
	})
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(traps, traps, rapid.StringN(0, 8, -1)), 0, 3), func(parts []string) string {
		return strings.TrimLeft(strings.ReplaceAll(strings.Join(parts, ""), "\x00", ""), "\x01")
	})
	location := orZero(rapid.Custom(func(t *rapid.T) remark.Location {
		return remark.Location{File: text.Draw(t, "file"), Line: rapid.Uint32Min(1).Draw(t, "line"), Column: rapid.Uint32().Draw(t, "column")}
	}))
	chain := rapid.SliceOfN(location, 0, 2)
	id := rapid.Custom(func(t *rapid.T) remark.ID {
		return remark.ID{Unit: rapid.Uint64().Draw(t, "unit"), Index: rapid.Uint32Min(1).Draw(t, "index")}
	})
	arg := rapid.Custom(func(t *rapid.T) remark.Arg {
		return remark.Arg{Key: text.Draw(t, "key"), Value: text.Draw(t, "value"), Location: location.Draw(t, "location")}
	})
	field := rapid.Custom(func(t *rapid.T) remark.Field {
		return remark.Field{Key: text.Draw(t, "key"), Value: text.Draw(t, "value")}
	})
	copied := rapid.Custom(func(t *rapid.T) remark.Copy {
		return remark.Copy{
			Tie: oneOf(t, remark.TieExact, remark.TieNone), Fate: oneOf(t, remark.FateKept, remark.FateDeleted), Role: oneOf(t, "", remark.RoleVector),
			Ranges: rapid.SliceOfN(rapid.Make[remark.Range](), 0, 2).Draw(t, "ranges"), Section: text.Draw(t, "section"),
			InlinedAt: chain.Draw(t, "chain"), Discarded: oneOf(t, false, true), SupersededBy: orZero(id).Draw(t, "superseder"),
		}
	})
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *remark.Record {
		r := &remark.Record{
			ID: id.Draw(t, "id"), Producer: remark.LLVM, Stage: remark.StageCompile,
			Pass: text.Draw(t, "pass"), Name: text.Draw(t, "name"), Function: text.Draw(t, "function"), Location: location.Draw(t, "location"),
			Outcome: oneOf(t, remark.Passed, remark.Missed, remark.Failed, remark.Analysis), Args: rapid.SliceOfN(arg, 0, 4).Draw(t, "args"),
		}
		if r.HasHotness = oneOf(t, false, true); r.HasHotness {
			r.Hotness = rapid.Uint64().Draw(t, "hotness")
		}
		if beyondLLVM := oneOf(t, false, true); beyondLLVM {
			r.Producer, r.Stage = oneOf(t, remark.LLVM, remark.GCC, remark.Go), oneOf(t, remark.StageCompile, remark.StageLink)
			r.Tag, r.Template = oneOf(t, "", "AnalysisAliasing", "scope"), orZero(text).Draw(t, "template")
			r.InlinedAt, r.Parent, r.SupersededBy = chain.Draw(t, "chain"), orZero(id).Draw(t, "parent"), orZero(id).Draw(t, "superseder")
			r.Extra, r.Copies = rapid.SliceOfN(field, 0, 2).Draw(t, "extra"), rapid.SliceOfN(copied, 0, 2).Draw(t, "copies")
		}
		return r
	}), 0, 8)
}

func oneOf[V any](t *rapid.T, values ...V) V { return rapid.SampledFrom(values).Draw(t, "choice") }

func orZero[V any](g *rapid.Generator[V]) *rapid.Generator[V] {
	var zero V
	return rapid.OneOf(rapid.Just(zero), g)
}
