#include <math.h>
#include <stdio.h>
enum { N = 4096 };
float x[N], y[N], d[N];
__attribute__((noinline)) void distances(void) {
  for (int i = 0; i < N; i++)
    d[i] = sqrtf(x[i] * x[i] + y[i] * y[i]); // want whyopt/HotSquareRoot; heat 90 on sqrt
}
int main(void) {
  for (int i = 0; i < N; i++) x[i] = i, y[i] = i % 7;
  for (int r = 0; r < 50000; r++) { x[r % N] += 1; distances(); }
  printf("%g\n", d[77]);
}
