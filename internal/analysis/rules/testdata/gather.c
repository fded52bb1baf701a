#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static uint64_t seed = 1;
static uint32_t draw(void) { return (seed = seed * 6364136223846793005u + 1) >> 33; }
__attribute__((noinline)) long total(const long *table, const uint32_t *index, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum = sum * 3 + table[index[i]]; // step; heat 90 on \(.*,8\); want whyopt/WaitsForMemory/Scattered; bound memory; says prefetch
  return sum;
}
int main(int argc, char **argv) {
  enum { N = 1 << 20 };
  long size = argc > 1 ? 512 : 1 << 22, *table = malloc(size * 8), sum = 0;
  static uint32_t index[N];
  memset(table, 1, size * 8);
  for (int i = 0; i < N; i++) index[i] = draw() % size;
  for (int r = 0; r < (argc > 1 ? 200 : 50); r++) sum += total(table, index, N - r);
  printf("%ld\n", sum);
}
