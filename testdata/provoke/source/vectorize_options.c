// RUN: ir -O1
// RUN: ir -O2 -mno-implicit-float
// RUN: ir -O2 -mllvm -enable-if-conversion=false
// RUN: ir -O2 -mllvm -enable-cond-stores-vec=false -mllvm -vectorize-scev-check-threshold=0
// RUN: ir -O2 -mllvm -vectorize-memory-check-threshold=1
// RUN: ir -O2 -mllvm -enable-vplan-native-path
// RUN: ir -O2 --target=armv7a-linux-gnueabihf -mfpu=neon
// RUN: ir -O2 --target=amdgcn-amd-amdhsa -nogpulib -fvectorize
// RUN: ir -O3 --target=aarch64-linux-gnu -march=armv9-a
// RUN22: ir -O3 --target=aarch64-linux-gnu -march=armv9-a -mllvm -enable-histogram-loop-vectorization
#include "loops.h"

void scale(float *a, float *b, long n) { EACH a[i] = b[i] * 3; }
void clamp(Ints a, long n) { EACH if (a[i] < 0) a[i] = 0; }
void step(Ints a, long n, long s) { EACH a[i * s] = i; }
void gather(int *a, int *b, int *c, int *d, long n) { EACH a[i] = b[i] + c[i] + d[i]; }
void histogram(Ints a, Ints b, long n) { LOOP(interleave_count(2)) EACH a[b[i]]++; }
void histogramScalar(Ints a, Ints b, long n) { LOOP(vectorize_width(1) interleave_count(2)) EACH a[b[i]]++; }
void scalable(int *a, long n) { LOOP(vectorize_width(4, scalable)) EACH a[i]++; }
void scalableNear(int *a, long n) { LOOP(vectorize_width(4, scalable)) EACH a[i + 8] = a[i] + 1; }
int product(int *a, long n) { int p = 1; EACH p *= a[i]; return p; }
void remainder(float *a, long n) { LOOP(vectorize_width(4, scalable)) EACH a[i] = __builtin_powif(a[i], n); }
void sine(float *a, long n) { LOOP(vectorize_width(4, scalable)) EACH a[i] = __builtin_elementwise_sin(a[i]); }
void outer(long n) { LOOP(vectorize_width(4)) EACH for (int j = 0; j < 256; j++) M[j][i] += N[j][i]; }
void outerRagged(long n) { LOOP(vectorize_width(4)) EACH for (int j = 0; j < A[i]; j++) M[j][i]++; }
int outerSum(long n) { int s = 0; LOOP(vectorize_width(4)) EACH for (int j = 0; j < 256; j++) s += M[j][i]; return s; }
