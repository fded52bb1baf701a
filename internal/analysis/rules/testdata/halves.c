#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
union pixel { unsigned char part[4]; uint32_t whole; };
__attribute__((noinline)) void paint(union pixel *p, unsigned level) { p->part[0] = level, p->part[2] = level >> 1; }
__attribute__((noinline)) uint32_t shade(unsigned level) {
  union pixel p = {0};
  paint(&p, level);
  return p.whole; // step; heat 80 on mov; want whyopt/StoreForwarding; bound latency; never -fno-slp
}
int main(void) {
  uint32_t sum = 0;
  for (unsigned i = 0; i < 40000000; i++) sum += shade(i + sum);
  printf("%u\n", sum);
}
