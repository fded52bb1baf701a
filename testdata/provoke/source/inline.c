// RUN: ir -O0
// RUN: ir -O2 -fdebug-info-for-profiling -mllvm -inline-deferral
// RUN: ir -O2 -mllvm -enable-partial-inlining -mllvm -inline-threshold=20
// RUN: ir -O2 -mllvm -enable-partial-inlining -mllvm -inline-threshold=20 -mllvm -skip-partial-inlining-cost-analysis
// RUN: ir -O2 -mllvm -enable-module-inliner
// RUN: ir -O2 -mllvm -hot-cold-split
// RUN: ir -Oz -mllvm -ir-outliner
// RUN: ir -O2 -mllvm -attributor-enable=all -mllvm -attributor-max-iterations=1
// RUN: ir -O2 -mllvm -attributor-enable=all
// RUN: cc -O2 -Rpass-analysis=size-info 2>diagnostics
// RUN: ir -O2 -mllvm -enable-jump-table-to-switch -fno-pic
// RUN: ir -O2 -mllvm -inline-deferral -mllvm -inline-deferral-scale=-1 -mllvm -inline-threshold=200
// RUN: ir -O3
void use(int);
void keep(void *);
__attribute__((cold, noreturn)) void fail(int, int);
void *malloc(unsigned long);
void free(void *);
unsigned long strlen(const char *);
#define TIMES4(x) x x x x

static inline __attribute__((always_inline)) int always(int x) { return x + 1; }
__attribute__((noinline)) int never(int x) { return x * 3; }
static int small(int x) { return always(x) * 2; }
void large(int x) { TIMES4(TIMES4(use(x++);)) }
int variadic(int n, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, n);
  keep(&list);
  return n;
}
void buffer(int x) {
  char bytes[4096];
  keep(bytes);
  use(x);
}
int recursive(int n) {
  buffer(n);
  return n < 2 ? n : recursive(n - 1) ^ recursive(n - 2) * 3;
}
int calls(int x) {
  large(x);
  return small(x) + never(x) + variadic(x, 1);
}

void guarded(int *flag, int x) {
  if (__builtin_expect(*flag, 0)) {
    TIMES4(TIMES4(use(x++);))
  }
}
void guardedOften(int *flag, int x) {
  if (__builtin_expect(*flag, 1)) {
    TIMES4(TIMES4(use(x++);))
  }
}
void guardedLittle(int *flag, int *p, int a, int b) {
  use(a), use(b), use(a);
  if (*flag)
    *p = a + b;
}
void guards(int *flag, int x) {
  guarded(flag, x), guardedOften(flag, x), guardedLittle(flag, flag, x, x);
}

void middleLeaf(int x) { TIMES4(use(x++);) use(x), use(x); }
static void middle(int x) { middleLeaf(x), use(x), use(x); }
void outer1(int x) { middle(x); }
void outer2(int x) { middle(x); }

int checked(int *p, int x) {
  if (x < 0) {
    TIMES4(use(p[x++]);)
    fail(x, *p);
  }
  return p[x];
}

#define MIX(p) TIMES4(p[0] = p[1] * p[2] + p[3]; p[1] = p[0] ^ p[4];)
void twin1(volatile int *p) { MIX(p) use(1); }
void twin2(volatile int *p) { MIX(p) keep(0); }

static __attribute__((noinline)) int unusedParts(int *p, int unused) {
  use(*p);
  return *p;
}
static __attribute__((noinline)) int readsOne(const int *p, int *out) { return *out = p[0] * p[1]; }
int parts(int x, int *y) { return unusedParts(&x, x), readsOne(y, y + 2); }

int shortLived(int i) {
  int *p = malloc(64);
  p[i & 15] = i, p[3] = 4;
  int result = p[i >> 8 & 15];
  free(p);
  return result;
}

int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
__attribute__((const)) int pure(int);
int afterEscape(int x) { return keep(&x), pure(x); }
unsigned long either(int c) { return strlen(c ? "yes" : "no"); }

static int one(int x) { return x + 1; }
static int two(int x) { return x * 2; }
static int (*const table[])(int) = {one, two};
int dispatch(int i, int x) { return table[i](x); }
