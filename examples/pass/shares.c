int printf(const char *, ...);

// All the operations of an expansion have one source location.
#define SHARE(x, total, parts) ((int)(x) / (total) + (x) % (parts))

__attribute__((noinline)) unsigned long shares(const unsigned *x, int n, int total, unsigned parts) {
  unsigned long sum = 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (int i = 0; i < n; i++)
    sum += SHARE(x[i], total, parts);
  return sum;
}

int main(int argc, char **argv) {
  static unsigned x[1 << 16];
  unsigned long sum = 0;
  for (unsigned round = 0; round < 2000; round++) {
    x[round] = round * 2654435761u;
    sum += shares(x, 1 << 16, argc + 6, argc + 9);
  }
  printf("%lu\n", sum);
}
