// RUN: ir -O2 -mllvm -pragma-unroll-threshold=40
// RUN: ir -O3 -mllvm -pragma-unroll-threshold=40 -mllvm -enable-unroll-and-jam -mllvm -allow-unroll-and-jam
#include "loops.h"

void full(int *a) { for (int i = 0; i < 4; i++) a[i] = get(i); }
void peel(int *a, long n) { EACH if (i == 0) use(1); else a[i] = get(i); }
void fullOfUnknown(long n) { LOOP(unroll(full)) EACH use(i); }
void fullOfHuge(void) { const long n = 1000; LOOP(unroll(full)) EACH use(i); }
void enabledOfHuge(void) { const long n = 1009; LOOP(unroll(enable)) EACH { TIMES4(TIMES4(use(i);)) } }
void noRemainder(void) { const long n = 1002; LOOP(unroll_count(4)) EACH barrier(); }
void jam(long n) {
#pragma unroll_and_jam(4)
  EACH { int s = 0; for (long j = 0; j < n; j++) s += B[j]; A[i] = s; }
}
void jamAll(long n) {
#pragma unroll_and_jam(2)
#pragma clang loop vectorize(disable)
  for (int i = 0; i < 2; i++) { int s = 0; for (long j = 0; j < n; j++) s += B[j] * i; A[i] = s; }
}
