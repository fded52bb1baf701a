package rewrite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// marked returns a draft of the files, and the site that @ marks in the first.
func marked(name, text string, others map[string]string) (*Draft, Site) {
	before, _, _ := strings.Cut(text, "@")
	site := Site{remark.Location{
		File: name, Line: uint32(strings.Count(before, "\n") + 1), Column: uint32(len(before) - strings.LastIndexByte(before, '\n')),
	}, filepath.Ext(name) == ".cpp"}
	project := &Project{Units: []string{name}, Read: func(path string) ([]byte, error) {
		if path == name {
			return []byte(strings.Replace(text, "@", "", 1)), nil
		} else if other, ok := others[path]; ok {
			return []byte(other), nil
		}
		return nil, os.ErrNotExist
	}}
	for path := range others {
		project.Units = append(project.Units, path)
	}
	return project.Draft(), site
}

type change func(*Draft, Site) error

func summarized(f func(*Draft, Site) (Summary, error)) change {
	return func(d *Draft, site Site) error {
		_, err := f(d, site)
		return err
	}
}

func localize(blamed ...string) change {
	return summarized(func(d *Draft, site Site) (Summary, error) { return d.Localize(site, blamed, true) })
}

func restrict(names ...string) change {
	return summarized(func(d *Draft, site Site) (Summary, error) { return d.Restrict(site, names) })
}

func byReference(atCall bool) change {
	return summarized(func(d *Draft, site Site) (Summary, error) { return d.ByReference(site, atCall, "") })
}

func loopPragma(d *Draft, site Site) error { return d.LoopPragma(site, "unroll") }
func bodyPragma(d *Draft, site Site) error { return d.BodyPragma(site, "fp") }

func sumPragma(d *Draft, site Site) error { return d.BlockPragma(Site{}, site, "fp") }

func captureValues(blamed ...string) change {
	return summarized(func(d *Draft, site Site) (Summary, error) { return d.CaptureValues(site, blamed) })
}

func expand(d *Draft, site Site) error {
	_, err := d.ExpandAccessors(site)
	return err
}

// moveLast moves the statement two lines below the site before the one on the line between.
func moveLast(d *Draft, site Site) error {
	moved, target := site, site
	moved.Line, target.Line = site.Line+2, site.Line+1
	_, err := d.MoveBefore(site, moved, target)
	return err
}

// computeEarly takes the update on the line below the site.
func computeEarly(d *Draft, site Site) error {
	update := site
	update.Line, update.Column = site.Line+1, 1
	_, err := d.ComputeEarly(site, update)
	return err
}

func then(first, second change) change {
	return func(d *Draft, site Site) error {
		if err := first(d, site); err != nil {
			return err
		}
		return second(d, site)
	}
}

var (
	reorder     = summarized((*Draft).Reorder)
	split       = summarized((*Draft).Split)
	loadEarly   = summarized((*Draft).LoadEarly)
	interchange = summarized((*Draft).Interchange)
	referLocal  = summarized((*Draft).ReferLocal)
	captureRef  = summarized((*Draft).CaptureByReference)
	returnRef   = summarized((*Draft).ReturnReference)
)

const refused = ""

