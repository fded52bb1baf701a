#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int twice(int x) { return 2 * x + 1; }
static int thrice(int x) { return 3 * x; }
__attribute__((noinline)) long apply(int (*f)(int), const int *in, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum += f(in[i]); // step; heat 80 on call; want whyopt/OneTarget; says twice; never template
  return sum;
}
int main(int argc, char **argv) {
  static int in[1024];
  long sum = in[3] = argc;
  for (int r = 0; r < 120000; r++) sum += apply(argc > 5 ? thrice : twice, in, 1024 - r % 2);
  printf("%ld\n", sum);
}
