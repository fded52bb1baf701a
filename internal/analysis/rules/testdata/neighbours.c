#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <pthread.h>
static volatile long counts[64] __attribute__((aligned(64)));
__attribute__((noinline)) void *count(void *slot) { // build clang-22 -O2 -pthread
  for (long i = 0; i < 150000000; i++)
    counts[(long)slot] += i; // step; heat 90 on \(; want whyopt/FalseSharing; bound contention; says 8 bytes away
  return 0;
}
int main(int argc, char **argv) {
  pthread_t other;
  pthread_create(&other, 0, count, (void *)(argc > 1 ? 32L : 1L));
  count(0);
  pthread_join(other, 0);
}
