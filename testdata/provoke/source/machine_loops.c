// RUN: piped() { cc -O2 --target=aarch64-linux-gnu -mcpu=neoverse-n1 -mllvm -aarch64-enable-pipeliner "$@"; }
// RUN: piped
// RUN: piped -mllvm -pipeliner-max-mii=1
// RUN: piped -mllvm -pipeliner-max-stages=0
// RUN22: piped -mllvm -pipeliner-max-num-stores=0
// RUN: cc -O2 --target=aarch64-linux-gnu -mcpu=a64fx
// RUN: cc -O2 --target=thumbv8.1m.main-none-eabi -mcpu=cortex-m55 -fno-unroll-loops -fno-vectorize
#include "loops.h"

void unpiped(int *a, long n) { LOOP(pipeline(disable) unroll(disable) vectorize(disable)) EACH a[i] *= 3; }
void piped(float *restrict a, float *restrict b, long n) { LOOP(unroll(disable) vectorize(disable)) EACH a[i] = (b[i] * b[i] + 3) * b[i]; }
void farApart(double *a, long n) { EACH a[i * 600] += 1; }
void branching(int *a, long n) { EACH if (a[i]) use(i); }
void uncounted(int *a) { while (*a) *a++ = 1; }
void counter(volatile int *a, long n) { LOOP(unroll(disable)) EACH *a = 1; }
void nested(volatile int *a, long n) { EACH LOOP(unroll(disable)) for (long j = 0; j < n; j++) *a = j; }
