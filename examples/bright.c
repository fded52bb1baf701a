// Lists the bright pixels of a noisy image, frame after frame.
#include <stdint.h>
#include <stdio.h>

enum { PIXELS = 1 << 18, FRAMES = 200 };
static uint8_t image[PIXELS];
static uint32_t found[PIXELS];

__attribute__((noinline)) int find_bright(uint8_t threshold) {
  int count = 0;
  for (int i = 0; i < PIXELS; i++)
    if (image[i] > threshold)
      found[count++] = i;
  return count;
}

int main(void) {
  uint64_t state = 1, sum = 0;
  for (int i = 0; i < PIXELS; i++)
    image[i] = (state = state * 6364136223846793005u + 1) >> 56;
  for (int frame = 0; frame < FRAMES; frame++)
    sum += found[find_bright(120 + frame % 16) - 1];
  printf("%llu\n", (unsigned long long)sum);
}