// Results are compared without regard to spacing and __extension__.
var changeCases = []struct {
	name       string
	change     change
	text, want string
}{
	{
		"fields.c", localize(), "void f(S *s) { @for (int i = 0; i < s->n; i++) s->p[i] += s->k; }",
		"void f(S *s) { __auto_type n = s->n; __auto_type p = s->p; __auto_type k = s->k; for (int i = 0; i < n; i++) p[i] += k; }",
	},
	{
		"unbraced.c", localize(), "void f(S *s, int n) { if (n) @while (n--) g[n] = s->n; else h(); }",
		"void f(S *s, int n) { if (n) { __auto_type s_n = s->n; while (n--) g[n] = s_n; } else h(); }",
	},
	{
		"globals.c", localize(), "int n; char *p; char a[9]; const int k = 1; void f() { @for (int i = 0; i < n; i++) p[i] = a[i] + k; }",
		"int n; char *p; char a[9]; const int k = 1; void f() { __auto_type n_local = n; __auto_type p_local = p; for (int i = 0; i < n_local; i++) p_local[i] = a[i] + k; }",
	},
	{
		"sum.c", localize(), "void f(int *sum, int *a, int n) { @for (int i = 0; i < n; i++) *sum += a[i]; }",
		"void f(int *sum, int *a, int n) { __auto_type sum_local = *sum; for (int i = 0; i < n; i++) sum_local += a[i]; *sum = sum_local; }",
	},
	{
		"escaped.c", localize(), "void f(char *o) { S t, u; g(&t); @for (int i = 0; i < 9; i++) o[i] = t.a++ + u.a; }",
		"void f(char *o) { S t, u; g(&t); __auto_type a = t.a; for (int i = 0; i < 9; i++) o[i] = a++ + u.a; t.a = a; }",
	},
	{
		"cursor.c", localize(), "void f(S *s, int n) { @while (n--) *s->p++ = n; }",
		"void f(S *s, int n) { __auto_type p = s->p; while (n--) *p++ = n; s->p = p; }",
	},
	{
		"vector.cpp", localize(), "void f(std::vector<char> &v) { @for (size_t i = 0; i < v.size(); i++) v[i]++; }",
		"void f(std::vector<char> &v) { auto v_size = v.size(); auto *v_data = v.data(); for (size_t i = 0; i < v_size; i++) v_data[i]++; }",
	},
	{
		"members.cpp", localize(), "class B { char *p_; int n_; public: void f() { @for (int i = 0; i < n_; i++) p_[i] = 0; } };",
		"class B { char *p_; int n_; public: void f() { auto n = n_; auto *p = p_; for (int i = 0; i < n; i++) p[i] = 0; } };",
	},
	{
		"call.c", localize("strlen(s)"), "void f(char *s) { @for (int i = 0; i < strlen(s); i++) s[i] |= 32; }",
		"void f(char *s) { __auto_type strlen_s = strlen(s); for (int i = 0; i < strlen_s; i++) s[i] |= 32; }",
	},
	{
		"alias.cpp", localize(), "using Row = std::vector<char>; typedef Row Line; void f(Line &v) { @for (int i = 0; i < 9; i++) v[i]++; }",
		"using Row = std::vector<char>; typedef Row Line; void f(Line &v) { auto *v_data = v.data(); for (int i = 0; i < 9; i++) v_data[i]++; }",
	},
	{
		"capture.cpp", captureRef, "int f(const Lut &t, int i) { auto g = @[t, i](int x) { return t.a[x + i]; }; return g(1); }",
		"int f(const Lut &t, int i) { auto g = [&t, i](int x) { return t.a[x + i]; }; return g(1); }",
	},
	{"returned capture.cpp", captureRef, "auto f(Lut t) { return @[t](int x) { return t.a[x]; }; }", refused},
	{"mutable capture.cpp", captureRef, "void f(Lut t) { g(@[t](int x) mutable { t.a[x]++; }); }", refused},
	{
		"captured values.cpp", captureValues("v.data()", "k", "sum"), "void f() { each(9, [&](int i) { sum += @v[i] += k; }); }",
		"void f() { each(9, [&, v = v.data(), k = k](int i) { sum += v[i] += k; }); }",
	},
	{"captured container.cpp", captureValues("v.data()"), "void f() { each(9, [&](int i) { @v[i] = v.size(); }); }", refused},
	{
		"lambda.cpp", summarized(func(d *Draft, site Site) (Summary, error) { return d.ByReference(site, false, "a") }),
		"void f(Big c) { sort(v, [](Big @a, Big b) { return a.k < b.k; }); }",
		"void f(Big c) { sort(v, [](const Big &a, const Big &b) { return a.k < b.k; }); }",
	},
	{
		"hierarchy.cpp", byReference(true),
		"struct B {}; struct S { virtual int h(B b) = 0; }; struct T : S { int h(B b) override { return b.k; } }; int f(S *s) { return s->@h(x); }",
		"struct B {}; struct S { virtual int h(const B &b) = 0; }; struct T : S { int h(const B &b) override { return b.k; } }; int f(S *s) { return s->h(x); }",
	},
	{
		"both operands.cpp", summarized(func(d *Draft, site Site) (Summary, error) { return d.ByReference(site, false, "b") }),
		"struct V {}; int operator*(V a, V @b) { return a.k * b.k; } int f(int *p) { int q = *p; }",
		"struct V {}; int operator*(const V &a, const V &b) { return a.k * b.k; } int f(int *p) { int q = *p; }",
	},
	{"direct.cpp", referLocal, "void f(D &d) { const S @s(d.line); g(s[0]); }", "void f(D &d) { const S &s(d.line); g(s[0]); }"},
	{
		"previous.c", computeEarly, "void f() { @for (int i = 0; i < n; i++) { b[i] += p;\np = c[i] * 3; } }",
		"void f() { for (int i = 0; i < n; i++) { __auto_type p_next = c[i] * 3; b[i] += p; p = p_next; } }",
	},
	{"stored between.c", computeEarly, "void f() { @for (int i = 0; i < n; i++) { b[i] += p;\np = b[i] * 3; } }", refused},
	{"binding.cpp", referLocal, "void f() { for (auto @[k, v] : m) g(v); }", "void f() { for (const auto &[k, v] : m) g(v); }"},
	{"changed binding.cpp", referLocal, "void f() { for (auto @[k, v] : m) v[0] = 1; }", refused},
	{"pair.cpp", referLocal, "void f() { for (const std::pair<int, Row> &@e : m) g(e); }", "void f() { for (const auto &e : m) g(e); }"},
	{
		"getter result.cpp", returnRef,
		"struct E { std::vector<int> all() const; }; std::vector<int> E::all() const { return @v_; } int f(E &e) { auto c = e.all(); auto d = e.all(); d[0]++; return c[0]; }",
		"struct E { const std::vector<int> &all() const; }; const std::vector<int> &E::all() const { return v_; } int f(E &e) { const auto &c = e.all(); auto d = e.all(); d[0]++; return c[0]; }",
	},
	{
		"table result.c", returnRef, "struct H at(int i) { return @all[i]; } int f() { struct H h = at(1); return h.k + at(2).k; }",
		"const struct H *at(int i) { return &all[i]; } int f() { const struct H *h = at(1); return h->k + (*at(2)).k; }",
	},
	{"local result.c", returnRef, "H at(int i) { H h = all[i]; return @h; }", refused},
	{"parameter result.cpp", returnRef, "H at(Box b) { return @b.h; }", refused},
	{
		"accessors.cpp", expand, "struct G { char &at(int y, long x) { return r[y][x]; } void f(int y) { @for (int i = 0; i < 9; i++) at(y, i + 1)++; } };",
		"struct G { char &at(int y, long x) { return r[y][x]; } void f(int y) { for (int i = 0; i < 9; i++) r[y][(long)(i + 1)]++; } };",
	},
	{"hidden member.cpp", expand, "struct G { void put(char c) { p[n++] = c; } void f(int n) { @while (n--) put(1); } };", refused},
	{"stepped argument.c", expand, "void put(int i) { p[i] = i; } void f(int n) { @while (n) put(n--); }", refused},
	{
		"macro loop.c", restrict(), "void f(B *b) { @EACH(i, b) { AT(b, i)++; } }", "void f(B *restrict b) { EACH(i, b) { AT(b, i)++; } }",
	},
	{
		"sum in a helper.c", sumPragma, "void add(float x) { @s += x; }", "void add(float x) { #pragma fp s += x; }",
	},
	{
		"pointers.c", moveLast, "void f() {\n@while (n--) {\n*q += *p;\np[1] = 0;\np++; } }", "void f() { while (n--) { p[1] = 0; *q += *p; p++; } }",
	},
	{"stepped between.c", moveLast, "void f() {\n@while (n--) {\n*q += *p++;\np[1] = 0; } }", refused},
	{"volatile alias.c", localize(), "typedef volatile int Port; struct S { Port n; }; void f(struct S *s) { @while (s->n) {} }", refused},
	{
		"owner.cpp", localize(), "struct S { std::unique_ptr<char[]> p; }; void f(S &s) { @for (int i = 0; i < 9; i++) s.p[i]++; }",
		"struct S { std::unique_ptr<char[]> p; }; void f(S &s) { auto *s_p_data = s.p.get(); for (int i = 0; i < 9; i++) s_p_data[i]++; }",
	},
	{
		"generic.cpp", localize("k"), "template <class T> struct S { T k; void f(T *p) { @for (int i = 0; i < 9; i++) p[i] = k; } };",
		"template <class T> struct S { T k; void f(T *p) { auto k_local = k; for (int i = 0; i < 9; i++) p[i] = k_local; } };",
	},
	{
		"getter.cpp", localize(), "struct S { int w, h; int area() const { return w * h; } }; void f(S &s, char *p) { @for (int i = 0; i < s.area(); i++) p[i] = 0; }",
		"struct S { int w, h; int area() const { return w * h; } }; void f(S &s, char *p) { auto s_area = s.area(); for (int i = 0; i < s_area; i++) p[i] = 0; }",
	},
	{
		"own getter.cpp", localize(), "struct S { int n_; int n() const { return n_; } void f(char *p) { @for (int i = 0; i < n(); i++) p[i] = 0; } };",
		"struct S { int n_; int n() const { return n_; } void f(char *p) { auto n_local = n(); for (int i = 0; i < n_local; i++) p[i] = 0; } };",
	},
	{"shrinking.cpp", localize(), "struct S { int w; int left() const { return w; } }; void f(S &s) { @while (s.left()) s.w--; }", refused},
	{"own shrinking.cpp", localize(), "struct S { int w; int left() const { return w; } void f() { @while (left()) w--; } };", refused},
	{"no getter.cpp", localize(), "struct S { int w; int next() const { return rand() % w; } }; void f(S &s) { @while (s.next()) {} }", refused},
	{
		"star.c", localize(), "void f(S *s) { @for (int i = 0; i < (*s).n; i++) (*s).p[i] = s->n; }",
		"void f(S *s) { __auto_type n = (*s).n; __auto_type p = (*s).p; for (int i = 0; i < n; i++) p[i] = n; }",
	},
	{
		"star.cpp", localize(), "void f(std::vector<char> *v) { @for (int i = 0; i < v->size(); i++) (*v)[i]++; }",
		"void f(std::vector<char> *v) { auto v_size = v->size(); auto *v_data = (*v).data(); for (int i = 0; i < v_size; i++) v_data[i]++; }",
	},
	{"star grows.cpp", localize(), "void f(std::vector<char> *v) { @for (int i = 0; i < 9; i++) v->push_back((*v)[i]); }", refused},
	{
		"iterator.cpp", localize(), "void f(std::string &s) { @for (auto it = s.begin(); it != s.end(); ++it) *it ^= 1; }",
		"void f(std::string &s) { auto s_end = s.end(); for (auto it = s.begin(); it != s_end; ++it) *it ^= 1; }",
	},
	{"erases.cpp", localize(), "void f(std::string &s) { @for (auto it = s.begin(); it != s.end();) it = s.erase(it); }", refused},
	{"bits.c", localize(), "struct S { unsigned a : 3; }; void f(struct S *s, int *o) { @for (int i = 0; i < 9; i++) o[i] = s->a++; }", refused},
	{"unblamed call.c", localize(), "void f(char *s) { @for (int i = 0; i < next(s); i++) s[i] = 0; }", refused},
	{"moving pointer.c", localize(), "void f(S *s, int t) { @for (; s; s = s->next) t += s->n; }", refused},
	{"same array.c", localize(), "void f(int *a, int k) { @for (int i = 0; i < 9; i++) a[i] += a[k]; }", refused},
	{"same array stored.c", localize(), "void f(int *a) { @for (int i = 0; i < 9; i++) a[0] += a[i]; }", refused},
	{"lent.c", localize(), "void f(S *s) { @for (int i = 0; i < s->n; i++) grow(s); }", refused},
	{"address.c", localize(), "void f(S *s) { @for (int i = 0; i < s->n; i++) grow(&s->n); }", refused},
	{"volatile.c", localize(), "struct S { volatile int n; }; void f(struct S *s) { @while (s->n) {} }", refused},
	{"guarded.c", localize(), "void f(S *s, int *a) { @for (int i = 0; i < 9; i++) if (s) a[i] = s->k; }", refused},
	{"return.c", localize(), "void f(int *t, int *a) { @for (int i = 0; i < 9; i++) { *t += a[i]; if (a[i]) return; } }", refused},
	{"grows.cpp", localize(), "void f(std::vector<int> &v) { @for (int i = 0; i < v.size(); i++) v.push_back(v[i]); }", refused},
	{"deque.cpp", localize(), "void f(std::deque<int> &v) { @for (int i = 0; i < 9; i++) v[i]++; }", refused},
	{"method.cpp", localize(), "class L { int c; void get(); void f() { @while (c != 0) get(); } };", refused},
	{"range.cpp", localize(), "template <class T> void f(T &all, int t) { @for (auto x : all) t += x; }", refused},
	{
		"copy.c", summarized(func(d *Draft, site Site) (Summary, error) { return d.CopyLocal(site, "s") }),
		"void f(int n) { S s; g(&s); @while (n--) add(&s, n); }", "void f(int n) { S s; g(&s); __auto_type s_copy = s; while (n--) add(&s_copy, n); s = s_copy; }",
	},
	{"macro.c", localize(), "#define EACH(s) for (int i = 0; i < s->n; i++)\nvoid f(S *s) { @EACH(s) { s->p[i] = 0; } }", refused},

	{
		"restrict.c", restrict(), "void f(int *a, int b[], int *c, int n) { @while (n--) a[n] = b[n]; }",
		"void f(int *restrict a, int b[restrict], int *c, int n) { while (n--) a[n] = b[n]; }",
	},
	{"restrict.cpp", restrict("s"), "void f(S &s, int *a) { @for (;;) *a = s.n; }", "void f(S &__restrict s, int *a) { for (;;) *a = s.n; }"},
	{"restricted.c", restrict(), "void f(int *restrict a, int n) { @while (n--) a[n] = 0; }", refused},

	{
		"pragmas.c", then(then(loopPragma, bodyPragma), localize()), "void f(S *s, float t) { @for (int i = 0; i < s->n; i++) t += i; }",
		"void f(S *s, float t) { __auto_type n = s->n; #pragma unroll for (int i = 0; i < n; i++) { #pragma fp t += i; } }",
	},
	{"pragma twice.c", then(loopPragma, loopPragma), "void f() { @for (;;) g(); }", refused},

	{
		"reorder.c", reorder, "void f() { @for (int i = 0; i < 9; i++) { b[i] = a[i]; a[i + 1] = c[i]; } }",
		"void f() { for (int i = 0; i < 9; i++) { a[i + 1] = c[i]; b[i] = a[i]; } }",
	},
	{
		"helper.c", reorder, "u32 h(u32 x) { u32 y = x * 3; return y; } void f() { @for (int i = 0; i < 9; i++) { b[i] = a[i]; a[i + 1] = h(i); } }",
		"u32 h(u32 x) { u32 y = x * 3; return y; } void f() { for (int i = 0; i < 9; i++) { a[i + 1] = h(i); b[i] = a[i]; } }",
	},
	{"helper that reads.c", reorder, "int h(int x) { return b[x]; } void f() { @for (int i = 0; i < 9; i++) { b[i] = a[i]; a[i + 1] = h(i); } }", refused},
	{
		"least move.c", reorder, "void f() { @for (int i = 1; i < 9; i++) { int t = a[i - 1]; b[i] = t; c[i] = 0; a[i] = 1; } }",
		"void f() { for (int i = 1; i < 9; i++) { a[i] = 1; int t = a[i - 1]; b[i] = t; c[i] = 0; } }",
	},
	{"downward.c", reorder, "void f() { @for (int i = 9; i > 0; i--) { b[i] = a[i]; a[i + 1] = c[i]; } }", refused},
	{"cycle.c", reorder, "void f() { @for (int i = 0; i < 9; i++) { b[i] = a[i]; a[i + 1] = b[i]; } }", refused},
	{"indirect.c", reorder, "void f() { @for (int i = 0; i < 9; i++) { b[i] = a[i]; a[k[i] + 1] = 0; } }", refused},
	{"scaled.c", reorder, "void f() { @for (int i = 0; i < 9; i++) { b[i] = a[9 - i]; a[9 - i + 1] = 0; } }", refused},
	{
		"split.c", split, "void f() { @for (int i = 1; i < 9; i++) { int t = c[i]; a[i] = a[i - 1] + t; b[i] = a[i]; } }",
		"void f() { for (int i = 1; i < 9; i++) { int t = c[i]; a[i] = a[i - 1] + t; } for (int i = 1; i < 9; i++) { b[i] = a[i]; } }",
	},
	{"no start.c", split, "void f(int i) { @for (; i < 9; i++) { a[i] = a[i - 1]; b[i] = 0; } }", refused},
	{"bound.c", split, "void f(int n) { @for (int i = 1; i < n; i++) { a[i] = a[i - 1]; n -= b[i]; } }", refused},
	{"effects.c", split, "void f() { @for (int i = 1; i < 9; i++) { a[i] = a[i - 1]; b[i] = g(); } }", refused},
	{"hidden store.c", split, "void f() { @for (int i = 1; i < 9; i++) { a[i] = a[i - 1]; *(a + i) = 0; } }", refused},
	{
		"late.c", loadEarly, "void f() { @for (int i = 0; i < 9; i++) { a[i] = b[i]; d[i] = a[i] + a[i + 1]; } }",
		"void f() { for (int i = 0; i < 9; i++) { __auto_type a_ahead = a[i + 1]; a[i] = b[i]; d[i] = a[i] + a_ahead; } }",
	},
	{
		"columns.c", interchange, "void f() { for (int j = 0; j < 9; j++) { @for (int i = 0; i < 8; i++) m[i][j]++; } }",
		"void f() { for (int i = 0; i < 8; i++) { for (int j = 0; j < 9; j++) m[i][j]++; } }",
	},
	{"triangle.c", interchange, "void f() { for (int j = 0; j < 9; j++) @for (int i = 0; i < j; i++) m[i][j]++; }", refused},

	{"inline.c", (*Draft).AlwaysInline, "static int @f(void) { return 1; }", "__attribute__((always_inline)) inline static int f(void) { return 1; }"},
	{
		"inline.cpp", (*Draft).AlwaysInline, "template <class T> [[nodiscard]] T @f() { return 1; }",
		"template <class T> [[nodiscard]] __attribute__((always_inline)) T f() { return 1; }",
	},
	{"noinline.c", (*Draft).RemoveNoinline, "__attribute__((noinline)) int @f(void) { return 1; }", "int f(void) { return 1; }"},
	{"noinline.cpp", (*Draft).RemoveNoinline, "[[gnu::hot, gnu::noinline]] int @f() { return 1; }", "[[gnu::hot]] int f() { return 1; }"},

	{
		"reference.cpp", byReference(false), "struct T; int f(std::map<int, T>, int); int f(T, T); int @f(std::map<int, T> m, int k) { return m.at(k); }",
		"struct T; int f(const std::map<int, T> &, int); int f(T, T); int f(const std::map<int, T> &m, int k) { return m.at(k); }",
	},
	{
		"pointer.c", byReference(true), "struct T; int f(struct T t) { return t.a + g(t); } int h(struct T *p) { return @f(p[1]) + f(*p); }",
		"struct T; int f(const struct T *t) { return t->a + g((*t)); } int h(struct T *p) { return f(&p[1]) + f(p); }",
	},
	{
		"spellings.c", byReference(false), "typedef struct tag T; int f(struct tag); int f(const T t); int @f(T t) { return t.a; }",
		"typedef struct tag T; int f(const struct tag *); int f(const T *t); int f(const T *t) { return t->a; }",
	},
	{
		"scopes.cpp", byReference(false), "int f(vector<int> v = {}); int f(vector<int> *v); int f(vector<long>); int @f(std::vector<int> v) { return v[0]; }",
		"int f(const vector<int> &v = {}); int f(vector<int> *v); int f(vector<long>); int f(const std::vector<int> &v) { return v[0]; }",
	},
	{"snapshot.c", referLocal, "int f(T *p) { T @old = *p; p->a++; return old.a; }", refused},
	{"snapshot.cpp", referLocal, "int f(T &t) { T @old = t; for (;;) { g(old.a); t.a++; } }", refused},
	{"changed later.c", referLocal, "void f(T *p) { T @t = *p; g(t.a); p->a++; }", "void f(T *p) { const T *t = p; g(t->a); p->a++; }"},
	{"changed copy.cpp", byReference(false), "struct T; int @f(T t) { return t.a++; }", refused},
	{"temporary.c", byReference(false), "int @f(struct T t) { return t.a; } int h() { return f(make()); }", refused},
	{"callback.c", byReference(false), "int @f(struct T t) { return t.a; } void h() { each(f); }", refused},
	{"range copy.cpp", referLocal, "void f() { for (auto @row : rows) g(row); }", "void f() { for (const auto &row : rows) g(row); }"},
	{"local.c", referLocal, "int f(T *p) { T t = @p[1]; return t.a; }", "int f(T *p) { const T *t = &p[1]; return t->a; }"},
	{"read.c", referLocal, "int g(const T *t) {} int f(T *p) { T @t = *p; return g(&t); }", "int g(const T *t) {} int f(T *p) { const T *t = p; return g(t); }"},
	{"modified.c", referLocal, "int g(T *t) {} int f(T *p) { T @t = *p; return g(&t); }", refused},
	{"table.c", (*Draft).StaticTable, "int f(int k) { int @t[] = {1, 2}; return t[k]; }", "int f(int k) { static const int t[] = {1, 2}; return t[k]; }"},
	{"varying table.cpp", (*Draft).StaticTable, "int f(int k) { int @t[] = {1, k}; return t[k]; }", refused},
}

