// RUN: ir -O2 -mllvm -enable-loop-flatten
#include "loops.h"

void clear(int *a, long n) { EACH a[i] = 0; }
void copy(Ints a, Ints b, long n) { EACH a[i] = b[i]; }
void copyOverlapping(int *a, int *b, long n) { EACH a[i] = b[i]; }
void copyWritingSource(Ints a, int *b, int *c, long n) { EACH a[i] = b[i], c[i] = i; }
void copyBlocks(char *a, char *b, long n) { EACH __builtin_memcpy(a + 64 * i, b + 64 * i, 48); }
int closedForm(int n) { int s = 0; EACH s += 3; return s; }
int sunk(int *a, long n) { int x = 0; long i = 0; do x = get(i) * 7; while (++i < n); return x; }
void flat(int *a, int n, int m) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) use(a[i * m + j]); }
void flatFixed(int *a) { for (long i = 0; i < 100; i++) for (long j = 0; j < 200; j++) use(a[i * 200 + j]); }
void copyReadingTarget(int *a, Ints b, int *c, long n) { EACH a[i] = b[i], A[i] = c[i] + 1; }
void flatStores(int *a) { LOOP(unroll(disable)) for (int i = 0; i < 100; i++) LOOP(unroll(disable)) for (int j = 0; j < 200; j++) a[i * 200 + j] = 7; }
