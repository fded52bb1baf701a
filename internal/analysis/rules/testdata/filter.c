#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static uint64_t seed = 1;
static uint32_t draw(void) { return (seed = seed * 6364136223846793005u + 1) >> 33; }
__attribute__((noinline)) int keep(int *restrict out, const int *in, int n) {
  int kept = 0;
  for (int i = 0; i < n; i++)
    if (in[i] & 64) // step; heat 90 on ^j; want whyopt/Mispredicted/Choice; bound branch; says `in[i] & 64`
      out[kept++] = in[i];
  return kept;
}
int main(int argc, char **argv) {
  enum { N = 1 << 18 };
  static int in[N], out[N];
  long sum = 0;
  for (int i = 0; i < N; i++) in[i] = argc > 1 && i >= 300 ? in[i - 300] : (int)draw();
  for (int r = 0; r < (argc > 1 ? 1200 : 200); r++) sum += keep(out, in, N - r);
  printf("%ld\n", sum);
}
