package cedit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/fix/rewrite/edittest"
)

type dice = edittest.Dice

const prelude = `#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
__attribute__((noinline)) static unsigned mix(unsigned h, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) h = h * 31 + ((const unsigned char *)data)[i];
  return h;
}
__attribute__((noinline)) static void fill(unsigned *data, int count, unsigned seed) {
  for (int i = 0; i < count; i++) data[i] = (seed = seed * 1664525 + 1013904223) >> 9;
}
static int size(int input) { return input % 6 == 0 ? 0 : input % 6 == 1 ? 1 : input % 6 == 2 ? 5 : 17 + input; }
#define LEAVE(c) do { if (c) return 7; } while (0)
#define BEHIND(x) x[i - 1]
#define BUMP(x) ((x)++)
`

// randomLoop has statements that depend on each other in many ways, and in a third of the cases a hazard.
func randomLoop(d dice) string {
	index := func() string {
		return d.Seldom(7, d.Pick("i", "i", "i", "i + 1", "i - 1", "i + 2", "i - 2"), "9", "40 - i", "i + s->k", "last", "s->k", "2 * i - i", "(b$[i] & 15)", "(unsigned char)(i + 250) % 40")
	}
	element := func() string {
		return d.Seldom(14, d.Pick("a$", "a$", "b$", "c$", "s->e", "s->p", "p")+"["+index()+"]", "BEHIND(a$)", "*(a$ + i + 1)", "near[i]", "s->u.x[i]", "s->u.y[i + 1]")
	}
	temporary := "i"
	value := func() string {
		return element() + " * 3 + " + d.Seldom(6, d.Pick(element(), temporary, "s->k", "limit$", "t"), "peek$(i)", "(unsigned)(half$(s) / 2 * 2)", "*total", "(o ? o->k : 1)", "s->bits", "s->sum", "a$[9]")
	}
	var body string
	for n := range 1 + d.IntN(4) {
		switch d.IntN(16) {
		case 0:
			body += fmt.Sprintf("unsigned t%d = %s;", n, value())
			temporary = fmt.Sprint("t", n)
		case 1:
			body += "if (" + d.Pick(element(), "d$[i]") + " & 1) " + element() + " = " + value() + ";"
		case 2:
			body += "if (d$[i] & 1) { " + element() + " = " + value() + "; " + element() + " += " + value() + "; }" + d.Seldom(2, "", " else "+element()+" = "+value()+";")
		case 3, 4:
			body += d.Pick("s->sum", "*total", "count$", "s->bits") + " += " + value() + ";"
		case 5:
			body += "t = " + value() + ";"
		case 8, 9:
			body += "u = " + value() + "; " + d.Seldom(4, "", "if (d$[i] & 4) u = 1; ") + element() + " = u + 1;" + d.Seldom(4, "", " b$[i] += u;")
		case 6:
			body += d.Pick("s->bytes[i] += s->k;", "put$(s, i, i * 5);", "if (o) o->sum++;", "{ unsigned *row = a$ + i; row[1] = row[0] + t; }")
		case 7:
			body += d.Pick("LEAVE((d$[i] & 15) == 3);", "if ((d$[i] & 15) == 3) break;", "if (d$[i] & 2) continue;", "if ((d$[i] & 15) == 3) goto out;", "shrink$(s);", "BUMP(s->sum);",
				"s->n -= d$[i] & 1;", "hook$(s);", "limit$ -= limit$ > 9;", "s->p = c$;", "memset(&s->k, 0, sizeof s->k);", "if (&s->sum == total) t++;", "p = b$;", "tick$++;", "i += d$[i] & 1;")
		default:
			body += element() + d.Pick(" = ", " += ") + value() + ";"
		}
		body += "\n    "
	}
	body += d.Seldom(4, "", "last = i;", "last = i; before = last;", "c$[i] += a$[before]; before = last; last = i;", "t = d$[i] * 5;")
	bound := d.Pick("n", "n", "s->n", "limit$", "30")
	header := d.Seldom(4, d.Pick("int i = 4; i < "+bound+"; i++", "i = 4; i < "+bound+"; ++i"),
		"int i = "+bound+"; i > 4; --i", "int i = 4; i < "+bound+"; i += 2", "i = 4; i <= "+bound+"; i++", "unsigned i = 4; i < 30; i++")
	if strings.HasSuffix(header, "--i") { // a step back would keep the loop from ending
		body = strings.ReplaceAll(body, "i += d$", "i -= d$")
	}
	return `typedef struct { unsigned e[48], sum, *p; unsigned char *bytes; int n, k; unsigned bits : 5; union { unsigned x[48], y[48]; } u; } S$;
static unsigned a$[48], b$[48], c$[48], d$[48], count$;
static int limit$;
static volatile unsigned tick$;
static unsigned peek$(int i) { return a$[i - 1]; }
static double half$(const S$ *s) { return s->k; }
static void put$(S$ *s, int at, unsigned char value) { s->bytes[at] = value; }
static void shrink$(S$ *s) { s->n--; }
static void (*hook$)(S$ *) = shrink$;
static unsigned f$(S$ *s, S$ *o, unsigned *p, unsigned *total, int n) {
  int i = 0, last = 39, before = 38;
  unsigned t = 1, u = 0, *near = ` + d.Pick("a$ + 1", "d$ + 0 * n == 0 ? a$ : c$", "p + 1") + `;
  /*@hoist-load hoist-only expand-accessors restrict move-statement split-loop load-early compute-early peel split-range*/for (` + header + `) {
    ` + body + `
  }
out:
  return ` + d.Seldom(4, "t", "t + i", "t + last + before", "t + u") + `;
}
unsigned run$(int input) {
  unsigned own[50], more[48], total = 0;
  unsigned char bytes[48] = {0};
  S$ s, o;
  memset(&s, 0, sizeof s), memset(&o, 0, sizeof o);
  fill(a$, 48, input), fill(b$, 48, input + 1), fill(c$, 48, input + 2), fill(d$, 48, input + 3), fill(own, 50, 4), fill(more, 48, 5), fill(s.e, 48, 6), fill(s.u.x, 48, 7);
  s.n = limit$ = size(input), s.k = 1 + input % 3, s.bytes = bytes, s.p = ` + d.Seldom(5, "more", "input & 1 ? a$ : more", "own + 1") + `, count$ = 0;
  unsigned h = f$(&s, ` + d.Seldom(8, "input & 1 ? &o : 0", "&s") + `, ` + d.Seldom(5, "own", "a$ + 1", "s.e") + `, ` + d.Seldom(4, "&total", "&a$[8]", "&s.sum", "&count$", "own + 7") + `, s.n);
  s.p = 0, s.bytes = 0;
  h = mix(mix(mix(mix(h + total + count$ + o.sum, a$, sizeof a$), b$, sizeof b$), c$, sizeof c$), &s, sizeof s);
  return mix(mix(mix(h, own, sizeof own), more, sizeof more), bytes, sizeof bytes);
}
`
}

