#include <stdio.h>

struct Canvas {
  unsigned char *pixels;
  int count;
  unsigned char shade;
};

static inline void tint(struct Canvas *canvas) {
  for (int i = 0; i < canvas->count; i++) // größer: 🙂
    canvas->pixels[i] += canvas->shade;
}

__attribute__((noinline)) void often(struct Canvas *canvas) { tint(canvas); }
__attribute__((noinline)) void sometimes(struct Canvas *canvas) { tint(canvas); }

unsigned char pixels[4096];

int main(int argc, char **argv) {
  struct Canvas canvas = {pixels, sizeof pixels - argc, 3};
  for (int round = 0; round < 60001; round++) {
    often(&canvas);
    if (round % 3 == 0)
      sometimes(&canvas);
  }
  printf("%d\n", pixels[7]);
}
