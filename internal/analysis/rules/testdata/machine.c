#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static uint64_t seed = 1;
static uint32_t draw(void) { return (seed = seed * 6364136223846793005u + 1) >> 33; }
__attribute__((noinline)) long run(const unsigned char *code, long *cell) {
  for (long a = 1, b = 2;;)
    switch (*code++) {
    case 0: return a + b;
    case 1: a += b; break;
    case 2: b ^= a >> 3; break;
    case 3: a = a * 5 + 1; break;
    case 4: cell[0] = a; break;
    case 5: b += cell[0]; break;
    case 6: a = -a; break;
    case 7: b = b << 1 | 1; break;
    case 8: a ^= cell[1]++; break;
    case 9: a += 1000003 % (b | 1); break; // step; heat 80 on div; want whyopt/HotDivision/Integer; handler; never prepare the divisor
    }
}
int main(int argc, char **argv) {
  static unsigned char code[100000];
  long cell[2] = {0}, sum = 0;
  for (int i = 0; i < 99999; i++) code[i] = 1 + (argc > 1 ? i : draw()) % 9;
  for (int r = 0; r < (argc > 1 ? 1500 : 300); r++) sum += run(code, cell);
  printf("%ld\n", sum);
}
