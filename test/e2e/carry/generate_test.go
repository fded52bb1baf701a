package carry

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A generated program gives every copy of every statement a number, and makes the copy show it in
// its machine code: it touches slots[number], calls own_NUMBER, or passes the number to sink. A
// helper's statements count from its argument id, which is a constant once the helper is inlined.
// So the lines of a location and its inline chain say which numbers a tie's code may show.
type generated struct {
	random *rand.Rand
	text   strings.Builder
	// lines is indexed by line number. next is the first free number of the function being written.
	lines   []line
	next    int
	helpers []helper
	// least is the first number of a copy. A smaller one is an offset from an id that the optimizer
	// has left in a register.
	least int
}

// A line knows the numbers, from first up to end, of what is written on it or nested within it.
type line struct {
	first, end int
	// absolute is set in a function that is not a helper.
	absolute bool
	// scalarIfOdd marks a loop that makes a call when its number is odd.
	scalarIfOdd bool
}

type helper struct {
	name    string
	numbers int
}

const (
	// slotSize has room on both sides of the data, since an unrolled loop may address from outside it.
	slotSize = 3 * 64 * 4
	// sinkBase sets the numbers that are passed to sink apart from other constants.
	sinkBase = 20000
	// parameters are those of each function: a count, a flag and two pointers that may alias anything.
	parameters = "int n, int flag, const int *p, int *q"
)

// In a statement, S is its slot's data, SINK its call of sink and OWN the call of its own function.
var statements = []string{
	"SINK;",
	"OWN;",
	"for (int i = 0; i < n; i++) S[i] += i;",
	"for (int i = 0; i < n; i++) S[i] += p[i];",
	"for (int i = 0; i < n; i++) S[i] = S[S[i] & 31] + 1;",
	"for (int i = 0; i < n; i++) SINK;",
	"for (int i = 0; i < n; i++) { S[i] += 3; if (ODD) OWN; }",
	"for (int i = 0; i < n; i++) q[i] = S[0] + i;",
	"for (int i = 0; i < n; i++) { if (flag) S[i] += 7; else OWN; }",
	"for (int i = 0; i < n && S[i] != 99; i++) S[i + 1] ^= S[i];",
	"for (int i = 0; i < 3; i++) SINK;",
	"for (int i = 0; i < 3; i++) { S[9 * i] += 1; OWN; }",
	"{ *q = S[1]; S[2] = S[1] + 1; }",
	"{ S[0] += 1; S[1] += 2; S[2] += 3; S[3] += 4; }",
	"if (flag) { OWN; S[4] += 1; } else { S[4] -= 1; OWN; }",
}

// generate returns a program in two parts, which -DPART=1 and -DPART=2 select. Besides the entries
// that main calls, there is an unused function, an inline one in both parts, two that are
// identical, and a weak one that the second part replaces.
func generate(seed uint64) *generated {
	g := &generated{random: rand.New(rand.NewPCG(seed, 0)), lines: make([]line, 1)}
	g.write(`#include "numbers.h"`)
	g.write(`extern "C" {`)
	for i := range 4 {
		name := fmt.Sprint("helper", i)
		g.next = 0
		g.function(fmt.Sprintf("static inline void %s(int id, %s)", name, parameters), 2+i/2, false)
		g.helpers = append(g.helpers, helper{name, g.next})
	}
	for _, h := range g.helpers {
		g.least = max(g.least, h.numbers)
	}
	g.next = g.least
	entry := func(attributes, name string, statements int) {
		g.function(fmt.Sprintf("%s __attribute__((noinline)) void %s(%s)", attributes, name, parameters), statements, true)
	}
	entry("inline", "shared", 2)
	g.write("#if PART == 1")
	entry("", "unused", 2)
	entry("", "first", 4)
	entry("__attribute__((weak))", "replaced", 2)
	g.write(`void overridden(%s) __attribute__((alias("replaced"))); // so that objdump knows where it starts`, parameters)
	g.write("void (*shared_by_first)(%s) = shared;", parameters)
	g.write("#else")
	entry("", "second", 4)
	entry("", "replaced", 2)
	start := g.next
	for _, name := range []string{"same", "alike"} {
		g.next, g.random = start, rand.New(rand.NewPCG(seed, 1))
		entry("", name, 2)
	}
	g.write("void first(%[1]s); extern void (*shared_by_first)(%[1]s);", parameters)
	g.write("static void (*volatile const entries[])(%s) = {first, second, shared, replaced, same, alike};", parameters)
	g.write("}")
	g.write("int main(int argc, char **) { run(shared_by_first, argc); for (auto entry : entries) run(entry, argc); return report(); }")
	g.write(`extern "C" {`)
	g.write("#endif")
	g.write("}")
	return g
}

