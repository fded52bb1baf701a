#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) float smooth(float *restrict out, const float *in, int n, float level) {
  for (int i = 0; i < n; i++)
    out[i] = level = level * 0.9f + in[i]; // step; heat 90 on addss; want whyopt/Recurrence; bound latency; says cycles; never vectorized
  return level;
}
int main(void) {
  static float in[2048], out[2048];
  float level = 0;
  for (int i = 0; i < 2048; i++) in[i] = i;
  for (int r = 0; r < 50000; r++) level = smooth(out, in, 2048 - r % 2, level);
  printf("%g\n", level);
}