// withoutLabel drops a label that nothing jumps to, which would keep every counter alive.
func withoutLabel(generate edittest.Generator) edittest.Generator {
	return func(d dice) string {
		text := generate(d)
		if !strings.Contains(text, "goto out") {
			text = strings.Replace(text, "out:\n", "", 1)
		}
		return text
	}
}

// having keeps the cases that have a word.
func having(word string, generate edittest.Generator) edittest.Generator {
	return func(d dice) string {
		for {
			if text := generate(d); strings.Contains(text, word) {
				return text
			}
		}
	}
}

// randomCrossing has a store that meets a fixed element, or an access that runs the other way.
func randomCrossing(d dice) string {
	other := func() string { return d.Pick("k", "k", "k", "n / 2", "n - i - 1", "n - 1 - i", "n - i", "0", "i + 1") }
	first := other()
	body := d.Pick("a$[i] = a$["+first+"] + b$[i];", "x = a$["+first+"] + b$[i]; a$[i] = x - 1; b$[i] = x;", "a$[i + 1] += a$["+first+"];", "a$[i] += 1; b$[i] = a$["+first+"];",
		"if (b$[i] & 1) a$[i] = a$["+first+"] * 3;", "a$[i] = a$["+first+"] + a$["+other()+"];", "b$[i] = a$["+first+"]; a$[i] = i; a$[i + 2] ^= 1;")
	return `static unsigned a$[48], b$[48];
static unsigned f$(int n, ` + d.Pick("int", "int", "unsigned") + ` k) {
  unsigned x = 0;
  int i = -1;
  /*@split-range*/for (` + d.Pick("int ", "") + "i = " + d.Pick("0", "0", "1") + "; i < n; i++) { " + body + ` }
  return x + i;
}
unsigned run$(int input) {
  fill(a$, 48, input), fill(b$, 48, input + 1);
  return mix(mix(f$(size(input), input * 7 % 25), a$, sizeof a$), b$, sizeof b$);
}
`
}

