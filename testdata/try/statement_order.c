// The last statement stores what the first reads in the next iteration.
#include <stdio.h>
#define N 2048
int charge[N], drain[N], leak[N], seed[N];

__attribute__((noinline)) void step(int n) {
  for (int k = 1; k < n; ++k) {
    int carried = charge[k - 1] & 1023;
    drain[k] ^= carried;
    leak[k] += seed[k] & 3;
    charge[k] = (charge[k] ^ seed[k]) + 7;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) seed[i] = i * 40503;
  for (int r = 0; r < 100000; r++) step(N - r % 2);
  unsigned h = 0;
  for (int i = 0; i < N; i++) h = h * 31 + drain[i] + leak[i] + charge[i];
  printf("%u\n", h);
  return 0;
}
