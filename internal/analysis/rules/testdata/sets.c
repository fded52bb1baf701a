#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) unsigned column(const unsigned *at, long pitch, int rows) {
  unsigned mixed = 0;
  for (int y = 0; y < rows; y++)
    mixed = mixed * 3 + at[y * pitch]; // step; heat 90 on add.*\(; want whyopt/WaitsForMemory/CacheSets; says 4096 bytes; says pad each row
  return mixed;
}
int main(int argc, char **argv) {
  long pitch = argc > 1 ? 1040 : 1024;
  unsigned *image = malloc(pitch * 4 * 256), sum = 0;
  memset(image, 1, pitch * 4 * 256);
  for (int r = 0; r < 400000; r++) sum += column(image + r % 1024, pitch, 256 - argc % 1);
  printf("%u\n", sum);
}
