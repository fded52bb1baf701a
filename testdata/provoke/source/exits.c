// RUN: ir -O2
// RUN22: ir -O2 -mllvm -enable-early-exit-vectorization=false
// RUN22: ir -O2 --target=aarch64-linux-gnu
#include "loops.h"

long length(char *s) { long i = 0; while (s[i]) i++; return i; }
long above(int *s) { long i = 0; while (s[i] > 3) i++; return i; }
long find(int *a, long n, int x) { EACH if (a[i] == x) return i; return -1; }
long findFixed(int x) { const long n = 1024; EACH if (A[i] == x) return i; return -1; }
long findGaps(int x) { const long n = 512; EACH if (A[2 * i] == x) return i; return -1; }
long findStrided(int *a, long n, int x) { EACH if (a[i * 3] == x) return i; return -1; }
long findTwo(int *a, int *b, long n) { EACH { if (a[i] == 1) return i; if (b[i] == 2) return -i; } return 7; }
long findSet(char *a, long n) { EACH if (a[i] == 'x' || a[i] == 9 || a[i] == 77) return i; return -1; }
int sumUntil(int *a, long n) { int s = 0; EACH { if (a[i] < 0) break; s += a[i]; } return s; }
long divideUntil(int x) { const long n = 1024; EACH if (x / A[i] == 3) return i; return -1; }
void callUntil(int *a, long n) { EACH { if (a[i]) break; use(i); } }
void storeUntil(Ints a, Ints b, long n) { EACH { a[i]++; if (b[i] > 9) break; } }
void storeUntilFixed(void) { const long n = 1024; EACH { A[i]++; if (B[i] > 9) break; } }
void storeUntilSum(void) { const long n = 1024; EACH { A[i]++; if (B[i] + C[i] > 9) break; } }
void storeUntilIndexed(void) { const long n = 1024; EACH { A[i]++; if (B[C[i]] > 9) break; } }
void storeUntilAliased(int *a) { const long n = 1024; EACH { a[i]++; if (B[i] > 9) break; } }
void storeUntilDependent(void) { const long n = 1000; EACH { A[C[i]]++; if (B[i] > 9) break; } }
void copyUntil(Ints a, Ints b, long n) { EACH { if (b[i] > 9) break; a[i] = b[i]; } }
long findThenBranch(int *a, long n) { EACH { if (a[i] == 1) return i; if (a[i] > 5) B[i] = A[i]; } return 7; }
int sumThenTest(void) { int s = 0; const long n = 1024; EACH { s += B[i]; if (A[i] < 0) return 1; } return s; }
void flagged(int *flag) { const long n = 1024; EACH { A[i]++; if (*flag > 9) break; } }
long bothUncounted(int *a) { long i = 0; do { if (A[i] == 3) return 0; } while (B[++i] > 0); return i; }
