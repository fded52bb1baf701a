#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct node { struct node *next; long value, rest[6]; };
__attribute__((noinline)) long walk(struct node *at, long steps) {
  long sum = 0;
  while (steps--) {
    sum += at->value; // step; heat 95 on add.*\(; want whyopt/WaitsForMemory/PointerChase; bound memory; says MB; never vectorized
    at = at->next;
  }
  return sum;
}
int main(int argc, char **argv) {
  long n = argc > 1 ? 256 : 1 << 18;
  struct node *all = malloc(n * sizeof *all);
  for (long i = 0; i < n; i++) all[i] = (struct node){&all[(i * 1664525 + 12345) % n], i};
  printf("%ld\n", walk(all, argc > 1 ? 60000000 : 8000000));
}
