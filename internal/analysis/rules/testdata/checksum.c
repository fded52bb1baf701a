#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) uint64_t digest(const unsigned char *at, int n, uint64_t state) { // build gcc -O2
  for (int i = 0; i < n; i++)
    state = (state ^ at[i]) * 1099511628211u; // step; heat 90 on imul; want whyopt/DependenceChain/Integer; bound latency
  return state;
}
int main(int argc, char **argv) {
  static unsigned char text[4096];
  uint64_t state = text[argc] = 1;
  for (int r = 0; r < 40000; r++) state = digest(text, 4096 - r % 2, state);
  printf("%lu\n", state);
}
