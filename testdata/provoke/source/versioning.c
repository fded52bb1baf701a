// RUN: versioned() { ir -O2 -fno-vectorize -mllvm -enable-loop-versioning-licm "$@"; }
// RUN: versioned
// RUN: versioned -mllvm -licm-versioning-invariant-threshold=90
// RUN: versioned -mllvm -runtime-memory-check-threshold=1
#include "loops.h"

void invariant(int *s, int *a, int *b, long n) { EACH a[i] = b[i] + *s, *s += b[i]; }
void call(long n) { EACH use(i); }
void uncounted(int *a) { while (*a) *a++ = 1; }
void unlike(int *s, int *a, long n) { EACH ((char *)a)[i] = *s; }
