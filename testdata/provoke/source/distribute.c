// RUN: ir -O2 -fno-vectorize
// RUN: ir -O2 -fno-vectorize -mllvm -enable-loop-distribute -mllvm -loop-distribute-scev-check-threshold=0
#include "loops.h"

#define SPLIT LOOP(distribute(enable))
void split(int *a, int *b, int *c, long n) { SPLIT EACH a[i + 1] = a[i] * 5, c[i] = b[i] * 3; }
void splitSafe(long n) { SPLIT EACH A[i]++; }
void splitCall(long n) { SPLIT EACH use(A[i]); }
void splitCycle(int *a, Ints b, long n) { SPLIT EACH a[i * 2] = a[i] * b[i]; }
int splitExits(long n) { SPLIT EACH { if (A[i]) return get(1); B[i]++; } use(2); return 0; }
void splitConvergent(int *a, int *b, int *c, long n) { SPLIT EACH a[i + 1] = a[i] * b[i], c[i] = shuffle(b[i]); }
void splitStrided(int *a, int *b, int *c, long s, long n) { EACH a[i + 1] = a[i] * 5, c[i * s] = b[i * s] * 3; }
