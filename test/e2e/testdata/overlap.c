#include <stdio.h>
static unsigned cells[4200];
__attribute__((noinline)) void mix(unsigned *to, const unsigned *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = to[i] * 3 + from[i];
}
int main(int argc, char **argv) {
  for (int r = 0; r < 50000; r++) mix(cells + 1 + argc, cells, 4095 + argc);
  printf("%u\n", cells[9]);
}
