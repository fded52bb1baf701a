// RUN: cc -O2 -g -fstack-protector-strong -ftrivial-auto-var-init=pattern
// RUN: cc -O0 -fstack-protector-all -ftrivial-auto-var-init=pattern
// RUN: cc -O3 -march=x86-64-v3 -mllvm -enable-dfa-jump-thread -mllvm -x86-early-ifcvt
// RUN: cc -O3 -mllvm -enable-dfa-jump-thread -mllvm -dfa-cost-threshold=0
// RUN: cc -O3 -mllvm -enable-dfa-jump-thread -mllvm -dfa-max-path-length=1
// RUN: cc -O3 --target=aarch64-linux-gnu -mcpu=neoverse-v2
// RUN: cc -O0 --target=aarch64-linux-gnu -ftrivial-auto-var-init=zero
// RUN: cc -O2 --target=aarch64-linux-gnu -fglobal-isel
// RUN: cc -O0 -fglobal-isel
// RUN: cc -Oz --target=aarch64-linux-gnu
// RUN: cc -O2 --target=aarch64-linux-gnu -fsanitize=hwaddress
// RUN: cc -O2 --target=aarch64-linux-gnu -fsanitize=hwaddress -mllvm -hwasan-random-rate=0.0
// RUN: cc -O0 --target=aarch64-linux-gnu -fsanitize=hwaddress -mllvm -hwasan-use-stack-safety
// RUN: cc -O2 -fsanitize=signed-integer-overflow -mllvm -ubsan-guard-checks -mllvm -lower-allow-check-random-rate=0.0
// RUN: cc -O2 -fsanitize=signed-integer-overflow -mllvm -ubsan-guard-checks -mllvm -lower-allow-check-random-rate=1.0
// RUN: cc -O2 -fenable-matrix -DMATRIX
// RUN22: cc -O2 -fsanitize=alloc-token
void use(int);
void keep(void *);
int get(int);
void *malloc(unsigned long);
void bzero(void *, unsigned long);
#define TIMES4(x) x x x x

void array(void) { char bytes[100]; keep(bytes); }
void scalar(void) { int x; keep(&x); }
void variable(int n) { struct { long a, b, c; } values[n]; keep(values); }
struct Pair { long a[9]; };
void assign(struct Pair *a, struct Pair *b) { *a = *b; }
__attribute__((no_builtin)) void zero(void *p, long n) { bzero(p, n); }
void *untyped(long n) { return malloc(n); }
int inBounds(int i) { volatile int x[4]; x[1] = i; return x[1]; }
float atomicSum(_Atomic float *p) { return *p += 1; }
int atomicOr(_Atomic int *p, int x) { return __c11_atomic_fetch_or(p, x, 0); }
long double wide(long double a, struct Pair p, __int128 b) { return a * p.a[1] + b; }
int jumps(int x) { asm goto("" : : : : out); return x; out: return 0; }
void bytes(short *p) { p[0] = 1, p[1] = 2, p[2] = 3, p[3] = 4; }

int known(int *p, int c) { if (c) *p = 1; else use(2); return *p; }
int clobbered(int *p, int *q) { int x = *p; *q = 1; return x + *p; }
int again(int *p, int c) { int x = *p; if (c) x = get(x), *p = x; return x + *p; }

void pack(int *restrict a, int *restrict b) { a[0] = b[0] * 3, a[1] = b[1] * 5, a[2] = b[2] * 7, a[3] = b[3] * 9; }
int total(int *a) { return a[0] + a[1] + a[2] + a[3] + a[4] + a[5] + a[6] + a[7]; }
long scattered(long *a) { return a[0] * a[9] * a[20] * a[33]; }
double cross(double *a, double *b) { return a[0] / b[0] + a[1] / b[1]; }
long double longCross(long double *a, long double *b) { return a[0] / b[0] + a[1] / b[1]; }
__int128 hugeCross(__int128 *a, __int128 *b) { return a[0] / b[0] + a[1] / b[1]; }
typedef double Two __attribute__((vector_size(16)));
Two build(double a, double b, double c) { return (Two){a * c + 1, b * c + 2}; }

int machine(char *s) {
  for (int state = 0;; s++)
    switch (state) {
    case 0: use(*s); state = 1; break;
    case 1: if (get(*s)) { use(0); state = 2; } else state = 0; break;
    case 2: if (!*s) return 1; use(5); state = 3; break;
    case 3: keep(s); state = 0; break;
    }
}
void unknownState(int x) { switch (x) { case 1: use(3); break; case 5: keep(0); break; case 9: get(2); } }
int irreducible(int x, int y) {
  if (!y) return 0;
  if (x) goto second;
  while (get(y)) { use(x); second: use(y); }
  return x;
}

int pick(int a, int b, int c) { return a > b ? b : c; }
int likely(int a, int b, int c) { return __builtin_expect(a > b, 1) ? b : c; }
int unpredictable(int a, int b, int c) { int d = b * c; return __builtin_unpredictable(a > b) ? d : c; }
int rarely(int a, int b, int *p) { int x = *p / b / a; return __builtin_expect_with_probability(a > b, 1, 0.1) ? x : b; }
long search(long *a, long n, long x) { long i = 0; while (n--) i = a[a[i]] / x < x ? i + 3 : i * 2; return i; }
long smallest(long *a, long n) { long s = 0; for (long i = 0; i < n; i++) s = a[i] > i ? s * 3 : s + i; return s; }
double arms(double a, double b, int c) { return c ? a * b + a * a * b : b - a; }
long slowCondition(long a, long b, long c) { long r; if (a / b / c) r = (a + b) ^ c; else r = (a - c) | b; return r; }
long busyArms(long a, long b, long c) {
  if (c) { TIMES4(a = a * b + 7; b ^= a >> 3;) } return a + b;
}

#define RUN_OF(p) p[0] = p[1] + p[2], p[3] = p[4] ^ p[5], p[6] = p[7] * p[8]
int twin1(volatile int *p) { RUN_OF(p); return p[9] + 1; }
int twin2(volatile int *p) { RUN_OF(p); return p[10] * 3; }
int twin3(volatile int *p) { RUN_OF(p); return p[11] ^ 5; }

#ifdef MATRIX
typedef float Matrix __attribute__((matrix_type(4, 4)));
void multiply(Matrix *a, Matrix *b, Matrix *c) { Matrix t = *a * *b; *c = t + *a; *b = __builtin_matrix_transpose(t); }
#endif
