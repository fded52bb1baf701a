#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct record { long key, rest[40]; };
__attribute__((noinline)) long keys(const struct record *all, long n) {
  long mixed = 0;
  for (long i = 0; i < n; i++)
    mixed = mixed * 3 + all[i].key; // step; heat 90 on add.*\(; want whyopt/WaitsForMemory/Stride; bound memory
  return mixed;
}
int main(int argc, char **argv) {
  long n = argc > 1 ? 64 : 200000, sum = 0;
  struct record *all = malloc(n * sizeof *all);
  memset(all, 1, n * sizeof *all);
  for (long r = 0; r < (argc > 1 ? 4000000 : 200); r++) sum += keys(all, n - r % 2);
  printf("%ld\n", sum);
}