// write adds a line and returns its number.
func (g *generated) write(format string, values ...any) int {
	fmt.Fprintf(&g.text, format+"\n", values...)
	g.lines = append(g.lines, line{})
	return len(g.lines) - 1
}

func (g *generated) function(head string, statements int, absolute bool) {
	g.nest(head, absolute, func() {
		if absolute {
			g.write("const int id = 0;")
		}
		for range statements {
			g.statement(absolute, 0)
		}
	})
}

func (g *generated) nest(head string, absolute bool, body func()) {
	first, at := g.next, g.write("%s {", head)
	body()
	g.lines[at] = line{first: first, end: g.next, absolute: absolute}
	g.write("}")
}

func (g *generated) statement(absolute bool, depth int) {
	inner := func() { g.statement(absolute, depth+1) }
	first, text := g.next, ""
	switch choice := g.random.IntN(10); {
	case choice == 0 && depth < 2:
		g.nest("for (int j = 0; j < flag; j++)", absolute, func() { inner(); inner() })
		return
	case choice == 1 && depth < 2:
		g.nest(fmt.Sprintf("if (n > %d)", g.random.IntN(60)), absolute, inner)
		g.nest("else", absolute, inner)
		return
	case (choice < 4 || absolute && choice < 8) && len(g.helpers) > 0:
		callee := g.helpers[g.random.IntN(len(g.helpers))]
		text = fmt.Sprintf("%s(id + %d, n, flag, p, q);", callee.name, first)
		g.next += callee.numbers
	default:
		text = statements[g.random.IntN(len(statements))]
		g.next++
	}
	number := fmt.Sprintf("id + %d", first)
	at := g.write("%s", strings.NewReplacer("SINK", fmt.Sprintf("sink(%s + %d)", number, sinkBase), "S[", "slots["+number+"].data[",
		"OWN", "own["+number+"]()", "ODD", "("+number+") & 1").Replace(text))
	g.lines[at] = line{first, g.next, absolute, strings.Contains(text, "ODD")}
}

// numbersAt returns the numbers of the copy that a location and its inline chain name.
func (g *generated) numbersAt(location remark.Location, chain []remark.Location) (_ line, ok bool) {
	var sum line
	for i, at := range append([]remark.Location{location}, chain...) {
		if !strings.HasSuffix(at.File, "program.cpp") || int(at.Line) >= len(g.lines) || g.lines[at.Line].end == 0 {
			return line{}, false
		}
		if l := g.lines[at.Line]; i == 0 {
			sum = l
		} else {
			sum.first, sum.end, sum.absolute = sum.first+l.first, sum.end+l.first, l.absolute
		}
	}
	return sum, sum.absolute
}

// files returns the program, the header that it includes and the C file that it is linked with.
func (g *generated) files() map[string]string {
	var declarations, definitions, table strings.Builder
	for number := range g.next {
		fmt.Fprintf(&declarations, "void own_%d(void);\n", number)
		fmt.Fprintf(&definitions, "void own_%d(void) { sink(%[1]d); }\n", number)
		fmt.Fprintf(&table, "own_%d, ", number)
	}
	slot := "struct slot { int before[64], data[64], after[64]; };\n"
	return map[string]string{
		"program.cpp": g.text.String(),
		"numbers.h": fmt.Sprintf("extern \"C\" {\n%sextern slot slots[%d];\n%svoid sink(int), run(void (*)(%s), int);\nint report(void);\n}\nstatic void (*const own[])(void) = {%s};\n",
			slot, g.next, &declarations, parameters, &table),
		"support.c": fmt.Sprintf(`#include <stdio.h>
%sstruct slot slots[%d];
static unsigned hash;
__attribute__((noinline)) void sink(int n) { hash = hash * 31 + n; }
%svoid run(void (*entry)(%s), int flag) {
  static int in[64] = {1, 2, 3}, out[64];
  for (int i = 0; i < 50; i++) entry(40, flag, in, out);
}
int report(void) {
  for (unsigned i = 0; i < sizeof slots; i++) sink(((unsigned char *)slots)[i]);
  return printf("%%u\n", hash) < 0;
}
`, slot, g.next, &definitions, parameters),
	}
}
