// The counters' addresses escape, so a byte store may change them.
#include <stdio.h>
#define N 4096
static short samples[N];
static signed char signs[N];
void *volatile watched;

__attribute__((noinline)) void watch(int *counter) { watched = counter; }

__attribute__((noinline)) int classify(const short *in, signed char *out, int n) {
  int negative = 0, energy = 0;
  watch(&negative);
  watch(&energy);
  for (int i = 0; i < n; i++) {
    int sample = in[i];
    negative += sample < 0;
    energy += sample >> 4;
    out[i] = sample >> 15;
  }
  watch(0);
  return negative + energy;
}

int main(void) {
  for (int i = 0; i < N; i++) samples[i] = i * 7919;
  unsigned h = 0;
  for (int r = 0; r < 50000; r++) h = h * 31 + classify(samples, signs, N - r % 2) + signs[r % N];
  printf("%u\n", h);
  return 0;
}