func TestChanges(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, c := range changeCases {
		t.Run(c.name, func(t *testing.T) {
			name := "/src/" + c.name
			draft, site := marked(name, c.text, nil)
			got := refused
			err := c.change(draft, site)
			if err == nil {
				got = squeeze(strings.ReplaceAll(draft.Files()[name], "__extension__ ", ""))
			}
			if got != c.want {
				t.Errorf("error: %v\n got %s\nwant %s", err, got, c.want)
			}
		})
	}
}

func TestASignatureChangesInEveryFile(t *testing.T) {
	draft, site := marked("/src/main.c", "#include \"t.h\"\nint main() { T t; return @f(t); }", map[string]string{
		"/src/t.h": "typedef struct { int a; } T; int f(T);", "/src/t.c": "int f(T t) { return t.a; }",
	})
	if _, err := draft.ByReference(site, true, ""); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"/src/main.c": "#include \"t.h\"\nint main() { T t; return f(&t); }",
		"/src/t.h":    "typedef struct { int a; } T; int f(const T *);", "/src/t.c": "int f(const T *t) { return t->a; }",
	}
	if diff := cmp.Diff(want, draft.Files()); diff != "" {
		t.Error(diff)
	}
}

func TestAnOperatorIsNamedInFull(t *testing.T) {
	draft, site := marked("/a.cpp", "struct T; int @operator*(T t, int k) { return t.a * k; }", nil)
	if summary, err := draft.ByReference(site, false, ""); !strings.Contains(summary.Message, "`operator*`") {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestLayoutAndCommentsAreKept(t *testing.T) {
	const dependent = "void f() {\n  @for (int i = 0; i < 9; i++) {\n    // read\n    b[i] = a[i]; // old\n    a[i + 1] = 0; /* new */\n  }\n}"
	for _, c := range []struct {
		change     change
		text, want string
	}{
		{reorder, dependent, "    a[i + 1] = 0; /* new */\n    // read\n    b[i] = a[i]; // old\n  }"},
		{split, dependent, "    a[i + 1] = 0; /* new */\n  }\n  for (int i = 0; i < 9; i++) {\n    // read\n    b[i] = a[i]; // old\n  }"},
		{
			localize(), "void f(int *t, int n) {\n  if (n)\n    @while (n--) *t += n; // sum\n}",
			"  if (n) {\n    __extension__ __auto_type t_local = *t;\n    while (n--) t_local += n; // sum\n    *t = t_local;\n  }\n}",
		},
	} {
		draft, site := marked("/a.c", c.text, nil)
		if err := c.change(draft, site); err != nil || !strings.Contains(draft.Files()["/a.c"], c.want) {
			t.Errorf("error: %v\n got %s\nwant %s", err, draft.Files()["/a.c"], c.want)
		}
	}
}

const plainLoop = "// caf\xe9\nvoid f(S *s) {\n  @for (int i = 0; i < s->n; i++)\n    g[i] = 0;\n}"

func TestPlacesMapBackToTheOriginal(t *testing.T) {
	draft, site := marked("/src/a.c", plainLoop, nil)
	if err := then(localize(), loopPragma)(draft, site); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[uint32]uint32{2: 2, 5: 3, 6: 4} {
		if got := draft.Origin(remark.Location{File: site.File, Line: line, Column: 5}); got.Line != want || got.Column != 5 {
			t.Errorf("line %d comes from %v, want line %d of\n%s", line, got, want, draft.Files()[site.File])
		}
	}
}

func TestGitAppliesThePatch(t *testing.T) {
	for name, text := range map[string]string{
		"a.c": plainLoop, "sub/a b$.c": plainLoop + "\n", `a"é.c`: "\ufeff" + strings.ReplaceAll(plainLoop+"\n", "\n", "\r\n"),
	} {
		dir := t.TempDir()
		path := testenv.WriteFile(t, dir, name, strings.Replace(text, "@", "", 1))
		draft, site := marked(path, text, nil)
		if err := then(localize(), bodyPragma)(draft, site); err != nil {
			t.Fatal(err)
		}
		patch, base := draft.Patch(dir)
		testenv.Run(t, base, testenv.Tool(t, "git"), "apply", testenv.WriteFile(t, t.TempDir(), "patch", patch))
		got, err := os.ReadFile(path)
		if want := draft.Files()[path]; err != nil || string(got) != want || base != dir {
			t.Errorf("%s: in %s got %q (%v), want %q", name, base, got, err, want)
		}
		if crlf := strings.Count(string(got), "\r\n"); crlf != 0 && crlf != strings.Count(string(got), "\n") {
			t.Errorf("%s has mixed line ends: %q", name, got)
		}
		if _, base := draft.Patch("/elsewhere"); base != filepath.Dir(path) {
			t.Errorf("from another folder, %s is patched in %s", path, base)
		}
	}
}

// FuzzChanges checks that no text makes a change panic or hang.
func FuzzChanges(f *testing.F) {
	for _, c := range changeCases {
		f.Add(c.text, filepath.Ext(c.name) == ".cpp")
	}
	f.Fuzz(func(t *testing.T, text string, cxx bool) {
		for _, c := range []change{
			then(loopPragma, localize("s")), bodyPragma, restrict(), reorder, split, loadEarly, interchange, referLocal,
			byReference(true), byReference(false), (*Draft).AlwaysInline, (*Draft).RemoveNoinline, (*Draft).StaticTable,
		} {
			draft, site := marked("/a.c", text, nil)
			if site.CXX = cxx; c(draft, site) == nil {
				draft.Patch("/")
			}
		}
	})
}