func randomNest(d dice) string {
	near := func(counter string) string { return counter + d.Seldom(3, "", " + 1", " - 1") }
	element := func() string {
		switch d.IntN(10) {
		case 0, 1:
			return "flat$[" + d.Pick("i", "i", "(i - 1)") + d.Pick(" * 16 + ", " * 16 + ", " * cols + ", " * 4 + ") + near("j") + "]"
		case 2:
			return d.Pick("v$[j]", "v$[i]", "m$[j][i]", "rows$[i][j]")
		}
		return d.Pick("m$", "w$") + "[" + near("i") + "][" + near("j") + "]"
	}
	statement := d.Seldom(4, element()+d.Pick(" = ", " += ")+element()+" * 3 + "+element()+";", "sum += "+element()+";", "sum = sum * 3 + "+element()+";", "t = "+element()+"; "+element()+" = t + 1;")
	declare := d.Pick("int ", "")
	inner := "/*@interchange*/for (" + declare + d.Seldom(3, "i = 1; i < rows", "i = j; i < rows", "i = 1; i < j", "i = 1; i < *count", "i = 1; i < rows - j") + "; i++) { "
	body := inner + statement + " }"
	switch d.IntN(8) {
	case 0:
		body = "if (" + d.Pick("m$[0][j]", "m$[1][j]", "v$[j]", "sum") + " & 1) " + body
	case 1, 2:
		body = d.Pick("v$[j] = 0;", "m$[0][j] = w$[2][j - 1];", "t = v$[j];", "v$[j] = m$[3][j + 1];") + " " + body
	case 3:
		body += " " + d.Pick("v$[j] += m$[2][j];", "w$[1][j + 1] = 5;", "v$[j] = sum;")
	case 4:
		body = "unsigned s = " + d.Pick("0", "v$[j]", "v$[j - 1]") + "; " + inner + "s = s * 3 + " + element() + "; } " + d.Pick("v$[j]", "v$[j]", "v$[3]", "w$[0][j]") + " = " + d.Pick("s", "s + 1") + ";"
	}
	return `static unsigned m$[16][16], w$[16][16], v$[16], flat$[256], store$[16][16], *rows$[16];
static unsigned f$(int rows, int cols, const int *count) {
  int i = 0, j = 0;
  unsigned sum = 0, t = 0;
  for (` + declare + `j = 1; j < cols; j++) {
    ` + body + `
  }
  return ` + d.Seldom(4, "sum", "sum + j", "sum + i", "sum + t") + `;
}
unsigned run$(int input) {
  int rows = input * 5 % 13, cols = input % 4 * 4;
  fill(m$[0], 16, 1);
  for (int i = 0; i < 16; i++) fill(m$[i], 16, input + i), fill(w$[i], 16, i), fill(rows$[i] = store$[i], 16, i * 3);
  fill(v$, 16, input), fill(flat$, 256, 9);
  unsigned h = f$(rows, cols, cols > 1 ? &rows : 0);
  return mix(mix(mix(mix(mix(h, m$, sizeof m$), w$, sizeof w$), v$, sizeof v$), flat$, sizeof flat$), store$, sizeof store$);
}
`
}

// randomReduction works on small whole numbers, whose sums are exact in any order.
func randomReduction(d dice) string {
	verbs, nan := "reassociate", "0"
	body := d.Pick("s += x$[i] * 2;", "if (x$[i] > 3) s += x$[i];", "if (x$[i] > 3) s -= x$[i]; else where++;", "s += 0.5 * x$[i];", "s = s + x$[i]; y$[i] = s;", "s += x$[i]; LEAVE(s > 90 && n == 20);",
		"if (i < 3) s *= x$[i];", "if (i & 1) s += 0.5 * x$[i];", "float u = x$[i] - c, t = s + u; c = (t - s) - u; s = t;", "y$[i] = x$[i]; s += y$[i];")
	if d.IntN(2) == 0 {
		verbs, nan = "extreme", "NAN"
		value, relation := d.Pick("x$[i]", "x$[i]", "fabs(x$[i] - 4)", "x$[i] / 3.0"), d.Pick(">", "<", ">=")
		body = d.Pick("if (V R s) s = V;", "if (s R V) s = V;", "s = V R s ? V : s;", "s = s R V ? s : V;", "if (V R s) { s = V; where = i; }", "if (V R s) { s = V; where += i; }", "if (V R s) s = V; y$[i] = s;")
		body = strings.NewReplacer("V", value, "R", relation).Replace(body)
	}
	return `static float x$[64], y$[64];
static unsigned f$(int n) {
  float s = 5, c = 0;
  int where = -1;
  for (int i = 0; i < n; i++) { /*@` + verbs + `*/` + body + ` }
  float result = s;
  return mix(where, &result, sizeof result);
}
unsigned run$(int input) {
  for (int i = 0; i < 64; i++) x$[i] = (i * 7 + input) % 11 == 5 ? ` + nan + ` : 1 + (i * i + input) % 13, y$[i] = 0;
  return mix(f$(size(input) * 2), y$, sizeof y$);
}
`
}

