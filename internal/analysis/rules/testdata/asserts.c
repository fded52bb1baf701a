#include <assert.h>
#include <stdio.h>
static unsigned keys[1024];
__attribute__((noinline)) unsigned top(unsigned i, unsigned size) {
  assert(keys[i] % size <= keys[i] % (size + 1) + size); // want whyopt/HotAssertions; heat 90 on div
  return keys[i];
}
int main(int argc, char **argv) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 50000000; i++) {
    keys[i % 1024] = i;
    sum += top(i * 7 % 1024, argc + 6);
  }
  printf("%u\n", sum);
}
