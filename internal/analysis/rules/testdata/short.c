#include <stdio.h>
static float in[4096], out[4096];
__attribute__((noinline)) void blend(float *o, const float *p, const float *w, int pixels, int channels) {
  for (int x = 0; x < pixels; x++)
    for (int c = 0; c < channels; c++) // want whyopt/VectorBodyCold/Short
      o[x * channels + c] += p[x * channels + c] * w[c]; // heat 90 on mulss
}
int main(int argc, char **argv) {
  static float w[16] = {1, 2, 3};
  for (int r = 0; r < 100000; r++) { in[r % 4096] = 1; blend(out + r % 2, in + r % 3, w + r % 2, 1000, 2 + argc); }
  printf("%g\n", out[2]);
}