// randomScalar has the branches, divisions and indices of ordinary code.
func randomScalar(d dice) string {
	number := d.Pick("unsigned", "int", "unsigned long", "long")
	divisor := d.Pick("k", "k", "s->k", "(k | 1)", "o->k")
	guard := map[string]string{"k": "if (k) ", "o->k": "if (o) "}[divisor]
	body := d.Pick(
		"if (a$[i] & 1) /*@select*/out$[used++] = a$[i];", "/*@select*/if (a$[i] & 1) out$[used++] = a$[i];", "/*@select*/if (o && o->k) { out$[used] = o->k; used++; }",
		"/*@select*/if (a$[i] % 3 == 0 && used < 4) few[used++] = i;", "h += /*@select*/o && o->k > 1 ? 1 : 2;", "/*@select*/if (k && a$[i] / k > 9) h++;", "/*@select*/if (a$[i] & 2) LEAVE(h & 64);",
		guard+"h = h * 3 + /*@invariant-divisor*/big "+d.Pick("/", "%")+" "+divisor+";", guard+"/*@invariant-divisor*/big "+d.Pick("/=", "%=")+" "+divisor+"; h += big;",
		"h += /*@invariant-divisor*/big % (k | 1); k ^= 2;", "h += /*@invariant-divisor*/big % s->k; s->k++;",
		"h += /*@prefetch*/out$[a$[i] % 48];", "unsigned at = a$[i] & 31; h += /*@prefetch*/out$[at];", "h += /*@prefetch*/out$[used]; used = a$[i] % 48;", "h += /*@prefetch*/exact[i] + out$[exact[i] % 48];",
		"h += /*@prefetch*/out$[exact[i] % 48];", "if (i >= 3) break; h += /*@prefetch*/out$[few[i] % 48];", "out$[i + 1] = a$[i] + (i - 9 > 5);", "out$[i] = sizeof i;",
	)
	return `typedef struct { ` + number + ` k; } S$;
static unsigned a$[48], out$[50];
static unsigned f$(S$ *s, S$ *o, ` + number + ` k, const unsigned *exact, unsigned n) {
  unsigned h = 0, used = 0, few[4] = {0};
  /*@widen-index*/for (unsigned i = 0; i < n; i++) {
    ` + number + ` big = (` + number + `)(a$[i] * 0x9e3779b97f4a7c15ul) | 1;
    ` + body + `
  }
  return mix(h + used, few, sizeof few);
}
unsigned run$(int input) {
  static const long divisors[] = {1, 0, -1, 7, 2, 1000003, -9, 0x7fffffff, 3, 65536, 10, 641};
  S$ s = {input + 1}, o = {input + 2};
  unsigned *exact = (unsigned *)malloc(size(input) * sizeof *exact);
  fill(a$, 48, input), fill(out$, 50, 1), fill(exact, size(input), 2);
  unsigned h = f$(&s, input & 1 ? &o : 0, divisors[input], exact, size(input));
  free(exact);
  return mix(h, out$, sizeof out$);
}
`
}

