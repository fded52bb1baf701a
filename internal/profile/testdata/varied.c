// Runs for ever through many kinds of instructions, its own and the C library's, without system calls.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static uint64_t seed = 88172645463325252;
volatile uint64_t sink;
_Thread_local unsigned own;

static uint64_t next(void) { return seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17; }

#define INTEGERS(type)                                                                                                 \
  APART type mix_##type(type a, type b, unsigned n) {                                                                  \
    type sum, product;                                                                                                 \
    type r = (a < b ? a : b) + (a >> n % (8 * sizeof a)) - (type)((uint64_t)b << n % 32) + a / (b / 2 | 2) + a % 7;    \
    if (__builtin_add_overflow(a, b, &sum) || __builtin_mul_overflow(r, (type)n, &product))                            \
      r ^= ~sum & a;                                                                                                   \
    return a >= 0 && b <= 9 ? -r : r + (a == b) + (b >> n % 7 & 1 ? 3 : 8);                                            \
  }
INTEGERS(int8_t)
INTEGERS(uint8_t)
INTEGERS(int16_t)
INTEGERS(int32_t)
INTEGERS(uint32_t)
INTEGERS(int64_t)
INTEGERS(uint64_t)

APART uint64_t bits(uint64_t a, uint64_t b, unsigned n) {
  __int128 wide = (__int128)(int64_t)a * (int64_t)b + ((unsigned __int128)a * b >> n % 128) - ((__int128)a << n % 99);
  return (wide >> 64) + wide + __builtin_popcountll(a) + __builtin_ctzll(b | 1024) + __builtin_clz(n | 1) +
         __builtin_bswap64(a) + __builtin_bswap32(b) + (a << n % 64 | a >> -n % 64) + (a & (a - 1)) + (b & -b) +
         (a & ((1ull << n % 64) - 1)) + (a | 1ull << n % 64) + (b >> 9 & 0x7ff) + ((a & ~0xff0) | (b << 4 & 0xff0));
}

#define FLOATS(type, root)                                                                                             \
  APART int64_t shade_##type(type a, type b, int n) {                                                                  \
    type c = a * b + n, d = root(a * a + 1.5f) / (b - 0.25f);                                                          \
    return c > d && a != b ? (int)(c < 3 ? c : 3) : (int64_t)((double)(float)-d * 100) + (uint32_t)fabs(a);            \
  }
FLOATS(float, sqrtf)
FLOATS(double, sqrt)

struct record {
  int16_t key;
  int8_t tag;
  double weight[3];
} records[12];

static int by_key(const void *a, const void *b) { return ((struct record *)a)->key - ((struct record *)b)->key; }

APART void records_and_text(void) {
  char text[80];
  for (int i = 0; i < 12; i++)
    records[i] = (struct record){next(), next(), {i, i / 3.0}};
  qsort(records, 12, sizeof *records, by_key);
  snprintf(text, sizeof text, "%d %x %.2f", records[3].tag, records[4].key, records[5].weight[1]);
  sink += strlen(text) + (strchr(text, '.') - text) + strtol(text, 0, 10) + (uint64_t)exp(records[0].weight[1]);
}

int main(void) {
  for (unsigned n = 0;; n = next()) {
    for (int i = 0; i < 6; i++, n = next()) {
      uint64_t a = next() >> n % 64, b = next() >> n / 64 % 64;
      sink += mix_int8_t(a, b, n) + mix_uint8_t(a, b, n) + mix_int16_t(a, b, n) + mix_int32_t(a, b, n) +
              mix_uint32_t(a, b, n) + mix_int64_t(a, -b, n) + mix_uint64_t(a, b, n) + bits(a, -b, n);
      sink += shade_float((int8_t)a / 3.f, (int8_t)b, n % 9) + shade_double((int16_t)a / 7., (int8_t)b, n % 9);
      own += __atomic_fetch_add(&sink, a, __ATOMIC_SEQ_CST) + __atomic_exchange_n(&sink, b, __ATOMIC_SEQ_CST);
      sink += __atomic_compare_exchange_n(&sink, &a, b, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) + own;
    }
    records_and_text();
  }
}
