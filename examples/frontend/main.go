// Frontend is a compiler for a language of polynomials, and shows how a front end puts remarks of
// its own into LLVM IR. Each line of a source is NAME = COEFFICIENTS, from the highest power down.
// The program that it makes prints the sum of their integrals from 0 to 1.
//
//	go run ./examples/frontend examples/frontend/curves.poly >curves.ll
//	whyopt run clang-22 -O2 curves.ll
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"strconv"
	"strings"
)

// A module is IR as it is being written.
type module struct {
	code, metadata strings.Builder
	nodes          int
	file, unit     string
}

// node defines metadata, and returns its name.
func (m *module) node(format string, args ...any) string {
	name := "!" + strconv.Itoa(m.nodes)
	m.nodes++
	fmt.Fprintf(&m.metadata, "%s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

// remark returns the attachment for one remark: a list that holds its node. No catalog declares
// these kinds, so each brings its template. The arguments fill the holes in order.
func (m *module) remark(kind, outcome, template string, args ...string) string {
	node := m.node(`!{!"poly/%s", !"%s", !"%s", %s}`, kind, outcome, template, strings.Join(args, ", "))
	return "!remark " + m.node("!{%s}", node)
}

// function returns the debug info of a function on one line, and of its instructions.
func (m *module) function(name string, line int) (function, instruction string) {
	scope := m.node("distinct !DISubprogram(name: %q, file: %s, line: %d, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: %s)", name, m.file, line, m.unit)
	return "!dbg " + scope, "!dbg " + m.node("!DILocation(line: %d, column: 1, scope: %s)", line, scope)
}

func double(value float64) string { return fmt.Sprintf("0x%016X", math.Float64bits(value)) }

func (m *module) polynomial(name string, line int, coefficients []float64) {
	function, at := m.function(name, line)
	fmt.Fprintf(&m.code, "define internal double @%q(double %%x) %s {\n", name, function)
	value := double(coefficients[0])
	for i, coefficient := range coefficients[1:] {
		fmt.Fprintf(&m.code, "  %%product%d = fmul double %s, %%x, %s", i, value, at)
		if value = fmt.Sprintf("%%product%d", i); coefficient == 0 {
			power := fmt.Sprint("i32 ", len(coefficients)-2-i)
			fmt.Fprintf(&m.code, ", %s\n", m.remark("zero.skipped", "passed", "%{name} needs no addition for x^%{power}", fmt.Sprintf("!%q", name), power))
			continue
		}
		fmt.Fprintf(&m.code, "\n  %%sum%d = fadd double %s, %s, %s\n", i, value, double(coefficient), at)
		value = fmt.Sprintf("%%sum%d", i)
	}
	fmt.Fprintf(&m.code, "  ret double %s, %s\n}\n\n", value, at)
}

func (m *module) integrate(names []string) {
	const steps = 100_000_000
	function, at := m.function("main", 1)
	fmt.Fprintf(&m.code, `@format = private constant [4 x i8] c"%%f\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() %s {
entry:
  br label %%loop
loop:
  %%i = phi i32 [0, %%entry], [%%next, %%loop]
  %%sum0 = phi double [0.0, %%entry], [%%sum%d, %%loop]
  %%step = sitofp i32 %%i to double
  %%x = fmul double %%step, %s
`, function, len(names), double(1.0/steps))
	for i, name := range names {
		fmt.Fprintf(&m.code, "  %%y%[1]d = call double @%[2]q(double %%x), %[3]s\n  %%sum%[4]d = fadd double %%sum%[1]d, %%y%[1]d, %[3]s\n", i, name, at, i+1)
	}
	// On the branch that closes a loop, a remark is about the loop.
	inOrder := m.remark("sum.ordered", "missed", "%{count} polynomials are summed in order, one step at a time", fmt.Sprint("i32 ", len(names)))
	fmt.Fprintf(&m.code, `  %%next = add i32 %%i, 1
  %%more = icmp ult i32 %%next, %d
  br i1 %%more, label %%loop, label %%done, %s, %s
done:
  %%area = fmul double %%sum%d, %s
  call i32 (ptr, ...) @printf(ptr @format, double %%area)
  ret i32 0
}

`, steps, at, inOrder, len(names), double(1.0/steps))
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: frontend FILE.poly")
	}
	source, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var m module
	m.file = m.node(`!DIFile(filename: %q, directory: "")`, os.Args[1])
	m.unit = m.node("distinct !DICompileUnit(language: DW_LANG_C, file: %s, isOptimized: true, emissionKind: LineTablesOnly)", m.file)
	var names []string
	for i, line := range strings.Split(strings.TrimSpace(string(source)), "\n") {
		words := strings.Fields(line)
		if len(words) < 3 || words[1] != "=" {
			log.Fatalf("%s:%d: expected NAME = COEFFICIENTS", os.Args[1], i+1)
		}
		coefficients := make([]float64, len(words)-2)
		for k := range coefficients {
			if coefficients[k], err = strconv.ParseFloat(words[k+2], 64); err != nil {
				log.Fatalf("%s:%d: %v", os.Args[1], i+1, err)
			}
		}
		m.polynomial(words[0], i+1, coefficients)
		names = append(names, words[0])
	}
	m.integrate(names)
	version := m.node(`!{i32 2, !"Debug Info Version", i32 3}`)
	fmt.Printf("%s!llvm.dbg.cu = !{%s}\n!llvm.module.flags = !{%s}\n%s", &m.code, m.unit, version, &m.metadata)
}