func randomCopyInC(d dice) string {
	hazard := func(copy string) string {
		return d.Seldom(2, "", "all$[1].a[2] = 9;", copy+".k++;", "poke$("+copy+".a);", "poke$(all$[n & 1].a);", "h += look$("+copy+".a);", "h += &"+copy+" == all$;", "hook$();", "other->k = 4;",
			"h += sizeof "+copy+";", "memset(all$, 0, sizeof all$);", "((T$ *)&"+copy+")->k = 3;", "h += FIRST("+copy+");", "spare$.k = n;")
	}
	return `typedef struct { unsigned a[8], k; } T$;
#undef FIRST
#define FIRST(t) t.a[0]
static T$ all$[2], spare$;
static void poke$(unsigned *a) { a[2] += 5; }
static unsigned look$(const unsigned *a) { return a[2]; }
static void reset$(void) { all$[1].k = 0; }
static void (*hook$)(void) = reset$;
static T$ /*@const-ref-result*/at$(int n) { ` + d.Seldom(3, "return all$[n & 1];", "T$ t = all$[0]; return t;", "spare$.k = n; return spare$;") + ` }
static unsigned /*@const-ref*/take$(T$ t, T$ *other, int n) {
  unsigned h = 0;
  ` + hazard("t") + `
  return h + t.a[2] + t.k;
}
static unsigned keep$(T$ *from, T$ *other, int n) {
  unsigned h = 0;
  /*@const-ref-local*/T$ t = ` + d.Pick("*from", "all$[n & 1]") + `;
  ` + hazard("t") + `
  h += t.a[2] + t.k;
  ` + d.Seldom(3, "", "from->k = 1;", "from++;") + `
  /*@static-const*/unsigned table[] = {1, 2, ` + d.Seldom(4, "3", "n") + `};
  ` + d.Seldom(2, "", "table[1]++;", "poke$(table);", "h += look$(table);") + `
  return h + table[1] + table[2];
}
unsigned run$(int n) {
  unsigned h = 0;
  T$ *other = ` + d.Seldom(3, "&spare$", "all$ + 1") + `;
  fill(all$[0].a, 8, n), fill(all$[1].a, 8, n + 1), all$[0].k = all$[1].k = spare$.k = 2;
  h += take$(all$[n & 1], other, n);
  h = h * 3 + keep$(all$ + 1, other, n);
  T$ got = at$(n);
  ` + hazard("got") + `
  return mix(h + got.k + got.a[2] + at$(n + 1).k, all$, sizeof all$);
}
`
}

const classPrelude = "#include <algorithm>\n#include <string>\n#include <vector>\n" + prelude + `struct Noisy { static inline unsigned copies; Noisy() = default; Noisy(const Noisy &) { copies++; } };
struct Cached { mutable unsigned reads = 0; unsigned get() const { return ++reads; } };
static unsigned pick(std::string &) { return 1; }
static unsigned pick(const std::string &) { return 2; }
`

func randomCopyInCXX(d dice) string {
	extra := d.Seldom(5, "int", "Noisy", "Cached")
	hazard := func(copy string) string {
		return d.Seldom(2, "", "all$[1].name += \"more text than fits in place\";", copy+".name[0] = 'z';", "all$.push_back(all$[0]);", "all$.pop_back(); all$.emplace_back();", "h += pick("+copy+".name);",
			"h += "+copy+".name[1];", "for (auto &c : "+copy+".name) c++;", "for (char c : "+copy+".name) h += c;", "{ auto moved = std::move("+copy+"); h += moved.k; }", "log$.push_back(n);",
			"[&] { all$[1].k++; }();", "all$[0].k = 5; std::reverse(all$.begin(), all$.end());", "all$[n & 1].rename();", "if (n == 3) throw 1;", "{ decltype("+copy+") twin{}; h += twin.k; }")
	}
	use := map[string]string{"Cached": " + t.extra.get()"}[extra]
	return `struct T$ {
  std::string name = std::string(40, 'a');
  unsigned k = 1;
  ` + extra + ` extra{};
  void rename() { name.assign(50, 'r'); }
  std::string /*@const-ref-result*/title() const { return name; }
};
static std::vector<T$> all$;
static std::vector<int> log$;
static unsigned /*@const-ref*/take$(T$ t, int n) {
  unsigned h = 0;
  ` + hazard("t") + `
  return h + t.name.size() + t.name[0] + t.k` + use + `;
}
static unsigned keep$(int n) {
  unsigned h = 0;
  /*@const-ref-local*/T$ t = ` + d.Seldom(6, d.Pick("all$[1]", "all$.back()"), "std::vector<T$>(1)[0]") + `;
  ` + hazard("t") + `
  return h + t.name.size() + t.name[0] + t.k` + use + `;
}
static unsigned capture$(int n) {
  unsigned h = 0;
  T$ t;
  auto size = /*@capture-ref*/[t](int more) { return t.name.size() + t.k + more` + d.Seldom(5, "", " + pick(t.name)") + `; };
  ` + d.Seldom(3, "", "t.k = 9;", "t.rename();") + `
  return h + size(n);
}
static unsigned name$(int n) {
  unsigned h = 0;
  ` + d.Pick("std::string", "const auto &", "auto") + ` got = ` + d.Seldom(4, "all$[1]", "T$()") + `.title();
  ` + d.Seldom(3, "", "all$[1].rename();", "all$.clear(); all$.resize(2);") + `
  return h + got.size() + got[0]` + d.Seldom(5, "", " + all$[0].title().append(\"x\").size()") + `;
}
unsigned run$(int n) {
  all$.assign(2, T$()), all$.shrink_to_fit(), Noisy::copies = 0;
  unsigned h = 0;
  try {
    T$ own;
    h = take$(` + d.Seldom(4, "all$[1]", "own", "std::move(own)") + `, n);
    h = h * 3 + keep$(n) + own.name.size();
    h = h * 3 + capture$(n);
    h = h * 3 + name$(n);
  } catch (int) {
  }
  for (const T$ &t : all$) h = mix(h + t.k` + use + `, t.name.data(), t.name.size());
  return h + Noisy::copies;
}
`
}

