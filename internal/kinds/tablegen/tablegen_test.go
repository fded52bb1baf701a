package tablegen_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
	"github.com/whyopt/whyopt/internal/testenv"
)

// write returns a catalog whose own text starts on line 2.
func write(t *testing.T, dir, name, text string) string {
	testenv.Tool(t, "llvm-tblgen-"+testenv.LLVMVersions()[0])
	return testenv.WriteFile(t, dir, name, "include \"whyopt/OptRemarks.td\"\n"+text+"\n")
}

func TestMistakesAreRejectedWithFileAndLine(t *testing.T) {
	const good = "def Good : OptRemark<\"Good\", Passed, \"tiled by %{N}\", [RemarkArg<\"N\", \"u32\">]>;\n"
	for want, line := range map[string]string{
		"duplicate name; first declared at": `def B : OptRemark<"Good", Missed, "other">;`,
		"def already exists":                `def Good : OptRemark<"Other", Missed, "other">;`,
		"hole %{N} in the template has no":  `def B : OptRemark<"B", Passed, "by %{N}">;`,
		"unused argument N":                 `def B : OptRemark<"B", Passed, "b", [RemarkArg<"N", "u32">]>;`,
		`unknown type "u33"`:                `def B : OptRemark<"B", Passed, "%{N}", [RemarkArg<"N", "u33">]>;`,
		"duplicate argument N":              `def B : OptRemark<"B", Passed, "%{N}", [RemarkArg<"N", "u8">, RemarkArg<"N", "u8">]>;`,
		"the key String":                    `def B : OptRemark<"B", Passed, "%{String}", [RemarkArg<"String", "string">]>;`,
		`such as "tiled by 7"`:              `def B : OptRemark<"B", Passed, "tiled%[ by %{M}%]", [RemarkArg<"M", "i64">]> { let RemarkName = "Good"; }`,
		"needs the same Anchor":             `def B : OptRemark<"B", Passed, "b"> { let RemarkName = "Good"; let Scope = Region; }`,
		"lacks its closing":                 `def B : OptRemark<"B", Passed, "a %[b">;`,
		"no space":                          `def B : OptRemark<"B C", Passed, "b">;`,
		"hole %{N} in the headline":         `def B : OptRemark<"B", Passed, "b"> { let Headline = "%{N}"; }`,
		"hole %{N} in a remedy":             `def B : OptRemark<"B", Passed, "b"> { let Remedies = [Remedy<"%{N}">]; }`,
		"a remedy depends on N":             `def B : OptRemark<"B", Passed, "b"> { let Remedies = [RemedyIf<"N", "", "r">]; }`,
		`the premise "call", which`:         `def R : Remedy<"r"> { let Premises = ["call"]; } def B : OptRemark<"B", Passed, "b"> { let Remedies = [R]; }`,
		"a note is placed at N":             `def B : OptRemark<"B", Passed, "b"> { let Notes = [Note<"N", "n">]; }`,
		"Decides needs a Family":            `def B : OptRemark<"B", Passed, "b"> { let Decides = true; }`,
		"Variable not defined: 'Won'":       `def B : OptRemark<"B", Won, "b">;`,
		"could not find include file":       `include "absent.td"`,
		"not be fully resolved":             `def B : OptRemark<"B", ?, "b">;`,
	} {
		t.Run(want, func(t *testing.T) {
			path := write(t, t.TempDir(), "my remarks.td", good+line)
			_, err := tablegen.LoadChecked(t.Context(), "", path)
			problems, _ := errors.AsType[tablegen.Problems](err)
			if len(problems) != 1 || !strings.HasPrefix(err.Error(), path+":3: error: ") || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want)) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestKindsThatCanBeToldApartPass(t *testing.T) {
	path := write(t, t.TempDir(), "k.td", `let RemarkName = "Shared" in {
		def A : OptRemark<"A", Missed, "no target"> { let Pass = "a"; }
		def B : OptRemark<"B", Missed, "no target"> { let Pass = "b"; }
		def C : OptRemark<"C", Passed, "no target">;
		def D : OptRemark<"D", Missed, "%{Text}", [RemarkArg<"Text", "string">]> { let Fallback = true; }
	}`)
	if declarations, err := tablegen.LoadChecked(t.Context(), "", path); err != nil || len(declarations) != 4 {
		t.Errorf("got %d kinds, %v", len(declarations), err)
	}
}

func TestIncludedFilesKeepTheirLines(t *testing.T) {
	dir := t.TempDir()
	common := write(t, dir, "parts/common.td", "\ndef Bad : OptRemark<\"acme/Bad\", Passed, \"%{N}\">;")
	a, b := write(t, dir, "a.td", `include "parts/common.td"`), write(t, dir, "b.td", `include "parts/common.td"`)
	_, err := tablegen.LoadChecked(t.Context(), "", a, b)
	if problems, _ := errors.AsType[tablegen.Problems](err); len(problems) != 1 || problems[0].Position != (tablegen.Position{File: common, Line: 3}) {
		t.Errorf("got %v", err)
	}
}

func TestAllFieldsAreRead(t *testing.T) {
	path := write(t, t.TempDir(), "k.td", `def Tiled : OptRemark<"loop.tiled", Missed, "by %{N}", [RemarkArg<"N", "u8[]", "sizes">]> {
		let Scope = Region; let Layer = Both; let Pass = "tile"; let Family = "tile"; let Tags = ["loop"]; let Versions = [22];
		let Explanation = [{
			One
			paragraph.

			Another.}];
		let Remedies = [Remedy<"pad it", "memory is free", ["-fpad"]>];
	}`)
	declarations, err := tablegen.Load(t.Context(), path, "myfe")
	if err != nil {
		t.Fatal(err)
	}
	want := []tablegen.Declaration{{Def: "Tiled", Position: tablegen.Position{File: path, Line: 2}, Kind: catalog.Kind{
		Name: "myfe/loop.tiled", RemarkName: "myfe/loop.tiled", Producer: "llvm", Outcome: "missed", Template: "by %{N}",
		Args: []catalog.Arg{{Key: "N", Type: "u8[]", Doc: "sizes"}}, Passes: []string{"tile"}, Versions: []int{22},
		Scope: "region", Layer: "both", Rule: catalog.Rule{Anchor: "loop", Family: "tile", Decides: true},
		Weight: "verdict", Tags: []string{"loop"}, Explanation: "One paragraph.\n\nAnother.",
		Remedies: []catalog.Remedy{{Message: "pad it", Assumes: "memory is free", Flags: []string{"-fpad"}}},
	}}}
	if diff := cmp.Diff(want, declarations, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestAFileFromAWindowsEditorIsRead(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "unused.td", "")
	path := testenv.WriteFile(t, dir, "k.td", "\ufeffinclude \"whyopt/OptRemarks.td\"\r\n\r\ndef A : OptRemark<\"A\", Passed, \"größer\"> {\r\n  let Explanation = [{one\r\n two}];\r\n}")
	declarations, err := tablegen.LoadChecked(t.Context(), "", path)
	if err != nil {
		t.Fatal(err)
	}
	if d := declarations[0]; d.Name != "k/A" || d.Template != "größer" || d.Explanation != "one two" || d.Position != (tablegen.Position{File: path, Line: 3}) {
		t.Errorf("got %+v", d)
	}
}

func TestWhatIsNoCatalogIsRefused(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		dir: "is a directory", filepath.Join(dir, "absent.td"): "no such file", write(t, dir, "empty.td", ""): "declares no remark",
	} {
		if _, err := tablegen.Load(t.Context(), path, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
