// RUN: ir -O2
// RUN: ir -Os
// RUN: ir -O3 -march=x86-64-v3 -fno-unroll-loops
#include "loops.h"

void add(int *a, int *b, long n) { EACH a[i] += b[i]; }
float sum(float *a, long n) { float s = 0; EACH s += a[i]; return s; }
void recurrence(int *a, long n) { EACH a[i + 1] = a[i] * a[i + 2] + 1; }
void indexed(int *a, int *b, int *c, long n) { EACH a[b[i]] = c[i]; }
void squares(int *a, long n) { EACH a[i * i] = a[i] + 1; }
void strides(int *a, long n, long s) { EACH a[i * s] += 3; }
void narrow(int *a, int *b, unsigned k, long n) { EACH a[(unsigned)i + k] = b[(unsigned char)i]; }
void invariantStore(int *s, int *a, long n) { EACH if (a[i]) *s += a[i]; }
void invariantLoad(int *s, int *a, int *b, long n) { EACH a[i] = b[i] + *s, s[1] = a[i]; }
int conditionalLoad(int *a, int *p, long n) { int s = 0; EACH if (a[i]) s += *p; return s; }
void promoted(Ints s, Ints a, long n) { EACH *s += a[i]; }
int volatileLoad(volatile int *a, long n) { int s = 0; EACH s += a[i]; return s; }
void volatileStore(volatile int *a, long n) { EACH a[i] = i; }
void vectorStore(Four *a, Four x, long n) { EACH a[i] = x; }
void vectorResult(Four *a, long n) { EACH a[i] *= 3; }
void streamStore(Ints a, long n) { EACH __builtin_nontemporal_store((int)i, a + i); }
int streamLoad(Ints a, long n) { int s = 0; EACH s += __builtin_nontemporal_load(a + i); return s; }
void call(long n) { EACH use(i); }
void root(float *a, long n) { EACH a[i] = sqrtf(a[i]); }
void power(float *restrict a, Ints b, long n) { EACH a[i] = __builtin_powif(a[i], b[i]); }
void conditionalCall(int *a, long n) { EACH if (a[i]) use(i); }
void conditionalStore(Ints a, Ints b, long n) { EACH if (b[i]) a[i] = i; }
int hash(int *a, long n) { int h = 0; EACH h = h * 31 + a[i]; return h; }
struct Node { struct Node *next; };
struct Node *last(struct Node *p) { while (p->next) p = p->next; return p; }
void floatCounter(float n) { for (float x = 0; x < n; x++) A[0] = x; }
void cases(Ints a, Ints b, long n) {
  EACH switch (a[i]) { case 1: b[i] = 4; break; case 7: a[i] = 9; break; case 20: b[i]++; }
}
void mixed(float *a, long n) { EACH a[i] = a[i] * 0.1; }
void divide(long *a, long *b, long n) { EACH a[i] /= b[i]; }
long divideSum(long *a, long n) { long s = 0; EACH s += 1000 / a[i * 7]; return s; }
void divideForced(long *restrict a, long n) { LOOP(interleave_count(4)) EACH a[i * 7] = n / a[i * 7]; }
void disabled(int *a, long n) { LOOP(vectorize(disable)) EACH a[i]++; }
void allDisabled(int *a, long n) { LOOP(vectorize_width(1) interleave_count(1)) EACH a[i]++; }
void forced(int *a, int *b, long n) { LOOP(vectorize(enable)) EACH a[i] += b[i]; }
void forcedInVain(long n) { LOOP(vectorize_width(4) interleave_count(2)) EACH use(i); }
void interleavedInVain(long n) { LOOP(vectorize_width(1) interleave_count(2)) EACH use(i); }
void tooWide(int *a, long n) { LOOP(vectorize_width(16) interleave_count(4)) EACH a[i + 4] = a[i] + 1; }
void tooWideScalar(long *a, long n) { LOOP(interleave_count(4)) EACH a[i + 4] = n / a[i]; }
void dead(Ints a) { LOOP(vectorize_width(8) interleave_count(8) unroll(disable)) for (int i = 0; i < 20; i++) a[i]++; }
void few(Ints a, Ints b) { LOOP(unroll(disable)) for (int i = 0; i < 3; i++) a[i] += b[i]; }
void fewChecked(int *a, int *b) { LOOP(unroll(disable) interleave_count(2)) for (int i = 0; i < 9; i++) a[i] += b[i]; }
void wraps(Ints a) { unsigned char i = 0; LOOP(unroll(disable)) do a[i]++; while (++i); }
void many(int *a, int *b, int *c, int *d, int *e, long n) { EACH a[i] = b[i] + c[i], d[i] = e[i] + c[i]; }
void convergent(int *a, int *b, long n) { EACH a[i] = shuffle(b[i]); }
void volatileOnly(volatile int *a, int *b, long n) { EACH b[i] = i, a[i] = 3; }
void scatter(int *a, Ints b, long n) { EACH a[b[i]] = a[i * i]; }
void interleavedCall(long n) { LOOP(vectorize(disable) interleave_count(2)) EACH use(i); }
void odd(Ints a) { LOOP(unroll(disable)) for (int i = 0; i < 1001; i++) a[i]++; }
void stepsUnknown(int *a, long n, long s) { LOOP(interleave_count(2)) for (long i = 0; i < n; i += s) a[i * 3] = a[i * 3 + 1]; }
