// Smooths a signal and sums its energy. The sum is the hot loop: floating-point addition may not
// be reordered, so each step waits for the one before.
//
//   whyopt run gcc -O3 examples/smooth.c
#include <stdio.h>

enum { SAMPLES = 4096, ROUNDS = 200000 };

static float signal[SAMPLES];

static float energy(const float *samples, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++)
    sum += samples[i] * samples[i];
  return sum;
}

int main(void) {
  for (int i = 0; i < SAMPLES; i++)
    signal[i] = (float)(i % 16);
  double total = 0;
  for (int round = 0; round < ROUNDS; round++) {
    int at = 1 + round % (SAMPLES - 2);
    signal[at] = (signal[at - 1] + signal[at + 1]) / 2;
    total += energy(signal, SAMPLES);
  }
  printf("mean energy %.3g\n", total / ROUNDS);
}
