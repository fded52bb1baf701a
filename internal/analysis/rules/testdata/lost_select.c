#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static uint64_t seed = 1;
static uint32_t draw(void) { return (seed = seed * 6364136223846793005u + 1) >> 33; }
__attribute__((noinline)) const unsigned *floor_of(const unsigned *at, size_t count, unsigned wanted) {
  for (size_t half; (half = count / 2) > 0; count -= half)
    at = at[half] <= wanted ? at + half : at; // step; heat 90 on ^j; want whyopt/Mispredicted/Select; says __builtin_unpredictable
  return at;
}
int main(void) {
  static unsigned sorted[2048];
  size_t sum = 0;
  for (unsigned i = 0; i < 2048; i++) sorted[i] = i << 20;
  for (int r = 0; r < 3000000; r++) sum += floor_of(sorted, 2048 - r % 2, draw()) - sorted;
  printf("%zu\n", sum);
}
