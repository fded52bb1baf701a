#include <stdio.h>

// A tagged value holds a bool only when its tag says so.
static struct { int tag; union { _Bool truth; long number; } as; } accumulator = {0, {.number = 1234}};
static long toggle(char *out) {
  const int tag = accumulator.tag;
  for (int i = 0; i < 4; i++) { if (tag == 1) accumulator.as.truth ^= 1; out[i] = 1; }
  return accumulator.as.number;
}

int main(void) {
  char out[4];
  printf("%ld\n", toggle(out));
  return 0;
}
