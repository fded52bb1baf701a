// A kilobyte is copied for each call.
#include <stdio.h>
struct Palette { unsigned colours[256]; unsigned mask; };
unsigned shade(const struct Palette *palette, unsigned index);

__attribute__((noinline)) unsigned paint(struct Palette *themes, unsigned pixels) {
  unsigned h = 0;
  for (unsigned i = 0; i < pixels; i++) h += shade(&themes[i & 1], i * 5);
  return h;
}

__attribute__((noinline)) unsigned shade(const struct Palette *palette, unsigned index) {
  return palette->colours[index & 255] & palette->mask;
}

int main(void) {
  static struct Palette themes[2] = {{.mask = 0xffff}, {.mask = 0xff00ff}};
  for (unsigned i = 0; i < 512; i++) themes[i & 1].colours[i / 2] = i * 2654435761u;
  printf("%u\n", paint(themes, 10000000));
  return 0;
}
