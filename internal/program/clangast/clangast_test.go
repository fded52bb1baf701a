package clangast

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

func TestOnlyHarmlessFlagsReachClang(t *testing.T) {
	c := Command{Dir: "/b", Flags: strings.Fields(`-O2 -Iinc -I=/abs -DA=1 -D=B -std=c17 -isystem=/s -include=/h.h -target=aarch64-linux-gnu -mavx2 -fwrapv
		-Xclang=-include -Xclang=/pch.h -include-pch=x.pch -Xclang=-load -Xclang=evil.so -fplugin=evil.so -fpass-plugin=evil.so -B/evil --config=evil -I@evil -D=@evil
		-MD -MF=x.d -o=x.o -save-temps -Wl,-Map=x -mllvm=-stats -fmodules -ftime-trace --sysroot=@evil -Wp,-MD,x`)}
	want := strings.Fields(`-O2 -I/b/inc -I/abs -DA=1 -DB -std=c17 -isystem/s -Xclang -include/h.h --target=aarch64-linux-gnu -mavx2 -fwrapv -Xclang -include/pch.h`)
	if got := c.Arguments(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTypes(t *testing.T) {
	for text, want := range map[string]Type{
		"const unsigned char":            {Plain: "unsigned char", Class: Integer, Bits: 8, Const: true},
		"volatile long":                  {Plain: "long", Class: Integer, Bits: 64, Signed: true, Ordered: true},
		"volatile int *":                 {Plain: "volatile int *", Class: Pointer},
		"int *const volatile":            {Plain: "int *", Class: Pointer, Const: true, Ordered: true},
		"void (*volatile)(int)":          {Plain: "void (*)(int)", Class: Pointer, Ordered: true},
		"_Atomic(int)":                   {Plain: "_Atomic(int)", Ordered: true},
		"float (&)[4]":                   {Plain: "float (&)[4]", Class: Reference},
		"int *[4]":                       {Plain: "int *[4]", Class: Array},
		"const std::vector<int *>":       {Plain: "std::vector<int *>", Class: Named, Const: true},
		"std::function<void (*)(int &)>": {Plain: "std::function<void (*)(int &)>", Class: Named},
	} {
		if want.Written = text; *parseType(text, text) != want {
			t.Errorf("%s is read as %+v", text, *parseType(text, text))
		}
	}
}

func TestAUnitHasItsChangedAndGeneratedFiles(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		dir := t.TempDir()
		source := testenv.WriteFile(t, dir, "a b.c", "#error this is replaced\n")
		c := Command{Dir: filepath.Join(dir, "build"), Source: source, Flags: []string{"-Igen"}, Generated: map[string]string{
			filepath.Join(dir, "build/gen/config.h"): testenv.WriteFile(t, t.TempDir(), "stored", "typedef volatile int Port;\n#define AT(p) (*p)\n"),
		}}
		const text = "#include \"config.h\"\nint g(Port *);\nint f(Port *p) { return AT(p) + g(p); } /* \xe9 */\nint g(Port *p) { return 0; }\n"
		parser := Parser{Clang: testenv.Tool(t, "clang-"+version), Locate: func(path string) *File { return &File{Path: path, Own: path == source} }}
		u, err := parser.Parse(t.Context(), c, map[string]string{source: text})
		if err != nil || len(u.Functions) != 2 {
			t.Fatalf("got %+v, %v", u, err)
		}
		load, call := u.Functions[0].Find("UnaryOperator"), u.Functions[0].Find("CallExpr")
		if !load.Type.Ordered || !load.Begin.Macro || int(load.Begin.Offset) != strings.Index(text, "AT(p) +") || load.Begin.File.Path != source {
			t.Errorf("the load is %+v", load)
		}
		if u.Definition(call.Find("DeclRefExpr").Ref) != u.Functions[1] {
			t.Error("the call does not lead to its callee's definition")
		}
	})
}

func TestWhatIsNoDumpIsAnError(t *testing.T) {
	for _, text := range []string{"", "{}", `{"kind":"TranslationUnitDecl","inner":[{"kind":`, "[1]"} {
		if _, err := Read(strings.NewReader(text), func(string) *File { return nil }); err == nil {
			t.Errorf("%q is read", text)
		}
	}
}
