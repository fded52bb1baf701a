// Stretches the contrast of an image, then counts its grey levels.
// Run: whyopt run clang-22 -O2 examples/histogram.c
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  unsigned char *pixels;
  int count;
  unsigned char black, gain;
} Picture;

__attribute__((noinline)) void stretch(Picture *picture) {
  for (int i = 0; i < picture->count; i++)
    picture->pixels[i] = (picture->pixels[i] - picture->black) * picture->gain;
}

__attribute__((noinline)) float energy(const float *weights, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++)
    sum += weights[i] * weights[i];
  return sum;
}

int main(void) {
  enum { Size = 16384, Frames = 20000 };
  static float weights[4096];
  Picture picture = {malloc(Size), Size, 16, 3};
  for (int i = 0; i < Size; i++)
    picture.pixels[i] = (unsigned char)(i * i >> 5);

  double total = 0;
  for (int frame = 0; frame < Frames; frame++) {
    stretch(&picture);
    weights[frame % 4096] = picture.pixels[frame % Size] % 16;
    total += energy(weights, 4096);
  }

  unsigned histogram[4] = {0};
  for (int i = 0; i < Size; i++)
    histogram[picture.pixels[i] / 64]++;
  printf("%.0f %u %u %u %u\n", total, histogram[0], histogram[1], histogram[2], histogram[3]);
  free(picture.pixels);
  return 0;
}
