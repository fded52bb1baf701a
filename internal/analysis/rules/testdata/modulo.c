#include <stdio.h>
static unsigned ring[1000];
__attribute__((noinline)) unsigned walk(unsigned size, unsigned steps) {
  unsigned at = 0, sum = 0;
  for (unsigned i = 0; i < steps; i++) {
    at = (at + 1) % size; // want whyopt/HotDivision/Integer; heat 90 on div
    sum += ring[at];
  }
  return sum;
}
int main(int argc, char **argv) { ring[3] = 1; printf("%u\n", walk(999 + argc, 80000000)); }
