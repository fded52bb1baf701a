// RUN: lto full -O2 -fwhole-program-vtables -fvisibility=hidden
// RUN: lto thin -O2 -fwhole-program-vtables -fvisibility=hidden -mretpoline
// RUN: lto full -O2 -fwhole-program-vtables -fvisibility=hidden -mretpoline
#define EXPORT __attribute__((visibility("default")))
EXPORT int get(int);
struct Shape {
  virtual int single(int x) { return get(x); }
  virtual int uniform() = 0;
  virtual bool unique() = 0;
  virtual int constant() = 0;
  virtual bool bit() = 0;
  virtual int varied(int) = 0;
};
template <int N> struct Sized : Shape {
  int uniform() override { return 7; }
  bool unique() override { return N == 1; }
  int constant() override { return N; }
  bool bit() override { return N > 2; }
  int varied(int x) override { return get(x + N); }
};
EXPORT void *make(int n) {
  if (n < 3)
    return n == 1 ? (Shape *)new Sized<1> : new Sized<2>;
  return n == 3 ? (Shape *)new Sized<3> : new Sized<4>;
}
EXPORT int ask(Shape *s) { return s->single(1) + s->uniform() + s->unique() + s->constant() + s->bit() + s->varied(2); }
int unreferenced() { return get(0); }

struct Guard { EXPORT ~Guard(); };
EXPORT void mayThrow(int *a, int n) {
  Guard g;
  for (int i = 0; i < n; i++)
    a[i] = get(i);
}