func randomMethod(d dice) string {
	hazard := d.Seldom(2, "", "if (i == 3) bytes.push_back(1);", "if (i == 2) bytes.pop_back();", "check(i);", "step();", "if (i == 4) bytes = std::vector<unsigned char>(50, 2);", "alias++;",
		"{ Guard$ guard{key}; }", "[this] { key++; }();", "sum += reach();")
	return `struct Guard$ { unsigned &count; ~Guard$() { count++; } };
struct Base$ { unsigned key = 3; virtual void step() {} };
struct C$ : Base$ {
  std::vector<unsigned char> bytes;
  unsigned sum = 0;
  void step() override { key += 2; }
  void check(size_t i) { if (i == 9) throw 1; }
  unsigned reach() const { return sum; }
  unsigned char &at(size_t i) { return bytes[i]; }
  void work(unsigned &alias) {
    /*@hoist-load expand-accessors*/for (size_t i = 0; i < bytes.size(); i++) {
      ` + d.Pick("bytes[i] ^= key;", "at(i) += key;", "sum += bytes[i]++;") + `
      ` + hazard + `
    }
  }
};
static std::vector<unsigned> list$(int n) {
  std::vector<unsigned> out` + d.Seldom(6, "", "(2)") + `;
  for (int i = 0; i < ` + d.Seldom(4, "n", "n - 3", "2000000000") + `; i++) {
    ` + d.Seldom(8, "", "if (i & 1) continue;") + `if (i > 50) ` + d.Pick("break", "break", "return out") + `;
    /*@reserve*/out.push_back(i);
  }
  std::vector<unsigned> copy;
  for (int i = 0; i < n - 3; i++) /*@reserve*/copy.push_back(i);
  out.push_back(copy.size());
  return out;
}
unsigned run$(int input) {
  C$ c;
  unsigned other = 0;
  c.bytes.assign(size(input), input), c.bytes.shrink_to_fit();
  try { c.work(` + d.Seldom(3, "other", "c.key") + `); } catch (int) {}
  return mix(c.sum + c.key + other + list$(size(input)).back(), c.bytes.data(), c.bytes.size());
}
`
}

func TestNoEditChangesWhatCComputes(t *testing.T) {
	language := dialect("a.c", false)
	language.Prelude = prelude
	loop := withoutLabel(randomLoop)
	all := slices.Concat(
		slices.Repeat([]edittest.Generator{loop, loop, loop, loop, randomCrossing, randomNest, randomNest, randomReduction, randomScalar, randomCopyInC}, 20),
		slices.Repeat([]edittest.Generator{having("invariant-divisor", randomScalar)}, 16),
		slices.Repeat([]edittest.Generator{having("LEAVE(", having("count$ +=", loop))}, 4))
	language.Differential(t, len(all), all...)
}

func TestNoEditForGCCChangesWhatCComputes(t *testing.T) {
	language := dialect("a.c", true)
	language.Prelude = prelude
	language.Differential(t, 40, randomReduction)
}

func TestNoEditChangesWhatCXXComputes(t *testing.T) {
	language := dialect("a.cpp", false, "-std=c++17")
	language.Prelude = classPrelude
	language.Differential(t, 24, randomCopyInCXX, randomMethod)
}
