// A byte store may change the globals that bound the loop and point to its rows.
#include <stdio.h>
#include <stdlib.h>
int width = 1024, height = 16;
unsigned char **rows;

__attribute__((noinline)) void invert(unsigned char level) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      rows[y][x] = level - rows[y][x];
}

int main(void) {
  rows = malloc(height * sizeof *rows);
  for (int y = 0; y < height; y++) rows[y] = calloc(width, 1);
  for (int r = 0; r < 20001; r++) invert(r * r >> 3);
  printf("%d %d\n", rows[0][0], rows[height - 1][width - 1]);
  return 0;
}
