package csource_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/program/csource"
)

// marked parses source, less the @ that marks a place in it.
func marked(source string) (*csource.File, csource.Pos) {
	f := csource.Parse([]byte(strings.Replace(source, "@", "", 1)))
	return f, f.Pos(strings.Index(source, "@"))
}

func inFunction(body string) (*csource.File, csource.Pos) {
	return marked("#define at(i) a[i]\nvoid f(void) {\n" + body + "\n}\n")
}

func lines(f *csource.File, spans ...csource.Span) string {
	texts := make([]string, len(spans))
	for i, span := range spans {
		texts[i] = f.Line(span)
	}
	return strings.Join(texts, " | ")
}

func check(t *testing.T, source, got string, err error, want string) {
	t.Helper()
	switch {
	case errors.Is(err, csource.ErrMacro):
		got = "macro"
	case err != nil:
		got = "none"
	}
	if got != want {
		t.Errorf("%s\n got %s\nwant %s", source, got, want)
	}
}

func TestAccesses(t *testing.T) {
	for source, want := range map[string]string{
		"x = @level[i + 1] >> 2;":                "level[i + 1] | level",
		"x = @rows[i][j];":                       "rows[i][j] | rows[i] | rows",
		"x = @im->px[i];":                        "im->px[i] | im",
		"x = im->@px[i];":                        "im->px",
		"x = a[i].b->@c + 1;":                    "a[i].b->c",
		"x = (*p).@c;":                           "(*p).c",
		"x = y * @*p++;":                         "*p++",
		"x = @*(const int *)(p + 4) + 1;":        "*(const int *)(p + 4)",
		"x = (float)@*p;":                        "*p",
		"x = @((char *)p)[i];":                   "((char *)p)[i] | ((char *)p)",
		"x = @ns::table[i];":                     "ns::table[i] | ns::table",
		"x = @m(i, j) + 1;":                      "m(i, j)",
		"i < v.@size();":                         "v.size()",
		"if (c) *out++ @= 1;":                    "*out++",
		"if (c) (*p)[i] @= 1;":                   "(*p)[i]",
		"*(int *)p @= 1;":                        "*(int *)p",
		"im->px[i /* ] */\n  + 1] @+= 1;":        "im->px[i + 1]",
		"get<0>(t).x @= 1;":                      "get<0>(t).x",
		"count[s[i]]@++;":                        "count[s[i]]",
		"@--s->left;":                            "s->left",
		`puts("[(\""); c = '['; a[1'0] @= 1;`:    "a[1'0]",
		"s = R\"x(\")\n[)x\"; a[i] @= 1e+3;":     "a[i]",
		"// a \\\r\n [ comment\r\n a[i] @= 1;":   "a[i]",
		"x = @at(i);":                            "macro",
		"@STORE(a, i);":                          "macro",
		"x = a @* b;":                            "none",
		"x = le@vel[i];":                         "none",
		"#if 0\ndon't\n#endif\nx = @a[i] + 'c';": "a[i] | a",
	} {
		f, pos := inFunction(source)
		spans, err := f.Accesses(pos)
		check(t, source, lines(f, spans...), err, want)
	}
}

func TestCall(t *testing.T) {
	for source, want := range map[string]string{
		"t += @price(plans[i % 4], g(i, 7));": "price(plans[i % 4], g(i, 7)) | price | plans[i % 4] | g(i, 7)",
		"y = @std::max<int>(a, b);":           "std::max<int>(a, b) | max | a | b",
		"shapes[i]->@area();":                 "shapes[i]->area() | area",
		"@table[op](pair<int, int>(1, 2));":   "table[op](pair<int, int>(1, 2)) | ] | pair<int, int>(1, 2)",
		"std::sort@(k.begin(), k.end());":     "std::sort(k.begin(), k.end()) | sort | k.begin() | k.end()",
		"y = get<0>@(next());":                "get<0>(next()) | get | next()",
		"return @(*f)(x);":                    "(*f)(x) | ) | x",
		"@CHECK(x);":                          "macro",
		"@a[i] = 1;":                          "none",
	} {
		f, pos := inFunction(source)
		call, err := f.Call(pos)
		check(t, source, lines(f, append([]csource.Span{call.Span, call.Name}, call.Arguments...)...), err, want)
	}
}

func TestArgument(t *testing.T) {
	f, pos := inFunction("if (x) use(1, p.@names, 3);")
	call, index, err := f.Argument(pos)
	if err != nil || f.Text(call.Name) != "use" || index != 1 {
		t.Errorf("got argument %d of %q, %v", index, f.Text(call.Span), err)
	}
	f, pos = inFunction("if (@x) use(1);")
	if _, _, err := f.Argument(pos); err == nil {
		t.Error("a condition is not an argument")
	}
}

func TestExpression(t *testing.T) {
	for source, want := range map[string]string{
		"for (;;) sum @+= a[i] * b[i];":                      "sum += a[i] * b[i]",
		"@for (i = 0; i < s->len; i++) x();":                 "i < s->len",
		"for (p = q; p; p = p->@next) x();":                  "p = p->next",
		"if (a) b(); else if (a[i] @> m) m = a[i];":          "a[i] > m",
		"do { x(); } @while (*p++);":                         "*p++",
		"switch (k) { case A::b: again: x @= 1; }":           "x = 1",
		"each(v, [&](int x) { y(); total @+= x; });":         "total += x",
		"int v[2] = {@a[0], 1};":                             "int v[2] = {a[0], 1}",
		"EACH(i, n) { x @= 1; }":                             "x = 1",
		"#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n@x++;": "x++",
	} {
		f, pos := inFunction(source)
		span, err := f.Expression(pos)
		check(t, source, f.Line(span), err, want)
	}
}

