// RUN: ir -O2 -fno-vectorize -fno-unroll-loops -mllvm -enable-loopinterchange
// RUN22: ir -O2 -fno-vectorize -fno-unroll-loops -floop-interchange -mllvm -loop-interchange-max-meminstr-count=1
#include "loops.h"

#define NEST for (int i = 1; i < 255; i++) for (int j = 1; j < 255; j++)
void columns(void) { NEST M[j][i] += N[j][i]; }
void rows(void) { NEST M[i][j] += N[i][j]; }
void skewed(void) { NEST M[j][i] = M[j + 1][i - 1]; }
void nestCall(void) { NEST M[j][i] = get(j); }
void triangle(void) { for (int i = 0; i < 256; i++) for (int j = i; j < 256; j++) M[j][i]++; }
void loose(void) { for (int i = 0; i < 256; i++) { A[i] = i; for (int j = 0; j < 256; j++) M[j][i]++; } }
void rowSums(void) { for (int i = 0; i < 256; i++) { int s = 0; for (int j = 0; j < 256; j++) s += M[j][i]; A[i] = s; } }
int nestHash(void) { int h = 0; for (int i = 0; i < 256; i++) { h = h * 31 + i; for (int j = 0; j < 256; j++) M[j][i] = h; } return h; }
int nestLast(void) { int x = 0; NEST x = ++M[j][i]; return x; }
void single(long n) { EACH A[i]++; }
void leaves(void) { for (int i = 0; i < 256; i++) for (int j = 0; j < 256; j++) { M[j][i]++; if (j == 100 + A[0]) break; N[j][i]++; } }
