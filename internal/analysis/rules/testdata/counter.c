#include <stdatomic.h>
#include <stdio.h>
static atomic_long seen;
int main(void) {
  for (int r = 0; r < 30000000; r++)
    atomic_fetch_add(&seen, r & 3); // want whyopt/HotAtomic; heat 95 on lock
  printf("%ld\n", (long)seen);
}
