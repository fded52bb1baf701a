// A sum that may not be reordered, around a square root that may set errno.
#include <math.h>
#include <stdio.h>
#define N 2048
static float squares[N];

__attribute__((noinline)) float length(const float *v, int n) {
  float total = 0;
  int i = 0;
  while (i < n) {
    total += sqrtf(v[i]);
    i++;
  }
  return total;
}

int main(void) {
  for (int i = 0; i < N; i++) squares[i] = (i % 9) * (i % 9);
  double sum = 0;
  for (int r = 0; r < 60000; r++) sum += length(squares, N - r % 3);
  printf("%.1f\n", sum);
  return 0;
}