func TestOperationAndStatement(t *testing.T) {
	f, pos := inFunction("if (c) a[i] = 1 + b[i] @/ -c->d;")
	span, err := f.Operation(pos)
	check(t, "operation", f.Line(span), err, "b[i] / -c->d")
	span, err = f.Statement(pos)
	check(t, "statement", f.Line(span), err, "a[i] = 1 + b[i] / -c->d;")
}

func TestLoop(t *testing.T) {
	for source, want := range map[string]string{
		"@for (;;) { a(); if (b) c(); else d(); } e();": "block (;;) | a(); | if (b) c(); else d();",
		"for (;;) while (x) y @= 1;":                    "bare (x) | y = 1;",
		"do @x++; while (y); z();":                      "block (y) | x++;",
		"for (;;) { @EACH(i, n) x(); }":                 "macro",
		"for (;;) { EACH(i, n) { @x(); } }":             "macro",
		"for (;;) {} @x();":                             "none",
	} {
		f, pos := inFunction(source)
		loop, err := f.Loop(pos)
		place := map[bool]string{true: "block ", false: "bare "}[loop.InBlock]
		check(t, source, place+lines(f, append([]csource.Span{loop.Header}, loop.Statements...)...), err, want)
	}
}

func TestDeclared(t *testing.T) {
	for source, want := range map[string]string{
		"@Stats st;":                            "st",
		"@unsigned a = f(x, y), *b, c[4] = {};": "a | b | c",
		"@std::map<int, long> m(other);":        "m",
		"for (@Iter it = begin(); ; ) {}":       "it",
		"@use(x);":                              "",
	} {
		f, pos := inFunction(source)
		check(t, source, lines(f, f.Declared(pos)...), nil, want)
	}
}

func TestFunction(t *testing.T) {
	for source, want := range map[string]string{
		"int x;\n__attribute__((noinline)) int price(Tariff t, unsigned) { @g(); }":                "__attribute__ price t: :",
		"\ufeffstatic struct s *@get(const struct s *p, float a[], int (*f)(int)) {}":              "static get p:* a:[ f:*",
		"namespace n { class C { public: C(std::map<int, int> m = {}) : a{1}, b(2) { @g(); } }; }": "C C m:",
		"template <class T, int N = 2> T sum(const V<T> &@v) noexcept { return 0; }":               "T sum v:&",
		"struct S { int operator()(int i) const { FOR(i) { @g(); } } };":                           "int ) i:",
		"void none(void) { [](int x) { @g(); }; }":                                                 "void none",
		"TEST(a, b) { @g(); }":                   "macro",
		"int @declared(int x); int defined() {}": "none",
	} {
		f, pos := marked(source)
		function, err := f.Function(pos)
		first, _, _ := strings.Cut(strings.ReplaceAll(f.Text(function.Span), "(", " "), " ")
		got := first + " " + f.Text(function.Name)
		for _, p := range function.Parameters {
			got += " " + f.Text(p.Name) + ":" + p.Declarator
		}
		check(t, source, got, err, want)
	}
}

func TestOccurrencesAndNames(t *testing.T) {
	f, pos := inFunction("@for (i = 0; i < s->len; i++) a[s -> len - i] = t.s->len + s->length;")
	loop, _ := f.Loop(pos)
	bound, _ := f.Accesses(csource.Pos{Line: 3, Column: 20})
	check(t, "occurrences", lines(f, f.Occurrences(bound[0], loop.Span)...), nil, "s->len | s -> len")
	check(t, "names", lines(f, f.Names(loop.Body)...), nil, "a | s | i | t | s")
}

// FuzzLookUps checks that no look-up panics, hangs or leaves the file, at any place in any text.
func FuzzLookUps(fuzz *testing.F) {
	fuzz.Add("template <class T> void f(T a[], int n = 1) { do x: a[n]++; while (*(int *)p < g<T>(1)); }")
	fuzz.Add("void f() {\n#if A\nif (a) {\n#else\nfor (;;) {\n#endif\ncase 1: M(x) { try {} } } } ) ] \"")
	fuzz.Fuzz(func(t *testing.T, source string) {
		f := csource.Parse([]byte(source))
		for offset := range min(len(source), 200) {
			pos := f.Pos(offset)
			spans, _ := f.Accesses(pos)
			call, _ := f.Call(pos)
			outer, _, _ := f.Argument(pos)
			operation, _ := f.Operation(pos)
			expression, _ := f.Expression(pos)
			statement, _ := f.Statement(pos)
			loop, _ := f.Loop(pos)
			function, _ := f.Function(pos)
			macro, _ := f.Macro(pos)
			spans = append(spans, call.Span, outer.Span, operation, expression, statement, loop.Span, loop.Body, function.Span, macro)
			for _, span := range append(append(spans, loop.Statements...), f.Declared(pos)...) {
				if span.Start > span.End || span.End > len(source) {
					t.Fatalf("at %v: span %v", pos, span)
				}
			}
		}
	})
}
