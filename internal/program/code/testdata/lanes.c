// Loops that make a vectorizer use most of an instruction set.
#include <math.h>
#include <stdint.h>

#define LOOP(name, type, expression)                                                                                   \
  void name##_##type(type *restrict a, const type *b, const type *c, const int *index, int n) {                        \
    for (int i = 0; i < n; i++)                                                                                        \
      a[i] = expression;                                                                                               \
  }

#define LOOPS(type)                                                                                                    \
  LOOP(fused, type, a[i] + b[i] * c[i])                                                                                \
  LOOP(scaled, type, a[i] - b[i] * c[0])                                                                               \
  LOOP(quotient, type, b[i] / c[i])                                                                                    \
  LOOP(chosen, type, b[i] > c[i] ? b[i] - 1 : a[i])                                                                    \
  LOOP(gathered, type, b[index[i]])                                                                                    \
  LOOP(strided, type, b[3 * i] + b[3 * i + 1] + b[3 * i + 2])                                                          \
  LOOP(reversed, type, b[n - i])                                                                                       \
  LOOP(converted, type, index[i] >> 3)                                                                                 \
  LOOP(root, type, sqrtf(b[i]))                                                                                        \
  type sum_##type(const type *a, const type *b, int *index, int n) {                                                   \
    type sum = 0;                                                                                                      \
    for (int i = 0; i < n; i++)                                                                                        \
      sum += a[i] * b[i];                                                                                              \
    return sum;                                                                                                        \
  }

LOOPS(uint8_t)
LOOPS(int16_t)
LOOPS(int32_t)
LOOPS(uint64_t)
LOOPS(float)
LOOPS(double)

uint64_t bits(uint64_t a, uint64_t b, unsigned n) {
  uint64_t high = (unsigned __int128)a * b >> 64;
  return __builtin_popcountll(a & ~b) + __builtin_ctzll(a << n) + __builtin_clzll(b >> n) + (high & (high - 1));
}

long shared(long *p, long expected) {
  __builtin_prefetch(p + 64);
  __atomic_compare_exchange_n(p, &expected, 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected + __atomic_fetch_add(p + 1, 2, __ATOMIC_SEQ_CST) + __atomic_load_n(p + 2, __ATOMIC_ACQUIRE);
}
