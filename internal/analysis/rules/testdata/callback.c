#include <stdio.h>
static int v[4096];
__attribute__((noinline)) int clamp(int x) { return x > 100 ? 100 : x; }
int main(void) {
  long t = 0;
  for (int r = 0; r < 50000; r++) {
    v[r % 4096] = r;
    for (int i = 0; i < 4096; i++)
      t += clamp(v[i]); // want whyopt/BlockingCall; heat 40 on call
  }
  printf("%ld\n", t);
}
