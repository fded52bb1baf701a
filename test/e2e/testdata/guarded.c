#include <stdio.h>
static float rows[6][64];
__attribute__((noinline)) void mix(float *left, float *right, const float *a, const float *b, const float *c, int n) {
  for (int i = 0; i < n; i++) {
    left[i] = a[i] + b[i];
    right[i] = a[i] - c[i];
  }
}
int main(int argc, char **argv) {
  for (int r = 0; r < 15000000; r++) mix(rows[0], rows[argc], rows[argc + 1], rows[argc + 2], rows[argc + 3], 16 * argc);
  printf("%g\n", rows[0][2]);
}
