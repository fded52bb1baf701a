package rewrite

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// randomLoop returns a function whose loop has statements that depend on each other in many ways.
func randomLoop(random *rand.Rand, name string) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	element := func() string {
		return pick("a", "b", "c", "d", "s->e") + "[" + pick("i", "i", "i", "i", "i + 1", "i - 1", "i + 2", "i - 2", "i + 1", "i - 1", "9", "40 - i", "i + s->k") + "]"
	}
	var body string
	temporary := "i"
	for n := range 2 + random.IntN(3) {
		value := element() + " * 3 + " + pick(element(), temporary, "s->k")
		switch random.IntN(10) {
		case 0:
			temporary = fmt.Sprint("t", n)
			body += "unsigned " + temporary + " = " + value + "; "
		case 1:
			body += "if (" + element() + " & 1) " + element() + " = " + value + "; "
		case 2:
			body += "s->sum += " + value + "; "
		default:
			body += element() + pick(" = ", " += ") + value + "; "
		}
	}
	header := pick("int i = 4; i < 30; i++", "int i = 30; i > 4; --i", "int i = 4; i < 30; i += 2")
	return "void " + name + "(S *s) { @for (" + header + ") { " + body + "} }\n"
}

func TestRearrangedLoopsComputeTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	program := `#include <stdio.h>
typedef struct { unsigned e[48], k, sum; } S;
unsigned a[48], b[48], c[48], d[48];
unsigned outcome(void (*f)(S *)) {
  S s = {.k = 1};
  for (unsigned i = 0; i < 48; i++) a[i] = i * 7, b[i] = i * i, c[i] = ~i, d[i] = i << 9, s.e[i] = i / 3;
  f(&s);
  for (int i = 0; i < 48; i++) s.sum = ((((s.sum * 31 + a[i]) * 31 + b[i]) * 31 + c[i]) * 31 + d[i]) * 31 + s.e[i];
  return s.sum;
}
`
	var checks string
	for name, c := range []change{reorder, split, loadEarly, localize()} {
		for made, attempts := 0, 0; made < 60; attempts++ {
			if attempts > 10000 {
				t.Fatalf("change %d is nearly always refused", name)
			}
			function := fmt.Sprintf("f%d_%d", name, attempts)
			text := randomLoop(random, function)
			draft, site := marked("/a.c", text, nil)
			if c(draft, site) != nil {
				continue
			}
			made++
			before, after := strings.Replace(text, "@", "", 1), strings.Replace(draft.Files()["/a.c"], function, function+"_after", 1)
			program += before + after
			checks += fmt.Sprintf("if (outcome(%s) != outcome(%[1]s_after)) puts(%q);\n", function, before+after)
		}
	}
	dir := t.TempDir()
	testenv.Run(t, dir, testenv.Tool(t, "gcc"), "-pedantic-errors", testenv.WriteFile(t, dir, "loops.c", program+"int main(void) {\n"+checks+"}\n"))
	if wrong := testenv.Run(t, dir, "./a.out"); wrong != "" {
		t.Errorf("these differ:\n%s", wrong)
	}
}
