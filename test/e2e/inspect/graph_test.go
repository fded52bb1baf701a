package inspect

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/testenv"
)

// textOf returns the words that a picture shows, a line for each piece.
func textOf(t *testing.T, svg string) string {
	t.Helper()
	var picture struct {
		Title  []string `xml:"g>text"`
		Labels []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal([]byte(svg), &picture); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(strings.Join(append(picture.Title, picture.Labels...), "\n"), "\u00a0", " ")
}

func TestControlFlowGraph(t *testing.T) {
	testenv.Tool(t, "dot")
	p := build(t, clang(), testenv.Path(t, "testdata", "slow", "two_sites.c"))
	p.ask("graph", "encode", "--profile", "whyopt.pprof", "-o", "flow.svg")
	svg, err := os.ReadFile(filepath.Join(p.dir, "flow.svg"))
	if err != nil {
		t.Fatal(err)
	}
	text := textOf(t, string(svg))
	expectInOrder(t, text, "encode: ", "vector loop two_sites.c:7 < two_sites.c:13", "passed: vectorized", "scalar loop two_sites.c:7 < two_sites.c:15  ", "%", "not vectorized")

	// Each conditional jump gives two edges, each other jump one, and falling through one more.
	listing := testenv.Run(t, p.dir, testenv.Tool(t, "objdump"), "--disassemble=encode", "--no-show-raw-insn", "app")
	jumps, edges := strings.Count(listing, "\tj"), strings.Count(string(svg), `class="edge"`)
	if least := 2*jumps - strings.Count(listing, "\tjmp"); edges < least || edges > least+jumps {
		t.Errorf("%d edges for %d jumps", edges, jumps)
	}
	if first, second := p.ask("graph", "encode"), p.ask("graph", "encode"); first != second || !strings.HasPrefix(first, "digraph") {
		t.Errorf("two runs give:\n%s\n%s", first, second)
	}
}

func TestSourceStaysTextInAGraph(t *testing.T) {
	testenv.Tool(t, "dot")
	const line = `puts("\"];x->y[\\N\l &lt; <b>");`
	source := testenv.WriteFile(t, t.TempDir(), `a "b".c`, "#include <stdio.h>\nint main(void) {\n"+line+"\n}\n")
	expectInOrder(t, textOf(t, build(t, clang(), source).ask("graph", "main", "--to", "svg")), `a "b".c:3  `+line)
}

func TestCallGraphHasTheInlinersDecisions(t *testing.T) {
	testenv.Tool(t, "dot")
	p := build(t, clang(), testenv.Path(t, "testdata", "slow", "two_sites.c"))
	edgesOf := func(function string, flags ...string) (edges []string) {
		calls := decode[result.CallGraph](t, p.ask("graph", function, append(flags, "--calls", "--json")...))
		for _, edge := range calls.Edges {
			text := calls.Nodes[edge.Caller-1].Display + ">" + calls.Nodes[edge.Callee-1].Display
			if len(edge.Decisions) > 0 {
				text += " " + edge.Decisions[0].Kind
			}
			edges = append(edges, text)
		}
		slices.Sort(edges)
		return edges
	}
	hot := []string{"encode>mask llvm/Inlined", "main>encode llvm/NeverInline"}
	for _, test := range []struct{ got, want []string }{
		{slices.DeleteFunc(edgesOf("", "--profile", "whyopt.pprof"), func(edge string) bool { return strings.Contains(edge, "printf") }), hot},
		{edgesOf("encode"), hot},
		{edgesOf(""), append(hot, "main>printf llvm/NoDefinition")},
	} {
		if !slices.Equal(test.got, test.want) {
			t.Errorf("the edges are %q, want %q", test.got, test.want)
		}
	}
	text := textOf(t, p.ask("graph", "", "--calls", "--profile", "whyopt.pprof", "--to", "svg"))
	expectInOrder(t, text, "encode  ", "%")
	expectInOrder(t, text, "two_sites.c:21", "noinline")
}

func TestAGraphIsWrittenToNoFileThatItDoesNotFit(t *testing.T) {
	p := build(t, clang(), testenv.WriteFile(t, t.TempDir(), "a.c", "int main(void) {}\n"))
	for output, want := range map[string]string{"app": "one of the inputs", "flow.png": "dot -Tpng"} {
		if result := testenv.Try(t, p.dir, testenv.Whyopt(t), "graph", "app", "main", "-o", output); result.Status != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("-o %s gave %+v, want %q", output, result, want)
		}
	}
}
