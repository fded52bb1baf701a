#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) void add(double *restrict a, const double *restrict b, long n) {
  for (long i = 0; i < n; i++)
    a[i] += b[i]; // step; heat 90 on movupd; want whyopt/WaitsForMemory/Stream; bound memory
}
int main(int argc, char **argv) {
  long n = argc > 1 ? 1024 : 1 << 23;
  double *a = malloc(n * 8), *b = malloc(n * 8);
  memset(a, 0, n * 8), memset(b, 1, n * 8);
  for (long r = 0; r < (argc > 1 ? 1000000 : 60); r++) add(a, b, n);
  printf("%g\n", a[5]);
}
