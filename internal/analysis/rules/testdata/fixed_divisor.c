#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) unsigned bucket(unsigned hash, unsigned size) {
  return hash % size; // step; heat 90 on div; want whyopt/HotDivision/Integer; says never changed; says prepare the divisor
}
int main(int argc, char **argv) {
  unsigned at = 0;
  for (unsigned i = 0; i < 40000000; i++) at = bucket(at * 31 + i, 1008 + argc);
  printf("%u\n", at);
}
