#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct scale { char gain, rest[255]; };
__attribute__((noinline)) void amplify(char *out, const struct scale *s, const int *n) {
  for (int i = 0; i < *n; i++) // step; heat 50 on .; want whyopt/RepeatedLoad; says never overlapped; says restrict
    out[i] = out[i] * s->gain + 1;
}
int main(void) {
  static struct { struct scale s; int n; char out[300]; } all = {{3}, 256};
  for (int r = 0; r < 1500000; r++) amplify(all.out, &all.s, &all.n);
  printf("%d\n", all.out[7] + all.s.rest[7]);
}
