// One hot function and two cold ones, which inline the same loops at several places.
#include <stdio.h>

static inline int clamp(int n, int most) {
  if (n >= 0 && n < most)
    return n;
  return n < 0 ? 0 : most - 1;
}

static inline void scale(float *to, const float *from, const float *factor, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[i] * *factor;
}

static inline unsigned mix(const unsigned char *text, int n) {
  unsigned hash = 0;
  for (int i = 0; i < n; i++)
    hash = hash % 65521 * 31 + text[clamp(i * 7 - 3, n)]; // This line is so long that a window has to scroll sideways to show its end, even if that window is a wide one.
  return hash;
}

__attribute__((noinline)) unsigned busy(const unsigned char *text, int n, int *calls) {
  unsigned sum = mix(text, n);
  ++*calls;
  if (n < 0)
    sum += mix(text + 1, -n);
  return sum + *calls;
}

__attribute__((noinline)) void idle(float *a, float *b, int n) {
  scale(a, b, b + 1, n);
  scale(b, a, a + clamp(n, 9), n / 2);
}

__attribute__((noinline)) unsigned unused(unsigned char *text, int *n) {
  for (int i = 0; i < *n; i++)
    text[i] += text[clamp(i - 2, *n)];
  return mix(text, *n);
}

unsigned char text[4096];
float samples[64];

int main(int argc, char **argv) {
  unsigned sum = 0;
  int calls = 0;
  for (int round = 0; round < 8000; round++)
    sum += busy(text, sizeof text - argc, &calls);
  if (argc > 9) {
    idle(samples, samples + argc, argc);
    sum += unused(text, &calls);
  }
  printf("%u\n", sum);
}
